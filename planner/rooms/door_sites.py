"""Find the door sites of a room: the segments of its walls that can hold a door."""

import functools
import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

import attrs

from planner.geometry import masks
from planner.geometry.direction import EAST, NORTH, SOUTH, WEST
from planner.geometry.masks import Mask
from planner.model import DOOR_MARK, Cell, Direction, Door, Room, Tile
from planner.rooms.footprints import has_exposed_terrain, strip_footprint
from planner.rooms.secret_areas import find_public_floor, has_inner_secret_door
from planner.validation import format_value


# Not frozen: a level creates many instances, and frozen ones take four times as long to create.
@attrs.define
class DoorSite:
    """A straight wall segment. A door may start in any *lane* from `first_lane` to `last_lane`.

    In a north or south wall, a lane is a column and `wall_coordinate` is a row. In an east or west
    wall, a lane is a row and `wall_coordinate` is a column.
    """

    first_lane: int
    last_lane: int
    wall_coordinate: int
    direction: Direction

    def iterate_lanes(self) -> Iterator[DoorSite]:
        """Yield a single-lane site for each lane."""
        for lane in range(self.first_lane, self.last_lane + 1):
            yield DoorSite(lane, lane, self.wall_coordinate, self.direction)

    def get_cell(self, lane: int, outward_steps: int = 0) -> Cell:
        """Return the wall cell in `lane`, offset by `outward_steps` away from the room."""
        offset = outward_steps if self.direction.is_increasing else -outward_steps
        coordinate = self.wall_coordinate + offset
        return (coordinate, lane) if self.direction.is_horizontal else (lane, coordinate)

    def create_door(self, room: Room, width: int) -> Door:
        """Return a door of `room` that starts in `first_lane`."""
        return Door(room, self.direction, self.get_cell(self.first_lane), width)

    def get_entry_position(self, side: int) -> Cell:
        """Return the position of a body of `side` just inside the door in `first_lane`."""
        return self.get_cell(self.first_lane, -side if self.direction.is_increasing else -1)


type DoorSitesByDirection = Mapping[Direction, Sequence[DoorSite]]


def find_door_sites(room: Room, door_width: int) -> DoorSitesByDirection:
    """Return the outward-facing sites of `room`, or only the marked ones if it has door marks."""
    if has_exposed_terrain(room):
        return _find_sites_clear_of_terrain(strip_footprint(room), door_width)
    if room.patches and has_inner_secret_door(room):
        return _filter_public_sites(
            room, find_door_sites(attrs.evolve(room, patches=()), door_width)
        )
    x, y, width, height = room.x, room.y, room.width, room.height
    if room.marks and room.marked(DOOR_MARK):
        return {
            direction: _find_marked_sites(room, direction, door_width) for direction in Direction
        }
    if is_plain_rectangle(room, door_width):
        return {
            direction: [get_full_wall_site(room, direction, door_width)]
            for direction in (NORTH, EAST, SOUTH, WEST)
        }
    rows = [room.mask[start : start + width] for start in range(0, width * height, width)]
    columns = [room.mask[start::width] for start in range(width)]
    sites_by_direction = {
        NORTH: _find_outline_sites(columns, x, y - 1, NORTH, door_width),
        EAST: _find_outline_sites(rows, y, x + width, EAST, door_width),
        SOUTH: _find_outline_sites(columns, x, y + height, SOUTH, door_width),
        WEST: _find_outline_sites(rows, y, x - 1, WEST, door_width),
    }
    if door_width == 1:
        return sites_by_direction
    body_positions = find_body_positions(room, door_width)
    return {
        direction: _filter_enterable_sites(sites, room, body_positions, door_width)
        for direction, sites in sites_by_direction.items()
    }


def is_plain_rectangle(room: Room, door_width: int) -> bool:
    """Return whether a door of `door_width` fits anywhere along all four walls of `room`."""
    is_undecorated = not (room.marks or room.patches) and room.is_rect
    return is_undecorated and room.width >= door_width <= room.height


