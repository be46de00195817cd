"""The sprites of tiles, terrain and objects, shared by PNG output, Tiled export and `play`."""

import functools
import itertools
import zlib
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from planner.model import Direction, Level, Tile
from planner.model.room import CORRIDOR_TAG
from planner.model.terrain import WATER

_TILE_COLORS = {
    Tile.WALL: (38, 35, 48),
    Tile.FLOOR: (228, 217, 188),
    Tile.DOOR: (186, 108, 48),
    Tile.ROAD: (150, 138, 122),
    Tile.STAIRS_UP: (36, 150, 84),
    Tile.STAIRS_DOWN: (200, 44, 52),
    Tile.WATER: (84, 150, 212),
    Tile.SECRET_DOOR: (112, 88, 150),
}
#: A lock and its key have the same accent color, as do all spawns of one kind.
ACCENT_COLORS = (
    (240, 176, 0),
    (150, 70, 220),
    (0, 176, 186),
    (236, 84, 170),
    (120, 176, 20),
    (50, 84, 226),
    (250, 110, 30),
    (120, 70, 60),
)
_GRID_LINE_COLOR = len(Tile) + len(ACCENT_COLORS)
PALETTE = np.array([*_TILE_COLORS.values(), *ACCENT_COLORS, (214, 202, 172)], np.uint8)
# The first sprite index of each category. The tiles come first. Each category then has one sprite
# per accent color, except for the arrows, which have one per direction.
_LOCK, _KEY, _SPAWN, _WALKABLE_TERRAIN, _LIQUID_TERRAIN, _SOLID_TERRAIN, _ARROW = range(
    len(Tile), len(Tile) + 7 * len(ACCENT_COLORS), len(ACCENT_COLORS)
)
_SPRITE_COUNT = _ARROW + len(Direction)
_TERRAIN_SPRITES = {
    Tile.WATER: _LIQUID_TERRAIN,
    Tile.WALL: _SOLID_TERRAIN,
    Tile.FLOOR: _WALKABLE_TERRAIN,
    Tile.ROAD: _WALKABLE_TERRAIN,
}
# At a smaller scale, a sprite is a solid color.
_MIN_SYMBOL_SCALE = 6


def compute_sprite_indices(level: Level, with_locks: bool = True) -> NDArray[np.uint8]:
    """Return the sprite index of each cell, indexed [y, x]. `with_locks` adds locks and keys."""
    indices = level.grid.copy()
    # Junctions are rooms in the graph, but are drawn as road.
    for room in level.tagged(CORRIDOR_TAG):
        room_indices = room.box.get_view(indices)
        room_indices[room.floor & (room_indices == Tile.FLOOR.value)] = Tile.ROAD
    for terrain, cells in level.list_patches():
        if terrain != WATER and terrain.tile in _TERRAIN_SPRITES:
            is_visible = cells.array & (cells.box.get_view(level.grid) == int(terrain.tile))
            sprite_index = _TERRAIN_SPRITES[terrain.tile] + get_accent_index(terrain.name)
            cells.box.get_view(indices)[is_visible] = sprite_index
    for road in level.roads if level.is_directed else ():
        if road.one_way:
            road.doors[0].paint(indices, _ARROW + road.doors[0].direction.heading)
            road.doors[1].paint(indices, _ARROW + road.doors[1].direction.opposite.heading)
    spawn_accents = _assign_spawn_accents(dict.fromkeys(spawn.kind for spawn in level.spawns))
    for spawn in level.spawns:
        indices[spawn.cell[::-1]] = _SPAWN + spawn_accents[spawn.kind]
    if not with_locks:
        return indices
    key_accents = {
        name: (number - 1) % len(ACCENT_COLORS)
        for name, number in assign_key_numbers(level).items()
    }
    for key in level.keys:
        indices[key.cell[::-1]] = _KEY + key_accents[key.name]
    for lock in level.locks:
        for door in lock.doors:
            door.paint(indices, _LOCK + key_accents[lock.name])
    return indices


def _assign_spawn_accents(kinds: Iterable[str]) -> dict[str, int]:
    """Map each of `kinds` to the accent index of its name, or on a collision to the next free one.

    Without a collision, a kind therefore has the same color on every floor.
    """
    accents: dict[str, int] = {}
    for kind in kinds:
        preferred, used = get_accent_index(kind), set(accents.values())
        candidates = ((preferred + step) % len(ACCENT_COLORS) for step in range(len(ACCENT_COLORS)))
        accents[kind] = next((accent for accent in candidates if accent not in used), preferred)
    return accents


