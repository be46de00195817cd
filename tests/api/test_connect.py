import math
import random
import tracemalloc

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from planner import PlanError, Room, Template, connect
from planner.model.room import translate_room
from planner.testing import assert_valid


def _connect_and_validate(rooms, **options):
    """Return `connect(rooms)`, asserting that it is valid and keeps every room object in order."""
    level = connect(rooms, seed=1, **options)
    assert_valid(level)
    assert level.pruned == ()
    assert all(node is room for node, room in zip(level.graph, rooms, strict=True))
    return level


def _create_ring_room(x, y, side, thickness=1):
    hole = Room.rect(x + thickness, y + thickness, side - 2 * thickness, side - 2 * thickness)
    return Room.from_cells(Room.rect(x, y, side, side).cells - hole.cells)


def test_row_of_rooms_forms_path_graph():
    level = _connect_and_validate(
        [Room.rect(1 + 6 * index, 1, 4, 3) for index in range(300)], loops=1
    )
    assert nx.is_isomorphic(level.graph, nx.path_graph(300))
    assert {road.cells for road in level.roads} == {()}


def test_circle_of_rooms_is_connected_with_loop():
    angles = [index * math.tau / 12 for index in range(12)]
    rooms = [
        Room.rect(round(30 + 25 * math.cos(angle)), round(30 + 25 * math.sin(angle)), 4, 4)
        for angle in angles
    ]
    assert len(_connect_and_validate(rooms, loops=1).roads) >= 12


