"""The graph of rooms and roads that routing passes to the later stages."""

from collections.abc import Iterable, Sequence

import attrs
import networkx as nx

from planner.model import Road, Room
from planner.model.road import reverse_road

#: Nodes are room indices. Each edge has the attributes `road` and `distance`, the estimated number
#: of steps between the centres of its rooms.
type RoadGraph = nx.Graph[int]


@attrs.define
class RoadEdge:
    """A road and the indices of its two rooms."""

    first: int
    second: int
    road: Road
    #: Whether the road may be longer than the Manhattan distance between the rooms' centres.
    may_wind: bool = True

    def get_road_from(self, room_index: int) -> Road:
        """Return the road with the door of the room `room_index` first."""
        return self.road if room_index == self.first else reverse_road(self.road)


def build_road_graph(
    rooms: Sequence[Room], room_indices: Iterable[int], edges: Iterable[RoadEdge]
) -> RoadGraph:
    """Return the graph with the nodes `room_indices`, which index `rooms`, and with `edges`."""
    centers = [(room.x + room.width // 2, room.y + room.height // 2) for room in rooms]
    graph_edges = []
    for edge in edges:
        (x0, y0), (x1, y1) = centers[edge.first], centers[edge.second]
        distance = abs(x0 - x1) + abs(y0 - y1)
        if edge.may_wind:
            distance = max(distance, edge.road.length)
        graph_edges.append((edge.first, edge.second, {"road": edge.road, "distance": distance}))
    graph: RoadGraph = nx.Graph()
    graph.add_edges_from(graph_edges)
    graph.add_nodes_from(set(room_indices).difference(graph))
    return graph


def list_graph_roads(graph: RoadGraph) -> tuple[Road, ...]:
    """Return each road of `graph` once."""
    return tuple(
        attributes["road"]
        for room_index, neighbors in graph.adjacency()
        for neighbor, attributes in neighbors.items()
        if room_index < neighbor
    )


def list_road_edges(graph: RoadGraph, rooms: Sequence[Room]) -> list[RoadEdge]:
    """Return each edge of `graph` once, with its room indices in the order of the road's doors."""
    edges = []
    for first, second, attributes in graph.edges(data=True):
        road = attributes["road"]
        if road.doors[0].room is not rooms[first]:
            first, second = second, first
        edges.append(RoadEdge(first, second, road))
    return edges
