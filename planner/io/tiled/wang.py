"""Select tiles from a Wang set so that adjacent tiles have matching colours.

A *pattern* is a tile's eight colour indices, clockwise from its top edge. In a corner set, each
tile corner corresponds to a level cell, so the tiles are offset half a cell up and to the left. In
edge and mixed sets, each tile corresponds to a cell, and an edge or a corner has the colour with
the highest priority among the cells that touch it.
"""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

import attrs
import numpy as np
from numpy.typing import NDArray

from planner.errors import PlanError
from planner.files.tiled import records
from planner.files.tiled.tile_data import transform_gids
from planner.geometry.cells import NEIGHBOR_OFFSETS_8
from planner.io.tiled.tileset import Tileset
from planner.model import Level, Tile
from planner.model.terrain import WATER
from planner.model.tiles import Grid
from planner.rng import create_rng, generate_white_noise
from planner.validation import format_value

type _Pattern = tuple[int, ...]
type _Candidates = dict[_Pattern, list[_WeightedTile]]

_POSITION_NAMES = (
    "top",
    "top right",
    "right",
    "bottom right",
    "bottom",
    "bottom left",
    "left",
    "top left",
)


class _WeightedTile(NamedTuple):
    gid: int
    weight: float


@attrs.frozen
class WangTiling:
    """The Wang tile selected for each cell."""

    #: 1-based ids in the tileset, with flip flags. 0 means no tile.
    gids: NDArray[np.uint32]
    #: Whether the tiles are offset half a cell up and to the left.
    is_offset: bool


def select_wang_tiles(level: Level, art: Tileset, tileset: records.TilesetRecord) -> WangTiling:
    """Return a tile for each cell of `level`. Raises PlanError if a pattern has no tile."""
    wang_set = _find_wang_set(art, tileset)
    color_names = [None, *(color.name for color in wang_set.colors)]
    wall_color = _find_color_index(art.wall, color_names)
    floor_color = _find_color_index(art.floor, color_names)
    terrain_colors = {
        name: _find_color_index(color_name, color_names) for name, color_name in art.terrain.items()
    }
    colors = _compute_cell_colors(level, wall_color, floor_color, terrain_colors)
    candidates = _index_tiles_by_pattern(wang_set, tileset)
    # A set may have either floor or wall as its background, so try both priority orders.
    priority_orders = [(floor_color, wall_color), (wall_color, floor_color)]
    if not floor_color:
        priority_orders.reverse()
    first_failure = None
    for order in priority_orders:
        colors_by_priority = [*terrain_colors.values(), *order]
        patterns = _compute_patterns(colors, wang_set.type, colors_by_priority, wall_color)
        packed_patterns, first_cell_indices, pattern_indices = np.unique(
            patterns.view("<u8"), return_index=True, return_inverse=True
        )
        required_patterns = [
            tuple(pattern) for pattern in packed_patterns.view(np.uint8).reshape(-1, 8).tolist()
        ]
        missing_indices = [
            index for index, pattern in enumerate(required_patterns) if pattern not in candidates
        ]
        if not missing_indices:
            gids = _sample_tiles(
                [candidates[pattern] for pattern in required_patterns],
                pattern_indices.reshape(colors.shape),
                create_rng(level.seed, "tiles"),
            )
            return WangTiling(gids, is_offset=wang_set.type == "corner")
        y, x = divmod(int(first_cell_indices[missing_indices[0]]), level.width)
        first_failure = first_failure or (required_patterns[missing_indices[0]], (x, y))
    assert first_failure
    missing_pattern, cell = first_failure
    description = ", ".join(
        f"{position_name} {format_value(color_names[color]) if color else 'unset'}"
        for index, (position_name, color) in enumerate(zip(_POSITION_NAMES, missing_pattern))
        if _has_position(wang_set.type, index)
    )
    raise PlanError(
        f"the Wang set {format_value(wang_set.name)} has no tile with {description}, which the "
        f"cell {cell} needs: add that tile, or allow flips in the tileset's properties"
    )


def _find_wang_set(art: Tileset, tileset: records.TilesetRecord) -> records.WangSet:
    """Return the first Wang set in `tileset` that has the name and the colours in `art`."""
    required_names = [
        name for name in (art.wall, art.floor, *art.terrain.values()) if name is not None
    ]
    for wang_set in tileset.wangsets:
        if art.wang_set not in (None, wang_set.name):
            continue
        available_names = {color.name.casefold() for color in wang_set.colors}
        if available_names >= {*map(str.casefold, required_names)}:
            return wang_set
    if not tileset.wangsets:
        raise PlanError("the tileset has no Wang set: add one in Tiled, as a terrain set")
    available_sets = "; ".join(
        f"{format_value(wang_set.name)} has "
        f"{format_value([color.name for color in wang_set.colors])}"
        for wang_set in tileset.wangsets
    )
    name_clause = "" if art.wang_set is None else f" named {format_value(art.wang_set)}"
    raise PlanError(
        f"no Wang set{name_clause} has the colours {format_value(required_names)}: {available_sets}"
    )