def test_distant_clusters_are_connected():
    corners = [(1, 1), (3900, 20), (2000, 3900)]
    _connect_and_validate(
        [
            Room.rect(x + 7 * (index % 3), y + 7 * (index // 3), 4, 4)
            for x, y in corners
            for index in range(9)
        ]
    )


def test_diagonal_rooms_get_road_with_one_bend():
    [road] = _connect_and_validate([Room.rect(1, 1, 4, 4), Room.rect(7, 7, 4, 4)]).roads
    assert len(road.bends) == 1


def test_nested_room_is_connected_to_enclosing_room():
    _connect_and_validate([_create_ring_room(1, 1, 21, 3), Room.rect(9, 9, 4, 4)], road_width=2)
    _connect_and_validate([_create_ring_room(1, 1, 9), Room.rect(4, 4, 3, 3)])


def test_detour_joins_doors_that_face_away_on_large_map():
    west, east = Template("+..\n ..").at(5, 5), Template("..+\n..").at(3000, 3000)
    [road] = _connect_and_validate([west, east], width=4000, height=4000).roads
    assert {door.cell for door in road.doors} == {(4, 5), (3002, 3000)}
    assert len(road.bends) == 4


def test_enclosed_room_is_pruned_and_listed():
    # Each wall of `enclosed` faces a gap between two rooms that is too narrow to turn in.
    enclosed = Room.rect(9, 9, 2, 2, "cell")
    clearing = Room.rect(7, 7, 6, 6).cells
    surrounding = [
        Room.from_cells(Room.rect(x, y, 8, 8).cells - clearing) for x in (1, 11) for y in (1, 11)
    ]
    level = connect([enclosed, *surrounding], seed=1)
    assert level.rooms == tuple(surrounding)
    assert level.pruned == (enclosed,)
    assert_valid(level)


def test_pruned_room_is_absent_from_map_and_name_lookup():
    unreachable = Template("#+#\n#.#\n#.#", "vault").at(1, 1)
    others = [Room.rect(6, 1, 3, 3), Room.rect(12, 1, 3, 3)]
    level = connect([unreachable, *others], seed=1)
    assert level.rooms == tuple(others)
    assert level.pruned == (unreachable,)
    assert level.at((1, 1)) is None
    with pytest.raises(PlanError, match="pruned"):
        level.room("vault")
    with pytest.raises(PlanError, match="no road reaches start"):
        connect([unreachable, *others], start="vault")


def test_map_size_defaults_to_room_bounds():
    rooms = [Room.rect(2, 2, 6, 4)]
    assert connect(rooms).grid.shape == (7, 9)
    assert connect(iter(rooms), width=30, height=20).grid.shape == (20, 30)


def test_unspecified_start_or_exit_is_farthest_room():
    rooms = [Room.rect(1 + 9 * index, 1, 4, 4, index) for index in range(5)]
    assert connect(rooms, start=1).exit.name == 4
    assert connect(rooms, exit=rooms[3]).start.name == 0
    assert_valid(connect(rooms, start=2, exit=2))


@pytest.mark.parametrize(
    ("rooms", "options", "message"),
    [
        ([], {}, "from 1 to"),
        (Room.rect(1, 1, 4, 4), {}, "list of Room"),
        ([(1, 1, 4, 4)], {}, "must be a Room"),
        ([Room.rect(1, 1, 4, 4, "a"), Room.rect(3, 3, 4, 4, "b")], {}, "'a'.*'b'.* overlap"),
        ([Room.rect(1, 1, 4, 4), Room.rect(5, 5, 4, 4)], {}, "too close.* a wall cell"),
        ([Room.rect(1, 1, 4, 4, "a"), Room.rect(9, 1, 4, 4, "a")], {}, "share the name 'a'"),
        ([Room(1, 1, 3, 3, b"")], {}, "Room.rect"),
        ([Room.rect(0, 1, 4, 4)], {}, "border"),
        ([Room.rect(1, 1, 4, 4)], {"width": 5}, "width of at least 6"),
        ([Room.rect(1, 1, 4, 4)], {"road_width": 5}, "road_width"),
        ([Room.rect(1, 1, 4, 4)], {"exit": "boss"}, "exit='boss'"),
        ([Room.rect(1, 1, 1, 1)], {}, "both stairs"),
        ([Room.rect(31_000, 31_000, 4, 4)], {}, "limit"),
    ],
)
def test_invalid_rooms_raise_plan_error(rooms, options, message):
    with pytest.raises(PlanError, match=message):
        connect(rooms, **options)


def test_default_map_size_grows_for_road_around_rooms():
    rooms = [Room.rect(3, 19, 5, 6), Room.rect(6, 7, 5, 8)]
    level = _connect_and_validate(rooms, road_width=3)
    assert level.walkable[:, -2].any()
    assert level.walkable[-2].any()
    assert connect(rooms, road_width=3, width=12).pruned


def test_long_chain_of_detours_is_connected():
    _connect_and_validate([Room.rect(1 + 5 * index, 1 + 5 * index, 3, 3) for index in range(300)])


def test_start_is_found_among_names_of_mixed_types():
    rooms = [Room.rect(1, 1, 3, 3, (1, 2)), Room.rect(8, 1, 3, 3, np.int64(3))]
    assert connect(rooms, start=np.int64(3)).start is rooms[1]


def test_room_blocked_by_other_roads_is_routed_first():
    boxes = [(6, 8, 5, 1), (2, 7, 2, 3), (6, 2, 1, 4), (11, 3, 5, 3), (1, 1, 3, 1)]
    level = connect([Room.rect(*box) for box in boxes], width=17, height=11, seed=1)
    assert_valid(level)
    assert level.at((2, 7)) is not None


SOUTH_DOOR, NORTH_DOOR = Template("...\n...\n...\n#+#"), Template("#+#\n...\n...\n...")


def test_single_door_rooms_are_not_joined_to_each_other():
    south_rooms = [SOUTH_DOOR.at(x, 5) for x in (14, 21)]
    north_rooms = [NORTH_DOOR.at(x, 17) for x in (14, 21)]
    _connect_and_validate(
        [*south_rooms, *north_rooms, Room.rect(2, 9, 7, 7), Room.rect(30, 9, 7, 7)]
    )


def test_single_door_rooms_are_joined_if_no_other_room_is_reachable():
    pair = [SOUTH_DOOR.at(8, 2), NORTH_DOOR.at(8, 10)]
    _connect_and_validate(pair)
    assert connect([NORTH_DOOR.at(1, 1), *pair]).rooms == tuple(pair)


def test_facing_doors_leave_space_for_both_roads():
    _connect_and_validate([SOUTH_DOOR.at(14, 5), NORTH_DOOR.at(13, 13), Room.rect(2, 6, 6, 9)])


@pytest.mark.parametrize("seed", range(60))
def test_six_plain_and_six_single_door_rooms_are_all_connected(seed):
    rng, rooms = random.Random(seed), []
    variants = Template(SOUTH_DOOR.drawing, rotate=True).variants
    for _ in range(300):
        x, y = rng.randint(3, 50), rng.randint(3, 50)
        plain = Room.rect(x, y, rng.randint(3, 7), rng.randint(3, 7))
        room = plain if len(rooms) % 2 else translate_room(rng.choice(variants), x, y)
        clearance = Room.rect(x - 5, y - 5, room.width + 10, room.height + 10).cells
        if len(rooms) < 12 and all(clearance.isdisjoint(other.cells) for other in rooms):
            rooms.append(room)
    assert len(_connect_and_validate(rooms).rooms) == 12


@pytest.mark.parametrize("road_width", [1, 2])
def test_rooms_one_wall_apart_share_door(road_width):
    rooms = [Room.rect(1 + 6 * (index % 3), 1 + 6 * (index // 3), 5, 5) for index in range(9)]
    level = _connect_and_validate(rooms, loops=1, road_width=road_width)
    assert [road.length for road in level.roads] == [0] * 12


def _collect_edge_names(level):
    return {frozenset((first.name, second.name)) for first, second in level.graph.edges}


@given(st.integers(), st.integers(2, 9))
def test_edges_option_builds_exactly_those_edges(seed, room_count):
    rng = random.Random(seed)
    lattice = [(6 + 14 * x, 6 + 14 * y) for x in range(4) for y in range(3)]
    positions = rng.sample(lattice, room_count)
    rooms = [Room.rect(*position, 7, 7, name) for name, position in enumerate(positions)]
    edges = list(nx.random_labeled_tree(room_count, seed=rng).edges)
    duplicates = [(rooms[first], second) for first, second in edges]
    level = _connect_and_validate(rooms, edges=duplicates + edges)
    assert _collect_edge_names(level) == set(map(frozenset, edges))
    assert len(level.roads) == room_count - 1


@pytest.mark.parametrize(
    ("edges", "message"),
    [
        ([("a", "b"), ("a", "c")], r"edges has \(Room\('a'.*Room\('[bc]'.*no road can join"),
        ([("a", "b")], "no path from Room.'a'.* to Room.'c'"),
        ([("a", "z")], "'z', which is none"),
        ([("a", "a")], "to itself"),
        (["ab"], "must be a pair"),
        (7, "must be a list"),
    ],
)
def test_invalid_edge_error_names_edge(edges, message):
    rooms = [SOUTH_DOOR.at(3, 3, "a"), Room.rect(3, 12, 4, 4, "b"), Room.rect(12, 12, 4, 4, "c")]
    with pytest.raises(PlanError, match=message):
        connect(rooms, edges=edges)


def test_doors_of_diagonally_adjacent_rooms_do_not_touch():
    _connect_and_validate([Room.rect(1, 1, 2, 2), Room.rect(4, 4, 2, 2)])


def test_spiral_search_memory_does_not_grow_with_bend_count():
    side = 201
    glyphs = np.full((side, side), "#")
    for inset in range(0, side // 2 - 3, 4):
        inner = glyphs[inset : side - inset, inset : side - inset]
        inner[0] = inner[:, -1] = inner[-1, 4:] = inner[4:, 4] = "."
    glyphs[inset + 4, inset + 5] = "+"
    rooms = [Template("\n".join(map("".join, glyphs))).at(10, 10), Room.rect(2, 2, 4, 4)]
    tracemalloc.start()
    level = connect(rooms, seed=1)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(level.roads[0].bends) > 90
    assert peak_bytes < 200 * side * side
