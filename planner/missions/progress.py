"""The mission that remains in the middle of a game."""

import math
from collections import Counter
from collections.abc import Sequence, Set

import attrs
import networkx as nx

from planner.missions.mission_graph import MissionGraph, MissionKey


@attrs.frozen
class Progress:
    """The state of a game, in the nodes and lock indices of its mission graph."""

    #: The node that the player is in.
    node: int
    held_keys: Sequence[MissionKey]
    #: The held keys whose origin is known, as (node, key) pairs.
    key_origins: Sequence[tuple[int, MissionKey]]
    opened_locks: Set[int]
    #: The nodes whose keys have been collected. None if they must be inferred.
    visited_nodes: Set[int] | None


def resume_mission(mission: MissionGraph, progress: Progress) -> MissionGraph:
    """Return `mission` from `progress` onwards, without its opened locks and collected keys."""
    reusable_names = {key.name for key in progress.held_keys if not key.spent}
    keys = {
        node: [key for key in node_keys if key.name not in reusable_names]
        for node, node_keys in mission.keys.items()
    }
    for node, key in progress.key_origins:
        if key in keys.get(node, ()):
            keys[node].remove(key)
    if progress.visited_nodes is None:
        _remove_inferred_keys(keys, mission, progress)
    else:
        for node in (progress.node, *progress.visited_nodes):
            keys.pop(node, None)
    edges = [
        edge._replace(lock_index=None) if edge.lock_index in progress.opened_locks else edge
        for edge in mission.edges
    ]
    # An opened lock keeps its index, but must not count among those that need a key of its name.
    lock_names = [
        "" if index in progress.opened_locks else name
        for index, name in enumerate(mission.lock_names)
    ]
    return attrs.evolve(
        mission,
        start=progress.node,
        edges=edges,
        lock_names=lock_names,
        keys=keys,
        held_keys=progress.held_keys,
    )


def _remove_inferred_keys(
    keys: dict[int, list[MissionKey]], mission: MissionGraph, progress: Progress
) -> None:
    """Remove from `keys` a spent key for each held one of unknown origin and each opened lock."""
    missing_counts = Counter(key.name for key in progress.held_keys if key.spent)
    missing_counts += Counter(mission.lock_names[index] for index in progress.opened_locks)
    missing_counts -= Counter(key.name for _, key in progress.key_origins if key.spent)
    if not missing_counts:
        return
    costs = _compute_access_costs(mission, progress) | {progress.node: -1}
    for node in sorted(keys, key=lambda node: (costs.get(node, math.inf), node)):
        for key in list(keys[node]):
            if key.spent and missing_counts[key.name]:
                missing_counts[key.name] -= 1
                keys[node].remove(key)


def _compute_access_costs(mission: MissionGraph, progress: Progress) -> dict[int, float]:
    """Return each node's cost from `mission.start`: closed locks first, then edges."""
    reusable_names = {key.name for key in progress.held_keys if not key.spent}
    graph: nx.MultiDiGraph[int] = nx.MultiDiGraph()
    graph.add_node(mission.start)
    for edge in mission.edges:
        is_open = (
            edge.lock_index is None
            or edge.lock_index in progress.opened_locks
            or mission.lock_names[edge.lock_index] in reusable_names
        )
        graph.add_edge(edge.source, edge.target, weight=1 if is_open else mission.node_count)
    return dict(nx.single_source_dijkstra_path_length(graph, mission.start))
