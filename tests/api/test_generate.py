import math
import re

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import planner
from planner import PlanError, generate
from planner.routing.pairing import pair_rooms
from planner.testing import assert_valid, levels
from tests.support import FOUR_WAY_OFFSETS, collect_cells


@pytest.mark.parametrize(
    ("width", "height", "rooms"),
    [
        (80, 45, 1),
        (80, 45, 2),
        (10, 10, 1),
        (6, 6, 1),
        (80, 45, 50),
        (800, 240, 1000),
        (4000, 20, 400),
        (4096, 4096, 3),
    ],
)
def test_level_has_requested_size_and_room_count(width, height, rooms):
    level = generate(width, height, rooms, seed=1)
    assert level.width == width
    assert level.height == height
    assert len(level.rooms) == rooms
    assert level.pruned == ()
    assert_valid(level)


@given(st.integers(10, 20), st.integers())
def test_every_wall_opening_is_listed_door(room_count, seed):
    level = generate(100, 100, room_count, room_size=(5, 11), seed=seed)
    for room in level.rooms:
        adjacent = {(x + dx, y + dy) for x, y in room.cells for dx, dy in FOUR_WAY_OFFSETS}
        openings = {(x, y) for x, y in adjacent - room.cells if level.walkable[y, x]}
        assert openings == collect_cells(level.doors_of(room))


def test_room_size_measures_floor():
    level = generate(room_size=(4, 4), seed=1)
    assert {(room.width, room.height, len(room.cells)) for room in level.rooms} == {(4, 4, 16)}


