"""Test whether a contact outside a road's chain creates a path that the room graph lacks."""

import itertools
from collections.abc import Collection, Iterable

import networkx as nx

from planner.checks.ownership_map import Contact, OwnershipMap
from planner.model import Level

type _Graph = nx.Graph[int]

# The proof is exponential in the roads between two rooms. Past this limit, it counts as failed.
_MAX_DOOR_CHOICES = 4096


def find_harmless_contacts(
    level: Level,
    ownership: OwnershipMap,
    contacts: Iterable[Contact],
    candidates: Collection[Contact],
) -> set[Contact]:
    """Return the `candidates` near which every path between two rooms passes a road's two doors."""
    graph: _Graph = nx.Graph(list(contacts))
    room_count = len(level.rooms)
    passages = graph.subgraph(node for node in graph if node > room_count)
    # For each drop's top door, the rooms from which it can be entered.
    drop_entry_rooms: dict[int, set[int]] = {}
    chains_by_door: dict[int, list[list[int]]] = {}
    for road, chain in zip(level.roads, ownership.chains):
        chains_by_door.setdefault(chain[1], []).append(chain)
        if road.one_way:
            drop_entry_rooms.setdefault(chain[1], set()).add(chain[0])
    for door, (room, door_label) in zip(level.unpaired_doors, ownership.unpaired_contacts):
        if door.drop:
            drop_entry_rooms[door_label] = {room} if door.drop == "out" else set()
    is_harmless: dict[int, bool] = {}
    for _, node in candidates:
        if node > room_count and node not in is_harmless:
            cluster = nx.node_connected_component(passages, node)
            chains = [chain for door in cluster for chain in chains_by_door.get(door, ())]
            is_harmless |= dict.fromkeys(
                cluster, _has_only_road_paths(graph, cluster, chains, drop_entry_rooms)
            )
    return {pair for pair in candidates if is_harmless.get(pair[1])}


def _has_only_road_paths(
    graph: _Graph, cluster: set[int], chains: list[list[int]], drop_entry_rooms: dict[int, set[int]]
) -> bool:
    """Return whether closing any one door of each road separates every two rooms at `cluster`."""
    for rooms in map(set, itertools.combinations(nx.node_boundary(graph, cluster), 2)):
        door_sets = [{chain[1], chain[-2]} for chain in chains if {chain[0], chain[-1]} == rooms]
        passable = {node for node in cluster if drop_entry_rooms.get(node, rooms) & rooms}
        for index, closed_doors in enumerate(itertools.product(*door_sets)):
            open_graph = graph.subgraph(passable.difference(closed_doors) | rooms)
            if index == _MAX_DOOR_CHOICES or nx.has_path(open_graph, *rooms):
                return False
    return True
