import itertools

import attrs
import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import planner
from planner import DoorKind, PlanError, from_graph, solve
from planner.io.json.reader import from_json
from planner.io.json.writer import to_json
from planner.testing import levels
from tests.planar import generate_planar_graph
from tests.sample_level import SAMPLE_LEVEL
from tests.support import create_row_level


def _create_cellar_graph(**attributes):
    graph = nx.Graph(**{"start": "hall", "exit": "boss", "spent": "small"} | attributes)
    graph.add_node("hall", keys="small")
    graph.add_edges_from([("hall", "cellar"), ("hall", "boss")], lock="small")
    return graph


@st.composite
def designer_graphs(draw):
    graph = generate_planar_graph(
        draw(st.integers(2, 9)), draw(st.floats(0, 0.6)), draw(st.integers(0, 99))
    )
    graph.graph.update(start=0, exit=len(graph) - 1, spent=["s"])
    for node in graph:
        keys = draw(st.lists(st.sampled_from("ssab"), max_size=2))
        graph.nodes[node].update(keys=keys, tags=draw(st.sampled_from(["", "x", "x, y"])))
    for source, target, edge in graph.edges(data=True):
        edge["lock"] = draw(st.sampled_from([None, None, "s", "a", "b"]))
        edge["one_way"] = draw(st.sampled_from([None, None, None, source, target]))
        edge["secret"] = draw(st.booleans())
    return graph


def test_soft_lock_is_detected_and_described():
    answer = solve(_create_cellar_graph())
    assert answer.winnable is True
    assert answer.fair is False
    assert answer.steps is None
    assert answer.walkthrough == ("hall", "boss")
    assert answer.trap == ("hall", "cellar")
    assert str(answer) == (
        "you can lose: take the small key in hall, then spend the small key on the cellar door, "
        "then the exit is out of reach (the way: hall > cellar)"
    )
    assert solve(_create_cellar_graph(spent=[])).fair


def test_unwinnable_mission_reports_missing_key():
    graph = _create_cellar_graph()
    graph.edges["hall", "boss"]["lock"] = "big"
    answer = solve(graph)
    assert answer.winnable is False
    assert answer.fair is False
    assert answer.walkthrough == ()
    assert answer.trap == ("hall",)
    assert "the boss door needs the big key, which is nowhere" in str(answer)


def test_arguments_override_graph_attributes():
    assert solve(_create_cellar_graph(), exit="cellar").trap == ("hall", "boss")
    assert solve(_create_cellar_graph(), exit="hall").walkthrough == ("hall",)


def test_skipping_key_before_drop_loses():
    graph = nx.Graph(
        [("top", "nook"), ("top", "pit", {"one_way": "pit"}), ("pit", "out", {"lock": "a"})]
    )
    graph.nodes["nook"]["keys"] = "a"
    answer = solve(graph, start="top", exit="out")
    assert answer.trap == ("top", "pit")
    assert answer.walkthrough == ("top", "nook", "top", "pit", "out")


def test_edge_direction_is_ignored():
    assert solve(nx.DiGraph([("b", "a")]), start="a", exit="b").fair


@given(designer_graphs(), st.integers())
def test_level_preserves_mission_of_its_graph(graph, seed):
    level, answer = from_graph(graph, seed=seed, fair=False), solve(graph)
    level_answer = solve(level)
    assert level_answer.winnable == answer.winnable
    assert level_answer.fair == answer.fair
    assert {fault.promise for fault in planner.check(level)} == (set() if answer.fair else {7})
    assert from_json(to_json(level)) == level
    for node, attributes in graph.nodes(data=True):
        room = level.room(node)
        keys = [(key.name, key.spent) for key in level.keys if key.cell in room.cells]
        assert sorted(keys) == [(name, name == "s") for name in sorted(attributes["keys"])]
        assert ", ".join(sorted(room.tags)) == attributes["tags"]
    for source, target, edge in graph.edges(data=True):
        road = level.road_between(level.room(source), level.room(target))
        lock_names = [lock.name for door in road.doors if (lock := level.lock_of(door))]
        assert lock_names == ([edge["lock"]] if edge["lock"] else [])
        assert (road.rooms[1].name if road.one_way else None) == edge["one_way"]
        assert {door.kind == DoorKind.SECRET for door in road.doors} == {edge["secret"]}


def test_unfair_graph_error_describes_losing_play():
    with pytest.raises(PlanError, match=r"spend the small key on the cellar door.*fair=False"):
        from_graph(_create_cellar_graph())
    with pytest.raises(PlanError, match="give start and exit"):
        from_graph(nx.Graph([("a", "b", {"lock": "red"})]))


def test_keys_fill_small_room_and_excess_raises():
    graph = nx.Graph(["ab"])
    graph.nodes["a"].update(size=(2, 2), keys="x,y,z")
    assert len(from_graph(graph, seed=1).keys) == 3
    graph.nodes["a"]["keys"] += ",w"
    with pytest.raises(PlanError, match="space for 3 of its 4 keys"):
        from_graph(graph, seed=1)


@given(levels(locks=st.integers(0, 3)))
def test_steps_include_path_to_every_key(level):
    waypoints = [level.stairs_up, *(lock.key for lock in level.locks), level.stairs_down]
    min_steps = sum(len(planner.path(level, *pair)) - 1 for pair in itertools.pairwise(waypoints))
    answer = solve(level)
    assert answer.steps >= min_steps
    assert all(itertools.starmap(level.road_between, itertools.pairwise(answer.walkthrough)))


def test_steps_are_exact_for_single_route():
    level = create_row_level(*"abc")
    assert solve(level).steps == planner.stairs_distance(level) == 18
    assert solve(attrs.evolve(level, locks=(planner.Lock(level.doors[:1], (2, 2)),))).steps == 26
    assert [room.name for room in solve(SAMPLE_LEVEL).walkthrough][-2:] == ["vault", "boss"]


def test_walkthrough_omits_unneeded_key():
    graph = nx.Graph([("hall", "nook"), ("hall", "vault", {"lock": "a"}), ("hall", "out")])
    graph.nodes["nook"]["keys"] = "a"
    assert solve(graph, start="hall", exit="out").walkthrough == ("hall", "out")


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        ([("a", "b")], "a Level or a networkx graph"),
        (nx.Graph(["ab"]), "give start and exit"),
        (nx.Graph(["ab"], start="z"), "start='z' is none"),
        (nx.Graph([(0, 1, {"one_way": True})]), "name the node that it leads to"),
        (nx.Graph([("a", "b", {"one_way": "c"})]), "name the node that it leads to"),
        (nx.Graph([("a", "b", {"lock": "x,y"})]), "at most one"),
        (nx.Graph([("a", "b", {"secret": "maybe"})]), "True or False"),
        (nx.DiGraph([("a", "b", {"lock": "x"}), ("b", "a", {"lock": "y"})]), "differs in lock"),
    ],
    ids=range(8),
)
def test_invalid_mission_raises(graph, message):
    with pytest.raises(PlanError, match=message):
        solve(graph)
