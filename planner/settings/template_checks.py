"""Validate `shapes` and `templates` against the layout and the map."""

from collections import Counter
from collections.abc import Sequence

from planner.errors import PlanError, SizeError
from planner.layouts import Request
from planner.model import Room
from planner.rooms.door_sites import (
    are_door_marks_enclosed,
    compute_door_capacity,
    describe_terrain_barrier,
)
from planner.rooms.room_spec import RoomSpec
from planner.rooms.templates import Template
from planner.settings.level_settings import Settings
from planner.validation import format_value


def build_room_spec(settings: Settings, request: Request) -> RoomSpec:
    """Return the spec of the rooms that have no role and no required template."""
    if not settings.has_floor_options:
        return RoomSpec(side_range=request.room_size)
    optional = [template for template in settings.templates if not template.required]
    spec = RoomSpec.from_weights(request.room_size, settings.shape_weights, optional)
    if set(spec.shapes) - {"rect"} and not settings.traits.takes_shapes:
        raise PlanError(
            f"shapes conflicts with layout={settings.layout!r}, which shapes its own rooms: "
            "leave shapes out, or use layout='scatter' or 'bsp'"
        )
    spec.validate_shapes_fit(request.road_width)
    for template in settings.templates:
        _validate_layout_accepts(template, settings)
        validate_template(template, request)
    names = Counter(template.name for template in settings.templates if template.required)
    for name, count in names.items():
        if count > 1:
            raise PlanError(
                f"templates has {count} required ones named {format_value(name)}: rename one"
            )
    return spec


def list_fitting_variants(template: Template, request: Request) -> list[Room]:
    """Return the orientations of `template` that fit inside the border of the map."""
    return [
        room
        for room in template.variants
        if room.width <= request.width - 2 and room.height <= request.height - 2
    ]


def validate_template(template: Template, request: Request, option: str = "templates") -> None:
    """Raise PlanError if `template` does not fit the map, or if no road could leave it."""
    room, road_width = template.variants[0], request.road_width
    if not list_fitting_variants(template, request):
        raise create_oversize_error(
            f"{option} has {template!r}, which", room.width, room.height, request
        )
    if barrier := describe_terrain_barrier(room, road_width):
        raise PlanError(f"{option} has {template!r}, but {barrier}")
    if road_width > min(room.width, room.height) or not compute_door_capacity(room, road_width):
        raise PlanError(
            f"{option} has {template!r}, with no site for a door as wide as "
            f"road_width={road_width}: draw that many '+' in a row, or reduce road_width"
        )
    if request.rooms > 1 and are_door_marks_enclosed(room, road_width):
        raise PlanError(
            f"{option} has {template!r}, whose door marks lie in a recess or a courtyard that no "
            f"road can leave: mark an outer wall, or make the opening {request.gap} cells wide"
        )


def validate_door_capacity(spec: RoomSpec, required: Sequence[Template], request: Request) -> None:
    """Raise PlanError if all rooms are templates, with too few door sites for a spanning tree."""
    other_count = request.rooms - len(required)
    if other_count and (spec.allows_rectangle or spec.shapes):
        return

    def count_door_sites(template: Template) -> int:
        return compute_door_capacity(template.variants[0], request.road_width)

    capacity = sum(map(count_door_sites, required))
    if other_count:
        optional = (choice for choice, _ in spec.choices if isinstance(choice, Template))
        capacity += max(map(count_door_sites, optional)) * other_count
    if capacity < (door_count := 2 * (request.rooms - 1)):
        raise PlanError(
            f"rooms={request.rooms} need {door_count} doors between them, but the templates have "
            f"{capacity} door sites, so no road could reach some: mark more doors with '+', or "
            "allow plain rooms too"
        )


def create_oversize_error(subject: str, width: int, height: int, request: Request) -> SizeError:
    """Return the error for a floor of `width` by `height` that is larger than the map."""
    return SizeError(
        f"{subject} does not fit in {request.width}x{request.height}",
        f"use at least width={width + 2} and height={height + 2}",
        width=max(width + 2, request.width),
        height=max(height + 2, request.height),
    )


def _validate_layout_accepts(template: Template, settings: Settings) -> None:
    accepted = settings.traits.takes_templates
    if accepted == "none" or (accepted == "required" and not template.required):
        raise PlanError(
            f"templates has {template!r}, which conflicts with layout={settings.layout!r}: that "
            f"takes {'no' if accepted == 'none' else 'only required'} templates; use "
            "layout='scatter'"
        )
