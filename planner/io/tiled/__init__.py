"""Export levels as Tiled maps, and load them back."""
