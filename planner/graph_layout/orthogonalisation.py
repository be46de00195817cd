"""Assign a wall to each half-edge and bends to each road, minimising the number of bends.

This is Tamassia's bend minimisation, solved as the dual of its minimum-cost flow problem.

A half-edge's *heading* counts quarter turns clockwise from north, and is not reduced modulo 4. The
headings around a room are non-decreasing and span at most a full turn. A road's turn count is the
difference of its two headings, plus a constant offset that closes every face. Any such headings can
be drawn, so finding the best is a problem of difference constraints.
"""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

import attrs
import networkx as nx

from planner.graph_layout.difference_constraints import DifferenceConstraints
from planner.graph_layout.embedding import Embedding, HalfEdge, RotationSystem, SideConstraints
from planner.graph_layout.room_specs import RoomShapeSpec, compute_doors_per_side, select_door_sites
from planner.model import Direction, Room
from planner.rng import choose_integer, choose_item
from planner.rooms.door_sites import DoorSite

_BEND_COST = 24


@attrs.frozen
class OrthogonalShape:
    """An orthogonal representation: the angles and bends of a drawing, without lengths."""

    #: The heading at which each half-edge leaves its room.
    headings: dict[HalfEdge, int]
    #: The number of right turns along each half-edge. Left turns are negative.
    turns: dict[HalfEdge, int]
    #: The selected variant of each fixed-shape room.
    variants: dict[int, Room]
    #: The door site of each half-edge that leaves a fixed-shape room.
    door_sites: dict[HalfEdge, DoorSite]


class SideConstraintError(Exception):
    """The roads around `room`, in their embedded order, cannot leave by the required sides."""

    def __init__(self, room: int) -> None:
        self.room = room


class _DoorAssignment(NamedTuple):
    """A heading and a door site for each half-edge of a room, in clockwise order."""

    #: The total deviation from the target headings, in quarter turns.
    deviation: int
    headings: list[int]
    sites: list[DoorSite]


def orthogonalise(
    embedding: Embedding,
    specs: Sequence[RoomShapeSpec],
    sides: SideConstraints,
    road_width: int,
    rng: Random,
) -> OrthogonalShape:
    """Return a shape with the fewest bends, breaking ties at random.

    Every room in `sides` must have a fixed shape in `specs`.
    """
    rotations = embedding.rotations
    half_edges = itertools.chain.from_iterable(embedding.faces)
    variables = {half_edge: index for index, half_edge in enumerate(half_edges)}
    offsets = _compute_turn_offsets(embedding)
    initial_headings = _compute_initial_headings(rotations, offsets)
    constraints = DifferenceConstraints(initial_headings[half_edge] for half_edge in variables)
    for (a, b), offset in offsets.items():
        if a < b:
            constraints.add_deviation_cost(variables[a, b], variables[b, a], -offset, _BEND_COST)
    variables_by_room = {
        room: [variables[room, neighbor] for neighbor in rotation]
        for room, rotation in rotations.items()
    }
    for room, room_variables in variables_by_room.items():
        _add_rotation_constraints(constraints, room_variables, bool(specs[room].variants))
    _add_random_turn_costs(constraints, rotations, variables, offsets, rng)
    values = constraints.solve()
    north = choose_integer(rng, 0, 3)

    variants, door_sites = {}, {}
    fixed_rooms = [room for room, spec in enumerate(specs) if spec.variants]
    if fixed_rooms:
        north_variable = constraints.add_variable()
        for room in fixed_rooms:
            target_headings = [values[variable] - north for variable in variables_by_room[room]]
            required_sides = [sides.get((room, neighbor)) for neighbor in rotations[room]]
            candidates = [
                (assignment, variant)
                for variant in specs[room].variants
                for assignment in _iterate_door_assignments(
                    select_door_sites(variant, road_width), target_headings, required_sides
                )
            ]
            if not candidates:
                raise SideConstraintError(room)
            best, variants[room] = min(candidates, key=lambda candidate: candidate[0].deviation)
            for neighbor, heading, site in zip(rotations[room], best.headings, best.sites):
                door_sites[room, neighbor] = site
                constraints.require_range(
                    north_variable, variables[room, neighbor], heading, heading
                )
        values = constraints.solve()
        north = values[north_variable]
    headings = {half_edge: values[variable] - north for half_edge, variable in variables.items()}
    turns = {(a, b): headings[b, a] - headings[a, b] + offset for (a, b), offset in offsets.items()}
    return OrthogonalShape(headings, turns, variants, door_sites)


