"""Split an irregular passage, one that is not a door, a corridor and a door, into those parts.

Here the door of `A` is only the `+`, and the door of `B` is the remaining cells::

    AA+,##
    ###,BB
"""

from collections.abc import Set

from planner.geometry.cells import collect_adjacent_cells, iterate_bfs
from planner.model import Cell


def split_passage(
    passage: set[Cell], first_contact: set[Cell], second_contact: set[Cell]
) -> tuple[set[Cell], set[Cell], set[Cell]] | None:
    """Split `passage` into the first door, the road's cells (possibly none) and the second door.

    Each part is connected. `first_contact` and `second_contact` are the cells that touch each room.
    Return None if no such first door contains `first_contact`.
    """
    if not (first_split := _split_off_door(passage, first_contact, second_contact)):
        return None
    first_door, remainder = first_split
    goals = collect_adjacent_cells(first_door) & remainder
    if not (second_split := _split_off_door(remainder, second_contact, goals)):
        return first_door, set(), remainder
    second_door, road_cells = second_split
    return first_door, road_cells, second_door


def _split_off_door(
    passage: set[Cell], contact: set[Cell], goals: set[Cell]
) -> tuple[set[Cell], set[Cell]] | None:
    """Split `passage` into a door and a remainder, or return None unless both are connected.

    The door is `contact` plus the dead ends attached to it. The remainder must contain all `goals`.
    """
    if not contact.isdisjoint(goals):
        return None
    remainder = _find_reachable_cells({min(goals)}, passage - contact)
    door = passage - remainder
    return (
        (door, remainder)
        if goals <= remainder and _find_reachable_cells({min(door)}, door) == door
        else None
    )


def _find_reachable_cells(sources: Set[Cell], walkable: Set[Cell]) -> set[Cell]:
    return {cell for cell, _ in iterate_bfs(sources, walkable)}
