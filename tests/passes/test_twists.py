import itertools
import re
import statistics

import attrs
import pytest
from hypothesis import given
from hypothesis import strategies as st

import planner
from planner import (
    DoorKind,
    PlanError,
    add_drops,
    add_locks,
    add_secrets,
    add_shortcuts,
    add_vaults,
)
from planner.passes.features import FEATURE_PASSES
from planner.testing import assert_valid, levels
from tests.missions.test_solve import designer_graphs
from tests.sample_level import SAMPLE_LEVEL
from tests.support import collect_cells, compute_bfs_distances, create_row_level

LEVELS = [planner.generate(rooms=20, seed=seed) for seed in range(30)]
feature_requests = st.lists(
    st.tuples(st.sampled_from(list(FEATURE_PASSES)), st.integers(1, 4)), max_size=7
)


def _count_features(level):
    names = [lock.name.split()[0] for lock in level.locks]
    return {
        "locks": sum(lock.required for lock in level.locks),
        "vaults": len(level.tagged("vault")),
        "shortcuts": names.count("shortcut"),
        "drops": sum(road.one_way for road in level.roads),
        "secrets": sum(road.doors[0].kind == DoorKind.SECRET for road in level.roads),
    }


def _add_feature_up_to_capacity(level, name, count):
    try:
        return FEATURE_PASSES[name](level, count), count
    except PlanError as error:
        max_count = int(re.search(rf"at most (\d+) {name}", str(error))[1])
        return FEATURE_PASSES[name](level, max_count), max_count


@given(st.sampled_from(LEVELS) | levels(), feature_requests)
def test_features_in_any_order_have_exact_counts_and_stay_fair(level, requests):
    walkable, depths = level.walkable, list(planner.depths(level).values())
    open_door_cells = collect_cells(door for door in level.doors if door.kind == DoorKind.OPEN)
    for name, count in requests:
        expected = _count_features(level)
        level, count = _add_feature_up_to_capacity(level, name, count)
        expected[name] = count + (name != "locks") * expected[name]
        assert _count_features(level) == expected
    assert_valid(level)
    # Only add_secrets changes cells: it turns part of an open door into wall.
    may_narrow_doors = any(name == "secrets" for name, _ in requests)
    for y, x in zip(*(level.walkable != walkable).nonzero()):
        assert may_narrow_doors
        assert (x, y) in open_door_cells
    assert list(planner.depths(level).values()) == depths
    assert len({lock.name for lock in level.locks}) == len(level.locks) == len(level.keys)

    # The exit needs no secret, vault or shortcut.
    optional_doors = [door for lock in level.locks if not lock.required for door in lock.doors]
    optional_doors += [door for door in level.doors if door.kind == DoorKind.SECRET]
    reached = compute_bfs_distances(level, [level.stairs_up], collect_cells(optional_doors))
    assert {level.stairs_down, *(lock.key for lock in level.locks if lock.required)} <= {*reached}


@given(designer_graphs(), feature_requests, st.integers())
def test_features_preserve_fairness_of_designer_graph(graph, requests, seed):
    level = planner.from_graph(graph, seed=seed, fair=False)
    original_answer = planner.solve(level)
    for name, count in requests:
        try:
            level = FEATURE_PASSES[name](level, count % 2 + 1)
        except PlanError:
            continue
    assert planner.solve(level).winnable == original_answer.winnable
    assert not (original_answer.fair and planner.check(level))


def test_one_of_each_twist_and_two_locks_fit_90_percent_of_levels():
    def can_add_features(level, order):
        try:
            for name in order:
                level = FEATURE_PASSES[name](level, 1 + (name == "locks"))
        except PlanError:
            return False
        return True

    for order in list(itertools.permutations(FEATURE_PASSES))[::17]:
        assert sum(can_add_features(level, order) for level in LEVELS) >= 27, order


def test_shortcut_shortens_return_path():
    savings = []
    for level in (add_shortcuts(level, 1) for level in LEVELS):
        [lock] = level.locks
        assert level.at(lock.key) == level.road_of(lock.doors[0]).other(lock.doors[0].room)
        shut_path = planner.path(level, lock.key, level.stairs_up, shut=lock.doors)
        open_path = planner.path(level, lock.key, level.stairs_up)
        savings.append(len(shut_path) - len(open_path))
    assert statistics.median(savings) > 30


def test_drop_has_return_route_and_vault_key_is_distant():
    return_route_lengths = []
    for level in LEVELS:
        level = add_vaults(add_drops(level, 1), 1)
        [drop] = [road for road in level.roads if road.one_way]
        [vault] = level.tagged("vault")
        return_route_lengths.append(len(planner.route(level, *drop.rooms[::-1])))
        assert len(planner.route(level, level.at(level.locks[0].key), vault)) > 3
        assert vault not in planner.reachable(level, level.start, level.locks[0].doors)
    assert statistics.median(return_route_lengths) >= 5


def test_add_locks_replaces_only_required_locks():
    vaulted = add_vaults(LEVELS[0], 2)
    assert add_locks(add_locks(vaulted, 3), 0) == vaulted
    assert add_locks(SAMPLE_LEVEL, 0) == SAMPLE_LEVEL


@pytest.mark.parametrize("add_twist", [add_vaults, add_shortcuts, add_drops, add_secrets])
def test_twist_does_not_fit_linear_level(add_twist):
    assert add_twist(create_row_level(*"abc"), 0) == create_row_level(*"abc")
    with pytest.raises(PlanError, match="at most 0"):
        add_twist(create_row_level(*"abc"), 10**30)
    with pytest.raises(PlanError, match="n, must"):
        add_twist(create_row_level(*"abc"), -1)


def test_lock_adds_lock_and_reuses_existing_key():
    level = create_row_level(*"abc")
    first, _, third, _ = level.doors
    level = planner.lock(level, [first], key=(3, 3), name="brass")
    level = planner.lock(level, third, key=(3, 3))
    assert [(lock.name, lock.key) for lock in level.locks] == [("brass", (3, 3))] * 2
    assert level.keys == (planner.Key("brass", (3, 3)),)
    assert_valid(level)


@pytest.mark.parametrize(
    ("door_slice", "options", "message"),
    [
        (slice(2, 3), {"key": (21, 3)}, "you cannot win.*fair=False"),
        (slice(1, 2), {"key": (3, 5)}, "has a lock already"),
        (slice(2, 3), {"key": (8, 4)}, "not a free cell"),
        (slice(2, 3), {"key": (4, 4)}, "not a free cell"),
        (slice(2, 3), {"key": (3, 3), "name": "other"}, "not a free cell"),
        (slice(0, 0), {"key": (3, 5)}, "doors is empty"),
    ],
)
def test_invalid_lock_raises(door_slice, options, message):
    level = create_row_level(*"abc")
    level = attrs.evolve(level, locks=(planner.Lock(level.doors[:1], (3, 3)),))
    with pytest.raises(PlanError, match=message):
        planner.lock(level, level.doors[door_slice], **options)
