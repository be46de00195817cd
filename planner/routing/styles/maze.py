"""Maze passages that fill the solid space between rooms, after Nystrom's "Rooms and Mazes".

The maze's *nodes* are the cells with odd x and y whose 3x3 neighbourhood is solid. Each connected
component of nodes is carved as one tree, and rooms open into it. A straight road is kept only where
no component can replace it.
"""

from collections import Counter
from collections.abc import Container, Iterator, Sequence
from random import Random

import attrs
import numpy as np
from networkx.utils import UnionFind

from planner.geometry import masks
from planner.geometry.masks import Labels, Mask
from planner.model import Box, Door, Room
from planner.rng import choose_item, shuffle_copy
from planner.rooms.door_sites import DoorSite, list_single_lane_sites
from planner.routing.occupancy import PASSAGE, SOLID, OccupancyGrid, is_strip_clear, mark_road
from planner.routing.road_graph import RoadEdge

# A kept road can split a component, which forces another road to be kept. After this many
# iterations, all roads are kept.
_MAX_ITERATIONS = 5
_MIN_COMPONENT_SIZE = 3
_STRAIGHT_PROBABILITY = 0.45


@attrs.define
class _MazeConnector:
    """A straight passage from a room to a component of the maze."""

    room_index: int
    site: DoorSite
    #: The length in cells, including the door.
    length: int
    #: The component's label, negated so that it can share a union-find with room indices.
    component_id: int

    @property
    def box(self) -> Box:
        """The cells of the passage, including the door."""
        site, lane = self.site, self.site.first_lane
        return Box.from_cells((site.get_cell(lane), site.get_cell(lane, self.length - 1)))


def carve_maze(
    rooms: Sequence[Room],
    edges: Sequence[RoadEdge],
    grid: OccupancyGrid,
    fixed_degree_rooms: Container[int],
    loop_fraction: float,
    rng: Random,
) -> list[Door]:
    """Mark a maze on `grid` that replaces `edges` where it can, and return all doors.

    The rooms whose indices are in `fixed_degree_rooms` keep their roads. Each other room gets an
    extra door with probability `loop_fraction`, if one fits.
    """
    sites = shuffle_copy(
        rng,
        (
            (index, site)
            for index, room in enumerate(rooms)
            if index not in fixed_degree_rooms
            for site in list_single_lane_sites(room, 1)
            if site.first_lane % 2
        ),
    )
    edges = sorted(edges, key=lambda edge: edge.road.length)
    required_edges = [
        edge
        for edge in edges
        if edge.first in fixed_degree_rooms
        or edge.second in fixed_degree_rooms
        or edge.road.length < 2
    ]
    kept_edges: list[RoadEdge] = []
    for iteration in range(_MAX_ITERATIONS + 1):
        kept_edges = kept_edges + required_edges if iteration < _MAX_ITERATIONS else edges
        union_find: UnionFind[int] = UnionFind()
        for edge in kept_edges:
            mark_road(grid, edge.road)
            union_find.union(edge.first, edge.second)
        labels, _ = masks.label_components(masks.erode_square(grid == SOLID, 3)[::2, ::2])
        scratch_grid = grid.copy()
        connectors, loop_connectors = _select_spanning_connectors(
            _iterate_connectors(sites, labels), union_find, scratch_grid
        )
        required_edges = _select_spanning_edges(edges, union_find)
        if not required_edges:
            break

    # A small component is kept only if it has more than one connector.
    connector_counts = Counter(connector.component_id for connector in connectors)
    sizes = np.bincount(labels.ravel())
    connectors = [
        connector
        for connector in connectors
        if connector_counts[connector.component_id] > 1
        or sizes[-connector.component_id] >= _MIN_COMPONENT_SIZE
    ]
    loop_rooms = {index for index in range(len(rooms)) if rng.random() < loop_fraction}
    for connector in loop_connectors:
        if (
            connector.room_index in loop_rooms
            and connector_counts[connector.component_id] > 1
            and _claim_connector(connector, scratch_grid)
        ):
            loop_rooms.remove(connector.room_index)
            connectors.append(connector)
    for connector in connectors:
        connector.box.get_view(grid).fill(PASSAGE)
    nodes = np.isin(labels, [-connector.component_id for connector in connectors])
    grid[_generate_maze_mask(nodes, grid.shape, rng)] = PASSAGE
    doors = [connector.site.create_door(rooms[connector.room_index], 1) for connector in connectors]
    return doors + [door for edge in kept_edges for door in edge.road.doors]


