"""The steps that a path may take from one cell to the next."""

import enum
from collections.abc import Container, Iterator

from planner.model import Cell, Level
from planner.validation import validate_bool

#: Consecutive steps, each an index into `DELTAS`. Of several shortest paths, every search without
#: `cost` returns the one whose steps sort first, so the result does not depend on the search used.
type Steps = bytes

_ORTHOGONAL_DELTAS = (0, -1), (1, 0), (0, 1), (-1, 0)
DELTAS = *_ORTHOGONAL_DELTAS, (1, -1), (1, 1), (-1, 1), (-1, -1)
STEP_BY_DELTA = {delta: bytes([index]) for index, delta in enumerate(DELTAS)}


class MoveSet(enum.IntEnum):
    """Which of a cell's eight neighbors one step can reach. Truthy if it includes diagonals."""

    FOUR_WAY = 0
    EIGHT_WAY = 1
    #: A diagonal step is allowed only if both cells beside it are free.
    NO_CORNER_CUTTING = 2

    @staticmethod
    def from_flags(diagonal: object, corners: object) -> MoveSet:
        """Validate the `diagonal` and `corners` arguments, and return their move set."""
        corners = validate_bool("corners", corners)
        if not validate_bool("diagonal", diagonal):
            return MoveSet.FOUR_WAY
        return MoveSet.EIGHT_WAY if corners else MoveSet.NO_CORNER_CUTTING

    @property
    def deltas(self) -> tuple[Cell, ...]:
        """Each step as (dx, dy), orthogonal steps first."""
        return DELTAS if self else _ORTHOGONAL_DELTAS

    def list_steps(self, cell: Cell, free_cells: Container[Cell]) -> list[tuple[Steps, Cell]]:
        """Return each step from `cell` to one of `free_cells`, with the cell that it enters."""
        x, y = cell
        can_cut_corners = self is not MoveSet.NO_CORNER_CUTTING
        return [
            (STEP_BY_DELTA[dx, dy], neighbor)
            for dx, dy in self.deltas
            if (neighbor := (x + dx, y + dy)) in free_cells
            and (can_cut_corners or ((x + dx, y) in free_cells and (x, y + dy) in free_cells))
        ]


def iterate_reverse_drop_steps(level: Level, moves: MoveSet) -> Iterator[tuple[Cell, Cell]]:
    """Yield each (source, target) step that would enter a one-way door against its direction."""
    for door in level.drop_doors:
        upper_floor = () if door.drop == "in" else door.room.cells
        for x, y in door.cells:
            for dx, dy in moves.deltas:
                source = x - dx, y - dy
                if source not in door.cells and source not in upper_floor:
                    yield source, (x, y)
