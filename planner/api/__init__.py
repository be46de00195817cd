"""The entry points. Each validates its arguments, and calls the pipeline or the editor."""