def test_rooms_cover_size_range_and_map_without_aligning():
    for seed in range(20):
        rooms = generate(seed=seed).rooms
        assert len({(room.center[0] // 27, room.center[1] // 23) for room in rooms}) == 6
        assert len({room.x for room in rooms}) > len(rooms) * 0.6
    assert {room.width for room in generate(200, 200, seed=1).rooms} == set(range(4, 10))


@given(st.integers(2, 60), st.integers())
def test_facing_rooms_have_straight_road(room_count, seed):
    for road in generate(rooms=room_count, seed=seed, loops=1).roads:
        first, second = (room.box for room in road.rooms)
        shares_column = max(first.left, second.left) < min(first.right, second.right)
        shares_row = max(first.top, second.top) < min(first.bottom, second.bottom)
        assert len(road.bends) <= (0 if shares_column or shares_row else 2)


@given(st.integers(), st.floats(0, 1))
def test_loops_option_sets_fraction_of_non_tree_roads(seed, loops):
    tree, partial, full = (generate(seed=seed, loops=fraction) for fraction in (0, loops, 1))
    assert nx.is_tree(tree.graph)
    assert set(tree.roads) <= set(partial.roads) <= set(full.roads)
    loop_pair_count = len(pair_rooms(tree.rooms)) - len(tree.roads)
    assert len(partial.roads) - len(tree.roads) <= round(loops * loop_pair_count)
    assert len(full.roads) - len(partial.roads) <= round((1 - loops) * loop_pair_count) + 1


@given(st.integers(2, 4), st.data())
def test_square_body_can_reach_every_door(road_width, data):
    level = data.draw(levels(road_width=road_width, rooms=st.integers(2, 12)))
    assert {len(door.cells) for door in level.doors if door.kind == "door"} <= {road_width}
    _assert_body_reaches_all_doors(level, road_width)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("road_width", [2, 3])
@pytest.mark.parametrize(
    "options",
    [{"layout": "caves"}, {"layout": "hybrid"}, {"road_style": "winding", "doors": 0}],
    ids=str,
)
def test_lakes_and_reroll_preserve_road_width_with_only_open_doors(
    options, road_width, seed, tmp_path
):
    planner.save(generate(road_width=road_width, seed=seed, **options), tmp_path / "level.json")
    level = planner.load(tmp_path / "level.json")
    _assert_body_reaches_all_doors(planner.add_lakes(level, 0.15), road_width)
    _assert_body_reaches_all_doors(planner.reroll(level, level.rooms[::2]), road_width)


def _assert_body_reaches_all_doors(level, road_width):
    windows = np.lib.stride_tricks.sliding_window_view(level.walkable, (road_width, road_width))
    body_fits = windows.all(axis=(2, 3))
    positions = map(tuple, np.argwhere(body_fits).tolist())
    position_graph = nx.grid_2d_graph(*body_fits.shape).subgraph(positions)
    reached = max(nx.connected_components(position_graph), key=len)
    offsets = range(road_width)
    covered = {(x + dx, y + dy) for y, x in reached for dx in offsets for dy in offsets}
    for door in level.doors:
        # The irregular opening of a tunnel may have cells that the body cannot cover.
        cells = set(door.cells)
        assert len(cells & covered) >= (road_width if door.kind == "open" else len(cells))


@pytest.mark.parametrize("road_width", range(1, 5))
def test_road_width_may_equal_min_room_side(road_width):
    level = generate(road_width=road_width, seed=1)
    assert {len(door.cells) for door in level.doors} == {road_width}
    assert_valid(level)


def test_stairs_are_far_apart():
    for seed in range(30):
        level = generate(seed=seed)
        max_distance = max(planner.distances(level, [room.center]).max() for room in level.rooms)
        assert planner.stairs_distance(level) > max_distance * 0.55


def test_single_room_has_space_for_both_stairs():
    for seed in range(40):
        assert_valid(generate(10, 10, 1, room_size=(1, 2), seed=seed))


def test_numpy_integers_are_accepted():
    level = generate(
        np.int64(80), np.uint8(45), np.int32(9), seed=np.int64(3), room_size=np.array([4, 9])
    )
    assert level == generate(80, 45, 9, seed=3)
    assert type(level.width) is type(level.seed) is int


def test_max_room_count_in_error_succeeds():
    with pytest.raises(PlanError, match="at most 12 rooms of this size fit in 30x20"):
        generate(30, 20, 13)
    assert len(generate(30, 20, 12).rooms) == 12


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rooms": 0}, "rooms must be an integer of 1 or more"),
        ({"rooms": 10**30}, "at most 66"),
        ({"rooms": 10**5000}, "at most 66"),
        ({"rooms": True}, "rooms must"),
        ({"rooms": 600_000, "width": 12_000, "height": 12_000}, "at most 500000"),
        ({"width": -1}, "width must be an integer from 3"),
        ({"height": 0}, "height must"),
        ({"width": 80.0}, "width must"),
        ({"width": "80"}, "width must"),
        ({"width": 10**6}, "to 32000"),
        ({"width": 20_000, "height": 20_000}, "at most height=8000"),
        ({"width": 5, "height": 5}, "at least 6"),
        ({"room_size": (9, 4)}, "use (4, 9)"),
        ({"room_size": (0, 4)}, "room_size"),
        ({"room_size": 4}, "such as (4, 9)"),
        ({"loops": 1.1}, "loops must be a number from 0 to 1"),
        ({"loops": math.nan}, "loops must"),
        ({"loops": "0.5"}, "loops must"),
        ({"water": -0.1}, "water must"),
        ({"seed": 1.5}, "seed must"),
        ({"seed": 2**5000}, "bits"),
        ({"road_width": 5}, "from 1 to 4"),
        ({"road_width": 4, "room_size": (4, 4)}, "room_size=(4, 5)"),
        ({"layout": "maze"}, "'scatter'"),
        ({"layout": planner.BSP}, "BSP()"),
        ({"anchor": (0, 3)}, "anchor"),
        ({"anchor": (3, 3), "start": "a"}, "only one"),
        ({"start": "gate"}, "start='gate'"),
    ],
)
def test_invalid_argument_error_names_parameter_and_valid_values(options, message):
    with pytest.raises(PlanError, match=re.escape(message)):
        generate(**options)


@given(st.integers(1, 28), st.integers(1, 18))
def test_max_room_count_in_error_accounts_for_anchor(x, y):
    with pytest.raises(PlanError) as error_info:
        generate(30, 20, 99, anchor=(x, y))
    max_count = int(re.search(r"at most (\d+)", str(error_info.value))[1])
    assert len(generate(30, 20, max_count, anchor=(x, y), seed=1).rooms) == max_count


@pytest.mark.parametrize("options", [{"layout": "caves"}, {"road_style": "maze"}, {"outline": "."}])
def test_map_above_processing_limit_raises_plan_error(options):
    with pytest.raises(PlanError, match=r"at most 16777216 cells.*width=4096"):
        generate(12649, 12649, **options)


# The outline is so narrow that a cave usually blocks the only route around the ring.
NARROW_RING_OPTIONS = {
    "width": 36,
    "height": 10,
    "road_width": 2,
    "room_size": (4, 6),
    "layout": "hybrid",
    "outline": "...\n.#.\n...",
}


def test_unconnectable_rooms_error_suggests_valid_room_count():
    with pytest.raises(PlanError, match=r"rooms=2 could not all be joined.*; use rooms=1$"):
        generate(rooms=2, seed=4, **NARROW_RING_OPTIONS)
    assert_valid(generate(rooms=1, seed=4, **NARROW_RING_OPTIONS))


def test_unconnectable_room_is_pruned_if_room_count_is_default():
    level = generate(seed=4, **NARROW_RING_OPTIONS)
    assert len(level.rooms) == 1
    assert len(level.pruned) == 1
    assert_valid(level)


@pytest.mark.parametrize("layout", ["scatter", "bsp", "overlap", "hybrid", "accretion", "building"])
def test_single_one_cell_room_raises_for_every_seed(layout):
    for seed in range(10):
        with pytest.raises(PlanError, match=r"both stairs.*room_size=\(2, 2\)"):
            generate(8, 14, 1, seed=seed, layout=layout, room_size=(1, 1))
