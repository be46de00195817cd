"""The stages of `reroll`.

Rooms are removed from the map one at a time. Each gets the first candidate floor for which all its
roads can be built again, so the graph never changes.
"""
