"""The input of a layout."""

from collections.abc import Callable, Iterable
from functools import cached_property
from random import Random

import attrs
import numpy as np

from planner.geometry import masks
from planner.geometry.masks import Mask
from planner.layouts.lattice import SlotLattice
from planner.model import Cell, Room

#: An inclusive (minimum, maximum).
type Range = tuple[int, int]


@attrs.frozen
class Request:
    """The first argument of a layout. Floors may lie from 1 to `width - 2` and `height - 2`."""

    #: Columns in the map.
    width: int
    #: Rows in the map.
    height: int
    #: The number of rooms to return.
    rooms: int
    #: The minimum and maximum side length of a floor.
    room_size: Range
    #: The width of the roads, in cells.
    road_width: int = 1
    #: A cell that some room must cover, or None.
    anchor: Cell | None = None
    #: Rooms that are already placed. The layout does not return them.
    fixed: tuple[Room, ...] = ()
    #: The minimum (width, height) for a shape or a template, if every room must have one.
    least_size: tuple[int, int] = (1, 1)
    #: The shape that the level must lie in, indexed [y, x], or None.
    outline: Mask | None = attrs.field(default=None, kw_only=True, eq=False, repr=False)
    #: Whether floors may lie a single wall apart.
    shares_walls: bool = attrs.field(default=False, kw_only=True)
    #: The width range and the height range of floors: `room_size` without unusable sizes.
    side_ranges: tuple[Range, Range] = attrs.field(init=False, repr=False)

    @property
    def gap(self) -> int:
        """The minimum cell count between floors: a road and its two walls, or one shared wall."""
        return 1 if self.shares_walls else self.road_width + 2

    @property
    def map_description(self) -> str:
        # For error messages. It has no docstring, since it is not part of the public API.
        return f"{'the outline of ' * (self.outline is not None)}{self.width}x{self.height}"

    @cached_property
    def mask(self) -> Mask:
        """The allowed floor cells, indexed [y, x]: inside the outline, `gap` from fixed rooms."""
        mask = np.zeros((self.height, self.width), bool)
        mask[1:-1, 1:-1] = True if self.outline is None else masks.erode_square(self.outline, 3)
        for room in self.fixed:
            room.box.expand(self.gap).get_view(mask).fill(False)
        mask.setflags(write=False)
        return mask

    @cached_property
    def lattice(self) -> SlotLattice:
        (min_width, _), (min_height, _) = self.side_ranges
        return SlotLattice.from_mask(self.mask, min_width, min_height, self.gap)

    @side_ranges.default
    def _compute_side_ranges(self) -> tuple[Range, Range]:
        # In a room no larger than its doors, doors on adjacent walls would touch. The only room of
        # a level has no doors, but holds both stairs.
        min_side, max_side = self.room_size
        is_single_room = self.rooms + len(self.fixed) == 1
        min_side = min(max(min_side, 2 if is_single_room else self.road_width + 1), max_side)
        min_width, min_height = self.least_size
        width_range = max(min_side, min_width), max(max_side, min_width)
        height_range = max(min_side, min_height), max(max_side, min_height)
        return width_range, height_range


#: A callable that places rooms. Roads are built by a later stage.
type Layout = Callable[[Request, Random], Iterable[Room]]
