"""The hybrid layout: BSP rooms, some of which a cellular automaton erodes into caves."""

from random import Random
from typing import ClassVar

import attrs
import numpy as np

from planner.geometry.value_noise import generate_value_noise
from planner.layouts import automaton
from planner.layouts.bsp import BSP
from planner.layouts.request import Request
from planner.layouts.room_extraction import extract_rooms, keep_largest_components
from planner.layouts.traits import PARTITION_TRAITS, Traits
from planner.layouts.voronoi import label_voronoi_regions, mask_region_interiors
from planner.model import Box, Room
from planner.validation import (
    MAX_PROCESSED_CELLS,
    make_attrs_validator,
    validate_fraction,
    validate_integer,
)

# The approximate distance between cave areas, in cells.
_CAVE_SPACING = 17
_WALL_PROBABILITY = 0.4


@attrs.frozen
class Hybrid:
    """Ruins: rectangular rooms merged with caves. `room_size` bounds the rectangular part."""

    #: The fraction of the map that is cave.
    wear: float = attrs.field(default=0.5, validator=make_attrs_validator(validate_fraction))
    #: The number of automaton steps.
    steps: int = attrs.field(default=4, validator=make_attrs_validator(validate_integer, 0, 100))

    traits: ClassVar[Traits] = attrs.evolve(
        PARTITION_TRAITS,
        takes_shapes=False,
        takes_templates="required",
        tunnels=True,
        most_cells=MAX_PROCESSED_CELLS,
        usual_doors=0.3,
    )

    def __call__(self, request: Request, rng: Random) -> list[Room]:
        rooms = BSP(unevenness=0.45, fill=0.5)(request, rng)
        room_floor, core_floor = np.zeros((2, request.height, request.width), bool)
        for room in rooms:
            room.paint(room_floor, True)
            # The core of a room is never eroded, and is wide enough for doors on every side.
            dx, dy = (min(max(side - request.gap, 0) // 2, 2) for side in (room.width, room.height))
            left, top, right, bottom = room.box
            Box(left + dx, top + dy, right - dx, bottom - dy).get_view(core_floor).fill(True)
        room_floor, core_floor = room_floor[1:-1, 1:-1], core_floor[1:-1, 1:-1]
        height, width = room_floor.shape
        noise = generate_value_noise(rng, height, width, _CAVE_SPACING)
        threshold = np.sort(noise, axis=None)[int(self.wear * (noise.size - 1))]
        is_cave = noise < threshold
        regions = label_voronoi_regions(rooms, request, rng)
        allowed = is_cave & mask_region_interiors(regions, request.gap) & request.mask[1:-1, 1:-1]
        preserved = core_floor | (room_floor & ~is_cave)
        floor = automaton.generate_random_floor(rng, height, width, _WALL_PROBABILITY) | preserved
        for _ in range(self.steps):
            floor = automaton.compute_next_generation(floor) | preserved
        # One more step smooths the edges cut by the region boundaries.
        floor = automaton.compute_next_generation(floor & allowed | preserved) & allowed | preserved
        return extract_rooms(keep_largest_components(floor, regions, request.road_width), 1, 1)
