"""The obstacles of one search: shut doors, blocked cells and costs."""

import itertools
from collections.abc import Iterable, Iterator, Sequence, Set
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from planner.errors import PlanError
from planner.geometry.cells import validate_cells
from planner.model import Cell, Door, Level, Room
from planner.queries.held_keys import HeldKeys, list_shut_door_sets
from planner.queries.mover import Mover
from planner.queries.moves import MoveSet
from planner.queries.rooms import validate_doors
from planner.validation import format_value

# The default value of `shut` and `blocked`.
_EMPTY_TUPLE = ()


class Obstacles(NamedTuple):
    """The `shut`, `blocked`, `cost` and `keys` arguments, as cells or as positions of a body."""

    #: The positions where a path can neither start nor end.
    shut: Set[Cell] = frozenset()
    #: The positions that cannot be entered, including `shut`.
    blocked: Set[Cell] = frozenset()
    #: The cost of entering each position, indexed [y, x]. It is 0 where that is impossible.
    cost: NDArray[Any] | None = None

    def expand_to_body(self, mover: Mover) -> Obstacles:
        """Return these cells as positions of `mover`, each with the maximum cost under its body."""
        if mover.body_size == 1:
            return self
        if (cost := self.cost) is not None:
            is_free = mover.reduce_body(np.logical_and, cost > 0)
            cost = np.where(is_free, mover.reduce_body(np.maximum, cost), 0)
        shut, blocked = map(mover.collect_covering_positions, (self.shut, self.blocked))
        return Obstacles(shut, blocked, cost)

    def blocks_path(self, path: Sequence[Cell], moves: MoveSet) -> bool:
        """Return whether `path` enters a blocked cell, or cuts its corner against `moves`."""
        if not self.blocked.isdisjoint(path):
            return True
        return moves is MoveSet.NO_CORNER_CUTTING and any(
            (x, next_y) in self.blocked or (next_x, y) in self.blocked
            for (x, y), (next_x, next_y) in itertools.pairwise(path)
        )

    def compute_min_step_cost(self) -> float:
        """Return the minimum positive cost of one step."""
        if self.cost is None:
            return 1
        return float(self.cost.min(where=self.cost > 0, initial=self.cost.max())) or 1

    def compute_path_cost(self, path: Sequence[Cell]) -> float:
        """Return the total cost of the steps of `path`."""
        cost = self.cost
        return len(path) - 1 if cost is None else sum(cost.item(y, x) for x, y in path[1:])


NO_OBSTACLES = Obstacles()


def list_obstacle_sets(
    level: Level,
    mover: Mover,
    sources: Sequence[Cell],
    shut: Iterable[Door],
    blocked: object,
    cost: object,
    keys: HeldKeys,
) -> list[Obstacles]:
    """Validate the arguments, and return the cells that obstruct, for each way to spend `keys`.

    `blocked`, locks and a `cost` of 0 do not apply to the cells that the body covers at `sources`.
    """
    if cost is keys is None and shut is blocked is _EMPTY_TUPLE:
        return [NO_OBSTACLES]
    shut_doors = () if shut is _EMPTY_TUPLE else validate_doors(level, shut)
    source_cells = mover.collect_covered_cells(sources)
    blocked_cells = set(validate_cells("blocked", blocked)) - source_cells
    cell_costs = (
        None if cost is None else _normalize_cost(_validate_cost(cost, level), source_cells)
    )
    # A mover that crosses water or walls can reach a lock without taking any road.
    rooms = level.rooms if mover.passable else _iterate_nearest_rooms(level, sources)
    obstacle_sets = []
    for locked_doors in list_shut_door_sets(level, keys, rooms):
        # A source in a locked doorway, such as a player who has opened it, is not shut in.
        shut_cells = {cell for door in locked_doors for cell in door.cells} - source_cells
        shut_cells.update(cell for door in shut_doors for cell in door.cells)
        obstacle_sets.append(Obstacles(shut_cells, blocked_cells | shut_cells, cell_costs))
    return obstacle_sets


def _iterate_nearest_rooms(level: Level, cells: Iterable[Cell]) -> Iterator[Room]:
    """Yield the room that contains each of `cells`, or the rooms that its door or road leads to."""
    for cell in cells:
        owner = level.at(cell)
        if isinstance(owner, Door):
            owner = level.road_of(owner) or owner.room
        if owner is not None:
            yield from (owner,) if isinstance(owner, Room) else owner.rooms


def _normalize_cost(cost: NDArray[Any], source_cells: Iterable[Cell]) -> NDArray[Any]:
    """Return a copy of `cost` with 0 for infinity, and with 1 for 0 at `source_cells`."""
    cost = np.where(np.isfinite(cost), cost, 0)
    height, width = cost.shape
    for x, y in source_cells:
        if x < width and y < height and not cost[y, x]:
            cost[y, x] = 1
    return cost


def _validate_cost(cost: Any, level: Level) -> NDArray[Any]:
    """Return `cost` as a non-negative array with the shape of `level`, or raise PlanError."""
    try:
        array: NDArray[Any] | None = np.asarray(cost)
    except ValueError:
        array = None
    shape = level.height, level.width
    if array is None or array.shape != shape or array.dtype.kind not in "biuf":
        if array is None or not array.shape:
            actual = format_value(cost)
        else:
            actual = f"{array.dtype} {array.shape}"
        raise PlanError(
            f"cost must be an array of numbers of shape {shape}, indexed [y, x], not {actual}"
        )
    if not array.min() >= 0:
        y, x = np.argwhere(~(array >= 0))[0].tolist()
        raise PlanError(
            f"cost is {array[y, x]} at ({x}, {y}): use a positive number, or 0 to block the cell"
        )
    return array
