"""Assign roles to rooms before routing. `role_depths.py` assigns the remaining ones afterwards.

The start room will be near an *origin* cell. A room's distance from the origin follows its required
depth, so that few roads have to be removed to satisfy that depth.
"""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from random import Random

import attrs

from planner.layouts import Request
from planner.layouts.fixed_rooms import RequiredRoom
from planner.model import Cell, Room
from planner.rng import choose_integer, shuffle_copy
from planner.rooms.door_sites import compute_door_capacity
from planner.rooms.roles import Role
from planner.routing.attempt_error import AttemptFailedError
from planner.settings.template_checks import list_fitting_variants

type RolesByName = Mapping[str, Role]


def choose_origin(request: Request, rng: Random) -> Cell:
    """Return `request.anchor`, or else a random cell near a corner of the map."""
    if request.anchor:
        return request.anchor
    x, y = (choose_integer(rng, 0, side // 5) for side in (request.width, request.height))
    return (
        x if rng.random() < 0.5 else request.width - x,
        y if rng.random() < 0.5 else request.height - y,
    )


def create_sized_role_rooms(
    roles: RolesByName, origin: Cell, request: Request, rng: Random
) -> list[RequiredRoom]:
    """Return the rooms of the `roles` that have a size or templates, with their target cells."""
    required_rooms = []
    for name, role in roles.items():
        for variants in itertools.islice(_iterate_role_variants(role, request, rng), role.count):
            role_variants = [copy_with_role(room, name) for room in variants]
            target_cell = _choose_target_cell(role, origin, request, rng)
            required_rooms.append(RequiredRoom(role_variants, target_cell, role.at == "start"))
    return required_rooms


def assign_unsized_roles(
    rooms: Sequence[Room],
    roles: RolesByName,
    origin: Cell,
    request: Request,
    rng: Random,
    stair_rooms: Sequence[int | None],
) -> list[Room]:
    """Return `rooms` with each role assigned that is neither sized nor assigned by depth.

    `stair_rooms` holds the indices of the start and exit, if they are fixed. Those rooms get no
    role, except that the anchor's room gets the role with `at="start"`.
    """
    result = list(rooms)
    available = [index for index, room in enumerate(rooms) if not room.is_reserved]
    map_center = request.width // 2, request.height // 2
    # Most constrained first: roles that hold stairs, then roles with the most doors.
    for name, role in sorted(
        roles.items(), key=lambda item: (not item[1].at, -(item[1].doors or 0))
    ):
        if role.is_sized or is_assigned_by_depth(role):
            continue
        if role.at == "start" and request.anchor:
            candidates = [index for index in available if index in stair_rooms[:1]]
        else:
            candidates = [
                index for index in shuffle_copy(rng, available) if index not in stair_rooms
            ]
        if role.at or (role.doors or 0) > 2:
            target_cell = _choose_target_cell(role, origin, request, rng) if role.at else None
            candidates.sort(
                key=lambda index: _measure_distance(rooms[index].center, target_cell or map_center)
            )
        elif role.doors == 1:
            # A dead end near the centre of the map would prevent many loops.
            scores = {
                index: _measure_distance(rooms[index].center, map_center) * (0.5 + rng.random())
                for index in candidates
            }
            candidates.sort(key=scores.__getitem__, reverse=True)
        door_count = role.doors or 1
        eligible = (
            index
            for index in candidates
            if door_count == 1
            or compute_door_capacity(rooms[index], request.road_width) >= door_count
        )
        selected = set(itertools.islice(eligible, role.count))
        if len(selected) < role.count:
            raise AttemptFailedError(
                f"roles[{name!r}] has count={role.count}, but only {len(selected)} available rooms "
                f"have enough wall for doors={door_count}"
            )
        for index in selected:
            result[index] = copy_with_role(rooms[index], name)
        available = [index for index in available if index not in selected]
    return result


def get_required_door_counts(rooms: Sequence[Room], roles: RolesByName) -> dict[int, int]:
    """Return the door count of each room whose role specifies one, by room index."""
    if not roles:
        return {}
    assigned = ((index, roles.get(room.role)) for index, room in enumerate(rooms) if room.role)
    return {index: role.doors for index, role in assigned if role and role.doors}


def is_assigned_by_depth(role: Role) -> bool:
    """Return whether the rooms of `role` are chosen after routing, when depths are known."""
    return bool(role.depth) and not (role.is_sized or role.at)


def copy_with_role(room: Room, name: str) -> Room:
    """Return a copy of `room` that has `name` as its role and as a tag."""
    return attrs.evolve(room, role=name, tags=room.tags | {name})


def _iterate_role_variants(role: Role, request: Request, rng: Random) -> Iterator[list[Room]]:
    """Yield the orientations of one room after another: forever if `role` is sized, else never.

    Each template is used once before any is repeated.
    """
    while role.size:
        yield [Room.rect(0, 0, *role.size)]
    while role.templates:
        for template in shuffle_copy(rng, role.templates):
            yield list_fitting_variants(template, request)


def _choose_target_cell(role: Role, origin: Cell, request: Request, rng: Random) -> Cell | None:
    """Return the cell near which to place a room of `role`, or None if any position is valid."""
    x, y = origin
    if role.at == "start":
        return origin
    far_x = request.width - 1 if x < request.width / 2 else 0
    far_y = request.height - 1 if y < request.height / 2 else 0
    if role.at == "exit":
        return far_x, far_y
    if role.depth is None:
        return None
    # Removing roads can increase a depth but never decrease it, so prefer short distances.
    min_depth, max_depth = max(role.depth[0], 1), role.depth[1]
    room_spacing = math.isqrt(request.width * request.height // request.rooms)
    min_distance = min_depth * room_spacing
    max_distance = (min_depth + min(max_depth, 2 * min_depth + 9)) * room_spacing // 2
    max_dx, max_dy = abs(far_x - x), abs(far_y - y)
    distance = min(choose_integer(rng, min_distance, max_distance), max_dx + max_dy)
    dx = choose_integer(rng, max(distance - max_dy, 0), min(distance, max_dx))
    dy = distance - dx
    return x + (dx if far_x else -dx), y + (dy if far_y else -dy)


def _measure_distance(first: Cell, second: Cell) -> int:
    """Return the Manhattan distance between two cells."""
    return abs(first[0] - second[0]) + abs(first[1] - second[1])
