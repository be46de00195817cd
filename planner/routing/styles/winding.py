"""Replace straight roads with curves, and roads at caves with tunnels of varying width."""

from collections.abc import Container, Sequence
from random import Random

import attrs
import numpy as np

from planner.geometry import masks
from planner.geometry.masks import Labels, Mask
from planner.model import Box, Cell, CellSet, Road, Room
from planner.model.raster import label_cells_by_owner
from planner.model.road import attach_road
from planner.model.room import replace_room_floor
from planner.routing.occupancy import mark_road
from planner.routing.road_graph import RoadEdge
from planner.routing.styles.curves import trace_curved_path
from planner.routing.styles.tunnels import CarvedRoad, TunnelCarver

# How far a curve may extend beyond the bounding box of its road.
_WINDOW_MARGIN = 5
# The labels of cells that are not room floor. A room's label is its index plus 1.
_SOLID, _BLOCKED = 0, -1


def curve_roads(
    rooms: Sequence[Room],
    edges: Sequence[RoadEdge],
    size: tuple[int, int],
    outline: Mask | None,
    *,
    carve_tunnels: bool,
    curve_all: bool,
    frozen_rooms: Container[int],
    rng: Random,
) -> tuple[list[Room], list[RoadEdge]]:
    """Return `rooms` and `edges`, in the same order, with reshaped roads.

    With `carve_tunnels`, each road at a non-rectangular room becomes a tunnel, and its rooms may
    grow towards a neck, unless either is in `frozen_rooms`.
    With `curve_all`, the other roads are curved too.
    """
    # The blocked padding preserves the map's border like any other wall.
    padded_labels = np.full((size[1] + 2, size[0] + 2), _BLOCKED, np.int32)
    padded_box = Box(-1, -1, size[0] + 1, size[1] + 1)
    labels = padded_labels[1:-1, 1:-1]
    labels[:] = label_cells_by_owner(size, [None, *rooms])
    if outline is not None:
        labels[~outline] = _BLOCKED
    for room in rooms:
        for _, cells in room.patches:
            off_floor = cells.array & ~(cells.box.get_view(labels) > 0)
            CellSet.from_mask(off_floor, cells.x, cells.y).paint(labels, _BLOCKED)
    for edge in edges:
        mark_road(labels, edge.road, _BLOCKED)
    grown_boxes: dict[int, Box] = {}
    roads = []
    for edge in edges:
        road = edge.road
        is_tunnel = carve_tunnels and not all(room.is_rect for room in road.rooms)
        if is_tunnel or curve_all:
            mark_road(labels, road, _SOLID)
            box = road.box.expand(_WINDOW_MARGIN).intersection(padded_box)
            window = padded_labels[box.top + 1 : box.bottom + 1, box.left + 1 : box.right + 1]
            allows_neck = edge.first not in frozen_rooms and edge.second not in frozen_rooms
            carved = _curve_road(edge, window, box, is_tunnel, allows_neck, rng)
            for index, floor in zip((edge.first, edge.second), carved.floors):
                window[floor] = index + 1
                grown_boxes[index] = box.union(grown_boxes.get(index, rooms[index].box))
            road = carved.road
            mark_road(labels, road, _BLOCKED)
        roads.append(road)
    new_rooms = list(rooms)
    for index, box in grown_boxes.items():
        floor = box.get_view(labels) == index + 1
        cells = CellSet.from_mask(floor, max(box.left, 0), max(box.top, 0))
        new_rooms[index] = replace_room_floor(rooms[index], cells)
    return new_rooms, [_rebuild_edge(edge, road, new_rooms) for edge, road in zip(edges, roads)]


def _curve_road(
    edge: RoadEdge, window: Labels, box: Box, is_tunnel: bool, allows_neck: bool, rng: Random
) -> CarvedRoad:
    """Return the road of `edge`, curved inside `box`. `window` holds the labels of `box`."""
    road, width = edge.road, edge.road.doors[0].width
    solid = window == _SOLID
    free = masks.erode_square(solid, width + 2)
    row_count, column_count = free.shape

    def is_free(cell: Cell) -> bool:
        x, y = cell[0] - box.left - 1, cell[1] - box.top - 1
        return 0 <= x < column_count and 0 <= y < row_count and free.item(y, x)

    path = trace_curved_path(road, is_free, rng)
    if is_tunnel:
        floors = window == edge.first + 1, window == edge.second + 1
        if tunnel := TunnelCarver(road, box, solid, floors).carve_tunnel(path, allows_neck, rng):
            return tunnel
    cells = dict.fromkeys(
        cell for position in path for cell in Box.from_cell(position, width, width).list_cells()
    )
    return CarvedRoad(Road(road.doors, shape=tuple(cells)) if cells else road)


def _rebuild_edge(edge: RoadEdge, road: Road, rooms: Sequence[Room]) -> RoadEdge:
    """Return `edge` with the cells of `road`, attached to the objects in `rooms`."""
    road = attrs.evolve(road, one_way=edge.road.one_way, properties=edge.road.properties)
    return RoadEdge(
        edge.first, edge.second, attach_road(road, rooms[edge.first], rooms[edge.second])
    )
