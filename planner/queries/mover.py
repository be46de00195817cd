"""Who is moving: the steps that it takes, the ground that it crosses and the size of its body."""

import itertools
import warnings
from collections.abc import Iterable, Iterator, Set
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from planner.errors import PlanError
from planner.geometry import masks
from planner.geometry.cells import NO_CELLS
from planner.geometry.masks import Mask
from planner.model import Cell, Level, Terrain, Tile
from planner.model.terrain import WATER
from planner.model.tiles import convert_to_tile
from planner.queries.moves import MoveSet, iterate_reverse_drop_steps
from planner.validation import format_value, validate_cell, validate_instance, validate_integer

#: Tiles, terrains or terrain names that a mover can enter, in addition to the walkable cells.
type Passable = Iterable[Tile | Terrain | str] | Tile | Terrain | str | None

_MAX_BODY_SIZE = 64


class Mover(NamedTuple):
    """The validated options that determine a search's graph. A position is a body's top left."""

    moves: MoveSet
    #: Tiles and terrain names.
    passable: frozenset[Tile | str] = frozenset()
    body_size: int = 1

    def get_ground_mask(self, level: Level) -> Mask:
        """Return a mask of the walkable and `passable` cells. It is cached on `level`."""
        if not self.passable:
            return level.walkable
        mask: Mask | None = level.query_cache.get((Mover, self.passable))
        if mask is None:
            mask = level.walkable.copy()
            for ground in self.passable:
                if isinstance(ground, Tile):
                    mask |= level.grid == ground.value
                else:
                    level.terrain.get(ground, NO_CELLS).paint(mask, True)
            level.query_cache[Mover, self.passable] = mask
        return mask

    def validate_endpoint(self, level: Level, name: str, cell: object) -> Cell:
        """Return `cell`, the argument called `name`, if it is walkable or `passable`."""
        x, y = endpoint = validate_cell(name, cell)
        is_inside = 0 <= x < level.width and 0 <= y < level.height
        if is_inside and (level.walkable.item(y, x) or self.get_ground_mask(level).item(y, x)):
            return endpoint
        hint = f", or add Tile.{Tile(level.grid[y, x]).name} to passable" if is_inside else ""
        raise PlanError(
            f"cell {format_value(endpoint)} is not walkable: for {name}, use the (x, y) of a "
            f"floor, door or road, such as {level.stairs_up}{hint}"
        )

    def validate_endpoints(self, level: Level, name: str, cells: object) -> list[Cell]:
        """Return `cells`, the argument called `name`, as a list of walkable or `passable` cells."""
        items = list(cells) if isinstance(cells, Iterable) else [cells]
        if items and not isinstance(items[0], Iterable):
            raise PlanError(
                f"{name} must be a list of cells, such as [(3, 4)], not {format_value(cells)}"
            )
        return [self.validate_endpoint(level, f"each of {name}", cell) for cell in items]

    def reduce_body[T: np.generic](self, combine: np.ufunc, values: NDArray[T]) -> NDArray[T]:
        """Reduce the `values` under the body at each position. Those outside the array are 0."""
        if not (margin := self.body_size - 1):
            return values
        padded = masks.pad_array(values, margin)[margin:, margin:]
        return masks.reduce_squares(combine, padded, self.body_size)

    def collect_covered_cells(self, positions: Iterable[Cell]) -> set[Cell]:
        """Return the cells that the body covers at any of `positions`."""
        if self.body_size == 1:
            return set(positions)
        return {(x + dx, y + dy) for dx, dy in self._iterate_offsets() for x, y in positions}

    def collect_covering_positions(self, cells: Set[Cell]) -> Set[Cell]:
        """Return the positions at which the body covers any of `cells`."""
        return {(x - dx, y - dy) for dx, dy in self._iterate_offsets() for x, y in cells}

    def iterate_forbidden_steps(self, level: Level) -> Iterator[tuple[Cell, Cell]]:
        """Yield each (position, next position) at which a cell of the body would climb a drop."""
        for (x, y), (next_x, next_y) in iterate_reverse_drop_steps(level, self.moves):
            for dx, dy in self._iterate_offsets():
                yield (x - dx, y - dy), (next_x - dx, next_y - dy)

    def _iterate_offsets(self) -> Iterator[Cell]:
        return itertools.product(range(self.body_size), range(self.body_size))


#: For each move set, a mover of one cell that enters only walkable cells.
WALKERS = tuple(Mover(moves) for moves in MoveSet)


def validate_mover(
    level: Level, diagonal: object, corners: object, passable: object, body_size: object
) -> Mover:
    """Validate `level` and the options, and return their mover."""
    validate_instance("level", level, Level)
    moves = MoveSet.from_flags(diagonal, corners)
    size = validate_integer("body_size", body_size, 1, _MAX_BODY_SIZE)
    if passable is None:
        return WALKERS[moves] if size == 1 else Mover(moves, body_size=size)
    is_collection = isinstance(passable, Iterable) and not isinstance(passable, str)
    grounds: Any = passable if is_collection else [passable]
    return Mover(moves, frozenset(_validate_ground(level, ground) for ground in grounds), size)


def warn_of_water_cost(level: Level, cost: Any, *, has_no_path: bool = False) -> None:
    """Warn if a search without `passable` ignored a `cost` that was probably meant for water.

    An array such as `np.ones(shape)` covers water and walls alike and implies nothing about either,
    so it causes a warning only if `has_no_path`.
    """
    cost = np.asarray(cost)
    water_costs = cost[(level.grid == Tile.WATER.value) & (cost > 0) & np.isfinite(cost)]
    if water_costs.size and (
        has_no_path or not np.isin(water_costs, cost[level.grid == Tile.WALL.value]).all()
    ):
        warnings.warn(
            "cost is positive on water, which is not walkable: pass passable=[Tile.WATER] to "
            "cross water at that cost, or passable=[] to stay out of it",
            stacklevel=3,
        )


def _validate_ground(level: Level, ground: object) -> Tile | str:
    """Return an item of `passable` as a tile or a terrain name."""
    if isinstance(ground, Terrain):
        return ground.name
    if isinstance(tile := convert_to_tile(ground), Tile):
        return tile
    names = sorted({WATER.name, *level.terrain})
    if isinstance(ground, str) and ground in names:
        return ground
    raise PlanError(
        f"each of passable must be a Tile, a Terrain or one of the level's terrain names, "
        f"{format_value(names)}, not {format_value(ground)}"
    )
