"""Smooth curves between the two doors of a road, with long, evenly spaced bends."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from random import Random

from planner.model import Cell, Door, Road

type _Point = tuple[float, float]

# The approximate length and lateral amplitude of one bend, in cells.
_BEND_LENGTH, _BEND_AMPLITUDE = 7, 4.5


def trace_curved_path(road: Road, is_free: Callable[[Cell], bool], rng: Random) -> list[Cell]:
    """Return the body positions along a curve between the doors of `road`.

    Try large amplitudes first. If no curve satisfies `is_free`, return the road's existing path.
    """
    first_door, second_door = road.doors
    if road.length <= first_door.width:
        return []
    waypoints = [_get_outside_position(first_door), *road.bends, _get_outside_position(second_door)]
    original_path = _rasterize_polyline(waypoints)
    sign = 1 if rng.random() < 0.5 else -1
    bend_count = max((len(original_path) + 1) // _BEND_LENGTH, 1)
    bend_factors = [0.6 + 0.6 * rng.random() for _ in range(bend_count)]
    if len(original_path) <= 3:
        return original_path
    amplitude = min(_BEND_AMPLITUDE, len(original_path) * 0.4)
    # The direct line comes first, so a road with bends cuts its corners if nothing obstructs it.
    baselines = [[waypoints[0], waypoints[-1]]]
    if road.bends:
        baselines.append(original_path)
    for baseline in baselines:
        for scale in (sign, -sign, sign / 2, -sign / 2):
            offsets = [factor * amplitude * scale for factor in bend_factors]
            control_points = list(_iterate_control_points(baseline, offsets))
            path = _rasterize_polyline(_cut_corners(_cut_corners(control_points)))
            if all(map(is_free, path)):
                return path
    return original_path


def _get_outside_position(door: Door) -> Cell:
    """Return the position of a body directly outside `door`."""
    (x, y), (dx, dy) = door.cell, door.direction.delta
    distance = 1 if door.direction.is_increasing else door.width
    return x + dx * distance, y + dy * distance


def _iterate_control_points(baseline: Sequence[Cell], offsets: Sequence[float]) -> Iterator[_Point]:
    """Yield evenly spaced points of `baseline`, displaced by `offsets` to alternate sides.

    Its two endpoints come first and last, and are not displaced.
    """
    (x0, y0), (x1, y1) = baseline[0], baseline[-1]
    length = max(abs(x1 - x0), abs(y1 - y0), 1)
    normal_x, normal_y = (y0 - y1) / length, (x1 - x0) / length
    yield x0, y0
    for index, offset in enumerate(offsets):
        segment, fraction = divmod((index + 0.5) / len(offsets) * (len(baseline) - 1), 1)
        (x, y), (next_x, next_y) = baseline[int(segment)], baseline[int(segment) + 1]
        signed_offset = -offset if index % 2 else offset
        yield (
            x + (next_x - x) * fraction + normal_x * signed_offset,
            y + (next_y - y) * fraction + normal_y * signed_offset,
        )
    yield x1, y1


def _cut_corners(points: Sequence[_Point]) -> list[_Point]:
    """Return `points` after one iteration of Chaikin's corner-cutting algorithm."""
    result = [points[0]]
    for (x0, y0), (x1, y1) in itertools.pairwise(points):
        result += ((3 * x0 + x1) / 4, (3 * y0 + y1) / 4), ((x0 + 3 * x1) / 4, (y0 + 3 * y1) / 4)
    return [*result, points[-1]]


def _rasterize_polyline(points: Sequence[_Point]) -> list[Cell]:
    """Return a 4-connected path through `points`, without reversals or one-cell U-turns."""
    x, y = round(points[0][0]), round(points[0][1])
    cells = [(x, y)]
    for target_x, target_y in points:
        target_x, target_y = round(target_x), round(target_y)
        while x != target_x or y != target_y:
            if abs(target_x - x) >= abs(target_y - y):
                x += 1 if target_x > x else -1
            else:
                y += 1 if target_y > y else -1
            if len(cells) > 1 and cells[-2] == (x, y):
                cells.pop()
                continue
            if len(cells) > 2 and abs(cells[-3][0] - x) + abs(cells[-3][1] - y) == 1:
                del cells[-2:]
            cells.append((x, y))
    return cells
