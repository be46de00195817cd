"""Vaults, shortcuts, drops and secrets. Each keeps a fair level fair: see `alternate_routes`.

A twist avoids reserved rooms and their roads, unless its `where` selects them.
"""

import itertools
from collections.abc import Iterable, Iterator
from random import Random
from typing import Self

import attrs
import networkx as nx
import numpy as np

from planner.errors import CapacityError
from planner.geometry import masks
from planner.geometry.masks import Mask
from planner.model import Cell, Door, Level, Lock, Road, Room, replace
from planner.model.contents import iterate_unused_names
from planner.model.room import CORRIDOR_TAG, Protection
from planner.passes.alternate_routes import AlternateRoutes
from planner.passes.counts import Count, CountRange, validate_count
from planner.passes.rules import RoomSelector, create_room_filter
from planner.passes.secret_doors import create_secret_doors
from planner.queries import depths, main_path
from planner.rng import Seed, create_rng, shuffle_copy, validate_seed
from planner.rooms.free_cells import FreeCellIndex
from planner.validation import format_value, validate_instance

VAULT = "vault"
# The preferred distance between a vault and its key, in roads.
_MIN_KEY_DISTANCE = 3
_MAX_KEY_DISTANCE = 6


def add_vaults(
    level: Level, n: Count, *, where: RoomSelector = None, seed: Seed | None = None
) -> Level:
    """Return a copy of `level` with `n` more side rooms locked and tagged "vault".

    Reaching the exit needs none of them. Each key is several roads from its vault where possible.
    `where` is a tag or a predicate on rooms, as in `Rule`. Without it, rooms with a role or a
    required template are excluded. A pair `n=(minimum, maximum)` adds as many as fit. The other
    twists accept `where` and such a pair too.
    """
    request = _TwistRequest.from_arguments("vaults", level, n, where, seed)
    vaults = request.take_candidates(
        "a side room with no key in it", _iterate_vaults(level, request)
    )
    names = iterate_unused_names(VAULT, [*level.locks, *level.keys])
    locks = [Lock(level.doors_of(room), key, name) for (room, key), name in zip(vaults, names)]
    tagged_rooms = {room: attrs.evolve(room, tags=room.tags | {VAULT}) for room, _ in vaults}
    return replace(attrs.evolve(level, locks=(*level.locks, *locks)), tagged_rooms)


def add_shortcuts(
    level: Level, n: Count, *, where: RoomSelector = None, seed: Seed | None = None
) -> Level:
    """Return a copy of `level` with `n` more roads locked until their far end is reached.

    The key, a lever, is in the far room. The roads that shorten the return path most are chosen.
    """
    request = _TwistRequest.from_arguments("shortcuts", level, n, where, seed)
    shortcuts = request.take_candidates("a loop", _iterate_shortcuts(level, request))
    names = iterate_unused_names("shortcut", [*level.locks, *level.keys])
    locks = [
        Lock([door for door in road.doors if lever not in door.room.cells], lever, name)
        for (road, lever), name in zip(shortcuts, names)
    ]
    return attrs.evolve(level, locks=(*level.locks, *locks))


def add_drops(
    level: Level, n: Count, *, where: RoomSelector = None, seed: Seed | None = None
) -> Level:
    """Return a copy of `level` with `n` more one-way roads, each with a return route."""
    request = _TwistRequest.from_arguments("drops", level, n, where, seed)
    drops = request.take_candidates("a loop", _iterate_drops(level, request))
    return replace(level, {road: road.one_way_from(source) for road, source in drops})


def add_secrets(
    level: Level, n: Count, *, where: RoomSelector = None, seed: Seed | None = None
) -> Level:
    """Return a copy of `level` with secret doors on `n` more roads that the exit does not need."""
    request = _TwistRequest.from_arguments("secrets", level, n, where, seed)
    replacements = request.take_candidates(
        "a loop, or a dead end with no key, away from lakes", _iterate_secrets(level, request)
    )
    return replace(level, {old: new for doors in replacements for old, new in doors.items()})


