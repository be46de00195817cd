"""Select the roads that satisfy the depth constraints of the roles.

The input graph has every loop that could be built. A start room is chosen, and roads are removed
until each room has its minimum depth. Each room then keeps one road towards the start. The other
roads are optional, because none of them changes a depth.
"""

from collections.abc import Iterator, Sequence
from random import Random

import attrs
import networkx as nx

from planner.model import Room
from planner.model.road import attach_road
from planner.model.room import CORRIDOR_TAG
from planner.pipeline.draft import Draft
from planner.pipeline.role_assignment import (
    RolesByName,
    copy_with_role,
    get_required_door_counts,
    is_assigned_by_depth,
)
from planner.pipeline.stairs import StairRooms
from planner.rng import shuffle_copy
from planner.routing.attempt_error import AttemptFailedError
from planner.routing.road_graph import RoadGraph

# In this module, a variable named `room` is an index into `rooms` and a node of the graph.
type _DepthByRoom = dict[int, int]
type _Edge = tuple[int, int]

# Each removal costs a breadth-first search of the graph.
_MAX_ROAD_REMOVALS = 60


def has_depth_constraints(roles: RolesByName) -> bool:
    """Return whether any of `roles` has a `depth` or `at="exit"`."""
    return any(role.depth or role.at == "exit" for role in roles.values())


def enforce_roles(draft: Draft) -> None:
    """Assign the remaining roles, and keep only roads that satisfy every role's depth."""
    if roles := draft.settings.roles:
        draft.rooms, draft.graph, draft.stairs = _solve_role_constraints(
            draft.graph, draft.rooms, roles, draft.stairs, draft.settings.loop_fraction, draft.rng
        )


def _solve_role_constraints(
    graph: RoadGraph,
    rooms: Sequence[Room],
    roles: RolesByName,
    stairs: StairRooms,
    loop_fraction: float,
    rng: Random,
) -> tuple[Sequence[Room], RoadGraph, StairRooms]:
    """Return the rooms with all roles assigned, the graph of the kept roads, and the stair rooms.

    Raise AttemptFailedError if the count, door count or depth of a role cannot be satisfied.
    """
    required_rooms = [stairs.start, stairs.exit]
    required_rooms += [room for room in range(len(rooms)) if rooms[room].role]
    if any(room is not None and room not in graph for room in required_rooms):
        return rooms, graph, stairs  # The caller retries when a required room is pruned.
    room_count = sum(CORRIDOR_TAG not in rooms[room].tags for room in graph)
    min_room_count = sum(role.count for role in roles.values() if not role.at) + 2
    if room_count < min_room_count:
        raise AttemptFailedError(
            f"the layout returned {room_count} rooms, but the roles need {min_room_count}"
        )
    for room, door_count in get_required_door_counts(rooms, roles).items():
        if len(graph[room]) != door_count:
            raise AttemptFailedError(
                f"roles[{rooms[room].role!r}] could not be given doors={door_count}",
                "omit doors, or use larger rooms or a larger map",
            )
    if not has_depth_constraints(roles):
        return rooms, graph, stairs
    solver = _DepthSolver(graph.copy(), rooms, roles, stairs.exit)
    start = solver.choose_start(rng) if stairs.start is None else stairs.start
    depths = _compute_depths(solver.graph, start)
    for _ in range(_MAX_ROAD_REMOVALS):
        shallow_room, role_name = solver.find_shallow_room(depths)
        if shallow_room is None and not loop_fraction:
            shallow_room, role_name = solver.find_loop_neighbor(depths)
        if shallow_room is None:
            role_by_room, role_name = solver.assign_roles_by_depth(depths, rng)
            if role_name is None:
                solver.remove_excess_loops(depths, loop_fraction, rng)
                return (
                    _apply_roles(rooms, solver.graph, role_by_room),
                    solver.graph,
                    attrs.evolve(stairs, start=start),
                )
            shallow_room = solver.find_room_to_deepen(role_name, depths)
        if shallow_room is None:
            break
        new_depths = solver.remove_shortest_path_edge(shallow_room, start, depths)
        if not new_depths:
            break
        depths = new_depths
    raise _create_role_error(role_name, roles)


def _apply_roles(
    rooms: Sequence[Room], graph: RoadGraph, role_by_room: dict[int, str]
) -> list[Room]:
    """Return `rooms` with the given roles, and update the doors in `graph` to the new objects."""
    result = list(rooms)
    for room, name in role_by_room.items():
        result[room] = copy_with_role(rooms[room], name)
        for edge in graph[room].values():
            first, second = (
                result[room] if end is rooms[room] else end for end in edge["road"].rooms
            )
            edge["road"] = attach_road(edge["road"], first, second)
    return result


def _compute_depths(graph: RoadGraph, source: int) -> _DepthByRoom:
    return nx.single_source_shortest_path_length(graph, source)


