import networkx as nx
import pytest

from planner import PlanError, from_graph, read_graph
from planner.io.graphs import FORMATS, limits
from tests.io.graph_samples import parse_text, round_trip_graph


def _build_gexf(title, value, value_type="liststring"):
    return f"""<gexf><graph><attributes class="node">
    <attribute id="0" title="{title}" type="{value_type}"/></attributes><nodes>
    <node id="a" label="a"><attvalues><attvalue for="0" value="{value}"/></attvalues></node>
    </nodes></graph></gexf>"""


@pytest.mark.parametrize(
    ("format", "spelling"),
    [
        (format, spelling)
        for format in FORMATS
        for spelling in ("oneway", "oneWay", "ONE_WAY", "One-Way", "ONE WAY")
        # GML's grammar allows only identifiers as keys.
        if format != "gml" or spelling.isidentifier()
    ],
)
def test_other_spelling_is_read_as_the_attribute(format, spelling):
    graph = round_trip_graph(nx.Graph([("gate", "pit", {spelling: "pit"})]), format)
    assert graph.edges["gate", "pit"] == {"one_way": "pit"}


@pytest.mark.parametrize("format", FORMATS)
def test_two_spellings_with_different_values_are_rejected(format):
    graph = nx.Graph([("gate", "pit", {"oneway": "pit", "OneWay": "gate"})])
    with pytest.raises(PlanError, match="both set the attribute one_way"):
        round_trip_graph(graph, format)


@pytest.mark.parametrize("format", FORMATS)
def test_two_spellings_with_one_value_are_accepted(format):
    graph = nx.Graph([("gate", "pit", {"lock": "red", "Lock": "red"})])
    assert round_trip_graph(graph, format).edges["gate", "pit"] == {"lock": "red"}


@pytest.mark.parametrize("format", FORMATS)
def test_unknown_attribute_is_kept(format):
    graph = round_trip_graph(nx.Graph([("gate", "pit", {"lokc": "red"})]), format)
    assert graph.edges["gate", "pit"] == {"lokc": "red"}


@pytest.mark.parametrize(
    ("format", "text"),
    [
        ("csv", "from,to,lock,lock\na,b,red,blue"),
        ("edgelist", "a b {'lock': 'red', 'lock': 'blue'}"),
    ],
)
def test_repeated_attribute_with_different_values_is_rejected(format, text):
    with pytest.raises(PlanError, match="'lock'='red' and 'lock'='blue'"):
        parse_text(text, format)


def test_marker_size_does_not_conflict_with_room_size():
    graph = nx.Graph()
    graph.add_node("a", Size="7x5", size=10.0)
    assert round_trip_graph(graph, "graphml").nodes["a"] == {"size": (7, 5)}


def test_edge_list_reads_unquoted_attribute_name():
    assert parse_text("a b {lock: 'red'}", "edgelist").edges["a", "b"] == {"lock": "red"}


@pytest.mark.parametrize("data", ["{'One Way': b}", "{'oneWay' = 'b'}"])
def test_edge_list_rejects_unreadable_road_attribute_in_any_spelling(data):
    with pytest.raises(PlanError, match="write it as"):
        parse_text(f"a b {data}", "edgelist")


@pytest.mark.parametrize("title", ["tags", "Keys"])
@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("[boss, dark]", ["boss", "dark"]),
        ("[boss]", ["boss"]),
        ("[king's hall,queen's hall]", ["king's hall", "queen's hall"]),
        ("[&quot;dark, damp&quot;, 'a]b', boss]", ["dark, damp", "a]b", "boss"]),
        ("['boss' 'dark']", ["boss", "dark"]),
        ("boss|dark", ["boss", "dark"]),
        ("boss | dark, damp", ["boss", "dark, damp"]),
        ("boss;dark", ["boss", "dark"]),
        ("boss, dark", ["boss", "dark"]),
        ("[]", None),
    ],
)
def test_gexf_liststring_is_split_into_items(title, value, expected):
    assert parse_text(_build_gexf(title, value), "gexf").nodes["a"].get(title.lower()) == expected


def test_gexf_liststring_default_applies_to_edges_and_graph():
    text = """<gexf><graph><attributes class="graph">
    <attribute id="0" title="spent" type="liststring"><default>red|blue</default></attribute>
    </attributes><attributes class="edge">
    <attribute id="0" title="lock" type="liststring"><default>[red]</default></attribute>
    </attributes><nodes><node id="a"/><node id="b"/></nodes>
    <edges><edge source="a" target="b"/></edges></graph></gexf>"""
    graph = parse_text(text, "gexf")
    assert graph.graph == {"spent": ["red", "blue"]}
    assert graph.edges["a", "b"] == {"lock": ["red"]}


