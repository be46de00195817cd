"""Add required locks, or one lock at given doors.

`add_locks` partitions a `VisitOrder` into zones. Each lock covers every door into its zone from an
earlier zone, and its key is in the previous zone. So the zones can only be entered in order,
however many cycles the level has. A room index in this module is an index into the visit order.
"""

import bisect
import itertools
from collections.abc import Iterable
from random import Random

import attrs

from planner.checks.fairness import find_fairness_faults
from planner.checks.ownership_map import list_occupied_cells
from planner.errors import CapacityError, PlanError
from planner.missions.mission_graph import MissionGraph
from planner.missions.solver import solve_mission
from planner.model import Cell, Door, Key, Level, Lock, Room, replace
from planner.model.contents import iterate_unused_names
from planner.model.room import Protection
from planner.passes.counts import Count, validate_count
from planner.passes.visit_order import VisitOrder
from planner.queries import solve
from planner.queries.rooms import validate_doors
from planner.rng import Seed, create_rng, validate_seed
from planner.rooms.free_cells import FreeCellIndex
from planner.validation import (
    validate_bool,
    validate_cell,
    validate_instance,
)

# The limits of the two phases of `_add_verified_locks`.
_MAX_RANDOM_ATTEMPTS = 4
_MAX_GREEDY_CANDIDATES = 100


def add_locks(level: Level, n: Count, *, seed: Seed | None = None) -> Level:
    """Return a copy of `level` with `n` required locks, replacing those of an earlier call.

    Reaching the exit needs every key, and the level stays fair. Keys are placed off the main path
    where possible. `seed` defaults to `level.seed`. A pair `n=(minimum, maximum)` adds as many as
    fit. If too few do, the `PlanError` gives the maximum.
    """
    validate_instance("level", level, Level)
    count = validate_count("the number of locks, n,", n)
    rng = create_rng(level.seed if seed is None else validate_seed(seed), "locks")
    level = _remove_required_locks(level)
    if count.maximum == 0:
        return level
    order = VisitOrder.from_level(level)
    _, max_count = _list_key_rooms(count.maximum, order, FreeCellIndex.for_keys(level))
    needs_verification = level.is_directed or any(key.spent for key in level.keys)
    needs_verification |= any(door.branch for door in level.doors)
    if needs_verification and not _can_be_lost(level):
        locked_level = _add_verified_locks(level, min(count.maximum, max_count), order, rng)
        max_count = len(locked_level.locks) - len(level.locks)
        if max_count >= count.minimum:
            return locked_level
    if count.minimum > max_count:
        condition = ", where no play can miss it" if needs_verification else ""
        raise CapacityError(
            f"n={count} locks are too many: at most {max_count} locks fit in this level, "
            f"as each key needs a separate room before the exit{condition}",
            max_count,
        )
    lock_count = min(count.maximum, max_count)
    return _add_spaced_locks(level, lock_count, order, rng) if lock_count else level


def lock(
    level: Level,
    doors: Door | Iterable[Door],
    *,
    key: Cell,
    name: str | None = None,
    spent: bool = False,
    fair: bool = True,
) -> Level:
    """Return a copy of `level` with one more lock, on `doors`.

    Args:
        level: The level to copy.
        doors: The door or doors to lock.
        key: A free room cell for a new key, or the cell of an existing key to reuse.
        name: The name of the lock and its key. Defaults to the existing key's, or an unused name.
        spent: Whether a new key is consumed by the lock that it opens.
        fair: Raise `PlanError` if the result cannot be won, or can be lost.
    """
    doors = validate_doors(level, [doors] if isinstance(doors, Door) else doors, "doors")
    unique_doors = tuple(dict.fromkeys(doors))
    if not unique_doors:
        raise PlanError("doors is empty: give the door or doors to lock")
    for door in unique_doors:
        road = level.road_of(door)
        if any(map(level.lock_of, road.doors if road else [door])):
            raise PlanError(
                f"{road or door!r} has a lock already, and may have only one: choose other doors"
            )
    key_cell = validate_cell("key", key)
    existing_key = next((other for other in level.keys if other.cell == key_cell), None)
    if name is None:
        unused_names = iterate_unused_names("lock", [*level.locks, *level.keys])
        name = existing_key.name if existing_key else next(unused_names)
    new_key = Key(validate_instance("name", name, str), key_cell, validate_bool("spent", spent))
    if existing_key is None or existing_key.name != name:
        _validate_key_cell(level, key_cell)
    elif spent and not existing_key.spent:
        raise PlanError(f"spent=True, but the key at {key_cell} is not spent: omit spent")
    locked_level = attrs.evolve(
        level,
        locks=(*level.locks, Lock(unique_doors, key_cell, name)),
        keys=level.keys if existing_key else (*level.keys, new_key),
    )
    if validate_bool("fair", fair) and (faults := list(find_fairness_faults(locked_level))):
        answer = solve(locked_level)
        cause = faults[0].message if answer.fair else answer
        raise PlanError(f"with this lock {cause}: move the key or the lock, or use fair=False")
    return locked_level


