"""Validate one option at a time. None always means that the option was not given."""

from collections.abc import Iterable, Mapping

from planner.errors import PlanError
from planner.layouts import LAYOUTS, Layout
from planner.model import Cell
from planner.rooms.roles import Role
from planner.rooms.shapes import SHAPES
from planner.rooms.templates import Template
from planner.validation import (
    MAX_SIDE,
    format_value,
    validate_cell,
    validate_fraction,
    validate_instance,
    validate_integer,
    validate_sequence,
    validate_side_range,
    validate_weight,
)

#: The road styles that add junctions, which are rooms of the graph.
JUNCTION_STYLES = "branching", "maze"
#: The values of `road_style`.
ROAD_STYLES = "straight", "winding", *JUNCTION_STYLES
DEFAULT_LAYOUT = LAYOUTS["scatter"]


def convert_width(width: object) -> int | None:
    """Return `width` as an int."""
    return None if width is None else validate_integer("width", width, 3, MAX_SIDE)


def convert_height(height: object) -> int | None:
    """Return `height` as an int."""
    return None if height is None else validate_integer("height", height, 3, MAX_SIDE)


def convert_loops(loops: object) -> float | None:
    """Return `loops` as a fraction."""
    return None if loops is None else validate_fraction("loops", loops)


def convert_doors(doors: object) -> float | None:
    """Return `doors` as a fraction."""
    return None if doors is None else validate_fraction("doors", doors)


def convert_water(water: object) -> float | None:
    """Return `water` as a fraction."""
    return None if water is None else validate_fraction("water", water)


def convert_room_count(rooms: object) -> int | None:
    """Return `rooms` as a positive int."""
    return None if rooms is None else validate_integer("rooms", rooms, 1)


def convert_road_width(road_width: object) -> int:
    """Return `road_width` as a positive int. Its maximum depends on the rooms."""
    return validate_integer("road_width", road_width, 1)


def convert_room_size(room_size: object) -> tuple[int, int] | None:
    """Return `room_size` as (minimum side, maximum side)."""
    return None if room_size is None else validate_side_range("room_size", room_size)


def convert_anchor(anchor: object) -> Cell | None:
    """Return `anchor` as a cell that is not on the top or the left border."""
    if anchor is None:
        return None
    x, y = validate_cell("anchor", anchor)
    return validate_integer("x of anchor", x, 1), validate_integer("y of anchor", y, 1)


def convert_road_style(road_style: object) -> str | None:
    """Return `road_style` as an entry of `ROAD_STYLES`."""
    if road_style is None:
        return None
    if not isinstance(road_style, str) or road_style.lower() not in ROAD_STYLES:
        names = ", ".join(map(repr, ROAD_STYLES))
        raise PlanError(f"road_style must be one of {names}, not {format_value(road_style)}")
    return road_style.lower()


def convert_layout(layout: object) -> Layout:
    """Return the layout that `layout` names or is."""
    if isinstance(layout, str) and layout.lower() in LAYOUTS:
        return LAYOUTS[layout.lower()]
    if isinstance(layout, type):
        raise PlanError(f"layout must be an object, not a class: use {layout.__name__}()")
    if not callable(layout):
        names = ", ".join(map(repr, LAYOUTS))
        raise PlanError(f"layout must be one of {names} or a callable, not {format_value(layout)}")
    return layout


def convert_shapes(shapes: object) -> dict[str, float] | None:
    """Return the weight of each of `shapes`: a name, a list of names or a mapping to weights."""
    if shapes is None:
        return None
    names = [shapes] if isinstance(shapes, str) or not isinstance(shapes, Iterable) else shapes
    weights: dict[str, float] = {}
    for name in names:
        if not isinstance(name, str) or name.lower() not in SHAPES:
            raise PlanError(
                f"shapes may hold {', '.join(map(repr, SHAPES))}, not {format_value(name)}"
            )
        weight = shapes[name] if isinstance(shapes, Mapping) else 1
        weight = validate_weight(f"the weight of {name!r} in shapes", weight)
        weights[name.lower()] = weights.get(name.lower(), 0) + weight
    # A fixed order, because the order of a set differs between processes.
    return {name: weights[name] for name in SHAPES if name in weights}


def convert_templates(templates: object) -> tuple[Template, ...]:
    """Return `templates` as a tuple."""
    return () if templates is None else validate_sequence("templates", templates, Template)


def convert_roles(roles: object) -> dict[str, Role]:
    """Return `roles` as a dict from names to roles."""
    if roles is None:
        return {}
    if not isinstance(roles, Mapping):
        raise PlanError(
            f"roles must be a dict such as {{'boss': Role()}}, not {format_value(roles)}"
        )
    for name, role in roles.items():
        if not validate_instance("each key of roles", name, str):
            raise PlanError("a role's name is empty: use a name such as 'boss'")
        validate_instance(f"roles[{format_value(name)}]", role, Role)
    return {str.__str__(name): role for name, role in roles.items()}
