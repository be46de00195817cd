"""The format-independent contents of a graph file, and their conversion to a networkx graph."""

import re
from collections import Counter
from collections.abc import Iterable

import attrs
import networkx as nx

from planner.errors import PlanError
from planner.io.graphs.attribute_values import ROAD_ATTRIBUTES, Attributes, normalize_attributes
from planner.io.graphs.labels import normalize_label
from planner.missions.attributes import ATTRIBUTE_NAMES, is_refused_name
from planner.missions.graph_properties import EDITOR_NAMES, GRAPHVIZ_NAMES
from planner.validation import format_value, validate_names

type NamedGraph = nx.Graph[str]

# The values of the column "Type" in a table from Gephi.
_EDGE_TYPES = "directed", "undirected", "mixed"
_GROUP_DRAWING_NAMES = GRAPHVIZ_NAMES | {"label", "size", "weight"}
_BOOLEAN_VALUES = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


@attrs.define
class RawGraph:
    """Nodes and edges, identified by their ids in the file."""

    attributes: Attributes = attrs.Factory(dict)
    nodes: dict[str, Attributes] = attrs.Factory(dict)
    edges: list[tuple[str, str, Attributes]] = attrs.Factory(list)
    #: Nodes that contain other nodes and are not rooms.
    groups: set[str] = attrs.Factory(set)
    #: The attributes of each DOT subgraph, which is a group but not a node.
    subgraph_attributes: list[Attributes] = attrs.Factory(list)
    #: The attributes of nodes and edges that affect only the editor's rendering, in lower case.
    drawing_names: frozenset[str] = EDITOR_NAMES

    def declare_node(
        self, node: str | None, attributes: Attributes, is_group: bool = False
    ) -> None:
        """Add `node`. Raises PlanError if it is None or is already declared."""
        if node is None:
            raise PlanError("a node has no id: add an id attribute")
        if node in self.nodes:
            raise PlanError(f"two nodes have the id {format_value(node)}: change one")
        self.nodes[node] = attributes
        if is_group:
            self.groups.add(node)

    def filter_attributes(self, attributes: Attributes) -> Attributes:
        """Return the normalized `attributes` of a node or an edge, without those for drawing."""
        return normalize_attributes(
            (name, value)
            for name, value in attributes.items()
            if name.lower() not in self.drawing_names
            and not (name.lower() == "type" and str(value).lower() in _EDGE_TYPES)
        )

    def add_edge(self, source: str, target: str, attributes: Attributes) -> None:
        """Add an edge and any missing endpoints, for formats that do not declare nodes."""
        self.nodes.setdefault(source, {})
        self.nodes.setdefault(target, {})
        self.edges.append((source, target, attributes))


def _reject_group_attributes(group_description: str, attributes: Attributes) -> None:
    """Raise PlanError if a group has one of planner's attributes, which would be lost."""
    for name, value in normalize_attributes(attributes.items()).items():
        if name.lower() in _GROUP_DRAWING_NAMES or str(value).lower() == "false":
            continue
        if name in ATTRIBUTE_NAMES or is_refused_name(name):
            raise PlanError(
                f"{group_description} has the attribute {format_value(name)}, which does not "
                "apply to its members: move it to a node, an edge or the top-level graph"
            )


def get_edge_key_attributes(key: object) -> Attributes:
    """Return a parallel edge's `key` as an attribute, unless it is a number.

    A word there more likely names the key of a lock, so it must reach the attribute validation.
    """
    return {} if key is None or str(key).isdecimal() else {"key": key}


