"""`solve`: whether a level or a designer's graph can be won, and whether it can be lost."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence, Set
from functools import cached_property
from typing import Any, overload

import attrs
import networkx as nx

from planner.errors import PlanError
from planner.geometry.cells import iterate_bfs
from planner.missions.designer_graph import AnyGraph, DesignerGraph
from planner.missions.formatting import format_solution, format_unreachable_nodes
from planner.missions.mission_graph import MissionEdge, MissionGraph, MissionKey
from planner.missions.reachability import Reachability
from planner.missions.solver import solve_mission
from planner.model import Cell, Door, Level, Lock, Road, Room
from planner.queries.game_state import build_graph_mission, build_level_mission
from planner.queries.held_keys import HeldKeys
from planner.validation import format_value


@attrs.frozen
class Answer[NodeT]:
    """The result of `solve`. `str(answer)` describes it in one English sentence."""

    #: Whether at least one play reaches the exit.
    winnable: bool
    #: Whether the exit remains reachable after every play.
    fair: bool
    #: Consecutive rooms or nodes from the start to the exit. Empty if not `winnable`.
    walkthrough: tuple[NodeT, ...]
    #: The rooms or nodes of a play after which the exit is unreachable. None if `fair`.
    trap: tuple[NodeT, ...] | None
    _description: str = attrs.field(repr=False, eq=False)
    _mission: MissionGraph = attrs.field(repr=False, eq=False)
    # The room or graph node, and the name, of each node of `_mission`.
    _nodes: Sequence[NodeT] = attrs.field(repr=False, eq=False)
    _node_names: Sequence[Hashable] = attrs.field(repr=False, eq=False)
    _route: tuple[Level, Sequence[MissionEdge]] | None = attrs.field(
        default=None, repr=False, eq=False
    )

    @cached_property
    def steps(self) -> int | None:
        """The walkthrough's steps, with key detours. None for a graph, or if not `winnable`."""
        return _count_steps(*self._route, self._mission) if self._route else None

    @cached_property
    def unreachable_rooms(self) -> tuple[NodeT, ...]:
        """The rooms or nodes that no play enters, even by walking on through the exit."""
        return tuple(self._nodes[node] for node in self._unreachable_nodes)

    @cached_property
    def _unreachable_nodes(self) -> list[int]:
        reachability = Reachability(self._mission)
        return [node for node in range(len(self._nodes)) if not reachability.is_reachable(node)]

    def __str__(self) -> str:
        try:
            nodes = self._unreachable_nodes
        except PlanError as error:  # The rooms beyond the exit can exceed the solver's limit.
            return f"{self._description} (the unreachable rooms are unknown, as {error})"
        if not nodes:
            return self._description
        clause = format_unreachable_nodes(nodes, self._mission, self._node_names)
        return f"{self._description} ({clause})"


