"""Solve a mission graph, and return the plays that demonstrate the result."""

import attrs

from planner.missions.mission_graph import MissionEdge, MissionGraph
from planner.missions.replay import reconstruct_play
from planner.missions.search import search_states


@attrs.frozen
class MissionSolution:
    """The result of `solve_mission`. A play is a list of consecutive edges from the start."""

    #: A play that reaches the exit, or None if there is none.
    winning_play: list[MissionEdge] | None
    #: A play after which the exit is unreachable, or None if there is none.
    losing_play: list[MissionEdge] | None
    #: The edges from a reachable node to an unreachable one. Empty if the mission can be won.
    blocked_edges: list[MissionEdge]


def solve_mission(mission: MissionGraph) -> MissionSolution:
    """Decide whether `mission` can be won, and whether it can be lost."""
    contracted = mission.contract_nodes()
    result = search_states(contracted)
    winning_play = losing_play = None
    blocked_edges = []
    if result.winning_state:
        winning_play = reconstruct_play(mission, contracted, result.winning_state)
    else:
        original_edges = {(edge.road_index, edge.is_reversed): edge for edge in mission.edges}
        blocked_edges = [
            original_edges[edge.road_index, edge.is_reversed]
            for edge in contracted.edges
            if edge.source in result.reached_nodes and edge.target not in result.reached_nodes
        ]
    if result.losing_state:
        losing_play = reconstruct_play(mission, contracted, result.losing_state)
    return MissionSolution(winning_play, losing_play, blocked_edges)
