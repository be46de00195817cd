"""Find the roads that a level does not need, because their ends have an alternate route.

A twist uses an unrestricted road whose alternate route consists of unrestricted roads and of locks
that every play has opened by then. Every existing play is then still possible, via the alternate
route, and no new play is. So a fair level stays fair after any sequence of twists.
"""

import itertools
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import networkx as nx

from planner.missions.inventory import InventoryRules
from planner.missions.landmarks import Landmarks
from planner.missions.mission_graph import MissionGraph
from planner.model import DoorKind, Level, Road


class AlternateRoutes:
    """The roads of a level that twists have not used yet. A room is an index into `level.rooms`."""

    def __init__(self, level: Level) -> None:
        self.level = level
        mission = MissionGraph.from_level(level)
        self.start, self.exit = mission.start, mission.exit
        #: The rooms that contain a key.
        self.key_rooms = set(mission.keys)
        # For each reachable room, the bitmask of locks that every play has opened before it.
        self._opened_locks = Landmarks(mission, InventoryRules(mission)).labels
        #: The two-way roads, with the attributes `road`, `lock_index`, `secret` and `length`.
        self.graph: nx.Graph[int] = nx.empty_graph(mission.node_count)
        centers = [room.center for room in level.rooms]
        self._weighted_edges = []
        for source, target, lock_index, one_way, road_index, is_reversed in mission.edges:
            if is_reversed:
                continue
            road = level.roads[road_index]
            (source_x, source_y), (target_x, target_y) = centers[source], centers[target]
            length = max(abs(source_x - target_x) + abs(source_y - target_y), road.length)
            self._weighted_edges.append((source, target, length))
            is_secret = any(door.kind == DoorKind.SECRET for door in road.doors)
            # A twist on a door that several roads share would apply to all of them.
            is_usable = not (one_way or any(door.branch for door in road.doors))
            is_unrestricted = lock_index is None and not is_secret
            if is_usable and (is_unrestricted or not self.graph.has_edge(source, target)):
                self.graph.add_edge(
                    source,
                    target,
                    road=road,
                    lock_index=lock_index,
                    secret=is_secret,
                    length=length,
                )

    def is_playable(self, room: int) -> bool:
        """Return whether a player can be in `room` before the play ends."""
        return room in self._opened_locks and room != self.exit

    def is_lockable(self, room: int) -> bool:
        """Return whether every road of `room` is two-way, unlocked and ends in a playable room."""
        edges = self.graph[room]
        return 0 < len(edges) == len(self.level.doors_of(self.level.rooms[room])) and all(
            edge["lock_index"] is None and self.is_playable(neighbor)
            for neighbor, edge in edges.items()
        )

    def list_cycle_edges(self) -> list[tuple[int, int]]:
        """Return the unrestricted edges that lie on a cycle, as (nearer to the start, further)."""
        bridges = set(map(frozenset, nx.bridges(self.graph)))
        return [
            (first, second)
            if self.start_distances[first] <= self.start_distances[second]
            else (second, first)
            for first, second, edge in self.graph.edges(data=True)
            if edge["lock_index"] is None
            and not edge["secret"]
            and frozenset((first, second)) not in bridges
            and all(
                self.is_playable(room) and room in self.start_distances for room in (first, second)
            )
        ]

    def find_alternate_route(
        self, source: int, target: int, avoided_room: int | None = None
    ) -> list[int] | None:
        """Return the rooms of a shortest route from `source` to `target`, or None.

        The route avoids `avoided_room`, or the edge between the two rooms if that is None.
        """
        opened_locks = self._opened_locks[source] & self._opened_locks[target]

        def get_weight(first: int, second: int, edge: dict[str, Any]) -> int | None:
            if avoided_room is None:
                is_avoided = {first, second} == {source, target}
            else:
                is_avoided = avoided_room in (first, second)
            lock_index = edge["lock_index"]
            is_locked = lock_index is not None and not opened_locks >> lock_index & 1
            is_excluded = is_avoided or is_locked or edge["secret"] or self.exit in (first, second)
            return None if is_excluded else edge["length"]

        try:
            return list(nx.bidirectional_dijkstra(self.graph, source, target, get_weight)[1])
        except nx.NetworkXNoPath:
            return None

    def compute_cumulative_lengths(self, rooms: Sequence[int]) -> list[int]:
        """Return the approximate distance along the route `rooms` from its first room to each."""
        lengths = (self.graph.edges[edge]["length"] for edge in itertools.pairwise(rooms))
        return list(itertools.accumulate(lengths, initial=0))

    def remove_road(self, first: int, second: int) -> Road:
        """Remove and return the road between two rooms, so that no later route uses it."""
        road: Road = self.graph.edges[first, second]["road"]
        self.graph.remove_edge(first, second)
        return road

    @cached_property
    def start_distances(self) -> dict[int, float]:
        """The approximate distance from the start to each room, before any road is removed."""
        graph: nx.Graph[int] = nx.empty_graph(len(self.graph))
        graph.add_weighted_edges_from(self._weighted_edges)
        return dict(nx.single_source_dijkstra_path_length(graph, self.start))
