"""Create the `Room` and `Road` objects for a `FloorPartition`."""

import itertools
from collections.abc import Container, Mapping, Sequence

import attrs
import numpy as np

from planner.geometry import masks
from planner.geometry.masks import Mask
from planner.model import Cell, Direction, Door, DoorKind, Road, Room, Tile
from planner.model.room import CORRIDOR_TAG
from planner.model.tiles import Grid
from planner.segmentation.irregular_passages import split_passage
from planner.segmentation.partition import FloorPartition

_CORRIDOR_TAGS = frozenset({CORRIDOR_TAG})
_DOOR_KIND_BY_TILE_VALUE = {Tile.DOOR.value: DoorKind.DOOR, Tile.SECRET_DOOR.value: DoorKind.SECRET}
# The direction of a door whose room is on its north, east, south or west side.
_DOOR_DIRECTIONS = [direction.opposite for direction in Direction]


def extract_rooms(
    partition: FloorPartition, chambers: Mask, origin: Cell, excluded_labels: Container[int] = ()
) -> dict[int, Room]:
    """Return the rooms of `partition` by label. One with no cell in `chambers` is a corridor room.

    `origin` is the map cell at index [0, 0] of the arrays.
    """
    from scipy.ndimage import find_objects

    rooms, slices = {}, find_objects(partition.room_labels)
    chamber_areas = masks.count_cells_by_label(
        partition.room_labels, len(slices), chambers
    ).tolist()
    for label, (rows, columns) in enumerate(slices, 1):
        if label in excluded_labels:
            continue
        floor = partition.room_labels[rows, columns] == label
        height, width = floor.shape
        fields = origin[0] + columns.start, origin[1] + rows.start, width, height, floor.tobytes()
        rooms[label] = Room(*fields) if chamber_areas[label] else Room(*fields, tags=_CORRIDOR_TAGS)
    return rooms


def extract_roads(
    partition: FloorPartition, tiles: Grid, door_mask: Mask, rooms: Mapping[int, Room], origin: Cell
) -> list[Road]:
    """Return a road for each passage of `partition`. Its doors are the cells that touch its rooms.

    `door_mask` is as in `segment_floor`. `rooms` and `origin` are as in `extract_rooms`.
    """
    if not len(partition.passage_cell_indices):
        return []
    touches_room = np.zeros(tiles.shape, bool)
    touches_room.ravel()[partition.passage_cell_indices] = partition.adjacent_rooms.any(axis=1)
    # Where a passage turns immediately, an open door also covers the cell diagonal to the room.
    is_near_room = (partition.passage_labels > 0) & masks.dilate_3x3(partition.room_labels > 0)
    touches_room |= is_near_room & masks.mark_adjacent_cells(touches_room & ~door_mask)
    end_labels, end_count = masks.label_components(touches_room)
    middle_labels, _ = masks.label_components((partition.passage_labels > 0) & ~touches_room)
    end_by_cell = end_labels.ravel()[partition.passage_cell_indices]
    middle_by_cell = middle_labels.ravel()[partition.passage_cell_indices]
    segment_by_cell = np.where(end_by_cell, end_by_cell, end_count + middle_by_cell)
    passage_by_cell = partition.passage_labels.ravel()[partition.passage_cell_indices]
    order = np.lexsort((segment_by_cell, passage_by_cell))
    segment_starts = [0, *(np.flatnonzero(np.diff(segment_by_cell[order])) + 1).tolist()]
    segments = map(range, segment_starts, [*segment_starts[1:], len(order)])
    extractor = _RoadExtractor(partition, order, tiles, door_mask, rooms, origin)
    segments_by_passage = itertools.groupby(
        zip(passage_by_cell[order[segment_starts]].tolist(), segments), lambda entry: entry[0]
    )
    return [
        extractor.create_road([segment for _, segment in group]) for _, group in segments_by_passage
    ]


