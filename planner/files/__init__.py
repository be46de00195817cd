"""File access and parsers that do not depend on levels: XML, JSON and the Tiled format."""
