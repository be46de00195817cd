"""Serialize a level's mission as a designer's graph, in GraphML or DOT."""

import itertools
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from planner.errors import PlanError
from planner.files.markup import (
    add_element,
    create_element,
    escape_control_characters,
    serialize_xml,
)
from planner.io.graphs.attribute_values import Attributes
from planner.io.graphs.raw_graph import RawGraph
from planner.missions.attributes import ATTRIBUTE_NAMES
from planner.missions.graph_properties import convert_to_attributes
from planner.model import DoorKind, Level, Road, Room
from planner.model.room import CORRIDOR_TAG
from planner.validation import format_value

_GRAPHML_TYPES = {str: "string", bool: "boolean", int: "long", float: "double"}


def to_graphml(level: Level) -> bytes:
    """Return `level` as GraphML, with room names as node ids."""
    raw_graph = _build_raw_graph(level)
    root = create_element("graphml", xmlns="http://graphml.graphdrawing.org/xmlns")
    graph = create_element("graph", edgedefault="undirected")
    owners = [(graph, raw_graph.attributes)]
    owners += [
        (add_element(graph, "node", id=node), attributes)
        for node, attributes in raw_graph.nodes.items()
    ]
    owners += [
        (add_element(graph, "edge", source=source, target=target), attributes)
        for source, target, attributes in raw_graph.edges
    ]
    key_ids: dict[tuple[str, str, str], str] = {}
    for owner, attributes in owners:
        for index, (name, value) in enumerate(attributes.items()):
            key = owner.tag, name, _GRAPHML_TYPES[type(value)]
            if key not in key_ids:
                key_ids[key] = f"d{len(key_ids)}"
                add_element(root, "key", id=key_ids[key]).attrib |= zip(
                    ("for", "attr.name", "attr.type"), key
                )
            entry = create_element("data", key=key_ids[key])
            entry.text = _format_attribute_value(value)
            # The schema requires a graph's data before its nodes.
            owner.insert(index, entry)
    root.append(graph)
    return serialize_xml(root)


def to_dot(level: Level) -> bytes:
    """Return `level` as DOT. Room names are node ids if all are valid ids, and otherwise labels."""
    raw_graph = _build_raw_graph(level)
    # An id has no escape for a backslash, and Graphviz reserves the ids that start with "%".
    needs_labels = any("\\" in node or node.startswith("%") for node in raw_graph.nodes)
    # `start`, `exit` and `one_way` contain ids, which must differ from every name.
    unused_ids = (
        node_id
        for number in itertools.count(1)
        if (node_id := f"\N{NUMERO SIGN}{number}") not in raw_graph.nodes
    )
    ids = {node: next(unused_ids) if needs_labels else node for node in raw_graph.nodes}

    def format_attributes(attributes: Attributes) -> str:
        pairs = (
            (name, ids[value] if name in ("start", "exit", "one_way") else value)
            for name, value in attributes.items()
        )
        entries = (
            f"{_quote_name(name)}={_quote_string(_format_attribute_value(value))}"
            for name, value in pairs
        )
        return f" [{', '.join(entries)}]" if attributes else ""

    lines = [f"graph{format_attributes(raw_graph.attributes)}"]
    for node, attributes in raw_graph.nodes.items():
        # Graphviz decodes HTML entities in every label.
        label = {"label": node.replace("&", "&amp;")} if needs_labels else {}
        lines.append(_quote_string(ids[node]) + format_attributes(label | attributes))
    for source, target, attributes in raw_graph.edges:
        edge = f"{_quote_string(ids[source])} -- {_quote_string(ids[target])}"
        lines.append(edge + format_attributes(attributes))
    return "".join(["graph {\n", *(f"  {line}\n" for line in lines), "}\n"]).encode()


