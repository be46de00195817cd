"""The solver's only input: nodes, edges, keys and locks, without geometry."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple, Self

import attrs
import networkx as nx

from planner.errors import PlanError
from planner.model import Level, Room


class MissionEdge(NamedTuple):
    """One direction of a road."""

    source: int
    target: int
    #: An index into `MissionGraph.lock_names`, or None if the road has no lock.
    lock_index: int | None
    one_way: bool
    #: The index of the level's road, or of the designer's edge.
    road_index: int
    #: Whether `source` is the second end of that road.
    is_reversed: bool


class MissionKey(NamedTuple):
    """A key without a cell."""

    name: str
    spent: bool


@attrs.frozen
class MissionGraph:
    """A directed graph with locks and keys. Its nodes are `range(node_count)`."""

    node_count: int
    start: int
    exit: int
    edges: Sequence[MissionEdge]
    #: The name of each lock, by lock index.
    lock_names: Sequence[str]
    #: The keys in each node.
    keys: Mapping[int, Sequence[MissionKey]]
    #: The keys that the player holds before entering `start`.
    held_keys: Sequence[MissionKey] = ()

    @classmethod
    def from_level(cls, level: Level) -> Self:
        """Return the mission graph whose nodes are the indices of `level.rooms`."""
        node_by_room = {room: index for index, room in enumerate(level.rooms)}
        locks_by_road: dict[int, set[int]] = {}
        for lock_index, lock in enumerate(level.locks):
            for road in level.list_roads(lock.doors):
                locks_by_road.setdefault(id(road), set()).add(lock_index)
        edges: list[MissionEdge] = []
        for road_index, road in enumerate(level.roads):
            lock_indices = locks_by_road.get(id(road), ())
            if len(lock_indices) > 1:
                raise PlanError(f"{road!r} has several locks, but may have one: remove the others")
            source, target = (node_by_room[room] for room in road.rooms)
            edges += create_road_edges(
                road_index, source, target, min(lock_indices, default=None), road.one_way
            )
        keys: dict[int, list[MissionKey]] = {}
        for key in level.keys:
            if not isinstance(room := level.at(key.cell), Room):
                raise PlanError(
                    f"{key!r} is in no room, but keys are collected on entering a room: move it to "
                    "a cell of a room"
                )
            keys.setdefault(node_by_room[room], []).append(MissionKey(key.name, key.spent))
        return cls(
            node_count=len(node_by_room),
            start=node_by_room[level.start],
            exit=node_by_room[level.exit],
            edges=edges,
            lock_names=[lock.name for lock in level.locks],
            keys=keys,
        )

    @cached_property
    def outgoing_edges(self) -> list[list[MissionEdge]]:
        """The edges out of each node. The exit has none, because reaching it ends the play."""
        edges_by_source: list[list[MissionEdge]] = [[] for _ in range(self.node_count)]
        for edge in self.edges:
            if edge.source != self.exit:
                edges_by_source[edge.source].append(edge)
        return edges_by_source

    @cached_property
    def useful_keys(self) -> dict[int, list[MissionKey]]:
        """`keys`, with `held_keys` in `start`, restricted to those whose name matches a lock."""
        lock_names = set(self.lock_names)
        keys_by_node = dict(self.keys)
        if self.held_keys:
            keys_by_node[self.start] = [*self.held_keys, *self.keys.get(self.start, ())]
        return {
            node: matching_keys
            for node, keys in keys_by_node.items()
            if (matching_keys := [key for key in keys if key.name in lock_names])
        }

    @cached_property
    def contracted_node_by_node(self) -> dict[int, int]:
        """The node of `contract_nodes()` that each node becomes."""
        separate_nodes = {self.exit, *self.useful_keys}
        contractible: nx.Graph[int] = nx.empty_graph(self.node_count)
        contractible.add_edges_from(
            (edge.source, edge.target)
            for edge in self.edges
            if edge.source < edge.target
            and edge.lock_index is None
            and not (edge.one_way or edge.source in separate_nodes or edge.target in separate_nodes)
        )
        components = nx.connected_components(contractible)
        return {node: index for index, component in enumerate(components) for node in component}

    def contract_nodes(self) -> MissionGraph:
        """Return an equivalent graph in which unlocked two-way edges are contracted.

        The exit and the nodes of `useful_keys` are never merged with another node.
        """
        labels = self.contracted_node_by_node
        # Keep one of each group of edges that contraction makes identical.
        unique_edges = {
            (labels[edge.source], labels[edge.target], edge.lock_index, edge.one_way): edge
            for edge in self.edges
            if labels[edge.source] != labels[edge.target] or edge.lock_index is not None
        }
        return MissionGraph(
            node_count=max(labels.values()) + 1,
            start=labels[self.start],
            exit=labels[self.exit],
            edges=[
                edge._replace(source=source, target=target)
                for (source, target, *_), edge in unique_edges.items()
            ],
            lock_names=self.lock_names,
            keys={labels[node]: keys for node, keys in self.useful_keys.items()},
        )

    def exclude_keys(self, name: str) -> MissionGraph:
        """Return a copy without the keys called `name`."""
        remaining_keys = {
            node: [key for key in keys if key.name != name] for node, keys in self.keys.items()
        }
        held_keys = [key for key in self.held_keys if key.name != name]
        return attrs.evolve(self, keys=remaining_keys, held_keys=held_keys)


def create_road_edges(
    road_index: int, source: int, target: int, lock_index: int | None, one_way: bool
) -> list[MissionEdge]:
    """Return the edge from `source` to `target`, and its reverse unless `one_way` is set."""
    forward = MissionEdge(source, target, lock_index, one_way, road_index, is_reversed=False)
    if one_way:
        return [forward]
    return [forward, MissionEdge(target, source, lock_index, one_way, road_index, is_reversed=True)]
