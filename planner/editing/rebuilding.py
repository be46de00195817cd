"""Apply tile changes to a level."""

from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any

import attrs

from planner.editing.assignment import assign_anchors, resolve_clusters
from planner.editing.dug_rooms import assign_dug_rooms
from planner.editing.roads import RoadChanges, relink_door, relink_road
from planner.editing.rooms import RoomChanges
from planner.editing.scope import EditScope
from planner.geometry.cells import collect_adjacent_cells
from planner.model import Cell, CellSet, Door, DoorKind, Level, Lock, Road, Room, Terrain, Tile
from planner.model.edited_cells import EditedCells
from planner.model.object_ids import ObjectLists
from planner.model.terrain import (
    TERRAIN_BY_TILE,
    Patch,
    get_tile,
    merge_patches,
    subtract_cells_from_patches,
)
from planner.model.tiles import is_door, is_walkable


def apply_changes(
    level: Level,
    changes: Mapping[Cell, Tile | Terrain],
    stairs: tuple[Cell, Cell],
    key_cells: Set[Cell] = frozenset(),
) -> Level:
    """Return `level` with `changes` applied.

    Args:
        level: The level before the edit.
        changes: The new tile or terrain of each cell. Water is given as its terrain.
        stairs: The cells of the stairs up and down afterwards.
        key_cells: Other cells of `changes` that must be the floor of a room afterwards.
    """
    if not (changes := _remove_repeated_doors(level, changes)):
        return level
    tiles = {cell: get_tile(value) for cell, value in changes.items()}
    anchors = {*stairs, *key_cells, *(key.cell for key in level.keys)}
    extra_cells: set[Cell] = set()
    while True:
        scope = EditScope(level, tiles, anchors, extra_cells)
        chamber_cells = assign_dug_rooms(scope.cell_map, level.road_width)
        assign_anchors(scope.cell_map)
        clusters = resolve_clusters(scope.cell_map)
        # A carved cell may touch a door that was not collected.
        if collect_adjacent_cells(scope.cell_map.carved) <= scope.visited:
            break
        extra_cells |= scope.cell_map.carved
    rooms = RoomChanges(scope, tiles.keys())
    roads = RoadChanges(scope, clusters, rooms)
    return attrs.evolve(
        level,
        **_link_objects(scope, rooms, roads),
        start=_find_stair_room(stairs[0], level.start, rooms),
        exit=_find_stair_room(stairs[1], level.exit, rooms),
        stairs_up=stairs[0],
        stairs_down=stairs[1],
        keys=level.keys,
        spawns=tuple(
            spawn
            for spawn in level.spawns
            if spawn.cell not in tiles
            or (is_walkable(tiles[spawn.cell]) and spawn.cell not in stairs)
        ),
        terrain=_update_terrain(scope, changes, anchors, rooms.orphaned_patches),
        edited_cells=_update_edited_cells(scope, tiles, roads.roads, chamber_cells),
    )


def _remove_repeated_doors(
    level: Level, changes: Mapping[Cell, Tile | Terrain]
) -> Mapping[Cell, Tile | Terrain]:
    """Return `changes` without door tiles on terrain that already has that tile."""
    door_tiles = {
        cell: value for cell, value in changes.items() if isinstance(value, Tile) and is_door(value)
    }
    if not door_tiles:
        return changes
    patches = [patch for patch in level.list_patches() if is_door(patch[0].tile)]
    repeated = {
        cell for terrain, cells in patches for cell in cells if door_tiles.get(cell) is terrain.tile
    }
    return {cell: value for cell, value in changes.items() if cell not in repeated}


def _find_stair_room(cell: Cell, old: Room, rooms: RoomChanges) -> Room:
    """Return the room over the stairs at `cell`, which were in `old`."""
    return (
        next((room for room in rooms.rooms.values() if cell in room.cells), None)
        or rooms.successors.get(old)
        or old
    )


def _link_objects(scope: EditScope, rooms: RoomChanges, roads: RoadChanges) -> dict[str, Any]:
    """Return the fields of the new level that hold rooms, roads, doors, locks and ids."""
    level = scope.level
    changed_rooms = {old: new for old, new in rooms.successors.items() if new is not old}
    road_changes: dict[Road, Road | None] = {
        old: roads.road_successors.get(old) for old in scope.roads
    }
    door_changes: dict[Door, Door | None] = {
        old: roads.door_successors.get(old)
        for old in (*(door for road in scope.roads for door in road.doors), *scope.unpaired_doors)
    }
    locked_doors = {
        old: roads.list_locked_doors(old)
        for lock in level.locks
        for old in lock.doors
        if old in door_changes
    }
    # Filter by `room.x` first, because hashing every room would dominate the time of an edit.
    changed_columns = {room.x for room in changed_rooms}
    for road in level.roads if changed_rooms else ():
        first, second = road.doors
        if (
            first.room.x in changed_columns or second.room.x in changed_columns
        ) and road not in road_changes:
            relinked = road_changes[road] = relink_road(road, changed_rooms)
            assert relinked
            door_changes.update(zip(road.doors, relinked.doors))
    for door in level.unpaired_doors:
        if door not in door_changes:
            door_changes[door] = relink_door(door, changed_rooms)
    new_unpaired = [
        door_changes[door] for door in level.unpaired_doors if door not in scope.unpaired_doors
    ]
    lists = ObjectLists(
        _apply_replacements(level.rooms, changed_rooms, rooms.list_added_rooms()),
        _apply_replacements(level.roads, road_changes, roads.roads),
        tuple(
            sorted(filter(None, (*new_unpaired, *roads.unpaired_doors)), key=lambda door: door.cell)
        ),
    )
    successor_pairs: list[Any] = [
        *changed_rooms.items(),
        *road_changes.items(),
        *door_changes.items(),
    ]
    return {
        **lists._asdict(),
        "id_table": level.id_table.derive(
            lists, [(old, new) for old, new in successor_pairs if new]
        ),
        "locks": _update_locks(level.locks, locked_doors, door_changes),
    }


