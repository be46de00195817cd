"""Assertions that relate a level to the result of an edit, verified on the tiles."""

from collections import Counter

import numpy as np

import planner
from planner import Room, Terrain, Tile
from planner.io.json.reader import from_json
from planner.io.json.writer import to_json
from tests.graph_oracle import assert_graph_matches_tiles
from tests.support import FOUR_WAY_OFFSETS, collect_cells

SOLID_TILES = Tile.WALL, Tile.WATER
DOOR_TILES = Tile.DOOR, Tile.SECRET_DOOR


def get_tile(value):
    return value.tile if isinstance(value, Terrain) else value


def add_neighbors(cells):
    return {(x + dx, y + dy) for x, y in cells for dx, dy in ((0, 0), *FOUR_WAY_OFFSETS)}


def list_ids(level):
    return [level.get_id(obj) for obj in (*level.rooms, *level.roads, *level.all_doors)]


def get_lock_cells(level):
    return {lock.name: collect_cells(lock.doors) for lock in level.locks}


def assert_tiles_kept(old, changes, new):
    expected = old.grid.copy()
    for (x, y), value in changes.items():
        expected[y, x] = get_tile(value)
    for stairs in (old.stairs_up, old.stairs_down):
        expected[stairs[::-1]] = old.grid[stairs[::-1]]
    for y, x in np.argwhere(new.grid != expected).tolist():
        assert {new.grid[y, x], expected[y, x]} == {Tile.FLOOR, Tile.ROAD}
        if (x, y) not in changes:
            assert not (isinstance(old.at((x, y)), Room) and isinstance(new.at((x, y)), Room))
    for name, cells in old.terrain.items():
        assert cells - changes.keys() <= new.terrain.get(name, set())


def list_filled_cells(level, cells):
    """Return the cells that the doors on `cells` lost to an earlier fill, and may regain."""
    doors = [door for door in level.edited_cells.filled_doors if not door.isdisjoint(cells)]
    return set().union(*doors) - cells


def assert_doors_kept(old, changes, new):
    changed_cells = changes.keys()
    new_doors = {frozenset(door.cells) for door in new.all_doors}
    restricted = {door for lock in old.locks for door in lock.doors}.union(old.drop_doors)
    for door in old.all_doors:
        is_from_edit = all(cell in old.edited_cells for cell in door.cells)
        if door.kind == "open" and is_from_edit and door not in restricted:
            continue
        remaining = set(door.cells) - changed_cells
        successors = [cells for cells in new_doors if cells & remaining]
        filled = list_filled_cells(old, set(door.cells))
        assert set().union(*successors) - changed_cells - filled == remaining
        assert all(cells - filled <= set(door.cells) for cells in successors)
    new_lock_cells = get_lock_cells(new)
    for name, cells in get_lock_cells(old).items():
        new_cells = new_lock_cells.get(name, set()) - list_filled_cells(old, cells)
        assert new_cells - changed_cells == cells - changed_cells
        assert new_cells <= cells
    drop_cells = collect_cells(old.drop_doors)
    new_cells = collect_cells(new.drop_doors) - list_filled_cells(old, drop_cells)
    assert new_cells - changed_cells == drop_cells - changed_cells


def assert_rooms_kept(old, changes, new):
    sources = Counter()
    affected_cells = add_neighbors(changes)
    for room in old.rooms:
        own_cells = {cell for cell in room.cells if cell not in old.edited_cells} - changes.keys()
        parts = {new.at(cell) for cell in own_cells if cell not in new.edited_cells}
        parts = {part for part in parts if isinstance(part, Room)}
        sources.update(parts)
        if parts:
            successor = new.get_object(old.get_id(room))
            assert successor.name == room.name
            assert all(part.tags == room.tags for part in parts)
            assert all(part.properties == room.properties for part in parts)
        if own_cells and not old.edited_cells.dug and not old.edited_cells.reassigned:
            # A room changes only if the edit touches it, or the passages at its doors.
            roads = old.list_roads(old.doors_of(room))
            dependent_cells = collect_cells(
                [room, *roads, *(door for road in roads for door in road.doors)]
            )
            dependent_cells = dependent_cells.union(*room.terrain.values())
            assert not affected_cells.isdisjoint(dependent_cells) or new.at(room.center) is room
    assert max(sources.values(), default=1) == 1


def assert_locks_match_tiles(level):
    """Assert that the graph and the tiles reach the same rooms, with locked doors shut or open."""
    locked_doors = [door for lock in level.locks for door in lock.doors]
    for doors in (locked_doors, []):
        distances = planner.distances(level, [level.stairs_up], shut=doors)
        reached = {room for room in level.rooms if distances[room.center[::-1]] >= 0}
        assert reached == set(planner.reachable(level, level.start, shut=doors))


def assert_edit_contract(old, changes, new):
    assert_tiles_kept(old, changes, new)
    assert_graph_matches_tiles(new, new.walkable)
    assert_doors_kept(old, changes, new)
    assert_rooms_kept(old, changes, new)
    assert_locks_match_tiles(new)
    assert new.keys == old.keys
    ids = list_ids(new)
    assert len(set(ids)) == len(ids)
    assert all(object_id >= old.id_table.next_id for object_id in set(ids) - set(list_ids(old)))


def assert_json_round_trip(level):
    loaded = from_json(to_json(level))
    assert loaded == level
    assert list_ids(loaded) == list_ids(level)
    assert loaded.edited_cells == level.edited_cells