def build_named_graph(raw_graph: RawGraph) -> NamedGraph:
    """Convert `raw_graph` to a graph whose nodes are room names.

    Rooms are named by their labels if each has a unique one. Otherwise they are named by their
    ids, and each label becomes a tag.
    """
    nodes = {node: raw_graph.filter_attributes(data) for node, data in raw_graph.nodes.items()}
    labels = {node: normalize_label(str(nodes[node].get("label", ""))) for node in nodes}
    for attributes in raw_graph.subgraph_attributes:
        _reject_group_attributes("a subgraph", attributes)
    for group in sorted(raw_graph.groups):
        _reject_group_attributes(f"the group {format_value(labels[group] or group)}", nodes[group])
    rooms = [node for node in nodes if node not in raw_graph.groups]
    label_counts = Counter(labels[node] for node in rooms)
    is_named_by_label = "" not in label_counts and len(label_counts) == len(rooms)
    names = {node: labels[node] if is_named_by_label else node for node in rooms}

    graph: NamedGraph = nx.Graph()
    for node, name in names.items():
        attributes = _parse_size_attribute(name, nodes[node])
        if label := labels[node]:
            attributes["label"] = label
            # A unique label that equals the name, such as Graphviz's default, adds nothing.
            if label != normalize_label(name) or label_counts[label] > 1:
                attributes["tags"] = _append_tag(attributes.get("tags", ()), label)
        graph.add_nodes_from([(name, attributes | ({"id": node} if name != node else {}))])
    attributes_by_edge: dict[tuple[str, str], Attributes] = {}
    for source, target, attributes in raw_graph.edges:
        for end in (source, target):
            if end in raw_graph.groups:
                raise PlanError(
                    f"an edge ends at the group {format_value(labels[end] or end)}, which is not a "
                    "room: end it at one of the group's members"
                )
            if end not in names:
                raise PlanError(
                    f"the edge from {format_value(source)} to {format_value(target)} ends at "
                    f"{format_value(end)}, which is not among the nodes: declare that node, or "
                    "remove the edge"
                )
        ends = names[source], names[target]
        attributes = _resolve_road_attributes(graph, ends, raw_graph.filter_attributes(attributes))
        # Many files list each edge in both directions. Only a repeat in one is a parallel edge.
        previous = attributes_by_edge.setdefault((source, target), attributes)
        _validate_duplicate_edge(*ends, previous, attributes, is_same_direction=True)
        existing = graph.get_edge_data(*ends, {})
        _validate_duplicate_edge(*ends, existing, attributes, is_same_direction=False)
        graph.add_edges_from([(*ends, attributes | existing)])
    graph.graph.update(normalize_attributes(raw_graph.attributes.items()))
    for end in graph.graph.keys() & {"start", "exit"}:
        graph.graph[end] = resolve_node_name(graph, str(graph.graph[end]))
    return graph


def resolve_node_name(graph: NamedGraph, text: str, candidates: Iterable[str] | None = None) -> str:
    """Return the node whose name, or else id or label, is `text`, or `text` if there is none.

    Outer whitespace in `text` is ignored unless a node matches with it.
    """
    nodes = list(graph if candidates is None else candidates)
    for spelling in (text, text.strip()):
        if spelling in nodes:
            return spelling
        for field in ("id", "label"):
            if matches := [node for node in nodes if graph.nodes[node].get(field) == spelling]:
                if len(set(matches)) > 1:
                    raise PlanError(
                        f"{format_value(spelling)} is the label of {format_value(matches)}: "
                        "use one of those node names"
                    )
                return matches[0]
    return text.strip()


def _append_tag(tags: object, tag: str) -> list[str]:
    """Return `tags` and `tag` as a list, because a string would be split at the commas in `tag`."""
    tag_list = list(validate_names("tags", str(tags) if type(tags) is int else tags))
    return tag_list if tag in tag_list else [*tag_list, tag]


def _resolve_road_attributes(
    graph: NamedGraph, ends: tuple[str, str], attributes: Attributes
) -> Attributes:
    """Return an edge's `attributes`, with node references resolved and `secret` as a bool."""
    for name in attributes.keys() & {"lock", "one_way"}:
        is_room = name == "one_way" and attributes[name] in ends
        # Spreadsheets write FALSE for an unset value.
        if str(attributes[name]).strip().lower() == "false" and not is_room:
            del attributes[name]
    if "one_way" in attributes:
        attributes["one_way"] = resolve_node_name(graph, str(attributes["one_way"]), ends)
    side = attributes.get("side")
    pair = side.rsplit(",", 1) if isinstance(side, str) else side
    if isinstance(pair, (list, tuple)) and len(pair) == 2:
        node, wall = (str(part).strip() for part in pair)
        attributes["side"] = resolve_node_name(graph, node, ends), wall
    if "secret" in attributes:
        secret = attributes["secret"]
        attributes["secret"] = _BOOLEAN_VALUES.get(str(secret).strip().lower(), secret)
    return attributes


def _validate_duplicate_edge(
    source: str, target: str, old: Attributes, new: Attributes, is_same_direction: bool
) -> None:
    """Raise PlanError if `old` and `new`, two entries for one edge, have conflicting attributes.

    An attribute that only one of them sets is a conflict only if `is_same_direction`.
    """
    for name in ROAD_ATTRIBUTES:
        old_value, new_value = old.get(name), new.get(name)
        if (old_value or None) != (new_value or None) and (
            is_same_direction or None not in (old_value, new_value)
        ):
            raise PlanError(
                f"the edge between {format_value(source)} and {format_value(target)} is listed "
                f"with {name}={format_value(old_value)} and with {format_value(new_value)}: "
                "keep one, or insert a room into one of the parallel edges"
            )


def _parse_size_attribute(name: str, attributes: Attributes) -> Attributes:
    """Return the `attributes` of the room `name`, with any size parsed as (width, height)."""
    size = attributes.pop("size", None)
    if size is None:
        return attributes
    if not (match := re.fullmatch(r"[\s(\[]*(\d{1,9})\s*[xX\xd7,]\s*(\d{1,9})[\s)\]]*", str(size))):
        raise PlanError(f"room {format_value(name)} has size {format_value(size)}: write it as 7x5")
    return attributes | {"size": (int(match[1]), int(match[2]))}
