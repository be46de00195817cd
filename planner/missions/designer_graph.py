"""Parse and validate a designer's networkx graph, and index its nodes."""

import numbers
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple, Self

import attrs
import networkx as nx

from planner.errors import PlanError
from planner.missions.attributes import is_blank, validate_attributes
from planner.missions.graph_properties import extract_properties
from planner.missions.mission_graph import MissionEdge, MissionGraph, MissionKey, create_road_edges
from planner.missions.spelling import find_near_miss
from planner.model import Direction
from planner.model.properties import Properties
from planner.validation import format_value, validate_bool, validate_hashable, validate_names

type AnyGraph = nx.Graph[Any]
type _AttributedEdges = Sequence[tuple[Hashable, Hashable, Mapping[str, Any]]]


class EdgeSpec(NamedTuple):
    """The attributes of an edge that apply to its road. None means not specified."""

    lock: str | None = None
    #: The index of the node that a one-way road leads to.
    one_way: int | None = None
    secret: bool | None = None


@attrs.frozen
class DesignerGraph:
    """A parsed designer's graph. Each sequence has one entry per node, in the graph's order."""

    nodes: Sequence[Hashable]
    #: Keyed by canonical attribute names.
    node_attributes: Sequence[Mapping[str, Any]]
    tags: Sequence[tuple[str, ...]]
    keys: Sequence[tuple[MissionKey, ...]]
    #: Keyed and sorted by (lower node index, higher node index).
    edges: Mapping[tuple[int, int], EdgeSpec]
    #: The wall through which a road leaves a node, keyed by (node index, neighbor index).
    sides: Mapping[tuple[int, int], Direction]
    #: Keyed like `edges`. Edges without attributes are omitted.
    edge_properties: Mapping[tuple[int, int], Properties]
    start: int | None
    exit: int | None
    #: The node in the graph's own `start` attribute, even if an argument overrides it.
    default_start: int | None = None
    #: The names of the keys that are used up.
    spent_names: tuple[str, ...] = ()

    @classmethod
    def from_networkx(cls, graph: object, start: Hashable = None, exit: Hashable = None) -> Self:
        """Parse `graph`, ignoring edge directions and self-loops, and merging repeated edges.

        `start` and `exit` override the graph's attributes of the same names.
        """
        if not isinstance(graph, nx.Graph):
            raise PlanError(
                "graph must be a networkx graph, such as nx.Graph(edges), not "
                f"{format_value(graph)}"
            )
        if not graph:
            raise PlanError("graph is empty: add a node for each room")
        index_by_node = {node: index for index, node in enumerate(graph)}
        graph_attributes = validate_attributes(graph.graph, "graph")
        node_attributes = [
            validate_attributes(attributes, "node", node)
            for node, attributes in graph.nodes(data=True)
        ]
        edges = [
            (source, target, validate_attributes(attributes, "edge", source, target))
            for source, target, attributes in graph.edges(data=True)
        ]
        spent_names = _parse_names("the graph's spent", graph_attributes.get("spent"))
        tags, keys = [], []
        for node, attributes in zip(graph, node_attributes):
            tags.append(_parse_names(f"the tags of {format_value(node)}", attributes.get("tags")))
            key_names = _parse_names(f"the keys of {format_value(node)}", attributes.get("keys"))
            keys.append(tuple(MissionKey(name, name in spent_names) for name in key_names))
        _validate_spent_names(
            spent_names, sorted({key.name for node_keys in keys for key in node_keys})
        )
        default_start = graph_attributes.get("start")
        start = default_start if start is None else start
        exit = graph_attributes.get("exit") if exit is None else exit
        start_index = _get_node_index("start", start, index_by_node)
        exit_index = _get_node_index("exit", exit, index_by_node)
        return cls(
            nodes=list(index_by_node),
            node_attributes=node_attributes,
            tags=tags,
            keys=keys,
            edges=_parse_edges(edges, index_by_node),
            sides=_parse_sides(edges, index_by_node),
            edge_properties=_collect_edge_properties(edges, index_by_node),
            start=start_index,
            exit=exit_index,
            default_start=index_by_node[default_start] if default_start in graph else None,
            spent_names=spent_names,
        )

    @property
    def has_obstacles(self) -> bool:
        """Whether any edge is locked or one-way."""
        return any(edge.lock or edge.one_way is not None for edge in self.edges.values())

    def build_mission_graph(self) -> MissionGraph:
        """Return the mission graph whose nodes are the indices of `nodes`."""
        if self.start is None or self.exit is None:
            raise PlanError(
                "graph has no start or no exit: give start and exit, as arguments or as attributes "
                "of the graph"
            )
        mission_edges: list[MissionEdge] = []
        lock_names: list[str] = []
        for road_index, ((source, target), edge) in enumerate(self.edges.items()):
            if edge.one_way == source:
                source, target = target, source
            lock_index = len(lock_names) if edge.lock else None
            mission_edges += create_road_edges(
                road_index, source, target, lock_index, one_way=edge.one_way is not None
            )
            if edge.lock:
                lock_names.append(edge.lock)
        return MissionGraph(
            node_count=len(self.nodes),
            start=self.start,
            exit=self.exit,
            edges=mission_edges,
            lock_names=lock_names,
            keys=dict(enumerate(self.keys)),
        )


def _validate_spent_names(spent_names: Sequence[str], key_names: Sequence[str]) -> None:
    """Raise PlanError for a misspelt name in `spent_names`, which would leave its key reusable."""
    reusable_names = [name for name in key_names if name not in spent_names]
    for name in spent_names:
        if name not in key_names and (similar_name := find_near_miss(name, reusable_names)):
            raise PlanError(
                f"spent has {format_value(name)}, but no key has that name: use "
                f"{format_value(similar_name)}, or remove it"
            )


