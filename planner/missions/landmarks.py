"""Landmark analysis: the locks that every play has unlocked at a node, and the unsafe drops."""

from collections import deque

import networkx as nx

from planner.missions.inventory import InventoryRules
from planner.missions.mission_graph import MissionEdge, MissionGraph


class Landmarks:
    """For each reachable node, the locks whose reusable key every play has used before it.

    Uses Zhu and Givan's label propagation: a node's label is the intersection of the labels of
    its incoming edges.
    """

    def __init__(self, mission: MissionGraph, rules: InventoryRules) -> None:
        self._mission = mission
        #: A bitmask of locks for each reachable node.
        self.labels = {mission.start: 0}
        # The label of holding a key, by the key's name.
        self._key_labels: dict[str, int] = {}
        edges_by_lock_name: dict[str, list[MissionEdge]] = {}
        for edges in mission.outgoing_edges:
            for edge in edges:
                if edge.lock_index is not None:
                    lock_name = mission.lock_names[edge.lock_index]
                    edges_by_lock_name.setdefault(lock_name, []).append(edge)

        queue = deque([mission.start])
        while queue:
            node = queue.popleft()
            edges = list(mission.outgoing_edges[node])
            for name, _ in mission.useful_keys.get(node, ()) if node != mission.exit else ():
                key_locks = 0 if name in rules.count_index_by_name else rules.locks_by_name[name]
                if _intersect_label(self._key_labels, name, self.labels[node] | key_locks):
                    edges += edges_by_lock_name.get(name, ())
            for edge in edges:
                label = self.compute_edge_label(edge)
                if label is not None and _intersect_label(self.labels, edge.target, label):
                    queue.append(edge.target)

    def compute_edge_label(self, edge: MissionEdge) -> int | None:
        """Return the label after traversing `edge`, or None if no play can traverse it."""
        source_label = self.labels.get(edge.source)
        if source_label is None or edge.lock_index is None:
            return source_label
        key_label = self._key_labels.get(self._mission.lock_names[edge.lock_index])
        return None if key_label is None else source_label | key_label


def _intersect_label[K](labels: dict[K, int], key: K, label: int) -> bool:
    """Intersect `labels[key]` with `label`, or initialize it. Return whether it changed."""
    previous_label = labels.get(key)
    labels[key] = label if previous_label is None else label & previous_label
    return labels[key] != previous_label


class DropRisks:
    """The nodes affected by unsafe drops: those that may not lead back, nor on to the exit.

    With `best_plays_only`, the search need not include plays that skip a key, so no key is
    missable and only unsafe drops are separate moves.
    """

    def __init__(
        self, mission: MissionGraph, landmarks: Landmarks, *, best_plays_only: bool = False
    ) -> None:
        unsafe_drops = [
            edge
            for edges in mission.outgoing_edges
            for edge in edges
            if edge.one_way
            and (label := landmarks.compute_edge_label(edge)) is not None
            and not _is_safe_drop(edge, label, mission)
        ]
        #: The drops that end a state in `upstream_nodes`.
        self.separate_drops = set(
            unsafe_drops if best_plays_only else (edge for edge in mission.edges if edge.one_way)
        )
        graph: nx.DiGraph[int] = nx.DiGraph()
        if unsafe_drops:
            graph.add_edges_from(
                (edge.source, edge.target) for edges in mission.outgoing_edges for edge in edges
            )
        #: The nodes from which an unsafe drop is reachable.
        self.upstream_nodes = _find_reachable_nodes(
            graph.reverse(copy=False), [drop.source for drop in unsafe_drops]
        )
        downstream_nodes = _find_reachable_nodes(graph, [drop.target for drop in unsafe_drops])
        downstream_lock_names = {
            mission.lock_names[edge.lock_index]
            for node in downstream_nodes
            for edge in mission.outgoing_edges[node]
            if edge.lock_index is not None
        }
        #: The nodes with a key that may be needed after an unsafe drop.
        self.missable_key_nodes = {
            node
            for node, keys in mission.keys.items()
            if not best_plays_only and any(key.name in downstream_lock_names for key in keys)
        }


def _find_reachable_nodes(graph: nx.DiGraph[int], sources: list[int]) -> set[int]:
    return {node for layer in nx.bfs_layers(graph, sources) for node in layer}


def _is_safe_drop(drop: MissionEdge, passable_locks: int, mission: MissionGraph) -> bool:
    """Return whether `passable_locks` suffice to reach the exit or `drop.source` after `drop`."""
    visited, queue = {drop.target}, deque([drop.target])
    while queue:
        node = queue.popleft()
        if node in (drop.source, mission.exit):
            return True
        for edge in mission.outgoing_edges[node]:
            if edge.target not in visited and (
                edge.lock_index is None or passable_locks >> edge.lock_index & 1
            ):
                visited.add(edge.target)
                queue.append(edge.target)
    return False
