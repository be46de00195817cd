"""Caves from a cellular automaton. The arrays here cover the map without its border."""

import itertools
from random import Random

import attrs
import numpy as np

from planner.geometry import masks
from planner.geometry.masks import Mask
from planner.layouts import automaton
from planner.layouts.fixed_rooms import place_fixed_rooms
from planner.layouts.request import Request
from planner.layouts.room_extraction import (
    Labels,
    extract_rooms,
    find_covering_component,
    keep_largest_components,
)
from planner.layouts.scatter import Scatter
from planner.layouts.slots import compute_room_capacity
from planner.layouts.traits import Traits
from planner.layouts.voronoi import label_voronoi_regions, mask_region_interiors
from planner.model import Cell, Room
from planner.validation import (
    MAX_PROCESSED_CELLS,
    make_attrs_validator,
    validate_bool,
    validate_fraction,
    validate_integer,
)

# With less wall than this, the automaton leaves one cavern that fills the map.
_CAVERN_WALL = 0.5
_CHAMBER_WALL = 0.45
# Chambers are widened until this share of the starting floor is floor again, walls and all.
_LEAST_FLOOR = 0.66
_MOST_WIDENINGS = 12
# A natural cavern with fewer cells is a pocket, and is filled.
_LEAST_CAVERN = 12
# Locks and spawns need rooms besides the start and the exit.
_ENOUGH_CAVERNS = 3
_MOST_DRAWS, _CELLS_TO_DRAW = 24, 1_000_000

_IN_CHAMBERS = Traits(
    space_per_room=3.3,
    capacity=lambda request: compute_room_capacity(_squares(request)),
    room_size=lambda road_width: (road_width + 4, road_width + 7),
    count="exact",
    takes_shapes=False,
    takes_templates="required",
    keeps_to_mask=True,
    covers_anchor=True,
    tunnels=True,
    most_cells=MAX_PROCESSED_CELLS,
    usual_doors=0,
    trusted=True,
)
_NATURAL = attrs.evolve(_IN_CHAMBERS, capacity=None, count="own")


