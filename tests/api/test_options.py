"""Every entry point against every option: one that is given takes effect, or is refused."""

import inspect
import re

import networkx as nx
import numpy as np
import pytest

import planner
from planner import DoorKind, PlanError, Role, Room, Template, Tile
from planner.testing import assert_valid

ROOMS = [
    Room.rect(2 + 20 * column, 2 + 18 * row, 9, 8, name=f"{column}{row}")
    for column in range(3)
    for row in range(2)
]
EDGES = [("00", "10"), ("10", "20"), ("00", "01"), ("10", "11"), ("20", "21")]
GRAPH = nx.Graph([*EDGES, ("01", "11")])
GRAPH.nodes["21"]["tags"] = "boss"
SHRINE = Template("....\n....\n....", "00", required=True)
OUTLINE = np.ones((45, 80), bool)
OUTLINE[20:, 40:] = False
BASE_LEVEL = planner.generate(rooms=6, room_size=(6, 9), seed=1)

ENTRY_POINTS = {
    "generate": lambda **options: planner.generate(**{"templates": [SHRINE]} | options),
    "generate_floors": lambda **options: planner.generate_floors(
        2, **{"templates": [SHRINE]} | options
    ).floors[0],
    "connect": lambda **options: planner.connect(ROOMS, **options),
    "connect with edges": lambda **options: planner.connect(ROOMS, edges=EDGES, **options),
    "from_graph": lambda **options: planner.from_graph(GRAPH, **options),
    "reroll": lambda **options: planner.reroll(BASE_LEVEL, BASE_LEVEL.rooms, **options),
}


def list_free_rooms(level):
    return [room for room in level.rooms if not room.fixed_floor]


#: For each case: the option, its value, and a predicate that is true only if it took effect.
CASES = {
    "seed": ("seed", 2, lambda level: level != BASE_LEVEL),
    "width": ("width", 90, lambda level: level.width == 90),
    "height": ("height", 70, lambda level: level.height == 70),
    "rooms": ("rooms", 7, lambda level: len(level.rooms) == 7),
    "room_size": (
        "room_size",
        (5, 5),
        lambda level: {room.width for room in list_free_rooms(level)} == {5},
    ),
    "loops": ("loops", 0, lambda level: nx.is_tree(level.graph)),
    "road_width": ("road_width", 2, lambda level: {door.width for door in level.doors} == {2}),
    "winding": ("road_style", "winding", lambda level: any(road.shape for road in level.roads)),
    "branching": ("road_style", "branching", lambda level: level.tagged("corridor")),
    "maze": ("road_style", "maze", lambda level: level.tagged("corridor")),
    "doors": ("doors", 0, lambda level: {door.kind for door in level.doors} == {DoorKind.OPEN}),
    "water": ("water", 0.5, lambda level: (level.grid == Tile.WATER).any()),
    "layout": ("layout", "caves", lambda level: not list_free_rooms(level)[0].is_rect),
    "outline": ("outline", OUTLINE, lambda level: not level.walkable[~OUTLINE].any()),
    "shapes": (
        "shapes",
        {"round": 1, "rect": 0},
        lambda level: not any(room.is_rect for room in list_free_rooms(level)),
    ),
    "templates": (
        "templates",
        [Template("...\n...", "well", required=True)],
        lambda level: level.room("well").width == 3,
    ),
    "roles": (
        "roles",
        {"boss": Role(size=(13, 9), doors=1)},
        lambda level: level.tagged("boss")[0].width == 13,
    ),
    "start": ("start", "00", lambda level: level.start.name == "00"),
    "exit": ("exit", "00", lambda level: level.exit.name == "00"),
    "anchor": ("anchor", (30, 21), lambda level: level.stairs_up == (30, 21)),
}
_PLACEMENT_CASES = {"rooms", "layout", "outline", "templates"}
_CONNECT_ABSENT = {*_PLACEMENT_CASES, "room_size", "shapes", "roles", "anchor"}
#: The cases whose option is not a parameter of the entry point.
ABSENT = {
    "connect": _CONNECT_ABSENT,
    "connect with edges": _CONNECT_ABSENT,
    "from_graph": {*_PLACEMENT_CASES, "loops"},
    "reroll": {
        *_PLACEMENT_CASES,
        *("width", "height", "loops", "road_width", "roles", "start", "exit", "anchor"),
    },
}
#: The cases that raise a PlanError that names the option.
REFUSED = {
    "connect with edges": {"loops", "branching", "maze"},
    "from_graph": {"branching", "maze"},
    "reroll": {"branching", "maze"},
}


