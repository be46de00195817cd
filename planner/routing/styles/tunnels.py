"""Tunnels of irregular width along the path of a road.

A short tunnel becomes a *neck*: both caves grow until only one open door, `n`, separates them::

    AAA####BB      AAA###BBB
    AAA+,,+BB  ->  AAAAnBBBB
    AA#####BB      AAAAnBBBB
"""

from collections.abc import Sequence
from random import Random

import attrs
import numpy as np

from planner.geometry import masks
from planner.geometry.masks import Mask
from planner.layouts import automaton
from planner.model import Box, Cell, Door, DoorKind, Road
from planner.model.door import create_door
from planner.rng import choose_integer

_MAX_NECK_LENGTH = 7
# How many cells wider a tunnel is than its road.
_EXTRA_WIDTH_RANGE = 1, 2
# The number of path positions between changes of width.
_SEGMENT_LENGTH = 4
# How far the opening may extend along a cave's wall, beyond the original door.
_OPENING_MARGIN = 2


@attrs.frozen
class CarvedRoad:
    """A reshaped road."""

    road: Road
    #: The new floors of its two rooms inside the carving window. Empty if they did not grow.
    floors: Sequence[Mask] = ()


class TunnelCarver:
    """Carves the tunnel for `road` inside the window `box`.

    `solid` and the two rooms' `floors` are masks of that window. `solid` includes the road's cells.
    """

    def __init__(self, road: Road, box: Box, solid: Mask, floors: tuple[Mask, Mask]) -> None:
        self._road, self._box, self._floors = road, box, floors
        self._door_masks = [self._create_mask([door.box()]) for door in road.doors]
        self._dilated_floors = [masks.dilate_3x3(floor) for floor in floors]
        has_clearance = masks.erode_square(solid | floors[0] | floors[1], 3)
        self._carvable = masks.pad_array(has_clearance, 1) & solid
        # The wall beside a door is kept unless the door is open and its room is unprotected.
        self._can_widen = [
            door.kind == DoorKind.OPEN and not door.room.protection for door in road.doors
        ]
        for door, dilated, can_widen in zip(road.doors, self._dilated_floors, self._can_widen):
            opening = can_widen and self._create_mask([door.box().expand(_OPENING_MARGIN)])
            self._carvable &= ~dilated | opening

    def carve_tunnel(
        self, path: Sequence[Cell], allows_neck: bool, rng: Random
    ) -> CarvedRoad | None:
        """Return the tunnel along the body positions `path`, or None if its doors would touch."""
        road, width = self._road, self._road.doors[0].width
        core = self._create_mask([Box.from_cell(position, width, width) for position in path])
        core |= self._door_masks[0] | self._door_masks[1]
        squares = []
        for index, (x, y) in enumerate([road.doors[0].cell, *path, road.doors[1].cell]):
            if index % _SEGMENT_LENGTH == 0:
                extra_width = choose_integer(rng, *_EXTRA_WIDTH_RANGE)
                offset = (extra_width + (rng.random() < 0.5)) // 2
            side = width + extra_width
            squares.append(Box.from_cell((x - offset, y - offset), side, side))
        carved = self._create_mask(squares)
        # Smooth only next to the rooms, so that the tunnel widens there and stays narrow between.
        smoothed = automaton.compute_next_generation(carved | self._floors[0] | self._floors[1])
        near_rooms = self._dilated_floors[0] | self._dilated_floors[1]
        carved = np.where(near_rooms, smoothed, carved) & self._carvable
        # Remove one-cell niches, which would look like dead ends.
        carved = masks.open_square(carved | core, 2) | core
        if allows_neck and all(self._can_widen) and len(path) + 2 <= _MAX_NECK_LENGTH:
            return self._create_neck(carved, core) or self._create_passage(carved, core)
        return self._create_passage(carved, core)

    def _create_neck(self, carved: Mask, core: Mask) -> CarvedRoad | None:
        """Divide `carved` between the two rooms, or return None if no single door separates them.

        The first room is dilated into `carved`. Its last frontier becomes the door, and the
        remaining cells go to the second room.
        """
        first_floor, second_floor = self._floors
        near_second = masks.dilate_3x3(self._dilated_floors[1])
        grown, frontier = first_floor, self._dilated_floors[0] & carved
        for _ in range(_MAX_NECK_LENGTH // 2):
            if (frontier & near_second).any():
                break
            grown = grown | frontier
            frontier = masks.dilate_3x3(grown) & carved & ~grown
        labels, _ = masks.label_components(frontier)
        crossed_labels = set(labels[frontier & core].tolist())
        if len(crossed_labels) != 1:
            return None
        neck = labels == crossed_labels.pop()
        both_floors = first_floor | second_floor
        floor = masks.select_components(carved & ~frontier | both_floors, both_floors)
        if (core & ~(floor | neck)).any():
            return None
        first_door, second_door = (self._reshape_door(door, neck) for door in self._road.doors)
        return CarvedRoad(Road((first_door, second_door)), (floor & grown, floor & ~grown))

    def _create_passage(self, carved: Mask, core: Mask) -> CarvedRoad | None:
        """Return `carved` as a road whose doors are the cells that touch each room, or None."""
        near_first, near_second = self._dilated_floors
        openings = [
            masks.select_components(carved & dilated, door_mask)
            for dilated, door_mask in zip(self._dilated_floors, self._door_masks)
        ]
        interior = masks.select_components(carved & ~(near_first | near_second), core)
        is_separated = not (masks.dilate_3x3(openings[0]) & (openings[1] | self._floors[1])).any()
        if not (is_separated and interior.any()) or (openings[1] & near_first).any():
            return None
        first_door, second_door = map(self._reshape_door, self._road.doors, openings)
        return CarvedRoad(Road((first_door, second_door), shape=self._list_cells(interior)))

    def _reshape_door(self, door: Door, mask: Mask) -> Door:
        return create_door(door.room, door.direction, self._list_cells(mask), door.kind)

    def _list_cells(self, mask: Mask) -> tuple[Cell, ...]:
        """Return the cells of the window mask `mask` in map coordinates."""
        return tuple(masks.list_true_cells(mask, self._box.left, self._box.top))

    def _create_mask(self, boxes: Sequence[Box]) -> Mask:
        """Return the window mask of `boxes`, which are in map coordinates."""
        x, y = self._box.left, self._box.top
        mask = np.zeros((self._box.height, self._box.width), bool)
        for left, top, right, bottom in boxes:
            mask[max(top - y, 0) : bottom - y, max(left - x, 0) : right - x] = True
        return mask
