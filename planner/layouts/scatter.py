"""The default layout: rectangles scattered over the whole map."""

from random import Random
from typing import ClassVar

import attrs

from planner.layouts.partitioning import partition_map
from planner.layouts.request import Request
from planner.layouts.traits import PARTITION_TRAITS, Traits
from planner.model import Room
from planner.rng import choose_integer


@attrs.frozen
class Scatter:
    """Rectangles of any allowed size, each at a random position in its own part of the map."""

    traits: ClassVar[Traits] = PARTITION_TRAITS

    def __call__(self, request: Request, rng: Random) -> list[Room]:
        (min_width, max_width), (min_height, max_height) = request.side_ranges
        rooms = []
        for left, top, right, bottom in partition_map(request, rng, unevenness=0.15):
            width = choose_integer(rng, min_width, min(right - left, max_width))
            height = choose_integer(rng, min_height, min(bottom - top, max_height))
            x = choose_integer(rng, left, right - width)
            y = choose_integer(rng, top, bottom - height)
            rooms.append(Room(x, y, width, height, b"\1" * (width * height)))
        return rooms
