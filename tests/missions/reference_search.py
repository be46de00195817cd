"""An exhaustive search of every state of a mission graph, under the manual's rules of play."""

from collections import Counter
from typing import NamedTuple

import attrs
import networkx as nx
from hypothesis import strategies as st

from planner.missions.mission_graph import MissionGraph, MissionKey, create_road_edges

LOCK_NAMES = st.sampled_from("abcs")
SINGLE_USE_KEY = MissionKey("s", spent=True)


class ReferenceState(NamedTuple):
    node: int
    collected_nodes: frozenset[int]
    opened_locks: frozenset[int]


@st.composite
def mission_graphs(draw):
    node_count = draw(st.integers(1, 9))
    nodes = st.integers(0, node_count - 1)
    pairs = [(draw(st.integers(0, target - 1)), target) for target in range(1, node_count)]
    extra_pairs = draw(st.lists(st.tuples(nodes, nodes), max_size=5))
    pairs += [(source, target) for source, target in extra_pairs if source != target]
    lock_names = draw(st.lists(LOCK_NAMES, min_size=1, max_size=6))
    lock_indices = st.none() | st.integers(0, len(lock_names) - 1)
    one_way_flags = st.sampled_from(draw(st.sampled_from([[False], [False, False, True]])))
    edges = [
        edge
        for index, pair in enumerate(pairs)
        for edge in create_road_edges(index, *pair, draw(lock_indices), draw(one_way_flags))
    ]
    reusable_keys = [MissionKey(name, spent=False) for name in "abc"]
    keys = st.sampled_from([SINGLE_USE_KEY] * 4 + [MissionKey("c", spent=True), *reusable_keys])
    keys_by_node = draw(st.dictionaries(nodes, st.lists(keys, min_size=1, max_size=2), max_size=6))
    return MissionGraph(
        node_count=node_count,
        start=0,
        exit=draw(st.just(node_count - 1) | nodes),
        edges=edges,
        lock_names=lock_names,
        keys=keys_by_node,
    )


def traverse_edge(mission, state, edge):
    """Return the state after `edge` under the manual's rules, or None if it stays locked."""
    opened_locks = state.opened_locks
    if edge.lock_index is not None and edge.lock_index not in opened_locks:
        name = mission.lock_names[edge.lock_index]
        key_counts = Counter(key for node in state.collected_nodes for key in mission.keys[node])
        if not key_counts[MissionKey(name, spent=False)]:
            spent_count = sum(mission.lock_names[index] == name for index in opened_locks)
            if key_counts[MissionKey(name, spent=True)] <= spent_count:
                return None
            opened_locks |= {edge.lock_index}
    collected_nodes = state.collected_nodes | ({edge.target} & mission.keys.keys())
    return ReferenceState(edge.target, collected_nodes, opened_locks)


def enumerate_states(mission):
    """Return the initial state, all reachable states, and those from which a play can win."""
    collected_nodes = frozenset({mission.start} & mission.keys.keys())
    initial_state = ReferenceState(mission.start, collected_nodes, opened_locks=frozenset())
    graph, stack = nx.DiGraph(), [initial_state]
    graph.add_nodes_from([initial_state, "won"])
    while stack:
        state = stack.pop()
        if state.node == mission.exit:
            graph.add_edge(state, "won")
            continue
        for edge in mission.edges:
            if edge.source == state.node and (next_state := traverse_edge(mission, state, edge)):
                if next_state not in graph:
                    stack.append(next_state)
                graph.add_edge(state, next_state)
    return initial_state, set(graph) - {"won"}, nx.ancestors(graph, "won")


def find_entered_nodes(mission, **changes):
    """Return the nodes that some play of `mission`, with `changes`, enters if no exit ends it."""
    _, states, _ = enumerate_states(attrs.evolve(mission, exit=-1, **changes))
    return {state.node for state in states}


def create_star_mission(leaf_count, center_key_count, key_leaf_count):
    """Return a star of locked leaves. The first `key_leaf_count` have a key; the exit is last."""
    edges = [
        edge
        for index in range(leaf_count)
        for edge in create_road_edges(index, 0, index + 1, lock_index=index, one_way=False)
    ]
    keys = {0: [SINGLE_USE_KEY] * center_key_count}
    keys |= {index + 1: [SINGLE_USE_KEY] for index in range(key_leaf_count)}
    return MissionGraph(
        node_count=leaf_count + 1,
        start=0,
        exit=leaf_count,
        edges=edges,
        lock_names=["s"] * leaf_count,
        keys=keys,
    )
