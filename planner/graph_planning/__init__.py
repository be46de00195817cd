"""The stages of `from_graph`: a designer's graph turned into rooms, roads, stairs and locks."""