@attrs.frozen
class _TwistRequest:
    """The validated arguments of one call. Rooms are given by their index in `level.rooms`."""

    twist_name: str
    count: CountRange
    rng: Random
    where: RoomSelector
    #: The rooms that `where` selects. Without it, the unreserved rooms.
    selected: set[int]
    #: The reserved rooms that `where` does not select.
    excluded: set[int]

    @classmethod
    def from_arguments(
        cls, twist_name: str, level: Level, n: Count, where: RoomSelector, seed: Seed | None
    ) -> Self:
        validate_instance("level", level, Level)
        rng = create_rng(level.seed if seed is None else validate_seed(seed), twist_name)
        count = validate_count(f"the number of {twist_name}, n,", n)
        is_selected = create_room_filter(where)
        selected = {index for index, room in enumerate(level.rooms) if is_selected(room)}
        reserved = {index for index, room in enumerate(level.rooms) if room.is_reserved}
        if where is None:
            selected -= reserved
        return cls(twist_name, count, rng, where, selected, reserved - selected)

    def allows_road(self, ends: tuple[int, int]) -> bool:
        """Return whether the road between `ends` may get a twist."""
        return self.excluded.isdisjoint(ends) and not self.selected.isdisjoint(ends)

    def allows_room(self, room: int, neighbors: Iterable[int]) -> bool:
        """Return whether `room` may be locked or hidden, which changes its roads to `neighbors`."""
        return room in self.selected and (
            self.where is not None or self.excluded.isdisjoint(neighbors)
        )

    def take_candidates[T](self, requirement: str, candidates: Iterator[T]) -> list[T]:
        """Return the first of `candidates`, as many as `count` allows, or raise CapacityError."""
        taken = [candidate for _, candidate in zip(range(self.count.maximum), candidates)]
        if len(taken) >= self.count.minimum:
            return taken
        advice = "use fewer, or a level with more rooms or loops"
        if isinstance(self.where, str) and not self.selected:
            advice = f"no room has the tag {format_value(self.where)}, so change where"
        elif self.where is not None:
            advice = f"use fewer, or widen where, which selects {len(self.selected)} rooms"
        elif self.excluded:
            advice += ", or select rooms with a role or a required template by where="
        raise CapacityError(
            f"n={self.count} {self.twist_name} are too many: at most {len(taken)} "
            f"{self.twist_name} fit in this level, as each needs {requirement}; {advice}",
            len(taken),
        )


def _iterate_vaults(level: Level, request: _TwistRequest) -> Iterator[tuple[Room, Cell]]:
    """Yield (lockable side room, key cell), dead ends first."""
    routes = AlternateRoutes(level)
    free_cells = FreeCellIndex.for_keys(level)
    main_path_rooms = set(main_path(level) or ())
    side_rooms = [
        index
        for index, room in enumerate(level.rooms)
        if room not in main_path_rooms and routes.is_playable(index)
    ]
    side_rooms = shuffle_copy(request.rng, side_rooms)
    for vault in sorted(side_rooms, key=lambda room: len(routes.graph[room])):
        if (
            CORRIDOR_TAG in level.rooms[vault].tags
            or not request.allows_room(vault, routes.graph[vault])
            or vault in routes.key_rooms
            or not routes.is_lockable(vault)
        ):
            continue
        neighbors = list(routes.graph[vault])
        if not all(
            routes.find_alternate_route(first, second, avoided_room=vault)
            for first, second in itertools.pairwise(neighbors)
        ):
            continue
        if (key_room := _choose_key_room(vault, routes, free_cells, request)) is not None:
            for neighbor in neighbors:
                routes.remove_road(vault, neighbor)
            routes.key_rooms.add(key_room)
            yield level.rooms[vault], free_cells.pop_random_cell(level.rooms[key_room], request.rng)


def _choose_key_room(
    vault: int, routes: AlternateRoutes, free_cells: FreeCellIndex, request: _TwistRequest
) -> int | None:
    """Return a room for the key of `vault`, preferably unreserved, distant and keyless."""
    rooms = routes.level.rooms

    def is_usable_edge(first: int, second: int) -> bool:
        return vault in (first, second) or not routes.graph.edges[first, second]["secret"]

    def is_allowed(index: int) -> bool:
        has_role = rooms[index].protection is Protection.ROLE and index != routes.start
        return not (
            index == vault or VAULT in rooms[index].tags or (has_role and index in request.excluded)
        )

    def score_room(index: int) -> tuple[bool, int, bool, bool]:
        return (
            not (rooms[index].is_reserved or (request.where and index in request.selected)),
            min(road_counts[index], _MIN_KEY_DISTANCE),
            index not in routes.key_rooms,
            index != routes.start,
        )

    graph = nx.subgraph_view(
        routes.graph, filter_node=routes.is_playable, filter_edge=is_usable_edge
    )
    for cutoff in (_MAX_KEY_DISTANCE, None):
        road_counts = nx.single_source_shortest_path_length(graph, vault, cutoff)
        candidates: list[int] = shuffle_copy(request.rng, filter(is_allowed, road_counts))
        for index in sorted(candidates, key=score_room, reverse=True):
            if free_cells.count_cells(rooms[index]):
                return index
    return None