def get_full_wall_site(room: Room, direction: Direction, door_width: int) -> DoorSite:
    """Return the site that spans the `direction` wall of the plain rectangle `room`."""
    x, y = room.x, room.y
    if direction.is_horizontal:
        wall_coordinate = x + room.width if direction.is_increasing else x - 1
        return DoorSite(y, y + room.height - door_width, wall_coordinate, direction)
    wall_coordinate = y + room.height if direction.is_increasing else y - 1
    return DoorSite(x, x + room.width - door_width, wall_coordinate, direction)


def list_single_lane_sites(room: Room, door_width: int) -> list[DoorSite]:
    """Return one single-lane site for each possible door of `room`."""
    sites = itertools.chain.from_iterable(find_door_sites(room, door_width).values())
    return [lane_site for site in sites for lane_site in site.iterate_lanes()]


def compute_door_capacity(room: Room, door_width: int) -> int:
    """Return the maximum number of doors that fit in `room` with a wall cell between them."""
    door_count = 0
    next_free_lanes: dict[tuple[Direction, int], int] = {}
    for site in itertools.chain.from_iterable(find_door_sites(room, door_width).values()):
        wall = site.direction, site.wall_coordinate
        first_lane = max(site.first_lane, next_free_lanes.get(wall, site.first_lane))
        if lanes := range(first_lane, site.last_lane + 1, door_width + 1):
            door_count += len(lanes)
            next_free_lanes[wall] = lanes[-1] + door_width + 1
    return door_count


def describe_terrain_barrier(room: Room, door_width: int) -> str | None:
    """Return the cause and the fix if only its terrain keeps `room` from having a door."""
    without_terrain = attrs.evolve(strip_footprint(room), patches=())
    if (
        not room.patches
        or compute_door_capacity(room, door_width)
        or not compute_door_capacity(without_terrain, door_width)
    ):
        return None
    terrain_names = ", ".join(
        dict.fromkeys(format_value(terrain.name) for terrain, _ in room.patches)
    )
    return (
        f"its terrain ({terrain_names}) surrounds its floor, so no door fits: draw a strip of "
        f"floor {door_width} wide across that terrain, out to the edge of the drawing"
    )


# Cached, because successive levels query the same few templates.
@functools.lru_cache(maxsize=256)
def are_door_marks_enclosed(room: Room, door_width: int) -> bool:
    """Return whether the floor of `room` blocks all roads from its door marks to the exterior."""
    if not room.marked(DOOR_MARK):
        return False
    # A road is swept by a body that needs one wall cell of clearance on every side.
    margin = door_width + 3
    labels, _ = masks.label_components(
        masks.erode_square(~masks.pad_array(room.floor, margin), door_width + 2)
    )
    for site in list_single_lane_sites(room, door_width):
        x, y = site.get_cell(site.first_lane, 1 if site.direction.is_increasing else door_width)
        if labels[y - room.y + margin - 1, x - room.x + margin - 1] == labels[0, 0]:
            return False
    return True


def find_body_positions(room: Room, side: int) -> Mask:
    """Return the largest connected set of positions for a body of `side`, within `room.box`."""
    positions = masks.erode_square(room.floor, side)
    return positions if side == 1 or room.is_rect else masks.find_largest_component(positions)


def _find_sites_clear_of_terrain(room: Room, door_width: int) -> DoorSitesByDirection:
    """Return the sites whose door would cover no terrain of `room` and have no water at a flank."""
    sites_by_direction = _filter_public_sites(
        room, find_door_sites(attrs.evolve(room, patches=()), door_width)
    )
    water_patches = [cells for terrain, cells in room.patches if terrain.tile is Tile.WATER]

    def is_clear(site: DoorSite) -> bool:
        door_cells = [site.get_cell(site.first_lane + lane) for lane in range(door_width)]
        flanks = site.get_cell(site.first_lane - 1), site.get_cell(site.first_lane + door_width)
        return not (
            any(cell in cells for _, cells in room.patches for cell in door_cells)
            or any(cell in cells for cells in water_patches for cell in flanks)
        )

    return {
        direction: _filter_lanes(is_clear, sites) for direction, sites in sites_by_direction.items()
    }


