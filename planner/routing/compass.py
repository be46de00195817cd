"""Compass roads, which join the facing sides of two rooms with no bend or with two.

    straight       with a cross segment

    A+,,,,,+B      A+,,,
                       ,
                       ,,,+B

The geometry is written for a road that runs south. For a road that runs east, the same code
receives the transposed occupancy grid.
"""

from collections.abc import Mapping, Sequence

import attrs

from planner.model import Direction, Door, Road, Room
from planner.rooms.door_sites import DoorSite
from planner.routing.occupancy import PASSAGE, ROOM, OccupancyGrid, is_strip_clear
from planner.routing.pairing import RoomPair

#: The penalty for two bends, in cells of road length.
BEND_COST = 4
# A cave has many door sites on each side. All but the nearest few lie behind other floor.
_MAX_CANDIDATES = 4
# Below this area, scanning a road's whole bounding box is faster than searching for a cross row.
_MAX_SCAN_AREA = 10_000

#: For each road direction, a view of the occupancy grid in which that direction is south.
type OrientedGrids = Mapping[Direction, OccupancyGrid]
type RoomsByIndex = Sequence[Room] | Mapping[int, Room]


@attrs.define
class RoadCandidate:
    """Two door sites that a road for `pair` could join. Claiming it sets the last three fields."""

    pair: RoomPair
    #: The estimated length in cells.
    length: int
    start: DoorSite
    end: DoorSite
    start_lane: int = 0
    end_lane: int = 0
    #: The row of the cross segment, if the two lanes differ.
    cross_row: int = 0

    def create_road(self, rooms: RoomsByIndex, width: int) -> Road:
        """Return the road and doors of this claimed candidate."""
        start, end, cross_row = self.start, self.end, self.cross_row
        start_lane, end_lane = self.start_lane, self.end_lane
        if start.direction.is_horizontal:
            start_cell = start.wall_coordinate, start_lane
            end_cell = end.wall_coordinate, end_lane
            bends = (cross_row, start_lane), (cross_row, end_lane)
        else:
            start_cell = start_lane, start.wall_coordinate
            end_cell = end_lane, end.wall_coordinate
            bends = (start_lane, cross_row), (end_lane, cross_row)
        doors = (
            Door(rooms[self.pair.first], start.direction, start_cell, width),
            Door(rooms[self.pair.second], end.direction, end_cell, width),
        )
        return Road(doors, () if start_lane == end_lane else bends)


def list_road_candidates(
    pair: RoomPair, start_sites: Sequence[DoorSite], end_sites: Sequence[DoorSite], width: int
) -> list[RoadCandidate]:
    """Return the best candidates from `start_sites` to the facing `end_sites`, shortest first.

    If any two sites share a lane, return only straight candidates.
    """
    straight, bent = [], []
    for start in start_sites:
        for end in end_sites:
            length = end.wall_coordinate - start.wall_coordinate
            lateral_offset = max(end.first_lane - start.last_lane, start.first_lane - end.last_lane)
            if lateral_offset <= 0 <= length:
                straight.append(RoadCandidate(pair, length, start, end))
            elif length > width:
                bent.append(RoadCandidate(pair, length + lateral_offset + BEND_COST, start, end))
    candidates = straight or bent
    if len(candidates) > 1:
        candidates.sort(key=_get_sort_key)
        del candidates[_MAX_CANDIDATES:]
    return candidates


def claim_first_candidate(
    grids: OrientedGrids, candidates: list[RoadCandidate], width: int
) -> RoadCandidate | None:
    """Mark the first unobstructed candidate on the grid and return it, or None if there is none."""
    for candidate in candidates:
        start, end = candidate.start, candidate.end
        shares_lane = start.first_lane <= end.last_lane and end.first_lane <= start.last_lane
        claim_road = _claim_straight_road if shares_lane else _claim_bent_road
        if claim_road(grids[start.direction], candidate, width):
            return candidate
    return None


def _get_sort_key(candidate: RoadCandidate) -> tuple[int, int, int, int]:
    start = candidate.start
    return candidate.length, start.first_lane, start.wall_coordinate, candidate.end.first_lane


