"""`Router`: the one way to build a road between two rooms."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

from planner.model import Box, Direction, Room
from planner.rooms.door_sites import (
    DoorSite,
    DoorSitesByDirection,
    find_door_sites,
    get_full_wall_site,
    is_plain_rectangle,
)
from planner.routing.compass import RoomsByIndex, claim_first_candidate, list_road_candidates
from planner.routing.detours import DetourFinder
from planner.routing.occupancy import OccupancyGrid, mark_road
from planner.routing.pairing import RoomPair
from planner.routing.road_graph import RoadEdge

#: The side on which each of a road's two rooms must have its door. None allows any side.
type DoorSides = tuple[Direction | None, Direction | None]

ANY_SIDES: DoorSides = None, None
_FACING_SIDES = (Direction.EAST, Direction.WEST), (Direction.SOUTH, Direction.NORTH)


class Router:
    """Builds roads between `rooms`, and marks them on `grid`. The caller marks the rooms."""

    def __init__(self, grid: OccupancyGrid, road_width: int, rooms: Sequence[Room] = ()) -> None:
        self.grid, self.road_width = grid, road_width
        self.rooms = dict(enumerate(rooms))
        self._oriented_grids = {Direction.SOUTH: grid, Direction.EAST: grid.T}
        self._sites_by_room: dict[int, DoorSitesByDirection] = {}
        #: The rooms whose door sites are simply their four walls.
        self._plain_rooms = {
            index: room
            for index, room in self.rooms.items()
            if is_plain_rectangle(room, road_width)
        }
        #: The rooms that the detour finder knows. Most levels need no detour, so this is lazy.
        self._detour_rooms: set[int] = set()

    def set_room(self, index: int, room: Room | None) -> None:
        """Add or replace the room `index`, or remove it if `room` is None."""
        self._sites_by_room.pop(index, None)
        self._plain_rooms.pop(index, None)
        if index in self._detour_rooms:
            self._detour_rooms.remove(index)
            self._detour_finder.remove_room(index)
        if room is None:
            del self.rooms[index]
        else:
            self.rooms[index] = room

    def get_door_sites(self, index: int) -> DoorSitesByDirection:
        """Return the door sites of the room `index`."""
        if (sites := self._sites_by_room.get(index)) is None:
            sites = self._sites_by_room[index] = find_door_sites(self.rooms[index], self.road_width)
        return sites

    def build_road(
        self,
        first: int,
        second: int,
        *,
        sides: DoorSides = ANY_SIDES,
        allows_detour: bool = True,
        expand_window: bool = False,
    ) -> RoadEdge | None:
        """Build a compass road between two rooms, or else the detour with the fewest bends.

        The result lists the rooms in either order. With `expand_window`, a detour may use the whole
        map instead of the rooms' surroundings.
        """
        sites = {index: self.get_door_sites(index) for index in (first, second)}
        edge = build_compass_road(
            self.grid, self.rooms, sites, (first, second), self.road_width, sides
        )
        if edge is None and allows_detour:
            self._register_detour_rooms({first, second})
            if edge := self._detour_finder.find_between_rooms(first, second, expand_window, sides):
                mark_road(self.grid, edge.road)
        return edge

    def build_paired_road(self, pair: RoomPair) -> RoadEdge | None:
        """Build the compass road of `pair` in its own direction, if one fits."""
        direction, width = pair.direction, self.road_width
        start_sites = self._get_side_sites(pair.first, direction)
        end_sites = self._get_side_sites(pair.second, direction.opposite)
        candidates = list_road_candidates(pair, start_sites, end_sites, width)
        if claimed := claim_first_candidate(self._oriented_grids, candidates, width):
            road = claimed.create_road(self.rooms, width)
            return RoadEdge(pair.first, pair.second, road, may_wind=False)
        return None

    def build_group_detour(
        self,
        is_start: Callable[[int], bool],
        is_goal: Callable[[int], bool],
        box: Box,
        expand_window: bool,
    ) -> RoadEdge | None:
        """Build a detour near `box` from any room that `is_start` to any that `is_goal`."""
        if len(self._detour_rooms) < len(self.rooms):
            self._register_detour_rooms(set(self.rooms))
        if edge := self._detour_finder.find_between_groups(is_start, is_goal, box, expand_window):
            mark_road(self.grid, edge.road)
        return edge

    @cached_property
    def _detour_finder(self) -> DetourFinder:
        return DetourFinder(self.grid, self.road_width)

    def _register_detour_rooms(self, indices: set[int]) -> None:
        for index in indices - self._detour_rooms:
            self._detour_finder.add_room(index, self.rooms[index])
        self._detour_rooms |= indices

    def _get_side_sites(self, index: int, side: Direction) -> Sequence[DoorSite]:
        if room := self._plain_rooms.get(index):
            return (get_full_wall_site(room, side, self.road_width),)
        return self.get_door_sites(index)[side]


def build_compass_road(
    grid: OccupancyGrid,
    rooms: RoomsByIndex,
    sites_by_room: Mapping[int, DoorSitesByDirection] | Sequence[DoorSitesByDirection],
    room_indices: tuple[int, int],
    width: int,
    sides: DoorSides = ANY_SIDES,
) -> RoadEdge | None:
    """Mark on `grid` the shortest compass road, in any direction, that fits between two rooms.

    Return None if none fits. The returned edge may list `room_indices` in either order.
    """
    candidates = []
    orders = (room_indices, sides), (room_indices[::-1], sides[::-1])
    for (first, second), (first_side, second_side) in orders:
        for direction, opposite in _FACING_SIDES:
            if first_side in (None, direction) and second_side in (None, opposite):
                candidates += list_road_candidates(
                    RoomPair(first, second, direction),
                    sites_by_room[first][direction],
                    sites_by_room[second][opposite],
                    width,
                )
    candidates.sort(key=lambda candidate: candidate.length)
    grids = {Direction.SOUTH: grid, Direction.EAST: grid.T}
    claimed = claim_first_candidate(grids, candidates, width)
    if claimed is None:
        return None
    return RoadEdge(*claimed.pair.room_indices, claimed.create_road(rooms, width))
