"""The placement and routing stages for a designer's graph. One drawing provides both."""

from collections.abc import Sequence
from typing import Self

import attrs
import networkx as nx

from planner.errors import PlanError
from planner.graph_layout.drawing import GraphDrawing, MapLimits
from planner.graph_layout.embedding import IndexGraph, compute_planar_embedding
from planner.graph_layout.kuratowski import find_kuratowski_nodes
from planner.graph_layout.orthogonalisation import SideConstraintError
from planner.graph_layout.strategy import DrawingProblem, draw_graph
from planner.graph_planning.node_rooms import NodeRoomSampler
from planner.graph_planning.node_specs import NodeSpec
from planner.missions.designer_graph import DesignerGraph
from planner.missions.graph_properties import extract_properties
from planner.model import DoorKind, Road
from planner.pipeline.draft import Draft
from planner.pipeline.road_routing import attach_roads
from planner.pipeline.stairs import StairRooms
from planner.rng import create_rng
from planner.settings import Settings
from planner.validation import MAX_CELLS, MAX_SIDE, format_value

MAX_NODES = 2000
_MAX_LISTED_COMPONENTS = 20


def build_index_graph(graph: DesignerGraph) -> IndexGraph:
    """Return the graph of node indices. Raise PlanError if it is too large or not connected."""
    if (node_count := len(graph.nodes)) > MAX_NODES:
        raise PlanError(f"graph has {node_count} rooms, past the limit: use at most {MAX_NODES}")
    index_graph: IndexGraph = nx.empty_graph(node_count)
    index_graph.add_edges_from(graph.edges)
    names = [
        format_value(graph.nodes[min(nodes)]) for nodes in nx.connected_components(index_graph)
    ]
    if len(names) > 1:
        listed = ", ".join(names[:_MAX_LISTED_COMPONENTS])
        if len(names) > _MAX_LISTED_COMPONENTS:
            listed += f" and {len(names) - _MAX_LISTED_COMPONENTS} more"
        raise PlanError(
            f"graph is not connected: it has {len(names)} components, those of {listed}; add "
            "edges to join them"
        )
    return index_graph


@attrs.frozen
class GraphPlacement:
    """A drawing of `graph`, at its final position on a map of `size`."""

    graph: DesignerGraph
    drawing: GraphDrawing
    size: tuple[int, int]

    @classmethod
    def from_graph(
        cls,
        graph: DesignerGraph,
        index_graph: IndexGraph,
        nodes: Sequence[NodeSpec],
        settings: Settings,
    ) -> Self:
        """Draw `graph`, or raise a PlanError that says why it has no drawing."""
        anchor_room = graph.start if settings.anchor else None
        limits = MapLimits(settings.width, settings.height, settings.anchor, anchor_room)
        drawing = _draw_graph(graph, index_graph, nodes, limits, settings)
        if (offset := drawing.find_offset(limits)) is None:
            raise _create_fit_error(drawing, limits)
        width = settings.width or drawing.box.right + offset[0]
        height = settings.height or drawing.box.bottom + offset[1]
        if max(width, height) > MAX_SIDE or width * height > MAX_CELLS:
            raise _create_limit_error(f"{width}x{height}")
        room_fields = [
            {
                "name": node.name,
                "tags": tags,
                "role": node.room.role,
                "fixed_floor": node.room.has_fixed_floor,
                "properties": extract_properties(attributes),
            }
            for node, tags, attributes in zip(nodes, graph.tags, graph.node_attributes)
        ]
        return cls(graph, drawing.translate(offset, room_fields), (width, height))

    def place_rooms(self, draft: Draft) -> None:
        """Give `draft` the drawing's rooms, in the order of the nodes."""
        anchor = draft.settings.anchor
        draft.rooms, draft.dry_cells = self.drawing.rooms, [anchor] if anchor else []
        draft.stairs = StairRooms(self.graph.start, self.graph.exit, anchor)

    def route_roads(self, draft: Draft) -> None:
        """Give `draft` the drawing's roads, with their edges' attributes."""
        attach_roads(draft, ((a, b, self.drawing.roads[a, b]) for a, b in self.graph.edges))
        for ends, edge in self.graph.edges.items():
            attributes = draft.graph.edges[ends]
            road: Road = attributes["road"]
            if properties := self.graph.edge_properties.get(ends):
                road = attrs.evolve(road, properties=properties)
            if edge.secret:
                first, second = (attrs.evolve(door, kind=DoorKind.SECRET) for door in road.doors)
                road = attrs.evolve(road, doors=(first, second))
            if edge.one_way is not None:
                road = road.one_way_from(road.other(draft.rooms[edge.one_way]))
            attributes["road"] = road


def _draw_graph(
    graph: DesignerGraph,
    index_graph: IndexGraph,
    nodes: Sequence[NodeSpec],
    limits: MapLimits,
    settings: Settings,
) -> GraphDrawing:
    names, side_range = graph.nodes, settings.side_range
    if (min_cell_count := len(names) * (side_range[0] + 1) ** 2) > MAX_CELLS:
        raise _create_limit_error(f"{min_cell_count} cells")
    embedding = compute_planar_embedding(index_graph, create_rng(settings.seed, "embedding"))
    if embedding is None:
        rooms = ", ".join(
            format_value(names[index]) for index in find_kuratowski_nodes(index_graph)
        )
        raise PlanError(
            f"graph is not planar: the paths between {rooms} force two roads to cross; "
            "remove an edge on one of them"
        )
    sampler = NodeRoomSampler(nodes, settings.road_width)
    problem = DrawingProblem(
        index_graph,
        sampler.sample_shapes,
        side_range,
        graph.sides,
        settings.road_width,
        prefers_long_roads=settings.road_style == "winding",
    )
    try:
        return draw_graph(problem, embedding, limits, settings.seed)
    except SideConstraintError as error:
        constraints = ", ".join(
            f"{side.name.lower()} to {format_value(names[neighbor])}"
            for (room, neighbor), side in graph.sides.items()
            if room == error.room
        )
        raise PlanError(
            f"room {format_value(names[error.room])} cannot have its roads leave by side "
            f"{constraints}, as they would have to cross: change or remove one side"
        ) from None


def _create_fit_error(drawing: GraphDrawing, limits: MapLimits) -> PlanError:
    """Return the error for `limits`, with values that `drawing` is known to fit."""
    box, max_width, max_height = drawing.box, limits.max_width, limits.max_height
    if limits.anchor is None or limits.anchor_room is None:
        width, height = max(box.width, max_width or 0), max(box.height, max_height or 0)
        return PlanError(
            f"graph did not fit in width={max_width} and height={max_height}, even with the "
            f"smallest rooms: use width={width} and height={height}, or a smaller room_size"
        )
    cell = drawing.find_stair_cell(limits.anchor_room, box)
    assert cell
    left, top = cell[0] - box.left, cell[1] - box.top
    x, y = max(limits.anchor[0], left), max(limits.anchor[1], top)
    values = [f"anchor={x, y}"] if (x, y) != limits.anchor else []
    if max_width and (width := x - left + box.width) > max_width:
        values.append(f"width={width}")
    if max_height and (height := y - top + box.height) > max_height:
        values.append(f"height={height}")
    return PlanError(
        f"graph did not fit on the map with its start at anchor={limits.anchor}: use "
        + " and ".join(values)
    )


def _create_limit_error(required_size: str) -> PlanError:
    return PlanError(
        f"graph needs a map of {required_size}, past the limit of {MAX_SIDE} a side and "
        f"{MAX_CELLS} cells: use a smaller room_size or road_width, or fewer rooms"
    )
