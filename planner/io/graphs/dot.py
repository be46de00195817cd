"""Graphviz's DOT: read the graph that Graphviz would draw, without its layout hints."""

import html
import re

from planner.errors import PlanError
from planner.files.disk import decode_utf8
from planner.io.graphs.attribute_values import ROAD_ATTRIBUTES, Attributes, normalize_attributes
from planner.io.graphs.dot_parser import parse_dot
from planner.io.graphs.dot_tokens import HtmlString
from planner.io.graphs.labels import extract_html_text
from planner.io.graphs.raw_graph import RawGraph
from planner.missions.graph_properties import GRAPHVIZ_NAMES
from planner.validation import format_value

# The values of neato's `start` attribute: an initial layout, a random seed, or both.
_LAYOUT_START = re.compile(r"(?:regular|self|random)?-?[0-9]*")
# In a record's label: an escaped character, a port, or a field separator.
_RECORD_SYNTAX = re.compile(r"\\([{}|<> ])|(\\.)|<[^<>]*+>|[{}|]")


def parse_raw_graph(data: bytes) -> RawGraph:
    """Return the visible nodes and edges in `data`, including those in subgraphs."""
    graph = parse_dot(re.sub(r"\r\n?", "\n", decode_utf8(data)))
    raw_graph = RawGraph(_decode_attributes(graph.attributes), drawing_names=GRAPHVIZ_NAMES)
    raw_graph.subgraph_attributes = graph.subgraph_attributes
    for tail, head, attributes in graph.edges:
        if _is_invisible(attributes):
            _reject_road_attributes(tail, head, attributes)
        else:
            raw_graph.edges.append((tail, head, _decode_attributes(attributes)))
    connected_nodes = {node for tail, head, _ in raw_graph.edges for node in (tail, head)}
    for node, attributes in graph.nodes.items():
        if node in connected_nodes or not _is_invisible(attributes):
            raw_graph.declare_node(node, _decode_attributes(attributes, node))
    start = raw_graph.attributes.get("start", "")
    if _LAYOUT_START.fullmatch(start) and not any(
        start in (node, attributes.get("label")) for node, attributes in raw_graph.nodes.items()
    ):
        raw_graph.attributes.pop("start", None)
    return raw_graph


def _is_invisible(attributes: Attributes) -> bool:
    return bool(re.search(r"\binvis(?:ible)?\b", attributes.get("style", "")))


def _reject_road_attributes(tail: str, head: str, attributes: Attributes) -> None:
    """Raise PlanError if an invisible edge describes a road, which dropping it would lose."""
    for name, value in normalize_attributes(attributes.items()).items():
        if name in ROAD_ATTRIBUTES and str(value).lower() != "false":
            raise PlanError(
                f"the edge between {format_value(tail)} and {format_value(head)} has style=invis, "
                f"so it is not a road, but it also has {name}={format_value(value)}: "
                "remove one of the two"
            )


def _decode_attributes(attributes: Attributes, node: str = "") -> Attributes:
    """Return `attributes` as plain text. `node` is the id of their owner, if that is a node."""
    replacements = {"N": node, "\\": "\\", "n": "\n", "l": "\n", "r": "\n"}
    texts = {}
    for name, text in attributes.items():
        if isinstance(text, HtmlString):
            texts[name] = extract_html_text(text).replace("\\N", node)
            continue
        if name == "label":
            if attributes.get("shape") in ("record", "Mrecord"):
                # A line break, unlike a space, merges with the whitespace around it.
                text = _RECORD_SYNTAX.sub(lambda match: match[1] or match[2] or "\n", text)
            text = re.sub(r"&#?\w{1,8};", lambda entity: html.unescape(entity[0]), text)
        texts[name] = re.sub(r"\\([nlrN\\])", lambda escape: replacements[escape[1]], text)
    return texts