def assign_key_numbers(level: Level) -> dict[str, int]:
    """Map each distinct lock or key name in `level` to a number, starting at 1."""
    names = [lock.name for lock in level.locks] + [key.name for key in level.keys]
    return dict(zip(dict.fromkeys(names), itertools.count(1)))


def get_accent_index(name: str) -> int:
    """Hash the `name` of a terrain or a spawn kind to a stable index into `ACCENT_COLORS`."""
    return zlib.crc32(name.encode(errors="surrogatepass")) % len(ACCENT_COLORS)


def render_sprites(indices: NDArray[np.uint8], scale: int) -> NDArray[np.uint8]:
    """Render a grid of sprite `indices` at `scale` pixels per cell. Pixels index `PALETTE`."""
    row_count, column_count = indices.shape
    return (
        _build_sprite_atlas(scale)[indices]
        .swapaxes(1, 2)
        .reshape(row_count * scale, column_count * scale)
    )


@functools.lru_cache(maxsize=8)
def _build_sprite_atlas(scale: int) -> NDArray[np.uint8]:
    return np.array([_draw_sprite(index, scale) for index in range(_SPRITE_COUNT)])


def _draw_sprite(index: int, scale: int) -> NDArray[np.uint8]:
    color = index if index < _LOCK else len(Tile) + (index - _LOCK) % len(ACCENT_COLORS)
    if index >= _ARROW:
        return np.rot90(_draw_arrow(scale), _ARROW - index)
    image = Image.new("L", (scale, scale), color)
    if scale < _MIN_SYMBOL_SCALE:
        return np.asarray(image)
    draw, last_pixel = ImageDraw.Draw(image), scale - 1
    wall_color, floor_color = int(Tile.WALL), int(Tile.FLOOR)

    def scale_coordinates(*sixteenths: int) -> list[int]:
        return [round(coordinate * last_pixel / 16) for coordinate in sixteenths]

    if index in (Tile.FLOOR, Tile.STAIRS_UP, Tile.STAIRS_DOWN) or _KEY <= index < _LIQUID_TERRAIN:
        draw.rectangle((0, 0, last_pixel, last_pixel), _GRID_LINE_COLOR)
        draw.rectangle((1, 1, last_pixel, last_pixel), floor_color)
    if index == Tile.STAIRS_UP:
        draw.polygon(scale_coordinates(8, 1, 15, 14, 1, 14), color)
    elif index == Tile.STAIRS_DOWN:
        draw.polygon(scale_coordinates(1, 2, 15, 2, 8, 15), color)
    elif _LOCK <= index < _KEY:
        draw.ellipse(scale_coordinates(5, 3, 11, 9), wall_color)
        draw.rectangle(scale_coordinates(7, 8, 9, 13), wall_color)
    elif _KEY <= index < _SPAWN:
        draw.rectangle(scale_coordinates(6, 7, 16, 9), color)
        draw.rectangle(scale_coordinates(12, 9, 15, 13), color)
        draw.ellipse(scale_coordinates(0, 3, 9, 13), color, wall_color)
    elif _SPAWN <= index < _WALKABLE_TERRAIN:
        draw.ellipse(scale_coordinates(3, 3, 14, 14), color)
    elif _WALKABLE_TERRAIN <= index < _LIQUID_TERRAIN:
        for x, y in ((3, 3), (11, 5), (6, 11)):
            draw.rectangle(scale_coordinates(x, y, x + 2, y + 2), color)
    elif index >= _SOLID_TERRAIN:
        draw.rectangle((0, 0, last_pixel, last_pixel), wall_color)
        draw.rectangle(scale_coordinates(4, 4, 12, 12), color)
    elif index == Tile.SECRET_DOOR:
        draw.rectangle((0, 0, last_pixel, last_pixel), outline=wall_color, width=scale // 4)
    return np.asarray(image)


def _draw_arrow(scale: int) -> NDArray[np.uint8]:
    """Draw the sprite of a one-way door that leads north."""
    image, last_pixel = Image.new("L", (scale, scale), int(Tile.DOOR)), scale - 1
    vertices = [(last_pixel / 2, 0), (last_pixel, last_pixel * 0.8), (0, last_pixel * 0.8)]
    ImageDraw.Draw(image).polygon(vertices, int(Tile.WALL if scale > 1 else Tile.STAIRS_DOWN))
    return np.asarray(image)
