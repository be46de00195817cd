"""Tags, door kinds, roads of any shape, one-way roads, named keys and terrain."""

import pickle

import attrs
import networkx as nx
import pytest

import planner
from planner import DoorKind, Key, Lock, PlanError, Room, Terrain, Tile, replace
from planner.testing import assert_valid
from tests.sample_level import (
    BOSS,
    CAVE,
    DROP_ROAD,
    GATE,
    GATE_CAVE_ROAD,
    GATE_HALL_ROAD,
    HALL,
    HALL_CAVE_ROAD,
    HALL_VAULT_ROAD,
    PIT,
    SAMPLE_LEVEL,
    SECRET_ROAD,
    VAULT,
    evolve_sample_level,
    find_glyph_cells,
)


def test_sample_level_is_valid_and_renders_and_pickles():
    assert_valid(SAMPLE_LEVEL)
    assert str(SAMPLE_LEVEL).splitlines()[1:13] == [
        "#<....#......#.....#.....#",
        "#.....+......=.....=.....#",
        "#.....#..~~..#.....#.....#",
        "#.....#..~~..#..#..#...>.#",
        "#.....S......#.....#.....#",
        "#.....#......#.....#.....#",
        "###,#####....###!#########",
        "###,#####....###,#########",
        "###,,,###....###,#########",
        "####t,###....###+#########",
        "####,,,#..*..##....#######",
        "######,+.....#,..*.#######",
    ]
    assert SAMPLE_LEVEL.terrain
    assert pickle.loads(pickle.dumps(SAMPLE_LEVEL)) == SAMPLE_LEVEL


def test_tags_are_parsed_and_indexed():
    assert VAULT.tags == frozenset({"gold", "safe"})
    assert HALL.tags == frozenset()
    assert SAMPLE_LEVEL.tagged("safe") == (GATE, VAULT)
    assert SAMPLE_LEVEL.tagged("dull") == ()


def test_secret_door_is_walkable_but_not_transparent():
    [(x, y)] = SECRET_ROAD.doors[0].cells
    assert SAMPLE_LEVEL.grid[y, x] == 7
    assert SAMPLE_LEVEL.walkable[y, x]
    assert not SAMPLE_LEVEL.transparent[y, x]
    assert SECRET_ROAD.doors[0].kind == DoorKind.SECRET == "secret"


def test_road_whose_doors_share_cells_is_empty_and_first_door_owns_them():
    assert HALL_CAVE_ROAD.cells == ()
    assert HALL_CAVE_ROAD.length == 0
    assert len(HALL_CAVE_ROAD.doors[0].cells) == 5
    assert {SAMPLE_LEVEL.at(cell) for cell in find_glyph_cells("7")} == {HALL_CAVE_ROAD.doors[0]}


def test_irregular_road_lists_cells_from_first_door():
    assert GATE_CAVE_ROAD.cells[0] == (3, 8)
    assert GATE_CAVE_ROAD.cells[-1] == (6, 12)
    assert len(GATE_CAVE_ROAD.cells) == 10
    assert SAMPLE_LEVEL.graph.edges[GATE, CAVE]["weight"] == 9


def test_edge_stores_all_parallel_roads_and_the_shortest():
    a, b = Room.rect(1, 1, 3, 5), Room.rect(7, 1, 3, 5)
    level = planner.connect([a, b], seed=1, width=12, height=10)
    doors = (
        planner.Door(a, planner.Direction.SOUTH, (2, 6)),
        planner.Door(b, planner.Direction.SOUTH, (8, 6)),
    )
    longer_road = planner.Road(doors, ((2, 7), (8, 7)))
    parallel_level = attrs.evolve(level, roads=(longer_road, *level.roads))
    assert_valid(parallel_level)
    assert parallel_level.graph.edges[a, b] == {
        "road": level.roads[0],
        "weight": 2,
        "roads": parallel_level.roads,
    }
    assert parallel_level.neighbors(a) == (b, b)
    assert planner.dead_ends(parallel_level) == ()


def test_digraph_omits_reverse_edge_of_one_way_road():
    assert SAMPLE_LEVEL.digraph.edges[VAULT, PIT]["road"] is DROP_ROAD
    assert not SAMPLE_LEVEL.digraph.has_edge(PIT, VAULT)
    assert len(SAMPLE_LEVEL.digraph.edges) == 2 * len(SAMPLE_LEVEL.graph.edges) - 1


