"""Partition the walkable cells, so that each passage joins exactly two rooms.

Rooms are the connected components of the floor, and passages those of the other walkable cells.
The number of steps is bounded, and the last always succeeds, so it terminates for any map.
"""

from collections.abc import Iterable
from typing import Self

import attrs
import numpy as np

from planner.geometry import masks
from planner.geometry.masks import IntArray, Labels, Mask
from planner.model import Direction
from planner.model.tiles import Grid, Tile, is_door, is_walkable
from planner.segmentation.corridor_rooms import insert_corridor_rooms

# A room of at most this many cells may be absorbed by a branching passage.
_MAX_FRAGMENT_AREA = 2
# Bounds the run time. A passage that still touches three rooms afterwards merges them.
_MAX_ITERATIONS = 32
_NO_ROOM = np.iinfo(np.int32).max


@attrs.frozen
class FloorPartition:
    """Label arrays for the rooms and the passages of a map."""

    room_labels: Labels
    passage_labels: Labels
    #: The flat index of each passage cell.
    passage_cell_indices: IntArray
    #: For each passage cell, the label of the room in each `Direction`, or 0.
    adjacent_rooms: Labels
    #: For each passage label, the number of adjacent rooms, capped at 3.
    room_counts: IntArray

    @classmethod
    def from_masks(cls, floor: Mask, walkable: Mask) -> Self:
        """Label the components of `floor` as rooms and of `walkable & ~floor` as passages."""
        room_labels, _ = masks.label_components(floor)
        passage_labels, passage_count = masks.label_components(passage_mask := walkable & ~floor)
        cell_indices = np.flatnonzero(passage_mask)
        adjacent_rooms = _get_adjacent_rooms(cell_indices, room_labels)
        positions, direction_indices = adjacent_rooms.nonzero()
        contact_passages = passage_labels.ravel()[cell_indices[positions]]
        contact_rooms = adjacent_rooms[positions, direction_indices]
        min_labels = np.full(passage_count + 1, _NO_ROOM, np.int32)
        max_labels = np.zeros(passage_count + 1, np.int32)
        np.minimum.at(min_labels, contact_passages, contact_rooms)
        np.maximum.at(max_labels, contact_passages, contact_rooms)
        room_counts = (max_labels > 0).astype(np.int64) + (min_labels < max_labels)
        is_third_room = contact_rooms != min_labels[contact_passages]
        is_third_room &= contact_rooms != max_labels[contact_passages]
        room_counts[contact_passages[is_third_room]] = 3
        room_counts[0] = 2
        return cls(room_labels, passage_labels, cell_indices, adjacent_rooms, room_counts)

    def select_passages(self, is_selected: Mask) -> Mask:
        """Return the cells of the passages whose entry in `is_selected` is true."""
        selected = np.zeros(self.passage_labels.shape, bool)
        labels = self.passage_labels.ravel()[self.passage_cell_indices]
        selected.ravel()[self.passage_cell_indices] = is_selected[labels]
        return selected


@attrs.frozen
class FloorSegmentation(FloorPartition):
    """A partition in which each passage joins exactly two rooms."""

    #: The chamber cells that remain. A room with none of them is a corridor room.
    chambers: Mask
    #: The cells of passages that separated no rooms, and so became floor.
    absorbed: Mask


def segment_floor(
    tiles: Grid, chambers: Mask, anchors: Mask, door_mask: Mask, corridor_floor: Mask | None = None
) -> FloorSegmentation:
    """Assign each walkable cell to a room or a passage.

    Chambers stay separate, unless one is too small to provide the cells for its doors.

    Args:
        tiles: The map.
        chambers: The floor of the rooms that are not corridors.
        anchors: The cells of stairs and keys, which must lie in rooms.
        door_mask: Cells that stay out of rooms where possible: the built doors, and any open ones
            that hold a lock or a drop.
        corridor_floor: Cells for corridor rooms, in addition to those of `find_junction_cells`.
    """
    walkable = is_walkable(tiles)
    floor = chambers | find_junction_cells(walkable, chambers, anchors, door_mask)
    if corridor_floor is not None:
        floor |= corridor_floor
    if door_mask.any():
        floor |= _find_door_recesses(tiles, floor, door_mask)
        floor |= _find_room_cells_for_isolated_doors(walkable, floor, is_door(tiles))
    if (connectors := _find_connectors(chambers, floor & ~chambers)).any():
        anchored = masks.select_components(connectors, anchors)
        floor, chambers = insert_corridor_rooms(floor & ~connectors, chambers, anchored, anchors)
    partition = FloorPartition.from_masks(floor, walkable)
    absorbed = partition.select_passages(partition.room_counts < 2)
    if partition.room_counts.max() > 2:
        partition = _shorten_branching_passages(partition, walkable, anchors, door_mask)
        partition, chambers = _convert_branching_passages(partition, chambers, anchors, door_mask)
    if (is_redundant := partition.room_counts < 2).any():
        partition = FloorPartition.from_masks(
            (partition.room_labels > 0) | partition.select_passages(is_redundant), walkable
        )
    return FloorSegmentation(
        **attrs.asdict(partition, recurse=False), chambers=chambers, absorbed=absorbed
    )


