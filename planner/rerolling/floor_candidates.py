"""Candidate floors for a rerolled room, near its old position and clear of everything else."""

import contextlib
import itertools
from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

import attrs
import numpy as np

from planner.errors import PlanError
from planner.geometry import masks
from planner.layouts import Request, Screens
from planner.layouts.slots import compute_room_capacity, validate_room_capacity
from planner.model import Box, Cell, Room
from planner.model.room import CORRIDOR_TAG, translate_room
from planner.rng import choose_integer, choose_item, shuffle_copy
from planner.rooms.footprints import expand_to_footprint, strip_footprint
from planner.rooms.room_spec import RoomSpec
from planner.rooms.shapes import apply_shape, get_min_shape_side
from planner.routing.occupancy import SOLID, OccupancyGrid, list_free_positions
from planner.settings import Settings

_ATTEMPT_COUNT = 60
# The solid cells around a floor: enough for a road to pass, or else only its wall.
_WIDE_GAP, _NARROW_GAP = 3, 1
# How many cells beyond the old floor's box a layout may use.
_LAYOUT_MARGIN = 4


def has_fixed_floor(room: Room) -> bool:
    """Return whether `room` may move but must keep its shape."""
    return bool(room.protection) or CORRIDOR_TAG in room.tags


class RemovedRoom(NamedTuple):
    """A room that was removed from `grid`."""

    room: Room
    #: The stairs in it, which keep their cells.
    stairs: Sequence[Cell]
    grid: OccupancyGrid
    #: Whether it shared a wall with a neighbor.
    has_shared_wall: bool


@attrs.frozen
class FloorSampler:
    """Samples floors from `spec`, or from `settings.layout` if that shapes its own rooms."""

    settings: Settings
    spec: RoomSpec
    #: Whether the layout creates the floors that are not rectangles. Otherwise `spec` does.
    uses_layout: bool

    @property
    def is_grid(self) -> bool:
        """Whether rooms keep their size and stay on the layout's grid."""
        return isinstance(self.settings.layout, Screens)

    def keeps_floor(self, room: Room) -> bool:
        """Return whether the candidates for `room` are copies of it."""
        return self.is_grid or has_fixed_floor(room)

    def iterate_candidates(self, removed: RemovedRoom, rng: Random) -> Iterator[Room]:
        """Yield floors that contain `removed.stairs`. Later ones are smaller and nearer."""
        if self.is_grid:
            yield from _iterate_grid_positions(removed, rng)
            return
        uses_layout = self.uses_layout and not (
            removed.room.is_rect or has_fixed_floor(removed.room)
        )
        for attempt in range(_ATTEMPT_COUNT):
            # 1 for the first half of the attempts, and then falling to 0.
            variation = min(2 - 2 * attempt / _ATTEMPT_COUNT, 1)
            is_narrow = attempt > _ATTEMPT_COUNT // 3
            if uses_layout:
                gap = _NARROW_GAP if is_narrow else self.settings.road_width + 2
                room = self._sample_from_layout(removed, variation, gap, rng)
            else:
                gap = _NARROW_GAP if is_narrow or removed.has_shared_wall else _WIDE_GAP
                room = self._sample_from_spec(removed, variation, gap, rng)
            if room and all(cell in room.cells for cell in removed.stairs):
                yield room

    def _sample_from_spec(
        self, removed: RemovedRoom, variation: float, gap: int, rng: Random
    ) -> Room | None:
        old, reach = removed.room, round(self.spec.side_range[1] * variation)
        if has_fixed_floor(old):
            room, reach = expand_to_footprint(old), 0 if removed.stairs else reach
        else:
            room = self._sample_floor(old, variation, rng)
        window = old.box.union(room.box).expand(reach)
        if not (positions := _list_positions(room, window, gap, removed)):
            return None
        return strip_footprint(translate_room(room, *choose_item(rng, positions)))

    def _sample_floor(self, old: Room, variation: float, rng: Random) -> Room:
        shape, road_width = str(next(self.spec.sample_choices(rng))), self.settings.road_width
        min_side, max_side = self.spec.side_range
        min_side = max(min_side, get_min_shape_side(shape, road_width))
        # With no variation it is no larger than the old floor, so that it has a free position.
        width, height = (
            choose_integer(
                rng, min_side, max(round(side + (max_side - side) * variation), min_side)
            )
            for side in (min(old.width, max_side), min(old.height, max_side))
        )
        rectangle = _copy_identity(old, Room.rect(old.x, old.y, width, height))
        return apply_shape(rectangle, shape, road_width, rng) or rectangle

    def _sample_from_layout(
        self, removed: RemovedRoom, variation: float, gap: int, rng: Random
    ) -> Room | None:
        """Run the layout for one room, with the free area around the old one as its outline."""
        from scipy import ndimage

        old, grid, settings = removed.room, removed.grid, self.settings
        window = old.box.expand(1 + round(_LAYOUT_MARGIN * variation))
        window = window.intersection(Box(0, 0, *grid.shape[::-1]))
        # A layout itself leaves one wall cell inside its outline.
        blocked = ndimage.maximum_filter(window.get_view(grid) != SOLID, 2 * gap - 1)
        old_floor = np.zeros_like(blocked)
        translate_room(old, old.x - window.left, old.y - window.top).paint(old_floor, True)
        interior = masks.pad_array(masks.erode_square(~blocked, 3), 1)
        outline = masks.dilate_3x3(masks.select_components(interior, old_floor))
        anchors = [(x - window.left, y - window.top) for x, y in removed.stairs]
        anchor = anchors[0] if anchors and settings.traits.covers_anchor else None
        request = Request(
            window.width,
            window.height,
            1,
            settings.side_range,
            settings.road_width,
            anchor,
            outline=outline,
        )
        if not all(request.mask[y, x] for x, y in anchors):
            return None
        # The area may be too small for a room.
        with contextlib.suppress(PlanError):
            validate_room_capacity(request, settings.traits.capacity or compute_room_capacity)
            room = max(
                settings.layout(request, rng), key=lambda room: len(room.cells), default=None
            )
            if room:
                return _copy_identity(
                    old, translate_room(room, room.x + window.left, room.y + window.top)
                )
        return None


def _copy_identity(old: Room, floor: Room) -> Room:
    """Return `floor` with the name, tags and properties of `old`."""
    return attrs.evolve(floor, name=old.name, tags=old.tags, properties=old.properties)


def _iterate_grid_positions(removed: RemovedRoom, rng: Random) -> Iterator[Room]:
    """Yield the room on each free grid position that can be next to one of its neighbors."""
    old = removed.room
    for column, row in shuffle_copy(rng, itertools.product(range(-2, 3), repeat=2)):
        if 0 < abs(column) + abs(row) <= 2:
            x, y = old.x + column * (old.width + 1), old.y + row * (old.height + 1)
            room = translate_room(old, x, y)
            if _list_positions(room, room.box, _NARROW_GAP, removed):
                yield room


def _list_positions(room: Room, window: Box, gap: int, removed: RemovedRoom) -> list[Cell]:
    """Return each top left cell that puts `room` in `window`, over the stairs, on solid cells."""
    row_count, column_count = removed.grid.shape
    window = window.intersection(Box(1, 1, column_count - 1, row_count - 1))
    for x, y in removed.stairs:
        reach = Box(x + 1 - room.width, y + 1 - room.height, x + room.width, y + room.height)
        window = window.intersection(reach)
    return list_free_positions(removed.grid, (room.width, room.height), gap, window)