@overload
def solve(
    level: Level,
    /,
    *,
    start: Room | None = None,
    keys: HeldKeys = None,
    opened: Iterable[Lock | Door] | None = None,
    visited: Iterable[Room] | None = None,
) -> Answer[Room]: ...
@overload
def solve(
    graph: AnyGraph,
    /,
    *,
    start: Hashable = None,
    exit: Hashable = None,
    keys: HeldKeys = None,
    opened: Iterable[Hashable] | None = None,
    visited: Iterable[Hashable] | None = None,
) -> Answer[Any]: ...
def solve(
    mission: Level | AnyGraph,
    /,
    *,
    start: Hashable = None,
    exit: Hashable = None,
    keys: HeldKeys = None,
    opened: Iterable[Hashable] | None = None,
    visited: Iterable[Hashable] | None = None,
) -> Answer[Any]:
    """Decide exactly whether a level or a designer's graph can be won, and whether it can be lost.

    Args:
        mission: A level, or a designer's graph.
        start: The room or node that the player is in. Defaults to the mission's start.
        exit: For a graph, overrides its `exit` attribute.
        keys: The keys that the player holds, as names or `Key` objects.
        opened: The locks that are already open: locks or doors, or a graph's `(a, b)` edges.
        visited: The rooms or nodes whose keys are gone, as are those of `start`. If it is None,
            one spent key is gone for each in `keys` and each lock in `opened`: a `Key` itself,
            else one in `start`, else the nearest to the mission's start.

    >>> graph = nx.Graph(start="hall", exit="boss", spent="small")
    >>> graph.add_node("hall", keys="small")
    >>> graph.add_edges_from([("hall", "cellar"), ("hall", "boss")], lock="small")
    >>> answer = solve(graph)
    >>> answer.winnable, answer.fair, answer.trap
    (True, False, ('hall', 'cellar'))
    """
    nodes: Sequence[Hashable]
    node_names: Sequence[Hashable]
    if isinstance(mission, Level):
        if exit is not None:
            raise PlanError("a level has its own exit: omit the exit argument")
        mission_graph = build_level_mission(mission, start, keys, opened, visited)
        nodes, node_names = mission.rooms, [room.name for room in mission.rooms]
    elif isinstance(mission, nx.Graph):
        if any(isinstance(data.get("road"), Road) for _, _, data in mission.edges(data=True)):
            raise PlanError(
                "this is a level's graph, which has no locks or keys: pass the level itself, as "
                "in solve(level), or each of dungeon.floors"
            )
        designer_graph = DesignerGraph.from_networkx(mission, start, exit)
        mission_graph = build_graph_mission(designer_graph, keys, opened, visited)
        nodes = node_names = designer_graph.nodes
    else:
        raise PlanError(f"solve takes a Level or a networkx graph, not {format_value(mission)}")

    def list_visited_nodes(play: Sequence[MissionEdge]) -> tuple[Hashable, ...]:
        return nodes[mission_graph.start], *(nodes[edge.target] for edge in play)

    solution = solve_mission(mission_graph)
    winning_play, losing_play = solution.winning_play, solution.losing_play
    route = None
    if isinstance(mission, Level) and winning_play is not None:
        route = mission, winning_play
    return Answer(
        winnable=winning_play is not None,
        fair=losing_play is None,
        walkthrough=() if winning_play is None else list_visited_nodes(winning_play),
        trap=None if losing_play is None else list_visited_nodes(losing_play),
        description=format_solution(solution, mission_graph, node_names),
        mission=mission_graph,
        nodes=nodes,
        node_names=node_names,
        route=route,
    )


def _count_steps(level: Level, play: Sequence[MissionEdge], mission: MissionGraph) -> int:
    """Return the steps along `play` to the stairs down, via each key that one of its locks uses.

    They begin at the stairs up, or at the center of `mission.start` if that is another room.
    """
    used_key_names = {
        level.locks[edge.lock_index].name for edge in play if edge.lock_index is not None
    }
    key_cells_by_room: dict[object, list[Cell]] = {}
    remaining_keys = Counter[tuple[object, MissionKey]](
        (level.rooms[node], key) for node, keys in mission.keys.items() for key in keys
    )
    for key in level.keys:
        room, mission_key = level.at(key.cell), MissionKey(key.name, key.spent)
        if key.name in used_key_names and remaining_keys[room, mission_key]:
            remaining_keys[room, mission_key] -= 1
            key_cells_by_room.setdefault(room, []).append(key.cell)
    start_room = level.rooms[mission.start]
    position = level.stairs_up if start_room == level.start else start_room.center
    step_count = 0

    def move_to_nearest(goals: Set[Cell], allowed_cells: Set[Cell]) -> None:
        nonlocal position, step_count
        position, distance = next(
            (cell, distance)
            for cell, distance in iterate_bfs([position], allowed_cells)
            if cell in goals
        )
        step_count += distance

    entrance_cells: tuple[Cell, ...] = ()
    for edge in play:
        road = level.roads[edge.road_index]
        source_door, target_door = road.doors[::-1] if edge.is_reversed else road.doors
        allowed_cells = {
            *entrance_cells,
            *source_door.room.cells,
            *source_door.cells,
            *road.cells,
            *target_door.cells,
        }
        for key_cell in key_cells_by_room.pop(source_door.room, ()):
            move_to_nearest({key_cell}, allowed_cells)
        entrance_cells = target_door.cells
        move_to_nearest(set(entrance_cells), allowed_cells)
    exit_door_cells = {cell for door in level.doors_of(level.exit) for cell in door.cells}
    move_to_nearest({level.stairs_down}, {*level.exit.cells, *exit_door_cells})
    return step_count
