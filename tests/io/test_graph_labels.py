from xml.sax.saxutils import escape

import pytest

from planner import from_graph
from tests.io.graph_samples import parse_text

LABELLED_FORMATS = ["graphml", "gexf", "gml", "dot"]


def _read_path_graph(labels, format):
    """Read a path whose nodes have the ids 0, 1, ... and the given `labels`."""
    template, node_template, edge_template = {
        "graphml": (
            '<graphml><key id="g"/><graph>{}{}</graph></graphml>',
            '<node id="{}"><data key="g"><NodeLabel>{}</NodeLabel></data></node>',
            '<edge source="{}" target="{}"/>',
        ),
        "gexf": (
            "<gexf><graph><nodes>{}</nodes><edges>{}</edges></graph></gexf>",
            '<node id="{}" label="{}"/>',
            '<edge source="{}" target="{}"/>',
        ),
        "gml": ("graph [ {}{}]", 'node [ id {} label "{}" ] ', "edge [ source {} target {} ] "),
        "dot": ("graph {{ {}{}}}", '{} [label="{}"] ', "{} -- {} "),
    }[format]
    nodes = "".join(node_template.format(*entry) for entry in enumerate(map(escape, labels)))
    edges = "".join(edge_template.format(index, index + 1) for index in range(len(labels) - 1))
    return parse_text(template.format(nodes, edges), format)


def _get_room_tags(graph):
    return {room.name: room.tags for room in from_graph(graph, seed=1).rooms}


@pytest.mark.parametrize("format", LABELLED_FORMATS)
@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (["Fight", "Fight", "Boss"], {"0": {"Fight"}, "1": {"Fight"}, "2": {"Boss"}}),
        (["Boss", ""], {"0": {"Boss"}, "1": set()}),
        (["Pit, deep", "Pit, deep"], {"0": {"Pit, deep"}, "1": {"Pit, deep"}}),
        (["0", "Fight", "Fight"], {"0": set(), "1": {"Fight"}, "2": {"Fight"}}),
        (["Fight", "Boss"], {"Fight": set(), "Boss": set()}),
    ],
)
def test_label_that_does_not_name_its_room_becomes_a_tag(labels, expected, format):
    assert _get_room_tags(_read_path_graph(labels, format)) == expected


def test_label_is_added_to_existing_tags():
    text = 'graph { node [label=Fight]; a [tags="dark, damp"]; b [tags=Fight]; a -- b }'
    assert dict(parse_text(text, "dot").nodes(data="tags")) == {
        "a": ["dark", "damp", "Fight"],
        "b": ["Fight"],
    }


def test_label_is_added_to_an_integer_tag():
    text = 'graph [ node [ id 0 label "Fight" tags 7 ] node [ id 1 ] ]'
    assert parse_text(text, "gml").nodes["0"]["tags"] == ["7", "Fight"]


def test_default_graphviz_label_is_not_a_tag():
    text = r'graph { node [label="\N"]; a [label=Fight]; b [label=Fight]; a -- b -- c }'
    assert _get_room_tags(parse_text(text, "dot")) == {"a": {"Fight"}, "b": {"Fight"}, "c": set()}


def test_repeated_label_is_a_tag_of_the_node_with_that_id():
    text = "graph { node [label=Fight]; Fight -- b }"
    assert _get_room_tags(parse_text(text, "dot")) == {"Fight": {"Fight"}, "b": {"Fight"}}


@pytest.mark.parametrize("format", LABELLED_FORMATS)
def test_label_keeps_unicode_spaces(format):
    labels = ["竜\u3000の間", "Great\xa0Hall"]
    assert list(_read_path_graph(labels, format)) == labels


@pytest.mark.parametrize("format", ["graphml", "gml"])
def test_yed_html_label_loses_its_markup(format):
    labels = ["<html><b>Great</b><br>Hall</html>", "a <b> c"]
    assert list(_read_path_graph(labels, format)) == ["Great Hall", "a <b> c"]
