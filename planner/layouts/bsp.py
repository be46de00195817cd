"""Binary space partitioning: split the map recursively and place one room in each leaf."""

from random import Random
from typing import ClassVar

import attrs

from planner.layouts.partitioning import partition_map
from planner.layouts.request import Request
from planner.layouts.traits import PARTITION_TRAITS, Traits
from planner.model import Room
from planner.rng import choose_integer
from planner.validation import make_attrs_validator, validate_fraction


@attrs.frozen
class BSP:
    """Rooms centred in the leaves of a binary space partition, so that they line up."""

    #: How far a split may deviate from the centre, from 0 (not at all) to 1 (anywhere).
    unevenness: float = attrs.field(default=0.3, validator=make_attrs_validator(validate_fraction))
    #: Raises a room's minimum size within its range, from 0 (any size) to 1 (as large as fits).
    fill: float = attrs.field(default=0.5, validator=make_attrs_validator(validate_fraction))

    traits: ClassVar[Traits] = attrs.evolve(PARTITION_TRAITS, space_per_room=1.7)

    def __call__(self, request: Request, rng: Random) -> list[Room]:
        width_range, height_range = request.side_ranges

        def choose_side(leaf_side: int, min_side: int, max_side: int) -> int:
            max_side = min(leaf_side, max_side)
            return choose_integer(rng, min_side + int((max_side - min_side) * self.fill), max_side)

        rooms = []
        for leaf in partition_map(request, rng, self.unevenness):
            width = choose_side(leaf.width, *width_range)
            height = choose_side(leaf.height, *height_range)
            x, y = leaf.left + (leaf.width - width) // 2, leaf.top + (leaf.height - height) // 2
            rooms.append(Room(x, y, width, height, b"\1" * (width * height)))
        return rooms
