"""`replace`: substitute objects in a level, and update the references to them."""

import operator
from collections.abc import Mapping
from typing import Any

import attrs

from planner.errors import PlanError
from planner.geometry.cells import Cell
from planner.model.contents import Key, Lock, Spawn
from planner.model.door import Door, attach_door
from planner.model.level import Level
from planner.model.object_ids import LevelObject, ObjectLists
from planner.model.properties import PropertyValue
from planner.model.road import Road
from planner.model.room import Room
from planner.validation import format_value, validate_instance


def replace(level: Level, changes: Mapping[Any, Any]) -> Level:
    """Return a copy of `level` with each key of `changes` replaced by its value (removed if None).

    Objects reference each other by value, so this updates every reference: a room's doors, their
    roads and locks, the start and the exit. An object that references a removed object, or lies on
    one, is removed too, except a lock that still has doors. A lock's keys follow its new `name` or
    `key`. All other objects keep their identity. A new object gets the id of the one it replaces.
    The result is not checked.

    >>> from planner import generate
    >>> level = generate(seed=1)
    >>> level = replace(level, {level.exit: attrs.evolve(level.exit, tags={"boss"})})
    >>> level.tagged("boss") == (level.exit,) == (level.doors_of(level.exit)[0].room,)
    True
    """
    _validate_changes(validate_instance("level", level, Level), changes)
    rooms = {room: changes.get(room, room) for room in level.rooms}
    if None in (rooms[level.start], rooms[level.exit]):
        raise PlanError("the start and the exit cannot be removed: replace them instead")

    def relink_door(door: Any) -> Any:
        if (door := changes.get(door, door)) is None:
            return None
        room = rooms.get(door.room, door.room)
        return room and attach_door(door, room)

    removed: set[object] = {room for room, new in rooms.items() if new is None}
    roads: list[Road] = []
    doors: dict[Door, Door] = {}
    successors: list[tuple[LevelObject, LevelObject]] = [pair for pair in rooms.items() if pair[1]]
    for old in level.roads:
        road = changes.get(old, old)
        if road is not None and all(road_doors := tuple(map(relink_door, road.doors))):
            roads.append(_evolve_if_changed(road, doors=road_doors))
            # A new road may list its doors in the opposite order, as after `reverse_road`.
            is_reversed = road.rooms == old.rooms[::-1]
            door_pairs = list(
                zip(old.doors, roads[-1].doors[::-1] if is_reversed else roads[-1].doors)
            )
            successors += [(old, roads[-1]), *door_pairs]
            doors.update(door_pairs)
            for door in road_doors:
                doors.setdefault(door, door)
        else:
            removed.update((old, *old.doors))

    unpaired_doors = []
    for old_door in level.unpaired_doors:
        if new_door := relink_door(old_door):
            unpaired_doors.append(new_door)
            successors.append((old_door, new_door))
            doors |= {old_door: new_door, new_door: new_door}
        else:
            removed.add(old_door)

    def update_content(old: Key | Spawn) -> Any:
        owner = level.at(old.cell) if removed else None
        return changes.get(old, None if owner in removed else old)

    keys = {key: update_content(key) for key in level.keys}
    keys |= {old: new for old, new in _update_keys(level, changes).items() if keys[old] is old}
    new_keys = tuple(filter(None, keys.values()))
    changed_keys = {old.cell: new for old, new in keys.items() if new is not old}
    key_names: dict[Cell | None, str] = {key.cell: key.name for key in new_keys}
    locks = []
    for lock in filter(None, (changes.get(lock, lock) for lock in level.locks)):
        if lock.key in changed_keys or key_names.get(lock.key, lock.name) != lock.name:
            candidates = (
                key
                for key in (changed_keys.get(lock.key), *new_keys)
                if key and key.name == lock.name
            )
            lock = attrs.evolve(lock, key=next((key.cell for key in candidates), None))
        if lock_doors := tuple(doors[door] for door in lock.doors if door in doors):
            locks.append(_evolve_if_changed(lock, doors=lock_doors))
    lists = ObjectLists(tuple(filter(None, rooms.values())), tuple(roads), tuple(unpaired_doors))
    return attrs.evolve(
        level,
        **lists._asdict(),
        id_table=level.id_table.derive(lists, successors),
        start=rooms[level.start],
        exit=rooms[level.exit],
        locks=tuple(locks),
        keys=new_keys,
        spawns=tuple(filter(None, map(update_content, level.spawns))),
    )


def set_properties(
    level: Level, obj: Room | Road, mapping: Mapping[str, PropertyValue | None]
) -> Level:
    """Return a copy of `level` in which the room or road `obj` has the properties in `mapping`.

    Its other properties are kept, and a value of None removes one.

    >>> from planner import generate
    >>> level = generate(seed=1)
    >>> set_properties(level, level.exit, {"music": "drums"}).exit.properties
    {'music': 'drums'}
    """
    if not isinstance(obj, (Room, Road)):
        raise PlanError(f"obj must be a Room or a Road, not {format_value(obj)}")
    if not isinstance(mapping, Mapping):
        raise PlanError(
            f"mapping must be a dict such as {{'music': 'drums'}}, not {format_value(mapping)}"
        )
    merged = {**obj.properties, **mapping}
    properties = {name: value for name, value in merged.items() if value is not None}
    return replace(level, {obj: attrs.evolve(obj, properties=properties)})


def _update_keys(level: Level, changes: Mapping[Any, Any]) -> dict[Key, Key]:
    """Return the keys that follow a renamed lock or a moved `Lock.key`, with their new values.

    A key that another lock still needs under its old name, or at its old cell, is unchanged.
    """
    locks = [(old, new) for old in level.locks if (new := changes.get(old, old)) is not None]
    retained_names = {old.name for old, new in locks if new.name == old.name}
    retained_cells = {old.key for old, new in locks if (new.name, new.key) == (old.name, old.key)}
    key_cells = {key.cell for key in level.keys}
    updated: dict[Key, Key] = {}
    for old, new in locks:
        for key in level.keys if new is not old else ():
            if key.name != old.name or key.cell in retained_cells or key in updated:
                continue
            if key.cell == old.key:
                is_moved = new.key is not None and new.key not in key_cells
                if is_moved or new.key == old.key:
                    updated[key] = Key(new.name, new.key, key.spent)
            elif old.name not in retained_names:
                updated[key] = attrs.evolve(key, name=new.name)
    return updated


def _evolve_if_changed[T: (Door, Road, Lock)](obj: T, **field: Any) -> T:
    """Return a copy of `obj` with one `field` changed, or `obj` if the value is identical."""
    [(name, value)] = field.items()
    old = getattr(obj, name)
    is_same = old is value or (
        isinstance(old, tuple) and len(old) == len(value) and all(map(operator.is_, old, value))
    )
    return obj if is_same else attrs.evolve(obj, **field)


def _validate_changes(level: Level, changes: Mapping[Any, Any]) -> None:
    if not isinstance(changes, Mapping):
        raise PlanError(
            f"changes must be a dict from old objects to new, not {format_value(changes)}"
        )
    objects = {
        *level.rooms,
        *level.all_doors,
        *level.roads,
        *level.locks,
        *level.keys,
        *level.spawns,
    }
    for old, new in changes.items():
        if old not in objects:
            raise PlanError(
                f"{format_value(old)} is not part of this level: take one from the level"
            )
        if new is not None:
            validate_instance(f"the replacement for {format_value(old)}", new, type(old))
