"""The cells that a lake must not cover, so that each room stays connected to all its doors."""

from collections.abc import Sequence

import attrs
import numpy as np
from numpy.typing import NDArray

from planner.geometry import masks
from planner.geometry.cells import get_adjacent_cells, iterate_bfs
from planner.geometry.masks import Mask
from planner.model import Cell, CellSet, DoorKind, Level, Room, Tile
from planner.model.room import CORRIDOR_TAG, replace_room_floor
from planner.queries.hidden_cells import find_hidden_cells

# A smaller component of dry floor is submerged instead of getting a causeway.
_MIN_ISLAND_SIZE = 12


class LakeConstraints:
    """Where a lake may lie in a level. If the lake `is_walkable`, rooms keep their floor."""

    def __init__(self, level: Level, occupied_cells: Sequence[Cell], is_walkable: bool) -> None:
        self._level = level
        self._is_walkable = is_walkable
        self._body_size = level.road_width
        floor, open_doors, built_doors, self._solid_spawns, self._required, protected = np.zeros(
            (6, *level.grid.shape), bool
        )
        for door in level.all_doors:
            door.paint(open_doors if door.kind == DoorKind.OPEN else built_doors, True)
        for room in level.rooms:
            if room.protection:
                room.box.expand(1).get_view(protected).fill(True)
            elif CORRIDOR_TAG not in room.tags:
                room.paint(floor, True)
        marks = np.zeros_like(floor)
        for x, y in (cell for room in level.rooms for _, cell in room.marks):
            marks[y, x] = True
        for x, y in occupied_cells:
            self._required[y, x] = True
        for spawn in level.spawns:
            self._solid_spawns[spawn.cell[::-1]] = spawn.solid
        # Keep an island at each center, so that a submerged room still has usable floor.
        centers = np.zeros_like(floor)
        for x, y in (level.stairs_up, level.stairs_down, *(room.center for room in level.rooms)):
            centers[y, x] = True
        self._required |= masks.dilate_3x3(centers) & floor
        needs_access = open_doors | built_doors | self._solid_spawns | marks
        self._required |= masks.mark_adjacent_cells(needs_access) | marks
        floodable_walls = level.grid == Tile.WALL.value
        for terrain, cells in level.list_patches():
            if terrain.tile is Tile.WALL:
                cells.paint(floodable_walls, False)
        # A built door keeps the wall on its flanks.
        floodable_walls &= ~masks.mark_adjacent_cells(built_doors) & (not is_walkable)
        # A lake in the wall of a hidden room or road would open a line of sight into it.
        hidden = find_hidden_cells(level)
        if hidden.any():
            adjacent_ponds = masks.select_components(
                level.transparent & ~level.walkable, masks.dilate_3x3(hidden)
            )
            floodable_walls &= ~masks.dilate_3x3(hidden | adjacent_ponds)
        interior = masks.pad_array(masks.erode_square(level.build_outline_mask(), 3), 1)
        #: The cells that a lake may cover.
        self.allowed: Mask = (floor & ~self._required | floodable_walls) & ~protected
        self.allowed &= interior[: level.height, : level.width]

    def create_lake_mask(self, flat_indices: NDArray[np.intp]) -> Mask:
        """Return the lake on `flat_indices`, minus causeways and plus submerged islands."""
        lake = np.zeros(self.allowed.shape, bool)
        lake.ravel()[flat_indices] = True
        for room in () if self._is_walkable else self._level.rooms:
            if (room_lake := room.box.get_view(lake))[room.floor].any():
                room_lake[room.floor] = ~self._compute_dry_floor(room, room_lake)[room.floor]
        return lake

    def subtract_lake(self, room: Room, lake: Mask) -> Room:
        """Return `room` without patches, and without the floor under a `create_lake_mask` lake."""
        if not self._is_walkable:
            dry_floor = room.floor & ~room.box.get_view(lake)
            room = replace_room_floor(room, CellSet.from_mask(dry_floor, room.x, room.y))
        return attrs.evolve(room, patches=())

    def _compute_dry_floor(self, room: Room, room_lake: Mask) -> Mask:
        """Return the largest dry component of `room`, with causeways to all required cells.

        Return the entire floor if that cannot be connected. Masks cover the room's bounding box.
        """
        body_size = self._body_size
        solid_spawns = room.box.get_view(self._solid_spawns) & room.floor
        required = room.box.get_view(self._required) & room.floor
        floor = room.floor & ~solid_spawns
        if min(floor.shape) < body_size:
            return room.floor
        positions = masks.erode_square(floor, body_size)
        goals = masks.list_true_cells(positions & ~masks.erode_square(~required, body_size))
        labels, _ = masks.label_components(masks.erode_square(floor & ~room_lake, body_size))
        sizes = np.bincount(labels[labels > 0], minlength=1)
        largest_component = (labels == sizes.argmax()) & (labels > 0)
        connected = set(masks.list_true_cells(largest_component)) or {*goals[:1]}
        goals += masks.list_true_cells((sizes >= _MIN_ISLAND_SIZE)[labels])
        if not connected.issuperset(goals):
            _add_causeways(connected, goals, positions)
        connected_positions = np.zeros_like(positions)
        for x, y in connected:
            connected_positions[y, x] = True
        connected_floor = masks.dilate_square(connected_positions, body_size)
        dry_floor = floor & ~room_lake | connected_floor
        # Also submerge floor where a body fits, but that no body can reach.
        if body_size > 1:
            dry_positions = masks.erode_square(dry_floor, body_size)
            reachable = masks.select_components(dry_positions, connected_positions)
            unreachable_floor = masks.dilate_square(dry_positions & ~reachable, body_size)
            dry_floor &= ~unreachable_floor | masks.dilate_square(reachable, body_size)
        dry_floor = masks.select_components(dry_floor, connected_floor) | solid_spawns
        is_connected = dry_floor[required].all() and (
            not solid_spawns.any() or masks.label_components(dry_floor)[1] == 1
        )
        return dry_floor if is_connected and dry_floor.any() else room.floor


def _add_causeways(connected: set[Cell], goals: Sequence[Cell], positions: Mask) -> None:
    """Add to `connected` a path over `positions` from each reachable goal, nearest goal first."""
    distances = dict(iterate_bfs(sorted(connected), set(masks.list_true_cells(positions))))
    for cell in sorted((goal for goal in goals if goal in distances), key=distances.__getitem__):
        causeway = []
        while cell not in connected:
            causeway.append(cell)
            neighbors = [other for other in get_adjacent_cells(cell) if other in distances]
            cell = min(neighbors, key=lambda other: (other not in connected, distances[other]))
        connected.update(causeway)
