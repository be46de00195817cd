"""The stages that apply `road_style` and `doors` to the roads that were built."""

from planner.pipeline.draft import Draft
from planner.pipeline.road_routing import get_built_loop_fraction
from planner.pipeline.role_assignment import get_required_door_counts
from planner.routing.occupancy import create_occupancy_grid
from planner.routing.road_graph import build_road_graph, list_road_edges
from planner.routing.styles.branching import carve_branching_roads
from planner.routing.styles.junctions import segment_junctions
from planner.routing.styles.maze import carve_maze
from planner.routing.styles.open_doors import assign_open_doors
from planner.routing.styles.winding import curve_roads


def add_junctions(draft: Draft) -> None:
    """Rebuild the roads as branches or a maze, with a corridor room at each junction."""
    if not draft.settings.has_junctions:
        return
    rooms, rng = draft.rooms, draft.rng
    grid = create_occupancy_grid(*draft.size, rooms, draft.outline)
    edges = list_road_edges(draft.graph, rooms)
    pruned = [index for index in range(len(rooms)) if index not in draft.graph]
    fixed_degree_rooms = {*get_required_door_counts(rooms, draft.settings.roles), *pruned}
    if draft.settings.road_style == "maze":
        loop_fraction = get_built_loop_fraction(draft)
        doors = carve_maze(rooms, edges, grid, fixed_degree_rooms, loop_fraction, rng)
    else:
        doors = carve_branching_roads(rooms, edges, grid, fixed_degree_rooms, rng)
    draft.rooms, draft.graph = segment_junctions(rooms, grid, doors)
    draft.graph.remove_nodes_from(pruned)


def apply_road_style(draft: Draft) -> None:
    """Open some doors, and turn roads into winding ones or tunnels. The graph keeps its edges."""
    settings = draft.settings
    is_winding, has_tunnels = settings.road_style == "winding", settings.has_tunnels
    if settings.door_fraction == 1 and not (is_winding or has_tunnels):
        return
    edges = list_road_edges(draft.graph, draft.rooms)
    edges = assign_open_doors(edges, settings.door_fraction, has_tunnels, draft.rng)
    if is_winding or has_tunnels:
        draft.rooms, edges = curve_roads(
            draft.rooms,
            edges,
            draft.size,
            draft.outline,
            carve_tunnels=has_tunnels,
            curve_all=is_winding,
            frozen_rooms=draft.frozen_rooms,
            rng=draft.rng,
        )
    draft.graph = build_road_graph(draft.rooms, draft.graph, edges)
