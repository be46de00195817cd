"""Track the floor cells that are available for a key or a spawn."""

from random import Random
from typing import Self

import numpy as np

from planner.geometry import masks
from planner.geometry.masks import Mask
from planner.model import Cell, Level, Room, Tile
from planner.model.room import CORRIDOR_TAG
from planner.rng import choose_integer
from planner.rooms.secret_areas import find_public_floor, has_inner_secret_door


class FreeCellIndex:
    """The free cells of each room: floor with no stairs, key, spawn, mark or adjacent door.

    Corridor rooms have no free cells, because they count as roads.
    """

    def __init__(self, level: Level) -> None:
        padded_doors = np.zeros((level.height + 2, level.width + 2), bool)
        door_mask = padded_doors[1:, 1:]
        for door in level.all_doors:
            door.paint(door_mask, True)
        is_beside_door = (
            padded_doors[:-2, 1:-1]
            | padded_doors[2:, 1:-1]
            | padded_doors[1:-1, :-2]
            | padded_doors[1:-1, 2:]
        )
        self._is_free = (level.grid == int(Tile.FLOOR)) & ~is_beside_door
        occupied_cells = [key.cell for key in level.keys] + [spawn.cell for spawn in level.spawns]
        for x, y in [*occupied_cells, *(cell for room in level.rooms for _, cell in room.marks)]:
            self._is_free[y, x] = False
        for room in level.tagged(CORRIDOR_TAG):
            room.paint(self._is_free, False)
        self._indices_by_room: dict[Room, list[int]] = {}

    @classmethod
    def for_keys(cls, level: Level) -> Self:
        """Return an index without the cells behind inner secret doors or enclosed by solids."""
        free_cells = cls(level)
        if level.road_width > 1 and any(spawn.solid for spawn in level.spawns):
            free_cells._is_free &= ~_find_enclosed_cells(level)
        if rooms := [room for room in level.rooms if has_inner_secret_door(room)]:
            start_mask = np.zeros_like(level.walkable)
            start_mask[level.stairs_up[::-1]] = True
            public_cells = masks.select_components(level.walkable & level.transparent, start_mask)
            for room in rooms:
                door_cells = [cell for door in level.doors_of(room) for cell in door.cells]
                entrances = [(x, y) for x, y in door_cells if public_cells[y, x]] or door_cells
                for x, y in room.cells - find_public_floor(room, entrances):
                    free_cells._is_free[y, x] = False
        return free_cells

    def count_cells(self, room: Room) -> int:
        """Return the number of free cells remaining in `room`."""
        return len(self._get_indices(room))

    def pop_random_cell(self, room: Room, rng: Random) -> Cell:
        """Remove and return a random free cell of `room`."""
        indices = self._get_indices(room)
        position = choose_integer(rng, 0, len(indices) - 1)
        row, column = divmod(indices[position], room.width)
        indices[position] = indices[-1]
        indices.pop()
        return room.x + column, room.y + row

    def list_cells(self, room: Room) -> list[Cell]:
        """Return the free cells remaining in `room`."""
        return [
            (room.x + index % room.width, room.y + index // room.width)
            for index in self._get_indices(room)
        ]

    def _get_indices(self, room: Room) -> list[int]:
        """Return the cached, mutable list of the free cells' flat indices within `room.box`."""
        indices = self._indices_by_room.get(room)
        if indices is None:
            is_free = room.box.get_view(self._is_free)
            if not room.is_rect:
                is_free = is_free & room.floor
            indices = self._indices_by_room[room] = is_free.ravel().nonzero()[0].tolist()
        return indices


def _find_enclosed_cells(level: Level) -> Mask:
    """Return the cells that a body as wide as the roads covers only without the solid spawns."""
    unblocked = level.walkable.copy()
    for x, y in (spawn.cell for spawn in level.spawns if spawn.solid):
        unblocked[y, x] = False
    side = level.road_width
    return masks.open_square(level.walkable, side) & ~masks.open_square(unblocked, side)