def _create_role_error(name: str | None, roles: RolesByName) -> AttemptFailedError:
    """Return the error for the role `name`, whose constraints could not be satisfied."""
    role = roles[name or ""]
    if role.depth is None:
        constraint = "the deepest room" if role.at == "exit" else "part of a tree"
        return AttemptFailedError(
            f"roles[{name!r}] could not be made {constraint}", "use more rooms, or loops=0.5"
        )
    return AttemptFailedError(
        f"roles[{name!r}] could not be given depth={role.depth}",
        "omit depth, or use a wider depth range, a lower count or more rooms",
    )


class _DepthSolver:
    """Removes roads from `graph` until the depth constraints of `roles` hold."""

    def __init__(
        self, graph: RoadGraph, rooms: Sequence[Room], roles: RolesByName, exit: int | None
    ) -> None:
        self.graph, self._rooms, self._roles, self._exit = graph, rooms, roles, exit
        self._role_by_room = {room: name for room in graph if (name := rooms[room].role)}
        self._non_corridor_rooms = [room for room in graph if CORRIDOR_TAG not in rooms[room].tags]
        self._unassigned_rooms = [
            room
            for room in self._non_corridor_rooms
            if room not in self._role_by_room and room != exit
        ]
        # These rooms have their required door count, so none of their roads may be removed.
        self._fixed_degree_rooms = {
            room for room, name in self._role_by_room.items() if roles[name].doors
        }

    def choose_start(self, rng: Random) -> int:
        """Return the start room that best fits the depth ranges and is far from the exit."""
        constraints = [
            (_compute_depths(self.graph, room), *depth_range)
            for room, name in self._role_by_room.items()
            if (depth_range := self._roles[name].depth)
        ]
        end_room = self._exit
        if end_room is None:
            if constraints:
                bfs_order = constraints[0][0]
            else:
                bfs_order = _compute_depths(self.graph, self._unassigned_rooms[0])
            end_room = next(reversed(bfs_order))
        hops_from_end = _compute_depths(self.graph, end_room)

        def compute_cost(room: int) -> tuple[int, bool, int, int, float]:
            excess = sum(max(hops[room] - max_depth, 0) for hops, _, max_depth in constraints)
            deficit = sum(max(min_depth - hops[room], 0) for hops, min_depth, _ in constraints)
            is_reserved = self._rooms[room].is_reserved
            return excess, is_reserved, deficit, -hops_from_end[room], rng.random()

        return min(self._unassigned_rooms, key=compute_cost)

    def find_shallow_room(self, depths: _DepthByRoom) -> tuple[int | None, str | None]:
        """Return a room whose depth must increase and its role name, or (None, None).

        Raise AttemptFailedError if a room is too deep, which removing roads cannot fix.
        """
        shallow_room: int | None = None
        role_name: str | None = None
        level_depth = max(map(depths.__getitem__, self._non_corridor_rooms))
        for room, name in self._role_by_room.items():
            role = self._roles[name]
            min_depth, max_depth = role.depth or (0, level_depth)
            if depths[room] > max_depth:
                raise _create_role_error(name, self._roles)
            if depths[room] < min_depth or (
                role.at == "exit" and depths[room] < level_depth and not role_name
            ):
                shallow_room, role_name = room, name
        return shallow_room, role_name

    def find_loop_neighbor(self, depths: _DepthByRoom) -> tuple[int | None, str | None]:
        """Return a neighbour that closes a loop at a fixed-degree room, and that room's role name.

        The graph can become a tree only if that neighbour gets deeper. Return (None, None) if there
        is no such neighbour.
        """
        for room, name in self._role_by_room.items():
            non_children = [
                neighbor for neighbor in self.graph[room] if depths[neighbor] <= depths[room]
            ]
            if room in self._fixed_degree_rooms and len(non_children) > 1:
                return max(non_children, key=depths.__getitem__), name
        return None, None

    def find_room_to_deepen(self, role_name: str, depths: _DepthByRoom) -> int | None:
        """Return the deepest unassigned room that is too shallow for the role, or None."""
        min_depth, _ = self._roles[role_name].depth or (0, 0)
        candidates = (room for room in self._unassigned_rooms if 0 < depths[room] < min_depth)
        return max(candidates, key=depths.__getitem__, default=None)

    def remove_shortest_path_edge(
        self, room: int, start: int, depths: _DepthByRoom
    ) -> _DepthByRoom | None:
        """Remove one road on a shortest path from `start` to `room`, and return the new depths.

        Return None if each such road is a bridge or belongs to a fixed-degree room.
        """
        bridges: set[_Edge] | None = None
        for edge in self._iterate_shortest_path_edges(room, depths):
            is_known_bridge = bridges is not None and edge in bridges
            if self._fixed_degree_rooms.isdisjoint(edge) and not is_known_bridge:
                attributes = self.graph.edges[edge]
                self.graph.remove_edge(*edge)
                new_depths = _compute_depths(self.graph, start)
                if len(new_depths) == len(depths):
                    return new_depths
                self.graph.add_edge(*edge, **attributes)
                # In a large graph, listing the bridges once is faster than a search for each.
                if len(depths) > _MAX_ROAD_REMOVALS and bridges is None:
                    bridges = {
                        directed
                        for bridge in nx.bridges(self.graph)
                        for directed in (bridge, bridge[::-1])
                    }
        return None

    def assign_roles_by_depth(
        self, depths: _DepthByRoom, rng: Random
    ) -> tuple[dict[int, str], str | None]:
        """Choose rooms for the roles that are assigned by depth.

        Return (role name by room, None), or ({}, name) if the role `name` has too few candidates.
        """
        pending_roles = [
            (role.depth, name)
            for name, role in self._roles.items()
            if is_assigned_by_depth(role) and role.depth
        ]
        if not pending_roles:
            return {}, None
        graph, fixed_degree_rooms = self.graph.copy(), set(self._fixed_degree_rooms)
        role_by_room: dict[int, str] = {}
        available = [
            room
            for room in self._unassigned_rooms
            if depths[room] and not self._rooms[room].is_reserved
        ]
        # The narrowest and then the deepest ranges go first, as they have the fewest candidates.
        for (min_depth, max_depth), name in sorted(
            pending_roles, key=lambda item: (item[0][1] - item[0][0], -item[0][0])
        ):
            role = self._roles[name]
            target_count = len(role_by_room) + role.count
            candidates = (room for room in available if min_depth <= depths[room] <= max_depth)
            for room in shuffle_copy(rng, candidates):
                if len(role_by_room) == target_count or room in role_by_room:
                    continue
                if role.doors is None or _reduce_degree(
                    graph, room, role.doors, depths, fixed_degree_rooms
                ):
                    role_by_room[room] = name
            if len(role_by_room) < target_count:
                return {}, name
        self.graph, self._fixed_degree_rooms = graph, fixed_degree_rooms
        return role_by_room, None

    def remove_excess_loops(self, depths: _DepthByRoom, loop_fraction: float, rng: Random) -> None:
        """Remove optional roads until `loop_fraction` of the loops remain.

        The roads of fixed-degree rooms are required, as is one road from each room to a parent.
        """
        graph = self.graph
        required_edges = {
            edge
            for room in self._fixed_degree_rooms
            for neighbor in graph[room]
            for edge in ((room, neighbor), (neighbor, room))
        }
        for room, neighbors in graph.adjacency():
            parents = [neighbor for neighbor in neighbors if depths[neighbor] < depths[room]]
            if parents and not any((room, parent) in required_edges for parent in parents):
                nearest = min(parents, key=lambda parent: neighbors[parent]["distance"])
                required_edges |= {(room, nearest), (nearest, room)}
        optional_edges = [
            (first, second, attributes["distance"])
            for first, second, attributes in graph.edges(data=True)
            if (first, second) not in required_edges
        ]
        required_loop_count = len(required_edges) // 2 - (len(graph) - 1)
        if required_loop_count and not loop_fraction:
            raise AttemptFailedError("the roles' doors and depths need a loop", "use loops=0.5")
        # A random order that favours short roads.
        optional_edges.sort(key=lambda edge: edge[2] * (1 + rng.random()))
        loop_count = round(loop_fraction * (len(optional_edges) + required_loop_count))
        graph.remove_edges_from(optional_edges[max(loop_count - required_loop_count, 0) :])

    def _iterate_shortest_path_edges(self, target: int, depths: _DepthByRoom) -> Iterator[_Edge]:
        """Yield the (child, parent) edges of all shortest paths to `target`, deepest first."""
        layer = [target]
        while layer:
            edges = [
                (room, neighbor)
                for room in layer
                for neighbor in self.graph[room]
                if depths[neighbor] < depths[room]
            ]
            yield from edges
            layer = list(dict.fromkeys(parent for _, parent in edges))


def _reduce_degree(
    graph: RoadGraph, room: int, door_count: int, depths: _DepthByRoom, fixed_degree_rooms: set[int]
) -> bool:
    """Remove roads of `room` until it has `door_count`, and add it to `fixed_degree_rooms`.

    Return False and modify nothing if that is impossible without changing a depth.
    """

    def list_parents(child: int) -> list[int]:
        return [neighbor for neighbor in graph[child] if depths[neighbor] < depths[child]]

    required = [
        neighbor
        for neighbor in graph[room]
        if neighbor in fixed_degree_rooms or list_parents(neighbor) == [room]
    ]
    parents = list_parents(room)
    if set(required).isdisjoint(parents):
        required.append(min(parents, key=lambda parent: graph.edges[room, parent]["distance"]))
    if not len(required) <= door_count <= len(graph[room]):
        return False
    # Prefer to keep roads to deeper rooms, which close no loop.
    optional = sorted(
        (neighbor for neighbor in graph[room] if neighbor not in required),
        key=lambda neighbor: -depths[neighbor],
    )
    graph.remove_edges_from((room, neighbor) for neighbor in optional[door_count - len(required) :])
    fixed_degree_rooms.add(room)
    return True
