"""Compare reachability and resumed missions with an exhaustive search of the state space."""

from collections import Counter

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from planner import PlanError
from planner.missions.mission_graph import MissionGraph, MissionKey, create_road_edges
from planner.missions.progress import Progress, resume_mission
from planner.missions.reachability import Reachability
from planner.missions.solver import solve_mission
from tests.missions.reference_search import (
    SINGLE_USE_KEY,
    create_star_mission,
    enumerate_states,
    find_entered_nodes,
    mission_graphs,
    traverse_edge,
)

MANY_EXAMPLES = settings(max_examples=max(settings().max_examples, 400))


@seed(1)
@MANY_EXAMPLES
@given(mission_graphs())
def test_reachable_nodes_and_required_keys_match_exhaustive_search(mission):
    reachability, expected = Reachability(mission), find_entered_nodes(mission)
    assert set(filter(reachability.is_reachable, range(mission.node_count))) == expected
    nodes_without = {name: find_entered_nodes(mission.exclude_keys(name)) for name in "abcs"}
    for node in expected:
        expected_names = {name for name, nodes in nodes_without.items() if node not in nodes}
        assert reachability.find_required_keys(node) == expected_names


@seed(2)
@MANY_EXAMPLES
@given(mission_graphs())
def test_stages_match_exhaustive_search(mission):
    earlier_nodes = set()
    for stage in Reachability(mission).stages:
        keys = {node: keys for node, keys in mission.keys.items() if node in earlier_nodes}
        assert stage == sorted(find_entered_nodes(mission, keys=keys) - earlier_nodes) != []
        earlier_nodes.update(stage)
    assert earlier_nodes == find_entered_nodes(mission)


@seed(3)
@MANY_EXAMPLES
@given(mission_graphs(), st.data())
def test_resumed_mission_matches_exhaustive_search(mission, data):
    _, states, winnable_states = enumerate_states(mission)
    ordered_states = sorted(states, key=lambda state: (state.node, *map(sorted, state[1:])))
    state = data.draw(st.sampled_from(ordered_states))
    held_keys = Counter(key for node in state.collected_nodes for key in mission.keys[node])
    held_keys -= Counter(MissionKey(mission.lock_names[i], spent=True) for i in state.opened_locks)
    progress = Progress(
        node=state.node,
        held_keys=sorted(held_keys.elements()),
        key_origins=(),
        opened_locks=state.opened_locks,
        visited_nodes=state.collected_nodes,
    )
    later_states, stack = {state}, [state]
    while stack:
        current = stack.pop()
        successors = {
            traverse_edge(mission, current, edge) for edge in mission.outgoing_edges[current.node]
        }
        stack += successors - later_states - {None}
        later_states |= successors - {None}
    solution = solve_mission(resume_mission(mission, progress))
    assert (solution.winning_play is not None) == (state in winnable_states)
    assert (solution.losing_play is None) == (later_states <= winnable_states)


def test_opened_lock_does_not_count_towards_state_limit():
    mission = create_star_mission(leaf_count=60, center_key_count=60, key_leaf_count=0)
    progress = Progress(
        node=0, held_keys=[SINGLE_USE_KEY] * 59, key_origins=(), opened_locks={0}, visited_nodes={0}
    )
    assert len(solve_mission(resume_mission(mission, progress)).winning_play) == 1


def test_many_keys_before_unsafe_drop_stay_within_state_limit():
    edges = create_road_edges(0, 0, 41, lock_index=None, one_way=True)
    for index in range(40):
        edges += create_road_edges(1 + index, 0, 1 + index, lock_index=None, one_way=False)
        edges += create_road_edges(41 + index, 41 + index, 42 + index, index, one_way=False)
    names = [str(index) for index in range(40)]
    keys = {1 + index: [MissionKey(name, spent=False)] for index, name in enumerate(names)}
    mission = MissionGraph(node_count=82, start=0, exit=1, edges=edges, lock_names=names, keys=keys)
    assert Reachability(mission).find_required_keys(81) == set(names)


def test_exceeding_state_limit_raises(monkeypatch):
    monkeypatch.setattr("planner.missions.search.MAX_STATES", 5)
    mission = create_star_mission(leaf_count=10, center_key_count=1, key_leaf_count=8)
    with pytest.raises(PlanError, match="more than 5 states"):
        Reachability(mission).is_reachable(0)


def test_unsafe_drop_that_leads_back_to_start_is_explored():
    # The return from node 1 needs an optional key, and its state then contains the initial one.
    roads = [(0, 1, None, True), (1, 0, 0, True), (1, 2, None, True), (0, 3, None, False)]
    edges = [edge for index, road in enumerate(roads) for edge in create_road_edges(index, *road)]
    keys = {3: [MissionKey("a", spent=False)]}
    mission = MissionGraph(node_count=4, start=0, exit=2, edges=edges, lock_names=["a"], keys=keys)
    assert Reachability(mission).is_reachable(2)
