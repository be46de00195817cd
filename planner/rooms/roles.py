"""`Role`: constraints on some of the rooms of a generated level."""

import operator
from collections.abc import Iterable
from typing import Any, Literal

import attrs

from planner.errors import PlanError
from planner.rooms.templates import Template
from planner.validation import (
    MAX_ROOMS,
    format_value,
    make_attrs_validator,
    validate_integer,
    validate_map_size,
    validate_sequence,
)


def _validate_size(size: tuple[int, int] | None) -> tuple[int, int] | None:
    if size is None:
        return None
    try:
        width, height = size
    except TypeError, ValueError:
        raise PlanError(
            f"size must be (width, height), such as (7, 5), not {format_value(size)}"
        ) from None
    return validate_map_size(width, height, min_side=1)


def _validate_templates(templates: Iterable[Template]) -> tuple[Template, ...]:
    """Return `templates` as a tuple without duplicates."""
    return tuple(dict.fromkeys(validate_sequence("templates", templates, Template)))


def _validate_depth_range(depth: int | tuple[int, int] | None) -> tuple[int, int] | None:
    """Return `depth` as (min, max). A single integer gives both bounds."""
    if depth is None:
        return None
    bounds: Any = depth
    try:
        min_depth, max_depth = (
            bounds if isinstance(bounds, Iterable) else [operator.index(bounds)] * 2
        )
    except TypeError, ValueError:
        min_depth = max_depth = None
    if min_depth is None or isinstance(bounds, range):
        raise PlanError(
            f"depth must be a pair (min, max), such as (1, 2), not {format_value(depth)}"
        )
    min_depth = validate_integer("each bound of depth", min_depth, 0)
    max_depth = validate_integer("each bound of depth", max_depth, 0)
    if min_depth > max_depth:
        raise PlanError(
            f"depth=({min_depth}, {max_depth}) is reversed: use ({max_depth}, {min_depth})"
        )
    return min_depth, max_depth


@attrs.frozen
class Role:
    """Constraints on some rooms. `generate(roles=...)` tags those rooms with the role's name.

    >>> from planner import generate
    >>> level = generate(roles={"boss": Role(at="exit", size=(13, 9), doors=1)}, seed=1)
    >>> level.tagged("boss") == (level.exit,), level.exit.width, len(level.doors_of(level.exit))
    (True, 13, 1)
    """

    #: The exact number of rooms.
    count: int = attrs.field(
        default=1, validator=make_attrs_validator(validate_integer, 0, MAX_ROOMS)
    )
    #: The floor's (width, height).
    size: tuple[int, int] | None = attrs.field(default=None, converter=_validate_size, kw_only=True)
    #: Templates to choose from. Each is used once before any is repeated.
    templates: tuple[Template, ...] = attrs.field(
        default=(), converter=_validate_templates, kw_only=True
    )
    #: The exact number of doors of each room.
    doors: int | None = attrs.field(
        default=None,
        validator=attrs.validators.optional(make_attrs_validator(validate_integer, 1)),
        kw_only=True,
    )
    #: The minimum and maximum distance from the start, counted in roads.
    depth: tuple[int, int] | None = attrs.field(
        default=None, converter=_validate_depth_range, kw_only=True
    )
    #: Which stairs the room contains. The exit room has the greatest depth in the level.
    at: Literal["start", "exit"] | None = attrs.field(default=None, kw_only=True)

    def __attrs_post_init__(self) -> None:
        if self.at not in (None, "start", "exit"):
            raise PlanError(f"at must be 'start', 'exit' or None, not {format_value(self.at)}")
        if self.at and self.count != 1:
            raise PlanError(f"at={self.at!r} selects one room, but count={self.count}: use count=1")
        if self.size and self.templates:
            raise PlanError("a role has both a size and templates: keep one")
        if self.depth and (self.depth[0] > 0 if self.at == "start" else self.depth[1] == 0):
            raise PlanError(
                f"depth={self.depth} conflicts with at={self.at!r}, as only the start has depth "
                "0: leave depth out"
            )

    @property
    def is_sized(self) -> bool:
        """Whether the role creates its own rooms from `size` or `templates`."""
        return bool(self.size or self.templates)
