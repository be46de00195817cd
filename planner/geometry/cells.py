"""Cells, boxes of cells, and a compact set of cells."""

import itertools
from collections import deque
from collections.abc import Container, Iterable, Iterator, Set
from functools import cached_property
from typing import Any, NamedTuple

import attrs
import numpy as np
from numpy.typing import NDArray

from planner.errors import PlanError
from planner.geometry.masks import Mask
from planner.validation import format_value, validate_cell, validate_map_size

#: (x, y): x increases eastward and y southward.
type Cell = tuple[int, int]

#: Offsets of the eight neighbors, clockwise from north. Consecutive neighbors are 4-adjacent.
NEIGHBOR_OFFSETS_8 = (0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1)


class Box(NamedTuple):
    """A rectangle of cells. `right` and `bottom` are exclusive."""

    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def from_cell(cls, cell: Cell, width: int = 1, height: int = 1) -> Box:
        """Return the `width` by `height` box whose top left cell is `cell`."""
        x, y = cell
        return cls(x, y, x + width, y + height)

    @classmethod
    def from_cells(cls, cells: Iterable[Cell]) -> Box:
        """Return the bounding box of `cells`."""
        xs, ys = zip(*cells)
        return cls(min(xs), min(ys), max(xs) + 1, max(ys) + 1)

    @property
    def width(self) -> int:
        """The number of columns."""
        return self.right - self.left

    @property
    def height(self) -> int:
        """The number of rows."""
        return self.bottom - self.top

    @property
    def area(self) -> int:
        """The number of cells."""
        return self.width * self.height

    @property
    def center(self) -> Cell:
        """The center cell, rounded toward the bottom right."""
        return self.left + self.width // 2, self.top + self.height // 2

    def list_cells(self) -> list[Cell]:
        """Return the cells in row-major order."""
        return [(x, y) for y in range(self.top, self.bottom) for x in range(self.left, self.right)]

    def union(self, other: Box) -> Box:
        """Return the bounding box of this box and `other`."""
        return Box(
            min(self.left, other.left),
            min(self.top, other.top),
            max(self.right, other.right),
            max(self.bottom, other.bottom),
        )

    def intersection(self, other: Box) -> Box:
        """Return the intersection with `other`. The result is valid only if the boxes overlap."""
        return Box(
            max(self.left, other.left),
            max(self.top, other.top),
            min(self.right, other.right),
            min(self.bottom, other.bottom),
        )

    def compute_jaccard_index(self, other: Box) -> float:
        """Return the intersection area of this box and `other`, divided by their union area."""
        shared_area = self.intersection(other).area if self.overlaps(other) else 0
        return shared_area / (self.area + other.area - shared_area)

    def measure_gap(self, other: Box) -> int:
        """Return the number of columns plus the number of rows between this box and `other`."""
        gap_x = max(other.left - self.right, self.left - other.right, 0)
        return gap_x + max(other.top - self.bottom, self.top - other.bottom, 0)

    def contains(self, other: Box) -> bool:
        """Return whether `other` is entirely inside this box."""
        return self.union(other) == self

    def overlaps(self, other: Box) -> bool:
        """Return whether this box and `other` share a cell."""
        return (
            self.left < other.right
            and other.left < self.right
            and self.top < other.bottom
            and other.top < self.bottom
        )

    def expand(self, margin: int) -> Box:
        """Return a copy with `margin` cells added on every side."""
        return Box(self.left - margin, self.top - margin, self.right + margin, self.bottom + margin)

    def get_view[T: np.generic](self, array: NDArray[T]) -> NDArray[T]:
        """Return the view of the map-sized `array` that this box covers, clipped to the map."""
        left, top, right, bottom = self
        if left < 0 or top < 0:
            left, top, right, bottom = (max(edge, 0) for edge in self)
        return array[top:bottom, left:right]