def _apply_replacements[T](
    old: Sequence[T], changes: Mapping[T, T | None], new: Iterable[T]
) -> tuple[T, ...]:
    """Return `old` with `changes` substituted at their indices, followed by the rest of `new`."""
    replacements = {id(item): successor for item, successor in changes.items()}
    successor_ids = set(map(id, changes.values()))
    kept = filter(None, map(replacements.get, map(id, old), old)) if changes else old
    return *kept, *(item for item in new if id(item) not in successor_ids)


def _update_locks(
    locks: Iterable[Lock], rebuilt: Mapping[Door, list[Door]], relinked: Mapping[Door, Door | None]
) -> tuple[Lock, ...]:
    """Return `locks` on their new doors. A lock with no remaining cells is removed."""
    updated = []
    for lock in locks:
        successors = (rebuilt.get(door, [relinked.get(door, door)]) for door in lock.doors)
        doors = tuple(dict.fromkeys(door for group in successors for door in group if door))
        if doors == lock.doors:
            updated.append(lock)
        elif doors:
            updated.append(attrs.evolve(lock, doors=doors))
    return tuple(updated)


def _update_terrain(
    scope: EditScope,
    changes: Mapping[Cell, Tile | Terrain],
    anchors: Set[Cell],
    orphaned_patches: list[Patch],
) -> list[Patch]:
    """Return the level's own terrain. It also carries each door tile that is not a built door."""
    added: dict[Cell, Terrain] = {
        cell: TERRAIN_BY_TILE[Tile.SECRET_DOOR if kind == DoorKind.SECRET else Tile.DOOR]
        for cell, kind in scope.cell_map.demoted.items()
    }
    for cell, value in changes.items():
        if isinstance(value, Terrain):
            added[cell] = value
        elif is_door(value) and cell in anchors:
            added[cell] = TERRAIN_BY_TILE[value]
    cells_by_terrain: dict[Terrain, list[Cell]] = {}
    for cell, terrain in added.items():
        cells_by_terrain.setdefault(terrain, []).append(cell)
    kept = subtract_cells_from_patches(
        [*scope.level.patches, *orphaned_patches], changes.keys() | added.keys()
    )
    return merge_patches(
        [
            *kept,
            *((terrain, CellSet.from_cells(cells)) for terrain, cells in cells_by_terrain.items()),
        ]
    )


def _update_edited_cells(
    scope: EditScope, tiles: Mapping[Cell, Tile], roads: Iterable[Road], chamber_cells: Set[Cell]
) -> EditedCells:
    """Return the cells that a later edit may assign again. A new chamber is permanent."""
    cell_map, old = scope.cell_map, scope.level.edited_cells
    assigned = cell_map.free.union(*(pending.added for pending in cell_map.pending_rooms))
    road_cells = {cell for road in roads for cell in road.shape or road.cells}
    permanent = {cell for cell, tile in tiles.items() if not is_walkable(tile)}
    permanent |= scope.frozen | chamber_cells
    dug = (old.dug | scope.newly_dug) - permanent
    carved = (old.carved - scope.restored | cell_map.carved - dug - old.reassigned) - permanent
    reassigned = (
        (old.reassigned | assigned - dug - scope.restored) - carved - road_cells - permanent
    )
    filled_doors = _update_filled_doors(scope, tiles)
    return EditedCells(dug - scope.restored, reassigned, carved, filled_doors)


def _update_filled_doors(
    scope: EditScope, tiles: Mapping[Cell, Tile]
) -> frozenset[frozenset[Cell]]:
    """Return the original cells of each door that has both filled and remaining cells."""
    doors = set(scope.level.edited_cells.filled_doors)
    door_groups = [door_group for door_group in scope.cell_map.door_groups if door_group.doors]
    for cells in {frozenset(door.cells) for door_group in door_groups for door in door_group.doors}:
        is_filled = any(cell in tiles and not is_walkable(tiles[cell]) for cell in cells)
        if is_filled and not any(cells <= recorded_cells for recorded_cells in doors):
            doors.add(cells)
    for cells in [cells for cells in doors if not cells.isdisjoint(tiles.keys())]:
        remaining = {cell for door_group in door_groups for cell in door_group.cells & cells}
        outside_scope = cells - scope.visited
        remaining.update(cell for cell in outside_scope if isinstance(scope.level.at(cell), Door))
        if not remaining or remaining == cells:
            doors.remove(cells)
    return frozenset(doors)
