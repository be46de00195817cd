"""The building layout: a footprint that is split recursively, by halls and then by walls."""

import heapq
import itertools
import math
from random import Random
from typing import ClassVar

import attrs
import numpy as np

from planner.geometry import masks
from planner.geometry.masks import Mask
from planner.layouts.bsp import BSP
from planner.layouts.request import Range, Request
from planner.layouts.room_extraction import extract_rooms
from planner.layouts.traits import PARTITION_TRAITS, Traits
from planner.model import Room
from planner.model.room import create_room_from_mask
from planner.rng import choose_integer
from planner.validation import MAX_PROCESSED_CELLS, make_attrs_validator, validate_bool

# Both are multiples of the mean room area. Only a floor above the threshold is split by a hall.
_FOOTPRINT_AREA_PER_ROOM = 1.3
_HALL_AREA_THRESHOLD = 11
_SPLIT_ATTEMPTS = 8


@attrs.frozen
class Building:
    """Rooms and halls that fill a footprint and share their walls.

    `room_size` sets the minimum side length and the typical size of a room. Some rooms are larger.
    """

    #: Whether long halls run between the rooms. They count as rooms.
    halls: bool = attrs.field(default=True, validator=make_attrs_validator(validate_bool))

    traits: ClassVar[Traits] = attrs.evolve(
        PARTITION_TRAITS,
        space_per_room=1.6,
        shares_walls=True,
        reach=3,
        most_cells=MAX_PROCESSED_CELLS,
        takes_styles=False,
        usual_loops=0.15,
    )

    def __call__(self, request: Request, rng: Random) -> list[Room]:
        min_side, max_side = _get_side_range(request)
        pitch = (min_side + max_side) / 2 + 1
        mean_area = pitch * pitch
        if request.fixed or request.outline is not None:
            footprint = request.mask
        else:
            footprint = _generate_footprint(request, mean_area, rng)
        final_rooms: list[Room] = []
        queue: list[tuple[float, int, Room]] = []
        tie_breaker = itertools.count()
        parts = _extract_wide_rooms(footprint, 0, 0, min_side)
        while True:
            for part in parts:
                priority = part.mask.count(1) * (0.5 + rng.random())
                heapq.heappush(queue, (-priority, next(tie_breaker), part))
            missing_count = request.rooms - len(final_rooms) - len(queue)
            if missing_count <= 0 or not queue:
                break
            *_, room = heapq.heappop(queue)
            has_hall = (
                self.halls
                and missing_count > 3
                and room.mask.count(1) > _HALL_AREA_THRESHOLD * mean_area
            )
            halls, parts = _split_room(room, has_hall, missing_count + 1, request, rng)
            final_rooms += halls if parts else [room]
        if missing_count > 0:
            # This many rooms fit only when aligned in rows.
            return BSP(fill=1)(request, rng)
        return [*final_rooms, *(room for *_, room in sorted(queue))][: request.rooms]


def _get_side_range(request: Request) -> Range:
    """Return one range for widths and heights, since a split may run along either axis."""
    min_side, max_side = map(max, *request.side_ranges)
    return min_side, max_side


