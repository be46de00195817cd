"""The `keys` argument of the searches: which doors stay shut for a player who holds them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import networkx as nx

from planner.errors import PlanError
from planner.missions.mission_graph import MissionKey
from planner.model import Door, Key, Level, Lock, Room
from planner.validation import format_value, validate_integer

#: Key names or `Key` objects. A spent key counts once each time that it is listed.
type HeldKeys = Iterable[str | Key] | None

# Each way to spend the keys costs one search.
_MAX_ALTERNATIVES = 2000
_MAX_KEY_COUNT = 10_000


def validate_held_keys(keys: object) -> list[str | Key]:
    """Return `keys` as a list. A string is one name, and a mapping gives the count of each key."""
    if isinstance(keys, (str, Key)):
        return [keys]
    if not isinstance(keys, Iterable):
        raise PlanError(f"keys must be a list of names, such as ['red'], not {format_value(keys)}")
    held_keys: list[str | Key] = []
    for key in keys:
        if not isinstance(key, (str, Key)):
            raise PlanError(f"each of keys must be a name or a Key, not {format_value(key)}")
        count = keys[key] if isinstance(keys, Mapping) else 1
        held_keys += [key] * validate_integer("each count in keys", count, 0, _MAX_KEY_COUNT)
    return held_keys


def count_held_keys(keys: Iterable[str | Key]) -> Counter[str]:
    """Return how many of `keys` have each name. A string is one name."""
    return Counter(key.name if isinstance(key, Key) else key for key in validate_held_keys(keys))


def resolve_held_keys(
    keys: Sequence[str | Key], known_keys: Iterable[Key | MissionKey]
) -> list[MissionKey]:
    """Return `keys`, each with whether it is spent, given the `known_keys` of the mission.

    A `Key` states that itself. A name is spent if a known key of that name is. If a name also has
    a reusable key, and is held more often than it has spent keys, it includes the reusable one.
    """
    known_counts = Counter(MissionKey(key.name, key.spent) for key in known_keys)
    held_counts = count_held_keys(keys)

    def resolve_name(name: str) -> MissionKey:
        spent_count = known_counts[MissionKey(name, spent=True)]
        if known_counts[MissionKey(name, spent=False)]:
            return MissionKey(name, spent=held_counts[name] <= spent_count)
        return MissionKey(name, spent=spent_count > 0)

    return [
        MissionKey(key.name, key.spent) if isinstance(key, Key) else resolve_name(key)
        for key in keys
    ]


def list_shut_door_sets(
    level: Level, keys: HeldKeys, rooms: Iterable[Room]
) -> list[tuple[Door, ...]]:
    """Return the doors that stay shut, for each way to spend `keys` on the locks around `rooms`.

    A search takes its best result over the list. That has one entry unless the player holds fewer
    spent keys than there are locks for them. None for `keys` shuts no door.
    """
    if keys is None:
        return [()]
    held_keys = resolve_held_keys(validate_held_keys(keys), level.keys)
    spent_counts = Counter(key.name for key in held_keys if key.spent)
    lock_counts = Counter(lock.name for lock in level.locks)
    open_names = {
        name for name, spent in held_keys if not spent or spent_counts[name] >= lock_counts[name]
    }
    closed = [lock for lock in level.locks if lock.name not in open_names]
    choices = [frozenset[int]()]
    if any(spent_counts[lock.name] for lock in closed):
        choices = _list_opened_lock_sets(level, closed, spent_counts, rooms)
    return [
        tuple(
            door for index, lock in enumerate(closed) if index not in opened for door in lock.doors
        )
        for opened in choices
    ]


def _list_opened_lock_sets(
    level: Level, closed: list[Lock], counts: Counter[str], rooms: Iterable[Room]
) -> list[frozenset[int]]:
    """Return the maximal sets of indices into `closed` that `counts` can open from `rooms`."""
    # Drops count both ways, as a search may run towards `rooms` or away from them.
    roads_by_lock = [level.list_roads(lock.doors) for lock in closed]
    locked_road_ids = {id(road) for roads in roads_by_lock for road in roads}
    regions: nx.utils.UnionFind[Room] = nx.utils.UnionFind()
    for road in level.roads:
        if id(road) not in locked_road_ids:
            regions.union(*road.rooms)
    # An unpaired door has no road, but a search over cells can still enter it from its room.
    regions_by_lock = {
        index: {regions[door.room] for door in lock.doors}
        | {regions[room] for road in roads_by_lock[index] for room in road.rooms}
        for index, lock in enumerate(closed)
        if counts[lock.name]
    }
    origins = {regions[room] for room in rooms}
    states, maximal = [frozenset[int]()], []
    seen = set(states)
    for opened in states:
        reached = origins.union(*(regions_by_lock[index] for index in opened))
        remaining = counts - Counter(closed[index].name for index in opened)
        successors = [
            opened | {index}
            for index, lock_regions in regions_by_lock.items()
            if index not in opened and remaining[closed[index].name] and lock_regions & reached
        ]
        if not successors:
            maximal.append(opened)
        states += [state for state in successors if state not in seen]
        seen.update(successors)
        if len(states) > _MAX_ALTERNATIVES:
            raise PlanError(
                f"keys can be spent in over {_MAX_ALTERNATIVES} ways: pass fewer spent keys, or "
                "omit keys and pass the doors that are still locked as shut"
            )
    return maximal
