import copy
import random
import re
import statistics

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import planner
from planner import PlanError, Role, Template, from_graph
from planner.graph_layout import strategy
from planner.testing import assert_valid
from tests.planar import generate_planar_graph, generate_triangulation

planar_graphs = st.builds(
    generate_planar_graph, st.integers(1, 25), st.floats(0, 1), st.integers(0, 999)
)
FOUR_DOOR_TEMPLATE = Template("#+###\n#...#\n+.A.+\n#...#\n###+#")
L_SHAPED_TEMPLATE = Template("...\n...\n...\n.......\n.......\n.......", rotate=True)


def _build_and_verify(graph, **options):
    """Return `from_graph(graph)`, after asserting that it is valid and matches `graph`."""
    level = from_graph(graph, **{"seed": 1} | options)
    assert_valid(level)
    assert [room.name for room in level.rooms] == list(graph)
    expected = {frozenset(edge) for edge in graph.edges() if len(set(edge)) == 2}
    assert {frozenset((a.name, b.name)) for a, b in level.graph.edges} == expected
    return level


def _make_star_graph(leaf_count, **hub_attributes):
    graph = nx.star_graph(leaf_count)
    graph.nodes[0].update(hub_attributes)
    return graph


@given(planar_graphs, st.integers(), st.integers(1, 3), st.integers(0, 5))
def test_level_graph_equals_any_planar_input_graph(graph, seed, road_width, size_span):
    _build_and_verify(
        graph, seed=seed, road_width=road_width, room_size=(road_width, road_width + size_span)
    )


def test_every_connected_planar_atlas_graph_is_drawn():
    graphs = [g for g in nx.graph_atlas_g() if g and nx.is_connected(g) and nx.is_planar(g)]
    assert len(graphs) == 775
    for seed, graph in enumerate(graphs):
        _build_and_verify(graph, seed=seed)


@pytest.mark.parametrize(
    "graph",
    [
        nx.path_graph(300),
        nx.star_graph(30),
        nx.wheel_graph(25),
        nx.grid_2d_graph(6, 7),
        nx.balanced_tree(3, 4),
        nx.complete_bipartite_graph(2, 20),
        generate_triangulation(60, 1),
    ],
    ids=str,
)
def test_standard_graph_families_are_drawn(graph):
    _build_and_verify(graph)


@given(planar_graphs, st.data())
def test_node_sizes_and_templates_are_preserved(graph, data):
    for node, degree in graph.degree:
        attribute_choices = [{}, {"size": (2 * degree + 1, 2)}]
        if degree <= 4:
            attribute_choices.append({"template": FOUR_DOOR_TEMPLATE})
        if degree <= 8:
            attribute_choices.append({"template": L_SHAPED_TEMPLATE})
        graph.nodes[node].update(data.draw(st.sampled_from(attribute_choices)))
    level = _build_and_verify(graph, seed=data.draw(st.integers()))
    for room in level.rooms:
        attributes = graph.nodes[room.name]
        assert attributes.get("size", (room.width, room.height)) == (room.width, room.height)
        if attributes.get("template") is FOUR_DOOR_TEMPLATE:
            assert room.marks == FOUR_DOOR_TEMPLATE.at(room.x, room.y).marks
            assert {door.cell for door in level.doors_of(room)} <= set(room.marked("+"))


def test_only_high_degree_rooms_exceed_room_size():
    level = _build_and_verify(nx.star_graph(30), room_size=(4, 6))
    assert level.room(0).width > 6
    assert all(4 <= side <= 6 for room in level.rooms[1:] for side in (room.width, room.height))


def test_small_room_supports_its_maximum_door_count():
    _build_and_verify(_make_star_graph(8, size=(4, 4)))
    _build_and_verify(_make_star_graph(2, size=(1, 1)))


def _measure_longest_road(level):
    return max(len(road.cells) for road in level.roads)


def _get_size(level):
    return level.width, level.height


def test_levels_are_compact_and_differ_by_seed():
    levels = [
        from_graph(generate_planar_graph(25, 0.05, seed % 5), seed=seed) for seed in range(15)
    ]
    assert statistics.median((level.grid == planner.Tile.FLOOR).mean() for level in levels) >= 0.32
    assert statistics.median(map(_measure_longest_road, levels)) <= 10
    assert statistics.mean(road.length == 0 for level in levels for road in level.roads) >= 0.5
    assert len({level.grid.shape for level in levels}) >= 14
    for level in levels:
        assert all(
            edge.any()
            for edge in (level.grid[1], level.grid[-2], level.grid[:, 1], level.grid[:, -2])
        )


