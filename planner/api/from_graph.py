"""`from_graph`: a level whose room graph is the one given."""

from collections.abc import Hashable, Iterable, Mapping

from planner.graph_planning.contents import add_keys_and_locks
from planner.graph_planning.node_specs import add_role_tags, build_node_specs
from planner.graph_planning.placement import GraphPlacement, build_index_graph
from planner.graph_planning.stair_nodes import apply_roles, choose_stairs
from planner.missions.designer_graph import AnyGraph, DesignerGraph
from planner.model import Cell, Level
from planner.pipeline.draft import Draft
from planner.pipeline.stages import run_pipeline
from planner.rng import Seed, create_rng
from planner.rooms.roles import Role
from planner.settings import Settings
from planner.settings.layout_request import validate_anchor_on_map
from planner.validation import MAX_SIDE, validate_bool, validate_road_width


def from_graph(
    graph: AnyGraph,
    *,
    seed: Seed | None = None,
    width: int | None = None,
    height: int | None = None,
    room_size: tuple[int, int] | None = None,
    road_width: int = 1,
    road_style: str | None = None,
    doors: float | None = None,
    water: float = 0,
    shapes: str | Iterable[str] | Mapping[str, float] | None = None,
    roles: Mapping[str, Role] | None = None,
    start: Hashable = None,
    exit: Hashable = None,
    anchor: Cell | None = None,
    fair: bool = True,
) -> Level:
    """Return a level with a room named after each node, a road for each edge and no other road.

    Any connected planar graph works. Directions, repeated edges and self-loops are ignored. A node
    may have a `size` (width, height) or a `template`, `tags` and `keys`. An edge may have a `side`,
    a `lock`, `one_way` and `secret`. Other attributes become the `properties` of rooms and roads.

    Args:
        graph: The rooms and their connections.
        seed: As in `generate`.
        width: Columns in the map. None fits the result. Rooms shrink within `room_size` to fit.
        height: Rows in the map, likewise.
        room_size: As in `generate`. A room outgrows it only if its doors need the wall.
        road_width: As in `generate`.
        road_style: "straight" or "winding". The other styles would add rooms.
        doors: As in `generate`. Secret doors stay.
        water: As in `generate`.
        shapes: As in `generate`, for nodes with no size or template.
        roles: A node with a role's name among its tags gets that role, and its size or templates.
            A role that the graph contradicts is refused.
        start: The node with the stairs up.
        exit: The node with the stairs down.
        anchor: The cell for the stairs up, in the room `start`.
        fair: Refuse a mission that cannot be won, or can be lost.

    >>> import networkx as nx
    >>> level = from_graph(nx.Graph([("gate", "hall"), ("hall", "boss")]), seed=1)
    >>> [room.name for room in level.neighbors(level.room("boss"))]
    ['hall']
    """
    settings = Settings(
        seed=seed,
        width=width,
        height=height,
        room_size=room_size,
        shapes=shapes,
        roles=roles,
        road_width=road_width,
        road_style=road_style,
        doors=doors,
        water=water,
        anchor=anchor,
    )
    settings.validate_fixed_graph("from_graph keeps the graph as given")
    validate_road_width(settings.road_width, settings.side_range[0])
    if settings.anchor:
        validate_anchor_on_map(
            settings.anchor, settings.width or MAX_SIDE, settings.height or MAX_SIDE
        )

    parsed = add_role_tags(DesignerGraph.from_networkx(graph, start, exit), settings.roles)
    index_graph = build_index_graph(parsed)
    parsed = apply_roles(parsed, index_graph, settings.roles)
    nodes = build_node_specs(parsed, index_graph, settings)
    must_be_fair = validate_bool("fair", fair) and parsed.has_obstacles
    parsed = choose_stairs(parsed, index_graph, settings, must_be_fair)

    placement = GraphPlacement.from_graph(parsed, index_graph, nodes, settings)
    rng = create_rng(settings.seed, "stairs")
    draft = Draft(settings=settings, size=placement.size, rng=rng, has_fixed_graph=True)
    run_pipeline(draft, placement.place_rooms, placement.route_roads)
    return add_keys_and_locks(draft.build_level(), parsed, create_rng(settings.seed, "keys"))
