"""The allowed sizes and shapes of each room in a drawing, and their usable door sites."""

import functools
from collections.abc import Sequence

import attrs
import numpy as np

from planner.geometry.direction import EAST, NORTH, SOUTH, WEST
from planner.model import Box, Room
from planner.rooms.door_sites import (
    DoorSite,
    DoorSitesByDirection,
    find_door_sites,
    list_single_lane_sites,
)


@attrs.frozen
class RoomShapeSpec:
    """The shape of one room: a resizable rectangle, or one of `variants`."""

    #: The preferred (width, height).
    size: tuple[int, int]
    min_size: tuple[int, int]
    max_size: tuple[int, int]
    #: The allowed orientations of a fixed-shape room, each at (0, 0). Empty for a rectangle.
    variants: Sequence[Room] = ()

    @classmethod
    def from_variants(cls, variants: Sequence[Room]) -> RoomShapeSpec:
        """Return the spec of a fixed-shape room that is one of `variants`."""
        size = variants[0].width, variants[0].height
        return cls(size, size, size, variants)


def compute_doors_per_side(door_count: int) -> int:
    """Return the maximum number of doors in one wall of a rectangle with `door_count` doors."""
    return -(-door_count // 4)


def has_recessed_door(room: Room, road_width: int) -> bool:
    """Return whether any door site of `room` has no straight path out of its bounding box."""
    return not all(
        _has_clear_exit(room, site, road_width) for site in _list_sites(room, road_width)
    )


# Cached because many nodes share a few templates.
@functools.lru_cache(maxsize=512)
def get_variant_door_sites(variant: Room, road_width: int) -> DoorSitesByDirection:
    """Return the door sites of `variant` for `road_width`."""
    return find_door_sites(variant, road_width)


def _list_sites(room: Room, road_width: int) -> list[DoorSite]:
    """Return the single-lane door sites of `room`, or [] if it is narrower than `road_width`."""
    if road_width > min(room.width, room.height):
        return []
    return list_single_lane_sites(room, road_width)


@functools.lru_cache(maxsize=512)
def select_door_sites(room: Room, road_width: int) -> list[DoorSite]:
    """Return a maximal set of door sites of `room` that can all have roads, in clockwise order."""
    sites = [
        site for site in _list_sites(room, road_width) if _has_clear_exit(room, site, road_width)
    ]
    sites.sort(key=_get_clockwise_key)
    # The first site determines how many fit around the corners, so try two starts in each wall.
    starts = [
        index + offset
        for index, site in enumerate(sites)
        if index == 0 or site.direction is not sites[index - 1].direction
        for offset in (1, 0)
    ]
    selections = (_select_disjoint_sites(sites[i:] + sites[:i], room, road_width) for i in starts)
    largest_selection = max(selections, key=len, default=[])
    return sorted(largest_selection, key=_get_clockwise_key)


def _get_clockwise_key(site: DoorSite) -> tuple[int, int]:
    sign = 1 if site.direction in (NORTH, EAST) else -1
    return site.direction.heading, sign * site.first_lane


def _select_disjoint_sites(sites: list[DoorSite], room: Room, road_width: int) -> list[DoorSite]:
    """Greedily select each of `sites` whose exit box touches that of no site selected before."""
    # The bounding box, its wall and one cell of padding on every side.
    occupied = np.zeros((room.height + 4, room.width + 4), bool)
    selected = []
    for site in sites:
        left, top, right, bottom = (edge + 2 for edge in _get_exit_box(room, site, road_width))
        if not occupied[top - 1 : bottom + 1, left - 1 : right + 1].any():
            occupied[top:bottom, left:right] = True
            selected.append(site)
    return selected


def _get_exit_box(room: Room, site: DoorSite, road_width: int) -> Box:
    """Return the cells from `site` straight out to the wall around the bounding box of `room`."""
    lane, wall = site.first_lane, site.wall_coordinate
    return {
        NORTH: Box(lane, -1, lane + road_width, wall + 1),
        EAST: Box(wall, lane, room.width + 1, lane + road_width),
        SOUTH: Box(lane, wall, lane + road_width, room.height + 1),
        WEST: Box(-1, lane, wall + 1, lane + road_width),
    }[site.direction]


def _has_clear_exit(room: Room, site: DoorSite, road_width: int) -> bool:
    """Return whether the exit box of `site` neither crosses nor borders the floor of `room`."""
    left, top, right, bottom = _get_exit_box(room, site, road_width)
    dx, dy = (0, 1) if site.direction.is_horizontal else (1, 0)
    return not room.floor[max(top - dy, 0) : bottom + dy, max(left - dx, 0) : right + dx].any()
