"""The cells that an object covers, by its shape and rotation."""

import numpy as np
from numpy.typing import NDArray

from planner.files.tiled.records import Map, Object
from planner.geometry.cells import NO_CELLS
from planner.geometry.masks import Mask
from planner.model import Box, CellSet

type _Vertices = NDArray[np.complex128]

# No vertex is on an axis, so each belongs to one half of a capsule.
_UNIT_CIRCLE = np.exp(2j * np.pi * (np.arange(128) + 0.5) / 128)


def rasterize_object(map_object: Object, tiled: Map, bounds: Box) -> CellSet:
    """Return the cells of `bounds` whose centers are inside `map_object`.

    A polyline, or a shape that contains no center, covers the cells that its outline crosses.
    """
    box, is_filled = _find_window(map_object, tiled)
    if not box.overlaps(bounds):
        return NO_CELLS
    box = box.intersection(bounds)
    if is_filled:
        return CellSet(box.left, box.top, box.width, b"\1" * box.area)
    points = map(map_object.locate_point, _list_outline(map_object))
    starts = np.array([*map(tiled.convert_to_cells, points)]) - complex(box.left, box.top)
    ends = np.roll(starts, -1)
    if map_object.polyline:
        mask = _trace_segments(starts[:-1], ends[:-1], box)
    elif not (mask := _fill_polygon(starts, ends, box)).any():
        mask = _trace_segments(starts, ends, box)
    return CellSet.from_mask(mask, box.left, box.top)


def estimate_work(map_object: Object, tiled: Map, bounds: Box) -> int:
    """Return an upper bound on the size of the arrays that `rasterize_object` allocates."""
    box, is_filled = _find_window(map_object, tiled)
    if not box.overlaps(bounds):
        return 0
    box = box.intersection(bounds)
    return box.area + (
        0 if is_filled else len(_list_outline(map_object)) * (box.width + box.height)
    )


def _find_window(map_object: Object, tiled: Map) -> tuple[Box, bool]:
    """Return a box that contains the object's cells, and whether they fill it."""
    box = tiled.compute_cell_box(map_object)
    has_outline = map_object.polygon or map_object.polyline or map_object.rotation % 90
    if box.area == 1 or not (has_outline or map_object.ellipse or map_object.capsule):
        return box, True
    # A polyline also covers cells whose centers are outside its bounding box.
    return box.expand(1) if map_object.polyline else box, False


def _list_outline(map_object: Object) -> list[complex]:
    if not (map_object.ellipse or map_object.capsule):
        return map_object.local_vertices
    half_width, half_height = map_object.width / 2, map_object.height / 2
    x, y = _UNIT_CIRCLE.real, _UNIT_CIRCLE.imag
    if map_object.capsule:
        radius = min(half_width, half_height)
        x = x * radius + np.sign(x) * (half_width - radius)
        y = y * radius + np.sign(y) * (half_height - radius)
    else:
        x, y = x * half_width, y * half_height
    return list(map_object.local_center + x + y * 1j)


def _fill_polygon(starts: _Vertices, ends: _Vertices, box: Box) -> Mask:
    """Scanline fill with the even-odd rule: each edge inverts the cells to its right."""
    center_ys = np.arange(box.height)[:, None] + 0.5
    rows, edges = ((starts.imag < center_ys) != (ends.imag < center_ys)).nonzero()
    start, delta = starts[edges], (ends - starts)[edges]
    crossing_xs = start.real + (rows + 0.5 - start.imag) / delta.imag * delta.real
    inversions = np.zeros((box.height, box.width + 1), bool)
    columns = np.floor(crossing_xs + 0.5).clip(0, box.width).astype(int)
    np.logical_xor.at(inversions, (rows, columns), True)
    return np.logical_xor.accumulate(inversions, axis=1)[:, :-1]


def _trace_segments(starts: _Vertices, ends: _Vertices, box: Box) -> Mask:
    """Split each segment at the grid lines, and mark the cell under the midpoint of each part."""
    starts, deltas = starts[:, None], (ends - starts)[:, None]
    with np.errstate(all="ignore"):
        column_crossings = (np.arange(box.width + 1) - starts.real) / deltas.real
        row_crossings = (np.arange(box.height + 1) - starts.imag) / deltas.imag
    endpoints = np.broadcast_to([0.0, 1.0], (len(starts), 2))
    fractions = np.hstack([endpoints, column_crossings, row_crossings])
    fractions = np.sort(np.nan_to_num(fractions).clip(0, 1))
    lengths = np.diff(fractions)
    midpoints = (starts + deltas * (fractions[:, :-1] + lengths / 2))[lengths > 1e-9]
    columns, rows = np.floor([midpoints.real, midpoints.imag]).astype(int)
    is_inside = (columns >= 0) & (columns < box.width) & (rows >= 0) & (rows < box.height)
    mask = np.zeros((box.height, box.width), bool)
    mask[rows[is_inside], columns[is_inside]] = True
    return mask
