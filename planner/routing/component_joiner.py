"""Join, with detours, the connected components that compass roads leave separate."""

import heapq
from collections.abc import Iterable, Sequence
from functools import cached_property

from planner.model import Box, Room
from planner.rooms.door_sites import compute_door_capacity, list_single_lane_sites
from planner.routing.disjoint_set import DisjointSet
from planner.routing.occupancy import RESERVED, ROOM, SOLID, OccupancyGrid
from planner.routing.pairing import RoomPair
from planner.routing.road_graph import RoadEdge
from planner.routing.router import Router

# The largest bounding box, in cells, that counts as a local search.
_MAX_LOCAL_AREA = 60 * 60


class ComponentJoiner:
    """Builds detours with `router`, and records them in `components`."""

    def __init__(self, router: Router, rooms: Sequence[Room], components: DisjointSet) -> None:
        self._router, self._rooms, self._components = router, rooms, components
        self._grid, self._width = router.grid, router.road_width
        #: The detours built so far.
        self.edges: list[RoadEdge] = []

    def join_rooms(self, room_indices: Sequence[int]) -> None:
        """Build a road for each room in order, without blocking the only door of a later room."""
        clearances = [self._get_door_clearance(self._rooms[index]) for index in room_indices]
        for clearance in clearances:
            clearance[clearance == SOLID] = RESERVED
        for index, clearance in zip(room_indices, clearances):
            clearance[clearance == RESERVED] = SOLID
            self._build_detour(index, self._boxes[index], expand_window=True)

    def add_required_doors(self, room_indices: Iterable[int]) -> None:
        """Join each room to other components until it has its required door count, if possible."""
        for index in room_indices:
            while self._components.remaining_doors[index] and self._components.count > 1:
                box = self._boxes[index]
                if self._build_detour(index, box, expand_window=True, start_room=index) is None:
                    break

    def join_components(self, blocked_pairs: Iterable[RoomPair]) -> list[RoadEdge]:
        """Build detours until one component remains or none can be joined. Return `edges`.

        Search first around each of `blocked_pairs`, where a detour is likely and cheap to find,
        and then around whole components.
        """
        components = self._components
        if components.count == 1:
            return self.edges
        boxes = self._boxes
        searches = [(boxes[pair.first].union(boxes[pair.second]), pair) for pair in blocked_pairs]
        for box, pair in sorted(searches, key=lambda item: item[0].area):
            is_joined = components.roots[pair.first] == components.roots[pair.second]
            if box.area <= _MAX_LOCAL_AREA and not is_joined:
                self._build_detour(pair.first, box, expand_window=False)
        self._join_smallest_first()
        if components.count > 2:
            components.allow_isolation()
            self._join_smallest_first()
        return self.edges

    def _join_smallest_first(self) -> None:
        """Build a detour from each component, in ascending order of bounding box area."""
        roots = self._components.roots
        box_by_root: dict[int, Box] = {}
        for index, box in enumerate(self._boxes):
            box_by_root[roots[index]] = box.union(box_by_root.get(roots[index], box))
        queue = sorted((box.area, root, box) for root, box in box_by_root.items())
        while len(box_by_root) > 1:
            _, root, box = heapq.heappop(queue)
            if box_by_root.get(root) != box:
                continue  # Stale entry: the component was merged after it was queued.
            del box_by_root[root]
            other_root = None
            if box.area > _MAX_LOCAL_AREA:
                # A large component usually has a neighbour near its northernmost cell.
                x = box.left + box.get_view(self._grid)[0].tobytes().find(ROOM)
                top_box = Box.from_cell((x, box.top))
                other_root = self._build_detour(root, top_box, expand_window=False)
            if other_root is None:
                other_root = self._build_detour(root, box, expand_window=True)
            if other_root is not None:
                box = box_by_root[roots[root]] = box.union(box_by_root.pop(other_root, box))
                heapq.heappush(queue, (box.area, roots[root], box))

    @cached_property
    def _boxes(self) -> list[Box]:
        return [room.box for room in self._rooms]

    def _get_door_clearance(self, room: Room) -> OccupancyGrid:
        """Return a grid view of the cells at and outside the only possible door of `room`.

        The view is empty unless the room's door capacity is 1.
        """
        if compute_door_capacity(room, self._width) != 1:
            return self._grid[:0]
        door = list_single_lane_sites(room, self._width)[0].create_door(room, self._width)
        return door.box().union(door.box(self._width)).get_view(self._grid)

    def _build_detour(
        self, room_index: int, box: Box, expand_window: bool, start_room: int | None = None
    ) -> int | None:
        """Build a detour near `box` from the component of `room_index` to any other.

        If `start_room` is given, the detour starts at that room. Return the root that the other
        component had before the merge, or None if no detour exists.
        """
        components, roots = self._components, self._components.roots
        start_root = roots[room_index]

        def is_start(index: int) -> bool:
            return (
                roots[index] == start_root
                and start_room in (None, index)
                and not components.has_all_doors(index)
            )

        def is_goal(index: int) -> bool:
            root = roots[index]
            return root != start_root and not (
                components.has_all_doors(index) or components.would_isolate(start_root, root)
            )

        edge = self._router.build_group_detour(is_start, is_goal, box, expand_window)
        if edge is None:
            return None
        other_root = roots[edge.second]
        components.join_rooms(edge.first, edge.second)
        self.edges.append(edge)
        return other_root
