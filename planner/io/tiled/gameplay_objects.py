"""Read keys, spawns, locks and drops from the objects of a Tiled map."""

from collections.abc import Mapping

import attrs

from planner.errors import PlanError
from planner.files.tiled.records import Map, Object
from planner.geometry.masks import Mask
from planner.io.tiled.map_objects import MapObjects, is_same_text, read_door_cells
from planner.model import Cell, Door, Key, Level, Lock, Road, Room, Spawn, replace
from planner.validation import format_value

_LOCK_PROPERTIES = "lock", "lock_number", "required", "key"


def read_keys(objects: MapObjects, walkable: Mask) -> dict[Object, Key]:
    """Return the key of each object. Raise PlanError for one that is not on a walkable cell."""
    keys = {}
    for map_object in objects.tiled.list_objects("keys"):
        name = _read_name(objects, "keys", map_object)
        cell = objects.tiled.compute_cell_box(map_object).center
        if not _is_in_mask(cell, walkable):
            raise PlanError(
                f"the key {format_value(name)} is at {cell}, which is not a walkable cell: move "
                "its object, paint floor under it, or delete it"
            )
        keys[map_object] = Key(name, cell, map_object.get_property_flag("spent"))
    return keys


def read_spawns(objects: MapObjects, level: Level) -> tuple[Spawn, ...]:
    """Return the spawns that are on a walkable cell of `level`, and not under its stairs."""
    stairs = level.stairs_up, level.stairs_down
    spawns = tuple(
        Spawn(
            _read_name(objects, "spawns", map_object),
            cell,
            solid=map_object.get_property_flag("solid"),
        )
        for map_object in objects.tiled.list_objects("spawns")
        if _is_in_mask(cell := objects.tiled.compute_cell_box(map_object).center, level.walkable)
        and cell not in stairs
    )
    occupants = dict.fromkeys(stairs, "the stairs")
    contents = [(key.cell, f"the key {format_value(key.name)}") for key in level.keys]
    contents += [(spawn.cell, f"the spawn {format_value(spawn.kind)}") for spawn in spawns]
    for cell, description in contents:
        if cell in occupants:
            raise PlanError(f"{occupants[cell]} and {description} are both at {cell}: move one")
        occupants[cell] = description
    return spawns


def apply_locks(
    level: Level, objects: MapObjects, room_ids: Mapping[str, int], keys: Mapping[Object, Key]
) -> Level:
    """Return `level` with `keys`, and with the locks of its door objects if any were changed."""
    locks = level.locks
    has_same_locks = objects.is_unchanged("doors", *_LOCK_PROPERTIES)
    if not has_same_locks:
        locks = _read_locks(level, objects, room_ids, keys)
    if not (has_same_locks and objects.is_unchanged("keys")):
        # Each lock refers to its own key, or else to the first of its name.
        first_cell_by_name = {key.name: key.cell for key in reversed([*keys.values()])}
        name_by_cell: dict[Cell | None, str] = {key.cell: key.name for key in keys.values()}
        locks = tuple(
            lock
            if name_by_cell.get(lock.key) == lock.name
            else attrs.evolve(lock, key=first_cell_by_name.get(lock.name))
            for lock in locks
        )
    return attrs.evolve(level, locks=locks, keys=tuple(keys.values()))


def apply_drops(level: Level, objects: MapObjects, room_ids: Mapping[str, int]) -> Level:
    """Return `level` with the drops of each door object whose `one_way` is new or was changed."""
    changes: dict[Road, Road] = {}
    for map_object in objects.tiled.list_objects("doors"):
        original = objects.find_original("doors", map_object)
        if map_object.get_property_text("one_way") == (
            original.get_property_text("one_way") if original else ""
        ):
            continue
        destination_room = level.get_object(
            room_ids.get(map_object.get_property_text("one_way"), 0)
        )
        door_room = level.get_object(room_ids.get(map_object.get_property_text("room"), 0))
        for road in level.list_roads(_find_doors(level, map_object, objects.tiled, room_ids)):
            if map_object.get_property_text("one_way") in ("", "0"):
                changes[road] = attrs.evolve(road, one_way=False)
            elif isinstance(destination_room, Room) and destination_room in road.rooms:
                changes[road] = road.one_way_from(road.other(destination_room))
            elif (
                isinstance(door_room, Room)
                and door_room in road.rooms
                and door_room != destination_room
            ):
                changes[road] = road.one_way_from(door_room)
    return replace(level, changes) if changes else level


def _read_locks(
    level: Level, objects: MapObjects, room_ids: Mapping[str, int], keys: Mapping[Object, Key]
) -> tuple[Lock, ...]:
    tiled = objects.tiled
    key_names = {str(map_object.id): map_object.name for map_object in tiled.list_objects("keys")}
    key_cells = {str(map_object.id): key.cell for map_object, key in keys.items()}
    spent_names = {key.name for key in keys.values() if key.spent}
    locks: dict[tuple[str, str], Lock] = {}
    for map_object in tiled.list_objects("doors"):
        # Maps from the first release identify a lock only by its key, and every lock is required.
        implied_name = (
            ""
            if map_object.get_property_text("kind")
            else key_names.get(map_object.get_property_text("key"), "")
        )
        name = map_object.get_property_text("lock") or implied_name
        if not (name and (doors := _find_doors(level, map_object, tiled, room_ids))):
            continue
        if (original := objects.find_original("doors", map_object)) and is_same_text(
            original.get_property_text("lock"), name
        ):
            name = original.get_property_text("lock")
        lock_number = map_object.get_property_text("lock_number") or (
            repr(level.list_roads(doors)) if name in spent_names else ""
        )
        required = map_object.get_property_flag("required") or bool(implied_name)
        lock = locks.get((lock_number, name)) or Lock(
            (), key_cells.get(map_object.get_property_text("key")), name, required=required
        )
        locks[lock_number, name] = attrs.evolve(
            lock, doors=tuple(dict.fromkeys((*lock.doors, *doors)))
        )
    return tuple(
        locks[group]
        for group in sorted(locks, key=lambda group: (group[0].zfill(9), group[1].zfill(9)))
    )


def _find_doors(
    level: Level, map_object: Object, tiled: Map, room_ids: Mapping[str, int]
) -> list[Door]:
    """Return the doors under `map_object`. Where doors share a cell, prefer the one in its room."""
    room = level.get_object(room_ids.get(map_object.get_property_text("room"), 0))
    doors = (level.at(cell) for cell in read_door_cells(map_object, tiled))
    return [
        next((other for other in level.list_sharing_doors(door) if other.room == room), door)
        for door in dict.fromkeys(doors)
        if isinstance(door, Door)
    ]


def _read_name(objects: MapObjects, layer: str, map_object: Object) -> str:
    original = objects.get_saved(layer).get(map_object.id)
    return (
        original.name
        if original and is_same_text(original.name, map_object.name)
        else map_object.name
    )


def _is_in_mask(cell: Cell, mask: Mask) -> bool:
    x, y = cell
    return 0 <= x < mask.shape[1] and 0 <= y < mask.shape[0] and bool(mask[y, x])
