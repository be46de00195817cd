"""`Settings`: the validated options that every entry point passes to the pipeline."""

from collections.abc import Hashable
from typing import Any

import attrs

from planner.errors import PlanError
from planner.layouts import LAYOUTS, Layout, Traits
from planner.layouts.traits import get_traits
from planner.model import Cell
from planner.model.frozen_mapping import FrozenMapping
from planner.rng import Seed, validate_seed
from planner.rooms.roles import Role
from planner.rooms.shapes import get_min_shape_side
from planner.rooms.templates import Template
from planner.settings import converters
from planner.settings.converters import DEFAULT_LAYOUT, JUNCTION_STYLES
from planner.settings.outline import Outline, convert_outline
from planner.validation import format_value, validate_map_size, validate_side_range

#: The options that `Level.settings` records. The level's own objects show the others.
STORED_OPTIONS = "layout", "room_size", "shapes", "loops", "road_style", "doors", "water"
_DEFAULT_MAP_SIZE = 80, 45
_BUILT_IN_LAYOUT_TYPES = frozenset(map(type, LAYOUTS.values()))


@attrs.frozen(kw_only=True, eq=False)
class Settings:
    """The options of `generate`, which documents them. Other entry points take a subset.

    A field is None if its option was not given. The properties apply the layout's defaults.
    """

    seed: Seed = attrs.field(default=None, converter=validate_seed)
    layout: Layout = attrs.field(default=DEFAULT_LAYOUT, converter=converters.convert_layout)
    outline: Outline | None = attrs.field(default=None, converter=convert_outline)
    width: int | None = attrs.field(default=None, converter=converters.convert_width)
    height: int | None = attrs.field(default=None, converter=converters.convert_height)
    rooms: int | None = attrs.field(default=None, converter=converters.convert_room_count)
    room_size: tuple[int, int] | None = attrs.field(
        default=None, converter=converters.convert_room_size
    )
    shapes: dict[str, float] | None = attrs.field(default=None, converter=converters.convert_shapes)
    templates: tuple[Template, ...] = attrs.field(
        default=None, converter=converters.convert_templates
    )
    roles: dict[str, Role] = attrs.field(default=None, converter=converters.convert_roles)
    loops: float | None = attrs.field(default=None, converter=converters.convert_loops)
    road_width: int = attrs.field(default=1, converter=converters.convert_road_width)
    road_style: str | None = attrs.field(default=None, converter=converters.convert_road_style)
    doors: float | None = attrs.field(default=None, converter=converters.convert_doors)
    water: float | None = attrs.field(default=None, converter=converters.convert_water)
    start: Hashable = None
    exit: Hashable = None
    anchor: Cell | None = attrs.field(default=None, converter=converters.convert_anchor)
    traits: Traits = attrs.field(init=False, repr=False)

    @traits.default
    def _get_layout_traits(self) -> Traits:
        return get_traits(self.layout)

    def __attrs_post_init__(self) -> None:
        if self.width and self.height:
            validate_map_size(self.width, self.height)
        if self.room_size and self.traits.room_size:
            raise PlanError(
                f"room_size conflicts with layout={self.layout!r}, which sizes its own rooms: "
                "leave room_size out, and use rooms, width and height to control their size"
            )
        if self.road_style not in (None, "straight"):
            self._validate_road_style()

    @property
    def map_size(self) -> tuple[int, int]:
        """`width` and `height`. They default to the outline's, or else to 80x45."""
        width, height = self.outline.mask.shape[::-1] if self.outline else _DEFAULT_MAP_SIZE
        return validate_map_size(self.width or width, self.height or height)

    @property
    def side_range(self) -> tuple[int, int]:
        """The minimum and maximum side of a floor."""
        if self.traits.room_size:
            return self.traits.room_size(self.road_width)
        return self.room_size or validate_side_range("room_size", self.traits.usual_size)

    @property
    def shape_weights(self) -> dict[str, float]:
        """`shapes`. By default, those of the layout that fit `side_range`, or else rectangles."""
        if self.shapes is not None:
            return self.shapes
        weights = {
            shape: weight
            for shape, weight in self.traits.usual_shapes
            if get_min_shape_side(shape, self.road_width) <= self.side_range[1]
        }
        return converters.convert_shapes(weights) or {"rect": 1.0}

    @property
    def has_floor_options(self) -> bool:
        """Whether shapes or templates may replace the layout's rooms."""
        return self.shapes is not None or bool(self.templates or self.traits.usual_shapes)

    @property
    def loop_fraction(self) -> float:
        """`loops`, or the layout's default."""
        return self.traits.usual_loops if self.loops is None else self.loops

    @property
    def door_fraction(self) -> float:
        """`doors`, or the layout's default."""
        return self.traits.usual_doors if self.doors is None else self.doors

    @property
    def has_junctions(self) -> bool:
        """Whether `road_style` adds rooms to the graph."""
        return self.road_style in JUNCTION_STYLES

    @property
    def has_tunnels(self) -> bool:
        """Whether the roads at rooms that are not rectangles are rough tunnels."""
        return self.traits.tunnels and self.road_style in (None, "winding")

    def get_stored_options(self) -> dict[str, Any]:
        """Return the given `STORED_OPTIONS`. A user's own layout is omitted: it cannot be saved."""
        options = {
            name: value for name in STORED_OPTIONS if (value := getattr(self, name)) is not None
        }
        if type(self.layout) not in _BUILT_IN_LAYOUT_TYPES or self.layout == DEFAULT_LAYOUT:
            del options["layout"]
        if self.water == 0:
            del options["water"]
        if self.shapes is not None:
            options["shapes"] = FrozenMapping(self.shapes)
        return options

    def validate_fixed_graph(self, reason: str) -> None:
        """Raise PlanError if `road_style` would change a graph that `reason` says is fixed."""
        if self.has_junctions:
            raise PlanError(
                f"road_style={self.road_style!r} adds junctions to the graph, but {reason}: use "
                "road_style='straight' or 'winding'"
            )

    def _validate_road_style(self) -> None:
        style = self.road_style
        if not self.traits.takes_styles:
            raise PlanError(
                f"road_style={style!r} conflicts with layout={self.layout!r}, which leaves no "
                "space between its rooms: leave road_style out, or use layout='accretion'"
            )
        if self.has_junctions and self.road_width > 1:
            raise PlanError(
                f"road_style={style!r} conflicts with road_width={self.road_width}, as only narrow "
                "roads fork: use road_width=1, or road_style='winding'"
            )
        for name, role in self.roles.items():
            if role.depth and role.count and style == "maze":
                raise PlanError(
                    f"road_style='maze' conflicts with the depth of roles[{format_value(name)}], "
                    "as each fork counts as a room: leave depth out, or use road_style='branching'"
                )
