"""The placement stage of `generate`: fixed rooms, the layout's rooms, shapes and then roles."""

import itertools
from collections.abc import Iterable, Sequence
from random import Random
from typing import Self

import attrs

from planner.errors import PlanError, SizeError
from planner.layouts import Request
from planner.layouts.fixed_rooms import RequiredRoom, place_fixed_rooms, release_anchor_room
from planner.layouts.slots import compute_room_capacity, validate_room_capacity
from planner.model import Cell, Room
from planner.pipeline.draft import Draft
from planner.pipeline.role_assignment import (
    assign_unsized_roles,
    choose_origin,
    create_sized_role_rooms,
)
from planner.pipeline.shaping import compute_min_room_size, reshape_rooms, shape_rooms
from planner.pipeline.stairs import find_stair_rooms
from planner.rooms.footprints import strip_footprint
from planner.rooms.room_spec import RoomSpec
from planner.rooms.spacing import validate_room_placement
from planner.rooms.templates import Template
from planner.settings import Settings
from planner.settings.layout_request import build_request
from planner.settings.role_checks import compute_min_room_count, resolve_roles
from planner.settings.template_checks import (
    build_room_spec,
    list_fitting_variants,
    validate_door_capacity,
)
from planner.validation import MAX_ROOMS, format_value, validate_sequence


@attrs.define
class LayoutPlacement:
    """A stage that places rooms with the layout. It keeps its last result for `reshape_around`."""

    settings: Settings
    request: Request
    spec: RoomSpec
    required_templates: Sequence[Template]
    #: The minimum room count for the roles. 0 without roles.
    min_room_count: int
    #: The layout's rooms, and the same rooms with their shapes and templates.
    _plain_rooms: Sequence[Room] = attrs.field(default=(), init=False)
    _shaped_rooms: Sequence[Room] = attrs.field(default=(), init=False)
    #: The approximate position of the start, if there are roles.
    _origin: Cell = attrs.field(default=(0, 0), init=False)

    @classmethod
    def from_settings(cls, settings: Settings) -> Self:
        """Return the stage for `settings`, or raise PlanError if its options conflict."""
        request = build_request(settings)
        spec = build_room_spec(settings, request)
        required = [template for template in settings.templates if template.required]
        fixed_count, min_room_count = len(required) + bool(request.anchor), 0
        if settings.roles:
            settings = attrs.evolve(settings, roles=resolve_roles(settings, request))
        if settings.roles:
            min_room_count = compute_min_room_count(settings.roles, fixed_count)
        if not spec.allows_rectangle:
            request = attrs.evolve(request, least_size=compute_min_room_size(spec, request))
            if settings.rooms is None:
                max_count = compute_room_capacity(request) // 2 or 1
                request = attrs.evolve(request, rooms=min(request.rooms, max_count))
        if (room_count := max(fixed_count, min_room_count)) > request.rooms:
            if settings.rooms is not None:
                subject = "the roles" if room_count == min_room_count else "the required templates"
                subject += " and the anchor" if request.anchor else ""
                cause = f"rooms={request.rooms} is too few for {subject}"
                raise SizeError(cause, f"use rooms={room_count} or more", rooms=room_count)
            request = attrs.evolve(request, rooms=room_count)
        if not settings.roles:
            validate_door_capacity(spec, required, request)
        if settings.anchor is not None and settings.start is not None:
            raise PlanError("anchor and start both say where the stairs up go: give only one")
        return cls(settings, request, spec, required, min_room_count)

    def __call__(self, draft: Draft) -> None:
        """Give `draft` a new set of rooms."""
        request, traits, roles, rng = (
            self.request,
            self.settings.traits,
            self.settings.roles,
            draft.rng,
        )
        unplaced = []
        for template in self.required_templates:
            variants = list_fitting_variants(template, request)
            unplaced.append(
                RequiredRoom([attrs.evolve(room, name=template.name) for room in variants])
            )
        if roles:
            self._origin = choose_origin(request, rng)
            unplaced += create_sized_role_rooms(roles, self._origin, request, rng)
        if traits.capacity and not unplaced:
            validate_room_capacity(request, traits.capacity)
        if traits.keeps_to_mask and (unplaced or not traits.covers_anchor):
            min_count = self.min_room_count if self.settings.rooms is None else None
            request, unplaced = place_fixed_rooms(request, unplaced, rng, min_count), []
            if traits.covers_anchor and request.anchor:
                request = release_anchor_room(request)
        self._plain_rooms = [
            *request.fixed,
            *(self._run_layout(request, rng) if request.rooms else ()),
        ]
        self._shaped_rooms = self._plain_rooms
        if unplaced or self.settings.has_floor_options:
            self._shaped_rooms = shape_rooms(self._plain_rooms, self.spec, request, rng, unplaced)
        self._assign_roles(draft)

    def reshape_around(self, pruned: Sequence[Room], draft: Draft) -> None:
        """Give `draft` the last rooms again, with other shapes near the `pruned` ones."""
        self._shaped_rooms = reshape_rooms(
            self._shaped_rooms, self._plain_rooms, pruned, self.spec, self.request, draft.rng
        )
        self._assign_roles(draft)

    def _assign_roles(self, draft: Draft) -> None:
        settings, rooms = self.settings, self._shaped_rooms
        if settings.roles or self.settings.has_floor_options:
            rooms = [strip_footprint(room) for room in rooms]
        if settings.roles:
            stairs = find_stair_rooms(rooms, settings, use_roles=False)
            rooms = assign_unsized_roles(
                rooms,
                settings.roles,
                self._origin,
                self.request,
                draft.rng,
                (stairs.start, stairs.exit),
            )
        draft.rooms, draft.stairs = rooms, find_stair_rooms(rooms, settings)

    def _run_layout(self, request: Request, rng: Random) -> Iterable[Room]:
        """Return the layout's rooms. They are validated unless the layout is trusted."""
        rooms, traits = self.settings.layout(request, rng), self.settings.traits
        if traits.trusted:
            return rooms
        is_exact = self.settings.rooms is not None or traits.count == "exact"
        if isinstance(rooms, Iterable):
            rooms = itertools.islice(rooms, (request.rooms if is_exact else MAX_ROOMS) + 1)
        try:
            placed = validate_sequence("rooms", rooms, Room)
            validate_room_placement([*request.fixed, *placed], request.width, request.height)
        except PlanError as error:
            raise PlanError(f"layout returned unusable rooms: {error}") from error
        if is_exact and len(placed) != request.rooms:
            count = "more" if len(placed) > request.rooms else len(placed)
            raise PlanError(
                f"layout returned {count} rooms where rooms={request.rooms}: "
                "return request.rooms of them, or use rooms=None"
            )
        required_names = {template.name for template in self.required_templates}
        for room in placed:
            if (
                request.outline is not None
                and not room.box.get_view(request.mask)[room.floor].all()
            ):
                raise PlanError(
                    f"outline conflicts with the layout, which put {room!r} outside it: have it "
                    "keep to request.mask"
                )
            if room.name in required_names:
                raise PlanError(
                    f"layout returned a room named {format_value(room.name)}, as a required "
                    "template is: rename one"
                )
        return placed