def test_unlisted_keys_are_derived_from_locks():
    assert set(SAMPLE_LEVEL.keys) == {Key("small", (10, 11), spent=True), Key("boss", (17, 12))}
    assert evolve_sample_level(keys=SAMPLE_LEVEL.keys) == SAMPLE_LEVEL
    first, second = Lock((), (1, 1)), Lock((), (2, 2))
    assert first.name != second.name


def test_terrain_is_listed_by_name_and_sets_grid_tile():
    assert SAMPLE_LEVEL.terrain == {
        "lava": set(find_glyph_cells("~")),
        "statue": set(find_glyph_cells("s")),
        "grass": set(find_glyph_cells("g")),
    }
    for glyph, expected_tile in (("~", Tile.WATER), ("s", 0), ("g", Tile.FLOOR)):
        x, y = find_glyph_cells(glyph)[0]
        assert SAMPLE_LEVEL.grid[y, x] == expected_tile
    level = planner.generate(water=0.5, seed=1)
    assert level.terrain == {"water": {cell for room in level.rooms for cell in room.water}}


def test_replacing_room_relinks_doors_locks_and_stairs():
    renamed = {room: attrs.evolve(room, name=room.name.upper()) for room in (VAULT, BOSS)}
    level = replace(SAMPLE_LEVEL, renamed)
    assert_valid(level)
    assert level.exit.name == "BOSS"
    assert level.locks[0].doors[0].room.name == "VAULT"
    assert level.rooms[0] == GATE
    assert level.roads[0] == GATE_HALL_ROAD
    assert level.roads[0] is GATE_HALL_ROAD
    assert replace(level, {new: old for old, new in renamed.items()}) == SAMPLE_LEVEL


def test_replacing_door_road_or_key_relinks_locks():
    door = HALL_VAULT_ROAD.doors[1]
    level = replace(SAMPLE_LEVEL, {door: attrs.evolve(door, kind=DoorKind.SECRET)})
    assert level.locks[0].doors[0].kind == DoorKind.SECRET
    level = replace(
        SAMPLE_LEVEL,
        {HALL_VAULT_ROAD: attrs.evolve(HALL_VAULT_ROAD, doors=HALL_VAULT_ROAD.doors[::-1])},
    )
    assert level.locks == SAMPLE_LEVEL.locks
    level = replace(SAMPLE_LEVEL, {Key("boss", (17, 12)): Key("boss", (2, 5))})
    assert level.locks[1].key == (2, 5)
    assert len(level.keys) == 2
    assert_valid(level)


def test_removing_room_removes_its_roads_and_their_locks():
    level = replace(SAMPLE_LEVEL, {VAULT: None})
    assert len(level.rooms) == 5
    assert len(level.roads) == 5
    assert level.locks == ()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: replace(SAMPLE_LEVEL, {GATE: None}), "cannot be removed"),
        (lambda: replace(SAMPLE_LEVEL, {GATE: GATE_HALL_ROAD}), "must be a Room"),
        (lambda: replace(SAMPLE_LEVEL, {Room.rect(1, 1, 1, 1): GATE}), "not part of this level"),
        (lambda: replace(SAMPLE_LEVEL, [GATE]), "must be a dict"),
        (lambda: Terrain("well", Tile.STAIRS_UP), "other than stairs"),
        (lambda: evolve_sample_level(terrain={"lava": find_glyph_cells("~")}), "must be a Terrain"),
        (lambda: Room.rect(1, 1, 2, 2, tags=[1]), "must be a str"),
        (lambda: planner.Door.from_cells(GATE, planner.Direction.EAST, []), "empty"),
    ],
    ids=range(8),
)
def test_invalid_model_arguments_are_rejected(call, message):
    with pytest.raises(PlanError, match=message):
        call()


def test_removing_room_removes_its_spawns_and_keys():
    level = planner.from_graph(nx.Graph(["ab", "bc", "bd"]), start="a", exit="c", seed=1)
    side_room, hall = level.room("d"), level.room("b")
    rat = planner.Spawn("rat", hall.center)
    spawns, keys = (
        (rat, planner.Spawn("bat", side_room.center)),
        (planner.Key("k", (side_room.x, side_room.y)),),
    )
    level = planner.replace(attrs.evolve(level, spawns=spawns, keys=keys), {side_room: None})
    assert level.spawns == (rat,)
    assert level.keys == ()
    assert planner.check(level) == ()
