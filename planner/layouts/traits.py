"""The requirements, capabilities and defaults that a layout declares."""

from collections.abc import Callable
from typing import Literal

import attrs

from planner.errors import PlanError
from planner.layouts.request import Layout, Range, Request
from planner.layouts.slots import compute_room_capacity
from planner.validation import (
    MAX_CELLS,
    make_attrs_validator,
    validate_bool,
    validate_fraction,
    validate_instance,
    validate_integer,
)


def _validate_space_per_room(_traits: object, _field: object, space: object) -> None:
    if not (isinstance(space, (int, float)) and 0 < space < 1e12):
        raise PlanError(f"space_per_room must be a number above 0, such as 2.2, not {space!r}")


@attrs.frozen(kw_only=True)
class Traits:
    """A layout's requirements and capabilities, declared in its attribute `traits`.

    The defaults are valid for any layout function.
    """

    #: The default map area per room, as a multiple of the area of an average room with its gap.
    space_per_room: float = attrs.field(default=2.2, validator=_validate_space_per_room)
    #: The side length of that average room within `room_size`, from 0 (minimum) to 1 (maximum).
    mean_side: float = attrs.field(default=0.5, validator=make_attrs_validator(validate_fraction))
    #: Returns the maximum room count for a request. A larger count is rejected before the layout
    #: is called.
    capacity: Callable[[Request], int] | None = None
    #: For a layout that ignores `room_size`: returns its rooms' range of sides for a road width.
    room_size: Callable[[int], Range] | None = None
    #: How `request.rooms` is treated when the user gives no count: as a `"hint"`, or as `"exact"`.
    #: With `"own"`, the layout determines the count, and the user must not give one.
    count: Literal["hint", "exact", "own"] = attrs.field(
        default="hint", validator=attrs.validators.in_(("hint", "exact", "own"))
    )
    #: Whether its rectangles may be cut to `shapes`.
    takes_shapes: bool = attrs.field(default=True, validator=make_attrs_validator(validate_bool))
    #: Which templates it supports.
    takes_templates: Literal["all", "required", "none"] = attrs.field(
        default="all", validator=attrs.validators.in_(("all", "required", "none"))
    )
    #: Whether it respects `request.mask`. If so, required templates and the anchor's room are
    #: placed before it is called. If not, it covers the anchor, and they replace its rooms.
    keeps_to_mask: bool = attrs.field(default=False, validator=make_attrs_validator(validate_bool))
    #: Whether it shapes the room over the anchor itself, although it respects the mask.
    covers_anchor: bool = attrs.field(default=False, validator=make_attrs_validator(validate_bool))
    #: Whether its rooms may lie a single wall apart. That makes `request.gap` 1.
    shares_walls: bool = attrs.field(default=False, validator=make_attrs_validator(validate_bool))
    #: If not 0, doors are paired between walls that face each other across at most this many cells.
    reach: int = attrs.field(default=0, validator=make_attrs_validator(validate_integer, 0))
    #: Whether roads at non-rectangular rooms are rough tunnels, in the default and winding styles.
    tunnels: bool = attrs.field(default=False, validator=make_attrs_validator(validate_bool))
    #: Whether it leaves space for every `road_style`, or only for `"straight"`.
    takes_styles: bool = attrs.field(default=True, validator=make_attrs_validator(validate_bool))
    #: The default `room_size`.
    usual_size: Range = (4, 9)
    #: The default `shapes`, as (shape, weight) pairs.
    usual_shapes: tuple[tuple[str, float], ...] = ()
    #: The default `loops`.
    usual_loops: float = attrs.field(default=0.5, validator=make_attrs_validator(validate_fraction))
    #: The default `doors`.
    usual_doors: float = attrs.field(default=1, validator=make_attrs_validator(validate_fraction))
    #: The maximum supported map area, in cells.
    most_cells: int = attrs.field(
        default=MAX_CELLS, validator=make_attrs_validator(validate_integer, 1)
    )
    #: Skip the validation of its rooms, which takes time proportional to the map's area.
    trusted: bool = attrs.field(default=False, validator=make_attrs_validator(validate_bool))


#: The traits of a layout that places one room in each leaf of `partition_map`.
PARTITION_TRAITS = Traits(
    capacity=compute_room_capacity, count="exact", keeps_to_mask=True, trusted=True
)
_DEFAULT_TRAITS = Traits()


def get_traits(layout: Layout) -> Traits:
    """Return `layout.traits`, or the default traits if it declares none."""
    traits = validate_instance("layout.traits", getattr(layout, "traits", _DEFAULT_TRAITS), Traits)
    class_dict = vars(type(layout))
    if "traits" not in class_dict and "__call__" in class_dict and hasattr(type(layout), "traits"):
        # The subclass overrides `__call__`, so its base class's guarantees do not apply.
        count = "hint" if traits.count == "exact" else traits.count
        return attrs.evolve(traits, capacity=None, count=count, keeps_to_mask=False, trusted=False)
    return traits
