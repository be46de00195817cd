"""The routing stages: pair rooms and build their roads, or build the roads that were given."""

from collections.abc import Iterable

import attrs

from planner.model import Road
from planner.model.road import attach_road
from planner.pipeline.draft import Draft
from planner.pipeline.role_assignment import get_required_door_counts
from planner.pipeline.role_depths import has_depth_constraints
from planner.rng import choose_integer
from planner.routing.attempt_error import AttemptFailedError
from planner.routing.facing_pairs import pair_facing_rooms
from planner.routing.pairing import pair_rooms
from planner.routing.road_builder import build_roads
from planner.routing.road_graph import RoadEdge


def route_paired_rooms(draft: Draft) -> None:
    """Pair rooms by compass direction, or by facing walls, and build a tree and its loops."""
    settings, rooms = draft.settings, draft.rooms
    if reach := settings.traits.reach:
        pairs = pair_facing_rooms(rooms, draft.size, reach, settings.seed)
    else:
        pairs = pair_rooms(rooms)
    edges, draft.component_count = build_roads(
        draft.router,
        pairs,
        get_built_loop_fraction(draft),
        get_required_door_counts(rooms, settings.roles),
        draft.rng,
        draft.priority_rooms,
    )
    draft.set_roads(edges)


def get_built_loop_fraction(draft: Draft) -> float:
    """Return `loops`. With depth constraints it is 1, as `enforce_roles` then removes loops."""
    return 1 if has_depth_constraints(draft.settings.roles) else draft.settings.loop_fraction


def attach_roads(draft: Draft, roads: Iterable[tuple[int, int, Road]]) -> None:
    """Add finished `roads`, each after the indices of its two rooms in the order of its doors."""
    rooms = draft.rooms
    draft.set_roads(RoadEdge(a, b, attach_road(road, rooms[a], rooms[b])) for a, b, road in roads)


@attrs.define
class ExplicitRouting:
    """A stage that builds a road for each of `edges`, in their order, and no other."""

    edges: list[tuple[int, int]]

    def __call__(self, draft: Draft) -> None:
        """Raise AttemptFailedError at the first blocked edge, and move it forward for a retry."""
        built: list[RoadEdge] = []
        for a, b in self.edges:
            if (edge := draft.router.build_road(a, b, expand_window=True)) is None:
                self.edges.insert(
                    choose_integer(draft.rng, 0, len(built) // 2), self.edges.pop(len(built))
                )
                raise AttemptFailedError(
                    f"edges has ({draft.rooms[a]!r}, {draft.rooms[b]!r}), but no road can join "
                    "those two without touching another room or road",
                    "leave more space around them, or remove that edge",
                    is_final=not built,
                )
            built.append(edge)
        draft.set_roads(built)