def _compute_initial_headings(
    rotations: RotationSystem, offsets: dict[HalfEdge, int]
) -> dict[HalfEdge, int]:
    """Return headings spaced evenly around each room, such that a spanning tree has no bends."""
    headings: dict[HalfEdge, int] = {}
    for parent, room in [(None, 0), *nx.bfs_edges(nx.Graph(rotations), 0)]:
        rotation = rotations[room]
        relative = {neighbor: 4 * index // len(rotation) for index, neighbor in enumerate(rotation)}
        shift = 0
        if parent is not None:
            shift = headings[parent, room] - offsets[parent, room] - relative[parent]
        headings |= {(room, neighbor): heading + shift for neighbor, heading in relative.items()}
    return headings


def _compute_turn_offsets(embedding: Embedding) -> dict[HalfEdge, int]:
    """Return the offset to add to each road's heading difference to get its right turn count.

    The boundary of an inner face must total four left turns, and the outer one four right turns.
    """
    face_indices = {
        half_edge: index for index, face in enumerate(embedding.faces) for half_edge in face
    }
    offsets = {(a, b): 2 if a < b else -2 for a, b in face_indices}
    # Headings cancel out around a face, except for a full turn wherever a rotation wraps around.
    excess = [
        sum(offsets[a, b] - 2 + 4 * (embedding.rotations[a][0] == b) for a, b in face) + 4
        for face in embedding.faces
    ]
    dual_graph: nx.Graph[int] = nx.Graph()
    dual_graph.add_node(0)
    shared_edges = {(face_indices[a, b], face_indices[b, a]): (a, b) for a, b in face_indices}
    dual_graph.add_edges_from(shared_edges)
    # Each face moves its excess across one of its roads, towards the outer face.
    for parent, child in reversed(list(nx.bfs_edges(dual_graph, 0))):
        a, b = shared_edges[child, parent]
        offsets[a, b] -= excess[child]
        offsets[b, a] += excess[child]
        excess[parent] += excess[child]
    return offsets


def _add_rotation_constraints(
    constraints: DifferenceConstraints, variables: list[int], has_fixed_shape: bool
) -> None:
    """Keep one room's heading `variables` in clockwise order, and spread them over its walls.

    The door count per wall is limited unless the room `has_fixed_shape`.
    """
    degree = len(variables)
    if degree < 2:
        return
    doors_per_side = compute_doors_per_side(degree)
    for index, variable in enumerate(variables):
        wrap_count, next_index = divmod(index + 1, degree)
        constraints.require_minimum(variable, variables[next_index], -4 * wrap_count)
        if has_fixed_shape or degree > 4:
            constraints.add_deviation_cost(variable, variables[next_index], 1 - 4 * wrap_count, 3)
        if not has_fixed_shape:
            wrap_count, next_index = divmod(index + doors_per_side, degree)
            constraints.require_minimum(variable, variables[next_index], 1 - 4 * wrap_count)


def _add_random_turn_costs(
    constraints: DifferenceConstraints,
    rotations: RotationSystem,
    variables: dict[HalfEdge, int],
    offsets: dict[HalfEdge, int],
    rng: Random,
) -> None:
    """Add small costs that turn the paths from the graph's centre at random, without adding bends.

    Each target is within a quarter turn of the path's first heading. A path that kept turning would
    form a spiral, with increasingly long roads.
    """
    graph = nx.Graph(rotations)
    center = nx.center(nx.Graph(nx.bfs_tree(graph, 0)))[0]
    # For each room: its parent, the first half-edge of its path, and the offset to add to the
    # heading of the last half-edge to count the turns along the path.
    paths: dict[int, tuple[int, HalfEdge, int]] = {}
    for a, b in nx.bfs_edges(graph, center):
        if a == center:
            paths[b] = a, (a, b), 0
            continue
        parent, first_edge, shift = paths[a]
        shift += offsets[parent, a] - 2 + 4 * (rotations[a].index(b) < rotations[a].index(parent))
        paths[b] = a, first_edge, shift
        target = choose_item(rng, (-1, 0, 1)) - shift
        constraints.add_deviation_cost(variables[first_edge], variables[a, b], target, 1)


def _iterate_door_assignments(
    sites: list[DoorSite], target_headings: list[int], required_sides: list[Direction | None]
) -> Iterator[_DoorAssignment]:
    """Yield clockwise assignments of `sites` to half-edges that satisfy `required_sides`."""
    degree = len(target_headings)
    if degree == 0:
        yield _DoorAssignment(0, [], [])
    elif len(sites) >= degree:
        if any(required_sides):
            selections = _select_sites_by_side(sites, required_sides)
        else:
            selections = _select_spaced_sites(sites, target_headings)
        for selection in selections:
            # The heading increases by a full turn where the selection wraps around `sites`.
            wrap_counts = itertools.accumulate(
                (sites.index(b) < sites.index(a) for a, b in itertools.pairwise(selection)),
                initial=0,
            )
            headings = [
                site.direction.heading + 4 * wrap_count
                for site, wrap_count in zip(selection, wrap_counts)
            ]
            shift = 4 * round((sum(target_headings) - sum(headings)) / (4 * degree))
            headings = [heading + shift for heading in headings]
            deviation = sum(
                abs(heading - target) for heading, target in zip(headings, target_headings)
            )
            yield _DoorAssignment(deviation, headings, selection)


def _select_spaced_sites(
    sites: list[DoorSite], target_headings: list[int]
) -> Iterator[list[DoorSite]]:
    """Select evenly spaced `sites` in the walls of `target_headings`. Yield each cyclic shift."""
    sites_by_side = [[site for site in sites if site.direction is side] for side in Direction]
    capacities = [len(side_sites) for side_sites in sites_by_side]
    target_counts = Counter(heading % 4 for heading in target_headings)
    counts = [min(target_counts[side], capacity) for side, capacity in enumerate(capacities)]
    while sum(counts) < len(target_headings):
        counts[
            min(range(4), key=lambda side: (counts[side] == capacities[side], counts[side]))
        ] += 1
    selection = [
        side_sites[(2 * index + 1) * len(side_sites) // (2 * count)]
        for side_sites, count in zip(sites_by_side, counts)
        for index in range(count)
    ]
    return (selection[shift:] + selection[:shift] for shift in range(len(selection)))


def _select_sites_by_side(
    sites: list[DoorSite], required_sides: list[Direction | None]
) -> Iterator[list[DoorSite]]:
    """For each cyclic shift of `sites`, yield its greedy match to `required_sides`, if complete."""
    for shift in range(len(sites)):
        remaining = iter(sites[shift:] + sites[:shift])
        selection = [
            next((site for site in remaining if side in (None, site.direction)), None)
            for side in required_sides
        ]
        if all(selection):
            yield [site for site in selection if site]
