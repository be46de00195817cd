"""Searches over the room graph. They respect one-way roads.

Each runs in linear time, once for each way to spend the player's `keys`.
"""

import itertools
from collections.abc import Iterable, Iterator, Set
from typing import NamedTuple

import networkx as nx

from planner.errors import PlanError
from planner.model import Door, Level, Road, Room
from planner.model.level import RoomGraph
from planner.queries.held_keys import HeldKeys, list_shut_door_sets
from planner.validation import format_value, validate_instance, validate_sequence


class _Route(NamedTuple):
    rooms: tuple[Room, ...]
    #: The roads that are closed, given the locks that this route spends keys on.
    shut_roads: Set[Road]


def route(
    level: Level, a: Room, b: Room, shut: Iterable[Door] = (), *, keys: HeldKeys = None
) -> tuple[Room, ...] | None:
    """Return a route with the fewest rooms from `a` to `b`, including both.

    Return None if there is no route that avoids the `shut` doors and the locks that `keys` cannot
    open. `keys` is what the player holds, as names or `Key` objects; None ignores locks. No key is
    collected on the way, and a spent key opens one lock.
    """
    result = _find_route(
        level, validate_room(level, a, "a"), validate_room(level, b, "b"), shut, keys
    )
    return result.rooms if result else None


def find_next_door(
    level: Level, room: Room, target_room: Room, shut: Iterable[Door] = (), *, keys: HeldKeys = None
) -> Door | None:
    """Return the door of `room` that begins the `route` to `target_room`.

    Return None if there is no route, or if `room` is `target_room`. Among usable parallel roads it
    takes the shortest, except that with `keys` it prefers one without a lock.
    """
    validate_room(level, room, "room")
    validate_room(level, target_room, "target_room")
    result = _find_route(level, room, target_room, shut, keys)
    if result is None or len(result.rooms) == 1:
        return None
    edge = _get_traversable_graph(level)[room][result.rooms[1]]
    roads: list[Road] = [road for road in edge["roads"] if road not in result.shut_roads]
    locked_roads = []
    if keys is not None and len(roads) > 1:
        locked_roads = level.list_roads(door for lock in level.locks for door in lock.doors)
    best_road = min(roads, key=lambda road: (road in locked_roads, road.length))
    return best_road.doors[best_road.rooms.index(room)]


def reachable(
    level: Level, room: Room, shut: Iterable[Door] = (), *, keys: HeldKeys = None
) -> tuple[Room, ...]:
    """Return the rooms to which there is a `route` from `room`, nearest first.

    With spent `keys`, each room is reachable, but the keys may not suffice for all of them.
    """
    validate_room(level, room, "room")
    distances: dict[Room, int] = {}
    for shut_roads in _iterate_shut_road_sets(level, room, shut, keys):
        graph = _get_traversable_graph(level, shut_roads)
        new_distances = nx.single_source_shortest_path_length(graph, room)
        if not distances:
            distances = dict(new_distances)
            continue
        for other, distance in new_distances.items():
            distances[other] = min(distance, distances.get(other, distance))
        distances = dict(sorted(distances.items(), key=lambda item: item[1]))
    return tuple(distances)


def main_path(level: Level) -> tuple[Room, ...] | None:
    """Return the `route` from `level.start` to `level.exit`, or None if there is none."""
    return route(level, validate_instance("level", level, Level).start, level.exit)


def depths(level: Level) -> dict[Room, int]:
    """Return each reachable room's distance in roads from `level.start`, in ascending order."""
    graph = _get_traversable_graph(validate_instance("level", level, Level))
    return dict(nx.single_source_shortest_path_length(graph, level.start))


def dead_ends(level: Level) -> tuple[Room, ...]:
    """Return the rooms with exactly one door. The start and the exit may be among them."""
    return tuple(
        room
        for room, neighbors in validate_instance("level", level, Level).graph.adjacency()
        if len(neighbors) == 1 and len(level.doors_of(room)) == 1
    )


def chokepoints(level: Level) -> tuple[Room | Road, ...]:
    """Return the rooms and roads that every route between the start and the exit uses, in order."""
    path_rooms = main_path(level) or ()
    graph = _get_traversable_graph(level)
    index_by_room = {room: index for index, room in enumerate(path_rooms)}
    result: list[Room | Road] = []
    # The highest index in `path_rooms` that is reachable without the current edge. networkx's
    # dominators give the same result, but take ten times as long.
    max_bypass_index = 0
    visited = set(path_rooms)
    for index, (room, next_room) in enumerate(itertools.pairwise(path_rooms)):
        if index and max_bypass_index <= index:
            result.append(room)
        roads = graph[room][next_room]["roads"]
        stack = [neighbor for neighbor in graph[room] if neighbor != next_room or len(roads) > 1]
        while stack:
            neighbor = stack.pop()
            max_bypass_index = max(max_bypass_index, index_by_room.get(neighbor, 0))
            if neighbor not in visited:
                visited.add(neighbor)
                stack += graph[neighbor]
        if max_bypass_index <= index:
            result.append(roads[0])
    return tuple(result)


def validate_doors(level: Level, doors: Iterable[Door], name: str = "shut") -> tuple[Door, ...]:
    """Return `doors`, the argument called `name`, as a tuple of doors of `level`."""
    validate_instance("level", level, Level)
    doors = validate_sequence(name, doors, Door)
    for door in doors:
        level.road_of(door)  # Raises PlanError if door is not in level.
    return doors


def validate_room(level: Level, room: object, name: str) -> Room:
    """Return `room`, the argument called `name`, if it is a room of `level`."""
    validate_instance("level", level, Level)
    if isinstance(room, Room) and room in _get_traversable_graph(level):
        return room
    raise PlanError(
        f"{name}={format_value(room)} is not a room of this level: take one from level.rooms"
    )


def _find_route(
    level: Level, source: Room, target: Room, shut: Iterable[Door], keys: HeldKeys
) -> _Route | None:
    """Return a route with the fewest rooms over every way to spend `keys`, or None."""
    best_route = None
    for shut_roads in _iterate_shut_road_sets(level, source, shut, keys):
        graph = _get_traversable_graph(level, shut_roads)
        try:
            rooms = tuple(nx.bidirectional_shortest_path(graph, source, target))
        except nx.NetworkXNoPath:
            continue
        if best_route is None or len(rooms) < len(best_route.rooms):
            best_route = _Route(rooms, shut_roads)
    return best_route


def _iterate_shut_road_sets(
    level: Level, room: Room, shut: Iterable[Door], keys: HeldKeys
) -> Iterator[set[Road]]:
    """Yield the roads that `shut` or a lock closes, for each way to spend `keys` from `room`."""
    shut_roads = level.list_roads(validate_doors(level, shut))
    for locked_doors in list_shut_door_sets(level, keys, [room]):
        yield {*shut_roads, *level.list_roads(locked_doors)}


def _get_traversable_graph(level: Level, shut_roads: Set[Road] = frozenset()) -> RoomGraph:
    """Return the room graph without the edges whose roads are all in `shut_roads`."""
    graph = level.digraph if level.is_directed else level.graph
    shut_edges = [
        edge
        for road in shut_roads
        for edge in (road.rooms, road.rooms[::-1])
        if graph.has_edge(*edge) and shut_roads >= set(graph.edges[edge]["roads"])
    ]
    return nx.restricted_view(graph, (), shut_edges) if shut_edges else graph
