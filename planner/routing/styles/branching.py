"""Roads that join other roads, as in NetHack.

A road between two rooms is replaced by a *branch* from one room to another road of the other::

    A+,,,,,+C      A+,,,,,+C
    +          ->      ,
    ,               ,,,,
    B               B
"""

from collections.abc import Container, Iterator, Mapping, Sequence
from random import Random

import attrs

from planner.geometry.direction import EAST, NORTH, SOUTH, WEST
from planner.model import Box, Direction, Door, Road, Room
from planner.model.road import reverse_road
from planner.rng import choose_integer, shuffle_copy
from planner.rooms.door_sites import DoorSite, find_door_sites
from planner.routing.occupancy import PASSAGE, ROOM, OccupancyGrid, erase_road, mark_road
from planner.routing.road_graph import RoadEdge
from planner.routing.router import build_compass_road

# How many cells longer a branch may be than the road that it replaces.
_MAX_EXTRA_LENGTH = 8
_ROOMS_PER_DEAD_END = 6
_DEAD_END_LENGTH_RANGE = 6, 8
# Two passages count as parallel if they stay within this distance for this many cells.
_MAX_PARALLEL_DISTANCE, _MIN_PARALLEL_LENGTH = 3, 4
_MAX_ALTERNATE_ROUTE_HOPS = 5


@attrs.define(eq=False)
class _RoadTree:
    """A road together with the branches that join it."""

    room_indices: set[int]
    legs: list[Box]
    doors: list[Door]


