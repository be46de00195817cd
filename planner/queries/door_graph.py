"""Exact shortest paths by A* over the door cells, which are far fewer than the walkable cells.

Every path from one area to another passes a door cell, so the search needs only the paths between
the door cells of each area. These are computed when a search first reaches the area.
"""

from collections.abc import Container
from heapq import heappop, heappush
from typing import NamedTuple

import numpy as np

from planner.geometry import masks
from planner.model import Box, Cell, Level
from planner.queries.areas import IrregularArea, RectangularArea
from planner.queries.moves import DELTAS, STEP_BY_DELTA, MoveSet, Steps, iterate_reverse_drop_steps

# The budget of cell visits in Python for building all areas, per cell in an area.
_MAX_WORK_PER_CELL = 40
_MAX_IRREGULAR_AREA_SIZE = 5000
# After a search, all door cells are built if their number is at most the base plus the factor times
# the number built so far.
_PRECOMPUTE_BASE_COUNT = 10_000
_PRECOMPUTE_FACTOR = 5
_DOOR_LABEL = -1
_INFINITE_LENGTH = 1 << 29


class _Area(NamedTuple):
    paths: RectangularArea | IrregularArea
    #: (cell of the area, step, door cell) for each step out of the area.
    exits: list[tuple[Cell, Steps, Cell]]


class _DoorCell(NamedTuple):
    #: (steps, door cell) for the shortest path to each door cell that passes no other one.
    segments: list[tuple[Steps, Cell]]
    #: (step, cell entered) for each step into an area, by the area's label.
    entries_by_label: dict[int, list[tuple[Steps, Cell]]]


