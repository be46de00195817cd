"""Select the tile sheet images next to a Tiled map. Sheets that the user edited are preserved."""

import itertools
from collections.abc import Sequence
from pathlib import Path

import attrs
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from planner.errors import PlanError
from planner.files.tiled.images import read_image_size
from planner.io.render.png import encode_png
from planner.io.render.sprites import PALETTE, render_sprites
from planner.model import Tile
from planner.model.tiles import ORIGINAL_TILE_COUNT
from planner.validation import MAX_SCALE, format_value

_DEFAULT_SCALE = 16


@attrs.frozen
class TileSheet:
    """An image of square tiles, in the order of `Tile`."""

    path: Path
    #: The side of a tile, in pixels.
    scale: int
    column_count: int
    row_count: int
    #: The tiles that this sheet provides.
    tiles: Sequence[Tile]
    #: The PNG to write to `path`, or None for a custom sheet, which must not be overwritten.
    data: bytes | None = None


def select_tile_sheets(map_path: Path, scale: int | None, max_tile: Tile) -> list[TileSheet]:
    """Return sheets next to `map_path` that together provide every tile up to `max_tile`.

    Custom sheets come first. A generated sheet provides the remaining tiles.
    """
    sheets: list[TileSheet] = []
    remaining_tiles = list(Tile)
    for sheet_number in itertools.count(1):
        number_suffix = f"-{sheet_number}" if sheet_number > 1 else ""
        path = map_path.with_name(f"{map_path.stem}.tiles{number_suffix}.png")
        if not path.exists() or _is_generated_sheet(path, remaining_tiles):
            scale = scale or _DEFAULT_SCALE
            sheet = TileSheet(
                path=path,
                scale=scale,
                column_count=len(remaining_tiles),
                row_count=1,
                tiles=remaining_tiles,
                data=encode_png(_render_tile_strip(remaining_tiles, scale)),
            )
        elif not (custom_sheet := _read_custom_sheet(path, scale, remaining_tiles)):
            continue
        else:
            sheet = custom_sheet
        sheets.append(sheet)
        scale, remaining_tiles = sheet.scale, remaining_tiles[len(sheet.tiles) :]
        if max_tile not in remaining_tiles:
            break
    return sheets


def _render_tile_strip(tiles: Sequence[Tile], scale: int) -> NDArray[np.uint8]:
    return render_sprites(np.array([tiles], np.uint8), scale)


def _is_generated_sheet(path: Path, tiles: Sequence[Tile]) -> bool:
    """Return whether `path` is an unmodified rendering of a prefix of `tiles`, at any scale."""
    width, height = read_image_size(path) or (0, 0)
    if not (0 < height <= MAX_SCALE and width % height == 0 and width <= height * len(tiles)):
        return False
    pixels = PALETTE[_render_tile_strip(tiles[: width // height], height)]
    expected_image = Image.fromarray(pixels).convert("RGBA")
    try:
        with Image.open(path) as image:
            return image.convert("RGBA").tobytes() == expected_image.tobytes()
    except OSError, SyntaxError, ValueError:
        return False


def _read_custom_sheet(
    path: Path, expected_scale: int | None, tiles: Sequence[Tile]
) -> TileSheet | None:
    """Return the user's sheet at `path`, or None if it is not an image with enough tiles.

    A sheet from an earlier release may provide only a prefix of `tiles`.
    """
    width, height = read_image_size(path) or (0, 0)
    min_tile_count = max(ORIGINAL_TILE_COUNT - tiles[0], 1)
    is_strip = 0 < height * min_tile_count <= width and width % height == 0
    scale = height if is_strip else expected_scale or _DEFAULT_SCALE
    if expected_scale not in (None, scale):
        raise PlanError(
            f"{format_value(str(path))} is a custom tile sheet with tiles of {scale} pixels, but "
            f"scale={expected_scale}: use scale={scale}, or move that file"
        )
    column_count, row_count = width // scale, height // scale
    tile_count = column_count * row_count
    if tile_count < min_tile_count:
        return None
    return TileSheet(path, scale, column_count, row_count, tiles[:tile_count])
