"""Parse GML with networkx."""

import re

import networkx as nx

from planner.errors import PlanError
from planner.files.disk import decode_utf8
from planner.io.graphs.labels import extract_yed_text
from planner.io.graphs.raw_graph import RawGraph, get_edge_key_attributes
from planner.validation import format_value


def parse_raw_graph(data: bytes) -> RawGraph:
    """Return the nodes and edges in `data`. yEd marks group nodes with `isGroup`."""
    # networkx rejects duplicate edges unless the file declares a multigraph.
    text = re.sub(
        r"(?<![^\r\n])[ \t]*graph\s*\[", r"\g<0> multigraph 1 ", decode_utf8(data), count=1
    )
    try:
        graph = nx.parse_gml([line.rstrip() or " " for line in text.splitlines()], label="id")
    except (nx.NetworkXError, ValueError, TypeError, AttributeError, RecursionError) as error:
        raise PlanError(f"not readable as GML: {format_value(str(error))}") from None
    raw_graph = RawGraph(graph.graph)
    for node, attributes in graph.nodes(data=True):
        if isinstance(label := attributes.get("label"), str):
            attributes["label"] = extract_yed_text(label)
        raw_graph.declare_node(str(node), attributes, bool(attributes.get("isGroup")))
    for source, target, attributes in graph.edges(data=True):
        # In a multigraph, networkx moves an edge's `key` out of its attributes.
        for key in graph[source][target] if graph.is_multigraph() else ():
            attributes |= get_edge_key_attributes(key)
        raw_graph.edges.append((str(source), str(target), attributes))
    return raw_graph
