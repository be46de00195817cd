"""`connect`: a level whose rooms the caller placed."""

from collections.abc import Hashable, Iterable, Sequence

import networkx as nx

from planner.errors import PlanError
from planner.model import Level, Room
from planner.pipeline.draft import Draft
from planner.pipeline.retries import plan_with_given_rooms
from planner.pipeline.road_routing import ExplicitRouting, route_paired_rooms
from planner.pipeline.stairs import find_stair_rooms
from planner.rng import Seed, create_rng
from planner.rooms.footprints import expand_to_footprint
from planner.rooms.spacing import validate_room_placement
from planner.settings import Settings
from planner.validation import (
    format_value,
    validate_hashable,
    validate_map_size,
    validate_road_width,
    validate_sequence,
)


def connect(
    rooms: Iterable[Room],
    *,
    edges: Iterable[tuple[Hashable, Hashable]] | None = None,
    width: int | None = None,
    height: int | None = None,
    seed: Seed | None = None,
    loops: float | None = None,
    road_width: int = 1,
    road_style: str | None = None,
    doors: float | None = None,
    water: float = 0,
    start: Hashable = None,
    exit: Hashable = None,
) -> Level:
    """Join your own rooms with roads. They, or their copies with ponds, become the graph's nodes.

    Floors need a wall cell between them and one to the border. A room that no road can reach
    is left off the map and listed in `level.pruned`. The map fits the rooms and roads unless
    `width` and `height` are given. `start` and `exit` are rooms or their names. The other options
    are those of `generate`. With `edges`, pairs of rooms or names, it builds exactly those roads,
    so it takes neither `loops` nor a `road_style` with junctions.

    >>> print(connect([Room.rect(1, 1, 3, 3), Room.rect(8, 1, 5, 3)], seed=1))
    ##############
    #...####.....#
    #.>.+,,+..<..#
    #...####.....#
    ##############
    """
    placed = validate_sequence("rooms", rooms, Room)
    settings = Settings(
        seed=seed,
        width=width,
        height=height,
        loops=loops,
        road_width=road_width,
        road_style=road_style,
        doors=doors,
        water=water,
        start=start,
        exit=exit,
    )
    draft = _create_draft(placed, settings, has_fixed_graph=edges is not None)
    if edges is not None:
        if loops is not None:
            raise PlanError("loops conflicts with edges, which lists every road: leave loops out")
        settings.validate_fixed_graph("edges lists every road")
        return plan_with_given_rooms(draft, ExplicitRouting(_index_edges(edges, placed)))
    level = plan_with_given_rooms(draft, route_paired_rooms)
    for option, index in (("start", draft.stairs.start), ("exit", draft.stairs.exit)):
        # By cells, because a pruned room may be a copy with a pond.
        if index is not None and any(room.cells <= placed[index].cells for room in level.pruned):
            raise PlanError(
                f"no road reaches {option}={placed[index]!r}: "
                "leave more space around it, or choose another room"
            )
    return level


def _create_draft(rooms: Sequence[Room], settings: Settings, has_fixed_graph: bool) -> Draft:
    footprints = [expand_to_footprint(room) for room in rooms]
    boxes = [room.box for room in footprints]
    size = validate_map_size(
        settings.width or max([2, *(box.right for box in boxes)]) + 1,
        settings.height or max([2, *(box.bottom for box in boxes)]) + 1,
    )
    validate_room_placement(footprints, *size)
    validate_road_width(settings.road_width, min(min(room.width, room.height) for room in rooms))
    return Draft(
        settings=settings,
        size=size,
        rng=create_rng(settings.seed, "plan"),
        has_fixed_graph=has_fixed_graph,
        rooms=rooms,
        stairs=find_stair_rooms(rooms, settings),
    )


def _index_edges(edges: object, rooms: Sequence[Room]) -> list[tuple[int, int]]:
    """Return the distinct `edges` as room indices, shortest first. They must join all `rooms`."""
    if not isinstance(edges, Iterable) or isinstance(edges, str):
        raise PlanError(
            f"edges must be a list of pairs of rooms or names, not {format_value(edges)}"
        )
    indices: dict[Hashable, int] = {room.name: index for index, room in enumerate(rooms)}
    indices |= {room: index for index, room in enumerate(rooms)}
    graph: nx.Graph[int] = nx.empty_graph(len(rooms))
    for edge in edges:
        if not isinstance(edge, (tuple, list)) or len(edge) != 2:
            raise PlanError(
                f"each of edges must be a pair of rooms or names, not {format_value(edge)}"
            )
        for end in edge:
            if end is None or validate_hashable("each end in edges", end) not in indices:
                raise PlanError(
                    f"edges has {format_value(end)}, which is none of the rooms or their names"
                )
        if (a := indices[edge[0]]) == (b := indices[edge[1]]):
            raise PlanError(f"edges joins {rooms[a]!r} to itself: remove that edge")
        graph.add_edge(a, b)
    if unreached := set(graph) - nx.node_connected_component(graph, 0):
        raise PlanError(
            f"edges has no path from {rooms[0]!r} to {rooms[min(unreached)]!r}: add an edge"
        )
    return sorted(graph.edges, key=lambda ends: rooms[ends[0]].box.measure_gap(rooms[ends[1]].box))
