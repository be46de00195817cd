"""Place the required rooms and the anchor's room, before a layout places the others."""

import itertools
from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

import attrs
import numpy as np

from planner.errors import SizeError
from planner.geometry import masks
from planner.geometry.masks import Mask
from planner.layouts.request import Request
from planner.layouts.slots import compute_room_capacity, locate_anchor_span, validate_room_capacity
from planner.model import DOOR_MARK, Box, Cell, Direction, Room
from planner.model.room import translate_room
from planner.rng import choose_integer, choose_item, shuffle_copy
from planner.rooms.footprints import find_solid_terrain_cells
from planner.rooms.secret_areas import find_public_floor
from planner.validation import format_value

#: The allowed orientations of one room, each at (0, 0).
type Variants = Sequence[Room]

# Each attempt costs one pass over the map per room, so a large request gets fewer attempts.
_MIN_ATTEMPTS = 4
_MAX_ATTEMPTS = 32
_CELL_BUDGET = 200_000_000
# The random positions sampled for one room, and how many of the free ones are compared.
_MAX_SAMPLES = 60
_MAX_CANDIDATES = 8


@attrs.frozen
class RequiredRoom:
    """A room that the level must contain."""

    variants: Variants
    #: The approximate position of its centre. None selects a random position.
    target_cell: Cell | None = None
    #: Whether this room must cover the anchor, if the request has one.
    is_start: bool = False


class _AttemptResult(NamedTuple):
    """An attempt that placed all fixed rooms, but left too few slots for the other rooms."""

    free_slot_count: int
    request: Request


