"""Render levels as a PNG image, with one sprite per cell."""

import io
import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from planner.errors import PlanError
from planner.io.render.sprites import PALETTE, compute_sprite_indices, render_sprites
from planner.model import Level, Tile

#: Slightly below the size at which Pillow raises DecompressionBombError.
MAX_PIXELS = 175_000_000
_DEFAULT_SCALE = 12
_DEFAULT_PIXEL_COUNT = 16_000_000
_CAPTION_HEIGHT = 18


def render_png(
    levels: Sequence[Level | None],
    scale: int | None,
    column_count: int = 1,
    captions: Sequence[str] = (),
) -> bytes:
    """Render `levels` in a grid of `column_count` columns, each below its entry in `captions`.

    A level that is None is drawn as a cross.
    """
    # Each slot includes a one-cell gutter in the road color.
    slot_width = max(level.width for level in levels if level) + 1
    slot_height = max(level.height for level in levels if level) + 1
    row_count = -(-len(levels) // column_count)
    scale = resolve_scale(slot_width * column_count * slot_height * row_count, scale)
    caption_height = _CAPTION_HEIGHT if captions else 0
    stride_x, stride_y = slot_width * scale, slot_height * scale + caption_height
    if row_count * stride_y * column_count * stride_x > MAX_PIXELS:
        raise PlanError(
            f"the sheet with its captions exceeds {MAX_PIXELS} pixels: draw fewer levels"
        )
    pixels = np.full(
        (row_count * stride_y - scale, column_count * stride_x - scale), Tile.ROAD, np.uint8
    )
    origins = [
        (index % column_count * stride_x, index // column_count * stride_y)
        for index in range(len(levels))
    ]
    for level, (x, y) in zip(levels, origins):
        level_pixels = (
            render_sprites(compute_sprite_indices(level), scale)
            if level
            else _draw_cross((slot_width - 1) * scale, (slot_height - 1) * scale)
        )
        top = y + caption_height
        height, width = level_pixels.shape
        pixels[top : top + height, x : x + width] = level_pixels
    return encode_png(pixels, dict(zip(origins, captions)))


def _draw_cross(width: int, height: int) -> NDArray[np.uint8]:
    image = Image.new("L", (width, height), int(Tile.WALL))
    for diagonal in ((0, 0, width, height), (0, height, width, 0)):
        ImageDraw.Draw(image).line(diagonal, int(Tile.STAIRS_DOWN), width=3)
    return np.asarray(image)


def resolve_scale(cell_count: int, scale: int | None) -> int:
    """Return `scale`, or a default for `cell_count` cells if it is None.

    Raise PlanError if the image would exceed `MAX_PIXELS`.
    """
    if scale is None:
        scale = max(min(math.isqrt(_DEFAULT_PIXEL_COUNT // cell_count), _DEFAULT_SCALE), 1)
    if cell_count * scale * scale > MAX_PIXELS:
        max_scale = math.isqrt(MAX_PIXELS // cell_count)
        advice = f"use scale={max_scale} or less" if max_scale else "draw fewer levels"
        raise PlanError(f"scale={scale} exceeds the limit of {MAX_PIXELS} pixels: {advice}")
    return scale


def encode_png(
    pixels: NDArray[np.uint8], captions: dict[tuple[int, int], str] | None = None
) -> bytes:
    """Encode `pixels`, which index `PALETTE`, as PNG. `captions` maps pixel positions to text."""
    image = Image.fromarray(pixels)
    image.putpalette(PALETTE.tobytes())
    for (x, y), caption in (captions or {}).items():
        ImageDraw.Draw(image).text((x + 4, y + 1), caption, int(Tile.WALL), font_size=13)
    buffer = io.BytesIO()
    image.save(buffer, "PNG")
    return buffer.getvalue()