def _iterate_shortcuts(level: Level, request: _TwistRequest) -> Iterator[tuple[Road, Cell]]:
    """Yield (road with an alternate route, lever cell), in descending order of distance saved."""
    routes = AlternateRoutes(level)
    free_cells = FreeCellIndex.for_keys(level)

    def compute_savings(edge: tuple[int, int]) -> tuple[float, int]:
        """Return the distance saved from the far end to the start, and the detour's length."""
        near, far = edge
        if (rooms := routes.find_alternate_route(far, near)) is None:
            return -1, 0
        lengths, distances = routes.compute_cumulative_lengths(rooms), routes.start_distances
        # A room whose own shortest path passes the far end gives no other route to the start.
        return_distances = [
            length + distances[room]
            for room, length in zip(rooms, lengths)
            if distances[room] != distances[far] + length
        ]
        return min(return_distances, default=distances[far]) - distances[far], lengths[-1]

    cycle_edges = shuffle_copy(request.rng, filter(request.allows_road, routes.list_cycle_edges()))
    for near, far in sorted(cycle_edges, key=compute_savings, reverse=True):
        far_room = level.rooms[far]
        if free_cells.count_cells(far_room) and routes.find_alternate_route(near, far):
            yield routes.remove_road(near, far), free_cells.pop_random_cell(far_room, request.rng)


def _iterate_drops(level: Level, request: _TwistRequest) -> Iterator[tuple[Road, Room]]:
    """Yield (road with an alternate route, source room), preferring long alternate routes."""
    routes = AlternateRoutes(level)
    room_depths = depths(level)

    def score_edge(edge: tuple[int, int]) -> float:
        return len(routes.find_alternate_route(*edge) or ()) + 2 * request.rng.random()

    cycle_edges = filter(request.allows_road, routes.list_cycle_edges())
    for edge in sorted(cycle_edges, key=score_edge, reverse=True):
        if routes.find_alternate_route(*edge):
            # A drop never leads towards the start, so no room's depth increases.
            source = min((level.rooms[index] for index in edge), key=room_depths.__getitem__)
            yield routes.remove_road(*edge), source


def _iterate_secrets(level: Level, request: _TwistRequest) -> Iterator[dict[Door, Door]]:
    """Yield the door replacements of each road that enters a dead end or has an alternate route."""
    routes = AlternateRoutes(level)
    dead_ends = [
        room
        for room, neighbors in routes.graph.adjacency()
        if len(neighbors) == 1
        and room != routes.start
        and room not in routes.key_rooms
        and CORRIDOR_TAG not in level.rooms[room].tags
        and routes.is_playable(room)
        and request.allows_room(room, neighbors)
    ]
    dead_end_edges = [
        (room, neighbor)
        for room in dead_ends
        for neighbor, attributes in routes.graph[room].items()
        if routes.is_lockable(room) and not attributes["secret"]
    ]
    dead_end_edges = shuffle_copy(request.rng, dead_end_edges)
    dead_end_edge_set = set(dead_end_edges)
    cycle_edges = shuffle_copy(request.rng, filter(request.allows_road, routes.list_cycle_edges()))
    lake_shore = _find_lake_shore(level)
    # Use one dead end last, so that it remains available for a vault or a key.
    for edge in [*dead_end_edges[1:], *cycle_edges, *dead_end_edges[:1]]:
        is_dead_end = edge in dead_end_edge_set
        if not (is_dead_end or routes.find_alternate_route(*edge)):
            continue
        road = routes.graph.edges[edge]["road"]
        hidden_cells = [*road.cells, *road.doors[0].cells, *road.doors[1].cells]
        if is_dead_end:
            hidden_cells += level.rooms[edge[0]].cells
        if any(lake_shore.item(y, x) for x, y in hidden_cells):
            continue
        if doors := create_secret_doors(level, road):
            routes.remove_road(*edge)
            yield doors


def _find_lake_shore(level: Level) -> Mask:
    """Return the cells beside a lake that cannot be crossed. Players can see them across it."""
    lakes = np.zeros(level.grid.shape, bool)
    for _, cells in level.patches:
        cells.paint(lakes, True)
    return masks.dilate_3x3(lakes & level.transparent & ~level.walkable) if level.patches else lakes
