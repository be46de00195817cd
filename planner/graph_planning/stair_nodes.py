"""Choose the start and exit nodes, and check the roles against the graph."""

import itertools
from collections.abc import Iterator, Mapping, Sequence

import attrs
import networkx as nx

from planner.errors import PlanError
from planner.graph_layout.embedding import IndexGraph
from planner.missions.designer_graph import DesignerGraph
from planner.missions.formatting import format_solution
from planner.missions.solver import solve_mission
from planner.rooms.roles import Role
from planner.settings import Settings
from planner.validation import format_value

# How many nodes are tried as the start and as the exit, where a mission names none.
_MAX_START_COUNT, _MAX_EXIT_COUNT = 30, 8


def apply_roles(
    graph: DesignerGraph, index_graph: IndexGraph, roles: Mapping[str, Role]
) -> DesignerGraph:
    """Return `graph` with the stairs of each role's `at`. It must not contradict a role."""
    stairs = {"start": graph.start, "exit": graph.exit}
    for name, role in roles.items():
        label, nodes = f"roles[{format_value(name)}]", _list_tagged_nodes(graph, name)
        if not nodes:
            continue  # One set of roles can serve several graphs.
        # The default count of 1 cannot be distinguished from a given one.
        if role.count not in (1, len(nodes)):
            raise PlanError(
                f"{label} has count={role.count}, but {len(nodes)} nodes have that tag: omit count"
            )
        for node in nodes:
            if role.doors not in (None, len(index_graph[node])):
                raise PlanError(
                    f"{label} has doors={role.doors}, but room {format_value(graph.nodes[node])} "
                    f"has {len(index_graph[node])} edges: omit doors, or change the graph"
                )
        if role.at:
            if (stair_node := stairs[role.at]) is not None and stair_node not in nodes:
                raise PlanError(
                    f"{label} has at={role.at!r}, but the {role.at} is "
                    f"{format_value(graph.nodes[stair_node])}: keep one"
                )
            if stair_node is None:
                stairs[role.at] = min(nodes, key=lambda node: node in stairs.values())
    return attrs.evolve(graph, start=stairs["start"], exit=stairs["exit"])


def choose_stairs(
    graph: DesignerGraph, index_graph: IndexGraph, settings: Settings, must_be_fair: bool
) -> DesignerGraph:
    """Return `graph` with a start that the roles' depths allow, and stairs that make it fair.

    Stairs that nothing constrains stay None, so that the pipeline can put them far apart.
    """
    has_depths = any(role.depth for role in settings.roles.values())
    if not (must_be_fair or has_depths or settings.anchor):
        return graph
    has_role = [not settings.roles.keys().isdisjoint(tags) for tags in graph.tags]
    starts = (
        [graph.start]
        if graph.start is not None
        else _list_starts(graph, index_graph, has_role, settings)
    )
    starts = _filter_by_depth(starts, graph, index_graph, settings.roles)
    if not must_be_fair:
        return attrs.evolve(graph, start=starts[0])
    candidates = _iterate_candidates(graph, index_graph, starts[:_MAX_START_COUNT], has_role)
    first = next(candidates)
    for candidate in itertools.chain([first], candidates):
        if solve_mission(candidate.build_mission_graph()).losing_play is None:
            return candidate
    mission = first.build_mission_graph()
    advice = "give start and exit" if None in (graph.start, graph.exit) else "change the mission"
    raise PlanError(
        f"graph is not fair, as {format_solution(solve_mission(mission), mission, graph.nodes)}: "
        f"{advice}, or use fair=False"
    )


def _list_tagged_nodes(graph: DesignerGraph, tag: str) -> list[int]:
    return [node for node, tags in enumerate(graph.tags) if tag in tags]


def _list_starts(
    graph: DesignerGraph, index_graph: IndexGraph, has_role: Sequence[bool], settings: Settings
) -> list[int]:
    """Return the possible start nodes, those with a role last."""
    nodes = list(index_graph)
    if settings.anchor:
        # A peripheral node lets the rest of the drawing extend away from the border.
        nodes = list(nx.single_source_shortest_path_length(index_graph, graph.exit or 0))[::-1]
    return sorted([node for node in nodes if node != graph.exit] or nodes, key=has_role.__getitem__)


def _filter_by_depth(
    starts: list[int], graph: DesignerGraph, index_graph: IndexGraph, roles: Mapping[str, Role]
) -> list[int]:
    """Return those of `starts` from which each node of a role has its `depth`."""
    for name, role in roles.items():
        for node in _list_tagged_nodes(graph, name) if role.depth else ():
            assert role.depth
            depths = nx.single_source_shortest_path_length(index_graph, node)
            allowed = [start for start in starts if role.depth[0] <= depths[start] <= role.depth[1]]
            if not allowed:
                raise PlanError(
                    f"roles[{format_value(name)}] has depth={role.depth}, but room "
                    f"{format_value(graph.nodes[node])} is {depths[starts[0]]} roads from the "
                    f"start {format_value(graph.nodes[starts[0]])}: omit depth, or change the graph"
                )
            starts = allowed
    return starts


def _iterate_candidates(
    graph: DesignerGraph, index_graph: IndexGraph, starts: Sequence[int], has_role: Sequence[bool]
) -> Iterator[DesignerGraph]:
    """Yield `graph` with each of `starts`, and with the exits furthest from it."""
    for start in starts:
        furthest = list(nx.single_source_shortest_path_length(index_graph, start))[:0:-1]
        exits = sorted(furthest[:_MAX_EXIT_COUNT], key=has_role.__getitem__)
        for exit in exits if graph.exit is None else [graph.exit]:
            yield attrs.evolve(graph, start=start, exit=exit)
