"""Build the `Request` that a layout receives from `Settings`."""

import attrs

from planner.errors import PlanError
from planner.layouts import Request
from planner.layouts.slots import compute_room_capacity, validate_room_capacity
from planner.settings.level_settings import Settings
from planner.validation import (
    MAX_ROOMS,
    format_value,
    validate_cell_count,
    validate_integer,
    validate_road_width,
)


def build_request(settings: Settings) -> Request:
    """Return the request for `settings.layout`. Without `rooms`, its count suits the map."""
    traits, (width, height) = settings.traits, settings.map_size
    outline = settings.outline.scale_to_map(width, height) if settings.outline else None
    if width * height > traits.most_cells:
        validate_cell_count(f"layout={settings.layout!r}", width * height, traits.most_cells)
    side_range = settings.side_range
    if traits.room_size:
        validate_integer("road_width", settings.road_width, 1, min(width, height) - 2)
    else:
        validate_road_width(settings.road_width, side_range[0])
    if traits.count == "own" and settings.rooms is not None:
        raise PlanError(
            f"rooms={settings.rooms} conflicts with layout={settings.layout!r}, which decides the "
            "count: leave rooms out"
        )
    request = Request(
        width,
        height,
        settings.rooms or MAX_ROOMS,
        side_range,
        settings.road_width,
        settings.anchor,
        outline=outline,
        shares_walls=traits.shares_walls and not settings.has_junctions,
    )
    if anchor := settings.anchor:
        validate_anchor_on_map(anchor, width, height)
        if outline is not None and not request.mask[anchor[::-1]]:
            raise PlanError(
                f"anchor={anchor} conflicts with outline: move it a cell or more inside"
            )
    if settings.rooms is None:
        return attrs.evolve(request, rooms=_compute_default_room_count(request, settings))
    if settings.rooms > MAX_ROOMS:
        if traits.capacity and traits.capacity(request) <= MAX_ROOMS:
            validate_room_capacity(request, traits.capacity)
        raise PlanError(
            f"rooms={format_value(settings.rooms)} is past the limit: use at most {MAX_ROOMS}"
        )
    return request


def validate_anchor_on_map(anchor: tuple[int, int], width: int, height: int) -> None:
    """Raise PlanError unless `anchor` is inside the border of a map of `width` by `height`."""
    validate_integer("x of anchor", anchor[0], 1, width - 2)
    validate_integer("y of anchor", anchor[1], 1, height - 2)


def _compute_default_room_count(request: Request, settings: Settings) -> int:
    traits, (min_side, max_side) = settings.traits, request.room_size
    pitch = min_side + (max_side - min_side) * traits.mean_side + request.gap
    area = request.width * request.height if request.outline is None else int(request.outline.sum())
    room_count = round(area / (pitch * pitch * traits.space_per_room))
    capacity = (traits.capacity or compute_room_capacity)(request)
    return max(min(room_count, capacity, MAX_ROOMS), 1)
