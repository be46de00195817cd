"""The pipeline. An entry point chooses how rooms are placed and routed, and shares the rest."""

from collections.abc import Callable

from planner.pipeline.draft import Draft, PlacementResult
from planner.pipeline.ponds import add_ponds
from planner.pipeline.pruning import prune_disconnected_rooms
from planner.pipeline.road_styling import add_junctions, apply_road_style
from planner.pipeline.role_depths import enforce_roles

type Stage = Callable[[Draft], None]


def run_pipeline(draft: Draft, place_rooms: Stage, route_roads: Stage) -> None:
    """Run every stage on `draft`. A retry that brings a `placement` starts at the roads."""
    if draft.placement:
        draft.rooms, draft.stairs = draft.placement
    else:
        place_rooms(draft)
        add_ponds(draft)
        draft.placement = PlacementResult(draft.rooms, draft.stairs)
    route_roads(draft)
    if not draft.has_fixed_graph:
        prune_disconnected_rooms(draft)
        add_junctions(draft)
        enforce_roles(draft)
    apply_road_style(draft)
