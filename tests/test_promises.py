"""Test the promises on every kind of level, independently of `check`."""

import itertools
import pickle
import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import planner
from planner import Tile
from planner.routing import router
from planner.testing import assert_valid
from tests import catalogue, soak
from tests.strategies import mixed_levels
from tests.support import (
    EIGHT_WAY_OFFSETS,
    PROJECT_ROOT,
    collect_cells,
    compute_bfs_distances,
    run_python,
)


def test_check_passes_on_mixed_levels_with_many_detours(monkeypatch):
    detour_roads, mark_road = [], router.mark_road

    def record_detour(grid, road):
        mark_road(grid, road)
        detour_roads.append(road)

    monkeypatch.setattr(router, "mark_road", record_detour)
    settings(max_examples=max(settings().max_examples, 150))(given(mixed_levels())(assert_valid))()
    assert len(detour_roads) > 100


@given(mixed_levels())
def test_every_walkable_tile_has_one_owner(level):
    doors = {door.cells: door for door in reversed(level.doors)}  # Two may share their cells.
    objects = (*level.rooms, *doors.values(), *level.roads)
    owner_counts = Counter(cell for obj in objects for cell in obj.cells)
    assert set(owner_counts.values()) == {1}
    assert set(owner_counts) == {(x, y) for y, x in np.argwhere(level.walkable).tolist()}
    assert all(level.at(cell) is obj for obj in objects for cell in obj.cells)
    assert all(0 < x < level.width - 1 and 0 < y < level.height - 1 for x, y in owner_counts)


@given(mixed_levels())
def test_graph_and_walkable_tiles_are_connected(level):
    assert nx.is_connected(level.graph)
    assert len(compute_bfs_distances(level, [level.stairs_up])) == level.walkable.sum()


@given(mixed_levels())
def test_directly_reachable_rooms_equal_graph_neighbors(level):
    floor_cells = collect_cells(level.rooms)
    for room in level.rooms:
        reached = compute_bfs_distances(
            level, room.cells, floor_cells - set(room.cells), EIGHT_WAY_OFFSETS
        )
        adjacent_objects = {
            level.at((x + dx, y + dy)) for x, y in reached for dx, dy in EIGHT_WAY_OFFSETS
        }
        assert adjacent_objects & set(level.rooms) - {room} == set(level.graph[room])


@given(mixed_levels())
def test_doors_have_room_behind_road_ahead_and_wall_beside(level):
    for road in level.roads:
        for door, far_door in itertools.permutations(road.doors):
            if door.kind == planner.DoorKind.OPEN:
                continue
            dx, dy = door.direction.delta
            expected_ahead = road if road.cells else far_door if road.length else far_door.room
            for x, y in door.cells:
                assert level.at((x - dx, y - dy)) is door.room
                assert level.at((x + dx, y + dy)) is expected_ahead
                for side_cell in ((x + dy, y + dx), (x - dy, y - dx)):
                    assert side_cell in door.cells or level.grid[side_cell[::-1]] == Tile.WALL


@given(
    st.integers(6, 90),
    st.integers(6, 60),
    st.integers(1, 70),
    st.sampled_from([*planner.layouts.LAYOUTS]),
)
def test_room_count_is_met_or_rejected_independently_of_seed(width, height, room_count, layout):
    def get_outcome(seed):
        try:
            return len(planner.generate(width, height, room_count, seed=seed, layout=layout).rooms)
        except planner.PlanError as error:
            return "rooms" in str(error) and "rejected"

    # A minimum-size room and its gap take 7x7 cells, and a cave room takes 8x8.
    slot_size = 8 if layout == "caves" else 7
    capacity = ((width + 1) // slot_size) * ((height + 1) // slot_size)
    if min(width, height) > 6 and layout not in ("accretion", "building", "screens"):
        assert get_outcome(0) == (room_count if room_count <= capacity else "rejected")
    assert {get_outcome(seed) for seed in range(4)} in ({room_count}, {"rejected"})


@given(st.integers(-(2**70), 2**70) | st.text())
def test_same_seed_gives_same_level(seed):
    assert planner.generate(40, 24, seed=seed) == planner.generate(40, 24, seed=seed)


def test_similar_seeds_give_different_levels():
    assert len({str(planner.generate(seed=seed)) for seed in (5, -5, "5", "-5", "\ud800")}) == 5


def test_generated_seed_is_stored_and_reproduces_level():
    level = planner.generate()
    assert 0 <= level.seed < 2**53
    assert planner.generate(seed=level.seed) == level
    assert planner.generate().seed != level.seed


def test_global_random_state_is_unchanged():
    initial_state = random.getstate(), pickle.dumps(np.random.get_state())
    catalogue.render_catalogue()
    planner.generate()
    assert (random.getstate(), pickle.dumps(np.random.get_state())) == initial_state


@pytest.mark.parametrize("hash_seed", ["0", "1", "4242"])
def test_levels_match_catalogue_under_any_hash_seed(hash_seed):
    code = "from tests.catalogue import render_catalogue; print(render_catalogue(), end='')"
    result = run_python("-c", code, env={"PYTHONHASHSEED": hash_seed}, cwd=PROJECT_ROOT)
    expected = catalogue.CATALOGUE_PATH.read_text(encoding="utf-8")
    assert result.stdout == expected, "if this change is intended, run: python -m tests.catalogue"


def test_concurrent_threads_give_same_levels():
    with ThreadPoolExecutor(6) as pool:
        texts = set(pool.map(lambda _: catalogue.render_catalogue(), range(6)))
    assert texts == {catalogue.render_catalogue()}


def test_short_soak_covers_every_level_source(monkeypatch):
    monkeypatch.setattr(soak, "EXTRA_SEED_COUNT", 1)
    assert {soak.run_case(case)[0] for case in range(200)} == {"generated", "connected", "drawn"}
