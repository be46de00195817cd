"""Compute and validate the room capacity of a map.

A *slot* is a minimum-size room plus the gap to its east and south. Slots tile the map as a lattice.
"""

from collections.abc import Callable

import numpy as np

from planner.errors import PlanError, SizeError
from planner.layouts.request import Request
from planner.validation import format_value


def compute_room_capacity(request: Request) -> int:
    """Return the maximum room count for `request`, which must have no fixed rooms."""
    (min_width, _), (min_height, _) = request.side_ranges
    gap = request.gap
    if request.outline is not None:
        slot_count = int(np.count_nonzero(request.lattice.free))
        # The anchor's room may overlap four slots.
        return max(slot_count - 3, min(slot_count, 1)) if request.anchor else slot_count
    column_count = (request.width - 2 + gap) // (min_width + gap)
    row_count = (request.height - 2 + gap) // (min_height + gap)
    capacity = column_count * row_count
    if capacity and request.anchor:
        _, column_span = locate_anchor_span(request.anchor[0], request.width, min_width, gap)
        _, row_span = locate_anchor_span(request.anchor[1], request.height, min_height, gap)
        capacity -= column_span * row_span - 1
    return capacity


def locate_anchor_span(anchor: int, map_side: int, min_side: int, gap: int) -> tuple[int, int]:
    """Return the start and the slot count, along one axis, of a `min_side` room over `anchor`.

    The room occupies two slots if the coordinate `anchor` lies in the gap between them.
    """
    slot_length = min_side + gap
    slot_count, slack = divmod(map_side - 2 + gap, slot_length)
    start = 1 + min((anchor - 1) // slot_length, slot_count - 1) * slot_length
    start += min(slack, anchor - start)
    return (start, 1) if anchor - start < min_side else (anchor - min_side + 1, 2)


def validate_min_room_size(request: Request) -> None:
    """Raise PlanError if `room_size` is too small for doors, or for both stairs in one room."""
    min_side, max_side = request.room_size
    if request.rooms == 1 and not request.fixed and request.side_ranges == ((1, 1), (1, 1)):
        raise PlanError("room_size=(1, 1) is too small for both stairs: use room_size=(2, 2)")
    if max_side == request.road_width and request.rooms + len(request.fixed) > 1:
        raise PlanError(
            f"road_width={max_side} conflicts with room_size={request.room_size}: doors as wide as "
            f"the room would touch at its corners; use room_size=({min_side}, {max_side + 1}) "
            "or more"
        )


def validate_room_capacity(
    request: Request, compute_capacity: Callable[[Request], int] = compute_room_capacity
) -> None:
    """Raise PlanError if `room_size` is too small, or `rooms` exceeds `compute_capacity(request)`.

    `request` must have no fixed rooms.
    """
    capacity = compute_capacity(request)
    validate_min_room_size(request)
    if request.rooms <= capacity:
        return
    description = request.map_description
    if request.road_width > 1:
        description += f" with road_width={request.road_width}"
    if capacity:
        raise SizeError(
            f"rooms={format_value(request.rooms)} is too many: at most {capacity} rooms of this "
            f"size fit in {description}",
            f"use rooms={capacity}, a larger map or a smaller room_size",
            rooms=capacity,
        )
    if request.outline is not None:
        raise PlanError(f"no room fits in {description}: use a wider outline or a larger map")
    (min_width, _), (min_height, _) = request.side_ranges
    min_map_side = max(min_width, min_height) + 2
    raise SizeError(
        f"no rooms of this size fit in {description}",
        f"use a width and height of at least {min_map_side}, or a smaller room_size",
        width=max(min_map_side, request.width),
        height=max(min_map_side, request.height),
    )
