"""An order in which a player could visit the rooms. `add_locks` partitions it into zones."""

import itertools
from collections.abc import Sequence
from typing import Self

import attrs
import networkx as nx

from planner.errors import PlanError
from planner.missions.mission_graph import MissionGraph
from planner.missions.solver import solve_mission
from planner.model import DoorKind, Level, Road, Room
from planner.model.level import RoomGraph


@attrs.frozen
class VisitOrder:
    """Each room of the route to the exit, followed by the side rooms nearest to it.

    Side rooms are reached by unrestricted roads only. The exit is omitted. The cut at index `i`
    separates `rooms[:i]` from the remaining rooms.
    """

    rooms: list[Room]
    #: For each of `rooms`, its distance in roads from the route to the exit.
    branch_depths: list[int]
    #: A room behind a lock, a drop or a secret door has the index of the room that leads to it.
    index_by_room: dict[Room, int]
    #: For each index, including the exit's: whether every road across that cut can be locked.
    is_valid_cut: list[bool]

    @classmethod
    def from_level(cls, level: Level) -> Self:
        """Return the visit order of `level`. Raise PlanError if it cannot be won."""
        unrestricted_graph = _build_unrestricted_graph(level)
        exit_route = _find_exit_route(level, unrestricted_graph)
        # Each room of the route has a branch, which maps its rooms to their depths.
        branches = {room: {room: 0} for room in exit_route}
        branch_by_room = dict(branches)
        for parent, child in _list_bfs_edges(unrestricted_graph, exit_route, level.exit):
            branch = branch_by_room[child] = branch_by_room[parent]
            branch[child] = branch[parent] + 1
        depths = {room: depth for branch in branches.values() for room, depth in branch.items()}
        index_by_room = dict(zip(depths, itertools.count()))
        if unrestricted_graph is not level.graph:
            for parent, child in _list_bfs_edges(level.graph, list(depths), level.exit):
                index_by_room[child] = index_by_room[parent]
        # The exit and the rooms behind it come last.
        exit_index = len(depths)
        index_by_room = dict.fromkeys(level.rooms, exit_index) | index_by_room
        return cls(
            rooms=list(depths),
            branch_depths=list(depths.values()),
            index_by_room=index_by_room,
            is_valid_cut=_find_valid_cuts(level, index_by_room, exit_index),
        )


def is_unrestricted_road(level: Level, road: Road) -> bool:
    """Return whether `road` is two-way, and has no lock and no secret door."""
    return not road.one_way and not any(
        door.kind == DoorKind.SECRET or level.lock_of(door) for door in road.doors
    )


def _build_unrestricted_graph(level: Level) -> RoomGraph:
    """Return the graph of unrestricted roads. It is `level.graph` itself if all roads are."""
    has_secret_door = any(door.kind == DoorKind.SECRET for door in level.doors)
    if not (level.locks or level.is_directed or has_secret_door):
        return level.graph
    graph: RoomGraph = nx.empty_graph(level.rooms)
    graph.add_edges_from(road.rooms for road in level.roads if is_unrestricted_road(level, road))
    return graph


def _find_exit_route(level: Level, unrestricted_graph: RoomGraph) -> list[Room]:
    """Return the rooms before the exit: over `unrestricted_graph`, else along a winning play."""
    try:
        rooms = nx.bidirectional_shortest_path(unrestricted_graph, level.start, level.exit)
        return list(rooms)[:-1]
    except nx.NetworkXNoPath:
        winning_play = solve_mission(MissionGraph.from_level(level)).winning_play
    if winning_play is None:
        raise PlanError(
            "level.exit is unreachable from level.start, so no lock can be fair: connect them first"
        )
    return list(dict.fromkeys(level.rooms[edge.source] for edge in winning_play))


def _list_bfs_edges(
    graph: RoomGraph, sources: Sequence[Room], exit: Room
) -> list[tuple[Room, Room]]:
    """Return the (parent, child) edges of a BFS from all `sources` that avoids `exit`."""

    # `exit` serves as a virtual root, which also keeps the search from entering it.
    def list_neighbors(room: Room) -> Sequence[Room]:
        return sources if room is exit else list(graph[room])

    edges = nx.generic_bfs_edges(graph, exit, neighbors=list_neighbors)
    return [(parent, child) for parent, child in edges if parent is not exit]


def _find_valid_cuts(level: Level, index_by_room: dict[Room, int], exit_index: int) -> list[bool]:
    """Return `VisitOrder.is_valid_cut`.

    A locked road cannot get a second lock, so it may cross a cut only if its keys lie beyond it.
    """
    first_key_indices: dict[str, int] = {}
    for key in level.keys:
        if isinstance(room := level.at(key.cell), Room):
            previous_index = first_key_indices.get(key.name, exit_index)
            first_key_indices[key.name] = min(index_by_room[room], previous_index)
    # A difference array of the number of locked roads that invalidate each cut.
    count_deltas = [0] * (exit_index + 2)
    for lock in level.locks:
        for road in level.list_roads(lock.doors):
            end_indices = [index_by_room[room] for room in road.rooms]
            low, high = end_indices if road.one_way else sorted(end_indices)
            low = max(low, first_key_indices.get(lock.name, exit_index))
            if low < high:
                count_deltas[low + 1] += 1
                count_deltas[high + 1] -= 1
    return [count == 0 for count in itertools.accumulate(count_deltas[:-1])]
