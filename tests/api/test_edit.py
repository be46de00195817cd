import itertools
import math
import re

import networkx as nx
import pytest

import planner
from planner import PlanError, Terrain, Tile, edit, from_tiles, generate
from tests import sample_level
from tests.edit_contract import assert_edit_contract, assert_json_round_trip, get_lock_cells
from tests.graph_oracle import assert_graph_matches_tiles
from tests.sample_level import SAMPLE_LEVEL
from tests.support import create_row_level, find_niche_cells


def _collect_edge_names(level):
    return {frozenset((a.name, b.name)) for a, b in level.graph.edges}


def test_digging_through_wall_adds_road_and_preserves_other_objects():
    level = edit(SAMPLE_LEVEL, {(13, 5): Tile.FLOOR})
    assert len(level.graph.edges[sample_level.HALL, sample_level.VAULT]["roads"]) == 2
    assert all(
        new is old
        for new, old in zip(level.rooms + level.roads, SAMPLE_LEVEL.rooms + SAMPLE_LEVEL.roads)
    )
    assert level.locks == SAMPLE_LEVEL.locks
    assert level.keys == SAMPLE_LEVEL.keys
    assert level.terrain == SAMPLE_LEVEL.terrain


def test_filling_door_removes_edge_and_its_lock():
    level = edit(SAMPLE_LEVEL, {(19, 2): Tile.WALL})
    assert _collect_edge_names(SAMPLE_LEVEL) - _collect_edge_names(level) == {
        frozenset(("vault", "boss"))
    }
    assert [lock.name for lock in level.locks] == ["small"]
    assert level.keys == SAMPLE_LEVEL.keys
    assert planner.main_path(level) is planner.stairs_distance(level) is None
    assert level.exit not in planner.depths(level)
    assert not planner.solve(level).winnable


def test_larger_part_of_split_room_keeps_its_name():
    level = edit(SAMPLE_LEVEL, {(18, y): Tile.WALL for y in (1, 3, 4, 5, 6)} | {(17, 2): Tile.WALL})
    level = edit(level, {(15, y): Tile.WALL for y in range(1, 7)})
    assert level.room("vault").x == 16
    assert len(level.tagged("gold")) == 3


@pytest.mark.parametrize(
    "changes",
    [
        {(x, 7): Tile.WALL for x in (11, 12)},
        {(x, y): Tile.DOOR for x in (8, 9) for y in (10, 11)},
    ],
)
def test_fragment_beside_open_door_does_not_merge_its_rooms(changes):
    level = edit(SAMPLE_LEVEL, changes)
    assert level.graph.has_edge(level.room("hall"), level.room("cave"))


def test_released_fragment_joins_adjacent_passage():
    level = planner.from_graph(nx.wheel_graph(5), seed=1, room_size=(3, 4))
    hall = {(x, y): Tile.FLOOR for x in range(4) for y in range(4, 8)}
    for changes in {(3, 5): Tile.FLOOR}, {(1, 4): Tile.FLOOR}, hall, {(2, 4): Tile.DOOR}:
        level = edit(level, changes)
    assert_graph_matches_tiles(level, level.walkable)


def test_changed_room_keeps_name_tags_locks_and_drop():
    level = edit(SAMPLE_LEVEL, {(14, 6): Tile.WALL, (16, 4): Tile.FLOOR})
    vault = level.room("vault")
    assert vault.tags == sample_level.VAULT.tags
    assert (14, 6) not in vault.cells
    assert "statue" not in level.terrain
    assert [lock.doors[0].room for lock in level.locks] == [vault, vault]
    assert level.road_between(vault, sample_level.PIT).one_way
    assert planner.check(level) == ()


def test_digging_without_bypass_preserves_lock_and_drop():
    level = edit(SAMPLE_LEVEL, {(17, 8): Tile.FLOOR})
    assert [road.doors[0].cell for road in level.roads if road.one_way] == [(16, 7)]
    level = create_row_level("a", "b")
    x, y = (door := level.roads[0].doors[0]).cell
    level = edit(planner.lock(level, door, key=(2, 2)), {(x, y + 1): Tile.FLOOR})
    assert [lock.doors[0].cells for lock in level.locks] == [((x, y),)]
    assert edit(SAMPLE_LEVEL, {(19, 3): Tile.FLOOR}).locks == SAMPLE_LEVEL.locks


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"road_width": 2},
        {"road_style": "winding", "doors": 0.5},
        {"road_style": "maze"},
        *({"layout": layout} for layout in ("caves", "hybrid", "accretion")),
    ],
    ids=str,
)
@pytest.mark.parametrize("seed", [1, 2])
def test_edit_beside_door_preserves_locks_drops_and_doors(options, seed):
    level = generate(60, 34, seed=seed, loops=1, **options)
    level = planner.add_locks(planner.add_drops(level, 1), 2)
    for x, y in find_niche_cells(level):
        dug = edit(level, {(x, y): Tile.FLOOR})
        assert [lock.name for lock in dug.locks] == [lock.name for lock in level.locks]
        assert sum(road.one_way for road in dug.roads) == 1
        assert {fault.promise for fault in planner.check(dug)} <= {4}
        assert ((dug.grid == Tile.DOOR) == (level.grid == Tile.DOOR)).all()
        assert get_lock_cells(dug) == get_lock_cells(level)
        assert len(dug.rooms) == len(level.rooms)