def carve_branching_roads(
    rooms: Sequence[Room],
    edges: Sequence[RoadEdge],
    grid: OccupancyGrid,
    fixed_degree_rooms: Container[int],
    rng: Random,
) -> list[Door]:
    """Mark `edges` on `grid` as branching passages with dead ends, and return their doors.

    The rooms whose indices are in `fixed_degree_rooms` keep their door count.
    """
    trees = [
        _RoadTree({edge.first, edge.second}, edge.road.legs(), [*edge.road.doors]) for edge in edges
    ]
    trees_by_room: dict[int, list[_RoadTree]] = {}
    for edge, tree in zip(edges, trees):
        mark_road(grid, edge.road)
        for index in tree.room_indices:
            trees_by_room.setdefault(index, []).append(tree)
    crossroad_sites: list[DoorSite] = []
    # Parallel roads go first, because a road cannot be replaced once a branch joins it.
    order = sorted(
        zip(edges, trees),
        key=lambda item: (not _is_parallel_road(item[0].road, grid), -item[0].road.length),
    )
    for edge, tree in order:
        if len(tree.room_indices) > 2 or edge.road.length < 2:
            continue
        erase_road(grid, edge.road)
        max_length = edge.road.length + _MAX_EXTRA_LENGTH
        directions = [(edge.first, edge.second), (edge.second, edge.first)]
        for source, target in shuffle_copy(rng, directions):
            if target in fixed_degree_rooms:
                continue
            parents = [other for other in trees_by_room[target] if source not in other.room_indices]
            if parents and (branch := _build_branch(rooms[source], parents, grid, max_length)):
                room_door, junction_door = branch.doors
                junction = junction_door.box(-1)
                parent = next(
                    other for other in parents if any(leg.contains(junction) for leg in other.legs)
                )
                parent.room_indices.add(source)
                parent.legs += branch.legs()
                parent.doors.append(room_door)
                trees_by_room[source] = [
                    parent if other is tree else other for other in trees_by_room[source]
                ]
                trees_by_room[target].remove(tree)
                tree.legs, tree.doors = [], []
                crossroad_sites.append(_get_opposite_site(junction_door))
                break
        else:
            # No branch fits. Remove the road if it is parallel to another and redundant.
            if (
                _has_parallel_passage(tree.legs, grid)
                and not any(index in fixed_degree_rooms for index in tree.room_indices)
                and _has_alternate_route(tree, trees_by_room)
            ):
                for index in tree.room_indices:
                    trees_by_room[index].remove(tree)
                tree.legs, tree.doors = [], []
            else:
                mark_road(grid, edge.road)
    legs = [leg for tree in trees for leg in tree.legs]
    dead_end_count = -(-len(rooms) // _ROOMS_PER_DEAD_END)
    _carve_dead_ends(crossroad_sites, legs, dead_end_count, grid, rng)
    return [door for tree in trees for door in tree.doors]


def _build_branch(
    room: Room, parents: Sequence[_RoadTree], grid: OccupancyGrid, max_length: int
) -> Road | None:
    """Mark and return a compass road from `room` to the side of one of `parents`, if one fits."""
    legs = [leg for tree in parents for leg in tree.legs if leg.measure_gap(room.box) <= max_length]
    leg_sites: dict[Direction, list[DoorSite]] = {direction: [] for direction in Direction}
    # Compass roads end only at rooms, so the legs are marked as `ROOM` during the search.
    for leg in legs:
        leg.get_view(grid).fill(ROOM)
        for site in _iterate_side_sites(leg):
            leg_sites[site.direction].append(site)
    edge = build_compass_road(
        grid, [room, room], [find_door_sites(room, 1), leg_sites], (0, 1), width=1
    )
    for leg in legs:
        leg.get_view(grid).fill(PASSAGE)
    if edge is None:
        return None
    erase_road(grid, edge.road)
    if not 2 <= edge.road.length <= max_length or _has_parallel_passage(edge.road.legs(), grid):
        return None
    mark_road(grid, edge.road)
    return edge.road if edge.first == 0 else reverse_road(edge.road)


def _is_parallel_road(road: Road, grid: OccupancyGrid) -> bool:
    """Return whether `road`, which is marked on `grid`, is parallel to another passage."""
    if road.length < _MIN_PARALLEL_LENGTH - 1:
        return False
    erase_road(grid, road)
    is_parallel = _has_parallel_passage(road.legs(), grid)
    mark_road(grid, road)
    return is_parallel


def _has_parallel_passage(legs: Sequence[Box], grid: OccupancyGrid) -> bool:
    """Return whether a passage on `grid` is parallel to one of `legs`, which must be unmarked."""
    margin = _MAX_PARALLEL_DISTANCE
    for left, top, right, bottom in legs:
        if max(right - left, bottom - top) < _MIN_PARALLEL_LENGTH:
            continue
        if bottom - top == 1:
            lines = Box(left, top - margin, right, bottom + margin).get_view(grid)
        else:
            lines = Box(left - margin, top, right + margin, bottom).get_view(grid).T
        if any(bytes([PASSAGE] * _MIN_PARALLEL_LENGTH) in line.tobytes() for line in lines):
            return True
    return False


def _has_alternate_route(tree: _RoadTree, trees_by_room: Mapping[int, Sequence[_RoadTree]]) -> bool:
    """Return whether at most `_MAX_ALTERNATE_ROUTE_HOPS` other trees link both rooms of `tree`."""
    first, second = tree.room_indices
    reached = {first}
    for _ in range(_MAX_ALTERNATE_ROUTE_HOPS):
        adjacent = [other for index in reached for other in trees_by_room[index]]
        reached.update(*[other.room_indices for other in adjacent if other is not tree])
    return second in reached


def _iterate_side_sites(leg: Box) -> Iterator[DoorSite]:
    """Yield the sites at which a passage may join `leg`: its long sides, excluding the ends."""
    left, top, right, bottom = leg
    if leg.width > 2:
        yield DoorSite(left + 1, right - 2, top - 1, NORTH)
        yield DoorSite(left + 1, right - 2, bottom, SOUTH)
    if leg.height > 2:
        yield DoorSite(top + 1, bottom - 2, left - 1, WEST)
        yield DoorSite(top + 1, bottom - 2, right, EAST)


def _get_opposite_site(junction_door: Door) -> DoorSite:
    """Return the site across the road from `junction_door`, where a branch joins that road."""
    left, top, _, _ = junction_door.box(-2)
    lane, wall_coordinate = (top, left) if junction_door.direction.is_horizontal else (left, top)
    return DoorSite(lane, lane, wall_coordinate, junction_door.direction.opposite)


def _carve_dead_ends(
    crossroad_sites: Sequence[DoorSite],
    legs: Sequence[Box],
    count: int,
    grid: OccupancyGrid,
    rng: Random,
) -> None:
    """Mark up to `count` dead ends: first at half of `crossroad_sites`, then beside `legs`."""
    interior = Box(1, 1, grid.shape[1] - 1, grid.shape[0] - 1)
    side_sites = shuffle_copy(rng, (site for leg in legs for site in _iterate_side_sites(leg)))
    for site in shuffle_copy(rng, crossroad_sites)[::2] + side_sites:
        lane = choose_integer(rng, site.first_lane, site.last_lane)
        end_cell = site.get_cell(lane, choose_integer(rng, *_DEAD_END_LENGTH_RANGE) - 1)
        passage = Box.from_cells((site.get_cell(lane), end_cell))
        # Every surrounding cell must be solid, except in the line of the road that it joins.
        clearance = Box.from_cells((site.get_cell(lane, 1), end_cell)).expand(1)
        is_clear = interior.contains(passage) and not clearance.get_view(grid).any()
        if is_clear and not _has_parallel_passage([passage], grid):
            passage.get_view(grid).fill(PASSAGE)
            count -= 1
            if not count:
                return
