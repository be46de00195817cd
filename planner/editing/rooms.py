"""Create the rooms that result from an edit."""

from collections import Counter
from collections.abc import Mapping, Set

import attrs

from planner.editing.cell_map import PendingRoom
from planner.editing.scope import EditScope
from planner.model import DOOR_MARK, Box, Cell, CellSet, Room
from planner.model.room import CORRIDOR_TAG, create_room_from_mask, replace_room_floor
from planner.model.terrain import Patch, subtract_cells_from_patches
from planner.model.tiles import is_walkable


class RoomChanges:
    """A `Room` for each pending room of `scope`. `changed_cells` lose their terrain."""

    def __init__(self, scope: EditScope, changed_cells: Set[Cell]) -> None:
        self._dug_cells = scope.newly_dug
        #: The `Room` for each pending room that has cells.
        self.rooms: dict[PendingRoom, Room] = {}
        #: The room that inherits the id of each collected room, or None.
        self.successors: dict[Room, Room | None] = dict.fromkeys(scope.pending_by_room)
        #: Terrain patches that no longer belong to a room.
        self.orphaned_patches: list[Patch] = []
        cells_by_pending = {
            pending: pending.compute_cells() for pending in scope.cell_map.pending_rooms
        }
        cells_by_pending = {
            pending: cells for pending, cells in cells_by_pending.items() if cells.mask
        }
        predecessors = _match_pending_rooms(scope, cells_by_pending)
        for pending, cells in cells_by_pending.items():
            if old := predecessors.get(pending):
                is_split = sum(part in cells_by_pending for part in scope.pending_by_room[old]) > 1
                room = self.successors[old] = self._update_room(old, cells, changed_cells, is_split)
            else:
                room = _create_room(pending, cells)
            self.rooms[pending] = room
        for old, new in self.successors.items():
            if new is None:
                self.orphaned_patches += subtract_cells_from_patches(old.patches, changed_cells)
        # Solid terrain is on no floor, so its room may not have been collected.
        changed_box = Box.from_cells(changed_cells)
        for room in [room for room in scope.level.rooms if room.patches]:
            if (
                any(cells.box.overlaps(changed_box) for _, cells in room.patches)
                and room not in self.successors
            ):
                self.successors[room] = self._update_room(
                    room, room.cells, changed_cells, is_split=False
                )

    def list_added_rooms(self) -> list[Room]:
        """Return the rooms that have no predecessor."""
        successor_ids = set(map(id, self.successors.values()))
        return [room for room in self.rooms.values() if id(room) not in successor_ids]

    def _update_room(
        self, old: Room, cells: CellSet, changed_cells: Set[Cell], is_split: bool
    ) -> Room:
        """Return `old` on `cells`, with the marks and terrain that still apply."""
        has_same_floor = cells is old.cells or (cells.box, cells.mask) == (old.box, old.mask)
        patches: list[Patch] = []
        for terrain, patch in subtract_cells_from_patches(old.patches, changed_cells):
            is_kept = has_same_floor or not (
                is_split or (is_walkable(terrain.tile) and not patch <= cells)
            )
            (patches if is_kept else self.orphaned_patches).append((terrain, patch))
        left, top, right, bottom = cells.box.expand(1)
        marks = tuple(
            (glyph, (x, y))
            for glyph, (x, y) in old.marks
            if ((x, y) in cells) != (glyph == DOOR_MARK)
            and left <= x < right
            and top <= y < bottom
            and (x, y) not in self._dug_cells
        )
        if has_same_floor and (tuple(patches), marks) == (old.patches, old.marks):
            return old
        return attrs.evolve(replace_room_floor(old, cells), marks=marks, patches=tuple(patches))


def _match_pending_rooms(
    scope: EditScope, cells_by_pending: Mapping[PendingRoom, CellSet]
) -> dict[PendingRoom, Room]:
    """Return the old room that each pending room succeeds.

    An old room's successor is its largest part, or else the corridor that overlaps it most.
    """
    predecessors, owner_by_released_cell = {}, dict[Cell, Room]()
    for room, parts in scope.pending_by_room.items():
        if remaining := [part for part in parts if part in cells_by_pending]:
            predecessors[remaining[0]] = room
        elif room.tags == {CORRIDOR_TAG}:
            owner_by_released_cell |= {cell: room for part in parts for cell in part.removed}
    overlaps = Counter(
        (pending, owner_by_released_cell[cell])
        for pending in cells_by_pending
        if pending.is_corridor
        for cell in sorted(pending.added & owner_by_released_cell.keys())
    )
    matched: set[Room] = set()
    for (pending, room), _ in overlaps.most_common():
        if pending not in predecessors and room not in matched:
            predecessors[pending] = room
            matched.add(room)
    return predecessors


def _create_room(pending: PendingRoom, cells: CellSet) -> Room:
    """Return a new room. A smaller part of a split room copies its tags, role and properties."""
    room = create_room_from_mask(cells.array, cells.x, cells.y)
    if old := pending.source:
        return attrs.evolve(
            room,
            tags=old.tags,
            role=old.role,
            properties=old.properties,
            fixed_floor=old.fixed_floor,
        )
    return attrs.evolve(room, tags={CORRIDOR_TAG}) if pending.is_corridor else room