def _parse_edges(
    edges: _AttributedEdges, index_by_node: Mapping[Hashable, int]
) -> dict[tuple[int, int], EdgeSpec]:
    """Return `DesignerGraph.edges`. Raise PlanError if repeated edges conflict."""
    merged_specs: dict[tuple[int, int], EdgeSpec] = {}
    directed_specs: dict[tuple[int, int], EdgeSpec] = {}
    for source, target, attributes in edges:
        source_index, target_index = index_by_node[source], index_by_node[target]
        if source_index == target_index:
            continue
        pair = min(source_index, target_index), max(source_index, target_index)
        spec = _parse_edge(source, target, attributes, index_by_node) if attributes else EdgeSpec()
        # An edge and its reverse may each give some attributes, but parallel edges must be equal.
        parallel_spec = directed_specs.setdefault((source_index, target_index), spec)
        merged_spec = merged_specs.get(pair, spec)
        for name, old, parallel, new in zip(EdgeSpec._fields, merged_spec, parallel_spec, spec):
            is_neither_secret = name == "secret" and not (parallel or new)
            if (parallel != new and not is_neither_secret) or (
                None not in (old, new) and old != new
            ):
                raise PlanError(
                    f"{_format_edge(source, target)} is listed twice, and differs in {name}: "
                    "keep one, or insert a room into one of the parallel edges"
                )
        merged_specs[pair] = EdgeSpec._make(
            old if new is None else new for old, new in zip(merged_spec, spec)
        )
    return dict(sorted(merged_specs.items()))


def _parse_edge(
    source: Hashable,
    target: Hashable,
    attributes: Mapping[str, Any],
    index_by_node: Mapping[Hashable, int],
) -> EdgeSpec:
    lock, one_way, secret = map(attributes.get, EdgeSpec._fields)
    if (lock, one_way, secret) == (None, None, None):
        return EdgeSpec()
    edge_label = _format_edge(source, target)
    lock_names = _parse_names(f"the lock of {edge_label}", lock)
    if len(lock_names) > 1:
        raise PlanError(
            f"{edge_label} has {len(lock_names)} locks, but a road has at most one: keep one"
        )
    if one_way is False:
        one_way = None
    end_indices = index_by_node[source], index_by_node[target]
    if one_way is not None and (
        one_way is True
        or index_by_node.get(validate_hashable("one_way", one_way)) not in end_indices
    ):
        raise PlanError(
            f"{edge_label} has one_way={format_value(one_way)}: name the node that it leads to"
        )
    return EdgeSpec(
        lock=lock_names[0] if lock_names else None,
        one_way=None if one_way is None else index_by_node[one_way],
        secret=None if secret is None else validate_bool(f"secret on {edge_label}", secret),
    )


def _parse_sides(
    edges: _AttributedEdges, index_by_node: Mapping[Hashable, int]
) -> dict[tuple[int, int], Direction]:
    """Return `DesignerGraph.sides`. A `side` is a (node, direction) pair, or "node, direction"."""
    sides: dict[tuple[int, int], Direction] = {}
    for source, target, attributes in edges:
        side = attributes.get("side")
        if side is None or index_by_node[source] == index_by_node[target]:
            continue
        pair = [part.strip() for part in side.rsplit(",", 1)] if isinstance(side, str) else side
        node, wall = pair if isinstance(pair, (tuple, list)) and len(pair) == 2 else (None, None)
        direction = Direction.__members__.get(wall.upper()) if isinstance(wall, str) else wall
        node_index = index_by_node.get(validate_hashable("side", node))
        end_indices = {index_by_node[source], index_by_node[target]}
        if (
            node_index is None
            or node_index not in end_indices
            or not isinstance(direction, Direction)
        ):
            raise PlanError(
                f"{_format_edge(source, target)} has side={format_value(side)}: give one of those "
                f"nodes and a compass direction, such as {format_value((source, 'east'))}"
            )
        neighbor_index = min(end_indices - {node_index})
        if sides.setdefault((node_index, neighbor_index), direction) is not direction:
            raise PlanError(f"{_format_edge(source, target)} has two sides: keep one")
    return dict(sorted(sides.items(), key=lambda item: item[0]))


def _collect_edge_properties(
    edges: _AttributedEdges, index_by_node: Mapping[Hashable, int]
) -> dict[tuple[int, int], Properties]:
    """Return `DesignerGraph.edge_properties`. Among repeated edges, the first value is kept."""
    properties: dict[tuple[int, int], Properties] = {}
    for source, target, attributes in edges:
        if attributes:
            end_indices = index_by_node[source], index_by_node[target]
            pair = min(end_indices), max(end_indices)
            properties[pair] = {**extract_properties(attributes), **properties.get(pair, {})}
    return properties


def _parse_names(parameter: str, value: object) -> tuple[str, ...]:
    """Return the sorted names in `value`. Graph files give a name such as "1" as an integer."""
    if is_blank(value):
        return ()
    if isinstance(value, numbers.Integral) and not isinstance(value, bool):
        return (str(value),)
    return tuple(sorted(validate_names(parameter, value)))


def _get_node_index(
    parameter: str, node: object, index_by_node: Mapping[Hashable, int]
) -> int | None:
    """Return the index of `node`, or None if it is None. Raise PlanError if it is unknown."""
    if node is not None and validate_hashable(parameter, node) not in index_by_node:
        raise PlanError(
            f"{parameter}={format_value(node)} is none of the rooms: the names are "
            f"{format_value(list(index_by_node))}"
        )
    return index_by_node.get(node)


def _format_edge(source: Hashable, target: Hashable) -> str:
    return f"the edge between {format_value(source)} and {format_value(target)}"
