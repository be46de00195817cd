"""A dungeon: a stack of levels connected by stairs."""

import itertools
from collections.abc import Iterable
from functools import cached_property

import attrs
import networkx as nx

from planner.errors import PlanError
from planner.model.level import Level
from planner.model.room import Room
from planner.validation import make_attrs_validator, validate_bool, validate_sequence

type FloorGraph = nx.Graph[tuple[int, Room]]


def _validate_floors(levels: Iterable[Level]) -> tuple[Level, ...]:
    floors = validate_sequence("floors", levels, Level)
    if not floors:
        raise PlanError("floors is empty: a dungeon needs at least one level")
    return floors


@attrs.frozen(repr=False)
class Dungeon:
    """A sequence of levels. The stairs down of each lead to the stairs up of the next."""

    #: The levels, from the top down.
    floors: tuple[Level, ...] = attrs.field(converter=_validate_floors)
    #: Whether connected stairs must be on the same cell. In `from_graph` levels they rarely are.
    aligned: bool = attrs.field(default=True, validator=make_attrs_validator(validate_bool))

    def __attrs_post_init__(self) -> None:
        for index, (upper, lower) in enumerate(itertools.pairwise(self.floors)):
            if self.aligned and upper.stairs_down != lower.stairs_up:
                raise PlanError(
                    f"floors do not line up: floors[{index}] has its stairs down at "
                    f"{upper.stairs_down}, but floors[{index + 1}] has its stairs up at "
                    f"{lower.stairs_up}; generate it with anchor={upper.stairs_down}, or use "
                    "aligned=False"
                )

    @cached_property
    def graph(self) -> FloorGraph:
        """A frozen graph of `(floor index, room)` nodes. Stairs are edges whose `road` is None."""
        graph: FloorGraph = nx.Graph()
        for index, floor in enumerate(self.floors):
            graph.add_nodes_from((index, room) for room in floor.rooms)
            graph.add_edges_from(
                ((index, a), (index, b), data) for a, b, data in floor.graph.edges(data=True)
            )
        for index, (upper, lower) in enumerate(itertools.pairwise(self.floors)):
            graph.add_edge(
                (index, upper.exit), (index + 1, lower.start), road=None, weight=1, roads=()
            )
        nx.freeze(graph)
        return graph

    def __str__(self) -> str:
        return "\n\n".join(map(str, self.floors))

    def __repr__(self) -> str:
        return f"Dungeon({len(self.floors)} floors)"


def get_floors(level: Level | Dungeon) -> tuple[Level, ...]:
    """Return the floors of a Dungeon, or a tuple of one Level."""
    return level.floors if isinstance(level, Dungeon) else (level,)