def _find_color_index(name: str | None, color_names: Sequence[str | None]) -> int:
    """Return the index of `name` in `color_names`, ignoring case unless there is an exact match."""
    if name is None or name in color_names:
        return color_names.index(name)
    folded_names = [color_name and color_name.casefold() for color_name in color_names]
    return folded_names.index(name.casefold())


def _compute_cell_colors(
    level: Level, wall_color: int, floor_color: int, terrain_colors: dict[str, int]
) -> Grid:
    """Return the colour index of each cell of `level`. A secret door gets `wall_color`."""
    is_floor = level.walkable & level.transparent
    colors = np.where(is_floor, floor_color, wall_color).astype(np.uint8)
    colors[level.grid == Tile.WATER.value] = terrain_colors.get(WATER.name, wall_color)
    for name, cells in level.terrain.items():
        if name in terrain_colors:
            cells.paint(colors, terrain_colors[name])
    return colors


def _has_position(set_type: str, index: int) -> bool:
    """Return whether a set of `set_type` uses pattern position `index`. Corners are odd."""
    return set_type == "mixed" or (set_type == "corner") == bool(index % 2)


def _compute_patterns(
    colors: Grid, set_type: str, colors_by_priority: Sequence[int], wall_color: int
) -> Grid:
    """Return each tile's pattern, indexed [y, x, position]. `colors_by_priority` is ascending."""
    height, width = colors.shape
    padded_colors = np.pad(colors, 1, constant_values=wall_color)
    patterns = np.zeros((height, width, 8), np.uint8)
    priority_by_color = np.zeros(256, np.uint8)
    for priority, color in enumerate(colors_by_priority):
        priority_by_color[color] = priority
    priorities = priority_by_color[padded_colors]
    color_lookup = np.array(colors_by_priority, np.uint8)

    def get_shifted_view(array: Grid, dx: int, dy: int) -> Grid:
        return array[1 + dy : 1 + dy + height, 1 + dx : 1 + dx + width]

    for index, (dx, dy) in enumerate(NEIGHBOR_OFFSETS_8):
        if not _has_position(set_type, index):
            continue
        if set_type == "corner":
            patterns[..., index] = get_shifted_view(padded_colors, min(dx, 0), min(dy, 0))
        else:
            adjacent = [get_shifted_view(priorities, x, y) for x in (0, dx) for y in (0, dy)]
            patterns[..., index] = color_lookup[np.maximum.reduce(adjacent)]
    return patterns


def _index_tiles_by_pattern(
    wang_set: records.WangSet, tileset: records.TilesetRecord
) -> _Candidates:
    """Return the tiles for each pattern, including the flips and rotations `tileset` allows."""
    weights = {tile.id: tile.probability for tile in tileset.tiles}
    allowed = tileset.transformations
    # Pairs of (mirrored, quarter turns).
    transforms = [(False, turns) for turns in range(1, 4) if allowed.rotate]
    transforms += [
        (True, turns) for turns in range(4) if allowed.rotate and (allowed.hflip or allowed.vflip)
    ]
    transforms += [(True, 0)] * allowed.hflip + [(True, 2)] * allowed.vflip
    transforms += [(False, 2)] * (allowed.hflip and allowed.vflip)
    originals: _Candidates = {}
    transformed: _Candidates = {}
    for tile in wang_set.wangtiles:
        pattern = [
            color * _has_position(wang_set.type, index) for index, color in enumerate(tile.wangid)
        ]
        weight = weights.get(tile.tileid, 1)
        originals.setdefault(tuple(pattern), []).append(_WeightedTile(tile.tileid + 1, weight))
        for mirrored, turns in dict.fromkeys(transforms):
            transformed_pattern = tuple(
                pattern[(2 * turns - index if mirrored else index - 2 * turns) % 8]
                for index in range(8)
            )
            gid = int(transform_gids(np.array(tile.tileid + 1, np.uint32), mirrored, turns))
            transformed.setdefault(transformed_pattern, []).append(_WeightedTile(gid, weight))
    if not allowed.preferuntransformed:
        originals = {
            pattern: tiles + transformed.get(pattern, []) for pattern, tiles in originals.items()
        }
    return {(0,) * 8: [_WeightedTile(gid=0, weight=1.0)]} | transformed | originals


def _sample_tiles(
    candidates: Sequence[Sequence[_WeightedTile]], pattern_indices: NDArray[np.intp], rng: Random
) -> NDArray[np.uint32]:
    """Return for each cell a gid from `candidates[pattern_indices[y, x]]`, sampled by weight.

    If all tiles of a pattern have weight 0, the first is used.
    """
    gids, upper_bounds = [], []
    for index, tiles in enumerate(candidates):
        tiles = [tile for tile in tiles if tile.weight] or [_WeightedTile(tiles[0].gid, 1.0)]
        cumulative_weights = np.cumsum([tile.weight for tile in tiles])
        gids += [tile.gid for tile in tiles]
        upper_bounds += (index + cumulative_weights / cumulative_weights[-1]).tolist()
    high_bytes = generate_white_noise(rng, *pattern_indices.shape)
    low_bytes = generate_white_noise(rng, *pattern_indices.shape)
    random_values = (high_bytes + low_bytes / 256) / 256
    tile_indices = np.searchsorted(upper_bounds, pattern_indices + random_values, side="right")
    return np.array(gids, np.uint32)[tile_indices]
