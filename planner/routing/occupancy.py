"""The occupancy grid, which records the cells that rooms and roads occupy."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from planner.geometry import masks
from planner.geometry.masks import Mask
from planner.model import Box, Cell, Road, Room
from planner.rooms.footprints import expand_to_footprint

type OccupancyGrid = NDArray[np.uint8]

#: Cell states. `RESERVED` is a solid cell that is set aside for a road not yet built.
SOLID, ROOM, PASSAGE, RESERVED = range(4)


def create_occupancy_grid(
    width: int, height: int, rooms: Iterable[Room], outline: Mask | None = None
) -> OccupancyGrid:
    """Return a grid in which the footprints of `rooms` and the cells outside `outline` are `ROOM`.

    Ponds stay unmarked, because floor encloses them.
    """
    grid = np.zeros((height, width), np.uint8)
    if outline is not None:
        # Roads then stay one wall cell away from the outline, as they do from a room.
        grid[~outline] = ROOM
    for room in rooms:
        expand_to_footprint(room).paint(grid, ROOM)
    return grid


def mark_road(grid: NDArray[Any], road: Road, value: int = PASSAGE) -> None:
    """Set the cells of `road` and its doors to `value`."""
    for part in (road, *road.doors):
        part.paint(grid, value)


def erase_road(grid: OccupancyGrid, road: Road) -> None:
    """Reset the cells of `road` and its doors to `SOLID`."""
    mark_road(grid, road, SOLID)


def has_space(grid: OccupancyGrid, box: Box, gap: int) -> bool:
    """Return whether every cell of the map within `gap` cells of `box` is solid."""
    return not box.expand(gap).get_view(grid).any()


def list_free_positions(
    grid: OccupancyGrid, size: tuple[int, int], gap: int, window: Box
) -> list[Cell]:
    """Return each top left cell at which a box of `size` lies in `window` and `has_space`."""
    width, height = size
    if window.width < width or window.height < height:
        return []
    padded = window.expand(gap)
    solid = np.ones((padded.height, padded.width), bool)
    on_map = padded.get_view(grid) == SOLID
    corner = max(-padded.left, 0), max(-padded.top, 0)
    Box.from_cell(corner, *on_map.shape[::-1]).get_view(solid)[:] = on_map
    positions = masks.erode_rectangle(solid, width + 2 * gap, height + 2 * gap)
    return masks.list_true_cells(positions, window.left, window.top)


def is_strip_clear(
    grid: OccupancyGrid, start_row: int, end_row: int, lane: int, width: int
) -> bool:
    """Return whether a straight road in column `lane` fits between doors in the two given rows.

    Only its two rooms may touch it, and only in the rows behind the doors.
    """
    strip = grid[start_row - 1 : end_row + 2, lane - 1 : lane + width + 1].tobytes()
    return PASSAGE not in strip and ROOM not in strip[width + 2 : -width - 2]
