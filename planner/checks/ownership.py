"""Promise 1: every walkable tile has one owner, and names and content cells are unique."""

from collections import Counter
from collections.abc import Hashable, Iterator

import numpy as np

from planner.checks.faults import OWNERSHIP_PROMISE, Fault, create_faults_from_mask
from planner.checks.ownership_map import OwnershipMap, list_occupied_cells
from planner.geometry import masks
from planner.geometry.cells import iterate_bfs
from planner.model import Door, DoorKind, Level, Road, Room, Tile
from planner.model.tiles import Grid
from planner.validation import format_value

_TILE_BY_OBJECT_TYPE = {Room: Tile.FLOOR, Road: Tile.ROAD, Door: Tile.DOOR}


def find_ownership_faults(level: Level, ownership: OwnershipMap) -> Iterator[Fault]:
    """Check that walkable tiles have one owner, and objects are connected and correctly tiled."""
    tile_by_label = np.array(
        [0, *(_TILE_BY_OBJECT_TYPE[type(obj)] for obj in ownership.objects if obj)], np.uint8
    )
    owner_tiles = tile_by_label[ownership.labels]
    yield from _find_tile_faults(level, ownership, owner_tiles)
    yield from _find_disconnected_object_faults(ownership, owner_tiles)


def _find_tile_faults(level: Level, ownership: OwnershipMap, owner_tiles: Grid) -> Iterator[Fault]:
    owned = owner_tiles > 0
    yield from create_faults_from_mask(
        ownership.overlaps, OWNERSHIP_PROMISE, "cells belong to more than one object"
    )
    yield from create_faults_from_mask(
        ownership.walkable & ~owned, OWNERSHIP_PROMISE, "walkable tiles belong to no object"
    )
    yield from create_faults_from_mask(
        owned & ~ownership.walkable, OWNERSHIP_PROMISE, "owned cells are not walkable"
    )
    mismatches = level.grid != _compute_expected_tiles(level, owner_tiles)
    mismatches &= owned == ownership.walkable
    yield from create_faults_from_mask(
        mismatches, OWNERSHIP_PROMISE, "tiles have the wrong type for their objects"
    )
    for door in level.all_doors:
        if door.kind not in DoorKind or not door.cells:
            yield Fault(
                OWNERSHIP_PROMISE,
                f"{door!r} has no cells, or its kind is not a DoorKind",
                door.cells,
            )


def _find_disconnected_object_faults(ownership: OwnershipMap, owner_tiles: Grid) -> Iterator[Fault]:
    """Yield a fault for each object whose cells are not connected.

    Objects of one type rarely touch, so the components are labeled once per type, not per object.
    """
    # Test only the first cell of each horizontal run of an object's cells.
    is_run_start = owner_tiles > 0
    is_run_start[:, 1:] &= ownership.labels[:, 1:] != ownership.labels[:, :-1]
    run_starts = np.flatnonzero(is_run_start)
    del is_run_start
    is_disconnected = np.zeros(len(ownership.objects), bool)
    for tile in map(int, _TILE_BY_OBJECT_TYPE.values()):
        cells = run_starts[owner_tiles.take(run_starts) == tile]
        components = masks.label_components(owner_tiles == tile)[0].take(cells)
        owners = ownership.labels.take(cells)
        component_by_owner = np.zeros(len(ownership.objects), np.int32)
        component_by_owner[owners] = components
        is_disconnected[owners[component_by_owner[owners] != components]] = True
    for label in np.flatnonzero(is_disconnected):
        obj = ownership.objects[label]
        if obj and not (isinstance(obj, Road) and _is_connected_with_doors(obj)):
            yield Fault(OWNERSHIP_PROMISE, f"{obj!r} is not connected", tuple(obj.cells))


def _is_connected_with_doors(road: Road) -> bool:
    """Return whether `road` and its doors are connected, as with a recess beside a door."""
    first, second = road.doors
    cells = {*first.cells, *road.cells, *second.cells}
    return len(list(iterate_bfs(first.cells, cells))) == len(cells)


def find_name_faults(level: Level, ownership: OwnershipMap) -> Iterator[Fault]:
    """Check that room names are unique, and that each terrain name has only one tile."""
    rooms_by_name: dict[Hashable, list[Room]] = {}
    for room in level.rooms:
        rooms_by_name.setdefault(room.name, []).append(room)
    for name, rooms in rooms_by_name.items():
        if name is not None and len(rooms) > 1:
            centers = tuple(room.center for room in rooms)
            yield Fault(
                OWNERSHIP_PROMISE, f"{len(rooms)} rooms are named {format_value(name)}", centers
            )
    terrains = dict.fromkeys(terrain for terrain, _ in level.list_patches())
    for name, count in Counter(terrain.name for terrain in terrains).items():
        if count > 1:
            message = f"the terrain {format_value(name)} has {count} different tiles"
            yield Fault(OWNERSHIP_PROMISE, message, tuple(level.terrain[name]))


def find_content_faults(level: Level, ownership: OwnershipMap) -> Iterator[Fault]:
    """Check that stairs, keys and spawns are on valid cells, and door references resolve."""
    for name, room, cell in (
        ("start", level.start, level.stairs_up),
        ("exit", level.exit, level.stairs_down),
    ):
        if ownership.labels[cell[::-1]] != ownership.label_by_room.get(room):
            yield Fault(OWNERSHIP_PROMISE, f"the {name} does not contain its stairs", (cell,))
    content_counts = Counter(list_occupied_cells(level))
    if shared_cells := tuple(cell for cell, count in content_counts.items() if count > 1):
        yield Fault(OWNERSHIP_PROMISE, "stairs, keys or spawns share a cell", shared_cells)
    if blocked_cells := tuple(
        (x, y) for x, y in content_counts if not ownership.walkable.item(y, x)
    ):
        yield Fault(
            OWNERSHIP_PROMISE, "stairs, keys or spawns are not on a walkable cell", blocked_cells
        )
    for door in level.unpaired_doors:
        if door.room not in ownership.label_by_room:
            yield Fault(OWNERSHIP_PROMISE, f"the room of {door!r} is not in the level", door.cells)
    doors = set(level.all_doors) if level.locks else set()
    for door in (door for lock in level.locks for door in lock.doors if door not in doors):
        yield Fault(
            OWNERSHIP_PROMISE, f"a lock refers to {door!r}, which is not in the level", door.cells
        )


def _compute_expected_tiles(level: Level, owner_tiles: Grid) -> Grid:
    """Return the grid that the owner and the terrain of each cell imply."""
    expected = owner_tiles.copy()
    for terrain, cells in level.list_patches():
        box = cells.box.get_view(expected)
        box[cells.array & (cells.box.get_view(owner_tiles) != int(Tile.DOOR))] = terrain.tile
    for doors in (*(road.doors for road in level.roads), *zip(level.unpaired_doors)):
        for door in doors:
            if door.kind == DoorKind.DOOR:
                continue
            kinds = {other.kind for other in doors if other.cell == door.cell}
            if DoorKind.SECRET in kinds:
                for x, y in door.cells:
                    expected[y, x] = Tile.SECRET_DOOR
            elif DoorKind.DOOR not in kinds:
                # An open door may be on any tile. Its walkability is checked separately.
                for x, y in door.cells:
                    expected[y, x] = level.grid[y, x]
    expected[level.stairs_down[::-1]] = Tile.STAIRS_DOWN
    expected[level.stairs_up[::-1]] = Tile.STAIRS_UP
    return expected