def _filter_public_sites(
    room: Room, sites_by_direction: DoorSitesByDirection
) -> DoorSitesByDirection:
    """Remove the sites that open into a secret area of `room`, unless it has door marks."""
    if room.marked(DOOR_MARK) or not has_inner_secret_door(room):
        return sites_by_direction
    public_floor = find_public_floor(room)
    return {
        direction: _filter_lanes(
            lambda site: site.get_cell(site.first_lane, -1) in public_floor, sites
        )
        for direction, sites in sites_by_direction.items()
    }


def _find_outline_sites(
    lane_masks: list[bytes],
    first_lane: int,
    box_wall_coordinate: int,
    direction: Direction,
    door_width: int,
) -> list[DoorSite]:
    """Return a site for each straight segment of the `direction` outline of a room.

    `lane_masks` holds the room's floor mask along each lane, starting at `first_lane`.
    `box_wall_coordinate` is the row or column just outside its bounding box.

    A lane next to protruding floor is excluded, because a door needs wall on both flanks::

        ###++##
        ++#..#+
        .......
    """
    inward_step = -1 if direction.is_increasing else 1
    depths = [lane_mask[::inward_step].find(1) for lane_mask in lane_masks]
    sites = []
    start = 0
    for end in range(1, len(depths) + 1):
        depth = depths[start]
        if end < len(depths) and depths[end] == depth:
            continue
        low = start + (start > 0 and depths[start - 1] < depth)
        high = end - door_width - (end < len(depths) and depths[end] < depth)
        if low <= high:
            wall_coordinate = box_wall_coordinate + inward_step * depth
            sites.append(DoorSite(first_lane + low, first_lane + high, wall_coordinate, direction))
        start = end
    return sites


def _find_marked_sites(room: Room, direction: Direction, door_width: int) -> list[DoorSite]:
    """Return the sites facing `direction` whose door would lie entirely on door marks."""
    dx, dy = direction.delta
    marks = {
        (x, y) if dx else (y, x)
        for x, y in room.marked(DOOR_MARK)
        if (x - dx, y - dy) in room.cells
    }
    sites = [
        DoorSite(lane, lane, wall_coordinate, direction)
        for wall_coordinate, lane in sorted(marks)
        if all((wall_coordinate, lane + step) in marks for step in range(door_width))
    ]
    if door_width == 1 or not sites:
        return sites
    return _filter_enterable_sites(sites, room, find_body_positions(room, door_width), door_width)


def _filter_enterable_sites(
    sites: Iterable[DoorSite], room: Room, body_positions: Mask, side: int
) -> list[DoorSite]:
    """Return the lanes of `sites` whose entry position is in `body_positions`."""
    row_count, column_count = body_positions.shape

    def has_space(site: DoorSite) -> bool:
        x, y = site.get_entry_position(side)
        x, y = x - room.x, y - room.y
        return 0 <= x < column_count and 0 <= y < row_count and bool(body_positions[y, x])

    return _filter_lanes(has_space, sites)


def _filter_lanes(
    predicate: Callable[[DoorSite], bool], sites: Iterable[DoorSite]
) -> list[DoorSite]:
    """Return a site for each run of lanes in `sites` that satisfies `predicate`."""
    filtered_sites = []
    for site in sites:
        for is_accepted, group in itertools.groupby(site.iterate_lanes(), predicate):
            if is_accepted:
                lanes = list(group)
                filtered_sites.append(attrs.evolve(lanes[0], last_lane=lanes[-1].last_lane))
    return filtered_sites
