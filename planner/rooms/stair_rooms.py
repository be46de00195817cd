"""Which room should hold stairs, and which of its cells can."""

from collections.abc import Callable, Sequence

from planner.model import Cell, Room
from planner.model.room import CORRIDOR_TAG
from planner.model.tiles import is_door
from planner.rooms.secret_areas import find_public_floor


def choose_stair_room[T](nearest_first: Sequence[T], get_room: Callable[[T], Room]) -> T:
    """Return the last node whose room is unreserved, else the least protected, else a corridor."""
    for node in reversed(nearest_first):
        room = get_room(node)
        if not (room.is_reserved or CORRIDOR_TAG in room.tags):
            return node
    return min(
        reversed(nearest_first),
        key=lambda node: (CORRIDOR_TAG in get_room(node).tags, get_room(node).protection),
    )


def list_stair_cells(room: Room, door_cells: Sequence[Cell], min_count: int) -> Sequence[Cell]:
    """Return the cells of `room` that may hold stairs, in row order.

    They are not behind an inner secret door. If `min_count` others remain, they are not a
    template's letter or inner door either.
    """
    floor = list(find_public_floor(room, door_cells))
    excluded = {cell for _, cell in room.marks}
    excluded.update(*(cells for terrain, cells in room.patches if is_door(terrain.tile)))
    free = [cell for cell in floor if cell not in excluded]
    return next((cells for cells in (free, floor) if len(cells) >= min_count), list(room.cells))
