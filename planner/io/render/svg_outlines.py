"""Trace a mask as an SVG path. Regular walls keep sharp corners, and jagged ones are smoothed."""

from collections.abc import Iterator, Sequence

import numpy as np

from planner.geometry import masks
from planner.geometry.masks import Mask
from planner.io.render.svg_symbols import CELL_SIZE
from planner.model import Cell

# An edge of at most this many cells is a step of a slope if its corners turn left and right.
_MAX_STEP_LENGTH = 2
# The maximum distance, in cells, from a corner to either end of its curve.
_MAX_CURVE_RADIUS = 2


def build_outline_path(mask: Mask, sharp_cells: Mask) -> str:
    """Return closed path data for the outline of `mask`. Corners of `sharp_cells` stay sharp."""
    is_sharp = masks.reduce_squares(np.logical_or, masks.pad_array(sharp_cells, 1), 2)
    return "".join(_format_contour(contour, is_sharp) for contour in trace_contours(mask))


def is_rough(floor: Mask) -> bool:
    """Return whether the edge of `floor` has a one-cell step, as in a cave or a circular room."""
    if floor.all():
        return False
    # Of the four cells at a grid vertex, a convex corner has 1 on the floor and a concave one 3.
    floor_counts = masks.reduce_squares(np.add, masks.pad_array(floor, 1).view(np.uint8), 2)
    return bool((masks.mark_adjacent_cells(floor_counts == 1) & (floor_counts == 3)).any())


def trace_contours(mask: Mask) -> Iterator[list[Cell]]:
    """Yield the corners of each closed contour of `mask`, with the mask on the contour's right."""
    padded = masks.pad_array(mask, 1)
    above, below = padded[:-1, 1:-1], padded[1:, 1:-1]
    left, right = padded[1:-1, :-1].T, padded[1:-1, 1:].T
    # For the headings east, south, west and north, map the start of each edge to its end.
    edges = [
        {(x, y): (x + length, y) for y, x, length in masks.find_runs(below & ~above).tolist()},
        {(x, y): (x, y + length) for x, y, length in masks.find_runs(left & ~right).tolist()},
        {(x + length, y): (x, y) for y, x, length in masks.find_runs(above & ~below).tolist()},
        {(x, y + length): (x, y) for x, y, length in masks.find_runs(right & ~left).tolist()},
    ]
    for start in list(edges[0]):
        corners, corner, heading = [], start, 0
        while corner in edges[heading]:
            corners.append(corner)
            corner = edges[heading].pop(corner)
            # Prefer a right turn, so that diagonally adjacent cells get separate contours.
            is_closed = corner == start and heading == 3
            heading = (heading + (1 if is_closed or corner in edges[(heading + 1) % 4] else 3)) % 4
        if corners:
            yield corners


def _format_contour(corners: Sequence[Cell], is_sharp: Mask) -> str:
    """Return path data in which each corner that is not sharp is a Bezier control point."""
    count = len(corners)
    next_corners = [*corners[1:], corners[0]]
    edges = [(x2 - x1, y2 - y1) for (x1, y1), (x2, y2) in zip(corners, next_corners)]
    lengths = [abs(dx + dy) for dx, dy in edges]
    is_right_turn = [
        edges[i - 1][0] * dy > edges[i - 1][1] * dx for i, (dx, dy) in enumerate(edges)
    ]
    is_step = [
        lengths[i] <= _MAX_STEP_LENGTH and is_right_turn[i] != is_right_turn[(i + 1) % count]
        for i in range(count)
    ]
    commands = []
    for i, (x, y) in enumerate(corners):
        if is_sharp.item(y, x):
            commands.append(f"L{x * CELL_SIZE} {y * CELL_SIZE}")
            continue
        (in_x, in_y), (out_x, out_y) = (
            (dx * min(0.5, _MAX_CURVE_RADIUS / length), dy * min(0.5, _MAX_CURVE_RADIUS / length))
            for (dx, dy), length in ((edges[i - 1], lengths[i - 1]), (edges[i], lengths[i]))
        )
        # Between two steps, a straight line is smoother than a curve.
        is_slope = is_step[i - 1] and is_step[i]
        command = "L" if is_slope else f"Q{x * CELL_SIZE} {y * CELL_SIZE} "
        start, end = (
            f"{round(point_x * CELL_SIZE)} {round(point_y * CELL_SIZE)}"
            for point_x, point_y in ((x - in_x, y - in_y), (x + out_x, y + out_y))
        )
        commands.append(f"L{start}{command}{end}")
    return f"M{''.join(commands)[1:]}Z"
