import attrs

import planner
from planner import Key, replace
from tests.support import create_row_level


def create_locked_row(second_name="blue", share_key=False):
    level = create_row_level("a", "b", "c")
    first_door, second_door = (level.doors_of(level.room(name))[0] for name in "ac")
    level = planner.lock(level, first_door, key=(2, 2), name="red")
    return planner.lock(level, second_door, key=(2, 2) if share_key else (3, 2), name=second_name)


def rename_locks(level, names):
    changes = {lock: attrs.evolve(lock, name=name) for lock, name in zip(level.locks, names)}
    return replace(level, changes)


def test_renaming_lock_renames_its_key():
    level = rename_locks(create_locked_row(), ["gold"])
    assert level.keys == (Key("gold", (2, 2)), Key("blue", (3, 2)))
    assert planner.solve(level).fair
    assert not planner.check(level)


def test_renaming_lock_renames_spare_keys():
    level = create_locked_row()
    level = attrs.evolve(level, keys=(*level.keys, Key("red", (4, 2), spent=True)))
    assert rename_locks(level, ["gold"]).keys[-1] == Key("gold", (4, 2), spent=True)


def test_swapping_lock_names_swaps_key_names():
    level = rename_locks(create_locked_row(), ["blue", "red"])
    assert level.keys == (Key("blue", (2, 2)), Key("red", (3, 2)))


def test_renaming_one_of_two_locks_renames_only_its_own_key():
    level = rename_locks(create_locked_row("red"), ["gold"])
    assert level.keys == (Key("gold", (2, 2)), Key("red", (3, 2)))


def test_renamed_lock_loses_key_that_another_lock_shares():
    level = rename_locks(create_locked_row("red", share_key=True), ["gold"])
    assert level.keys == (Key("red", (2, 2)),)
    assert level.locks[0].key is None
    assert not planner.solve(level).winnable


def test_renaming_all_locks_of_shared_key_renames_it():
    level = rename_locks(create_locked_row("red", share_key=True), ["gold", "gold"])
    assert level.keys == (Key("gold", (2, 2)),)


def test_moving_lock_key_leaves_no_copy():
    level = create_locked_row()
    level = replace(level, {level.locks[0]: attrs.evolve(level.locks[0], key=(5, 2))})
    assert level.keys == (Key("red", (5, 2)), Key("blue", (3, 2)))