def _iterate_connectors(
    sites: Sequence[tuple[int, DoorSite]], labels: Labels
) -> Iterator[_MazeConnector]:
    """Yield a connector for each (room index, site) in `sites` that faces a node in `labels`."""
    row_count, column_count = labels.shape
    for room_index, site in sites:
        length = 1 + site.wall_coordinate % 2
        x, y = site.get_cell(site.first_lane, length)
        column, row = x // 2, y // 2
        is_inside = 0 <= column < column_count and 0 <= row < row_count
        if is_inside and (label := labels.item(row, column)):
            yield _MazeConnector(room_index, site, length, -label)


def _select_spanning_connectors(
    connectors: Iterator[_MazeConnector], union_find: UnionFind[int], grid: OccupancyGrid
) -> tuple[list[_MazeConnector], list[_MazeConnector]]:
    """Run Kruskal's algorithm. Return the claimed connectors and those that would close a loop."""
    tree_connectors, loop_connectors = [], []
    for connector in connectors:
        if union_find[connector.room_index] == union_find[connector.component_id]:
            loop_connectors.append(connector)
        elif _claim_connector(connector, grid):
            union_find.union(connector.room_index, connector.component_id)
            tree_connectors.append(connector)
    return tree_connectors, loop_connectors


def _select_spanning_edges(edges: Sequence[RoadEdge], union_find: UnionFind[int]) -> list[RoadEdge]:
    """Add `edges` to `union_find` in order, and return those that merged two sets."""
    selected = []
    for edge in edges:
        if union_find[edge.first] != union_find[edge.second]:
            union_find.union(edge.first, edge.second)
            selected.append(edge)
    return selected


def _claim_connector(connector: _MazeConnector, grid: OccupancyGrid) -> bool:
    """Mark `connector` on `grid` if it is unobstructed, and return whether it was."""
    left, top, right, bottom = box = connector.box
    if connector.site.direction.is_horizontal:
        is_clear = is_strip_clear(grid.T, left, right - 1, top, 1)
    else:
        is_clear = is_strip_clear(grid, top, bottom - 1, left, 1)
    if is_clear:
        box.get_view(grid).fill(PASSAGE)
    return is_clear


def _generate_maze_mask(nodes: Mask, shape: tuple[int, ...], rng: Random) -> Mask:
    """Return the cells of a depth-first tree over each component of `nodes`.

    The search is random, with a bias towards continuing straight.
    """
    # The padding keeps every node's neighbours in bounds.
    row_stride = shape[1] + 2
    padded = np.zeros((shape[0] + 2, row_stride), bool)
    padded[2::2, 2::2][: nodes.shape[0], : nodes.shape[1]] = nodes
    node_indices = np.flatnonzero(padded).tolist()
    unvisited, carved_walls = set(node_indices), []
    offsets = 2, -2, 2 * row_stride, -2 * row_stride
    for root in node_indices:
        if root not in unvisited:
            continue
        unvisited.remove(root)
        stack, step = [root], 0
        while stack:
            node = stack[-1]
            if node + step not in unvisited or rng.random() >= _STRAIGHT_PROBABILITY:
                steps = [offset for offset in offsets if node + offset in unvisited]
                if not steps:
                    stack.pop()
                    continue
                step = choose_item(rng, steps)
            unvisited.remove(node + step)
            carved_walls.append(node + step // 2)
            stack.append(node + step)
    padded.ravel()[carved_walls] = True
    return padded[1:-1, 1:-1]
