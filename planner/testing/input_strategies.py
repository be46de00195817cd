"""Sample templates, and strategies for the inputs of `connect` and `from_graph`."""

from typing import Any

import networkx as nx
from hypothesis import strategies as st
from hypothesis.strategies import DrawFn

from planner.model import Room
from planner.rooms.templates import Template

type Graph = nx.Graph[Any]

#: Templates with few door sites, so that their roads often need a detour.
TEMPLATES = (
    Template("#+#\n...\n.A.", "cell", rotate=True),
    Template("#....\n+....+\n#....", "passage", rotate=True),
    Template("#+####\n......\n......+\n...B", "chapel", rotate=True, mirror=True),
)


@st.composite
def placed_rooms(draw: DrawFn, min_room_count: int) -> list[Room]:
    """Draw columns of rectangular and L-shaped rooms, often at the minimum gap for `connect`."""
    rooms = []
    left = 1
    side_lengths = st.integers(2, 7)
    gaps = st.integers(1, 5)
    column_count = draw(st.integers(1, 4))
    min_row_count = -(-min_room_count // column_count)
    for _ in range(column_count):
        top = draw(st.integers(1, 8))
        right = left
        for _ in range(draw(st.integers(min_row_count, min_room_count + 3))):
            x = left + draw(st.integers(0, 3))
            rectangle = Room.rect(x, top, draw(side_lengths), draw(side_lengths))
            notch = Room.rect(x, top, rectangle.width // 2, rectangle.height // 2)
            is_l_shaped = draw(st.booleans())
            rooms.append(
                Room.from_cells(rectangle.cells - notch.cells) if is_l_shaped else rectangle
            )
            top = rectangle.box.bottom + draw(gaps)
            right = max(right, rectangle.box.right)
        left = right + draw(gaps)
    return rooms


@st.composite
def planar_graphs(draw: DrawFn, min_node_count: int) -> Graph:
    """Draw a connected planar graph by joining each new node to one or both ends of an edge."""
    edges = [(0, 1)]
    for node in range(2, draw(st.integers(max(min_node_count, 2), min_node_count + 14))):
        u, v = draw(st.sampled_from(edges))
        edges += draw(st.sampled_from([[(v, node)], [(u, node)], [(u, node), (v, node)]]))
    return nx.Graph(edges)