class _RoadExtractor:
    """Creates roads from the passage cells, sorted by passage and then by segment.

    A *segment* is a connected end or middle of a passage, stored as a `range` of indices.
    """

    def __init__(
        self,
        partition: FloorPartition,
        order: masks.IntArray,
        tiles: Grid,
        door_mask: Mask,
        rooms: Mapping[int, Room],
        origin: Cell,
    ) -> None:
        flat_indices = partition.passage_cell_indices[order]
        ys, xs = np.divmod(flat_indices, tiles.shape[1])
        self._cells: list[Cell] = list(zip((xs + origin[0]).tolist(), (ys + origin[1]).tolist()))
        self._tiles: bytes = tiles.ravel()[flat_indices].tobytes()
        self._is_door_cell: bytes = door_mask.ravel()[flat_indices].tobytes()
        # Four room labels per cell, one for each `Direction`.
        self._adjacent_rooms: list[int] = partition.adjacent_rooms[order].ravel().tolist()
        self._rooms = rooms

    def create_road(self, segments: Sequence[range]) -> Road:
        """Return the road for one passage. `segments` lists its ends before its middles."""
        adjacent_rooms = [self._list_adjacent_rooms(segment) for segment in segments]
        if len(segments) == 3 and list(map(len, adjacent_rooms)) == [1, 1, 0]:
            first, second, middle = segments
            doors = (
                self._create_door(first, adjacent_rooms[0][0]),
                self._create_door(second, adjacent_rooms[1][0]),
            )
            # At a tight bend the two doors would touch diagonally.
            if len(middle) > 1 or not _are_touching(*doors):
                return Road(doors, shape=tuple(self._cells[middle.start : middle.stop]))
        first_label, second_label = sorted({label for labels in adjacent_rooms for label in labels})
        passage = range(segments[0].start, segments[-1].stop)
        contacts = [
            [index for index in passage if label in self._adjacent_rooms[4 * index : 4 * index + 4]]
            for label in (first_label, second_label)
        ]
        if len(segments) == 1:
            doors = (
                self._create_door(contacts[0], first_label),
                self._create_door(contacts[1], second_label),
            )
            if sum(map(len, contacts)) == len(passage) and _are_back_to_back(*doors):
                return Road(doors)
        if 1 in self._is_door_cell[passage.start : passage.stop] and (
            road := self._create_irregular_road(passage, contacts, first_label, second_label)
        ):
            return road
        # Fallback: any connected set of cells can be a door that both rooms share.
        return Road(
            (self._create_door(passage, first_label), self._create_door(passage, second_label))
        )

    def _create_irregular_road(
        self, passage: range, contacts: list[list[int]], first_label: int, second_label: int
    ) -> Road | None:
        """Return a road with minimal doors, so that a door tile is not absorbed by an open door."""
        index_by_cell = {self._cells[index]: index for index in passage}
        first_contact, second_contact = (
            {self._cells[index] for index in contact} for contact in contacts
        )
        if parts := split_passage(set(index_by_cell), first_contact, second_contact):
            first_cells, road_cells, second_cells = parts
        elif parts := split_passage(set(index_by_cell), second_contact, first_contact):
            second_cells, road_cells, first_cells = parts
        else:
            return None
        first_door, second_door = (
            self._create_door(sorted(map(index_by_cell.__getitem__, cells)), label)
            for cells, label in ((first_cells, first_label), (second_cells, second_label))
        )
        # An explicit shape keeps the doors from being read as the ends of a straight road.
        return Road.from_cells(
            (first_door, attrs.evolve(second_door, shape=second_door.cells)), road_cells
        )

    def _list_adjacent_rooms(self, segment: range) -> list[int]:
        return [
            label
            for label in set(self._adjacent_rooms[4 * segment.start : 4 * segment.stop])
            if label
        ]

    def _create_door(self, indices: Sequence[int], room_label: int) -> Door:
        """Return a door of the room `room_label` on the cells at `indices`."""
        tiles = {self._tiles[index] for index in indices}
        # A built door paints all its cells with one tile, so mixed tiles need an open door.
        kind = DoorKind.OPEN
        if len(tiles) == 1:
            kind = _DOOR_KIND_BY_TILE_VALUE.get(tiles.pop(), DoorKind.OPEN)
        room, adjacent_rooms = self._rooms[room_label], self._adjacent_rooms
        if len(indices) == 1:
            side = adjacent_rooms.index(room_label, 4 * indices[0]) % 4
            return Door(room, _DOOR_DIRECTIONS[side], self._cells[indices[0]], 1, kind)
        side = max(
            range(4),
            key=lambda side: sum(
                adjacent_rooms[4 * index + side] == room_label for index in indices
            ),
        )
        cells = [self._cells[index] for index in indices]
        return Door.from_cells(room, _DOOR_DIRECTIONS[side], cells, kind)


def _are_back_to_back(first: Door, second: Door) -> bool:
    """Return whether two straight doors face each other with no cell between them."""
    is_straight = first.direction is second.direction.opposite and not (first.shape or second.shape)
    return is_straight and first.box(ahead=1) == second.box()


def _are_touching(first: Door, second: Door) -> bool:
    """Return whether two doors overlap or are adjacent, including diagonally."""
    return any(max(abs(x - u), abs(y - v)) < 2 for x, y in first.cells for u, v in second.cells)