def _generate_footprint(request: Request, mean_area: float, rng: Random) -> Mask:
    """Return a centred rectangle sized for `request.rooms`, with corners and recesses removed.

    The result is often symmetric about its vertical axis.
    """
    inner_size = inner_width, inner_height = request.width - 2, request.height - 2
    inner_area = inner_width * inner_height
    target_area = _FOOTPRINT_AREA_PER_ROOM * 1.2 * mean_area * request.rooms
    scale = min(math.sqrt(target_area / inner_area), 1)
    min_side, _ = _get_side_range(request)
    width, height = (min(max(round(side * scale), 3 * min_side), side) for side in inner_size)
    floor = np.ones((height, width), bool)
    if inner_area > mean_area * request.rooms and min(width, height) > 4 * min_side:
        is_mirrored = rng.random() < 0.6
        corner_views = floor, floor[::-1], floor[:, ::-1], floor[::-1, ::-1]
        for view in corner_views[: 2 if is_mirrored else 4]:
            cut_width = choose_integer(rng, width // 7, width // 3)
            cut_height = choose_integer(rng, height // 6, height // 3)
            if (random_value := rng.random()) < 0.5:
                view[:cut_height, :cut_width] = False
            elif random_value < 0.8 and is_mirrored:
                recess_left = width // 2 - cut_width // 2
                view[:cut_height, recess_left:] &= np.arange(recess_left, width) > width // 2
        if is_mirrored:
            floor[:, (width + 1) // 2 :] = floor[:, : width // 2][:, ::-1]
    footprint = np.zeros((request.height, request.width), bool)
    x, y = (request.width - width) // 2, (request.height - height) // 2
    footprint[y : y + height, x : x + width] = floor
    return footprint


def _split_room(
    room: Room, has_hall: bool, max_count: int, request: Request, rng: Random
) -> tuple[list[Room], list[Room]]:
    """Split `room` once, and return the halls and the other parts, at most `max_count` in total.

    Both lists are empty if no attempt gives a valid split.
    """
    min_side, _ = _get_side_range(request)
    # A hall is a room, so `request.least_size` applies to it too.
    hall_width = max(request.road_width + 1, *request.least_size)
    for attempt in range(_SPLIT_ATTEMPTS):
        is_vertical = room.width * (0.8 + 0.4 * rng.random()) > room.height
        is_vertical ^= (has_hall and rng.random() < 0.3) or attempt > _SPLIT_ATTEMPTS // 2
        length = room.width if is_vertical else room.height
        thickness = hall_width + 2 if has_hall and attempt < _SPLIT_ATTEMPTS // 2 else 1
        if (slack := length - thickness - 2 * min_side) < 0:
            continue
        split = min_side + choose_integer(rng, slack // 4, slack - slack // 4)
        before = _slice_room(room, is_vertical, 0, split, min_side)
        after = _slice_room(room, is_vertical, split + thickness, length, min_side)
        halls = []
        if thickness > 1:
            halls = _slice_room(room, is_vertical, split + 1, split + 1 + hall_width, hall_width)
        parts = before + after
        kept_area = sum(part.mask.count(1) for part in parts + halls)
        # A strip too narrow for a room is discarded, which would leave a hole in the building.
        max_lost_area = (2 + attempt) * (room.width + room.height - length)
        keeps_enough_area = kept_area >= room.mask.count(1) - max_lost_area
        if before and after and keeps_enough_area and len(parts + halls) <= max_count:
            return halls, parts
    return [], []


def _slice_room(room: Room, is_vertical: bool, start: int, end: int, min_side: int) -> list[Room]:
    """Return the rooms in columns (if `is_vertical`) or rows `start:end` of `room`."""
    if is_vertical:
        return _extract_wide_rooms(room.floor[:, start:end], room.x + start, room.y, min_side)
    return _extract_wide_rooms(room.floor[start:end], room.x, room.y + start, min_side)


def _extract_wide_rooms(floor: Mask, x: int, y: int, min_side: int) -> list[Room]:
    """Return the rooms on `floor`, with origin (x, y), without parts narrower than `min_side`."""
    if min(floor.shape) < min_side:
        return []
    if floor.all():
        return [create_room_from_mask(floor, x, y)]
    position_labels, _ = masks.label_components(masks.erode_square(floor, min_side))
    padded_labels = masks.pad_array(position_labels, min_side - 1)
    labels = masks.reduce_squares(np.maximum, padded_labels, min_side)
    # Rooms must not touch, even diagonally, so the component with the lower label loses the cell.
    labels[labels < masks.reduce_squares(np.maximum, masks.pad_array(labels, 1), 3)] = 0
    return [
        room for room in extract_rooms(labels, x, y) if masks.label_components(room.floor)[1] == 1
    ]
