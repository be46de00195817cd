"""Detours: roads with the fewest bends, for rooms that no compass road can join."""

import operator
from collections.abc import Callable

import attrs
import numpy as np
from numpy.typing import NDArray

from planner.geometry import masks
from planner.geometry.masks import IntArray, Mask
from planner.model import DOOR_MARK, Box, Direction, Door, Road, Room
from planner.rooms.door_sites import find_body_positions, list_single_lane_sites
from planner.rooms.footprints import has_exposed_terrain
from planner.routing.min_bend_path import PathEndpoints, PathNotFound, find_min_bend_path
from planner.routing.occupancy import PASSAGE, ROOM, SOLID, OccupancyGrid, is_strip_clear
from planner.routing.road_graph import RoadEdge

_DX, _DY = np.array([direction.delta for direction in Direction]).T
_OPPOSITE_HEADING = np.array([direction.opposite.heading for direction in Direction])
_ALL_SIDE_BITS = 0b1111
# The penalty for a door next to a corner, in cells of road length.
_CORNER_COST = 3


@attrs.frozen
class _DoorCandidates:
    """Possible doors as parallel arrays: a body at (x, y) inside a room faces `heading`."""

    x: IntArray
    y: IntArray
    heading: IntArray
    room_index: IntArray

    def __getitem__(self, selection: Mask) -> _DoorCandidates:
        return _DoorCandidates(
            self.x[selection],
            self.y[selection],
            self.heading[selection],
            self.room_index[selection],
        )

    def get_positions_ahead(self, step_count: int) -> tuple[IntArray, IntArray]:
        """Return the x and y of each body after `step_count` steps along its heading."""
        return self.x + _DX[self.heading] * step_count, self.y + _DY[self.heading] * step_count


#: Returns the masks of the candidates at which a road may start and end.
type _EndpointSelector = Callable[[_DoorCandidates], tuple[Mask, Mask]]


