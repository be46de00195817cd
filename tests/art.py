"""Draw the tileset of `Tileset.default()`. `python -m tests.art` regenerates its two files."""

import itertools
import random

import numpy as np
from PIL import Image, ImageDraw

from planner.files.markup import serialize_xml
from planner.files.tiled.xml_conversion import to_xml
from planner.io.tiled.tileset import DEFAULT_TILESET_FILES

TILE_SIZE, COLUMN_COUNT = 16, 10
WALL, FLOOR, WATER = 1, 2, 3
_Y, _X = np.indices((TILE_SIZE, TILE_SIZE))


def _compute_color_map(corners):
    """Return the Wang color of each pixel of a tile, with a 4-pixel margin.

    `corners` lists the corner colors clockwise from the top right.
    """
    y, x = np.clip((np.indices((TILE_SIZE + 8, TILE_SIZE + 8)) - 3.5) / TILE_SIZE, 0, 1)
    top_right, bottom_right, bottom_left, top_left = corners
    quadrant_colors = np.where(
        y < 0.5,
        np.where(x < 0.5, top_left, top_right),
        np.where(x < 0.5, bottom_left, bottom_right),
    )
    weights = x * (1 - y), x * y, (1 - x) * y, (1 - x) * (1 - y)
    water_weight, floor_weight = (
        sum(weight * (corner == color) for weight, corner in zip(weights, corners))
        for color in (WATER, FLOOR)
    )
    # Walls fill whole quadrants. Shorelines are curved by bilinear interpolation.
    return np.where(
        quadrant_colors == WALL, WALL, np.where(water_weight > floor_weight, WATER, FLOOR)
    )


def _draw_wang_tile(corners, variant):
    color_map = _compute_color_map(corners)

    def get_shifted_colors(dx, dy):
        return color_map[4 + dy : 4 + dy + TILE_SIZE, 4 + dx : 4 + dx + TILE_SIZE]

    def is_near(color, radius):
        offsets = itertools.product(range(-radius, radius + 1), repeat=2)
        return np.any([get_shifted_colors(dx, dy) == color for dx, dy in offsets], axis=0)

    colors, rng = get_shifted_colors(0, 0), random.Random(variant)
    pixels = np.zeros((TILE_SIZE, TILE_SIZE, 3), np.uint8)
    is_wall, is_floor, is_water = (colors == color for color in (WALL, FLOOR, WATER))
    pixels[is_floor] = 150, 136, 116
    pixels[is_floor & ((_X == 8) | (_Y == 8))] = 126, 113, 98
    pixels[is_floor & ((_X == 9) | (_Y == 9)) & (_X != 8) & (_Y != 8)] = 163, 149, 128
    pixels[is_water] = 52, 104, 150
    pixels[is_water & (_Y % 8 == 3) & ((_X + _Y // 8 * 8) % 16 < 4)] = 86, 142, 184
    pixels[is_water & is_near(FLOOR, 1)] = 150, 196, 216
    pixels[is_wall] = 30, 27, 38
    pixels[is_wall & (is_near(FLOOR, 3) | is_near(WATER, 3))] = 92, 88, 108
    pixels[is_wall & (is_near(FLOOR, 1) | is_near(WATER, 1))] = 128, 124, 146
    # Draw a wall's front face where the pixels to its south are not wall.
    is_face = is_wall & (get_shifted_colors(0, 4) != WALL)
    pixels[is_face] = 104, 78, 70
    pixels[is_face & ((_Y % 2 == 1) & ((_X + _Y // 2 * 2) % 4 == 0))] = 70, 52, 52
    is_shaded = ~is_wall & (
        (get_shifted_colors(0, -2) == WALL) | (get_shifted_colors(-1, 0) == WALL)
    )
    pixels[is_shaded] = pixels[is_shaded] * 0.7
    for _ in range(3 * variant):
        x, y = (2 + int(rng.random() * 11) for _ in "xy")
        pixels[y, x : x + 2] = pixels[y, x] * (0.8 if corners[0] == FLOOR else 1.3)
    return Image.fromarray(pixels).convert("RGBA")


def _draw_fixture(kind):
    image = Image.new("RGBA", (TILE_SIZE, TILE_SIZE))
    draw = ImageDraw.Draw(image)
    if kind == "door":
        draw.rectangle((1, 1, 14, 14), (150, 92, 44), (58, 36, 24))
        for x in (5, 10):
            draw.line((x, 2, x, 13), (112, 66, 32))
        draw.rectangle((11, 7, 12, 8), (240, 204, 90))
        return image
    draw.rectangle((1, 1, 14, 14), (30, 27, 38))
    for step in range(4):
        shade = 230 - 22 * step if kind == "stairs_up" else 40 + 36 * step
        draw.rectangle((2, 2 + 3 * step, 13, 3 + 3 * step), (shade, shade - 8, shade - 20))
    return image


def build_tileset_files():
    """Return the contents of the .tsx file, and the tile sheet image."""
    wang_tiles = [(corners, 0) for corners in itertools.product((WALL, FLOOR, WATER), repeat=4)]
    wang_tiles += [((color,) * 4, variant) for color in (WALL, FLOOR) for variant in (1, 2, 3)]
    fixture_kinds = "door", "stairs_up", "stairs_down"
    images = [*itertools.starmap(_draw_wang_tile, wang_tiles), *map(_draw_fixture, fixture_kinds)]
    sheet = Image.new(
        "RGBA", (COLUMN_COUNT * TILE_SIZE, -(-len(images) // COLUMN_COUNT) * TILE_SIZE)
    )
    for index, image in enumerate(images):
        sheet.paste(image, (index % COLUMN_COUNT * TILE_SIZE, index // COLUMN_COUNT * TILE_SIZE))
    colors = {"Rock": "#5c586c", "Floor": "#e4d9bc", "Water": "#5496d4"}
    wang_set = {
        "name": "Dungeon",
        "type": "corner",
        "tile": -1,
        "colors": [
            {"name": name, "color": color, "tile": -1, "probability": 1}
            for name, color in colors.items()
        ],
        "wangtiles": [
            {"tileid": index, "wangid": [value for corner in corners for value in (0, corner)]}
            for index, (corners, _) in enumerate(wang_tiles)
        ],
    }
    tiles = [
        {"id": tile_id, "probability": 0.1}
        for tile_id, (_, variant) in enumerate(wang_tiles)
        if variant
    ]
    tiles += [
        {"id": tile_id, "type": kind} for tile_id, kind in enumerate(fixture_kinds, len(wang_tiles))
    ]
    fields = {
        "version": "1.8",
        "name": "dungeon",
        "tilewidth": TILE_SIZE,
        "tileheight": TILE_SIZE,
        "tilecount": len(images),
        "columns": COLUMN_COUNT,
        "image": DEFAULT_TILESET_FILES[1].name,
        "imagewidth": sheet.width,
        "imageheight": sheet.height,
        "tiles": tiles,
        "wangsets": [wang_set],
    }
    return serialize_xml(to_xml("tileset", fields)), sheet


if __name__ == "__main__":
    tsx_data, image = build_tileset_files()
    DEFAULT_TILESET_FILES[0].write_bytes(tsx_data)
    image.save(DEFAULT_TILESET_FILES[1], optimize=True)
