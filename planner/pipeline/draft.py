"""`Draft`: the level under construction, which every stage reads and changes."""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from random import Random
from typing import NamedTuple, Self

import attrs

from planner.geometry.masks import Mask
from planner.model import Cell, CellSet, Level, Room
from planner.model.frozen_mapping import FrozenMapping
from planner.model.terrain import validate_terrain_names
from planner.pipeline.stairs import StairRooms, place_stairs
from planner.routing.occupancy import create_occupancy_grid
from planner.routing.road_graph import RoadEdge, RoadGraph, build_road_graph, list_graph_roads
from planner.routing.router import Router
from planner.settings import Settings
from planner.validation import validate_cell_count


class PlacementResult(NamedTuple):
    """The rooms, with their ponds, and the stair rooms before any road was built."""

    rooms: Sequence[Room]
    stairs: StairRooms


@attrs.define(kw_only=True, slots=False, eq=False)
class Draft:
    """Rooms by their index, and a networkx graph of those indices with a road on each edge."""

    settings: Settings
    #: The (width, height) of the map.
    size: tuple[int, int]
    rng: Random
    #: Where rooms and roads may lie. None is the whole map.
    outline: Mask | None = None
    #: Whether the caller gave the edges, so that no stage may add or remove one.
    has_fixed_graph: bool = False
    #: None until the rooms are placed. A retry can start from it.
    placement: PlacementResult | None = None
    #: The rooms that get their roads before the others.
    priority_rooms: Sequence[int] = ()
    #: The rooms that must not grow towards a neck.
    frozen_rooms: Collection[int] = ()
    #: The rooms that get no pond.
    dry_rooms: Collection[int] = ()
    #: The cells that must stay walkable, apart from templates' letters.
    dry_cells: Collection[Cell] = ()
    rooms: Sequence[Room] = ()
    stairs: StairRooms = attrs.Factory(StairRooms)
    #: Unset until the routing stage.
    graph: RoadGraph = attrs.field(init=False, repr=False)
    #: How many connected components `graph` has.
    component_count: int = attrs.field(init=False, default=1)

    def __attrs_post_init__(self) -> None:
        if (style := self.settings.road_style) not in (None, "straight"):
            validate_cell_count(f"road_style={style!r}", self.size[0] * self.size[1])

    @classmethod
    def from_level(cls, level: Level, settings: Settings, rng: Random) -> Self:
        """Return a draft for a change to `level`. Its graph will hold only the new roads."""
        return cls(
            settings=settings,
            size=(level.width, level.height),
            rng=rng,
            outline=level.build_outline_mask(),
            has_fixed_graph=True,
            rooms=level.rooms,
        )

    @cached_property
    def router(self) -> Router:
        """The router for `rooms`, with the occupancy grid. First use it after placement."""
        grid = create_occupancy_grid(*self.size, self.rooms, self.outline)
        return Router(grid, self.settings.road_width, self.rooms)

    def set_roads(self, edges: Iterable[RoadEdge]) -> None:
        """Make `graph` that of all `rooms` and `edges`."""
        self.graph = build_road_graph(self.rooms, range(len(self.rooms)), edges)

    def build_level(self) -> Level:
        """Return the level, with its stairs. The rooms that are not in `graph` count as pruned."""
        rooms, graph = self.rooms, self.graph
        start, exit, stairs_up, stairs_down = place_stairs(graph, rooms, self.stairs, self.rng)
        validate_terrain_names(terrain for room in rooms for terrain, _ in room.patches)
        kept, pruned = tuple(rooms), tuple[Room, ...]()
        if len(graph) < len(rooms):
            kept = tuple(room for index, room in enumerate(rooms) if index in graph)
            pruned = tuple(room for index, room in enumerate(rooms) if index not in graph)
        return Level(
            *self.size,
            seed=self.settings.seed,
            rooms=kept,
            roads=list_graph_roads(graph),
            start=start,
            exit=exit,
            stairs_up=stairs_up,
            stairs_down=stairs_down,
            pruned=pruned,
            outline=None if self.outline is None else CellSet.from_mask(self.outline),
            road_width=self.settings.road_width,
            settings=FrozenMapping(self.settings.get_stored_options()),
        )