def _find_connectors(floor: Mask, cells: Mask) -> Mask:
    """Return the components of `cells` that would connect two components of `floor`."""
    if not (cells.any() and (cells & masks.mark_adjacent_cells(floor)).any()):
        return np.zeros_like(cells)
    partition = FloorPartition.from_masks(floor, floor | cells)
    return partition.select_passages(partition.room_counts > 1)


def _shorten_branching_passages(
    partition: FloorPartition, walkable: Mask, anchors: Mask, door_mask: Mask
) -> FloorPartition:
    """Reduce the passages that touch three rooms, as far as no chamber has to shrink."""
    partition = FloorPartition.from_masks(
        (partition.room_labels > 0) & ~_find_fragments(partition, anchors), walkable
    )
    for find_cells in (_find_interior_cells, _find_branch_cells):
        if (branching := partition.select_passages(partition.room_counts > 2)).any():
            floor = partition.room_labels > 0
            cells = branching & find_cells(partition, door_mask)
            partition = FloorPartition.from_masks(
                floor | (cells & ~_find_connectors(floor, cells)), walkable
            )
    return partition


def _convert_branching_passages(
    partition: FloorPartition, chambers: Mask, anchors: Mask, door_mask: Mask
) -> tuple[FloorPartition, Mask]:
    """Turn each passage that touches three rooms into a corridor room. Also return `chambers`.

    A new open door can touch another passage or split its room, so this iterates. Converting that
    passage shrinks the next chamber, and converting the new door shrinks the same chamber again.
    The iterations alternate between the two, so that neither repeats along a chain.
    """
    floor = initial_floor = partition.room_labels > 0
    walkable = floor | (partition.passage_labels > 0)
    for iteration in range(_MAX_ITERATIONS):
        if partition.room_counts.max() <= 2:
            return partition, chambers
        beside_chamber = masks.mark_adjacent_cells(masks.select_components(floor, chambers))
        candidates = [
            ~(beside_chamber | door_mask),
            initial_floor if iteration % 2 else ~initial_floor,
        ]
        if iteration == 0:
            # Usually the smallest change that suffices.
            candidates.insert(1, _find_shared_cells(partition))
        cells = _select_first_nonempty(partition, candidates)
        floor, chambers = insert_corridor_rooms(floor, chambers, cells, anchors)
        partition = FloorPartition.from_masks(floor, walkable)
    branching = partition.select_passages(partition.room_counts > 2)
    return FloorPartition.from_masks(floor | branching, walkable), chambers


def _select_first_nonempty(partition: FloorPartition, candidates: Iterable[Mask]) -> Mask:
    """Return each branching passage's cells in the first of `candidates` with any, or else all."""
    pending = partition.select_passages(partition.room_counts > 2)
    selected = np.zeros_like(pending)
    for candidate in candidates:
        cells = pending & candidate
        selected |= cells
        cell_counts = masks.count_cells_by_label(
            partition.passage_labels, len(partition.room_counts) - 1, cells
        )
        pending &= partition.select_passages(cell_counts == 0)
    return selected | pending


def _find_fragments(partition: FloorPartition, anchors: Mask) -> Mask:
    """Return the rooms up to `_MAX_FRAGMENT_AREA` beside a passage that touches three rooms."""
    room_labels = partition.room_labels
    contacts = masks.mark_adjacent_cells(partition.select_passages(partition.room_counts > 2))
    is_fragment = np.bincount(room_labels.ravel()) <= _MAX_FRAGMENT_AREA
    is_fragment &= masks.count_cells_by_label(room_labels, len(is_fragment) - 1, contacts) > 0
    is_fragment[room_labels[anchors]] = is_fragment[0] = False
    fragments: Mask = is_fragment[room_labels]
    return fragments


def _find_interior_cells(partition: FloorPartition, door_mask: Mask) -> Mask:
    """Return the cells that touch no room and are not in `door_mask`."""
    return ~(masks.mark_adjacent_cells(partition.room_labels > 0) | door_mask)


