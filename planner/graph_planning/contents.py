"""Put a designer's keys and locks into the level that was built from their graph."""

from random import Random

import attrs
import networkx as nx

from planner.errors import PlanError
from planner.missions.designer_graph import DesignerGraph
from planner.model import Key, Level, Lock
from planner.rooms.free_cells import FreeCellIndex
from planner.validation import format_value


def add_keys_and_locks(level: Level, graph: DesignerGraph, rng: Random) -> Level:
    """Return `level`, whose rooms are in the order of the nodes, with the mission of `graph`."""
    if not (any(graph.keys) or graph.has_obstacles):
        return level
    keys = _place_keys(level, graph, rng)
    cell_by_name = {key.name: key.cell for key in reversed(keys)}
    depths = nx.single_source_shortest_path_length(level.graph, level.start)
    locks = []
    for (a, b), edge in graph.edges.items():
        if edge.lock:
            road = level.graph.edges[level.rooms[a], level.rooms[b]]["road"]
            # A lock is on the door of the deeper room, or at the top of a drop.
            deeper_door = max(road.doors, key=lambda door: depths[door.room])
            door = road.doors[0] if road.one_way else deeper_door
            locks.append(Lock((door,), cell_by_name.get(edge.lock), edge.lock))
    return attrs.evolve(level, locks=tuple(locks), keys=tuple(keys))


def _place_keys(level: Level, graph: DesignerGraph, rng: Random) -> list[Key]:
    free_cells = FreeCellIndex.for_keys(level)
    keys: list[Key] = []
    for room, node_keys in zip(level.rooms, graph.keys):
        if not node_keys:
            continue
        free_count = min(len(node_keys), free_cells.count_cells(room))
        cells = [free_cells.pop_random_cell(room, rng) for _ in range(free_count)]
        if len(cells) < len(node_keys):  # A very small room also uses the cells beside its doors.
            occupied = {
                level.stairs_up,
                level.stairs_down,
                *cells,
                *(cell for _, cell in room.marks),
            }
            cells += [cell for cell in room.cells if cell not in occupied]
        if len(cells) < len(node_keys):
            raise PlanError(
                f"room {format_value(room.name)} has space for {len(cells)} of its "
                f"{len(node_keys)} keys: give it a size such as ({len(node_keys) + 2}, 3), or use "
                "a larger room_size"
            )
        keys += [Key(key.name, cell, key.spent) for key, cell in zip(node_keys, cells)]
    return keys
