"""Morphology and connected components on boolean arrays, indexed [y, x].

A *body* is a square of cells, positioned by its top left cell.
"""

import numpy as np
from numpy.typing import NDArray

type Mask = NDArray[np.bool_]
type Labels = NDArray[np.int32]
type IntArray = NDArray[np.int64]

_STRUCTURE_4 = np.array([[0, 1, 0], [1, 1, 1], [0, 1, 0]], bool)
_STRUCTURE_8 = np.ones((3, 3), bool)


def pad_array[T: np.generic](array: NDArray[T], margin: int) -> NDArray[T]:
    """Return `array` with `margin` zeros on every side. `np.pad` is ten times slower on a room."""
    height, width = array.shape
    padded = np.zeros((height + 2 * margin, width + 2 * margin), array.dtype)
    padded[margin : margin + height, margin : margin + width] = array
    return padded


def erode_square(mask: Mask, side: int) -> Mask:
    """Return the positions at which a `side` by `side` body is entirely inside `mask`.

    The result is `side - 1` smaller along both axes.
    """
    return reduce_squares(np.logical_and, mask, side)


def erode_rectangle(mask: Mask, width: int, height: int) -> Mask:
    """Return the top left cells of the `width` by `height` boxes entirely inside `mask`."""
    rows = _reduce_rows(np.logical_and, mask, height)
    return _reduce_rows(np.logical_and, rows.T, width).T


def reduce_squares[T: np.generic](combine: np.ufunc, values: NDArray[T], side: int) -> NDArray[T]:
    """Reduce every `side` by `side` window of `values` with the idempotent ufunc `combine`."""
    return _reduce_rows(combine, _reduce_rows(combine, values, side).T, side).T


def _reduce_rows[T: np.generic](
    combine: np.ufunc, values: NDArray[T], row_count: int
) -> NDArray[T]:
    """Reduce every window of `row_count` consecutive rows, doubling the window size per pass.

    scipy's filters are equivalent but several times slower, especially along columns.
    """
    window_size = 1
    while window_size < row_count:
        step = min(window_size, row_count - window_size)
        values = combine(values[step:], values[:-step])
        window_size += step
    return values


def dilate_square(positions: Mask, side: int) -> Mask:
    """Return the cells covered by `side` by `side` bodies at `positions`.

    The result is `side - 1` larger along both axes.
    """
    return ~erode_square(~pad_array(positions, side - 1), side)


def open_square(mask: Mask, side: int) -> Mask:
    """Return the morphological opening of `mask`: the union of the `side`-wide bodies inside it."""
    if side > min(mask.shape):
        return np.zeros_like(mask)
    return dilate_square(erode_square(mask, side), side)


def count_neighbors_4(mask: Mask) -> NDArray[np.uint8]:
    """Return, for each cell, how many of its four neighbors are in `mask`."""
    padded = pad_array(mask, 1).view(np.uint8)
    counts: NDArray[np.uint8] = (
        padded[:-2, 1:-1] + padded[2:, 1:-1] + padded[1:-1, :-2] + padded[1:-1, 2:]
    )
    return counts


def mark_adjacent_cells(mask: Mask) -> Mask:
    """Return a mask of the cells that are 4-adjacent to a cell of `mask`."""
    return count_neighbors_4(mask) > 0


def count_3x3(mask: Mask) -> NDArray[np.uint8]:
    """Return, for each cell, how many cells of the 3x3 window centered on it are in `mask`."""
    padded = pad_array(mask, 1).view(np.uint8)
    columns = padded[:-2] + padded[1:-1] + padded[2:]
    counts: NDArray[np.uint8] = columns[:, :-2] + columns[:, 1:-1] + columns[:, 2:]
    return counts


def dilate_3x3(mask: Mask) -> Mask:
    """Return `mask` with every 8-adjacent cell added. The shape is unchanged."""
    padded = pad_array(mask, 1)
    columns = padded[:-2] | padded[1:-1] | padded[2:]
    return columns[:, :-2] | columns[:, 1:-1] | columns[:, 2:]


def list_true_cells(mask: Mask, x: int = 0, y: int = 0) -> list[tuple[int, int]]:
    """Return the True cells of `mask`, whose origin is (x, y), in row-major order."""
    rows, columns = mask.nonzero()
    return list(zip((columns + x).tolist(), (rows + y).tolist()))


def find_runs(mask: Mask) -> IntArray:
    """Return (row, first column, length) for each horizontal run of True in `mask`."""
    rows, columns = np.diff(mask, axis=1, prepend=False, append=False).nonzero()
    return np.array([rows[::2], columns[::2], columns[1::2] - columns[::2]]).T


def find_run_at(line: Mask, index: int) -> tuple[int, int]:
    """Return the start and length of the run of True in `line` that contains `index`."""
    flags = line.tobytes() + b"\0"
    start = flags.rfind(0, 0, index) + 1
    return start, flags.find(0, index) - start


def label_components(mask: Mask, diagonal: bool = False) -> tuple[Labels, int]:
    """Return the labels of the connected components of `mask`, and the component count.

    Labels start at 1, in row-major order. Components are 8-connected if `diagonal` is True, and
    otherwise 4-connected.
    """
    from scipy import ndimage  # Slow to import, and the default level never needs it.

    labels, count = ndimage.label(mask, _STRUCTURE_8 if diagonal else _STRUCTURE_4, output=np.int32)
    return labels, int(count)


def select_components(mask: Mask, seeds: Mask) -> Mask:
    """Return the 4-connected components of `mask` that contain a cell of `seeds`."""
    if not (seeds := seeds & mask).any():
        return seeds
    labels, count = label_components(mask)
    if count == 1:
        return mask.copy()
    selected: Mask = count_cells_by_label(labels, count, seeds).astype(bool)[labels]
    return selected


def count_cells_by_label(labels: Labels, label_count: int, mask: Mask) -> IntArray:
    """Return the number of cells of `mask` with each label from 0 to `label_count`."""
    return np.bincount(labels[mask], minlength=label_count + 1)


def find_largest_component(mask: Mask) -> Mask:
    """Return the largest 4-connected component of `mask`."""
    if not mask.any():
        return mask
    labels, count = label_components(mask)
    if count == 1:
        return mask
    largest: Mask = labels == np.bincount(labels[mask]).argmax()
    return largest
