"""Parse a user's map, given as text, rows or an array, into tiles and terrain."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from planner.errors import PlanError, create_legend_error
from planner.geometry.masks import Mask
from planner.model import Terrain, Tile
from planner.model.legend import Legend, validate_legend
from planner.model.text import KEY_GLYPH, LOCK_GLYPH
from planner.model.tiles import GLYPHS, Grid
from planner.rooms.glyph_grids import (
    GlyphGrid,
    create_glyph_grid,
    split_dedented_lines,
    split_lines,
)
from planner.validation import format_value, validate_cell_count, validate_map_size

type TileMap = str | Iterable[str] | Iterable[Sequence[Any]] | NDArray[Any]

# The tile that an error message suggests for an unknown glyph.
_SUGGESTED_TILE_NAMES = {
    " ": "WALL",
    "x": "WALL",
    "X": "WALL",
    "-": "WALL",
    "|": "WALL",
    LOCK_GLYPH: "DOOR",
    KEY_GLYPH: "FLOOR",
}


@attrs.frozen
class ParsedTileMap:
    """The tile of each cell, and the cells of each terrain."""

    tiles: Grid
    terrain: Mapping[Terrain, Mask] = attrs.Factory(dict)
    #: Whether the input consisted of glyphs, so that a legend applies.
    is_text: bool = False


def parse_tile_map(tile_map: TileMap, legend: Legend | None) -> ParsedTileMap:
    """Return the tiles and terrain of `tile_map`. Raise PlanError with the first invalid cell."""
    if isinstance(tile_map, str):
        return _parse_text(tile_map, _merge_default_legend(legend))
    if not isinstance(tile_map, Iterable):
        raise _create_type_error(tile_map)
    rows: Any = tile_map if isinstance(tile_map, np.ndarray) else list(tile_map)
    try:
        if all(isinstance(row, str) for row in rows):
            return parse_tile_map("\n".join(row.rstrip("\r\n") for row in rows), legend)
        array = np.asarray(rows)
        array = np.array(array.tolist()) if array.dtype == object else array
    except PlanError:
        raise
    except TypeError, ValueError:
        raise _create_type_error(tile_map) from None
    if array.ndim != 2 or array.dtype.kind not in "biuU":
        raise _create_type_error(tile_map)
    _validate_size(array.shape[1], array.shape[0])
    if array.dtype.kind == "U":
        if (np.strings.str_len(array) != 1).any():
            raise _create_type_error(tile_map)
        return _decode_glyphs(array, _merge_default_legend(legend))
    if legend:
        raise PlanError("legend applies only to a map of glyphs, but this map is numeric: omit it")
    if (is_invalid := (array < 0) | (array >= len(Tile))).any():
        y, x = np.argwhere(is_invalid)[0].tolist()
        raise PlanError(
            f"the map has {array[y, x]} at ({x}, {y}), which is not a Tile value: use 0 to "
            f"{len(Tile) - 1}, or a boolean array that is true for walkable cells"
        )
    return ParsedTileMap(array.astype(np.uint8))


def _validate_size(width: int, height: int) -> None:
    validate_cell_count(
        "a map for room detection", math.prod(validate_map_size(width, height, min_side=1))
    )


def _merge_default_legend(legend: Legend | None) -> Legend:
    return {**dict(zip(GLYPHS, Tile)), **validate_legend(legend)}


def _parse_text(text: str, legend: Legend) -> ParsedTileMap:
    """Parse `text`. Indentation and blank lines are ignored unless `legend` defines a space."""
    if " " in legend:
        lines, fill_glyph = "\n".join(split_lines(text)).strip("\n").split("\n"), " "
    else:
        lines, fill_glyph = split_dedented_lines(text), "\0"
    if not (width := max(map(len, lines))):
        raise PlanError("the map is empty: draw it with '#' for wall and '.' for floor")
    _validate_size(width, len(lines))
    return _decode_glyphs(create_glyph_grid(lines, fill_glyph), {"\0": Tile.WALL, **legend})


def _decode_glyphs(glyphs: GlyphGrid, legend: Legend) -> ParsedTileMap:
    """Map `glyphs` to tiles and terrain. Raise PlanError for a glyph not in `legend`."""
    code_points = glyphs.astype("<U1", copy=False).view("<u4")
    unknown_tile = len(Tile)
    tile_by_code_point = np.full(max(map(ord, legend)) + 2, unknown_tile, np.uint8)
    terrain_masks: dict[Terrain, Mask] = {}
    for glyph, value in legend.items():
        tile_by_code_point[ord(glyph)] = value.tile if isinstance(value, Terrain) else value
        if isinstance(value, Terrain):
            terrain_masks[value] = (code_points == ord(glyph)) | terrain_masks.get(value, False)
    tiles = tile_by_code_point.take(code_points, mode="clip")
    if (is_unknown := tiles == unknown_tile).any():
        y, x = divmod(int(is_unknown.argmax()), tiles.shape[1])
        glyph = chr(code_points[y, x])
        other_glyphs = [
            chr(code_point)
            for code_point in np.unique(code_points[is_unknown])
            if chr(code_point) != glyph
        ]
        others = f", and also add the glyphs in {format_value(''.join(other_glyphs))}"
        raise create_legend_error(
            f"the map has {glyph!r} at ({x}, {y}), which is an unknown glyph: add it to the "
            "legend, as in ",
            glyph,
            _SUGGESTED_TILE_NAMES.get(glyph, "FLOOR"),
            others if other_glyphs else "",
        )
    return ParsedTileMap(tiles, terrain_masks, is_text=True)


def _create_type_error(tile_map: object) -> PlanError:
    return PlanError(
        "the map must be text, a list of rows, or a 2-D array of booleans, Tile values or single "
        f"characters, not {format_value(tile_map)}"
    )