@attrs.frozen
class Caves:
    """A cave parted into exactly `rooms` chambers. `room_size` does not apply."""

    #: The share of cells that start as wall. None is 0.45, or 0.5 for natural caves.
    wall: float | None = attrs.field(
        default=None, validator=attrs.validators.optional(make_attrs_validator(validate_fraction))
    )
    #: How many steps the automaton runs.
    steps: int = attrs.field(default=5, validator=make_attrs_validator(validate_integer, 0, 100))
    #: Keep each whole cavern as a room instead. The cave then decides the number of rooms.
    natural: bool = attrs.field(default=False, validator=make_attrs_validator(validate_bool))

    @property
    def traits(self) -> Traits:
        """A cave shapes its own rooms, the anchor's among them."""
        return _NATURAL if self.natural else _IN_CHAMBERS

    def __call__(self, request: Request, rng: Random) -> list[Room]:
        request = attrs.evolve(request, rooms=1) if self.natural else request
        anchor = request.anchor and (request.anchor[0] - 1, request.anchor[1] - 1)
        hearts = _hearts(request, rng)
        if self.natural:
            return self._several_caverns(hearts, request, anchor, rng)
        return extract_rooms(self._chambers(hearts, request, anchor, rng), 1, 1)

    def _chambers(
        self, hearts: list[Room], request: Request, anchor: Cell | None, rng: Random
    ) -> Labels:
        wall = _CHAMBER_WALL if self.wall is None else self.wall
        floor = automaton.generate_random_floor(rng, request.height - 2, request.width - 2, wall)
        territory = label_voronoi_regions(hearts, request, rng)
        allowed = mask_region_interiors(territory, request.gap) & request.mask[1:-1, 1:-1]
        kept_open = _open_ground(hearts, request)
        for _ in range(self.steps):
            floor = automaton.compute_next_generation(floor | kept_open)
        # One more step rounds off what the seams cut.
        floor = automaton.compute_next_generation(floor & allowed) & allowed | kept_open
        wanted = _LEAST_FLOOR * (1 - wall) * np.count_nonzero(request.mask)
        chambers = keep_largest_components(floor, territory, request.road_width, anchor)
        for _ in range(_MOST_WIDENINGS):
            if np.count_nonzero(chambers) >= wanted:
                break
            floor |= (masks.count_3x3(floor) >= 3) & allowed
            chambers = keep_largest_components(floor, territory, request.road_width, anchor)
        return chambers

    def _several_caverns(
        self, hearts: list[Room], request: Request, anchor: Cell | None, rng: Random
    ) -> list[Room]:
        """The caverns of the first cave that has enough of them, or else of that with the most."""
        wall = _CAVERN_WALL if self.wall is None else self.wall
        best: list[Room] = []
        for _ in range(min(_MOST_DRAWS, _CELLS_TO_DRAW // (request.width * request.height) + 1)):
            floor = automaton.generate_random_floor(
                rng, request.height - 2, request.width - 2, wall
            )
            best = max(
                best, extract_rooms(self._caverns(floor, hearts, request, anchor), 1, 1), key=len
            )
            if len(best) >= _ENOUGH_CAVERNS:
                break
        return best

    def _caverns(
        self, floor: Mask, hearts: list[Room], request: Request, anchor: Cell | None
    ) -> Labels:
        side = request.road_width
        for _ in range(self.steps):
            floor = automaton.compute_next_generation(floor)
        floor &= request.mask[1:-1, 1:-1]
        if anchor or not masks.erode_square(floor, side + 2).any():
            floor |= _open_ground(hearts, request)
        labels, _ = masks.label_components(masks.erode_square(floor, side))
        sizes = _cavern_sizes(labels)
        if anchor:
            sizes[find_covering_component(labels, anchor, side)] = floor.size + 1
        ranks = (sizes.argsort(kind="stable").argsort() * (sizes > 0)).astype(np.int32)
        caverns = masks.reduce_squares(np.maximum, np.pad(ranks[labels], side - 1), side)
        # Where two caverns leave no space for a road between them, the smaller gives way.
        gap = request.gap
        apart = caverns == masks.reduce_squares(np.maximum, np.pad(caverns, gap), 2 * gap + 1)
        caverns = keep_largest_components(apart & (caverns > 0), caverns, side, anchor)
        kept = _cavern_sizes(caverns) > 0
        if anchor:
            kept[caverns[anchor[::-1]]] = True
        result: Labels = caverns * kept[caverns]
        return result


def _cavern_sizes(labels: Labels) -> masks.IntArray:
    """The cells under each label: 0 for rock, and for a tiny pocket unless it is the largest."""
    sizes = np.bincount(labels.ravel())
    sizes[0] = 0
    sizes[sizes < min(_LEAST_CAVERN, int(sizes.max()))] = 0
    return sizes


def _hearts(request: Request, rng: Random) -> list[Room]:
    """A small square for each chamber. They stay open, so no chamber is ever solid rock."""
    rest = place_fixed_rooms(_squares(request), (), rng)
    return [*rest.fixed[: bool(request.anchor)], *Scatter()(rest, rng)]


def _squares(request: Request) -> Request:
    """`request` with the size of a heart for its rooms."""
    least = max(request.road_width, 2)
    side = max(min(request.road_width + 4, request.width - 2, request.height - 2), least)
    if request.rooms > 1:
        side = max(side, request.road_width + 1)
    return attrs.evolve(request, room_size=(side, side))


def _open_ground(hearts: list[Room], request: Request) -> Mask:
    """The hearts with their corners cut, unless the anchor is in one."""
    ground = np.zeros((request.height, request.width), bool)
    for heart in hearts:
        x, y, side = heart.x, heart.y, heart.width
        corners = set(itertools.product((x, x + side - 1), (y, y + side - 1)))
        cut = int(side >= request.road_width + 3 and request.anchor not in corners)
        ground[y + cut : y + side - cut, x : x + side] = True
        ground[y : y + side, x + cut : x + side - cut] = True
    return ground[1:-1, 1:-1]
