"""Searches over a finished level: from room to room, and from cell to cell."""

from planner.queries.cells import distances, path, stairs_distance
from planner.queries.flow_field import FlowField, compute_flow_field
from planner.queries.progression import compute_stages, find_required_keys
from planner.queries.room_distances import compute_room_distances
from planner.queries.rooms import (
    chokepoints,
    dead_ends,
    depths,
    find_next_door,
    main_path,
    reachable,
    route,
)
from planner.queries.solving import Answer, solve

__all__ = [
    "Answer",
    "FlowField",
    "chokepoints",
    "compute_flow_field",
    "compute_room_distances",
    "compute_stages",
    "dead_ends",
    "depths",
    "distances",
    "find_next_door",
    "find_required_keys",
    "main_path",
    "path",
    "reachable",
    "route",
    "solve",
    "stairs_distance",
]
