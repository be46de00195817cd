"""Validate `roles` against the other options, the layout and the map."""

from collections.abc import Mapping

import attrs

from planner.errors import PlanError
from planner.layouts import Request
from planner.model import Room
from planner.rooms.door_sites import compute_door_capacity
from planner.rooms.roles import Role
from planner.settings.level_settings import Settings
from planner.settings.template_checks import create_oversize_error, validate_template
from planner.validation import format_value


def resolve_roles(settings: Settings, request: Request) -> dict[str, Role]:
    """Return the roles with a count above 0, without the templates that have too few doors."""
    stair_options = {
        name: name for name in ("start", "exit") if getattr(settings, name) is not None
    }
    roles = {}
    for name, role in settings.roles.items():
        label = f"roles[{format_value(name)}]"
        if role.at in stair_options:
            raise PlanError(
                f"{label} and {stair_options[role.at]} both say where the {role.at} is: keep one"
            )
        if role.at:
            stair_options[role.at] = label
        if role.count:
            roles[name] = _resolve_role(role, label, settings, request)
    return roles


def compute_min_room_count(roles: Mapping[str, Role], fixed_count: int) -> int:
    """Return the minimum room count for `roles`, the stairs and `fixed_count` other rooms."""
    role_room_count = sum(role.count for role in roles.values())
    stair_room_count = 2 - sum(bool(role.at) for role in roles.values())
    has_start_role = any(role.at == "start" for role in roles.values())
    room_count = role_room_count + max(stair_room_count, fixed_count - has_start_role)
    # A tree has 2 * (room_count - 1) doors, and every other room has at least one.
    door_count = sum(role.count * (role.doors or 1) for role in roles.values())
    room_count = max(room_count, door_count - role_room_count + 2)
    has_exact_doors = room_count == role_room_count and all(role.doors for role in roles.values())
    if has_exact_doors and door_count < 2 * (room_count - 1):
        room_count += 1
    depth_counts = (role.depth[0] + role.count for role in roles.values() if role.depth)
    return max(room_count, *depth_counts, 0)


def _resolve_role(role: Role, label: str, settings: Settings, request: Request) -> Role:
    if role.is_sized and settings.traits.takes_templates == "none":
        raise PlanError(
            f"{label}: a size or templates conflicts with layout={settings.layout!r}, which "
            "shapes all its rooms: leave them out, or use layout='building'"
        )
    road_width, door_count = request.road_width, role.doors or 1
    if role.size:
        width, height = role.size
        if width > request.width - 2 or height > request.height - 2:
            raise create_oversize_error(f"{label}: size={role.size}", width, height, request)
        if compute_door_capacity(Room.rect(0, 0, width, height), road_width) < door_count:
            side = -(-door_count // 4) * (road_width + 1) + 1
            raise PlanError(
                f"{label}: size={role.size} has too little wall for doors={door_count} with "
                f"road_width={road_width}: use size={max(width, side), max(height, side)}"
            )
    capacities = {}
    for template in role.templates:
        validate_template(template, request, f"{label}: templates")
        capacities[template] = compute_door_capacity(template.variants[0], road_width)
    templates = [template for template, capacity in capacities.items() if capacity >= door_count]
    if capacities and not templates:
        raise PlanError(
            f"{label}: doors={door_count} is more than any of its templates has sites for: "
            f"use doors={max(capacities.values())}, or mark more with '+'"
        )
    return attrs.evolve(role, templates=templates)
