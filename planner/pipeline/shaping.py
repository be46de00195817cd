"""Replace a layout's plain rectangles with shapes and templates."""

import itertools
from collections.abc import Container, Iterator, Sequence
from random import Random

import attrs
import numpy as np

from planner.geometry import masks
from planner.layouts import Request
from planner.layouts.fixed_rooms import RequiredRoom, Variants, has_usable_exit
from planner.model import Box, Cell, Room
from planner.model.room import translate_room
from planner.rng import shuffle_copy
from planner.rooms.footprints import expand_to_footprint, strip_footprint
from planner.rooms.room_spec import RoomSpec
from planner.rooms.secret_areas import find_public_floor
from planner.rooms.shapes import apply_shape, get_min_shape_side
from planner.routing.attempt_error import AttemptFailedError
from planner.routing.occupancy import ROOM, SOLID, create_occupancy_grid, has_space
from planner.settings.template_checks import list_fitting_variants


def compute_min_room_size(spec: RoomSpec, request: Request) -> tuple[int, int]:
    """Return the smallest size of a rectangle that one of `spec.choices` can replace."""
    sizes = []
    for choice, _ in spec.choices:
        if isinstance(choice, str):
            side = get_min_shape_side(choice, request.road_width)
            sizes.append((side, side))
        else:
            variants = list_fitting_variants(choice, request)
            sizes += [(variant.width, variant.height) for variant in variants]
    return min(sizes, key=lambda size: (size[0] + request.gap) * (size[1] + request.gap))


def shape_rooms(
    rooms: Sequence[Room],
    spec: RoomSpec,
    request: Request,
    rng: Random,
    unplaced_rooms: Sequence[RequiredRoom] = (),
    excluded_rooms: Container[Room] = (),
) -> list[Room]:
    """Return `rooms`, in the same order, with plain rooms replaced according to `spec`.

    Each of `unplaced_rooms` replaces one plain room first. `excluded_rooms` stay unchanged.
    """
    result = list(rooms)
    replacer = _RoomReplacer(rooms, request, rng)
    # A room that the layout named stays unchanged. So does one that the layout shaped, unless
    # `spec` allows only templates.
    keeps_shapes = spec.allows_rectangle or spec.shapes
    plain_indices = [
        index
        for index, room in enumerate(rooms)
        if is_anonymous(room)
        and not (room in excluded_rooms or room.marks or (keeps_shapes and not room.is_rect))
    ]
    for required_room in unplaced_rooms:
        candidates = shuffle_copy(rng, plain_indices)
        for index in _rank_replaceable_rooms(required_room, rooms, candidates, request.anchor):
            if replacement := replacer.replace_room(rooms[index], required_room.variants):
                result[index] = replacement
                plain_indices.remove(index)
                break
        else:
            room = required_room.variants[0]
            subject = f"roles[{room.role!r}]" if room.role else f"the template {room.template!r}"
            raise AttemptFailedError(
                f"{subject} needs {room.width}x{room.height} cells and does not fit",
                "make it smaller, or use fewer rooms or a layout that leaves more space",
            )
    for index in plain_indices:
        for choice in spec.sample_choices(rng):
            if replacement := replacer.replace_room(
                rooms[index], choice if isinstance(choice, str) else choice.variants
            ):
                result[index] = replacement
                break
        else:
            if not spec.allows_rectangle:
                raise AttemptFailedError("a room fits none of the shapes and templates")
    return result


def _rank_replaceable_rooms(
    required_room: RequiredRoom, rooms: Sequence[Room], candidates: list[int], anchor: Cell | None
) -> list[int]:
    """Return the room indices in `candidates` that `required_room` may replace, best first."""
    if required_room.target_cell:
        x, y = required_room.target_cell
        candidates = sorted(
            candidates, key=lambda index: abs(rooms[index].x - x) + abs(rooms[index].y - y)
        )
    at_anchor = [index for index in candidates if anchor and anchor in rooms[index].cells]
    elsewhere = [index for index in candidates if index not in at_anchor]
    if required_room.is_start and anchor:
        return at_anchor
    # A required template may hold the up stairs as a last resort. A non-start role never may.
    return elsewhere if required_room.variants[0].role else elsewhere + at_anchor


