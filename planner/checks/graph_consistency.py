"""Promise 3: the room graph matches the tiles."""

import itertools
from collections.abc import Iterator

from planner.checks.faults import DOOR_PROMISE, GRAPH_PROMISE, Fault
from planner.checks.ownership_map import OwnershipMap
from planner.checks.side_contacts import find_harmless_contacts
from planner.geometry.cells import iterate_bfs
from planner.model import Level, Road, Room


def find_edge_faults(level: Level, ownership: OwnershipMap) -> Iterator[Fault]:
    """Check that edges match roads, and that each weight is the length of the shortest road."""
    roads_by_rooms: dict[frozenset[Room], list[Road]] = {}
    for road, chain in zip(level.roads, ownership.chains):
        if chain[0] == chain[-1] or 0 in chain or not level.graph.has_edge(*road.rooms):
            cells = road.doors[0].cells + road.doors[1].cells
            yield Fault(GRAPH_PROMISE, f"{road!r} is not an edge between two listed rooms", cells)
        roads_by_rooms.setdefault(frozenset(road.rooms), []).append(road)
    for a, b, edge in level.graph.edges(data=True):
        weight = edge.get("weight")
        if not (roads := roads_by_rooms.get(frozenset((a, b)))):
            yield Fault(GRAPH_PROMISE, "an edge has no road", tuple(sorted((a.center, b.center))))
            continue
        # `find_contact_faults` reports a road that cannot be traversed.
        lengths = [steps for steps in map(measure_road_length, roads) if steps is not None]
        if lengths and min(lengths) != weight:
            message = (
                f"the weight of {roads[0]!r} is {weight}, but its length is {min(lengths)} steps"
            )
            yield Fault(GRAPH_PROMISE, message, roads[0].cells)


def find_contact_faults(level: Level, ownership: OwnershipMap) -> Iterator[Fault]:
    """Check that objects are adjacent along each road's chain, and nowhere else.

    A contact that adds no path, such as between two doors in one wall, violates only promise 4.
    """
    contacts = ownership.find_contacts((1, 0), (0, 1))
    expected_contacts = ownership.get_expected_contacts()
    if extra_contacts := [pair for pair in contacts if pair not in expected_contacts]:
        harmless = find_harmless_contacts(level, ownership, contacts.keys(), extra_contacts)
        for a, b in extra_contacts:
            message = f"{ownership.objects[a]!r} touches {ownership.objects[b]!r}"
            promise = DOOR_PROMISE if (a, b) in harmless else GRAPH_PROMISE
            yield Fault(promise, message, tuple(sorted(set(contacts[a, b]))))
    for road, chain in zip(level.roads, ownership.chains):
        # Doors that meet need no road between them. The road's cells are then a recess.
        first_door, second_door = sorted((chain[1], chain[-2]))
        do_doors_meet = first_door == second_door or (first_door, second_door) in contacts
        is_connected = do_doors_meet or (
            road.doors[0].branch and measure_road_length(road) is not None
        )
        pairs = (chain[:2], chain[-2:]) if is_connected else itertools.pairwise(chain)
        for a, b in map(sorted, pairs):
            if a and (a, b) not in contacts and (obj := ownership.objects[b]):
                message = f"{obj!r} does not reach {ownership.objects[a]!r}"
                yield Fault(GRAPH_PROMISE, message, tuple(obj.cells))


def measure_road_length(road: Road) -> int | None:
    """Return the BFS distance between the doors of `road` along it, or None if unreachable."""
    first, second = road.doors
    goal_cells = set(second.cells)
    search = iterate_bfs(first.cells, goal_cells.union(road.cells))
    return next((steps for cell, steps in search if cell in goal_cells), None)