def _find_branch_cells(partition: FloorPartition, _door_mask: Mask) -> Mask:
    """Return the cells where a passage branches off into one room, which can absorb them."""
    cells = masks.count_neighbors_4(partition.passage_labels > 0) > 1
    cells.ravel()[partition.passage_cell_indices] &= _has_one_adjacent_room(
        partition.adjacent_rooms
    )
    return cells


def _find_shared_cells(partition: FloorPartition) -> Mask:
    """Return the passage cells that touch several rooms."""
    cells = np.zeros(partition.room_labels.shape, bool)
    adjacent_rooms = partition.adjacent_rooms
    is_shared = adjacent_rooms.any(axis=1) & ~_has_one_adjacent_room(adjacent_rooms)
    cells.ravel()[partition.passage_cell_indices] = is_shared
    return cells


def find_junction_cells(walkable: Mask, chambers: Mask, anchors: Mask, door_mask: Mask) -> Mask:
    """Return the forks, dead ends and anchors in narrow passages, with their adjacent cells::

          ,
          .
    ,,,,,...,,,,..
    """
    wide = masks.open_square(walkable, 2)
    narrow = walkable & ~chambers & ~wide
    exit_counts = masks.count_neighbors_4(walkable)
    # The rough edge of a wide tunnel is neither a fork nor a dead end.
    candidates = narrow & ~masks.dilate_3x3(masks.open_square(walkable & ~chambers, 2))
    dead_ends = candidates & (exit_counts < 2)
    forks = (candidates & ~door_mask & (exit_counts > 2)) | (anchors & walkable & ~chambers)
    if not (seeds := dead_ends | forks).any():
        return seeds
    # The last cell before a chamber is kept for a door, unless it leads only into a niche.
    branch_cells = masks.mark_adjacent_cells(dead_ends) | (
        masks.mark_adjacent_cells(forks) & ~masks.mark_adjacent_cells(chambers)
    )
    junction_cells = seeds | (branch_cells & narrow & ~door_mask)
    # Merge two junctions that meet at a bend, because they would touch diagonally.
    has_horizontal_neighbor = junction_cells[1:-1, :-2] | junction_cells[1:-1, 2:]
    bends = has_horizontal_neighbor & (junction_cells[:-2, 1:-1] | junction_cells[2:, 1:-1])
    junction_cells[1:-1, 1:-1] |= bends & (narrow & ~door_mask)[1:-1, 1:-1]
    return junction_cells


def _find_door_recesses(tiles: Grid, floor: Mask, door_mask: Mask) -> Mask:
    """Return the isolated cells adjacent to a door and to one room, which absorbs them."""
    walkable = is_walkable(tiles)
    unassigned = walkable & ~floor & ~door_mask
    recesses = (
        unassigned
        & (tiles != Tile.ROAD.value)
        & masks.mark_adjacent_cells(door_mask)
        & ~masks.mark_adjacent_cells(unassigned)
    )
    if recesses.any():
        # Exclude an opening from a third room into a door that already has a room and a road.
        connected_doors = (
            door_mask
            & masks.mark_adjacent_cells(floor)
            & (masks.count_neighbors_4(walkable & ~floor) > 1)
        )
        recesses &= masks.open_square(walkable, 2) | ~masks.mark_adjacent_cells(connected_doors)
    if len(cell_indices := np.flatnonzero(recesses)):
        recesses.ravel()[cell_indices] = _has_one_adjacent_room(
            _get_adjacent_rooms(cell_indices, masks.label_components(floor)[0])
        )
    return recesses


def _find_room_cells_for_isolated_doors(walkable: Mask, floor: Mask, door_mask: Mask) -> Mask:
    """Return the cell north or west of each door with no adjacent floor. A door needs a room."""
    isolated_doors = door_mask & ~floor & ~masks.mark_adjacent_cells(floor)
    room_cells = np.zeros_like(floor)
    room_cells[:-1] = isolated_doors[1:]
    room_cells[:, :-1] |= isolated_doors[:, 1:]
    return room_cells & walkable & ~door_mask


def _get_adjacent_rooms(cell_indices: IntArray, room_labels: Labels) -> Labels:
    """Return the room label in each `Direction` from each of the flat `cell_indices`."""
    offsets = [
        dy * room_labels.shape[1] + dx for dx, dy in (direction.delta for direction in Direction)
    ]
    adjacent_rooms: Labels = room_labels.ravel()[cell_indices[:, None] + offsets]
    return adjacent_rooms


def _has_one_adjacent_room(adjacent_rooms: Labels) -> Mask:
    """Return whether each row of `adjacent_rooms` has exactly one distinct nonzero label."""
    min_labels = np.where(adjacent_rooms, adjacent_rooms, _NO_ROOM).min(axis=1)
    has_one_room: Mask = min_labels == adjacent_rooms.max(axis=1)
    return has_one_room