def _validate_key_cell(level: Level, key_cell: Cell) -> None:
    """Raise PlanError unless `key_cell` is an unoccupied cell of a room."""
    occupied_cells = set(list_occupied_cells(level))
    if key_cell in occupied_cells or not isinstance(level.at(key_cell), Room):
        room_cells = (cell for room in level.rooms for cell in room.cells)
        example = next((cell for cell in room_cells if cell not in occupied_cells), None)
        raise PlanError(f"key={key_cell} is not a free cell of a room: use one such as {example}")


def _remove_required_locks(level: Level) -> Level:
    """Return `level` without its required locks, and without the keys that only they use."""
    required_locks = [lock for lock in level.locks if lock.required]
    if not required_locks:
        return level
    key_cells = {lock.key for lock in required_locks}
    key_cells -= {lock.key for lock in level.locks if not lock.required}
    keys = [key for key in level.keys if key.cell in key_cells]
    return replace(level, dict.fromkeys([*required_locks, *keys]))


def _can_be_lost(level: Level) -> bool:
    return solve_mission(MissionGraph.from_level(level)).losing_play is not None


def _add_spaced_locks(level: Level, count: int, order: VisitOrder, rng: Random) -> Level:
    """Add `count` locks at roughly even intervals of `order`, with their keys in side rooms."""
    free_cells = FreeCellIndex.for_keys(level)
    key_rooms, _ = _list_key_rooms(count, order, free_cells)
    cuts = _choose_cuts(count, key_rooms, order, rng)
    key_cells = _choose_key_cells(cuts, key_rooms, order, free_cells, rng)
    return _add_locks_at_cuts(level, order, cuts, key_cells)


def _add_verified_locks(level: Level, count: int, order: VisitOrder, rng: Random) -> Level:
    """Add up to `count` locks, and verify the result with the solver.

    A drop or a spent key can make a new key permanently unreachable.
    """
    for _ in range(_MAX_RANDOM_ATTEMPTS if count else 0):
        candidate = _add_spaced_locks(level, count, order, rng)
        if not _can_be_lost(candidate):
            return candidate
    # Add locks greedily from the start. The choice of rooms does not depend on `count`, so a later
    # request for the count reached here always succeeds.
    free_cells = FreeCellIndex.for_keys(level)
    key_rooms, _ = _list_key_rooms(len(order.rooms), order, free_cells)
    result = level
    cuts: list[int] = []
    key_cells: list[Cell] = []
    for room_index in key_rooms[:_MAX_GREEDY_CANDIDATES]:
        if len(cuts) < count and room_index >= max(cuts, default=0):
            cut = order.is_valid_cut.index(True, room_index + 1)
            key_cell = free_cells.pop_random_cell(order.rooms[room_index], rng)
            candidate = _add_locks_at_cuts(level, order, [*cuts, cut], [*key_cells, key_cell])
            if not _can_be_lost(candidate):
                result = candidate
                cuts.append(cut)
                key_cells.append(key_cell)
    return result


def _add_locks_at_cuts(
    level: Level, order: VisitOrder, cuts: list[int], key_cells: list[Cell]
) -> Level:
    names = iterate_unused_names("key", [*level.locks, *level.keys])
    locks = [
        Lock(tuple(doors), key_cell, name, required=True)
        for doors, key_cell, name in zip(_list_zone_doors(cuts, order, level), key_cells, names)
    ]
    return attrs.evolve(level, locks=(*locks, *level.locks))


