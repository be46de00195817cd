"""Shortest paths inside an area: a connected component of the walkable cells, without doors."""

from collections.abc import Iterable
from typing import Any

from planner.model import Cell
from planner.queries.moves import DELTAS, STEP_BY_DELTA, MoveSet, Steps

#: The steps of a path for each cell index, or None if there is no path.
type _PathTable = list[Steps | None]

_NORTH, _EAST, _SOUTH, _WEST = (STEP_BY_DELTA[delta] for delta in DELTAS[:4])


class RectangularArea:
    """An area that fills its bounding box, so paths are computed without a search."""

    def __init__(self, moves: MoveSet) -> None:
        self._is_diagonal = bool(moves)

    def find_steps(self, start: Cell, goal: Cell) -> Steps | None:
        """Return the steps of the shortest path within the area that sorts first."""
        dx, dy = goal[0] - start[0], goal[1] - start[1]
        diagonal_steps = b""
        if self._is_diagonal and dx and dy:
            sign_x, sign_y = 1 if dx > 0 else -1, 1 if dy > 0 else -1
            count = min(dx * sign_x, dy * sign_y)
            diagonal_steps = STEP_BY_DELTA[sign_x, sign_y] * count
            dx, dy = dx - sign_x * count, dy - sign_y * count
        # A negative count gives no steps.
        return _NORTH * -dy + _EAST * dx + _SOUTH * dy + _WEST * -dx + diagonal_steps


class IrregularArea:
    """An area of any other shape. It stores the paths from and to its `entries`, beside doors."""

    def __init__(
        self, moves: MoveSet, cells: set[Cell], door_cells: Iterable[Cell], entries: Iterable[Cell]
    ) -> None:
        free_cells = cells.union(door_cells)
        self._index_by_cell = indices = {cell: index for index, cell in enumerate(cells)}
        self._neighbors = [
            [(step, indices[to]) for step, to in moves.list_steps(cell, free_cells) if to in cells]
            for cell in indices
        ]
        self._paths_from: dict[Cell, _PathTable] = {}
        self._paths_to: dict[Cell, _PathTable] = {}
        # Many paths have the same steps, and sharing them saves most of the memory.
        shared: dict[Steps | None, Steps | None] = {}
        for entry in entries:
            outward_paths, order = self._search(indices[entry])
            inward_paths = self._compute_inward_paths(outward_paths, order)
            self._paths_from[entry] = list(map(shared.setdefault, outward_paths, outward_paths))
            self._paths_to[entry] = list(map(shared.setdefault, inward_paths, inward_paths))

    def find_steps(self, start: Cell, goal: Cell) -> Steps | None:
        """Return the steps of the shortest path within the area that sorts first.

        Return None if every path cuts a corner and the move set forbids that.
        """
        if paths := self._paths_to.get(goal):
            return paths[self._index_by_cell[start]]
        index = self._index_by_cell[goal]
        paths = self._paths_from.get(start) or self._search(self._index_by_cell[start], index)[0]
        return paths[index]

    def _search(self, start: int, stop: int | None = None) -> tuple[_PathTable, list[int]]:
        """Search breadth-first from `start` until `stop`. Return the paths and the visit order."""
        paths: list[Any] = [None] * len(self._neighbors)
        paths[start], order = b"", [start]
        for index in order:
            if index == stop:
                break
            for step, neighbor in self._neighbors[index]:
                if paths[neighbor] is None:
                    paths[neighbor] = paths[index] + step
                    order.append(neighbor)
        return paths, order

    def _compute_inward_paths(self, outward_paths: list[Any], order: list[int]) -> _PathTable:
        """Return the paths back to the start of a search. They are as long, but sort otherwise."""
        paths = outward_paths.copy()
        for index in order[1:]:
            length = len(paths[index])
            for step, neighbor in self._neighbors[index]:
                if len(paths[neighbor]) < length:
                    paths[index] = step + paths[neighbor]
                    break
        return paths
