"""Stage 2: pair each room with its nearest neighbour in each compass direction."""

import math
from collections.abc import Sequence

import attrs
import numpy as np
from numpy.typing import NDArray

from planner.geometry.direction import EAST, SOUTH
from planner.geometry.masks import IntArray
from planner.model import Cell, Direction, Room

# Neighbours are searched for one batch of rooms at a time, among the rooms near that batch.
_BATCH_SIZE = 128
_INFINITY = 2**31 - 1
# The values of `sectors`, in `_find_nearest_by_offset`, that lie north, east, south and west.
_SECTORS_BY_HEADING = ((-3, -2), (1, 4), (3, 2), (-1, -4))
_HEADINGS = np.arange(4)[:, None]
# One row for each heading: 0 at its own sectors, and `_INFINITY` at the others.
_SECTOR_PENALTIES = np.full((4, 9), _INFINITY, np.int32)
np.put_along_axis(_SECTOR_PENALTIES, np.array(_SECTORS_BY_HEADING), 0, axis=1)


@attrs.define(eq=False)
class RoomPair:
    """The indices of two rooms that a compass road could join."""

    first: int
    second: int
    #: The direction from `first` to `second`: east or south.
    direction: Direction
    #: Added to the estimated road length, in cells, when pairs are sorted shortest first.
    length_bias: float = attrs.field(default=0, repr=False)

    @property
    def room_indices(self) -> tuple[int, int]:
        """The tuple `(first, second)`."""
        return self.first, self.second


def pair_rooms(rooms: Sequence[Room]) -> list[RoomPair]:
    """Pair each room with its nearest to the north, east, south and west, without duplicates.

    >>> pair_rooms([Room.rect(1, 1, 3, 3), Room.rect(10, 1, 3, 3)])
    [RoomPair(first=0, second=1, direction=Direction.EAST)]
    """
    north, east, south, west = find_nearest_by_direction([room.center for room in rooms]).tolist()
    pairs = []
    for direction, forward, backward in ((EAST, east, west), (SOUTH, south, north)):
        pairs += [
            RoomPair(index, neighbor, direction)
            for index, neighbor in enumerate(forward)
            if neighbor >= 0
        ]
        pairs += [
            RoomPair(neighbor, index, direction)
            for index, neighbor in enumerate(backward)
            if neighbor >= 0 and forward[neighbor] != index
        ]
    return pairs


def find_nearest_by_direction(centers: Sequence[Cell]) -> IntArray:
    """Return the index of each centre's nearest neighbour in each direction, or -1 for none.

    The rows are north, east, south and west. The columns correspond to `centers`.
    """
    x, y = np.array(tuple(zip(*centers)), np.int32)
    if len(centers) <= _BATCH_SIZE:
        return _find_nearest_by_offset(x - x[:, None], y - y[:, None])[0]

    nearest = np.empty((4, len(centers)), np.int64)
    distance_to_bounds = np.array([y - y.min(), x.max() - x, y.max() - y, x - x.min()])
    x_order = x.argsort(kind="stable")
    sorted_x, y_in_x_order = x[x_order], y[x_order]
    stack = [
        (batch, _estimate_search_radius(x[batch], y[batch]))
        for batch in _split_into_batches(x_order, x, y)
    ]
    while stack:
        batch, radius = stack.pop()
        xs, ys = x[batch], y[batch]
        x_range = slice(*sorted_x.searchsorted([xs.min() - radius, xs.max() + radius + 1]))
        range_y = y_in_x_order[x_range]
        is_in_range = (range_y >= ys.min() - radius) & (range_y <= ys.max() + radius)
        candidates = np.sort(x_order[x_range][is_in_range])
        columns, squared_distances = _find_nearest_by_offset(
            x[candidates] - xs[:, None], y[candidates] - ys[:, None]
        )
        nearest[:, batch] = np.where(columns < 0, -1, candidates[columns])
        # If the best candidate is beyond `radius`, a room outside the range may be nearer.
        is_unresolved = (
            (squared_distances > radius * radius) & (distance_to_bounds[:, batch] > radius)
        ).any(axis=0)
        if is_unresolved.any():
            stack.append((batch[is_unresolved], radius * 3))
    return nearest


def _find_nearest_by_offset(
    dx: NDArray[np.int32], dy: NDArray[np.int32]
) -> tuple[IntArray, NDArray[np.int32]]:
    """Return the nearest offset's column (or -1) and squared length, by direction and row.

    An offset on a diagonal belongs to the next direction clockwise::

        N N E
        W . E
        W S S
    """
    # Encodes whether the offset is above, on or below each of the two diagonals.
    sectors = 3 * np.sign(dx + dy) + np.sign(dx - dy)
    squared_distances = _SECTOR_PENALTIES.take(sectors, axis=1)
    squared_distances |= dx * dx + dy * dy
    # argmin returns the first minimum, so the lower room index wins a tie.
    nearest = squared_distances.argmin(axis=2)
    min_squared_distances = squared_distances[_HEADINGS, np.arange(len(dx)), nearest]
    nearest[min_squared_distances == _INFINITY] = -1
    return nearest, min_squared_distances


def _split_into_batches(
    x_order: IntArray, x: NDArray[np.int32], y: NDArray[np.int32]
) -> list[IntArray]:
    """Split the room indices into roughly square batches: first by x into strips, then by y."""
    batch_count = 2 * len(x_order) // _BATCH_SIZE
    strip_count = round(math.sqrt(batch_count * (int(np.ptp(x)) + 1) / (int(np.ptp(y)) + 1)))
    return [
        batch
        for strip in np.array_split(x_order, min(max(strip_count, 1), batch_count))
        for batch in np.array_split(
            strip[y[strip].argsort()], max(2 * len(strip) // _BATCH_SIZE, 1)
        )
    ]


def _estimate_search_radius(x: NDArray[np.int32], y: NDArray[np.int32]) -> int:
    """Return a radius within which most of these centres have a neighbour in every direction."""
    return (int(np.ptp(x)) + int(np.ptp(y))) // 7 + 1
