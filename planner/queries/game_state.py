"""Validate the arguments of `solve` that describe a game in progress, and apply them."""

from collections.abc import Hashable, Iterable, Mapping

import attrs

from planner.errors import PlanError
from planner.missions.designer_graph import DesignerGraph
from planner.missions.mission_graph import MissionGraph, MissionKey
from planner.missions.progress import Progress, resume_mission
from planner.model import Door, Key, Level, Lock
from planner.queries.held_keys import resolve_held_keys, validate_held_keys
from planner.queries.rooms import validate_room
from planner.validation import format_value, validate_hashable


def build_level_mission(
    level: Level, start: object, keys: object, opened: object, visited: object
) -> MissionGraph:
    """Return the mission that remains of `level`. The arguments are those of `solve`."""
    mission = MissionGraph.from_level(level)
    if start is None and keys is None and opened is None and visited is None:
        return mission
    node_by_room: dict[Hashable, int] = {room: node for node, room in enumerate(level.rooms)}
    start_room = level.start if start is None else validate_room(level, start, "start")
    held_keys = [] if keys is None else validate_held_keys(keys)
    lock_indices: dict[Hashable, int] = {}
    for lock_index, lock in enumerate(level.locks):
        road_doors = [door for road in level.list_roads(lock.doors) for door in road.doors]
        lock_indices |= dict.fromkeys([lock, *lock.doors, *road_doors], lock_index)
    if isinstance(opened, (Lock, Door)):
        opened = [opened]
    opened_locks = _get_indices("opened", opened, lock_indices, "level.locks or their doors")
    progress = Progress(
        node=node_by_room[start_room],
        held_keys=resolve_held_keys(held_keys, level.keys),
        key_origins=[
            (node_by_room[level.at(key.cell)], MissionKey(key.name, key.spent))
            for key in level.keys
            if key in held_keys
        ],
        opened_locks=opened_locks or set(),
        visited_nodes=_get_indices("visited", visited, node_by_room, "level.rooms"),
    )
    return resume_mission(mission, progress)


def build_graph_mission(
    graph: DesignerGraph, keys: object, opened: object, visited: object
) -> MissionGraph:
    """Return the mission that remains of `graph`. The arguments are those of `solve`."""
    mission = graph.build_mission_graph()
    if keys is None and opened is None and visited is None:
        return mission
    held_keys = [] if keys is None else validate_held_keys(keys)
    lock_indices: dict[Hashable, int] = {}
    for edge in mission.edges:
        if edge.lock_index is not None:
            ends = graph.nodes[edge.source], graph.nodes[edge.target]
            lock_indices[ends] = lock_indices[ends[::-1]] = edge.lock_index
    opened_locks = _get_indices("opened", opened, lock_indices, "the locked edges, as (a, b)")
    index_by_node = {node: index for index, node in enumerate(graph.nodes)}
    spent_keys: list[Key | MissionKey] = [MissionKey(name, True) for name in graph.spent_names]
    progress = Progress(
        node=mission.start,
        held_keys=resolve_held_keys(held_keys, spent_keys),
        key_origins=(),
        opened_locks=opened_locks or set(),
        visited_nodes=_get_indices("visited", visited, index_by_node, "the graph's nodes"),
    )
    if graph.default_start is not None:
        mission = attrs.evolve(mission, start=graph.default_start)
    return resume_mission(mission, progress)


def _get_indices(
    parameter: str, values: object, index_by_value: Mapping[Hashable, int], expected: str
) -> set[int] | None:
    """Return the index of each of `values`, or None for None. `expected` describes valid ones."""
    if values is None:
        return None
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise PlanError(f"{parameter} must be a list from {expected}, not {format_value(values)}")
    indices = set()
    for value in values:
        if validate_hashable(f"each of {parameter}", value) not in index_by_value:
            raise PlanError(f"{parameter} has {format_value(value)}: take each from {expected}")
        indices.add(index_by_value[value])
    return indices