@attrs.frozen(eq=False, repr=False)
class CellSet(Set[Cell]):
    """An immutable set of cells in row-major order, stored as a box with one byte per cell."""

    x: int
    y: int
    width: int
    mask: bytes

    @classmethod
    def from_cells(cls, cells: Iterable[Cell]) -> CellSet:
        """Validate `cells` and return them as a CellSet."""
        if isinstance(cells, CellSet):
            return cells
        if not (points := validate_cells("cells", cells)):
            return NO_CELLS
        box = Box.from_cells(points)
        validate_map_size(box.width, box.height, min_side=1)
        xs, ys = np.array([(x - box.left, y - box.top) for x, y in points]).T
        mask = np.zeros((box.height, box.width), bool)
        mask[ys, xs] = True
        return cls(box.left, box.top, box.width, mask.tobytes())

    @classmethod
    def from_mask(cls, mask: Mask, x: int = 0, y: int = 0) -> CellSet:
        """Return the True cells of `mask`, whose origin is (x, y), cropped to their bounds."""
        rows, columns = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
        if not len(rows):
            return NO_CELLS
        cropped = mask[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
        return cls(x + int(columns[0]), y + int(rows[0]), cropped.shape[1], cropped.tobytes())

    @property
    def box(self) -> Box:
        """The box that `mask` covers."""
        return Box.from_cell((self.x, self.y), self.width, len(self.mask) // self.width)

    @property
    def array(self) -> Mask:
        """`mask` as a read-only array, indexed [y, x]."""
        return np.frombuffer(self.mask, bool).reshape(-1, self.width)

    def paint(self, array: NDArray[Any], value: int) -> None:
        """Set these cells to `value` in the map-sized `array`."""
        if self.mask:
            self.box.get_view(array)[self.array] = value

    def __contains__(self, cell: Any) -> bool:
        try:
            x, y = cell
            column, row = int(x) - self.x, int(y) - self.y
        except TypeError, ValueError, OverflowError:
            return False
        index = row * self.width + column
        is_inside = 0 <= column < self.width and 0 <= index < len(self.mask)
        return is_inside and self.mask[index] == 1 and (x, y) == (int(x), int(y))

    def __iter__(self) -> Iterator[Cell]:
        for index in itertools.compress(itertools.count(), self.mask):
            row, column = divmod(index, self.width)
            yield self.x + column, self.y + row

    def __len__(self) -> int:
        return self._count

    def __eq__(self, other: object) -> bool:
        has_same_fields = isinstance(other, CellSet) and attrs.astuple(self) == attrs.astuple(other)
        return has_same_fields or super().__eq__(other)

    def __hash__(self) -> int:
        return hash(frozenset(self))

    def __repr__(self) -> str:
        return f"<{len(self)} cells>"

    @cached_property
    def _count(self) -> int:
        return self.mask.count(1)

    @classmethod
    def _from_iterable[T](cls, cells: Iterable[T]) -> frozenset[T]:
        # `Set` builds the results of its operators with this method.
        return frozenset(cells)


NO_CELLS = CellSet(0, 0, 1, b"")


def validate_cells(name: str, cells: object) -> list[Cell]:
    """Return `cells` as (x, y) tuples of ints. `name` is the parameter name for errors."""
    if not isinstance(cells, Iterable):
        raise PlanError(f"{name} must be a list of (x, y) pairs, not {format_value(cells)}")
    item_name = f"each of {name}"
    return [validate_cell(item_name, cell) for cell in cells]


def normalize_cells(cells: Iterable[Cell]) -> tuple[Cell, ...]:
    """Validate `cells` and return them in row-major order, without duplicates."""
    return sort_by_row(set(validate_cells("cells", cells)))


def sort_by_row(cells: Iterable[Cell]) -> tuple[Cell, ...]:
    """Return `cells` in row-major order."""
    return tuple(sorted(cells, key=lambda cell: cell[::-1]))


def get_adjacent_cells(cell: Cell) -> tuple[Cell, ...]:
    """Return the four neighbors of `cell`, clockwise from north."""
    x, y = cell
    return (x, y - 1), (x + 1, y), (x, y + 1), (x - 1, y)


def collect_adjacent_cells(cells: Iterable[Cell]) -> set[Cell]:
    """Return every cell that is 4-adjacent to one of `cells`."""
    return {neighbor for cell in cells for neighbor in get_adjacent_cells(cell)}


def iterate_bfs(sources: Iterable[Cell], passable: Container[Cell]) -> Iterator[tuple[Cell, int]]:
    """Yield (cell, distance) in breadth-first order from `sources`, through `passable` cells."""
    distances = dict.fromkeys(sources, 0)
    queue = deque(distances)
    while queue:
        cell = queue.popleft()
        yield cell, distances[cell]
        for neighbor in get_adjacent_cells(cell):
            if neighbor not in distances and neighbor in passable:
                distances[neighbor] = distances[cell] + 1
                queue.append(neighbor)


def split_components(cells: Set[Cell]) -> list[set[Cell]]:
    """Return the 4-connected components of `cells`, ordered by their minimum cell."""
    remaining, components = set(cells), []
    while remaining:
        stack = [remaining.pop()]
        for cell in stack:
            for neighbor in get_adjacent_cells(cell):
                if neighbor in remaining:
                    remaining.remove(neighbor)
                    stack.append(neighbor)
        components.append(set(stack))
    return sorted(components, key=min) if len(components) > 1 else components
