"""Collect the objects that an edit affects, and break them down into a `CellMap`."""

from collections.abc import Iterable, Iterator, Mapping, Set

import attrs

from planner.editing.cell_map import CellMap, DoorGroup, DropSides, PendingRoom
from planner.geometry import masks
from planner.geometry.cells import collect_adjacent_cells, iterate_bfs, split_components
from planner.model import DOOR_MARK, Box, Cell, CellSet, Door, DoorKind, Level, Road, Room, Tile
from planner.model.door import DOOR_KIND_BY_TILE
from planner.model.room import CORRIDOR_TAG
from planner.model.tiles import is_walkable

# Limits the cells of earlier edits that one edit reassigns, both per component and in total.
_MAX_RELEASED_CELLS = 400
_MAX_FRAGMENT_CELLS = 8
# Where doors of different kinds share their cells, the last of these gives the tile.
_KINDS_BY_PRIORITY = DoorKind.OPEN, DoorKind.DOOR, DoorKind.SECRET


class EditScope:
    """The part of `level` that `tiles` affects, with `tiles` applied to `cell_map`.

    Args:
        level: The level before the edit.
        tiles: The new tile of each changed cell.
        anchors: The cells that must be floor afterwards. Those outside a room are among `tiles`.
        extra_cells: Additional cells whose neighbors are collected.
    """

    def __init__(
        self, level: Level, tiles: Mapping[Cell, Tile], anchors: Set[Cell], extra_cells: Set[Cell]
    ) -> None:
        self.level, self._tiles = level, tiles
        self.cell_map = CellMap(anchors=set(anchors))
        #: The remaining components of each collected room, largest first.
        self.pending_by_room: dict[Room, list[PendingRoom]] = {}
        #: The collected roads, each with its cells and those of its doors.
        self.roads: dict[Road, set[Cell]] = {}
        self.unpaired_doors: list[Door] = []
        #: Every cell whose owner was looked up.
        self.visited: set[Cell] = set()
        #: The changed cells that were solid.
        self.newly_dug = {cell for cell, tile in tiles.items() if is_walkable(tile)}
        #: Cells of earlier edits in components that are too large to reassign.
        self.frozen: set[Cell] = set()
        #: Cells that an earlier edit carved or filled, and that their room or door owns again.
        self.restored: set[Cell] = set()
        self._solid = tiles.keys() - self.newly_dug
        self._door_kinds = {
            cell: DOOR_KIND_BY_TILE[tile]
            for cell, tile in tiles.items()
            if tile in DOOR_KIND_BY_TILE and cell not in anchors
        }
        self._road_bounds = list(map(_compute_bounds, level.roads))
        self._released_count = 0
        self._examined_cells: set[Cell] = set()

        cells = tiles.keys() | extra_cells
        while frontier := (cells | collect_adjacent_cells(cells)) - self.visited:
            self.visited |= frontier
            cells = self._collect_rooms(frontier) | self._collect_passages(frontier)
        self._create_door_groups()
        self._restore_carved_cells()
        self._release_fragments()
        cell_map = self.cell_map
        # A cell that is dug as road is never part of a chamber.
        self.newly_dug = {cell for cell in self.newly_dug if tiles[cell] is not Tile.ROAD}
        cell_map.dug = cell_map.free & level.edited_cells.dug | cell_map.free & self.newly_dug

    def _collect_rooms(self, frontier: set[Cell]) -> set[Cell]:
        """Record the floor cells of `frontier`. Return the cells whose neighbors are needed."""
        left, top, right, bottom = Box.from_cells(frontier)
        required_cells: set[Cell] = set()
        for room in self.level.rooms:
            x, y = room.x, room.y
            if x >= right or y >= bottom or x + room.width <= left or y + room.height <= top:
                continue
            if not (room_cells := _intersect_cells(frontier, room.cells)):
                continue
            self.newly_dug -= room_cells
            if room not in self.pending_by_room:
                self.pending_by_room[room] = pending_rooms = self._split_room(room, room_cells)
                self.cell_map.pending_rooms += pending_rooms
                self.cell_map.anchors.update(
                    cell for glyph, cell in room.marks if glyph != DOOR_MARK
                )
                if len(pending_rooms) != 1:
                    # Any of its doors may now be at another part, or at several.
                    doors = (door for door in self.level.all_doors if door.room == room)
                    required_cells.update(cell for door in doors for cell in door.cells)
            for pending in self.pending_by_room[room]:
                self.cell_map.room_at.update(
                    (cell, pending) for cell in room_cells if cell in pending
                )
                required_cells |= self._release_edited_cells(pending, room_cells)
        return required_cells

    def _split_room(self, room: Room, cells: Set[Cell]) -> list[PendingRoom]:
        """Return the components of `room` without its filled or door `cells`, largest first."""
        removed_cells = {cell for cell in cells if cell in self._solid or cell in self._door_kinds}
        if not removed_cells:
            return [PendingRoom(room.cells, room)]
        if not (remainder := PendingRoom(room.cells).compute_cells(removed_cells)).mask:
            return []
        labels, component_count = masks.label_components(remainder.array)
        if component_count == 1:
            return [PendingRoom(remainder, room)]
        from scipy.ndimage import find_objects

        components = [
            CellSet.from_mask(
                labels[ys, xs] == label, remainder.x + xs.start, remainder.y + ys.start
            )
            for label, (ys, xs) in enumerate(find_objects(labels), 1)
        ]
        return [PendingRoom(base, room) for base in sorted(components, key=len, reverse=True)]

    def _release_edited_cells(self, pending: PendingRoom, cells: Set[Cell]) -> set[Cell]:
        """Release each component of `pending` at `cells` that an earlier edit assigned."""
        edited, released = self.level.edited_cells, set[Cell]()
        for cell in sorted(cell for cell in cells if cell in edited):
            if cell in self._examined_cells or cell not in pending:
                continue
            component = {
                member for member, _ in iterate_bfs([cell], _EditedRoomCells(pending, self.level))
            }
            self._examined_cells |= component
            if len(component) > _MAX_RELEASED_CELLS:
                self.frozen |= component
            elif self._released_count <= _MAX_RELEASED_CELLS and self._can_release(
                pending, component
            ):
                self._released_count += len(component)
                self.cell_map.release_cells(pending, component)
                released |= component
        return released

    def _can_release(self, pending: PendingRoom, cells: Set[Cell]) -> bool:
        if not self.cell_map.anchors.isdisjoint(cells):
            return False
        if len(cells) + len(pending.removed) < len(pending.base):
            return pending.count_components_without(cells) == 1
        room = pending.source
        assert room is not None
        return (
            room.name is None and room.tags == {CORRIDOR_TAG} and not (room.properties or room.role)
        )

    def _collect_passages(self, frontier: set[Cell]) -> set[Cell]:
        """Collect the roads and unpaired doors on `frontier`, and return their cells."""
        left, top, right, bottom = Box.from_cells(frontier)
        collected: set[Cell] = set()
        for road, (x1, y1, x2, y2) in zip(self.level.roads, self._road_bounds):
            if x1 >= right or y1 >= bottom or x2 <= left or y2 <= top:
                continue
            first, second = road.doors
            cells = {*first.cells, *(road.shape or road.cells), *second.cells}
            if not frontier.isdisjoint(cells) and road not in self.roads:
                self.roads[road] = cells
                collected |= cells
        for door in self.level.unpaired_doors:
            if not frontier.isdisjoint(door.cells) and door not in self.unpaired_doors:
                self.unpaired_doors.append(door)
                collected.update(door.cells)
        self.newly_dug -= collected
        self.cell_map.free |= collected
        return collected

    def _create_door_groups(self) -> None:
        """Move the cells of old and new doors from `free` to door groups."""
        cell_map = self.cell_map
        doors_by_cells: dict[frozenset[Cell], list[Door]] = {}
        for door in [door for road in self.roads for door in road.doors] + self.unpaired_doors:
            doors_by_cells.setdefault(frozenset(door.cells), []).append(door)
        old_cells = cell_map.free.copy()
        cell_map.free |= self.newly_dug | self._door_kinds.keys()
        cell_map.free -= self._solid
        for cells, doors in doors_by_cells.items():
            lock_indices = frozenset(
                index
                for index, lock in enumerate(self.level.locks)
                if any(map(doors.__contains__, lock.doors))
            )
            kind = DoorKind(max((door.kind for door in doors), key=_KINDS_BY_PRIORITY.index))
            drop = self._find_drop(doors, old_cells)
            group = DoorGroup(cells, kind, tuple(doors), lock_indices, drop)
            if not self._can_reassign(group):
                cell_map.door_groups += self._apply_tiles(group)
        for group in cell_map.door_groups:
            cell_map.free -= group.cells
        for cells in sorted(self.level.edited_cells.filled_doors, key=min):
            if not cells.isdisjoint(cell_map.free):
                self._restore_door(cells)
        for kind in DOOR_KIND_BY_TILE.values():
            kind_cells = {cell for cell, cell_kind in self._door_kinds.items() if cell_kind == kind}
            new_door_cells = kind_cells & cell_map.free
            cell_map.door_groups += [
                DoorGroup(frozenset(cells), kind) for cells in split_components(new_door_cells)
            ]
            cell_map.free -= new_door_cells

    def _can_reassign(self, door_group: DoorGroup) -> bool:
        """Return whether `door_group` is a plain opening from an edit, or inside a dug area."""
        if door_group.kind != DoorKind.OPEN or door_group.lock_indices or door_group.drop:
            return False
        if all(cell in self.level.edited_cells for cell in door_group.cells):
            return True
        is_changed = (
            door_group.cells <= self._tiles.keys()
            and door_group.doors[0] not in self.unpaired_doors
        )
        return is_changed and not self.newly_dug.isdisjoint(
            collect_adjacent_cells(door_group.cells)
        )

    def _restore_door(self, door_cells: frozenset[Cell]) -> None:
        """Join the cleared cells of a partly filled door to its remaining parts."""
        cell_map = self.cell_map
        remaining_groups = [group for group in cell_map.door_groups if group.cells <= door_cells]
        if not remaining_groups:
            return
        kind = remaining_groups[0].kind
        cleared = {
            cell
            for cell in door_cells & cell_map.free - cell_map.anchors
            if self._door_kinds.get(cell, DoorKind.OPEN) == kind
        }
        remaining_groups = [group for group in remaining_groups if group.kind == kind]
        for cells in split_components(cleared.union(*(group.cells for group in remaining_groups))):
            door_groups = [group for group in remaining_groups if group.cells <= cells]
            if door_groups and not cleared.isdisjoint(cells):
                cell_map.merge_door_groups(door_groups, cells, kind)
                self.restored |= cells
                self.newly_dug -= cells

    def _find_drop(self, doors: list[Door], passage_cells: Set[Cell]) -> DropSides | None:
        """Return the two sides of `doors`, which share their cells, if they are a drop's top."""
        top_doors = [
            road.doors[0] for road in self.roads if road.one_way and road.doors[0] in doors
        ]
        if not (top_doors := top_doors + [door for door in doors if door.drop]):
            return None
        cells, (dx, dy) = set(top_doors[0].cells), top_doors[0].direction.delta
        neighbors = collect_adjacent_cells(cells) - cells
        room_side = {
            cell for cell in neighbors if any(cell in door.room.cells for door in top_doors)
        }
        road_side = {
            cell
            for cell in neighbors - room_side
            if cell in passage_cells or any(cell in room.cells for room in self.pending_by_room)
        }
        # If a side is now solid, derive its cells from the door's direction.
        room_side = room_side or {(x - dx, y - dy) for x, y in cells} - road_side
        road_side = road_side or {(x + dx, y + dy) for x, y in cells} - room_side
        upper, lower = (
            (road_side, room_side) if top_doors[0].drop == "in" else (room_side, road_side)
        )
        return DropSides(frozenset(upper), frozenset(lower))

    def _apply_tiles(self, door_group: DoorGroup) -> Iterator[DoorGroup]:
        """Yield what remains of `door_group`: one group per connected component of one kind."""
        if door_group.cells.isdisjoint(self._tiles.keys()):
            yield door_group
            return
        kinds = {}
        for cell in door_group.cells - self._solid - self.cell_map.anchors:
            if cell in self._door_kinds:
                kinds[cell] = self._door_kinds[cell]
            elif cell not in self._tiles or door_group.kind == DoorKind.OPEN:
                kinds[cell] = door_group.kind
        is_indivisible = door_group.kind == DoorKind.OPEN or door_group.drop
        if is_indivisible and len(set(kinds.values())) > 1:
            # A built door fills a whole doorway or drop. In part of one it is terrain.
            self.cell_map.demoted |= {
                cell: kind for cell, kind in kinds.items() if kind != DoorKind.OPEN
            }
            kinds = dict.fromkeys(kinds, DoorKind.OPEN)
        for kind in sorted(set(kinds.values())):
            for cells in split_components({cell for cell in kinds if kinds[cell] == kind}):
                yield attrs.evolve(door_group, cells=frozenset(cells), kind=kind)

    def _restore_carved_cells(self) -> None:
        """Reassign the free cells that an earlier edit carved to the one room that they touch."""
        cell_map = self.cell_map
        for cells in split_components(cell_map.free & self.level.edited_cells.carved):
            pending_rooms = {
                pending for cell in cells for pending in cell_map.list_adjacent_rooms(cell)
            }
            if len(pending_rooms) == 1:
                cell_map.add_to_room(pending_rooms.pop(), cells)
                self.restored |= cells

    def _release_fragments(self) -> None:
        """Release each small part of a split room whose only exit is a door of a larger part."""
        cell_map = self.cell_map
        for pending_rooms in self.pending_by_room.values():
            for index, pending in enumerate(pending_rooms[1:], 1):
                if len(pending.base) > _MAX_FRAGMENT_CELLS or pending.removed:
                    continue
                neighbors = collect_adjacent_cells(cells := set(pending.base))
                door_groups = [
                    group for group in cell_map.door_groups if not neighbors.isdisjoint(group.cells)
                ]
                has_one_exit = (
                    len(door_groups) == 1 and door_groups[0].doors and not neighbors & cell_map.free
                )
                if not has_one_exit or cells & cell_map.anchors:
                    continue
                opposite_cells = (
                    collect_adjacent_cells(door_groups[0].cells) - door_groups[0].cells - cells
                )
                opposite_rooms = {
                    cell_map.room_at[cell] for cell in opposite_cells if cell in cell_map.room_at
                }
                has_road = any(
                    cell in road_cells
                    for road_cells in self.roads.values()
                    for cell in opposite_cells
                )
                if (
                    not opposite_rooms.isdisjoint(pending_rooms[:index])
                    and len(opposite_rooms) + has_road > 1
                ):
                    cell_map.carve_cells(pending, cells)


@attrs.frozen
class _EditedRoomCells:
    """The cells of `pending` that an earlier edit assigned, as a container."""

    pending: PendingRoom
    level: Level

    def __contains__(self, cell: object) -> bool:
        return cell in self.level.edited_cells and cell in self.pending.base


def _compute_bounds(road: Road) -> tuple[int, int, int, int]:
    """Return `road.box`. For a straight road, caching it would cost several times as much."""
    first, second = road.doors
    if road.shape or first.shape or second.shape:
        return road.box
    left, top = right, bottom = first.cell
    for x, y in (*road.bends, second.cell):
        if x < left:
            left = x
        elif x > right:
            right = x
        if y < top:
            top = y
        elif y > bottom:
            bottom = y
    return left, top, right + first.width, bottom + first.width


def _intersect_cells(cells: set[Cell], floor: CellSet) -> set[Cell]:
    """Return `cells & floor`, in time proportional to the smaller set."""
    smaller: Iterable[Cell] = cells if len(cells) < len(floor.mask) else cells.intersection(floor)
    left, top, right, bottom = floor.box
    return {
        (x, y)
        for x, y in smaller
        if left <= x < right
        and top <= y < bottom
        and floor.mask[(y - top) * floor.width + x - left]
    }