class DoorGraph:
    """A level's door cells, and the areas between them."""

    def __init__(self, level: Level, moves: MoveSet) -> None:
        from scipy.ndimage import find_objects

        self._moves, self._is_diagonal = moves, bool(moves)
        self._door_cells = {cell for door in level.all_doors for cell in door.cells}
        xs, ys = np.array(list(self._door_cells), np.intp).reshape(-1, 2).T
        area_mask = level.walkable.copy()
        area_mask[ys, xs] = False
        # A label is positive in an area, `_DOOR_LABEL` on a door cell, and 0 elsewhere.
        self._labels, area_count = masks.label_components(area_mask, self._is_diagonal)
        self._boxes = [Box(0, 0, 0, 0)] + [
            Box(columns.start, rows.start, columns.stop, rows.stop)
            for rows, columns in find_objects(self._labels)
        ]
        area_sizes = masks.count_cells_by_label(self._labels, area_count, area_mask)
        self._is_rectangular = area_sizes == [box.area for box in self._boxes]
        dx, dy = np.array(moves.deltas).T
        neighbor_labels = masks.pad_array(self._labels, 1)[
            ys[:, None] + dy + 1, xs[:, None] + dx + 1
        ]
        entry_counts = np.bincount(neighbor_labels[neighbor_labels > 0], minlength=area_count + 1)
        work = (entry_counts + 1) @ np.where(self._is_rectangular, entry_counts, area_sizes)
        max_size = area_sizes[~self._is_rectangular].max(initial=0)
        #: False if large irregular areas or many doors make a `CellGraph` search faster.
        self.is_efficient = bool(
            max_size <= _MAX_IRREGULAR_AREA_SIZE and work <= _MAX_WORK_PER_CELL * area_sizes.sum()
        )
        self._labels[ys, xs] = _DOOR_LABEL
        self._forbidden_steps = set(iterate_reverse_drop_steps(level, moves))
        self._areas: dict[int, _Area] = {}
        self._doors: dict[Cell, _DoorCell] = {}
        #: Whether every door cell has been built.
        self.is_complete = False

    def find_path(
        self, start: Cell, goal: Cell, shut_cells: Container[Cell]
    ) -> tuple[Cell, ...] | None:
        """Return a shortest path that passes no door cell in `shut_cells`, or None."""
        steps = self._find_steps(start, goal, shut_cells)
        if not self.is_complete:
            self._precompute_door_cells()
        if steps is None:
            return None
        (x, y), cells = start, [start]
        for step in steps:
            dx, dy = DELTAS[step]
            x += dx
            y += dy
            cells.append((x, y))
        return tuple(cells)

    def _find_steps(self, start: Cell, goal: Cell, shut_cells: Container[Cell]) -> Steps | None:
        (goal_x, goal_y), is_diagonal = goal, self._is_diagonal
        start_label = self._labels.item(start[1], start[0])
        goal_label = self._labels.item(goal_y, goal_x)
        # (estimated length, steps from `start`, cell). Ties go to the steps that sort first.
        queue: list[tuple[int, Steps, Cell]] = []
        segments = [(b"", start)]
        if start_label != _DOOR_LABEL:
            segments = self._list_exit_segments(start_label, start)
        if start_label == goal_label != _DOOR_LABEL:
            direct_steps = self._areas[goal_label].paths.find_steps(start, goal)
            if direct_steps is not None:
                queue.append((len(direct_steps), direct_steps, goal))
        # The length of the shortest path found to each door cell, or -1 once it is expanded.
        lengths: dict[Cell, int] = {}
        best_steps: dict[Cell, Steps] = {}
        steps, upper_bound = b"", _INFINITE_LENGTH
        while True:
            base_length = len(steps)
            for segment, cell in segments:
                length = base_length + len(segment)
                if cell in lengths and (
                    length > lengths[cell]
                    or (length == lengths[cell] and steps + segment > best_steps[cell])
                ):
                    continue
                if cell not in shut_cells:
                    lengths[cell] = length
                    best_steps[cell] = next_steps = steps + segment
                    dx, dy = abs(goal_x - cell[0]), abs(goal_y - cell[1])
                    length += (dx if dx > dy else dy) if is_diagonal else dx + dy
                    if length <= upper_bound:
                        heappush(queue, (length, next_steps, cell))
            while queue:
                _, steps, cell = heappop(queue)
                if cell == goal:
                    return steps
                if lengths[cell] >= 0:
                    break
            else:
                return None
            lengths[cell] = -1
            segments, entries_by_label = self._doors.get(cell) or self._build_door_cell(cell)
            if goal_label in entries_by_label:
                for step, entry in entries_by_label[goal_label]:
                    last_steps = self._areas[goal_label].paths.find_steps(entry, goal)
                    if last_steps is not None:
                        goal_steps = steps + step + last_steps
                        upper_bound = min(upper_bound, len(goal_steps))
                        heappush(queue, (len(goal_steps), goal_steps, goal))

    def _list_exit_segments(self, label: int, start: Cell) -> list[tuple[Steps, Cell]]:
        """Return (steps, door cell) for each way from `start` out of the area with `label`."""
        paths, exits = self._areas.get(label) or self._build_area(label)
        return [
            (steps + step, door_cell)
            for cell, step, door_cell in exits
            if (steps := paths.find_steps(start, cell)) is not None
        ]

    def _precompute_door_cells(self) -> None:
        """Build all door cells, unless that costs much more than the searches so far.

        Building them on demand would multiply the time of later searches.
        """
        if len(self._door_cells) <= _PRECOMPUTE_BASE_COUNT + _PRECOMPUTE_FACTOR * len(self._doors):
            for cell in self._door_cells.difference(self._doors):
                self._build_door_cell(cell)
            self.is_complete = True

    def _build_door_cell(self, cell: Cell) -> _DoorCell:
        """Cache and return the ways out of the door cell `cell`."""
        door, candidates = _DoorCell([], {}), []
        labels = self._collect_labels(Box.from_cell(cell).expand(1))
        for step, neighbor in self._moves.list_steps(cell, labels):
            if (label := labels[neighbor]) != _DOOR_LABEL:
                door.entries_by_label.setdefault(label, []).append((step, neighbor))
                segments = self._list_exit_segments(label, neighbor)
                candidates += [(step + steps, target) for steps, target in segments]
            elif (cell, neighbor) not in self._forbidden_steps:
                candidates.append((step, neighbor))
        seen = {cell}
        for steps, target in sorted(candidates, key=lambda pair: (len(pair[0]), pair[0])):
            if target not in seen:
                seen.add(target)
                door.segments.append((steps, target))
        self._doors[cell] = door
        return door

    def _build_area(self, label: int) -> _Area:
        """Cache and return the area with `label`."""
        labels = self._collect_labels(self._boxes[label].expand(1))
        door_cells = [cell for cell, other in labels.items() if other == _DOOR_LABEL]
        entry_steps = [
            (cell, door_cell)
            for door_cell in door_cells
            for _, cell in self._moves.list_steps(door_cell, labels)
            if labels[cell] == label
        ]
        exits = [
            (cell, STEP_BY_DELTA[door_cell[0] - cell[0], door_cell[1] - cell[1]], door_cell)
            for cell, door_cell in entry_steps
            if (cell, door_cell) not in self._forbidden_steps
        ]
        paths: RectangularArea | IrregularArea
        if self._is_rectangular[label]:
            paths = RectangularArea(self._moves)
        else:
            cells = {cell for cell, other in labels.items() if other == label}
            paths = IrregularArea(self._moves, cells, door_cells, {cell for cell, _ in entry_steps})
        self._areas[label] = area = _Area(paths, exits)
        return area

    def _collect_labels(self, box: Box) -> dict[Cell, int]:
        """Return the label of each walkable cell in `box`."""
        rows = enumerate(box.get_view(self._labels).tolist(), max(box.top, 0))
        left = max(box.left, 0)
        return {(x, y): label for y, row in rows for x, label in enumerate(row, left) if label}
