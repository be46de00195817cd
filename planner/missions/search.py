"""Breadth-first search of a mission graph's state space.

Only two moves are irreversible: spending a key, and taking an unsafe drop. When no unsafe drop is
reachable, collecting every reachable key first is never worse, so all nodes that are reachable
without spending a key form one state. While one is reachable, skipping a key can lose the game,
so collecting a key that may be needed after the drop is a separate move.
"""

from collections import deque
from collections.abc import Hashable, Iterator, Set

import attrs

from planner.errors import PlanError
from planner.missions.inventory import Inventory, InventoryRules, is_passable
from planner.missions.landmarks import DropRisks, Landmarks
from planner.missions.mission_graph import MissionEdge, MissionGraph

MAX_STATES = 25_000


@attrs.define(eq=False)
class PlayState:
    """An inventory, and the nodes that are reachable with it without an irreversible move."""

    #: The previous state, and the move from it. Both are None in the initial state.
    parent: PlayState | None
    move: MissionEdge | None
    inventory: Inventory
    #: The edge by which each node was first reached. None for the node where the state begins.
    entry_edges: dict[int, MissionEdge | None]
    #: The nodes whose keys were collected within this state, in order.
    collected_nodes: list[int]
    #: The nodes whose keys only a move collects. None if no unsafe drop is reachable.
    missable_key_nodes: Set[int] | None
    #: The states with a move to this one.
    predecessors: list[PlayState] = attrs.Factory(list)

    def list_path_states(self) -> list[PlayState]:
        """Return the states from the initial state to this one."""
        states = [self]
        while parent := states[-1].parent:
            states.append(parent)
        return states[::-1]


@attrs.frozen
class StateSearchResult:
    """The result of `search_states`."""

    #: The nearest state that reaches the exit, if any.
    winning_state: PlayState | None
    #: The nearest state from which no winning state is reachable, if any.
    losing_state: PlayState | None
    #: The nodes that at least one play reaches.
    reached_nodes: set[int]


def search_states(mission: MissionGraph) -> StateSearchResult:
    """Visit every reachable state of `mission`, which must be contracted.

    Raises PlanError if there are more than `MAX_STATES`.
    """
    rules = InventoryRules(mission)
    landmarks = Landmarks(mission, rules)
    state_space = _StateSpace(mission, rules, DropRisks(mission, landmarks))
    initial_inventory = rules.collect_keys(rules.empty_inventory, mission.start)
    initial_state = state_space.create_state(parent=None, move=None, inventory=initial_inventory)
    if mission.exit not in landmarks.labels:  # Unreachable even if every key were reusable.
        return StateSearchResult(
            winning_state=None, losing_state=initial_state, reached_nodes=set(landmarks.labels)
        )
    states = {state_space.compute_signature(initial_state): initial_state}
    queue = deque([initial_state])
    winning_states = []
    while queue:
        state = queue.popleft()
        if mission.exit in state.entry_edges:
            winning_states.append(state)
            continue
        for edge, inventory in state_space.iterate_moves(state):
            successor = state_space.create_state(state, edge, inventory)
            canonical = states.setdefault(state_space.compute_signature(successor), successor)
            canonical.predecessors.append(state)
            if canonical is successor:
                queue.append(successor)
        _validate_state_count(len(states))
    winnable_states, stack = set(winning_states), list(winning_states)
    while stack:
        unvisited = set(stack.pop().predecessors) - winnable_states
        winnable_states |= unvisited
        stack += unvisited
    losing_states = (state for state in states.values() if state not in winnable_states)
    return StateSearchResult(
        winning_state=next(iter(winning_states), None),
        losing_state=next(losing_states, None),
        reached_nodes={node for state in states.values() for node in state.entry_edges},
    )


def search_reachable_nodes(mission: MissionGraph) -> set[int]:
    """Return the nodes that at least one play enters.

    `mission` must be contracted, and no edge may lead to its exit. The search is depth-first, and
    ends once it has entered every node that the landmarks allow, which is usually on its first
    play. Raises PlanError if it needs more than `MAX_STATES`.
    """
    rules = InventoryRules(mission)
    landmarks = Landmarks(mission, rules)
    state_space = _StateSpace(mission, rules, DropRisks(mission, landmarks, best_plays_only=True))
    initial_inventory = rules.collect_keys(rules.empty_inventory, mission.start)
    stack = [state_space.create_state(parent=None, move=None, inventory=initial_inventory)]
    signatures = {state_space.compute_signature(stack[0])}
    reached_nodes = set(stack[0].entry_edges)
    while stack and len(reached_nodes) < len(landmarks.labels):
        state = stack.pop()
        for edge, inventory in state_space.iterate_moves(state):
            successor = state_space.create_state(state, edge, inventory)
            # States with equal signatures may differ in the dead ends that they have entered.
            reached_nodes.update(successor.entry_edges)
            if (signature := state_space.compute_signature(successor)) not in signatures:
                signatures.add(signature)
                stack.append(successor)
        _validate_state_count(len(signatures))
    return reached_nodes


