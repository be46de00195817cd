"""Test whether a solid spawn would disconnect a free cell or block a body of `road_width`.

A body is a square of cells. Its position is its top left cell.
"""

import functools
from collections.abc import Callable, Container, Iterable

import attrs

from planner.model import Box, Cell, Door


@attrs.define
class Clearance:
    """The free cells of a level or a room while solid spawns are added."""

    #: Whether a cell is walkable, not counting `solids`.
    is_walkable: Callable[[Cell], bool]
    road_width: int
    #: The cells that a body must still be able to cover: stairs and keys.
    targets: set[Cell]
    solids: set[Cell] = attrs.Factory(set)

    def allows_solid(self, cell: Cell, floor: Container[Cell]) -> bool:
        """Return whether a solid on `cell` keeps its room's `floor` and all bodies connected."""
        side = self.road_width
        return self._is_simple_point(cell, 1, floor.__contains__) and (
            side == 1
            or (
                self._is_simple_point(cell, side, self.is_walkable)
                and self._are_targets_preserved(cell)
            )
        )

    def _is_simple_point(self, cell: Cell, side: int, is_walkable: Callable[[Cell], bool]) -> bool:
        """Return whether the positions that cover `cell` adjoin at most one run of other positions.

        This extends the *simple point* of digital topology to a body of `side`.
        """
        x, y = cell
        ring = _list_ring_offsets(side)
        is_free = [
            self._is_free_position((x + dx, y + dy), side, is_walkable) for (dx, dy), _ in ring
        ]
        if all(is_free):
            return True
        first_blocked_index = is_free.index(False)
        run_index, adjoining_runs = 0, set()
        for index in range(first_blocked_index - len(ring), first_blocked_index):
            inner_offset = ring[index][1]
            if not is_free[index]:
                run_index += 1
            elif inner_offset and self._is_free_position(
                (x + inner_offset[0], y + inner_offset[1]), side, is_walkable
            ):
                adjoining_runs.add(run_index)
        return len(adjoining_runs) <= 1

    def _are_targets_preserved(self, cell: Cell) -> bool:
        """Return whether each target that a body can cover stays so with a solid on `cell`."""
        side = self.road_width
        removed = _list_covering_positions(cell, side)
        for target in self.targets.intersection(Box.from_cell(cell).expand(side - 1).list_cells()):
            positions = {
                position
                for position in _list_covering_positions(target, side)
                if self._is_free_position(position, side, self.is_walkable)
            }
            if positions and positions.issubset(removed):
                return False
        return True

    def _is_free_position(
        self, position: Cell, side: int, is_walkable: Callable[[Cell], bool]
    ) -> bool:
        """Return whether a body of `side` at `position` covers only free, walkable cells."""
        cells = Box.from_cell(position, side, side).list_cells()
        return self.solids.isdisjoint(cells) and all(map(is_walkable, cells))


def find_door_entries(doors: Iterable[Door], road_width: int) -> set[Cell]:
    """Return the cells that a body of `road_width` covers just inside each of `doors`."""
    return {
        (x - depth * door.direction.delta[0], y - depth * door.direction.delta[1])
        for door in doors
        for x, y in door.cells
        for depth in range(1, road_width + 1)
    }


def _list_covering_positions(cell: Cell, side: int) -> list[Cell]:
    """Return the positions at which a body of `side` covers `cell`."""
    return Box.from_cell((cell[0] - side + 1, cell[1] - side + 1), side, side).list_cells()


@functools.cache
def _list_ring_offsets(side: int) -> list[tuple[Cell, Cell | None]]:
    """Return the offsets of the positions around those that cover (0, 0), clockwise.

    Each offset is paired with the adjacent covering position, or with None at a corner.
    """
    ring: list[tuple[Cell, Cell | None]] = []
    x, y = -side, -side
    for dx, dy in ((1, 0), (0, 1), (-1, 0), (0, -1)):
        for step in range(side + 1):
            ring.append(((x, y), (x - dy, y + dx) if step else None))
            x, y = x + dx, y + dy
    return ring