def reshape_rooms(
    shaped_rooms: Sequence[Room],
    plain_rooms: Sequence[Room],
    pruned_rooms: Sequence[Room],
    spec: RoomSpec,
    request: Request,
    rng: Random,
) -> list[Room]:
    """Return `shaped_rooms` with those at or near `pruned_rooms` reverted to `plain_rooms`.

    If `spec` forbids plain rooms, shape the reverted rooms again. Rooms with a name or a role
    stay unchanged. Raise AttemptFailedError if no room can be reverted.
    """
    near_pruned = np.zeros((request.height, request.width), bool)
    for room in pruned_rooms:
        room.box.expand(2 * request.gap).get_view(near_pruned).fill(True)
    rooms = [
        plain if is_anonymous(shaped) and shaped.box.get_view(near_pruned).any() else shaped
        for shaped, plain in zip(shaped_rooms, plain_rooms)
    ]
    if rooms == shaped_rooms:
        raise AttemptFailedError(f"no road could reach {pruned_rooms[0]!r}")
    if spec.allows_rectangle:
        return rooms
    return shape_rooms(rooms, spec, request, rng, excluded_rooms=set(shaped_rooms))


def is_anonymous(room: Room) -> bool:
    """Return whether `room` has neither a name nor a role, so the user did not request it."""
    return room.name is None and room.role is None


class _RoomReplacer:
    """Fits shapes and templates to rooms, and tracks the cells that rooms occupy."""

    def __init__(self, rooms: Sequence[Room], request: Request, rng: Random) -> None:
        self._request, self._rng = request, rng
        self._allowed = None if request.outline is None else attrs.evolve(request, fixed=()).mask
        self._grid = create_occupancy_grid(request.width, request.height, rooms)

    def replace_room(self, room: Room, choice: str | Variants) -> Room | None:
        """Return the shape or template `choice` at the position of `room`, or None if none fits."""
        if isinstance(choice, str):
            shaped = apply_shape(room, choice, self._request.road_width, self._rng)
            return shaped if shaped and self._preserves_anchor(room, shaped) else None
        expand_to_footprint(room).paint(self._grid, SOLID)
        placements = self._iterate_placements(room, choice)
        replacement = next((new for new in placements if self._can_replace(room, new)), None)
        # The original box stays occupied, so it can be restored if no road reaches the template.
        for occupant in (room, replacement or room):
            occupant.box.get_view(self._grid).fill(ROOM)
        return replacement

    def _iterate_placements(self, room: Room, variants: Variants) -> Iterator[Room]:
        """Yield each variant centred on `room`, in its corners, at the anchor and on its floor."""
        anchor = self._request.anchor
        for variant in shuffle_copy(self._rng, variants):
            slack_x, slack_y = room.width - variant.width, room.height - variant.height
            corners = itertools.product((0, slack_x), (0, slack_y))
            for dx, dy in dict.fromkeys([(slack_x // 2, slack_y // 2), *corners]):
                yield translate_room(variant, room.x + dx, room.y + dy)
            if anchor and anchor in room.cells:
                for x, y in variant.cells:
                    yield translate_room(variant, anchor[0] - x, anchor[1] - y)
            if not room.is_rect and min(slack_x, slack_y) >= 0:
                positions = masks.erode_rectangle(room.floor, variant.width, variant.height)
                for x, y in masks.list_true_cells(positions, room.x, room.y):
                    yield translate_room(variant, x, y)

    def _can_replace(self, old: Room, new: Room) -> bool:
        """Return whether `new` is in bounds, clear of other rooms, and can have a road."""
        request, gap = self._request, self._request.gap
        right, bottom = new.x + new.width, new.y + new.height
        if min(new.x, new.y) < 1 or right >= request.width or bottom >= request.height:
            return False
        relative_box = Box.from_cell((new.x - old.x, new.y - old.y), new.width, new.height)
        is_on_floor = old.box.contains(new.box) and relative_box.get_view(old.floor).all()
        if not is_on_floor and not has_space(self._grid, new.box, gap):
            return False
        if self._allowed is not None and not new.box.get_view(self._allowed).all():
            return False
        return self._preserves_anchor(old, new) and has_usable_exit(new, request)

    def _preserves_anchor(self, old: Room, new: Room) -> bool:
        """Return whether the anchor, if `old` contains it, is unmarked public floor of `new`."""
        anchor = self._request.anchor
        if anchor is None or anchor not in old.cells:
            return True
        return anchor in find_public_floor(strip_footprint(new)) and all(
            cell != anchor for _, cell in new.marks
        )