def place_fixed_rooms(
    request: Request,
    required_rooms: Sequence[RequiredRoom],
    rng: Random,
    min_room_count: int | None = None,
) -> Request:
    """Return the remaining request for a layout, with `required_rooms` placed in `fixed`.

    The anchor's room comes first in `fixed`. If `min_room_count` is given, the room count is
    reduced in proportion to the remaining space, down to that total.
    """
    if not required_rooms:
        if not request.anchor:
            return request
        if not request.fixed:
            validate_room_capacity(request)
    needs_anchor_room = request.anchor and not any(room.is_start for room in required_rooms)
    fixed_count = len(required_rooms) + bool(needs_anchor_room)
    other_count = request.rooms - fixed_count
    if min_room_count is None:
        min_other_count = other_count
    else:
        min_other_count = max(min_room_count - fixed_count, min(other_count, 1))
    cells_per_attempt = (len(required_rooms) + 1) * request.width * request.height
    best: _AttemptResult | None = None
    for attempt in range(min(max(_CELL_BUDGET // cells_per_attempt, _MIN_ATTEMPTS), _MAX_ATTEMPTS)):
        is_packed = attempt >= 3 and attempt % 2 == 1
        fixed = _attempt_placement(request, required_rooms, rng, is_packed)
        if fixed is None:
            continue
        remaining = attrs.evolve(request, rooms=other_count, fixed=fixed + request.fixed)
        slot_count = int(np.count_nonzero(remaining.lattice.free)) if other_count else 0
        if slot_count >= min_other_count:
            scaled_count = -(-request.rooms * slot_count // max(compute_room_capacity(request), 1))
            room_count = max(min(other_count, scaled_count, slot_count), min_other_count)
            if room_count == other_count:
                return remaining
            return attrs.evolve(remaining, rooms=room_count)
        if best is None or slot_count > best.free_slot_count:
            best = _AttemptResult(slot_count, remaining)
    if best and min_room_count is not None and min_room_count <= fixed_count:
        return attrs.evolve(best.request, rooms=0)
    capacity = best.free_slot_count + len(best.request.fixed) if best else 0
    raise _make_size_error(request, required_rooms, capacity)


def release_anchor_room(request: Request) -> Request:
    """Return `request` without the anchor's fixed room, for a layout that covers the anchor itself.

    If that room has a role, it stays fixed and the anchor is removed instead.
    """
    if request.fixed[0].role:
        return attrs.evolve(request, anchor=None)
    return attrs.evolve(request, rooms=request.rooms + 1, fixed=request.fixed[1:])


def has_usable_exit(room: Room, request: Request) -> bool:
    """Return whether the map has space for a road outside at least one door mark of `room`.

    A room without door marks, or the only room of a level, always qualifies.
    """
    marks, road_width = room.marked(DOOR_MARK), request.road_width
    return (
        request.rooms + len(request.fixed) == 1
        or not marks
        or any(
            0 < x + dx * road_width < request.width - 1
            and 0 < y + dy * road_width < request.height - 1
            for x, y in marks
            for dx, dy in (direction.delta for direction in Direction)
            if (x - dx, y - dy) in room.cells
        )
    )


def _attempt_placement(
    request: Request, required_rooms: Sequence[RequiredRoom], rng: Random, is_packed: bool
) -> tuple[Room, ...] | None:
    """Return the fixed rooms, spread out or, if `is_packed`, in a corner. None on failure."""
    fixed = []
    if anchor := request.anchor:
        start = next((required for required in required_rooms if required.is_start), None)
        required_rooms = [required for required in required_rooms if required is not start]
        room = (
            _place_variant_on_anchor(anchor, start.variants, request, rng)
            if start
            else _place_rectangle_on_anchor(anchor, request, rng, is_packed)
        )
        if room is None:
            return None
        fixed.append(room)
    if not required_rooms:
        return tuple(fixed)
    free = attrs.evolve(request, fixed=(*fixed, *request.fixed)).mask.copy()
    scan_steps = choose_item(rng, (1, -1)), choose_item(rng, (1, -1))
    for required in sorted(required_rooms, key=lambda required: -len(required.variants[0].mask)):
        if is_packed:
            room = _place_first_fit(choose_item(rng, required.variants), free, scan_steps, request)
        elif required.target_cell:
            room = next(_sample_placements(required, free, request, rng), None)
        else:
            placements = _sample_placements(required, free, request, rng)
            candidates = list(itertools.islice(placements, _MAX_CANDIDATES))
            room = _select_farthest(fixed[-1] if fixed else None, candidates)
        if room is None:
            return None
        fixed.append(room)
        room.box.expand(request.gap).get_view(free).fill(False)
    return tuple(fixed)


def _place_rectangle_on_anchor(
    anchor: Cell, request: Request, rng: Random, is_packed: bool
) -> Room | None:
    """Return a rectangular room centred on `anchor`, or None if none fits.

    If `is_packed`, it has the minimum size and the position that occupies the fewest slots.
    """
    spans = []
    for coordinate, map_side, (min_side, max_side) in zip(
        anchor, (request.width, request.height), request.side_ranges
    ):
        if min_side > map_side - 2:
            validate_room_capacity(request)
        if is_packed:
            start, _ = locate_anchor_span(coordinate, map_side, min_side, request.gap)
            spans.append((start, min_side))
        else:
            length = choose_integer(rng, min_side, min(max_side, map_side - 2))
            spans.append((min(max(coordinate - length // 2, 1), map_side - 1 - length), length))
    (x, width), (y, height) = spans
    if Box.from_cell((x, y), width, height).get_view(request.mask).all():
        return Room.rect(x, y, width, height)
    (min_width, _), (min_height, _) = request.side_ranges
    return _place_variant_on_anchor(anchor, [Room.rect(0, 0, min_width, min_height)], request, rng)


def _place_variant_on_anchor(
    anchor: Cell, variants: Variants, request: Request, rng: Random
) -> Room | None:
    """Return one of `variants` with unmarked floor on `anchor`, as near to its centre as fits."""
    interior = Box(1, 1, request.width - 1, request.height - 1)
    for variant in shuffle_copy(rng, variants):
        center_x, center_y = variant.center
        excluded_cells = {cell for _, cell in variant.marks} | find_solid_terrain_cells(variant)
        for x, y in sorted(
            find_public_floor(variant) - excluded_cells,
            key=lambda cell: (abs(cell[0] - center_x) + abs(cell[1] - center_y), cell),
        ):
            room = translate_room(variant, anchor[0] - x, anchor[1] - y)
            is_free = interior.contains(room.box) and room.box.get_view(request.mask).all()
            if is_free and has_usable_exit(room, request):
                return room
    return None


def _sample_placements(
    required: RequiredRoom, free: Mask, request: Request, rng: Random
) -> Iterator[Room]:
    """Yield `required` at random positions on `free`, in a growing window if it has a target."""
    for attempt in range(_MAX_SAMPLES):
        variant = choose_item(rng, required.variants)
        top_left = []
        for axis, (map_side, length) in enumerate(
            ((request.width, variant.width), (request.height, variant.height))
        ):
            min_start, max_start = 1, map_side - 1 - length
            if required.target_cell:
                target = min(max(required.target_cell[axis] - length // 2, min_start), max_start)
                radius = 4 + attempt + map_side * attempt * attempt // _MAX_SAMPLES**2
                min_start = max(target - radius, min_start)
                max_start = min(target + radius, max_start)
            top_left.append(choose_integer(rng, min_start, max_start))
        x, y = top_left
        is_free = free[y : y + variant.height, x : x + variant.width].all()
        if is_free and has_usable_exit(room := translate_room(variant, x, y), request):
            yield room


def _select_farthest(previous: Room | None, candidates: Sequence[Room]) -> Room | None:
    """Return the candidate farthest from `previous`, to keep a boss room away from the stairs."""
    if previous is None:
        return next(iter(candidates), None)
    return max(
        candidates,
        key=lambda room: abs(room.x - previous.x) + abs(room.y - previous.y),
        default=None,
    )


def _place_first_fit(
    room: Room, free: Mask, scan_steps: tuple[int, int], request: Request
) -> Room | None:
    """Return `room` at the first usable position on `free`. `scan_steps` is 1 or -1 per axis."""
    positions = masks.erode_rectangle(free, room.width, room.height)
    step_x, step_y = scan_steps
    for y in np.flatnonzero(positions.any(axis=1))[::step_y].tolist():
        for x in np.flatnonzero(positions[y])[::step_x].tolist():
            if has_usable_exit(placed_room := translate_room(room, x, y), request):
                return placed_room
    return None


def _make_size_error(
    request: Request, required_rooms: Sequence[RequiredRoom], capacity: int
) -> SizeError:
    """Return the error for rooms that do not fit. `capacity` is 0 if the fixed rooms did not."""
    rooms = [required.variants[0] for required in required_rooms]
    subjects = []
    if any(room.role for room in rooms):
        subjects.append("the roles' rooms")
    if any(not room.role for room in rooms):
        subjects.append("the required templates")
    if request.anchor:
        subjects.append("the anchor's room")
    subject = " and ".join(subjects)
    if capacity:
        return SizeError(
            f"rooms={format_value(request.rooms)} and {subject} do not fit together in "
            f"{request.map_description}",
            f"use rooms={capacity}, or a larger map",
            rooms=capacity,
        )
    # Suggest a size in which the rooms always fit: one row, with space for a road on all sides.
    x, y = request.anchor or (0, 0)
    start = x + request.side_ranges[0][1] if request.anchor else 0
    width = max(
        start + sum(room.width + request.gap for room in rooms) + 2 * request.gap, request.width
    )
    height = max(max([y, *(room.height for room in rooms)]) + 2 * request.gap, request.height)
    return SizeError(
        f"{subject} could not be placed in {request.map_description}",
        f"use a larger map, such as width={width} and height={height}",
        width=width,
        height=height,
    )
