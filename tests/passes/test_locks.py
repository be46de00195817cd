import re

import attrs
import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import planner
from planner import PlanError, Room, add_locks, generate
from planner.testing import assert_valid, levels
from tests.support import EIGHT_WAY_OFFSETS, collect_cells, compute_bfs_distances, create_row_level


@given(levels(locks=st.integers(1, 6)))
def test_zones_open_in_order_and_exit_is_last(level):
    assert_valid(level)
    for opened_count in range(len(level.locks) + 1):
        shut_doors = [door for lock in level.locks[opened_count:] for door in lock.doors]
        reached = compute_bfs_distances(
            level, [level.stairs_up], collect_cells(shut_doors), EIGHT_WAY_OFFSETS
        )
        assert [lock.key in reached for lock in level.locks] == [
            index <= opened_count for index in range(len(level.locks))
        ]
        assert (level.stairs_down in reached) == (opened_count == len(level.locks))
    assert all(level.lock_of(door) is lock for lock in level.locks for door in lock.doors)


@given(st.integers(), st.sampled_from([0, 0.5, 1]))
def test_three_locks_fit_default_level_and_preserve_layout(seed, loops):
    level = generate(seed=seed, loops=loops)
    locked = add_locks(level, 3)
    assert attrs.evolve(locked, locks=()) == level == add_locks(locked, 0)
    assert (locked.grid == level.grid).all()
    assert str(locked).count("*") == 3
    assert str(locked).count("=") == sum(len(lock.doors) for lock in locked.locks)
    assert add_locks(add_locks(level, 5), 3) == locked


def test_most_keys_are_off_main_path():
    locked_levels = [add_locks(generate(seed=seed), 3) for seed in range(50)]
    is_off_main_path = [
        level.at(lock.key) not in planner.main_path(level)
        for level in locked_levels
        for lock in level.locks
    ]
    assert sum(is_off_main_path) > len(is_off_main_path) * 0.85


def test_different_seed_gives_different_locks():
    level = generate(seed=1)
    assert add_locks(level, 3, seed=2).locks != add_locks(level, 3).locks


@pytest.mark.parametrize(
    ("level", "max_count"),
    [
        (create_row_level("a"), 0),
        (create_row_level(*"abcd"), 3),
        (planner.from_graph(nx.path_graph(5), start=0, exit=2, seed=1), 2),
        (planner.from_graph(nx.cycle_graph(6), start=0, exit=1, seed=1), 5),
        (
            planner.connect(
                [Room.rect(1, 1, 1, 1), Room.rect(5, 1, 4, 4), Room.rect(12, 1, 1, 1)], seed=1
            ),
            1,
        ),
    ],
)
def test_excessive_lock_count_error_reports_maximum(level, max_count):
    with pytest.raises(PlanError, match=f"at most {max_count} locks"):
        add_locks(level, max_count + 1)
    assert_valid(add_locks(level, max_count))


@pytest.mark.parametrize("lock_count", [-1, 1.0, None])
def test_lock_count_must_be_non_negative_integer(lock_count):
    with pytest.raises(PlanError, match="n, must"):
        add_locks(create_row_level("a", "b"), lock_count)


def _create_designer_graph(edges, **attributes):
    graph = nx.Graph(start="a", exit="z", **attributes)
    graph.add_edges_from(edges)
    return graph


SPENT_KEY_GRAPH = _create_designer_graph(
    [("a", "b", {"lock": "s"}), ("a", "c", {"lock": "s"}), "bz", "cz"], spent="s"
)
SPENT_KEY_GRAPH.add_nodes_from("ab", keys="s")
DROP_GRAPH = _create_designer_graph(["as", ("a", "b", {"one_way": "b"}), "bt", "bc", "cz"])


@pytest.mark.parametrize("graph", [SPENT_KEY_GRAPH, DROP_GRAPH], ids=["spent keys", "drop"])
@pytest.mark.parametrize("seed", range(5))
def test_every_count_up_to_reported_maximum_is_fair(graph, seed):
    level = planner.from_graph(graph, seed=seed)
    with pytest.raises(PlanError, match="at most") as error_info:
        add_locks(level, 99)
    max_count = int(re.search(r"at most (\d+)", str(error_info.value))[1])
    assert max_count >= 1
    for lock_count in range(1, max_count + 1):
        locked = add_locks(level, lock_count)
        assert_valid(locked)
        assert sum(lock.required for lock in locked.locks) == lock_count


def test_later_lock_cannot_mark_reusable_key_as_spent():
    level = create_row_level("a", "b", "c")
    level = planner.lock(level, level.roads[0].doors[0], key=(2, 2))
    with pytest.raises(PlanError, match="is not spent"):
        planner.lock(level, level.roads[1].doors[0], key=(2, 2), spent=True)
