"""Tile objects that replace what a tile layer or an image layer cannot draw in a placed room.

Tiled anchors a tile at the bottom left of its cell however it is flipped, and draws rows in a
fixed order. So a tile whose image is not exactly its cell would move, or overlap its neighbours
differently, when the room is rotated. An image layer cannot be rotated at all.
"""

import itertools
import math
from pathlib import Path

import attrs
import numpy as np
from numpy.typing import NDArray

from planner.errors import PlanError
from planner.files.tiled.map_file import MapFile
from planner.files.tiled.parsing import convert_tileset, measure_image
from planner.files.tiled.records import Layer, Map, Object
from planner.files.tiled.tile_data import DIAGONAL_FLIP, transform_gids
from planner.files.tiled.tile_index import TileImage, TilesetSource
from planner.files.tiled.vectors import Vector, rotate_vector, scale_vector, swap_axes
from planner.geometry.masks import Mask
from planner.io.tiled.room_transform import RoomTransform
from planner.validation import format_value

MAX_IMAGE_COPIES = 10_000


@attrs.frozen
class TileObject:
    """An object in the coordinates of the room's file. Only the flags of its gid apply."""

    map_object: Object
    tile: TileImage


def select_object_tiles(gids: NDArray[np.uint32], file: MapFile, transform: RoomTransform) -> Mask:
    """Return the cells of a tile layer whose tiles must become objects."""
    selected = np.zeros(gids.shape, bool)
    if transform.is_translation and file.map.renderorder == "right-down":
        return selected
    distinct_gids, indices = np.unique(gids, return_inverse=True)
    extents = np.array([_compute_extent(gid, file) for gid in distinct_gids.tolist()])
    is_irregular = extents != (0, 0, 1, 1)
    # Tiles that fill exactly their column survive mirroring, if rows are still drawn top down.
    keeps_rows = not transform.turns and file.map.renderorder.endswith("down")
    if not (is_irregular[:, ::2] if keeps_rows else is_irregular).any():
        return selected
    selected = is_irregular.any(axis=1)[indices]
    # The tiles that these overlap become objects too, to keep their drawing order.
    return selected | _compute_coverage(selected, extents[indices[selected]]) & (gids > 0)


def _compute_extent(gid: int, file: MapFile) -> tuple[float, float, float, float]:
    """Return the left, top, right and bottom of a tile, in cells from the top left of its cell."""
    if not gid:
        return 0, 0, 1, 1
    tile = file.tile_index.find_tile(gid)
    size = tile.get_layer_size(file.map.cell_size)
    center = file.map.convert_to_cells(tile.compute_center(size, gid)) + 1j
    half_size = file.map.convert_to_cells(swap_axes(size) if gid & DIAGONAL_FLIP else size) / 2
    start, end = center - half_size, center + half_size
    return start.real, start.imag, end.real, end.imag


def _compute_coverage(cells: Mask, extents: NDArray[np.float64]) -> Mask:
    """Return the union of `extents`, one for each of `cells`, using a 2D difference array."""
    height, width = cells.shape
    origins = np.argwhere(cells)[:, ::-1]
    left, top = (origins + np.floor(extents[:, :2])).clip(0, (width, height)).astype(int).T
    right, bottom = (origins + np.ceil(extents[:, 2:])).clip(0, (width, height)).astype(int).T
    differences = np.zeros((height + 1, width + 1), int)
    for rows, columns, sign in (
        (top, left, 1),
        (top, right, -1),
        (bottom, left, -1),
        (bottom, right, 1),
    ):
        np.add.at(differences, (rows, columns), sign)
    return differences.cumsum(axis=0).cumsum(axis=1)[:-1, :-1] > 0


def convert_tiles(gids: NDArray[np.uint32], cells: Mask, file: MapFile) -> list[TileObject]:
    """Convert the tiles on `cells` to objects, in the order in which Tiled draws them."""
    tiled = file.map
    rows, columns = cells.nonzero()
    order = np.lexsort(
        (
            -columns if tiled.renderorder.startswith("left") else columns,
            -rows if tiled.renderorder.endswith("up") else rows,
        )
    )
    objects = []
    for x, y in zip(columns[order].tolist(), rows[order].tolist()):
        gid, rotation = int(gids[y, x]), 0
        tile = file.tile_index.find_tile(gid)
        size = tile.get_layer_size(tiled.cell_size)
        center = scale_vector(complex(x, y + 1), tiled.cell_size) + tile.compute_center(size, gid)
        # Objects use `rotation` instead of the diagonal flip.
        if gid & DIAGONAL_FLIP:
            gid = int(transform_gids(np.array(gid, np.uint32), mirrored=False, turns=3))
            rotation = 90
        objects.append(_create_object(tile, gid, center, size, rotation))
    return objects


def convert_image_layer(layer: Layer, tiled: Map, directory: Path) -> list[TileObject]:
    """Convert an image layer to one object, or to as many as cover the room's map if it repeats.

    A repeating image layer would cover the whole level. The positions include the layer's offset.
    """
    width, height = measure_image(layer, directory)
    if not (width and height):
        raise PlanError(
            f"cannot read the size of {format_value(layer.image)}, the image of the layer "
            f"{format_value(layer.name)}: restore that file, or use a PNG"
        )
    map_size = scale_vector(complex(tiled.width, tiled.height), tiled.cell_size)
    columns = _list_copy_indices(layer.offsetx, width, map_size.real) if layer.repeatx else range(1)
    rows = _list_copy_indices(layer.offsety, height, map_size.imag) if layer.repeaty else range(1)
    if (copy_count := len(columns) * len(rows)) > MAX_IMAGE_COPIES:
        raise PlanError(
            f"the layer {format_value(layer.name)} repeats its image {copy_count} times, "
            f"and the limit is {MAX_IMAGE_COPIES}: use a larger image"
        )
    fields = layer.image_fields
    fields |= {"name": Path(layer.image).stem, "tilewidth": width, "tileheight": height}
    fields |= {"imagewidth": width, "imageheight": height}
    tile = TilesetSource(convert_tileset(fields), directory).find_tile(0)
    centers = (complex(x + 0.5, y + 0.5) for y, x in itertools.product(rows, columns))
    return [
        _create_object(tile, 1, layer.offset + scale_vector(center, tile.size), tile.size, 0)
        for center in centers
    ]


def _list_copy_indices(offset: float, image_length: int, map_length: float) -> range:
    """Return the indices, along one axis, of the copies of an image that overlap the map."""
    return range(
        math.floor(-offset / image_length), math.ceil((map_length - offset) / image_length)
    )


def _create_object(
    tile: TileImage, gid: int, center: Vector, size: Vector, rotation: float
) -> TileObject:
    local_center = tile.compute_object_center(size, gid)
    anchor = center - rotate_vector(local_center, rotation)
    map_object = Object(
        x=anchor.real,
        y=anchor.imag,
        width=size.real,
        height=size.imag,
        gid=gid,
        rotation=rotation,
        image_center=local_center,
    )
    return TileObject(map_object, tile)
