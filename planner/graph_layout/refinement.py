"""Rectangular refinement: assign coarse grid lines to a shape by cutting its faces into rectangles.

Each room is a box, and its roads end on the box's walls.
"""

import itertools
from collections import deque
from collections.abc import Hashable

import attrs
import networkx as nx

from planner.geometry.direction import EAST, NORTH, SOUTH, WEST
from planner.graph_layout.embedding import Embedding, HalfEdge
from planner.graph_layout.orthogonalisation import OrthogonalShape
from planner.model import Direction


@attrs.frozen
class GridRanks:
    """Grid line indices. With coordinates in the order of these ranks, no two objects touch."""

    #: The rank of each room's north, east, south and west wall.
    walls: list[dict[Direction, int]]
    #: The rank of each segment of a road, starting at the room with the lower index.
    segments: dict[HalfEdge, list[int]]


#: One side of a face: its heading, and the wall or road segment that it runs along.
type _FaceSide = tuple[int, Hashable]
#: An edge from each wall or road segment to those that must lie further east or south.
type _ConstraintGraph = nx.DiGraph[Hashable]


def compute_grid_ranks(embedding: Embedding, shape: OrthogonalShape) -> GridRanks:
    """Return the rank of every wall and road segment of `shape`."""
    rooms = range(len(embedding.rotations))
    graph: _ConstraintGraph = nx.DiGraph()
    for room in rooms:
        graph.add_edge((room, WEST), (room, EAST))
        graph.add_edge((room, NORTH), (room, SOUTH))
    for face in filter(None, embedding.faces):
        _add_face_constraints(graph, _list_face_sides(face, embedding, shape))
    ranks = {
        node: rank for rank, nodes in enumerate(nx.topological_generations(graph)) for node in nodes
    }
    return GridRanks(
        walls=[{side: ranks[room, side] for side in Direction} for room in rooms],
        segments={
            (a, b): [ranks[a, b, index] for index in range(abs(turns) + 1)]
            for (a, b), turns in shape.turns.items()
            if a < b
        },
    )


def _list_face_sides(
    face: list[HalfEdge], embedding: Embedding, shape: OrthogonalShape
) -> list[_FaceSide]:
    """Return the sides of `face`, which lies on their left. Consecutive sides are perpendicular."""
    sides: list[_FaceSide] = []
    for (a, b), (_, c) in itertools.pairwise([*face, face[0]]):
        turns = shape.turns[a, b]
        for index in range(abs(turns) + 1):
            heading = shape.headings[a, b] + (index if turns > 0 else -index)
            sides.append((heading % 4, (a, b, index) if a < b else (b, a, abs(turns) - index)))
        # Follow the walls of room b clockwise to the next road.
        first_wall, last_wall = shape.headings[b, a], shape.headings[b, c]
        if embedding.rotations[b][-1] == a:
            last_wall += 4
        sides += [
            ((wall + 1) % 4, (b, Direction.of_heading(wall)))
            for wall in range(first_wall, last_wall + 1)
        ]
    return sides


def _add_face_constraints(graph: _ConstraintGraph, sides: list[_FaceSide]) -> None:
    """Add the edges to `graph` that keep the `sides` of one face from intersecting.

    A right turn followed by two left turns bounds a rectangle, which is cut off the face::

                 | e                    | e
        --a--+ . +            --a-------+
             b   d      ->
             +-c-+

    This repeats until the face is a rectangle or, for the outer face, has no concavities.
    """

    def require_positive_length(before: _FaceSide, side: _FaceSide, after: _FaceSide) -> None:
        (_, start), (heading, _), (_, end) = before, side, after
        if Direction.of_heading(heading).is_increasing:
            graph.add_edge(start, end)
        else:
            graph.add_edge(end, start)

    for index, side in enumerate(sides):
        require_positive_length(sides[index - 2], sides[index - 1], side)
    boundary = deque(sides)
    steps_since_cut = 0
    while steps_since_cut < len(boundary) > 4:
        a, b, c, d, e = (boundary[index] for index in range(5))
        if ((b[0] - a[0]) % 4, (c[0] - b[0]) % 4, (d[0] - c[0]) % 4) == (1, 3, 3):
            del boundary[1], boundary[1]
            require_positive_length(a, d, e)
            # The cut may have completed another rectangle just before this one.
            boundary.rotate(2)
            steps_since_cut = 0
        else:
            boundary.rotate(-1)
            steps_since_cut += 1
