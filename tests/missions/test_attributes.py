"""No attribute, role or lock of a designer's graph is silently dropped."""

import networkx as nx
import pytest

import planner
from planner import PlanError, Role


def create_pit_graph(**edge_attributes):
    graph = nx.Graph([("gate", "boss")], start="gate", exit="boss")
    graph.add_edge("gate", "pit", **edge_attributes)
    return graph


def test_solve_rejects_graphs_of_levels_and_dungeons():
    dungeon = planner.generate_floors(2, 40, 24, seed=1, locks=1)
    level = dungeon.floors[0]
    for graph in (level.graph, level.digraph, level.graph.copy()):
        with pytest.raises(PlanError, match=r"solve\(level\)"):
            planner.solve(graph, start=level.start, exit=level.exit)
    with pytest.raises(PlanError, match=r"solve\(level\)"):
        planner.solve(dungeon.graph, start=(0, level.start), exit=(0, level.exit))


@pytest.mark.parametrize("name", ["oneway", "One-Way", "ONE WAY", "oneWay", "one.way"])
def test_other_spellings_are_read_as_the_attribute(name):
    assert planner.solve(create_pit_graph(**{name: "pit"})).trap == ("gate", "pit")


def test_other_spellings_apply_to_graph_and_nodes():
    graph = nx.Graph(Start="a", EXIT="b")
    graph.add_node("a", Keys="red", Size=(11, 3), TAGS="dark")
    graph.add_edge("a", "b", Lock="red")
    level = planner.from_graph(graph, seed=1)
    assert (level.start.width, level.start.height) == (11, 3)
    assert level.start.tags == {"dark"}
    assert [key.name for key in level.keys] == [lock.name for lock in level.locks] == ["red"]


@pytest.mark.parametrize(
    ("name", "suggestion"),
    [
        ("locked", "lock"),
        ("is_locked", "lock"),
        ("lokc", "lock"),
        ("locks", "lock"),
        ("lock_name", "lock"),
        ("one_wya", "one_way"),
        ("secrt", "secret"),
        ("key", "lock"),
        ("locked_with", "lock"),
        ("lockType", "lock"),
        ("lock1", "lock"),
        ("needs_key", "lock"),
        ("oneway_from", "one_way"),
        ("one_way_from", "one_way"),
        ("secret_door", "secret"),
    ],
)
@pytest.mark.parametrize("function", [planner.solve, planner.from_graph])
def test_near_miss_on_edge_is_rejected_with_suggestion(name, suggestion, function):
    with pytest.raises(PlanError, match=f"'gate' -- 'pit'.*'{name}'.*'{suggestion}'"):
        function(create_pit_graph(**{name: "red"}))


@pytest.mark.parametrize(
    ("name", "message"),
    [("key", "reads 'keys'"), ("lock", "belongs on an edge"), ("exit", "belongs on the graph")],
)
def test_near_miss_or_misplaced_attribute_on_node_is_rejected(name, message):
    graph = create_pit_graph()
    graph.nodes["pit"][name] = "red"
    with pytest.raises(PlanError, match=message):
        planner.solve(graph)


def test_unrelated_attributes_are_accepted():
    graph = create_pit_graph(block=1, clock=2, wide=True, size=2.0, weight=3, style="bold")
    graph.nodes["pit"].update({"music": "drums", "sides": 5, "exits": 2, "loc": "B2", 7: "x"})
    assert planner.solve(graph).fair


def test_compound_names_on_graph_and_node_are_rejected():
    graph = create_pit_graph()
    graph.graph["spent_keys"] = "small"
    with pytest.raises(PlanError, match=r"'spent_keys'.*'spent'"):
        planner.solve(graph)
    graph = create_pit_graph()
    graph.nodes["pit"]["gives_key"] = "red"
    with pytest.raises(PlanError, match=r"'gives_key'.*'keys'"):
        planner.solve(graph)


def test_compound_name_beside_its_attribute_is_a_property():
    graph = create_pit_graph(Lock="red", lock_color="#f00")
    graph.nodes["gate"]["keys"] = "red"
    level = planner.from_graph(graph, seed=1)
    road = level.graph.edges[level.room("gate"), level.room("pit")]["road"]
    assert road.properties == {"lock_color": "#f00"}


def test_english_words_near_an_attribute_are_accepted():
    graph = create_pit_graph(slide=True, luck=2, look="dark", roadblock=1)
    graph.nodes["pit"].update(site="crypt", monkeys=3)
    graph.graph["stars"] = 4
    assert planner.solve(graph).fair


def test_lettered_series_is_not_a_near_miss():
    graph = create_pit_graph()
    graph.nodes["pit"]["tags"] = "fight_b"
    level = planner.from_graph(graph, roles={"fight_a": Role(), "fight": Role()})
    assert level.room("pit").role is None


def test_two_spellings_with_different_values_are_rejected():
    with pytest.raises(PlanError, match="keep one"):
        planner.solve(create_pit_graph(lock="red", Lock="blue"))


@pytest.mark.parametrize("spent", ["smal", "Small"])
def test_misspelt_spent_name_is_rejected(spent):
    graph = create_pit_graph(lock="small")
    graph.graph["spent"] = spent
    graph.nodes["gate"]["keys"] = "small"
    with pytest.raises(PlanError, match="use 'small'"):
        planner.solve(graph)


@pytest.mark.parametrize(("role", "tag"), [("fihgt", "fight"), ("fight", "fights"), ("hbu", "hub")])
def test_near_miss_between_role_and_tag_is_rejected(role, tag):
    graph = create_pit_graph()
    graph.nodes["pit"]["tags"] = tag
    with pytest.raises(PlanError, match=f"'{tag}'.*'{role}'"):
        planner.from_graph(graph, roles={role: Role(size=(11, 3))})
    assert planner.from_graph(graph, roles={role: Role(), tag: Role()}).room("pit").role == tag


def test_role_matches_tag_in_other_letter_case():
    graph = create_pit_graph()
    graph.nodes["pit"]["tags"] = "Mini Boss"
    pit = planner.from_graph(graph, roles={"mini_boss": Role(size=(11, 3))}).room("pit")
    assert pit.role == "mini_boss"
    assert pit.tags == {"Mini Boss", "mini_boss"}
    assert pit.width == 11


def test_answer_keeps_unicode_spaces_and_joiners_in_names():
    name = "竜\u3000の\u200d間"
    assert name in str(planner.solve(nx.Graph([("gate", name)], start="gate", exit=name)))