def test_cases_cover_every_option():
    functions = planner.generate, planner.connect, planner.from_graph, planner.reroll
    parameters = {name for function in functions for name in inspect.signature(function).parameters}
    options = {option for option, _, _ in CASES.values()}
    assert parameters - options == {"edges", "graph", "fair", "level"}


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("entry_point", ENTRY_POINTS)
def test_option_takes_effect_or_is_refused(entry_point, case):
    create_level, (option, value, has_effect) = ENTRY_POINTS[entry_point], CASES[case]
    options = {"seed": 1, option: value}
    if case in ABSENT.get(entry_point, ()):
        with pytest.raises(TypeError, match=option):
            create_level(**options)
    elif case in REFUSED.get(entry_point, ()):
        with pytest.raises(PlanError, match=f"^{option}"):
            create_level(**options)
    else:
        level = create_level(**options)
        assert_valid(level)
        assert has_effect(level)
        # With one seed, the default may happen to equal the value.
        assert any(
            create_level(**{"seed": seed, option: value}) != create_level(seed=seed)
            for seed in (1, 3, 4)
        )


@pytest.mark.parametrize(
    ("role", "options", "message"),
    [
        (Role(doors=2), {}, r"doors=2, but room '21' has 1 edges"),
        (Role(count=2), {}, r"count=2, but 1 nodes"),
        (Role(depth=(1, 2)), {"start": "00"}, r"depth=\(1, 2\), but room '21' is 3 roads"),
        (Role(depth=9), {}, r"depth=\(9, 9\)"),
        (Role(at="exit"), {"exit": "00"}, r"at='exit', but the exit is '00'"),
    ],
)
def test_role_that_graph_contradicts_is_refused(role, options, message):
    with pytest.raises(PlanError, match=message):
        planner.from_graph(GRAPH, roles={"boss": role}, **options)


@pytest.mark.parametrize("depth", [1, 2, 4])
def test_role_depth_selects_start_of_graph(depth):
    level = planner.from_graph(GRAPH, roles={"boss": Role(depth=depth)}, seed=1)
    assert planner.depths(level)[level.room("21")] == depth


@pytest.mark.parametrize("seed", range(6))
def test_style_options_keep_mission_of_graph(seed):
    graph = nx.Graph(GRAPH, start="00", exit="21")
    graph.nodes["11"]["keys"] = "red"
    graph.edges["20", "21"].update(lock="red", toll=3)
    graph.edges["00", "01"]["secret"] = True
    graph.edges["10", "11"]["one_way"] = "11"
    options = {"road_style": "winding", "doors": 0, "water": 0.6, "anchor": (25, 20)}
    level = planner.from_graph(graph, width=60, height=50, seed=seed, **options)
    assert_valid(level)
    assert level.stairs_up == (25, 20)
    assert {frozenset((a.name, b.name)) for a, b in level.graph.edges} == set(
        map(frozenset, graph.edges)
    )

    def get_road(a, b):
        return level.road_between(level.room(a), level.room(b))

    assert get_road("20", "21").properties == {"toll": 3}
    assert level.road_of(level.locks[0].doors[0]) == get_road("20", "21")
    assert {door.kind for door in get_road("00", "01").doors} == {DoorKind.SECRET}
    assert get_road("10", "11").one_way
    assert get_road("10", "11").rooms[1].name == "11"


@pytest.mark.parametrize("anchor", [(1, 1), (58, 1), (1, 38), (58, 38), (30, 1)])
def test_graph_takes_anchor_at_border(anchor):
    level = planner.from_graph(GRAPH, width=60, height=40, anchor=anchor, seed=1)
    assert_valid(level)
    assert level.stairs_up == anchor


def test_impossible_anchor_is_refused_with_values_that_work():
    graph = nx.Graph([("hub", "west")])
    graph.edges["hub", "west"]["side"] = ("hub", "west")
    options = {"start": "hub", "width": 30, "height": 30, "seed": 1}
    with pytest.raises(PlanError, match=r"anchor=\(1, 1\): use anchor=") as error:
        planner.from_graph(graph, anchor=(1, 1), **options)
    x, y = map(int, re.findall(r"\d+", str(error.value))[2:])
    assert planner.from_graph(graph, anchor=(x, y), **options).stairs_up == (x, y)


def test_role_at_exit_avoids_start_node():
    graph = nx.path_graph(5)
    graph.add_nodes_from([1, 4], tags="boss")
    assert planner.from_graph(graph, start=1, roles={"boss": Role(at="exit")}).exit.name == 4


def test_shape_that_cannot_fit_room_size_is_refused_for_graph():
    with pytest.raises(PlanError, match="'pillared', which needs rooms of side 4"):
        planner.from_graph(GRAPH, room_size=(3, 3), shapes="pillared")


@pytest.mark.parametrize("size", [(60, 36), (80, 45)])
@pytest.mark.parametrize("seed", range(3))
def test_winding_roads_of_graph_bend_on_map_of_given_size(size, seed):
    graph = nx.random_labeled_tree(12, seed=seed)
    level = planner.from_graph(
        graph, width=size[0], height=size[1], road_style="winding", seed=seed
    )
    assert sum(min(road.box.width, road.box.height) > 1 for road in level.roads) >= 3


def test_graph_anchor_is_not_on_inner_door_of_start_template():
    graph = nx.Graph([("cell", "hall")])
    graph.nodes["cell"]["template"] = Template("..#..\n..+..\n..#..")
    level = planner.from_graph(graph, start="cell", anchor=(20, 20), seed=1)
    assert level.stairs_up == (20, 20)
    assert level.stairs_up not in level.terrain["door"]