def test_gexf_string_is_not_split_at_a_pipe():
    assert parse_text(_build_gexf("tags", "a|b", "string"), "gexf").nodes["a"]["tags"] == "a|b"


def test_gexf_label_column_overrides_built_in_label():
    assert list(parse_text(_build_gexf("Label", "Hall", "string"), "gexf")) == ["Hall"]


@pytest.mark.parametrize("format", ["graphml", "gexf", "gml", "dot"])
def test_bracketed_list_in_a_string_gives_tags(format):
    graph = nx.Graph([("a", "b")])
    graph.nodes["a"]["tags"] = "[boss, dark]"
    assert from_graph(round_trip_graph(graph, format), seed=1).room("a").tags == {"boss", "dark"}


def test_bracketed_lists_in_several_csv_rows_are_concatenated():
    graph = parse_text('from,to,keys\na,b\na,,"[red, blue]"\na,,green', "csv")
    assert graph.nodes["a"]["keys"] == ["red", "blue", "green"]


@pytest.mark.parametrize("text", ["[old] door [new]", "(old)", "[old"])
def test_other_text_with_brackets_is_not_a_list(text):
    assert parse_text(f'graph {{ a [tags="{text}"] }}', "dot").nodes["a"]["tags"] == text


@pytest.mark.parametrize("format", ["graphml", "gexf", "dot"])
@pytest.mark.parametrize(("default_count", "default_length"), [(2000, 1), (1, 100_000)])
def test_expansion_of_defaults_is_limited(format, default_count, default_length, monkeypatch):
    # Reaching the real limit takes seconds.
    monkeypatch.setattr(limits, "MAX_ATTRIBUTE_COUNT", 20_000)
    template, default_template, node_template = {
        "graphml": (
            "<graphml>{}<graph>{}</graph></graphml>",
            '<key id="k{}" for="node"><default>{}</default></key>',
            '<node id="{}"/>',
        ),
        "gexf": (
            '<gexf><graph><attributes class="node">{}</attributes><nodes>{}</nodes></graph></gexf>',
            '<attribute id="k{}"><default>{}</default></attribute>',
            '<node id="{}"/>',
        ),
        "dot": ("graph {{ node [{}] {} }}", "k{}={} ", "{} "),
    }[format]
    text = template.format(
        "".join(default_template.format(key, "x" * default_length) for key in range(default_count)),
        "".join(map(node_template.format, range(2000))),
    )
    with pytest.raises(PlanError, match="with defaults applied, the attributes exceed the limit"):
        parse_text(text, format)


@pytest.mark.parametrize("value", ["np.float64(3)", "0x" + "f" * 9000], ids=["call", "integer"])
def test_edge_list_skips_unreadable_value_of_other_attribute(value):
    graph = parse_text(f"a b {{'cost': {value}, 'lock': 'red'}}", "edgelist")
    assert graph.edges["a", "b"] == {"lock": "red"}


@pytest.mark.parametrize(
    ("file_name", "text"),
    [
        ("m.dot", "graph { a -- b [key=red] }"),
        ("m.gml", 'graph [ node [ id 0 ] node [ id 1 ] edge [ source 0 target 1 key "red" ] ]'),
    ],
)
def test_named_edge_key_is_not_dropped(tmp_path, file_name, text):
    path = tmp_path / file_name
    path.write_text(text)
    with pytest.raises(PlanError, match=r"'key'.*'lock'"):
        from_graph(read_graph(path))


@pytest.mark.parametrize(
    ("file_name", "text"),
    [
        ("m.dot", "graph { subgraph cluster_a { spent=small; a -- b } }"),
        ("m.dot", "graph { { graph [Locked=red]; a -- b } }"),
        ("m.gml", 'graph [ node [ id 0 ] node [ id 1 isGroup 1 keys "red" ] ]'),
    ],
)
def test_planner_attribute_on_group_is_rejected(tmp_path, file_name, text):
    path = tmp_path / file_name
    path.write_text(text)
    with pytest.raises(PlanError, match="does not apply to its members"):
        read_graph(path)


def test_drawing_attributes_on_subgraph_are_accepted(tmp_path):
    path = tmp_path / "m.dot"
    path.write_text('graph { subgraph c { label=Crypt; rank=same; size=3; exit=""; a -- b } }')
    assert list(read_graph(path).edges) == [("a", "b")]
