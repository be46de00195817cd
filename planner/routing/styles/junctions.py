"""Segment branching passages into junction rooms and two-ended roads."""

from collections.abc import Iterable, Sequence

import numpy as np

from planner.geometry import masks
from planner.model import Door, Room, Tile
from planner.model.raster import label_cells_by_owner
from planner.routing.attempt_error import AttemptFailedError
from planner.routing.occupancy import PASSAGE, OccupancyGrid
from planner.routing.road_graph import RoadEdge, RoadGraph, build_road_graph
from planner.segmentation.objects import extract_roads, extract_rooms
from planner.segmentation.partition import FloorPartition, find_junction_cells

# In a passage of at most this many cells, a door could touch the next junction diagonally.
_MAX_SHORT_PASSAGE_SIZE = 4
_ORIGIN = 0, 0


def segment_junctions(
    rooms: Sequence[Room], grid: OccupancyGrid, doors: Iterable[Door]
) -> tuple[list[Room], RoadGraph]:
    """Return `rooms` plus a corridor room for each junction and dead end, and their graph."""
    room_mask = label_cells_by_owner(grid.shape[::-1], [None, *rooms]) > 0
    walkable = room_mask | (grid == PASSAGE)
    tiles = walkable * np.uint8(Tile.ROAD)
    for door in doors:
        door.paint(tiles, Tile.DOOR.value)
    door_mask = tiles == Tile.DOOR.value
    junction_mask = find_junction_cells(walkable, room_mask, np.zeros_like(door_mask), door_mask)
    passage_mask = walkable & ~room_mask & ~junction_mask
    labels, label_count = masks.label_components(passage_mask)
    sizes = masks.count_cells_by_label(labels, label_count, passage_mask)
    door_counts = masks.count_cells_by_label(labels, label_count, door_mask)
    # A short passage from a door to a junction is merged into the junction.
    is_short = (sizes <= _MAX_SHORT_PASSAGE_SIZE) & (door_counts == 1)
    # So is a passage between junctions that could consist only of open doors: in the text
    # rendering, it would be indistinguishable from their floor.
    interior_mask = passage_mask & ~masks.dilate_3x3(junction_mask)
    interior_sizes = masks.count_cells_by_label(labels, label_count, interior_mask)
    is_short |= (interior_sizes <= (sizes > _MAX_SHORT_PASSAGE_SIZE)) & (door_counts == 0)
    junction_mask |= is_short[labels] & passage_mask & ~door_mask
    partition = FloorPartition.from_masks(room_mask | junction_mask, walkable)
    if (partition.room_counts != 2).any():
        raise AttemptFailedError("a passage does not join exactly two rooms")
    # The existing rooms keep their identity and their indices.
    room_by_label = {partition.room_labels.item(room.center[::-1]): room for room in rooms}
    room_by_label |= extract_rooms(partition, room_mask, _ORIGIN, excluded_labels=room_by_label)
    all_rooms = list(room_by_label.values())
    index_by_id = {id(room): index for index, room in enumerate(all_rooms)}
    edges = [
        RoadEdge(index_by_id[id(road.rooms[0])], index_by_id[id(road.rooms[1])], road)
        for road in extract_roads(partition, tiles, door_mask, room_by_label, _ORIGIN)
    ]
    return all_rooms, build_road_graph(all_rooms, range(len(all_rooms)), edges)
