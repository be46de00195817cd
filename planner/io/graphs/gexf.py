"""Parse GEXF, Gephi's format. networkx's reader has the same defects as its GraphML reader."""

import re
from xml.etree.ElementTree import Element

from planner.errors import PlanError
from planner.io.graphs.attribute_values import (
    LIST_ATTRIBUTES,
    Attributes,
    normalize_attributes,
    parse_list,
)
from planner.io.graphs.limits import AttributeCounter
from planner.io.graphs.raw_graph import RawGraph
from planner.io.graphs.xml_values import parse_single_graph, parse_typed_value
from planner.missions.attributes import normalize_attribute_name
from planner.validation import format_value


def parse_raw_graph(data: bytes) -> RawGraph:
    """Return the nodes and edges in `data`, including nested ones."""
    _, graph = parse_single_graph(data, "GEXF")
    # By the class of their owner, and then by id.
    columns: dict[str | None, dict[str | None, Element]] = {}
    defaults: dict[str | None, dict[str | None, str]] = {}
    for table in graph.iterfind("{*}attributes"):
        for column in table.iterfind("{*}attribute"):
            columns.setdefault(table.get("class"), {})[column.get("id")] = column
            if default := column.findtext("{*}default"):
                defaults.setdefault(table.get("class"), {})[column.get("id")] = default
    attribute_counter = AttributeCounter()

    def read_attributes(owner: Element, owner_class: str) -> Attributes:
        texts = dict(defaults.get(owner_class, {}))
        for entry in owner.iterfind("{*}attvalues/{*}attvalue"):
            key = entry.get("for") or entry.get("id")
            if key not in columns.get(owner_class, {}):
                raise PlanError(f"a value refers to the attribute {format_value(key)}: declare it")
            texts[key] = entry.get("value", "")
        pairs = [_parse_value(columns[owner_class][key], text) for key, text in texts.items()]
        attribute_counter.add_attributes(dict(pairs))
        # networkx fills the built-in label with the id, so a column of that name has priority.
        return {
            "label": owner.get("label"),
            "weight": parse_typed_value(owner.get("weight"), "float", "weight"),
        } | normalize_attributes(pairs)

    raw_graph = RawGraph(read_attributes(graph, "graph"))
    nodes = graph.findall(".//{*}nodes/{*}node")
    parent_ids = {node.get("pid") for node in nodes}
    for node in nodes:
        is_group = node.get("id") in parent_ids or node.find("{*}nodes") is not None
        raw_graph.declare_node(node.get("id"), read_attributes(node, "node"), is_group)
    raw_graph.edges = [
        (edge.get("source", ""), edge.get("target", ""), read_attributes(edge, "edge"))
        for edge in graph.iterfind(".//{*}edges/{*}edge")
    ]
    return raw_graph


def _parse_value(column: Element, text: str) -> tuple[str, object]:
    """Return the name of `column`, and `text` converted to its declared type."""
    name = column.get("title") or column.get("id", "")
    value_type = column.get("type", "string")
    if value_type.startswith("list") and normalize_attribute_name(name) in LIST_ATTRIBUTES:
        return name, _parse_liststring(text) or None
    return name, parse_typed_value(text, value_type, name)


def _parse_liststring(text: str) -> list[str]:
    """Parse `[a, b]`, as in GEXF 1.3, or `a|b`, `a,b` or `a;b`, as in 1.2."""
    if (items := parse_list(text)) is not None:
        return items
    items = text.split("|") if "|" in text else re.split("[,;]", text)
    return [item.strip() for item in items if item.strip()]
