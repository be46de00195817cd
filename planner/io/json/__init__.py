"""The JSON save format."""
