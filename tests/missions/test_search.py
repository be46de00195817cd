"""Compare the solver with an exhaustive search of the state space."""

import pytest
from hypothesis import given, settings

from planner import PlanError
from planner.missions.mission_graph import MissionGraph, MissionKey, create_road_edges
from planner.missions.solver import solve_mission
from tests.missions.reference_search import (
    create_star_mission,
    enumerate_states,
    mission_graphs,
    traverse_edge,
)


@settings(max_examples=max(settings().max_examples, 600))
@given(mission_graphs())
def test_solution_matches_exhaustive_search(mission):
    initial_state, states, winnable_states = enumerate_states(mission)

    def simulate_play(play):
        state = initial_state
        for edge in play:
            assert edge.source == state.node != mission.exit
            state = traverse_edge(mission, state, edge)
        return state

    solution = solve_mission(mission)
    assert (solution.winning_play is not None) == (initial_state in winnable_states)
    assert (solution.losing_play is None) == (states == winnable_states)
    if solution.winning_play is not None:
        assert simulate_play(solution.winning_play).node == mission.exit
    if solution.losing_play is not None:
        assert simulate_play(solution.losing_play) in states - winnable_states


def test_sufficient_keys_and_empty_dead_ends_stay_within_state_limit():
    mission = create_star_mission(leaf_count=60, center_key_count=60, key_leaf_count=59)
    assert solve_mission(mission).losing_play is None
    mission = create_star_mission(leaf_count=60, center_key_count=30, key_leaf_count=0)
    assert len(solve_mission(mission).losing_play) == 59


def test_keys_not_needed_after_drop_stay_within_state_limit():
    edges = []
    for index in range(40):
        edges += create_road_edges(index, 0, index + 1, lock_index=None, one_way=False)
    for index in range(40):
        edges += create_road_edges(40 + index, 0, 41 + index, lock_index=index, one_way=False)
    edges += create_road_edges(80, 0, 81, lock_index=None, one_way=True)
    mission = MissionGraph(
        node_count=82,
        start=0,
        exit=80,
        edges=edges,
        lock_names=[str(index) for index in range(40)],
        keys={index + 1: [MissionKey(str(index), spent=False)] for index in range(40)},
    )
    solution = solve_mission(mission)
    assert len(solution.winning_play) == 3
    assert len(solution.losing_play) == 1


def test_exceeding_state_limit_raises(monkeypatch):
    monkeypatch.setattr("planner.missions.search.MAX_STATES", 500)
    with pytest.raises(PlanError, match="more than 500 states"):
        solve_mission(create_star_mission(leaf_count=40, center_key_count=1, key_leaf_count=30))
