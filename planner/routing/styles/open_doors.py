"""Choose which doors become open doorways."""

from collections.abc import Sequence
from random import Random

import attrs

from planner.model import Door, DoorKind
from planner.rng import shuffle_copy
from planner.routing.road_graph import RoadEdge


def assign_open_doors(
    edges: Sequence[RoadEdge], door_fraction: float, prefer_built_rooms: bool, rng: Random
) -> list[RoadEdge]:
    """Return `edges` with all but a random `door_fraction` of their doors set to `DoorKind.OPEN`.

    Secret doors stay. Two doors on one cell count as one.
    With `prefer_built_rooms`, rectangular rooms and templates with marks are the first to
    keep their doors.
    """
    door_by_cell = {
        door.cell: door for edge in edges for door in edge.road.doors if door.kind == DoorKind.DOOR
    }
    cells = shuffle_copy(rng, door_by_cell)
    if prefer_built_rooms:
        cells.sort(
            key=lambda cell: not (door_by_cell[cell].room.is_rect or door_by_cell[cell].room.marks)
        )
    open_cells = set(cells[round(door_fraction * len(cells)) :])

    result = []
    for edge in edges:
        first_door, second_door = (
            Door(door.room, door.direction, door.cell, door.width, DoorKind.OPEN)
            if door.cell in open_cells
            else door
            for door in edge.road.doors
        )
        road = attrs.evolve(edge.road, doors=(first_door, second_door))
        result.append(RoadEdge(edge.first, edge.second, road))
    return result
