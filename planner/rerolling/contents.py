"""Move keys and spawns when their room or road is rebuilt."""

import itertools
from collections.abc import Iterator, Sequence, Set
from random import Random

import attrs

from planner.geometry.cells import get_adjacent_cells
from planner.model import Cell, Key, Road, Room, Spawn
from planner.rng import shuffle_copy
from planner.rooms.clearance import Clearance
from planner.rooms.secret_areas import find_public_floor

type Content = Key | Spawn


def move_contents[T: (Room, Road)](
    contents: Sequence[Content],
    old: T,
    new: T,
    reserved: Set[Cell],
    clearance: Clearance,
    rng: Random,
) -> list[Content] | None:
    """Return `contents` on cells of `new` that are not `reserved`, or None if they do not fit.

    Whatever was on a template's letter or beside a wall of `old` still is.
    """
    if not contents:
        return []
    moved_marks: dict[Cell, Cell] = {}
    if isinstance(old, Room):
        moved_marks = {before: after for (_, before), (_, after) in zip(old.marks, new.marks)}
    excluded = {*reserved, *moved_marks.values()}
    free = shuffle_copy(rng, (cell for cell in new.cells if cell not in excluded))
    wall_cells = {cell for cell in free if _is_beside_wall(cell, new)}
    moved: list[Content] = []
    for content in contents:
        was_beside_wall = _is_beside_wall(content.cell, old)
        preferred = (cell for cell in free if (cell in wall_cells) == was_beside_wall)
        candidates: Iterator[Cell] = itertools.chain(preferred, free)
        if isinstance(content, Key) and isinstance(new, Room):
            candidates = filter(find_public_floor(new).__contains__, candidates)
        is_solid = isinstance(content, Spawn) and content.solid
        for cell in [moved_marks[content.cell]] if content.cell in moved_marks else candidates:
            if not is_solid or (cell not in reserved and clearance.allows_solid(cell, new.cells)):
                break
        else:
            return None
        if content.cell not in moved_marks:
            free.remove(cell)
        if is_solid:
            clearance.solids.add(cell)
        elif isinstance(content, Key):
            clearance.targets.add(cell)
        moved.append(attrs.evolve(content, cell=cell))
    return moved


def _is_beside_wall(cell: Cell, owner: Room | Road) -> bool:
    return not all(neighbor in owner.cells for neighbor in get_adjacent_cells(cell))
