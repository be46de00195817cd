"""The walking distance from a cell to each room."""

from collections.abc import Iterable
from typing import Any

from numpy.typing import ArrayLike

from planner.model import Cell, Door, Level, Room
from planner.queries.cells import distances
from planner.queries.held_keys import HeldKeys
from planner.queries.mover import Passable


def compute_room_distances(
    level: Level,
    cell: Cell,
    shut: Iterable[Door] = (),
    diagonal: bool = False,
    *,
    blocked: Iterable[Cell] = (),
    cost: ArrayLike | None = None,
    corners: bool = True,
    keys: HeldKeys = None,
    passable: Passable = None,
    body_size: int = 1,
) -> dict[Room, Any]:
    """Return the steps from `cell` to the nearest cell of each room in reach, nearest first.

    Unlike the graph's `weight`, this counts the walk across rooms. The options are those of
    `distances`, such as `keys`.

    >>> from planner import from_tiles
    >>> level = from_tiles(["...#....#...", "...+....+...", "...#....#..."])
    >>> list(compute_room_distances(level, (0, 1)).values())
    [0, 4, 9]
    """
    steps = distances(
        level,
        [cell],
        shut,
        diagonal,
        blocked=blocked,
        cost=cost,
        corners=corners,
        keys=keys,
        passable=passable,
        body_size=body_size,
    )
    steps_by_room = {}
    for room in level.rooms:
        room_steps = room.box.get_view(steps)
        reached = room_steps[(room_steps >= 0) & room.floor]
        if reached.size:
            steps_by_room[room] = reached.min().item()
    return dict(sorted(steps_by_room.items(), key=lambda entry: entry[1]))
