"""Tile types, and predicates on tiles and grids."""

import enum
import numbers
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

#: `Tile` values, indexed [y, x].
type Grid = NDArray[np.uint8]


class Tile(enum.IntEnum):
    """The value of a cell of `Level.grid`. Locks, keys and spawns are stored separately."""

    WALL = 0
    FLOOR = 1
    DOOR = 2
    ROAD = 3
    STAIRS_UP = 4
    STAIRS_DOWN = 5
    WATER = 6
    SECRET_DOOR = 7


#: The number of tiles in the first release. Saves and tile sheets depend on the values, so a new
#: tile must be appended, and a file may omit it.
ORIGINAL_TILE_COUNT = 7
#: The character for each tile, indexed by its value.
GLYPHS = "#.+,<>~S"


def convert_to_tile[T](value: T) -> Tile | T:
    """Return the `Tile` for an integer read from a grid, and any other `value` unchanged."""
    if isinstance(value, numbers.Integral) and not isinstance(value, bool) and int(value) in Tile:
        return Tile(int(value))
    return value


@overload
def is_transparent(tiles: Tile) -> bool: ...
@overload
def is_transparent(tiles: NDArray[np.uint8]) -> NDArray[np.bool_]: ...
def is_transparent(tiles: Any) -> Any:
    """Return whether a tile is transparent, or a mask of the transparent tiles of a grid."""
    return (tiles != Tile.WALL.value) & (tiles != Tile.SECRET_DOOR.value)


@overload
def is_walkable(tiles: Tile) -> bool: ...
@overload
def is_walkable(tiles: NDArray[np.uint8]) -> NDArray[np.bool_]: ...
def is_walkable(tiles: Any) -> Any:
    """Return whether a tile is walkable, or a mask of the walkable tiles of a grid."""
    return (tiles != Tile.WALL.value) & (tiles != Tile.WATER.value)


@overload
def is_door(tiles: Tile) -> bool: ...
@overload
def is_door(tiles: NDArray[np.uint8]) -> NDArray[np.bool_]: ...
def is_door(tiles: Any) -> Any:
    """Return whether a tile is a plain or secret door, or a mask of such tiles in a grid."""
    return (tiles == Tile.DOOR.value) | (tiles == Tile.SECRET_DOOR.value)
