"""Levels as images: PNG, SVG and Universal VTT."""
