import os
import threading
import tracemalloc
from collections import Counter

import pygraphviz
import pytest
from hypothesis import given
from hypothesis import strategies as st

from planner import PlanError
from planner.io.graphs.dot_parser import parse_dot
from tests.io.graph_samples import parse_text

IDS = st.sampled_from(
    ["a", "b", "c", '"a"', "<h>", "竜", "-1.5", ".5", '"node"', '"x\\"y"', '"x\\\\"', '"a" + "b"']
)
SEPARATORS = st.sampled_from([" ", ";", "\n", " /* } */ ", " // }\n", "\n# }\n"])
ASSIGNMENTS = st.builds("{}={}".format, st.sampled_from(["lock", "tags"]), IDS | st.just('""'))
ATTRIBUTE_LISTS = st.builds(
    lambda separator, assignments: f"[{separator.join(assignments)}]",
    st.sampled_from([",", ";", " ", "]["]),
    st.lists(ASSIGNMENTS, max_size=2),
)


@st.composite
def dot_bodies(draw, operator, depth):
    statements = []
    for _ in range(draw(st.integers(0, 4))):
        keyword = draw(st.sampled_from(["", "", "", "node", "Edge", "graph", "="]))
        if keyword:
            statement = draw(ASSIGNMENTS) if keyword == "=" else keyword + draw(ATTRIBUTE_LISTS)
        else:
            operands = st.lists(
                st.builds(str.__add__, IDS, st.sampled_from(["", "", ":p", ":p:n"])),
                min_size=1,
                max_size=2,
            ).map(", ".join)
            if depth:
                headers = st.sampled_from(["", "subgraph ", "subgraph s ", "subgraph t "])
                operands |= st.builds(str.__add__, headers, dot_bodies(operator, depth - 1))
            statement = f" {operator} ".join(draw(st.lists(operands, min_size=1, max_size=3)))
            statement += draw(st.just("") | ATTRIBUTE_LISTS)
        statements.append(statement + draw(SEPARATORS))
    return "{" + "".join(statements) + "}"


DOT_SOURCES = st.builds(str.__add__, st.just("graph "), dot_bodies("--", 2)) | st.builds(
    str.__add__, st.sampled_from(["digraph g ", "strict digraph "]), dot_bodies("->", 2)
)


def _get_values(attributes):
    return attributes.get("lock") or "", attributes.get("tags") or ""


def _parse_body(body):
    return parse_text(f"graph {{ {body} }}", "dot")


def _format_node_set(prefix, node_count):
    return "{" + " ".join(f"{prefix}{index}" for index in range(node_count)) + "}"


@given(DOT_SOURCES)
def test_parser_agrees_with_graphviz(source):
    expected = pygraphviz.AGraph(string=source)
    raw_graph = parse_dot(source)
    assert _get_values(raw_graph.attributes) == _get_values(expected.graph_attr)
    assert [(node, _get_values(data)) for node, data in raw_graph.nodes.items()] == [
        (node, _get_values(node.attr)) for node in expected.nodes()
    ]
    assert Counter(
        (tail, head, _get_values(data)) for tail, head, data in raw_graph.edges
    ) == Counter((*map(str, edge), _get_values(edge.attr)) for edge in expected.edges())


@pytest.mark.parametrize(
    "source",
    [
        "strict graph { a -- b [lock=red]; b -- a [lock=blue] }",
        "graph { a -- b [key=1, lock=red]; b -- a [key=1, lock=blue] }",
        'graph { a -- b [lock="bl\\\nue"] } graph { "unclosed',
    ],
)
def test_duplicate_edges_and_trailing_text_yield_single_edge(source):
    assert parse_dot(source).edges == [("a", "b", {"lock": "blue"})]


@pytest.mark.parametrize(
    "statements",
    [
        "a -- c [style=invis]",
        'a -- c [style="dashed, invis"]',
        "a -- c [style=invisible, secret=false]",
        "{ edge [style=invis]; a -- c }",
        "spacer [style=invis]; a -- spacer [style=invis]",
        "b [style=invis]; subgraph cluster { style=invis; a -- b }",
    ],
)
def test_invisible_layout_hints_are_dropped(statements):
    graph = _parse_body(f"a -- b -- c; {statements}")
    assert list(graph) == ["a", "b", "c"]
    assert list(graph.edges) == [("a", "b"), ("b", "c")]


def test_invisible_edge_does_not_conflict_with_parallel_road():
    assert _parse_body("a -- b [lock=red]; a -- b [style=invis]").edges["a", "b"] == {"lock": "red"}


def test_invisible_edge_with_road_attribute_is_rejected():
    with pytest.raises(PlanError, match=r"style=invis.*secret='true'"):
        _parse_body("a -- b [style=invis, secret=true]")


