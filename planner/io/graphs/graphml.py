"""Parse GraphML, as written by yEd, Gephi and networkx.

networkx's reader drops the nodes in yEd's folder nodes, misreads defaults, creates undeclared edge
endpoints, and rejects the mix of directed and undirected edges that Gephi writes.
"""

from xml.etree.ElementTree import Element

from planner.errors import PlanError
from planner.io.graphs.attribute_values import Attributes
from planner.io.graphs.labels import extract_yed_text
from planner.io.graphs.limits import AttributeCounter
from planner.io.graphs.raw_graph import RawGraph
from planner.io.graphs.xml_values import parse_single_graph, parse_typed_value
from planner.validation import format_value


def parse_raw_graph(data: bytes) -> RawGraph:
    """Return the nodes and edges in `data`, including nested ones."""
    root, graph = parse_single_graph(data, "GraphML")
    if graph.find(".//{*}hyperedge") is not None:
        raise PlanError("hyperedges are not supported: each edge must connect exactly two rooms")
    keys = {key.get("id"): key for key in root.iterfind("{*}key")}

    def parse_attribute(key: Element, text: str | None) -> Attributes:
        name = key.get("attr.name") or key.get("id", "")
        return {name: parse_typed_value(text, key.get("attr.type"), name)}

    defaults: dict[str, Attributes] = {"graph": {}, "node": {}, "edge": {}}
    for key in keys.values():
        for kind in defaults:
            if key.get("for", "all") in (kind, "all") and (text := key.findtext("{*}default")):
                defaults[kind] |= parse_attribute(key, text)
    attribute_counter = AttributeCounter()

    def read_attributes(owner: Element, kind: str) -> Attributes:
        attributes = dict(defaults[kind])
        for entry in owner.iterfind("{*}data"):
            if entry.get("key") not in keys:
                raise PlanError(
                    f"data refers to the key {format_value(entry.get('key'))}: declare it"
                )
            if len(entry) == 0:
                attributes |= parse_attribute(keys[entry.get("key")], entry.text)
            elif label := _find_shape_label(entry):
                attributes["label"] = extract_yed_text(label)
        attribute_counter.add_attributes(attributes)
        return attributes

    raw_graph = RawGraph(read_attributes(graph, "graph"))
    for node in graph.iterfind(".//{*}node"):
        is_group = "yfiles.foldertype" in node.attrib or node.find("{*}graph") is not None
        raw_graph.declare_node(node.get("id"), read_attributes(node, "node"), is_group)
    raw_graph.edges = [
        (edge.get("source", ""), edge.get("target", ""), read_attributes(edge, "edge"))
        for edge in graph.iterfind(".//{*}edge")
    ]
    return raw_graph


def _find_shape_label(graphics: Element) -> str | None:
    """Return the first non-blank label in `graphics`, a shape from yEd or yEd Live."""
    texts = [label.text for label in graphics.iterfind(".//{*}NodeLabel")]
    texts += [
        label.get("Text") or label.findtext("{*}Label.Text")
        for label in graphics.iterfind(".//{*}Label")
    ]
    return next((text for text in texts if text and text.strip()), None)
