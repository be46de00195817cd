"""Decide which dug cells extend an existing room and which form a new room."""

import itertools
from collections.abc import Set

from planner.editing.cell_map import CellMap, PendingRoom
from planner.geometry import masks
from planner.geometry.cells import collect_adjacent_cells, iterate_bfs, split_components
from planner.model import Cell, CellSet

# Narrower excavations are tunnels.
_MIN_CHAMBER_SIDE = 4
_CORNERS = tuple(itertools.product((-1, 1), repeat=2))


def assign_dug_rooms(cell_map: CellMap, road_width: int) -> set[Cell]:
    """Assign the wide dug areas of `cell_map` to rooms. Return the cells of the new rooms."""
    _extend_rooms(cell_map)
    side = max(_MIN_CHAMBER_SIDE, road_width + 1)
    candidates = cell_map.dug & cell_map.free
    if len(candidates) < side * side:
        return set()
    area = CellSet.from_cells(cell for cell in candidates if not cell_map.list_adjacent_rooms(cell))
    cells = set(masks.list_true_cells(masks.open_square(area.array, side), area.x, area.y))
    for component in split_components(cells):
        cell_map.create_room(component)
    if cells:
        _extend_rooms(cell_map)
    return cells


def is_shallow(cells: Set[Cell], contact: Set[Cell]) -> bool:
    """Return whether the depth of `cells`, measured from `contact`, is at most `len(contact)`."""
    return all(steps < len(contact) for _, steps in iterate_bfs(contact, cells))


def _extend_rooms(cell_map: CellMap) -> None:
    """Add each shallow dug area that is at least two cells wide to the one room it touches."""
    contacts: dict[PendingRoom, set[Cell]] = {}
    for cell in sorted(cell_map.dug & cell_map.free):
        for pending in cell_map.list_adjacent_rooms(cell):
            contacts.setdefault(pending, set()).add(cell)
    for pending, contact in contacts.items():
        wide_cells = _find_wide_cells(cell_map, pending, contact)
        for area in split_components(wide_cells):
            if is_shallow(area, area & contact):
                cell_map.add_to_room(pending, area)


def _find_wide_cells(cell_map: CellMap, pending: PendingRoom, contact: set[Cell]) -> set[Cell]:
    """Return the dug cells around `contact` that form a 2x2 square with others or `pending`."""

    def is_available(cell: Cell) -> bool:
        is_dug = cell in cell_map.dug and cell in cell_map.free
        return is_dug and all(other is pending for other in cell_map.list_adjacent_rooms(cell))

    def is_wide(x: int, y: int) -> bool:
        return is_available((x, y)) and any(
            all(
                is_available(cell) or cell in pending
                for cell in ((x + dx, y), (x, y + dy), (x + dx, y + dy))
            )
            for dx, dy in _CORNERS
        )

    wide_cells, visited, frontier = set[Cell](), set[Cell](), contact
    while frontier:
        visited |= frontier
        wide_cells |= (accepted := {cell for cell in frontier if is_wide(*cell)})
        frontier = collect_adjacent_cells(accepted) - visited
    return wide_cells
