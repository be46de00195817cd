"""Find the position and orientation of each door leaf in a level."""

from collections.abc import Iterator

from planner.geometry import masks
from planner.model import Box, DoorKind, Level
from planner.model.tiles import is_door


def iterate_door_leaves(level: Level) -> Iterator[tuple[Box, bool]]:
    """Yield the box of each door that is not an open doorway, and whether its leaf is vertical.

    This includes door tiles inside rooms. Two doors with the same box are yielded once.
    """
    doors_by_box = {door.box(): door for door in level.all_doors if door.kind != DoorKind.OPEN}
    for box, door in doors_by_box.items():
        yield box, door.direction.is_horizontal
    interior_doors = is_door(level.grid)
    for door in doors_by_box.values():
        door.paint(interior_doors, False)
    for x, y in masks.list_true_cells(interior_doors):
        neighbors = (cell for cell in ((x - 1, y), (x + 1, y)) if level.at(cell))
        is_vertical = any(not interior_doors.item(row, column) for column, row in neighbors)
        yield Box.from_cell((x, y)), is_vertical