def _claim_straight_road(grid: OccupancyGrid, candidate: RoadCandidate, width: int) -> bool:
    """Claim the clear lane nearest to the middle of the shared lanes. Return False if none is."""
    start, end = candidate.start, candidate.end
    start_row, end_row = start.wall_coordinate, end.wall_coordinate
    first_lane = max(start.first_lane, end.first_lane)
    last_lane = min(start.last_lane, end.last_lane)
    lane = (first_lane + last_lane) // 2
    for step in range(1, last_lane - first_lane + 2):
        if is_strip_clear(grid, start_row, end_row, lane, width):
            grid[start_row : end_row + 1, lane : lane + width].fill(PASSAGE)
            candidate.start_lane = candidate.end_lane = lane
            return True
        lane += step if step % 2 else -step
    return False


def _claim_bent_road(grid: OccupancyGrid, candidate: RoadCandidate, width: int) -> bool:
    """Claim a road whose cross segment is near the midpoint. Return False if none fits."""
    start, end = candidate.start, candidate.end
    start_row, end_row = start.wall_coordinate, end.wall_coordinate
    is_rightward = end.first_lane > start.last_lane
    # Doors look best one cell from the two nearest corners. The corners are the fallback.
    start_inset = start.last_lane - start.first_lane > 1
    end_inset = end.last_lane - end.first_lane > 1
    if is_rightward:
        inset_lanes = start.last_lane - start_inset, end.first_lane + end_inset
        corner_lanes = start.last_lane, end.first_lane
    else:
        inset_lanes = start.first_lane + start_inset, end.last_lane - end_inset
        corner_lanes = start.first_lane, end.last_lane
    for start_lane, end_lane in (inset_lanes, corner_lanes):
        if is_rightward:
            left, right = start_lane, end_lane + width
        else:
            left, right = end_lane, start_lane + width
        # Fast path: the whole bounding box is usually clear.
        is_small = (end_row - start_row) * (right - left) < _MAX_SCAN_AREA
        if is_small and is_strip_clear(grid, start_row, end_row, left, right - left):
            cross_row: int | None = (start_row + 1 + end_row - width) // 2
        else:
            cross_row = _find_cross_row(grid, candidate, start_lane, end_lane, width)
        if cross_row is not None:
            grid[start_row:cross_row, start_lane : start_lane + width].fill(PASSAGE)
            grid[cross_row : cross_row + width, left:right].fill(PASSAGE)
            grid[cross_row : end_row + 1, end_lane : end_lane + width].fill(PASSAGE)
            candidate.start_lane, candidate.end_lane = start_lane, end_lane
            candidate.cross_row = cross_row
            return True
    return False


def _find_cross_row(
    grid: OccupancyGrid, candidate: RoadCandidate, start_lane: int, end_lane: int, width: int
) -> int | None:
    """Return a clear row for the cross segment that both lanes can reach, or None."""
    start_row, end_row = candidate.start.wall_coordinate, candidate.end.wall_coordinate
    start_strip = grid[start_row - 1 : end_row + 1, start_lane - 1 : start_lane + width + 1]
    max_row = start_row + _count_clear_rows(start_strip.tobytes(), width) - width - 1
    if max_row <= start_row:
        return None
    end_strip = grid[end_row + 1 : start_row - 1 : -1, end_lane - 1 : end_lane + width + 1]
    min_row = end_row - _count_clear_rows(end_strip.tobytes(), width) + 2
    if min_row <= max_row:
        left, right = min(start_lane, end_lane), max(start_lane, end_lane) + width
        for row in ((min_row + max_row) // 2, min_row, max_row):
            cross_strip = grid[row - 1 : row + width + 1, left - 1 : right + 1].tobytes()
            if ROOM not in cross_strip and PASSAGE not in cross_strip:
                return row
    return None


def _count_clear_rows(strip: bytes, width: int) -> int:
    """Count the consecutive clear rows of `strip` from the door's row, which is its second."""
    row_size = width + 2
    if PASSAGE in strip[:row_size]:
        return 0
    return (len(strip) - len(strip[row_size:].lstrip(b"\0"))) // row_size - 1