def _list_key_rooms(
    lock_count: int, order: VisitOrder, free_cells: FreeCellIndex
) -> tuple[list[int], int]:
    """Return the indices of the rooms that may contain a key, and the maximum lock count for them.

    Rooms from required templates are included only as far as `lock_count` needs them.
    """
    candidates = [
        index
        for index, room in enumerate(order.rooms[: _find_last_cut(order)])
        if free_cells.count_cells(room) and (index == 0 or room.protection < Protection.ROLE)
    ]
    key_rooms = [
        index for index in candidates if order.rooms[index].protection != Protection.REQUIRED
    ]
    fallback_rooms = [
        index
        for index in reversed(candidates)
        if order.rooms[index].protection == Protection.REQUIRED
    ]
    while True:
        max_count = len(_list_candidate_cuts(key_rooms, order)) + bool(key_rooms)
        if max_count >= lock_count or not fallback_rooms:
            return key_rooms, max_count
        missing_count = lock_count - max_count
        key_rooms = sorted(key_rooms + fallback_rooms[-missing_count:])
        del fallback_rooms[-missing_count:]


def _find_last_cut(order: VisitOrder) -> int:
    return max(index for index, is_valid in enumerate(order.is_valid_cut) if is_valid)


def _list_candidate_cuts(key_rooms: list[int], order: VisitOrder) -> list[tuple[int, int]]:
    """Return (key room, last valid cut before the next key room) for each that has such a cut."""
    return [
        (room_index, cuts[-1])
        for room_index, next_index in itertools.pairwise(key_rooms)
        if (
            cuts := [
                cut for cut in range(room_index + 1, next_index + 1) if order.is_valid_cut[cut]
            ]
        )
    ]


def _choose_cuts(count: int, key_rooms: list[int], order: VisitOrder, rng: Random) -> list[int]:
    """Return the first index of each zone after the first. The last is the exit's, if valid."""
    depths = order.branch_depths
    last_side_room = max((index for index in key_rooms if depths[index]), default=0)
    preferred_cuts, main_path_cuts, branch_cuts = [], [], []
    for room_index, cut in _list_candidate_cuts(key_rooms, order):
        # Prefer a cut on the main path that has side rooms for keys both before and after it.
        if depths[cut]:
            branch_cuts.append(cut)
        elif depths[room_index] and cut < last_side_room:
            preferred_cuts.append(cut)
        else:
            main_path_cuts.append(cut)
    cuts = [_find_last_cut(order)]
    for candidates in (preferred_cuts, main_path_cuts, branch_cuts):
        cuts += _sample_evenly(candidates, min(count - len(cuts), len(candidates)), rng)
    return sorted(cuts)


def _sample_evenly(candidates: list[int], count: int, rng: Random) -> list[int]:
    """Return `count` of `candidates`, at roughly even intervals and away from both ends."""
    surplus = len(candidates) - count
    fractions = ((index + 0.75 + rng.random() / 2) / (count + 1) for index in range(count))
    return [
        candidates[index + int(fraction * (surplus + 1))]
        for index, fraction in enumerate(fractions)
    ]


def _choose_key_cells(
    cuts: list[int], key_rooms: list[int], order: VisitOrder, free_cells: FreeCellIndex, rng: Random
) -> list[Cell]:
    """Return a key cell for each cut, in the previous zone's room furthest from the main path."""
    zones: list[list[int]] = [[] for _ in cuts]
    for index in key_rooms:
        zones[bisect.bisect(cuts, index)].append(index)

    def score_room(index: int) -> tuple[int, bool, float]:
        return order.branch_depths[index], index > 0, rng.random()

    return [
        free_cells.pop_random_cell(order.rooms[max(zone, key=score_room)], rng) for zone in zones
    ]


def _list_zone_doors(cuts: list[int], order: VisitOrder, level: Level) -> list[list[Door]]:
    """Return, for each cut, the doors of unlocked roads into its zone from an earlier zone."""
    zone_by_room = {room: bisect.bisect(cuts, index) for room, index in order.index_by_room.items()}
    doors: list[list[Door]] = [[] for _ in cuts]
    for road in level.roads:
        first, second = road.doors
        first_zone, second_zone = zone_by_room[first.room], zone_by_room[second.room]
        if first_zone == second_zone or (level.locks and any(map(level.lock_of, road.doors))):
            continue
        if not road.one_way:
            later_door = first if first_zone > second_zone else second
            doors[max(first_zone, second_zone) - 1].append(later_door)
        elif first_zone < second_zone:
            doors[second_zone - 1].append(first)
    return doors
