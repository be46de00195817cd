"""Minimum-bend path search on a grid, by sweeping whole rows and columns.

Each iteration adds one bend and runs a few array operations on the newly entered lines. A long
straight segment therefore costs no more than a short one, and a spiral no more than its area.
"""

import attrs
import numpy as np

from planner.geometry import masks
from planner.geometry.masks import IntArray, Mask
from planner.model import Cell

_UNREACHED = 2**40


@attrs.frozen
class PathEndpoints:
    """The cells at which a path may start or end, as parallel arrays."""

    x: IntArray
    y: IntArray
    #: 0 if the path must be horizontal at the endpoint, 1 if vertical.
    axis: IntArray
    #: The penalty for using the endpoint, in steps.
    cost: IntArray


@attrs.frozen
class MinBendPath:
    """A path, given by the indices of its two endpoints and the cells at which it turns."""

    start_index: int
    goal_index: int
    bends: list[Cell]


@attrs.frozen
class PathNotFound:
    """The result of a search that reached no goal."""

    #: Whether the search reached the north, east, south and west edge of the grid.
    reached_edges: list[bool]


def find_min_bend_path(
    free: Mask, starts: PathEndpoints, goals: PathEndpoints
) -> MinBendPath | PathNotFound:
    """Return the shortest of the minimum-bend paths over `free` from `starts` to `goals`."""
    xs = _compress_rows(free.T, starts.x, goals.x)
    ys = _compress_rows(free, starts.y, goals.y)
    free = free[ys][:, xs]
    # Each pair of arrays below is indexed by axis, and an array's rows run along its axis.
    is_free = free, free.T
    # Each blocked cell adds `_UNREACHED` to the coordinate, so no sweep can cross it.
    coordinates = [
        line_coordinates + _UNREACHED * (~lines).cumsum(axis=1)
        for line_coordinates, lines in zip((xs, ys), is_free)
    ]
    # The cost at which a path starts or turns at each cell, and the cost at which any reaches it.
    entry_costs = [np.full(lines.shape, _UNREACHED) for lines in is_free]
    costs = [np.full(lines.shape, _UNREACHED) for lines in is_free]
    sources, targets = _group_by_axis(starts, xs, ys), _group_by_axis(goals, xs, ys)
    for axis, (selection, line, offset) in enumerate(sources):
        np.minimum.at(entry_costs[axis], (line, offset), starts.cost[selection])
    # A turn is useful only where the path can continue or end.
    padded = (masks.pad_array(lines, 1)[1:-1] for lines in is_free)
    can_enter = [lines[:, :-2] | lines[:, 2:] for lines in padded]
    for axis, (_, line, offset) in enumerate(targets):
        can_enter[axis][line, offset] = True
    active_lines = [np.unique(line) for _, line, _ in sources]
    goal_costs, bend_count = np.full(len(goals.x), _UNREACHED), 0
    while True:
        for axis, lines in enumerate(active_lines):
            swept_costs = _sweep_rows(entry_costs[axis][lines], coordinates[axis][lines])
            costs[axis][lines] = np.where(is_free[axis][lines], swept_costs, _UNREACHED)
            selection, line, offset = targets[axis]
            goal_costs[selection] = costs[axis][line, offset] + goals.cost[selection]
        if goal_costs.min() < _UNREACHED:
            break
        active_lines = [
            _add_turns(costs, entry_costs, can_enter[axis], 1 - axis, active_lines[1 - axis])
            for axis in (0, 1)
        ]
        bend_count += 1
        if not any(map(len, active_lines)):
            reached = (costs[0] < _UNREACHED) | (costs[1] < _UNREACHED).T
            edges = reached[0], reached[:, -1], reached[-1], reached[:, 0]
            return PathNotFound([bool(edge.any()) for edge in edges])

    # Backtrack from the goal, one segment at a time. The last corner found is the start.
    goal_index = int(goal_costs.argmin())
    axis = int(goals.axis[goal_index])
    cursor = [int(xs.searchsorted(goals.x[goal_index])), int(ys.searchsorted(goals.y[goal_index]))]
    corners = []
    for _ in range(bend_count + 1):
        line_index = cursor[1 - axis]
        line_coordinates = coordinates[axis][line_index]
        distances = abs(line_coordinates - line_coordinates[cursor[axis]])
        cursor[axis] = int((entry_costs[axis][line_index] + distances).argmin())
        corners.append((int(xs[cursor[0]]), int(ys[cursor[1]])))
        axis = 1 - axis
    start_x, start_y = corners[-1]
    is_start = (starts.axis != axis) & (starts.x == start_x) & (starts.y == start_y)
    return MinBendPath(int(is_start.argmax()), goal_index, corners[-2::-1])


def _group_by_axis(
    endpoints: PathEndpoints, xs: IntArray, ys: IntArray
) -> list[tuple[Mask, IntArray, IntArray]]:
    """Return, for each axis, the mask of its `endpoints`, their lines and their offsets."""
    rows, columns = ys.searchsorted(endpoints.y), xs.searchsorted(endpoints.x)
    is_vertical = endpoints.axis == 1
    return [
        (~is_vertical, rows[~is_vertical], columns[~is_vertical]),
        (is_vertical, columns[is_vertical], rows[is_vertical]),
    ]


def _add_turns(
    costs: list[IntArray], entry_costs: list[IntArray], can_enter: Mask, axis: int, lines: IntArray
) -> IntArray:
    """Record a turn at each reached cell of `lines` that no path has crossed on the other axis.

    Update `entry_costs`, and return the indices of the perpendicular lines that the turns enter.
    """
    line_costs, cross_entry_costs = costs[axis][lines], entry_costs[1 - axis].T
    is_new = (
        (line_costs < _UNREACHED) & can_enter.T[lines] & (costs[1 - axis].T[lines] >= _UNREACHED)
    )
    cross_entry_costs[lines] = np.where(is_new, line_costs, cross_entry_costs[lines])
    return np.flatnonzero(is_new.any(axis=0))


def _sweep_rows(entry_costs: IntArray, coordinates: IntArray) -> IntArray:
    """Return, for each cell, the minimum over its row of entry cost plus distance."""
    forward = np.minimum.accumulate(entry_costs - coordinates, axis=1) + coordinates
    backward = (
        np.minimum.accumulate((entry_costs + coordinates)[:, ::-1], axis=1)[:, ::-1] - coordinates
    )
    costs: IntArray = np.minimum(forward, backward)
    return costs


def _compress_rows(free: Mask, *required_rows: IntArray) -> IntArray:
    """Return the indices of `required_rows`, the outer rows and rows that differ from a neighbour.

    This coordinate compression leaves few rows of a large, sparse map.
    """
    differs = (free[1:] != free[:-1]).any(axis=1)
    keep = np.ones(len(free), bool)
    keep[1:-1] = differs[1:] | differs[:-1]
    for rows in required_rows:
        keep[rows] = True
    return np.flatnonzero(keep)
