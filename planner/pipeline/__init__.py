"""The stages that turn `Settings` into a `Level`, and the retries around them."""
