"""Compare a level's graph with an independent flood fill of its tiles."""

import networkx as nx
import numpy as np

import planner
from tests.support import FOUR_WAY_OFFSETS, collect_cells


def flood_fill(cells, start):
    """Return the 4-connected component of the set `cells` that contains `start`."""
    component, stack = {start}, [start]
    while stack:
        x, y = stack.pop()
        for dx, dy in FOUR_WAY_OFFSETS:
            if (cell := (x + dx, y + dy)) in cells and cell not in component:
                component.add(cell)
                stack.append(cell)
    return component


def assert_graph_matches_tiles(level, walkable):
    """Assert that `level.walkable` is `walkable`, and that edges match the direct paths.

    A path between two rooms is direct if it crosses no third room.
    """
    assert np.array_equal(level.walkable, walkable)
    assert [fault for fault in planner.check(level) if fault.promise in (1, 3)] == []
    room_by_cell = {cell: room for room in level.rooms for cell in room.cells}
    passage_cells = {(x, y) for y, x in np.argwhere(walkable).tolist()} - room_by_cell.keys()
    expected_graph = nx.Graph()
    for room in level.rooms:
        # A drop connects the rooms below it to the room above, but not to each other.
        exit_drop_doors = [
            door for door in level.drop_doors if door.room == room and door.drop != "in"
        ]
        blocked_cells = collect_cells(level.drop_doors) - collect_cells(exit_drop_doors)
        reached = flood_fill(passage_cells - blocked_cells | set(room.cells), room.center)
        adjacent_rooms = {
            room_by_cell.get((x + dx, y + dy)) for x, y in reached for dx, dy in FOUR_WAY_OFFSETS
        }
        expected_graph.add_edges_from((room, other) for other in adjacent_rooms - {None, room})
    assert set(map(frozenset, expected_graph.edges)) == set(map(frozenset, level.graph.edges))
