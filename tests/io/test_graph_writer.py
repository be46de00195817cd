import re

import attrs
import networkx as nx
import pygraphviz
import pytest
from hypothesis import given
from hypothesis import strategies as st

import planner
from planner import Key, Lock, PlanError, from_graph, read_graph, save, solve
from tests.sample_level import SAMPLE_LEVEL
from tests.support import add_all_features, create_row_level

SUFFIXES = ["graphml", "dot"]
TEXT = st.text(st.sampled_from("ab, \"'\\<&[]nN竜%;|{}\xa0\u3000\u200d"), min_size=1, max_size=5)
UNICODE_NAMES = ["竜\u3000の間", "Great\xa0Hall", "\U0001f469\u200d\U0001f680", "\u3000a\u200c\xa0"]


def _summarize_mission(level, get_name=lambda room: room.name):
    def summarize_road(road):
        locks = [lock.name for door in road.doors if (lock := level.lock_of(door))]
        ends = tuple(map(get_name, road.rooms))
        return (
            ends if road.one_way else frozenset(ends),
            *locks[:1],
            "secret" in (door.kind for door in road.doors),
        )

    keys = sorted((get_name(level.at(key.cell)), key.name, key.spent) for key in level.keys)
    tags = {get_name(room): room.tags for room in level.rooms}
    return (
        set(map(summarize_road, level.roads)),
        keys,
        tags,
        get_name(level.start),
        get_name(level.exit),
    )


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("style", ["straight", "branching"])
def test_saved_graph_reproduces_mission(suffix, style, tmp_path):
    level = add_all_features(planner.generate(road_style=style, seed=1))
    save(level, tmp_path / f"a.{suffix}")
    rebuilt_level = from_graph(read_graph(tmp_path / f"a.{suffix}"), seed=1)
    assert _summarize_mission(rebuilt_level) == _summarize_mission(
        level, lambda room: f"room {level.rooms.index(room) + 1}"
    )


@given(
    st.lists(TEXT.map(str.strip).filter(bool), min_size=2, max_size=2, unique=True),
    TEXT,
    TEXT,
    st.sampled_from(SUFFIXES),
)
def test_arbitrary_names_tags_and_keys_round_trip(tmp_path_factory, names, tag, key, suffix):
    level = create_row_level(*(" ".join(name.split()) + end for name, end in zip(names, "xy")))
    level = planner.replace(level, {level.exit: attrs.evolve(level.exit, tags=[tag])})
    level = planner.replace(level, {level.roads[0]: level.roads[0].one_way_from(level.start)})
    level = attrs.evolve(
        level, locks=(Lock(level.doors[:1], (2, 2), key),), keys=(Key(key, (2, 2), True),)
    )
    save(level, path := tmp_path_factory.mktemp("graph") / f"a.{suffix}")
    assert _summarize_mission(from_graph(read_graph(path), seed=1)) == _summarize_mission(level)


def test_parallel_road_gets_passage_room_and_networkx_reads_it(tmp_path):
    save(SAMPLE_LEVEL, tmp_path / "a.graphml")
    graph = nx.read_graphml(tmp_path / "a.graphml")
    assert set(graph["passage 1"]) == {"gate", "hall"}
    assert solve(read_graph(tmp_path / "a.graphml")).fair == solve(SAMPLE_LEVEL).fair


def test_spent_key_for_several_roads_raises_plan_error(tmp_path):
    level = create_row_level("a", "b", "c")
    level = planner.lock(level, level.doors_of(level.room("b")), key=(2, 2), spent=True)
    with pytest.raises(PlanError, match="opens several roads"):
        save(level, tmp_path / "a.dot")


def _build_level_using_name(name, other_name):
    """Return two rooms. `name` is the start, its tag, and the destination of a one-way road."""
    level = create_row_level(name, other_name)
    level = planner.replace(level, {level.start: attrs.evolve(level.start, tags=[name, "a, b"])})
    return planner.replace(level, {level.roads[0]: level.roads[0].one_way_from(level.exit)})


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("other_name", ["hall", "back\\slash"])
@pytest.mark.parametrize("name", [*UNICODE_NAMES, "%a", "a  b", "&amp;", "№2", "false", "[a]"])
def test_name_survives_round_trip(name, other_name, suffix, tmp_path):
    save(_build_level_using_name(name, other_name), tmp_path / f"a.{suffix}")
    graph = read_graph(tmp_path / f"a.{suffix}")
    assert list(graph) == [name, other_name]
    assert graph.graph == {"start": name, "exit": other_name}
    assert set(graph.nodes[name]["tags"]) == {name, "a, b"}
    assert graph.edges[name, other_name] == {"one_way": name}


@pytest.mark.parametrize("suffix", [*SUFFIXES, "svg", "tmx"])
@pytest.mark.parametrize("name", UNICODE_NAMES)
def test_unicode_name_is_written_without_escapes(name, suffix, tmp_path):
    save(_build_level_using_name(name, "hall"), tmp_path / f"a.{suffix}")
    text = (tmp_path / f"a.{suffix}").read_text(encoding="utf-8")
    assert name in text
    assert not re.search(r"\\[xuU]", text)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_control_characters_are_escaped_in_names_and_kept_in_tags(suffix, tmp_path):
    save(_build_level_using_name("a\0\n\x85\ud800", "hall"), tmp_path / f"a.{suffix}")
    graph = read_graph(tmp_path / f"a.{suffix}")
    assert set(graph.nodes[r"a\x00\n\x85\ud800"]["tags"]) == {"a\0\n\x85\ud800", "a, b"}


def test_graphviz_reads_name_that_starts_with_a_percent_sign(tmp_path):
    save(create_row_level("%a", "b"), tmp_path / "a.dot")
    graph = pygraphviz.AGraph(tmp_path / "a.dot")
    assert [node.attr["label"] for node in graph.nodes()] == ["%a", "b"]