def _format_attribute_value(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _quote_name(name: str) -> str:
    """Quote an attribute's name unless it is planner's own. An id has no escape for a backslash."""
    if "\\" in name:
        raise PlanError(f"DOT cannot hold the property name {format_value(name)}: save as .graphml")
    return name if name in ATTRIBUTE_NAMES else _quote_string(name)


def _quote_string(text: str) -> str:
    text = text.replace("\0", escape_control_characters("\0"))  # NUL is invalid in DOT.
    return '"' + re.sub(r'(["\\])', r"\\\1", text) + '"'


def _build_raw_graph(level: Level) -> RawGraph:
    _validate_spent_keys(level)
    nodes = _assign_node_names(level.rooms)
    key_names_by_room: dict[object, list[str]] = {}
    for key in level.keys:
        key_names_by_room.setdefault(level.at(key.cell), []).append(key.name)
    spent_names = sorted({key.name for key in level.keys if key.spent})
    raw_graph = RawGraph(
        {"start": nodes[level.start], "exit": nodes[level.exit]}
        | _format_list_attributes(spent=spent_names)
    )
    for room, node in nodes.items():
        raw_graph.declare_node(
            node,
            _format_list_attributes(tags=sorted(room.tags), keys=key_names_by_room.get(room, ()))
            | convert_to_attributes(room.properties),
        )
    lock_names = {road: lock.name for lock in level.locks for road in level.list_roads(lock.doors)}
    passage_names = (f"passage {number}" for number in range(1, len(nodes) + len(level.roads) + 1))
    for source, target, edge in level.graph.edges(data=True):
        for index, attributes in enumerate(
            _iterate_edge_attributes(lock_names, edge["roads"], nodes)
        ):
            ends = nodes[source], nodes[target]
            # The graph has no parallel edges, so route each further road through a new room.
            if index:
                passage = next(name for name in passage_names if name not in raw_graph.nodes)
                raw_graph.declare_node(passage, {"tags": CORRIDOR_TAG})
                ends = ends[::-1] if attributes.get("one_way") == ends[0] else ends
                raw_graph.add_edge(
                    passage, ends[1], {"one_way": ends[1]} if "one_way" in attributes else {}
                )
                if "one_way" in attributes:
                    attributes = attributes | {"one_way": passage}
                ends = ends[0], passage
            raw_graph.add_edge(*ends, attributes)
    return raw_graph


def _iterate_edge_attributes(
    lock_names: Mapping[Road, str], roads: Sequence[Road], nodes: Mapping[Room, str]
) -> Iterator[Attributes]:
    """Yield the edge attributes of each of `roads`, skipping duplicates."""
    seen_attributes = []
    for road in roads:
        attributes = _format_list_attributes(lock=[lock_names[road]] if road in lock_names else [])
        attributes |= {"one_way": nodes[road.rooms[1]]} if road.one_way else {}
        attributes |= (
            {"secret": True} if any(door.kind == DoorKind.SECRET for door in road.doors) else {}
        )
        attributes |= convert_to_attributes(road.properties)
        if attributes not in seen_attributes:
            seen_attributes.append(attributes)
            yield attributes


def _format_list_attributes(**lists: Sequence[str]) -> Attributes:
    """Format each non-empty list as comma-separated names, or as a Python list if ambiguous."""
    return {
        attribute: ", ".join(names) if all(map(_is_safe_list_item, names)) else _format_list(names)
        for attribute, names in lists.items()
        if names
    }


def _is_safe_list_item(name: str) -> bool:
    return (
        bool(re.fullmatch(r"[^,\[({][^,]*", name))
        and name == escape_control_characters(name).strip()
        and name.lower() != "false"
    )


def _format_list(names: Sequence[str]) -> str:
    """Return `names` as a Python list. `repr` would also escape Unicode spaces and joiners."""
    items = (escape_control_characters(re.sub(r"['\\]", r"\\\g<0>", name)) for name in names)
    return "[" + ", ".join(f"'{item}'" for item in items) + "]"


def _assign_node_names(rooms: Sequence[Room]) -> dict[Room, str]:
    """Return a unique node name for each of `rooms`, with control characters escaped.

    An unnamed room is named after its 1-based index.
    """
    names: dict[Room, str] = {}
    used_names: set[str] = set()
    for number, room in sorted(
        enumerate(rooms, 1), key=lambda entry: not isinstance(entry[1].name, str)
    ):
        text = "" if room.name is None else str(room.name)
        name = escape_control_characters(text).strip(" ")
        name = name if name.strip() else f"room {number}"
        while name in used_names:
            name += f" ({number})"
        used_names.add(name)
        names[room] = name
    return {room: names[room] for room in rooms}


def _validate_spent_keys(level: Level) -> None:
    """Raise PlanError if the spent keys of `level` cannot be represented in a graph file."""
    variant_counts = Counter(name for name, _ in {(key.name, key.spent) for key in level.keys})
    spent_names = {key.name for key in level.keys if key.spent}
    for name in sorted(spent_names):
        if variant_counts[name] > 1:
            raise PlanError(
                f"a graph cannot represent keys named {format_value(name)} of which only some are "
                "spent: save as .json"
            )
    for lock in level.locks:
        if lock.name in spent_names and len(level.list_roads(lock.doors)) > 1:
            raise PlanError(
                f"a graph cannot represent a spent key {format_value(lock.name)} that "
                "opens several roads: save as .json"
            )
