"""Find the floor of a room that is not behind its inner secret doors."""

from collections.abc import Iterable

import numpy as np

from planner.geometry import masks
from planner.geometry.cells import collect_adjacent_cells
from planner.model import DOOR_MARK, Cell, CellSet, Room, Tile
from planner.model.tiles import is_walkable


def has_inner_secret_door(room: Room) -> bool:
    """Return whether the terrain of `room` includes a secret door."""
    return any(terrain.tile is Tile.SECRET_DOOR for terrain, _ in room.patches)


def find_public_floor(room: Room, door_cells: Iterable[Cell] = ()) -> CellSet:
    """Return the floor of `room` that a player reaches without passing an inner secret door.

    The result is the largest connected component adjacent to `door_cells`. The fallbacks are the
    largest adjacent to a door mark, and then the largest overall.
    """
    if not has_inner_secret_door(room):
        return room.cells
    floor = room.floor.copy()
    for terrain, cells in room.patches:
        # A footprint counts solid terrain as floor.
        if terrain.tile is Tile.SECRET_DOOR or not is_walkable(terrain.tile):
            for x, y in cells & room.cells:
                floor[y - room.y, x - room.x] = False
    for entrances in (door_cells, room.marked(DOOR_MARK)):
        seeds = np.zeros_like(floor)
        for x, y in collect_adjacent_cells(entrances) & room.cells:
            seeds[y - room.y, x - room.x] = True
        if (entered := masks.select_components(floor, seeds)).any():
            floor = entered
            break
    return CellSet.from_mask(masks.find_largest_component(floor), room.x, room.y) or room.cells
