"""The overlap layout: overlapping rectangles merged into rooms of compound shape."""

from random import Random
from typing import ClassVar

import attrs
import numpy as np

from planner.layouts.partitioning import partition_map
from planner.layouts.request import Range, Request
from planner.layouts.traits import PARTITION_TRAITS, Traits
from planner.model import Box, Room
from planner.model.room import create_room_from_mask
from planner.rng import choose_integer
from planner.validation import make_attrs_validator, validate_integer


@attrs.frozen
class Overlap:
    """Merged rectangles. `room_size` bounds each rectangle, and `rooms` counts merged rooms."""

    #: The maximum number of rectangles in one room.
    rectangles: int = attrs.field(
        default=3, validator=make_attrs_validator(validate_integer, 1, 32)
    )

    traits: ClassVar[Traits] = attrs.evolve(PARTITION_TRAITS, space_per_room=2.8)

    def __call__(self, request: Request, rng: Random) -> list[Room]:
        width_range, height_range = request.side_ranges
        # Large enough for a body to pass from one rectangle to the next.
        min_overlap = min(request.road_width + 1, width_range[0], height_range[0])
        return [
            self._generate_room(leaf, width_range, height_range, min_overlap, rng)
            for leaf in partition_map(request, rng, unevenness=0.15)
        ]

    def _generate_room(
        self, leaf: Box, width_range: Range, height_range: Range, min_overlap: int, rng: Random
    ) -> Room:
        """Return the union of a random sequence of overlapping rectangles inside `leaf`."""
        count = max(
            choose_integer(rng, 1, self.rectangles), choose_integer(rng, 1, self.rectangles)
        )
        lefts, rights = _generate_intervals(count, leaf.width, width_range, min_overlap, rng)
        tops, bottoms = _generate_intervals(count, leaf.height, height_range, min_overlap, rng)
        left, top = min(lefts), min(tops)
        floor = np.zeros((max(bottoms) - top, max(rights) - left), bool)
        for x0, y0, x1, y1 in zip(lefts, tops, rights, bottoms):
            floor[y0 - top : y1 - top, x0 - left : x1 - left] = True
        return create_room_from_mask(floor, leaf.left + left, leaf.top + top)


def _generate_intervals(
    count: int, extent: int, length_range: Range, min_overlap: int, rng: Random
) -> tuple[list[int], list[int]]:
    """Return the starts and the ends of `count` intervals between 0 and `extent`.

    Each interval overlaps the previous one by at least `min_overlap` cells.
    """
    min_length, max_length = length_range[0], min(length_range[1], extent)
    length = choose_integer(rng, min_length, max_length)
    start = choose_integer(rng, 0, extent - length)
    end = start + length
    starts, ends = [start], [end]
    for _ in range(count - 1):
        length = choose_integer(rng, min_length, max_length)
        min_start = max(start + min_overlap - length, 0)
        max_start = min(end - min_overlap, extent - length)
        # Prefer large offsets. Otherwise most rectangles would lie inside the previous one.
        slack = choose_integer(rng, 0, (max_start - min_start) // 3)
        start = min_start + slack if start - min_start > max_start - start else max_start - slack
        end = start + length
        starts.append(start)
        ends.append(end)
    return starts, ends