class DetourFinder:
    """Finds detours on `grid` without modifying it. The caller marks the roads that it keeps."""

    def __init__(self, grid: OccupancyGrid, width: int) -> None:
        self._grid, self._width = grid, width
        self._rooms: dict[int, Room] = {}
        # For each body position: `room_index << 4`, plus one bit for each side that may get a door.
        self._exit_codes = np.zeros(grid.shape, np.int32)

    def add_room(self, index: int, room: Room) -> None:
        """Register `room` under `index` as a possible endpoint of a road."""
        self._rooms[index] = room
        exit_codes, width = self._exit_codes, self._width
        if has_exposed_terrain(room) or (room.marks and room.marked(DOOR_MARK)):
            for site in list_single_lane_sites(room, width):
                x, y = site.get_entry_position(width)
                exit_codes[y, x] |= index << 4 | 1 << site.direction.heading
        elif width == 1:
            room.paint(exit_codes, index << 4 | _ALL_SIDE_BITS)
        else:
            positions = find_body_positions(room, width)
            box = Box.from_cell((room.x, room.y), *positions.shape[::-1])
            box.get_view(exit_codes)[positions] = index << 4 | _ALL_SIDE_BITS

    def remove_room(self, index: int) -> None:
        """Unregister the room with `index`."""
        self._rooms.pop(index).paint(self._exit_codes, 0)

    def find_between_rooms(
        self,
        start_index: int,
        goal_index: int,
        expand_window: bool,
        sides: tuple[Direction | None, Direction | None] = (None, None),
    ) -> RoadEdge | None:
        """Return a road between two rooms, or None. `sides` can fix the side of either door."""

        def select_endpoints(candidates: _DoorCandidates) -> tuple[Mask, Mask]:
            starts, goals = (
                (candidates.room_index == index)
                & (side is None or candidates.heading == side.heading)
                for index, side in zip((start_index, goal_index), sides)
            )
            return starts, goals

        box = self._rooms[start_index].box.union(self._rooms[goal_index].box)
        return self._find_road(select_endpoints, box, expand_window)

    def find_between_groups(
        self,
        is_start: Callable[[int], bool],
        is_goal: Callable[[int], bool],
        box: Box,
        expand_window: bool,
    ) -> RoadEdge | None:
        """Return a road near `box` between rooms whose indices satisfy `is_start` and `is_goal`."""

        def select_endpoints(candidates: _DoorCandidates) -> tuple[Mask, Mask]:
            room_indices, inverse = np.unique(candidates.room_index, return_inverse=True)
            starts, goals = (
                np.fromiter(map(predicate, room_indices.tolist()), bool)
                for predicate in (is_start, is_goal)
            )
            return starts[inverse], goals[inverse]

        return self._find_road(select_endpoints, box, expand_window)

    def _find_road(
        self, select_endpoints: _EndpointSelector, box: Box, expand_window: bool
    ) -> RoadEdge | None:
        """Search a window around `box`.

        With `expand_window`, enlarge the window for as long as the search fails at one of its edges
        that is not the map's border.
        """
        row_count, column_count = self._grid.shape
        margin = 4 * (self._width + 2)
        while True:
            left, top, right, bottom = box.expand(margin)
            window = Box(
                max(left, 0), max(top, 0), min(right, column_count), min(bottom, row_count)
            )
            candidates = self._find_door_candidates(window)
            starts, goals = (candidates[selection] for selection in select_endpoints(candidates))
            result = self._find_short_road(starts, goals) or self._find_min_bend_road(
                window, starts, goals
            )
            if not isinstance(result, PathNotFound):
                return result
            can_expand = top > 0, right < column_count, bottom < row_count, left > 0
            if not (expand_window and any(map(operator.and_, result.reached_edges, can_expand))):
                return None
            margin *= 3

    def _find_door_candidates(self, window: Box) -> _DoorCandidates:
        """Return the possible doors of the rooms in `window` that touch no existing door."""
        # An edit can extend a room onto the border, where its door would be off the map.
        row_count, column_count = self._grid.shape
        left, top = max(window.left, 1), max(window.top, 1)
        right = min(window.right, column_count - self._width)
        bottom = min(window.bottom, row_count - self._width)
        exit_codes = self._exit_codes[top:bottom, left:right]
        y, x = np.divmod(np.flatnonzero(exit_codes != 0), right - left)
        codes = exit_codes[y, x].astype(np.int64)
        x, y = x + left, y + top
        indices_by_heading = []
        for heading, (dx, dy) in enumerate(direction.delta for direction in Direction):
            door_states = self._grid[
                y + _get_door_offset(dy, self._width), x + _get_door_offset(dx, self._width)
            ]
            is_usable = (door_states == SOLID) & (codes >> heading & 1 == 1)
            indices_by_heading.append(np.flatnonzero(is_usable))
        selected = np.concatenate(indices_by_heading)
        headings = np.arange(4).repeat([len(indices) for indices in indices_by_heading])
        candidates = _DoorCandidates(x[selected], y[selected], headings, codes[selected] >> 4)
        return candidates[(self._get_inner_diagonal_states(candidates) != PASSAGE).all(axis=0)]

    def _get_inner_diagonal_states(self, candidates: _DoorCandidates) -> NDArray[np.uint8]:
        """Return the grid values of the two cells diagonally behind each door, as two rows."""
        dx, dy = _DX[candidates.heading], _DY[candidates.heading]
        x = candidates.x + (dx > 0) * (self._width - 1)
        y = candidates.y + (dy > 0) * (self._width - 1)
        offsets = np.array([[-1], [self._width]])
        states: NDArray[np.uint8] = self._grid[y + offsets * abs(dx), x + offsets * abs(dy)]
        return states

    def _find_short_road(self, starts: _DoorCandidates, goals: _DoorCandidates) -> RoadEdge | None:
        """Return a straight road across a gap that is too narrow for a body to turn in."""
        for gap in range(1, self._width + 2):
            x, y = starts.get_positions_ahead(self._width + gap)
            facing_keys = (y * 2**20 + x) * 4 + _OPPOSITE_HEADING[starts.heading]
            goal_keys = (goals.y * 2**20 + goals.x) * 4 + goals.heading
            _, start_indices, goal_indices = np.intersect1d(
                facing_keys, goal_keys, assume_unique=True, return_indices=True
            )
            for start, goal in zip(start_indices.tolist(), goal_indices.tolist()):
                road = Road((self._create_door(starts, start), self._create_door(goals, goal)))
                (x0, y0), (x1, y1) = sorted(door.cell for door in road.doors)
                if road.doors[0].direction.is_horizontal:
                    is_clear = is_strip_clear(self._grid.T, x0, x1, y0, self._width)
                else:
                    is_clear = is_strip_clear(self._grid, y0, y1, x0, self._width)
                if is_clear:
                    return RoadEdge(
                        int(starts.room_index[start]), int(goals.room_index[goal]), road
                    )
        return None

    def _find_min_bend_road(
        self, window: Box, starts: _DoorCandidates, goals: _DoorCandidates
    ) -> RoadEdge | PathNotFound:
        """Return the road with the fewest bends inside `window`."""
        left, top, right, bottom = window
        # A road is the area swept by a body that has one solid cell of clearance on every side.
        free = masks.erode_square(self._grid[top:bottom, left:right] == SOLID, self._width + 2)
        starts, sources = self._find_path_endpoints(starts, free, left + 1, top + 1)
        while True:
            goals, targets = self._find_path_endpoints(goals, free, left + 1, top + 1)
            if not (len(starts.x) and len(goals.x)):
                return PathNotFound([len(starts.x) > 0] * 4)
            path = find_min_bend_path(free, sources, targets)
            if isinstance(path, PathNotFound):
                return path
            start, goal = path.start_index, path.goal_index
            doors = self._create_door(starts, start), self._create_door(goals, goal)
            if doors[0].box().measure_gap(doors[1].box()):
                road = Road(doors, tuple((x + left + 1, y + top + 1) for x, y in path.bends))
                return RoadEdge(int(starts.room_index[start]), int(goals.room_index[goal]), road)
            # The doors touch, as they can between diagonally adjacent rooms. Exclude this goal.
            goals = goals[np.arange(len(goals.x)) != goal]

    def _find_path_endpoints(
        self, candidates: _DoorCandidates, free: Mask, left: int, top: int
    ) -> tuple[_DoorCandidates, PathEndpoints]:
        """Return the candidates that open onto `free`, and the positions in `free` that they reach.

        The origin of `free` is the map cell (`left`, `top`).
        """
        x, y = candidates.get_positions_ahead(self._width + 1)
        x, y = x - left, y - top
        usable = (x >= 0) & (y >= 0) & (x < free.shape[1]) & (y < free.shape[0])
        usable[usable] = free[y[usable], x[usable]]
        candidates = candidates[usable]
        cost = _CORNER_COST * (self._get_inner_diagonal_states(candidates) != ROOM).any(axis=0)
        return candidates, PathEndpoints(x[usable], y[usable], 1 - candidates.heading % 2, cost)

    def _create_door(self, candidates: _DoorCandidates, index: int) -> Door:
        direction = Direction.of_heading(int(candidates.heading[index]))
        dx, dy = (_get_door_offset(delta, self._width) for delta in direction.delta)
        cell = int(candidates.x[index]) + dx, int(candidates.y[index]) + dy
        return Door(self._rooms[candidates.room_index[index]], direction, cell, self._width)


def _get_door_offset(delta: int, body_size: int) -> int:
    """Return the offset from a body to its door along an axis with direction `delta`."""
    return body_size if delta > 0 else delta
