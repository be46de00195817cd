"""Room accretion, as in Brogue: each new room is attached to an existing room."""

from random import Random
from typing import ClassVar

import attrs
import numpy as np

from planner.geometry.masks import Mask, find_run_at
from planner.layouts.bsp import BSP
from planner.layouts.request import Request
from planner.layouts.traits import PARTITION_TRAITS, Traits
from planner.model import Box, Direction, Room
from planner.rng import choose_integer, pop_random_item
from planner.validation import MAX_PROCESSED_CELLS, make_attrs_validator, validate_fraction

_DEFAULT_SHAPES = ("rect", 0.3), ("round", 0.17), ("cross", 0.13), ("l", 0.1), ("cave", 0.3)
_LARGE_ROOM_PROBABILITY = 0.2
_HALLWAY_LENGTH_RANGE = 3, 6
_ATTEMPTS_PER_SIDE = 3
# The fraction of the map that rooms and their gaps cover when no further room fits.
_PACKING_DENSITY = 0.9
_SHRINK_FACTOR = 0.75


@attrs.frozen
class Accretion:
    """Rooms of widely varying size and shape, attached to each other from the centre outwards."""

    #: The fraction of rooms that a hallway separates from the room they are attached to.
    hallways: float = attrs.field(default=0.25, validator=make_attrs_validator(validate_fraction))

    traits: ClassVar[Traits] = attrs.evolve(
        PARTITION_TRAITS,
        space_per_room=1.6,
        mean_side=0.2,
        usual_loops=0.3,
        shares_walls=True,
        reach=9,
        most_cells=MAX_PROCESSED_CELLS,
        usual_size=(3, 20),
        usual_shapes=_DEFAULT_SHAPES,
        usual_doors=0.5,
    )

    def __call__(self, request: Request, rng: Random) -> list[Room]:
        min_side, max_side = request.side_ranges[0]
        area_per_room = _PACKING_DENSITY * np.count_nonzero(request.mask) / request.rooms
        mean_side = area_per_room**0.5 - request.gap
        # The mean side length is at about one third of the range.
        side_span = min(3 * (mean_side - min_side), max_side - min_side)
        while side_span >= 1:
            if len(boxes := self._place_boxes(request, side_span, rng)) == request.rooms:
                return [Room.rect(box.left, box.top, box.width, box.height) for box in boxes]
            side_span *= _SHRINK_FACTOR
        # This many rooms fit only when aligned in rows.
        return BSP()(request, rng)

    def _place_boxes(self, request: Request, side_span: float, rng: Random) -> list[Box]:
        """Return up to `request.rooms` boxes, with sides about `side_span` above the minimum."""
        free, boxes = request.mask.copy(), list[Box]()
        open_sides = [
            (room.box, direction) for room in request.fixed for direction in Direction
        ] * _ATTEMPTS_PER_SIDE
        box = None if open_sides else _place_first_box(free, request, side_span, rng)
        while True:
            if box:
                boxes.append(box)
                box.expand(request.gap).get_view(free).fill(False)
                open_sides += [(box, direction) for direction in Direction] * _ATTEMPTS_PER_SIDE
            if not open_sides or len(boxes) == request.rooms:
                return boxes
            parent, direction = pop_random_item(rng, open_sides)
            gap = request.gap
            if rng.random() < self.hallways:
                gap += choose_integer(rng, *_HALLWAY_LENGTH_RANGE)
            is_large = rng.random() < _LARGE_ROOM_PROBABILITY
            size = _choose_size(request, side_span, is_large, rng)
            box = _fit_adjacent_box(parent, direction, gap, size, free, request, rng)


def _choose_size(
    request: Request, side_span: float, is_large: bool, rng: Random
) -> tuple[int, int]:
    """Return a random (width, height) within `request.side_ranges`."""
    fraction = 0.7 + 0.3 * rng.random() if is_large else 0.15 + 0.35 * rng.random()
    # Maps are typically wider than high, so widths get the larger scale.
    width, height = (
        min(min_side + round(side_span * fraction * (axis_scale + 0.5 * rng.random())), max_side)
        for (min_side, max_side), axis_scale in zip(request.side_ranges, (0.75, 0.4))
    )
    return width, height


def _place_first_box(free: Mask, request: Request, side_span: float, rng: Random) -> Box | None:
    """Return a large box in the central third of `free`, or None if it does not fit."""
    ys = np.flatnonzero(free.any(axis=1))
    y = int(ys[choose_integer(rng, len(ys) // 4, len(ys) // 2)])
    xs = np.flatnonzero(free[y])
    x = int(xs[choose_integer(rng, len(xs) // 3, 2 * len(xs) // 3)])
    dummy_parent = Box.from_cell((x, y - 1), request.road_width + 1)
    size = _choose_size(request, side_span, is_large=True, rng=rng)
    return _fit_adjacent_box(dummy_parent, Direction.SOUTH, 0, size, free, request, rng)


def _fit_adjacent_box(
    parent: Box,
    direction: Direction,
    gap: int,
    size: tuple[int, int],
    free: Mask,
    request: Request,
    rng: Random,
) -> Box | None:
    """Return a box of at most `size` on `free`, `gap` cells from `parent` in `direction`.

    Return None if the box that fits is below the minimum size of `request`.
    """
    (min_width, _), (min_depth, _) = request.side_ranges
    (left, top, right, bottom), (max_width, max_depth) = parent, size
    if direction.is_horizontal:
        free, (top, left, bottom, right) = free.T, parent
        max_width, max_depth = max_depth, max_width
        min_width, min_depth = min_depth, min_width
    # After the transpose, `direction` acts as north or south. Both rooms span the shared columns.
    shared_width = min(request.road_width + 1, right - left)
    shared_left = choose_integer(rng, left, right - shared_width)
    window_left = max(shared_left + shared_width - max_width, 0)
    row = bottom + gap if direction.is_increasing else top - gap - 1
    if not (0 <= row < len(free) and free[row, shared_left : shared_left + shared_width].all()):
        return None
    row_step = 1 if direction.is_increasing else -1
    window = free[row::row_step][:max_depth, window_left : shared_left + max_width]
    shared_offset = shared_left - window_left
    _, depth = find_run_at(window[:, shared_offset : shared_offset + shared_width].all(axis=1), 0)
    start, width = find_run_at(window[:depth].all(axis=0), shared_offset)
    # A smaller depth may allow a much larger width.
    if width < min(max_width, depth // 2 + min_width) and depth > min_depth:
        depth = max(depth // 2, min_depth)
        start, width = find_run_at(window[:depth].all(axis=0), shared_offset)
    if depth < min_depth or width < min_width:
        return None
    x = window_left + start + choose_integer(rng, 0, max(width - max_width, 0))
    y = row if direction.is_increasing else row - depth + 1
    width = min(width, max_width)
    if direction.is_horizontal:
        return Box(y, x, y + depth, x + width)
    return Box.from_cell((x, y), width, depth)
