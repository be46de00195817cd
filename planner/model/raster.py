"""Stage 5: rasterise the objects' cells into the tile grid."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from planner.geometry.cells import Cell
from planner.model.door import DoorKind
from planner.model.object_ids import LevelObject, ObjectLists
from planner.model.terrain import Patch
from planner.model.tiles import Tile

# numpy handles plain ints many times faster than enum members.
_FLOOR, _ROAD, _DOOR = Tile.FLOOR.value, Tile.ROAD.value, Tile.DOOR.value
_STAIRS = Tile.STAIRS_UP.value, Tile.STAIRS_DOWN.value
_BUILT, _OPEN = DoorKind.DOOR, DoorKind.OPEN


def rasterise(
    size: tuple[int, int],
    objects: ObjectLists,
    patches: Iterable[Patch],
    stairs: Sequence[Cell],
) -> NDArray[np.uint8]:
    """Return a grid of `size` (width, height). Paint ground, terrain, doors and then stairs."""
    grid = np.zeros(size[::-1], np.uint8)
    for room in objects.rooms:
        room.paint(grid, _FLOOR)
    built_doors = [door for door in objects.unpaired_doors if door.kind == _BUILT]
    secret_doors = [door for door in objects.unpaired_doors if door.kind == DoorKind.SECRET]
    for door in objects.unpaired_doors:
        door.paint(grid, _FLOOR)
    for road in objects.roads:
        road.paint(grid, _ROAD)
        for door in road.doors:
            if door.kind == _BUILT:
                built_doors.append(door)
            elif door.kind == _OPEN:
                door.paint(grid, _ROAD if road.cells else _FLOOR)
            else:
                secret_doors.append(door)
    for terrain, cells in patches:
        cells.paint(grid, terrain.tile.value)
    # Paint secret doors last, because one hides a plain door that shares its cells.
    for doors, tile in ((built_doors, _DOOR), (secret_doors, Tile.SECRET_DOOR.value)):
        for door in doors:
            door.paint(grid, tile)
    # Paint the stairs up last: the player view hides the stairs down on the same cell.
    for (x, y), tile in zip(stairs[::-1], _STAIRS[::-1]):
        grid[y, x] = tile
    return grid


def label_cells_by_owner(
    size: tuple[int, int], owners: Sequence[LevelObject | None]
) -> NDArray[np.int32]:
    """Label each cell with the index of the last object in `owners` that contains it, or 0."""
    labels = np.zeros(size[::-1], np.int32)
    for label, owner in enumerate(owners):
        if owner:
            owner.paint(labels, label)
    return labels