def _validate_state_count(state_count: int) -> None:
    if state_count > MAX_STATES:
        raise PlanError(
            f"the mission has more than {MAX_STATES} states, which is the solver's limit: use "
            "fewer spent keys, or give each drop a return route that needs no further key"
        )


class _StateSpace:
    """Creates the states of a mission graph, and identifies equivalent ones."""

    def __init__(self, mission: MissionGraph, rules: InventoryRules, risks: DropRisks) -> None:
        self._mission = mission
        self._rules = rules
        self._risks = risks
        self._outer_locks_by_nodes: dict[frozenset[int], int] = {}
        in_degrees = [0] * mission.node_count
        for edge in mission.edges:
            in_degrees[edge.target] += 1
        # Dead ends without keys are interchangeable: only the keys spent on them matter.
        self._empty_dead_ends = {
            node
            for node, edges in enumerate(mission.outgoing_edges)
            if len(edges) == 1 == in_degrees[node]
            and not edges[0].one_way
            and node not in (mission.start, mission.exit, *mission.keys)
        }

    def create_state(
        self, parent: PlayState | None, move: MissionEdge | None, inventory: Inventory
    ) -> PlayState:
        """Return the state after `move` from `parent`, given the `inventory` after that move."""
        mission, rules, risks = self._mission, self._rules, self._risks
        node = move.target if move else mission.start
        missable_key_nodes = risks.missable_key_nodes if node in risks.upstream_nodes else None
        state = PlayState(
            parent,
            move,
            inventory,
            entry_edges={node: None},
            collected_nodes=[],
            missable_key_nodes=missable_key_nodes,
        )
        queue = deque(mission.outgoing_edges[node])
        locked_edges: list[MissionEdge] = []
        while queue:
            edge = queue.popleft()
            if edge.target in state.entry_edges:
                continue
            if not is_passable(state.inventory, edge):
                locked_edges.append(edge)
                continue
            has_keys = rules.has_uncollected_keys(state.inventory, edge.target)
            if missable_key_nodes is not None and (
                (edge.one_way and edge in risks.separate_drops)
                or edge.target == mission.exit
                or (has_keys and edge.target in missable_key_nodes)
            ):
                continue
            state.entry_edges[edge.target] = edge
            if edge.target == mission.exit:
                break
            queue += mission.outgoing_edges[edge.target]
            if has_keys:
                state.collected_nodes.append(edge.target)
                state.inventory = inventory = rules.collect_keys(state.inventory, edge.target)
                queue += [edge for edge in locked_edges if is_passable(inventory, edge)]
                locked_edges = [edge for edge in locked_edges if not is_passable(inventory, edge)]
        return state

    def iterate_moves(self, state: PlayState) -> Iterator[tuple[MissionEdge, Inventory]]:
        """Yield each edge that changes `state`, with the inventory after it."""
        for node in state.entry_edges:
            for edge in self._mission.outgoing_edges[node]:
                if edge.target in state.entry_edges and is_passable(state.inventory, edge):
                    continue
                if inventory := self._rules.traverse_edge(state.inventory, edge):
                    yield edge, inventory

    def compute_signature(self, state: PlayState) -> Hashable:
        """Return a value that is equal only for states with equivalent continuations."""
        inventory, mission = state.inventory, self._mission
        if state.missable_key_nodes is not None:
            return frozenset(state.entry_edges), inventory
        if mission.exit in state.entry_edges:
            return None
        # Among the locks between reached nodes, only the number opened matters.
        nodes = frozenset(state.entry_edges.keys() - self._empty_dead_ends)
        if nodes not in self._outer_locks_by_nodes:
            self._outer_locks_by_nodes[nodes] = self._compute_outer_locks(nodes)
        passable_outer_locks = inventory.passable_locks & self._outer_locks_by_nodes[nodes]
        return nodes, inventory.collected_nodes, inventory.key_counts, passable_outer_locks

    def _compute_outer_locks(self, nodes: frozenset[int]) -> int:
        """Return the bitmask of locks with an edge outside `nodes` and their empty dead ends."""
        inner_nodes = nodes | self._empty_dead_ends
        outer_locks = 0
        for edge in self._mission.edges:
            if edge.lock_index is not None and not (
                edge.source in inner_nodes
                and edge.target in inner_nodes
                and (edge.source in nodes or edge.target in nodes)
            ):
                outer_locks |= 1 << edge.lock_index
        return outer_locks