def test_drawn_door_before_bend_keeps_its_tile():
    rows = ["#...#######", "#...S,#####", "#...#,....#", "######....#", "######....#"]
    level = from_tiles(rows)
    assert level.grid[1, 4] == Tile.SECRET_DOOR
    assert_graph_matches_tiles(level, level.walkable)


def test_digging_beside_door_merges_no_rooms():
    level = from_tiles(
        ["##...####", "##...####", "##...####", "#########", "....++...", *["....##..."] * 2]
    )
    level = edit(level, {(4, 3): Tile.FLOOR})
    assert len(level.rooms) == 3
    assert_graph_matches_tiles(level, level.walkable)


def test_separate_dug_area_is_new_room_and_adjacent_one_extends_room():
    level = from_tiles(["....##########"] * 4)
    block = [(x, y) for x in range(4) for y in range(4)]
    separate_area = {(x + 9, y): Tile.FLOOR for x, y in block} | {
        (x, 1): Tile.FLOOR for x in range(4, 9)
    }
    assert [room.width for room in edit(level, separate_area).rooms] == [4, 4]
    assert [
        room.width for room in edit(level, {(x + 4, y): Tile.FLOOR for x, y in block}).rooms
    ] == [8]


def test_edit_removes_spawns_adds_terrain_and_moves_stairs():
    ice = Terrain("ice")
    level = edit(SAMPLE_LEVEL, {(4, 10): Tile.WATER, (2, 2): ice, (8, 1): Tile.STAIRS_UP})
    assert level.spawns == ()
    assert set(level.terrain["ice"]) == {(2, 2)}
    assert len(level.terrain["grass"]) == 3
    assert level.grid[10, 4] == Tile.WATER
    assert level.start.name == "hall"
    assert level.stairs_up == (8, 1)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({(1, 1): Tile.WALL}, "(1, 1) holds the stairs up"),
        ({(10, 11): Tile.WATER}, "holds the key 'small'"),
        ({(1, 1): Tile.STAIRS_DOWN}, "holds the stairs down"),
        ({(2, 1): Tile.STAIRS_UP, (3, 1): Tile.STAIRS_UP}, "keep one"),
        ({(-1, 1): Tile.WALL}, "off the map"),
        ({(2, 1): "#"}, "needs a Tile"),
        ({(2, 1): Terrain("lava")}, "use another name"),
        ([(2, 1)], "must be a dict"),
    ],
)
def test_invalid_changes_raise_error(changes, message):
    with pytest.raises(PlanError, match=re.escape(message)):
        edit(SAMPLE_LEVEL, changes)


def create_disk_changes(level, center, radius):
    stair_cells = {level.stairs_up, level.stairs_down}
    cells = itertools.product(range(1, level.width - 1), range(1, level.height - 1))
    return {
        cell: Tile.FLOOR
        for cell in cells
        if math.dist(cell, center) <= radius and cell not in stair_cells
    }


def test_large_dug_disk_is_one_room_with_a_road_to_each_neighbor():
    level = generate(80, 45, seed=1)
    changes = create_disk_changes(level, (40, 22), 10)
    edited = edit(level, changes)
    assert_edit_contract(level, changes, edited)
    assert len(edited.rooms) == len(level.rooms) + 1
    assert not any(door.branch for door in edited.doors)


@pytest.mark.parametrize("layout", ["scatter", "caves", "building"])
def test_removing_every_wall_adds_one_room_between_the_others(layout):
    level = generate(50, 30, seed=1, layout=layout)
    changes = create_disk_changes(level, (25, 15), 99)
    opened = edit(level, changes)
    assert_edit_contract(level, changes, opened)
    assert len(opened.rooms) == len(level.rooms) + 1
    assert len(opened.graph.edges) < 2 * len(level.rooms)


@pytest.mark.parametrize("doors", [0, 1])
@pytest.mark.parametrize("seed", range(4))
def test_clearing_filled_cells_of_wide_door_restores_its_lock(seed, doors):
    level = generate(50, 30, seed=seed, layout="caves", road_width=3, doors=doors)
    level = planner.add_locks(level, 1)
    door_cells = level.locks[0].doors[0].cells
    for cells in itertools.permutations(door_cells[:3], 2):
        edited = level
        for cell in cells:
            edited = edit(edited, {cell: Tile.WALL})
        assert_json_round_trip(edited)
        for x, y in cells:
            tile = Tile.DOOR if level.grid[y, x] == Tile.DOOR else Tile.FLOOR
            edited = edit(edited, {(x, y): tile})
        assert get_lock_cells(edited) == get_lock_cells(level)
        assert len(edited.roads) == len(level.roads)
        assert edited.exit not in planner.reachable(
            edited, edited.start, shut=edited.locks[0].doors
        )
        assert not edited.edited_cells.filled_doors


def test_secret_doors_over_part_of_wide_drop_satisfy_edit_contract():
    level = planner.add_drops(generate(50, 30, seed=6, road_width=3, loops=1, layout="building"), 1)
    changes = dict.fromkeys([(41, 7), (42, 8), (43, 7)], Tile.SECRET_DOOR)
    edited = edit(level, changes)
    assert_edit_contract(level, changes, edited)
    assert_json_round_trip(edited)
