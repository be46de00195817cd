"""Promise 4: doors cannot be bypassed.

An open door needs no check of its own. If the objects on its two sides are not even diagonally
adjacent, it spans its gap.
"""

from collections.abc import Iterator

import numpy as np

from planner.checks.faults import DOOR_PROMISE, Fault, create_faults_from_mask
from planner.checks.ownership_map import OwnershipMap
from planner.model import DoorKind, Level, Tile


def find_door_faults(level: Level, ownership: OwnershipMap) -> Iterator[Fault]:
    """Check that the border is wall, no diagonal bypasses a door, and built doors are in a wall."""
    border = level.grid != int(Tile.WALL)
    border[1:-1, 1:-1] = False
    yield from create_faults_from_mask(border, DOOR_PROMISE, "the border is not wall")
    expected_contacts = ownership.get_expected_contacts()
    for (a, b), corner_cells in ownership.find_contacts((1, 1), (-1, 1)).items():
        if (a, b) not in expected_contacts:
            message = f"{ownership.objects[a]!r} touches {ownership.objects[b]!r} at a corner"
            yield Fault(DOOR_PROMISE, message, tuple(sorted(set(corner_cells))))

    # Padded, so that a door on the border has neighbors too.
    labels, grid = np.pad(ownership.labels, 1), np.pad(level.grid, 1)
    for door in level.all_doors:
        if door.kind == DoorKind.OPEN or not (cells := door.cells):
            continue
        dx, dy = door.direction.delta
        room_label = ownership.label_by_room.get(door.room)
        if any(labels.item(y - dy + 1, x - dx + 1) != room_label for x, y in cells):
            yield Fault(DOOR_PROMISE, f"{door!r} does not have its room directly behind it", cells)
        (x0, y0), (x1, y1) = min(cells), max(cells)
        tile_before = grid.item(y0 - abs(dx) + 1, x0 - abs(dy) + 1)
        tile_after = grid.item(y1 + abs(dx) + 1, x1 + abs(dy) + 1)
        if (tile_before, tile_after) != (Tile.WALL, Tile.WALL):
            yield Fault(DOOR_PROMISE, f"{door!r} does not have wall on both sides", cells)