@pytest.mark.parametrize("seed", range(20))
def test_grid_spanning_tree_has_short_roads_in_any_node_order(seed):
    tree = nx.random_spanning_tree(nx.grid_2d_graph(5, 5), seed=seed)
    edges = random.Random(seed).sample(list(tree.edges), 24)
    assert _measure_longest_road(_build_and_verify(nx.Graph(edges), seed=seed)) <= 10


@pytest.mark.parametrize("seed", range(40))
def test_orthogonal_fallback_draws_small_graphs(seed, monkeypatch):
    monkeypatch.setattr(strategy, "draw_incrementally", lambda *_: None)
    graph = generate_planar_graph(2 + seed % 7, 0.5, seed)
    graph.nodes[0]["template"] = L_SHAPED_TEMPLATE
    _build_and_verify(graph, seed=seed, shapes=["l", "rect"], room_size=(2, 5))


@pytest.mark.parametrize("seed", range(10))
def test_map_has_requested_size(seed):
    graph = generate_planar_graph(25, 0.05, seed)
    assert _get_size(_build_and_verify(graph, seed=seed, width=64, height=64)) == (64, 64)
    assert _build_and_verify(graph, seed=seed, height=40).height == 40


def test_rooms_shrink_to_fit_but_stay_within_room_size():
    level = _build_and_verify(nx.path_graph(20), width=40, height=36, room_size=(4, 12))
    assert all(4 <= side <= 12 for room in level.rooms for side in _get_size(room))


@pytest.mark.parametrize("seed", range(4))
def test_too_small_map_error_suggests_working_size(seed):
    graph = generate_planar_graph(12, 0.3, seed)
    with pytest.raises(PlanError, match="did not fit") as error_info:
        from_graph(graph, seed=seed, width=12, height=12)
    width, height = map(
        int, re.search(r"use width=(\d+) and height=(\d+)", str(error_info.value)).groups()
    )
    level = _build_and_verify(graph, seed=seed, width=width, height=height)
    assert _get_size(level) == (width, height)


FIGHT_TEMPLATES = [
    Template("#+#\n...\n...\n#+#", "through", rotate=True),
    Template("#+##\n...#\n...+\n...#", "corner", rotate=True),
    Template("##+##\n+...+\n#...#", "tee", rotate=True),
    Template("##+##\n#...#\n+...+\n#...#\n##+##", "cross"),
]


@pytest.mark.parametrize("seed", range(10))
def test_role_templates_are_assigned_by_door_count_without_needless_repeats(seed):
    graph = nx.Graph(["ab", "ac", "ad", "ae", "bf", "bg", "ch", "di"])
    nx.set_node_attributes(graph, dict.fromkeys("abcd", "fight") | {"i": "boss"}, "tags")
    roles = {
        "fight": Role(templates=FIGHT_TEMPLATES),
        "boss": Role(size=(11, 7), at="exit"),
    }
    level = _build_and_verify(graph, seed=seed, roles=roles)
    assert [level.room(name).template for name in "ab"] == ["cross", "tee"]
    assert {level.room(name).template for name in "cd"} == {"through", "corner"}
    assert level.exit.name == "i"
    assert _get_size(level.exit) == (11, 7)


def test_shapes_option_applies_to_every_room():
    level = _build_and_verify(nx.balanced_tree(2, 3), shapes="round", room_size=(7, 9))
    assert not any(room.is_rect for room in level.rooms)


@pytest.mark.parametrize("seed", range(5))
def test_side_constraints_order_rooms_left_to_right(seed):
    graph = nx.Graph([(0, "up"), (4, "cellar"), (2, "alcove"), ("alcove", 3)])
    graph.add_edges_from((n, n + 1, {"side": (n, "east")}) for n in range(6))
    graph.edges[4, "cellar"]["side"] = "cellar", planner.Direction.NORTH
    level = _build_and_verify(graph, seed=seed)
    for n in range(6):
        assert level.room(n + 1) in level.neighbors(level.room(n), planner.Direction.EAST)
    assert [room.x for room in map(level.room, range(7))] == sorted(
        level.room(n).x for n in range(7)
    )
    assert level.doors_of(level.room("cellar"))[0].direction is planner.Direction.NORTH


