"""Repair a passage that has no interior and touches three or more rooms.

Every pair of those rooms would need a road over the same cells. A *hub* is one new room that
replaces the passage, so that each old room has its own doors to the hub.
"""

from collections.abc import Iterable, Set

from planner.editing.cell_map import CellMap, PendingRoom
from planner.editing.clusters import ClusterNode
from planner.geometry.cells import collect_adjacent_cells, get_adjacent_cells, split_components
from planner.model import Cell


def merge_new_rooms(cell_map: CellMap, passage: ClusterNode) -> bool:
    """Create a hub on the cells of `passage` that touch no old room. Return whether any exist."""
    cells = passage.cells.difference(
        *(contact for pending, contact in passage.contacts.items() if not pending.is_new)
    )
    return _create_hub(cell_map, cells)


def separate_old_rooms(cell_map: CellMap, passage: ClusterNode) -> bool:
    """Create a hub where two old rooms, or a room and a door, meet on `passage`.

    If that fails, try all of `passage`. Return whether a hub was created.
    """
    sides_at: dict[Cell, set[PendingRoom | ClusterNode]] = {cell: set() for cell in passage.cells}
    for pending, contact in passage.contacts.items():
        for cell in () if pending.is_new else contact:
            sides_at[cell].add(pending)
    for neighbor in passage.neighbors:
        for cell in collect_adjacent_cells(neighbor.cells) & passage.cells:
            sides_at[cell].add(neighbor)
    conflicts = {
        cell
        for cell, sides in sides_at.items()
        if len(sides.union(*(sides_at.get(other, ()) for other in get_adjacent_cells(cell)))) > 1
    }
    return _create_hub(cell_map, conflicts) or _create_hub(cell_map, passage.cells)


def _create_hub(cell_map: CellMap, candidates: Set[Cell]) -> bool:
    """Create rooms on the `candidates` whose neighbors in old rooms can be carved."""
    cells = set(candidates)
    while uncarvable_cells := [
        cell
        for pending, adjacent_cells in _group_neighbors_by_room(cell_map, cells).items()
        if not pending.is_new
        for cell in cell_map.find_uncarvable_cells(pending, adjacent_cells)
    ]:
        cells -= collect_adjacent_cells(uncarvable_cells)
    for pending, adjacent_cells in _group_neighbors_by_room(cell_map, cells).items():
        if not pending.is_new:
            cell_map.carve_cells(pending, adjacent_cells)
    for component in split_components(cells):
        merged_rooms = _group_neighbors_by_room(cell_map, component)
        for pending in merged_rooms:
            component |= pending.added
            cell_map.release_cells(pending, set(pending.added))
        cell_map.create_room(
            component, is_corridor=all(pending.is_corridor for pending in merged_rooms)
        )
    return bool(cells)


def _group_neighbors_by_room(
    cell_map: CellMap, cells: Iterable[Cell]
) -> dict[PendingRoom, set[Cell]]:
    groups: dict[PendingRoom, set[Cell]] = {}
    for cell in sorted(collect_adjacent_cells(cells) & cell_map.room_at.keys()):
        groups.setdefault(cell_map.room_at[cell], set()).add(cell)
    return groups
