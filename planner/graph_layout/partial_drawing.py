"""The mutable state of the `incremental` search, with checkpoints for backtracking."""

import attrs

from planner.graph_layout.drawing import GraphDrawing, MapLimits
from planner.graph_layout.embedding import SideConstraints
from planner.model import Box, Road, Room
from planner.rooms.door_sites import DoorSite
from planner.routing.occupancy import ROOM, SOLID, create_occupancy_grid, erase_road, has_space
from planner.routing.router import Router

# The free depth that an exit needs for one more room. It also sets the spacing between exits.
_EXIT_CLEARANCE = 5

#: The exits of one room, and the depth of the first.
type _ExitReservation = tuple[list[Box], int]


@attrs.frozen
class DrawingCheckpoint:
    """A state to which a `PartialDrawing` can be restored."""

    room_count: int
    road_count: int
    bounding_box: Box | None
    reservations: dict[int, _ExitReservation]


class PartialDrawing:
    """Rooms and roads on an occupancy grid.

    A room with pending roads reserves *exits*: strips of free cells outside its door sites.
    """

    def __init__(
        self,
        grid_size: tuple[int, int],
        road_width: int,
        sides: SideConstraints,
        size_limit: MapLimits,
    ) -> None:
        self._occupancy = create_occupancy_grid(*grid_size, ())
        self._interior = Box(0, 0, *grid_size).expand(-road_width - 3)
        self._road_width, self._sides, self._size_limit = road_width, sides, size_limit
        self.router = Router(self._occupancy, road_width)
        self.rooms = self.router.rooms
        self._roads: dict[tuple[int, int], Road] = {}
        #: The bounding box of all rooms and roads, or None while the drawing is empty.
        self.bounding_box: Box | None = None
        self._reservations: dict[int, _ExitReservation] = {}

    def create_checkpoint(self) -> DrawingCheckpoint:
        """Return the current state, for `restore_checkpoint`."""
        return DrawingCheckpoint(
            len(self.rooms), len(self._roads), self.bounding_box, dict(self._reservations)
        )

    def restore_checkpoint(self, checkpoint: DrawingCheckpoint) -> None:
        """Remove everything that was added after `checkpoint`."""
        while len(self._roads) > checkpoint.road_count:
            _, road = self._roads.popitem()
            erase_road(self._occupancy, road)
        while len(self.rooms) > checkpoint.room_count:
            index = next(reversed(self.rooms))
            self.rooms[index].paint(self._occupancy, SOLID)
            self.router.set_room(index, None)
        self.bounding_box = checkpoint.bounding_box
        self._reservations = dict(checkpoint.reservations)

    def has_space(self, box: Box) -> bool:
        """Return whether a room at `box` would touch nothing and stay within the size limit."""
        return (
            self._interior.contains(box)
            and has_space(self._occupancy, box, 1)
            and self._is_within_limits(self._compute_bounds_with(box))
        )

    def add_room(self, index: int, room: Room) -> None:
        """Add `room` as node `index`. The caller must have checked `has_space(room.box)`."""
        self.router.set_room(index, room)
        room.paint(self._occupancy, ROOM)
        self.bounding_box = self._compute_bounds_with(room.box)

    def add_road(self, a: int, b: int, max_length: int, may_wind: bool) -> Road | None:
        """Add a road between rooms `a` and `b`, and return it, or None on failure.

        A road that exceeds `max_length` or the size limit is a failure but is still added, so the
        caller must then restore a checkpoint.
        """
        sides = self._sides.get((a, b)), self._sides.get((b, a))
        if (edge := self.router.build_road(a, b, sides=sides, allows_detour=may_wind)) is None:
            return None
        road = edge.get_road_from(min(a, b))
        self._roads[min(a, b), max(a, b)] = road
        for leg in road.legs():
            self.bounding_box = self._compute_bounds_with(leg)
        assert self.bounding_box
        if road.length > max_length:
            return None
        return road if self._is_within_limits(self.bounding_box) else None

    def reserve_exits(self, index: int, exit_count: int, depth: int) -> bool:
        """Reserve `exit_count` exits of room `index`, the first of them `depth` cells deep.

        Return whether enough exits were found.
        """
        if not exit_count:
            self._reservations.pop(index, None)
            return True
        exits = self._find_exits(index, depth, 1)
        if exits and exit_count > 1:
            short_exits = self._find_exits(index, _EXIT_CLEARANCE, exit_count + 1)
            exits += [box for box in short_exits if not box.overlaps(exits[0])][: exit_count - 1]
        self._reservations[index] = exits, depth
        return len(exits) >= exit_count

    def relocate_blocked_exits(self, new_boxes: list[Box]) -> bool:
        """Renew each reservation that `new_boxes` overlap. Return whether all could be renewed."""
        for index, (exits, depth) in list(self._reservations.items()):
            is_blocked = any(box.overlaps(exit_box) for exit_box in exits for box in new_boxes)
            if is_blocked and not self.reserve_exits(index, len(exits), depth):
                return False
        return True

    def to_drawing(self) -> GraphDrawing:
        """Return the finished drawing. Every room must have been added."""
        return GraphDrawing([self.rooms[index] for index in range(len(self.rooms))], self._roads)

    def _is_within_limits(self, bounds: Box) -> bool:
        limits = self._size_limit
        anchor_room = None if limits.anchor_room is None else self.rooms.get(limits.anchor_room)
        return limits.admits(bounds.expand(1), anchor_room.box if anchor_room else None)

    def _compute_bounds_with(self, box: Box) -> Box:
        """Return the union of `bounding_box` and `box`."""
        return box if self.bounding_box is None else self.bounding_box.union(box)

    def _find_exits(self, index: int, depth: int, max_count: int) -> list[Box]:
        """Return up to `max_count` spaced exits of room `index` that are free for `depth` cells."""
        exits = []
        exit_width = self._road_width + 2
        for direction, sites in self.router.get_door_sites(index).items():
            min_lane = 0
            for site in sites:
                strip = self._get_strip(site, depth).get_view(self._occupancy)
                occupied_lanes = strip.any(axis=int(direction.is_horizontal)).tobytes()
                offset = max(min_lane - site.first_lane, 0)
                while (offset := occupied_lanes.find(bytes(exit_width), offset)) >= 0:
                    lane = site.first_lane + offset
                    exit_site = DoorSite(lane, lane, site.wall_coordinate, direction)
                    exits.append(self._get_strip(exit_site, depth))
                    if len(exits) == max_count:
                        return exits
                    offset += max(_EXIT_CLEARANCE - 1, exit_width - 1)
                    min_lane = site.first_lane + offset
        return exits

    def _get_strip(self, site: DoorSite, depth: int) -> Box:
        """Return the cells up to `depth` outside `site`, with one extra lane on each side."""
        direction, wall = site.direction, site.wall_coordinate
        start, end = sorted((wall, wall + (depth if direction.is_increasing else -depth)))
        low, high = site.first_lane - 1, site.last_lane + self._road_width + 1
        if direction.is_horizontal:
            return Box(start, low, end + 1, high)
        return Box(low, start, high, end + 1)
