"""A count given as (minimum, maximum) adds as many as fit."""

import re

import pytest

import planner
from planner import DoorKind, PlanError
from planner.testing import assert_valid

COUNTERS = {
    planner.add_shortcuts: lambda level: sum(
        lock.name.startswith("shortcut") for lock in level.locks
    ),
    planner.add_drops: lambda level: sum(road.one_way for road in level.roads),
    planner.add_vaults: lambda level: len(level.tagged("vault")),
    planner.add_secrets: lambda level: sum(
        any(door.kind == DoorKind.SECRET for door in road.doors) for road in level.roads
    ),
    planner.add_locks: lambda level: sum(lock.required for lock in level.locks),
}


def find_capacity(add_feature, level):
    with pytest.raises(PlanError) as error:
        add_feature(level, 999)
    return int(re.search(r"at most (\d+)", str(error.value))[1])


@pytest.mark.parametrize("seed", range(12))
def test_ranges_add_as_many_as_fit_in_sequence(seed):
    level = planner.generate(layout="caves", seed=seed)
    for add_feature, count_features in COUNTERS.items():
        capacity = find_capacity(add_feature, level)
        assert count_features(add_feature(level, (0, 999))) == capacity
        with pytest.raises(PlanError, match=rf"n=\({capacity + 1}, 999\).*at most {capacity} "):
            add_feature(level, (capacity + 1, 999))
        level = add_feature(level, (0, 2))
        assert count_features(level) >= min(capacity, 2)
        assert count_features(level) <= 2
    assert_valid(level)


@pytest.mark.parametrize("add_feature", COUNTERS)
def test_range_that_fits_equals_its_maximum(add_feature):
    level = planner.generate(rooms=24, loops=0.6, seed=2)
    assert add_feature(level, (0, 1)) == add_feature(level, [1, 1]) == add_feature(level, 1)


@pytest.mark.parametrize("add_feature", COUNTERS)
def test_range_from_zero_accepts_single_room(add_feature):
    level = planner.generate(rooms=1, seed=1)
    assert add_feature(level, (0, 3)) == level


@pytest.mark.parametrize(
    ("count", "message"),
    [((2, 1), r"use \(1, 2\)"), ((1,), "pair"), ((-1, 1), "0 or more"), (range(3), "pair")],
)
def test_invalid_range_is_refused(count, message):
    with pytest.raises(PlanError, match=message):
        planner.add_vaults(planner.generate(seed=1), count)


def test_floors_take_ranges():
    dungeon = planner.generate_floors(4, layout="caves", locks=(1, 2), vaults=(0, 9), seed=1)
    assert all(1 <= COUNTERS[planner.add_locks](floor) <= 2 for floor in dungeon.floors)
    assert any(floor.tagged("vault") for floor in dungeon.floors)
