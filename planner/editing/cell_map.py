"""Mutable cell ownership in the area of an edit."""

from collections.abc import Iterable, Sequence, Set

import attrs
import numpy as np

from planner.geometry import masks
from planner.geometry.cells import (
    NO_CELLS,
    collect_adjacent_cells,
    get_adjacent_cells,
    split_components,
)
from planner.model import Box, Cell, CellSet, Door, DoorKind, Room


@attrs.define(eq=False)
class PendingRoom:
    """A room under construction. Its cells are `base` and `added`, without `removed`."""

    base: CellSet = NO_CELLS
    #: The room that `base` is part of. None for a new room.
    source: Room | None = None
    #: Whether a new room is tagged as a corridor.
    is_corridor: bool = False
    #: Whether it is a new corridor that may still merge with others, or be released again.
    is_provisional: bool = False
    added: set[Cell] = attrs.Factory(set)
    removed: set[Cell] = attrs.Factory(set)

    def __contains__(self, cell: Cell) -> bool:
        return cell in self.added or (cell not in self.removed and cell in self.base)

    @property
    def is_new(self) -> bool:
        """Whether this edit created it, so that it may still merge with another new room."""
        return self.source is None

    def compute_cells(self, excluded: Set[Cell] = frozenset()) -> CellSet:
        """Return its cells, without `excluded`."""
        if not (self.added or self.removed or excluded):
            return self.base
        box = Box.from_cells(self.added) if self.added else self.base.box
        box = box.union(self.base.box) if self.base.mask else box
        mask = np.zeros((box.height, box.width), bool)
        attrs.evolve(self.base, x=self.base.x - box.left, y=self.base.y - box.top).paint(mask, True)
        for cells, value in ((self.removed, False), (self.added, True), (excluded, False)):
            for x, y in cells:
                mask[y - box.top, x - box.left] = value
        return CellSet.from_mask(mask, box.left, box.top)

    def count_components_without(self, cells: Set[Cell]) -> int:
        """Return how many 4-connected components remain if it loses `cells`."""
        remainder = self.compute_cells(cells)
        return masks.label_components(remainder.array)[1] if remainder.mask else 0


@attrs.frozen
class DropSides:
    """The cells adjacent to the top door of a drop, before the edit."""

    upper: frozenset[Cell]
    lower: frozenset[Cell]


@attrs.define(eq=False)
class DoorGroup:
    """A connected set of door cells that an edit preserves, with the doors that share them."""

    cells: frozenset[Cell]
    kind: DoorKind
    #: The doors that were on these cells. Empty for a door that this edit adds.
    doors: tuple[Door, ...] = ()
    #: The indices in `level.locks` of the locks on `doors`.
    lock_indices: frozenset[int] = frozenset()
    drop: DropSides | None = None


@attrs.define
class CellMap:
    """Pending rooms, door groups and free cells.

    Every walkable cell adjacent to a free cell or a door group is recorded.
    """

    pending_rooms: list[PendingRoom] = attrs.Factory(list)
    #: The owner of each floor cell adjacent to a free cell or a door group, and possibly of others.
    room_at: dict[Cell, PendingRoom] = attrs.Factory(dict)
    door_groups: list[DoorGroup] = attrs.Factory(list)
    #: Walkable cells with no owner yet.
    free: set[Cell] = attrs.Factory(set)
    #: The free cells that were solid before some edit.
    dug: set[Cell] = attrs.Factory(set)
    #: Floor cells that must stay floor: stairs, keys and template marks.
    anchors: set[Cell] = attrs.Factory(set)
    #: Cells that this edit removed from a room to become doors.
    carved: set[Cell] = attrs.Factory(set)
    #: The cells that `release_cells` has freed since this set was last cleared.
    released: set[Cell] = attrs.Factory(set)
    #: Built door cells that are no longer a built door, so terrain must give their tile.
    demoted: dict[Cell, DoorKind] = attrs.Factory(dict)

    def list_adjacent_rooms(self, cell: Cell) -> list[PendingRoom]:
        """Return the pending room of each neighbor of `cell` that has one."""
        return [
            self.room_at[neighbor]
            for neighbor in get_adjacent_cells(cell)
            if neighbor in self.room_at
        ]

    def add_to_room(self, pending: PendingRoom, cells: Iterable[Cell]) -> None:
        """Move free `cells` to `pending`."""
        for cell in cells:
            self.free.remove(cell)
            pending.added.add(cell)
            self.room_at[cell] = pending

    def create_room(self, cells: Iterable[Cell], **fields: bool) -> PendingRoom:
        """Move free `cells` to a new pending room that is constructed with `fields`."""
        self.pending_rooms.append(pending := PendingRoom(**fields))  # type: ignore[arg-type]
        self.add_to_room(pending, cells)
        return pending

    def create_corridors(self, cells: Set[Cell]) -> None:
        """Create provisional corridors on free `cells`, which must touch only provisional rooms."""
        for component in split_components(cells):
            adjacent_rooms = {
                self.room_at[cell]
                for cell in collect_adjacent_cells(component) & self.room_at.keys()
            }
            for pending in adjacent_rooms:
                component |= pending.added
                self.release_cells(pending, set(pending.added))
            self.create_room(component, is_corridor=True, is_provisional=True)

    def release_cells(self, pending: PendingRoom, cells: Set[Cell]) -> None:
        """Remove `cells` from `pending` and make them free."""
        pending.added -= cells
        pending.removed |= {cell for cell in cells if cell in pending.base}
        self.free |= cells
        self.released |= cells
        for cell in cells:
            self.room_at.pop(cell, None)
        if pending.base.mask:
            self.room_at.update(
                (cell, pending) for cell in collect_adjacent_cells(cells) if cell in pending
            )

    def find_uncarvable_cells(self, pending: PendingRoom, cells: Set[Cell]) -> Set[Cell]:
        """Return the `cells` that `pending` must keep: all of them if it would be split."""
        kept = {cell for cell in cells if cell in self.anchors or cell in self.carved}
        kept.update(*(cells & group.drop.upper for group in self.door_groups if group.drop))
        return kept if kept or pending.count_components_without(cells) == 1 else cells

    def carve_cells(self, pending: PendingRoom, cells: Set[Cell]) -> None:
        """Release `cells` of `pending`, to become open doors."""
        self.release_cells(pending, cells)
        self.carved |= cells

    def merge_door_groups(
        self, door_groups: Sequence[DoorGroup], cells: Set[Cell], kind: DoorKind
    ) -> None:
        """Replace `door_groups` by one group on `cells` with all their doors, locks and drops."""
        drops = [group.drop for group in door_groups if group.drop]
        upper = frozenset[Cell]().union(*(drop.upper for drop in drops))
        lower = frozenset[Cell]().union(*(drop.lower for drop in drops))
        merged = DoorGroup(
            frozenset(cells),
            kind,
            tuple(dict.fromkeys(door for group in door_groups for door in group.doors)),
            frozenset[int]().union(*(group.lock_indices for group in door_groups)),
            DropSides(upper, lower - upper) if drops else None,
        )
        self.door_groups = [
            *(group for group in self.door_groups if group not in door_groups),
            merged,
        ]
        self.free -= cells

    def demote_door_group(self, door_group: DoorGroup) -> None:
        """Remove `door_group`, make its cells free, and keep their tile as terrain."""
        self.door_groups.remove(door_group)
        self.free |= door_group.cells
        if door_group.kind != DoorKind.OPEN:
            self.demoted |= dict.fromkeys(door_group.cells, door_group.kind)
