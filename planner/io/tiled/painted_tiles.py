"""Read the tiles and terrain of a Tiled map, and compare them with a level's."""

import re
from pathlib import PurePosixPath

import numpy as np
from numpy.typing import NDArray

from planner.errors import PlanError
from planner.files.tiled.records import Map
from planner.files.tiled.tile_data import TILE_BITS, decode_gids
from planner.geometry import masks
from planner.geometry.masks import Mask
from planner.model import Cell, Level, Terrain, Tile
from planner.model.terrain import WATER, validate_terrain_names
from planner.model.tiles import Grid
from planner.rooms.tiled_drawings import parse_object_terrain

# The sentinel for a gid that is not in one of planner's tilesets.
_FOREIGN_TILE = len(Tile)


def read_tiles(tiled: Map) -> Grid:
    """Return the layer "tiles", overlaid with planner's tiles from the visible layers above it.

    An empty cell is wall.
    """
    if not (base_layers := tiled.find_layers("tiles", "tilelayer")):
        raise PlanError("the map has no tile layer named 'tiles': use a map that planner saved")
    gids = decode_gids(base_layers[0], tiled) & TILE_BITS
    tiles = np.where(gids, _convert_gids(gids, tiled), Tile.WALL.value)
    if (is_foreign := tiles == _FOREIGN_TILE).any():
        y, x = np.argwhere(is_foreign)[0].tolist()
        raise PlanError(
            f"the layer 'tiles' has a tile at ({x}, {y}) that is not in the tileset 'planner': "
            "put custom tiles on another layer"
        )
    upper_layers = tiled.layers[tiled.layers.index(base_layers[0]) + 1 :]
    for layer in upper_layers:
        if layer.type == "tilelayer" and layer.visible:
            values = _convert_gids(decode_gids(layer, tiled) & TILE_BITS, tiled)
            tiles = np.where(values == _FOREIGN_TILE, tiles, values)
    return tiles


def _convert_gids(gids: NDArray[np.uint32], tiled: Map) -> Grid:
    """Return the `Tile` value of each of `gids`, or `_FOREIGN_TILE`.

    Tiled renumbers tilesets, so planner's are identified by name.
    """
    values = np.full(gids.shape, _FOREIGN_TILE, np.uint8)
    for tileset in sorted(tiled.tilesets, key=lambda entry: entry.firstgid):
        is_in_tileset = gids >= max(tileset.firstgid, 1)
        name = tileset.name or PurePosixPath(tileset.source).stem
        if match := re.fullmatch(r"planner(?: ([1-9]))?", name):
            first_tile = int(match[1] or 1) - 1
            values[is_in_tileset] = np.minimum(
                gids[is_in_tileset] - tileset.firstgid + first_tile, _FOREIGN_TILE
            )
        else:
            values[is_in_tileset] = _FOREIGN_TILE
    return values


def read_terrain(tiled: Map) -> dict[Terrain, Mask]:
    """Return a mask of the cells that the objects of each terrain cover."""
    terrain: dict[Terrain, Mask] = {}
    for strip in tiled.list_objects("terrain"):
        if (kind := parse_object_terrain(strip)) not in terrain:
            terrain[kind] = np.zeros((tiled.height, tiled.width), bool)
        tiled.compute_cell_box(strip).get_view(terrain[kind]).fill(True)
    validate_terrain_names(terrain)
    return terrain


def find_tile_changes(
    level: Level, tiles: Grid, terrain: dict[Terrain, Mask]
) -> dict[Cell, Tile | Terrain]:
    """Return the edit that changes `level` to `tiles`, with `terrain` where its tile matches."""
    is_changed = tiles != level.grid
    old_terrain = {kind: np.zeros(tiles.shape, bool) for kind, _ in level.list_patches()}
    for kind, cells in level.list_patches():
        cells.paint(old_terrain[kind], True)
    # Water has no objects, because the tile layer records it.
    for kind, mask in old_terrain.items():
        is_changed |= mask & ~terrain.get(kind, np.bool_(kind == WATER))
    changes: dict[Cell, Tile | Terrain] = {
        (x, y): Tile(tiles.item(y, x)) for x, y in masks.list_true_cells(is_changed)
    }
    changes |= {cell: WATER for cell, tile in changes.items() if tile is Tile.WATER}
    for kind, mask in terrain.items():
        is_new = is_changed | ~old_terrain.get(kind, np.False_)
        changes |= dict.fromkeys(
            masks.list_true_cells(mask & is_new & (tiles == kind.tile.value)), kind
        )
    return changes
