"""Expand a path of search states into a play: a list of edges from room to room."""

from collections import deque
from collections.abc import Set

from planner.missions.inventory import InventoryRules, is_passable
from planner.missions.mission_graph import MissionEdge, MissionGraph
from planner.missions.search import PlayState


def reconstruct_play(
    mission: MissionGraph, contracted: MissionGraph, final_state: PlayState
) -> list[MissionEdge]:
    """Return the edges of `mission` that lead to `final_state`, a state of `contracted`."""
    recorder = _PlayRecorder(mission)
    original_edges = {(edge.road_index, edge.is_reversed): edge for edge in mission.edges}
    # Contraction never merges a node that has keys.
    original_key_nodes = dict(zip(contracted.keys, mission.useful_keys))
    states = final_state.list_path_states()
    detours = _list_key_detours(contracted, states)
    for state, key_edges, next_state in zip(states, detours, [*states[1:], None]):
        avoided_nodes = None
        if state.missable_key_nodes is not None:
            avoided_nodes = {original_key_nodes[node] for node in state.missable_key_nodes}
        for edge in key_edges:
            key_node = original_edges[edge.road_index, edge.is_reversed].target
            recorder.fetch_keys(key_node, avoided_nodes)
        if next_state and next_state.move:
            move = original_edges[next_state.move.road_index, next_state.move.is_reversed]
            recorder.move_to_node(move.source, avoided_nodes)
            recorder.traverse_edge(move)
    if contracted.exit in final_state.entry_edges:
        recorder.move_to_node(mission.exit)
    return recorder.play


def _list_key_detours(mission: MissionGraph, states: list[PlayState]) -> list[list[MissionEdge]]:
    """Return, for each of `states`, the edges into the nodes whose keys are needed later."""
    required_key_names: set[str] = set()

    def require_keys_on_path(state: PlayState, node: int, visited: set[int]) -> None:
        while node not in visited and (edge := state.entry_edges.get(node)):
            visited.add(node)
            if edge.lock_index is not None:
                required_key_names.add(mission.lock_names[edge.lock_index])
            node = edge.source

    detours = []
    goal = mission.exit
    for state in reversed(states):
        visited: set[int] = set()
        require_keys_on_path(state, goal, visited)
        key_edges = []
        for node in reversed(state.collected_nodes):
            edge = state.entry_edges[node]
            if edge and any(key.name in required_key_names for key in mission.keys[node]):
                key_edges.append(edge)
                require_keys_on_path(state, node, visited)
        detours.append(key_edges[::-1])
        if state.move:
            goal = state.move.source
            if state.move.lock_index is not None:
                required_key_names.add(mission.lock_names[state.move.lock_index])
    return detours[::-1]


class _PlayRecorder:
    """Moves a player along shortest paths, and records the edges in `play`."""

    def __init__(self, mission: MissionGraph) -> None:
        self._mission = mission
        self._rules = InventoryRules(mission)
        self._node = mission.start
        self._inventory = self._rules.collect_keys(self._rules.empty_inventory, mission.start)
        self.play: list[MissionEdge] = []

    def fetch_keys(self, node: int, avoided_nodes: Set[int] | None) -> None:
        """Move to `node`, unless its keys are already collected."""
        if self._rules.has_uncollected_keys(self._inventory, node):
            self.move_to_node(node, avoided_nodes)

    def move_to_node(self, goal: int, avoided_nodes: Set[int] | None = None) -> None:
        """Move to `goal` if it is reachable.

        Unless `avoided_nodes` is None, take no drop and collect no key from those nodes.
        """
        entry_edges: dict[int, MissionEdge | None] = {self._node: None}
        queue = deque([self._node])
        while queue and goal not in entry_edges:
            for edge in self._mission.outgoing_edges[queue.popleft()]:
                if edge.target in entry_edges or not is_passable(self._inventory, edge):
                    continue
                if avoided_nodes is None or not self._is_irreversible(edge, avoided_nodes):
                    entry_edges[edge.target] = edge
                    queue.append(edge.target)
        reversed_path = []
        node = goal
        while entry_edge := entry_edges.get(node):
            reversed_path.append(entry_edge)
            node = entry_edge.source
        for edge in reversed(reversed_path):
            self.traverse_edge(edge)

    def traverse_edge(self, edge: MissionEdge) -> None:
        """Move along `edge`, and append it to `play`."""
        inventory = self._rules.traverse_edge(self._inventory, edge)
        assert inventory is not None
        self._inventory, self._node = inventory, edge.target
        self.play.append(edge)

    def _is_irreversible(self, edge: MissionEdge, key_nodes: Set[int]) -> bool:
        """Return whether `edge` is a drop, or would collect keys from one of `key_nodes`."""
        return edge.one_way or (
            edge.target in key_nodes
            and self._rules.has_uncollected_keys(self._inventory, edge.target)
        )