@pytest.mark.parametrize(
    ("attributes", "expected"),
    [
        ('label=<<B>G</B>reat<BR ALIGN="LEFT"/>Hall>', "Great Hall"),
        ("label=<<table>\n <tr><td>Great</td><td>Hall</td></tr>\n</table>>", "Great Hall"),
        ("label=<Tom &amp; Ann &lt;3<!-- draft -->>", "Tom & Ann <3"),
        (r"label=<<i>\N</i> wing>", "a wing"),
        ('label=<<img src="a.png"/>>', "a"),
        ('label="<b>literal</b>"', "<b>literal</b>"),
        ('label="Tom &amp; Ann&copy"', "Tom & Ann&copy"),
        (r'shape=record, label="{<in> Great | <out> Hall \{2\}}"', "Great Hall {2}"),
    ],
)
def test_label_is_the_displayed_text(attributes, expected):
    assert list(_parse_body(f"a [{attributes}]")) == [expected]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("start=42; a -- b", None),
        ("start=random7; a -- b", None),
        ("start=regular; a -- b", None),
        ("start=42; 42 -- b", "42"),
        ("start=42; a [label=42]; b", "a"),
        ("start=self; self -- b", "self"),
        ("start=misspelt; a -- b", "misspelt"),
    ],
)
def test_start_is_dropped_only_if_it_is_a_layout_setting(body, expected):
    assert _parse_body(body).graph.get("start") == expected


def test_name_may_start_with_a_percent_sign():
    assert list(_parse_body('"%a" -- "%1"').edges) == [("%a", "%1")]


def test_concurrent_writes_to_standard_error_are_kept(capfd):
    stop_event = threading.Event()
    written_sizes = []

    def write_until_stopped():
        while not stop_event.wait(0.001):
            written_sizes.append(os.write(2, b"x"))

    thread = threading.Thread(target=write_until_stopped)
    thread.start()
    try:
        while len(written_sizes) < 20:
            assert len(_parse_body(_format_node_set("a", 3000))) == 3000
    finally:
        stop_event.set()
        thread.join()
    assert capfd.readouterr().err == "x" * len(written_sizes)


@pytest.mark.parametrize(
    "body",
    [
        f"{_format_node_set('a', 3000)} -- {_format_node_set('b', 3000)}",
        f"subgraph s {_format_node_set('a', 3000)} subgraph s {{}} -- subgraph s {{}}",
        " -- ".join([",".join(map(str, range(3000)))] * 2),
    ],
    ids=["subgraphs", "reopened subgraphs", "node lists"],
)
def test_edge_expansion_is_rejected_before_allocation(body):
    tracemalloc.start()
    try:
        with pytest.raises(PlanError, match=r"3000 nodes to 3000 nodes.*limit of 100000"):
            _parse_body(body)
        _, peak_bytes = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak_bytes < 10_000_000


def test_edge_expansion_limit_is_cumulative():
    statement = f"{_format_node_set('a', 100)} -- {_format_node_set('b', 100)}"
    assert len(parse_dot(f"graph {{ {statement * 10} }}").edges) == 100_000
    with pytest.raises(PlanError, match="limit of 100000"):
        _parse_body(statement * 11)


def test_subgraph_depth_is_limited():
    assert list(_parse_body("{" * 100 + "a" + "}" * 100)) == ["a"]
    with pytest.raises(PlanError, match="limit of 100:"):
        _parse_body("{" * 101 + "a" + "}" * 101)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("", "expected 'graph' or 'digraph', but found the end of the file"),
        ("graph {\n a -- b", "line 2: .* found the end of the file"),
        ("digraph { a -- b }", "expected '->' in a digraph"),
        ("graph { a -- }", "expected a name .* found '}'"),
        ("graph { a -- node }", "in quotes.* found 'node'"),
        ("graph { edge -- a }", r"expected '\[' after the keyword edge"),
        ("graph { boss-room }", "in quotes.* found '-'"),
        ("graph { a [secret] }", "expected '='"),
        ("graph { a [size=7x5] }", "'7x5' starts as a number"),
        ('graph {\n\n "a -- b }', "line 3: '\"' is never closed"),
        pytest.param(
            f"graph {{ a [label=<&#{'9' * 5000};>] }}", "character reference", id="entity"
        ),
        ("graph { /* a }", r"'/\*' is never closed"),
        ("graph { a [label=<<b>a] }", "'<' is never closed"),
    ],
)
def test_syntax_error_names_the_cause(source, message):
    with pytest.raises(PlanError, match=message):
        parse_text(source, "dot")