def _set_hub_sides(graph, *sides):
    """Set the side by which node 0 leaves for nodes 1, 2, ... to `sides`, and return `graph`."""
    for leaf, side in enumerate(sides, 1):
        graph.edges[0, leaf]["side"] = 0, side
    return graph


def test_multidigraph_with_mixed_node_types_is_accepted_and_not_mutated():
    graph = nx.MultiDiGraph(
        [("a", 1), (1, "a"), (1, (2, 3)), (1, (2, 3)), ("a", "a"), (frozenset(), 1.5), (1.5, 1)]
    )
    original = copy.deepcopy(graph)
    level = _build_and_verify(graph, start="a", exit=1.5)
    assert nx.utils.graphs_equal(graph, original)
    assert level.start.name == "a"
    assert level.exit.name == 1.5
    assert_valid(planner.populate(planner.add_locks(level, 2), {"rat": 5}))


def test_nonplanar_error_names_kuratowski_nodes():
    graph = nx.complete_graph("ABCDE")
    for a, b in list(graph.edges):
        graph.remove_edge(a, b)
        nx.add_path(graph, [a, *(f"{a}{b}{n}" for n in range(30)), b])
    with pytest.raises(PlanError, match="between 'A', 'B', 'C', 'D', 'E' force"):
        from_graph(graph)


@pytest.mark.parametrize(
    ("graph", "options", "message"),
    [
        (nx.complete_bipartite_graph(3, 3), {}, "0, 1, 2, 3, 4, 5"),
        (nx.complete_graph(60), {}, "not planar"),
        (nx.Graph(["ab", "cd", "ee"]), {}, "'a', 'c', 'e'"),
        (nx.Graph(), {}, "empty"),
        ([("a", "b")], {}, "networkx graph"),
        (nx.path_graph(2001), {}, "at most 2000"),
        (
            _make_star_graph(9, size=(4, 4)),
            {},
            "room 0 needs 9 doors, but size=(4, 4) has 8 door sites",
        ),
        (_make_star_graph(5, template=FOUR_DOOR_TEMPLATE), {}, "template has 4 door sites"),
        (_make_star_graph(1, template=FOUR_DOOR_TEMPLATE), {"road_width": 2}, "has 0 door sites"),
        (_make_star_graph(1, size=5), {}, "room 0: size must"),
        (_make_star_graph(1, size=(0, 5)), {}, "room 0: width"),
        (_make_star_graph(1, template=".#."), {}, "room 0: drawing, line 1"),
        (_make_star_graph(1, size=(3, 3), template=FOUR_DOOR_TEMPLATE), {}, "keep one"),
        (
            _make_star_graph(5, tags="fight"),
            {"roles": {"fight": Role(templates=FIGHT_TEMPLATES)}},
            "room 0 needs 5 doors, but the best template of roles['fight'] has 4 door sites",
        ),
        (
            _set_hub_sides(_make_star_graph(2, template=FOUR_DOOR_TEMPLATE), "east", "east"),
            {},
            "room 0 has roads with side east, east",
        ),
        (_set_hub_sides(_make_star_graph(1), "up"), {}, "has side=(0, 'up')"),
        (
            _set_hub_sides(nx.wheel_graph(5), "north", "south", "east", "west"),
            {},
            "room 0 cannot have its roads leave by side north to 1, south to 2",
        ),
        (nx.path_graph(2), {"width": 0}, "width must"),
        (nx.path_graph(2), {"start": 7}, "start=7"),
        (nx.path_graph(9), {"room_size": (9000, 9000)}, "past the limit"),
    ],
)
def test_invalid_input_error_names_cause(graph, options, message):
    with pytest.raises(PlanError, match=re.escape(message)):
        from_graph(graph, **options)


def test_nonplanar_error_names_two_nodes_when_search_exceeds_budget():
    mobius_ladder = nx.circulant_graph(600, [1, 300])
    with pytest.raises(PlanError, match=r"between \d+, \d+ force"):
        from_graph(mobius_ladder)


@pytest.mark.parametrize("seed", range(8))
def test_unspecified_stairs_are_placed_to_make_mission_fair(seed):
    level = _build_and_verify(nx.Graph([("b", "c"), ("a", "b", {"one_way": "b"})]), seed=seed)
    assert planner.solve(level).fair
