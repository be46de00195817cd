"""Export a level as a Tiled map (.tmx or .tmj), with its tile sheets."""

import itertools
import json
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from planner.errors import PlanError
from planner.files.disk import prefix_errors_with_path
from planner.files.markup import serialize_xml
from planner.files.tiled import records
from planner.files.tiled.parsing import convert_tileset, read_tileset
from planner.files.tiled.records import Fields
from planner.files.tiled.tile_index import TilesetSource
from planner.files.tiled.xml_conversion import to_xml
from planner.io.json.sources import make_sources_relative
from planner.io.tiled.decoration import build_room_layers
from planner.io.tiled.embedded_save import SAVE_PROPERTY, encode_embedded_save
from planner.io.tiled.object_layers import ObjectLayerBuilder
from planner.io.tiled.room_files import read_room_files
from planner.io.tiled.tile_sheets import TileSheet, select_tile_sheets
from planner.io.tiled.tileset import DEFAULT_TILESET_FILES, Tileset
from planner.io.tiled.tileset_registry import TilesetRegistry
from planner.io.tiled.wang import select_wang_tiles
from planner.model import Level, Tile
from planner.model.tiles import is_transparent, is_walkable
from planner.validation import MAX_SCALE, format_value, validate_cell_count

_FIXTURE_TILES = Tile.DOOR, Tile.SECRET_DOOR, Tile.STAIRS_UP, Tile.STAIRS_DOWN
_OBJECT_DEFAULTS = {"name": "", "type": "", "width": 0, "height": 0, "rotation": 0, "visible": True}


def export_tiled_map(
    level: Level, path: Path, scale: int | None, art: Tileset | None
) -> dict[Path, bytes]:
    """Return the contents of each file to write, by path: the sidecar files, then the map.

    Files that the user has edited are omitted, so that they are not overwritten.
    """
    room_files = read_room_files(level)
    if art or room_files or path.suffix.lower() == ".tmj":
        validate_cell_count("a .tmj file, or a map with art,", level.width * level.height)
    map_files = [room_file.file for room_file in room_files.values()]
    tile_sizes = {file.path: (file.map.tilewidth, file.map.tileheight) for file in map_files}
    tilesets = TilesetRegistry(path)
    layers: list[Fields] = []
    sidecar_files: dict[Path, bytes] = {}
    fixture_layers: list[Fields] = []
    if art:
        art_path, tileset, sidecar_files = _load_art_tileset(art, path)
        tile_sizes[art_path] = tileset.tilewidth, tileset.tileheight
        with prefix_errors_with_path(art_path):
            tilesets.add_tileset(TilesetSource(tileset, art_path.parent, art_path))
            layers.append(_build_art_layer(level, art, tileset))
        fixture_layers = _build_fixture_layers(level, tileset)

    max_tile = Tile(int(level.grid.max()))
    sheets = select_tile_sheets(path, _resolve_scale(tile_sizes, scale), max_tile)
    scale = sheets[0].scale
    builder = ObjectLayerBuilder(level, scale)
    gids = np.zeros(len(Tile), np.uint32)
    for sheet in sheets:
        source = TilesetSource(_build_planner_tileset(sheet, builder), path.parent)
        first_gid = tilesets.add_tileset(source)
        gids[list(sheet.tiles)] = first_gid + np.arange(len(sheet.tiles))
    room_layers = build_room_layers(level, room_files, tilesets, builder.unused_ids)
    visibility = {"visible": False} if art else {}
    layers.append(_create_tile_layer("tiles", gids[level.grid]) | visibility)
    layers += _insert_level_layers([*fixture_layers, *builder.layers], room_layers)
    properties = {"seed": str(level.seed), "start": level.start, "exit": level.exit}
    properties["road_width"] = level.road_width
    properties[SAVE_PROPERTY] = encode_embedded_save(make_sources_relative(level, path))
    fields = {
        "version": "1.8",
        "tiledversion": "1.8.2",
        "orientation": "orthogonal",
        "renderorder": "right-down",
        **{"width": level.width, "height": level.height, "tilewidth": scale, "tileheight": scale},
        "infinite": False,
        "nextlayerid": len(layers) + 1,
        "nextobjectid": next(builder.unused_ids),
        "properties": builder.encode_properties(properties),
        "tilesets": tilesets.entries,
        "layers": [{"id": layer_id, **layer} for layer_id, layer in enumerate(layers, 1)],
    }
    sidecar_files |= {sheet.path: sheet.data for sheet in sheets if sheet.data}
    serialize_map = _serialize_tmj if path.suffix.lower() == ".tmj" else _serialize_tmx
    return sidecar_files | {path: serialize_map(fields)}


def _insert_level_layers(level_layers: list[Fields], room_layers: list[Fields]) -> list[Fields]:
    """Insert `level_layers` above the highest tile or image layer of the rooms."""
    index = len(room_layers)
    while index and room_layers[index - 1]["type"] == "objectgroup":
        index -= 1
    return [*room_layers[:index], *level_layers, *room_layers[index:]]


def _load_art_tileset(
    art: Tileset, map_path: Path
) -> tuple[Path, records.TilesetRecord, dict[Path, bytes]]:
    """Return the path and the record of `art`, and the files to write next to `map_path`.

    Only the default tileset is copied. An existing copy is kept, since the user may have edited it.
    """
    if art.path != DEFAULT_TILESET_FILES[0].resolve():
        return art.path, read_tileset(art.path), {}
    sources_by_copy = {
        map_path.resolve().with_name(source.name): source for source in DEFAULT_TILESET_FILES
    }
    tileset_path = next(iter(sources_by_copy))
    missing_files = {
        copy: source.read_bytes() for copy, source in sources_by_copy.items() if not copy.exists()
    }
    return (
        tileset_path,
        read_tileset(art.path if tileset_path in missing_files else tileset_path),
        missing_files,
    )


def _resolve_scale(tile_sizes: Mapping[Path, tuple[int, int]], scale: int | None) -> int | None:
    """Return the tile size that `scale` and `tile_sizes` share, or None if both are unset.

    Raises PlanError if they differ, or if a tile is not square or exceeds `MAX_SCALE`.
    """
    previous_description = f"scale={scale}"
    for path, (width, height) in tile_sizes.items():
        description = f"{format_value(str(path))} has tiles of {width}x{height}"
        if width != height or width > MAX_SCALE:
            raise PlanError(
                f"{description}: tiles must be square, and at most {MAX_SCALE} pixels wide"
            )
        if scale not in (None, width):
            raise PlanError(
                f"{description}, but {previous_description}: all tile sizes must be equal"
            )
        scale, previous_description = width, description
    return scale


def _create_tile_layer(name: str, gids: NDArray[np.uint32]) -> Fields:
    return {"type": "tilelayer", "name": name, "data": gids}


def _build_art_layer(level: Level, art: Tileset, tileset: records.TilesetRecord) -> Fields:
    """Return the layer of Wang tiles. `tileset` has firstgid 1, so its gids need no offset."""
    tiling = select_wang_tiles(level, art, tileset)
    shift = -tileset.tilewidth / 2
    offset = dict.fromkeys(("offsetx", "offsety"), int(shift) if shift.is_integer() else shift)
    return _create_tile_layer("art", tiling.gids) | (offset if tiling.is_offset else {})


def _build_fixture_layers(level: Level, tileset: records.TilesetRecord) -> list[Fields]:
    """Return a layer of doors and stairs, or none if `tileset` has no tiles of those classes."""
    gid_by_class = {
        (tile.type or tile.class_).lower(): tile.id + 1 for tile in reversed(tileset.tiles)
    }
    gids = np.array(
        [gid_by_class.get(tile.name.lower(), 0) * (tile in _FIXTURE_TILES) for tile in Tile],
        np.uint32,
    )
    return [_create_tile_layer("fixtures", gids[level.grid])] if gids.any() else []


def _build_planner_tileset(sheet: TileSheet, builder: ObjectLayerBuilder) -> records.TilesetRecord:
    """Return the tileset for `sheet`, with tile properties and collision boxes."""
    scale = sheet.scale
    first_tile = sheet.tiles[0]
    entries = []
    for tile in sheet.tiles:
        properties = {"walkable": is_walkable(tile), "transparent": is_transparent(tile)}
        # Godot's importer keeps only the properties that start with "data_".
        properties |= {f"data_{name}": flag for name, flag in properties.items()}
        entry = {
            "id": tile - first_tile,
            "type": tile.name.lower(),
            "properties": builder.encode_properties(properties),
        }
        if not is_walkable(tile):
            collision_box = {"id": 1, "x": 0, "y": 0, "width": scale, "height": scale}
            entry["objectgroup"] = {
                "type": "objectgroup",
                "draworder": "index",
                "id": 2,
                "objects": [collision_box],
            }
        entries.append(entry)
    return convert_tileset(
        {
            "name": f"planner {first_tile + 1}" if first_tile else "planner",
            "tilewidth": scale,
            "tileheight": scale,
            "image": sheet.path.name,
            "imagewidth": sheet.column_count * scale,
            "imageheight": sheet.row_count * scale,
            "tiles": entries,
        }
    )


def _serialize_tmx(fields: Fields) -> bytes:
    for layer in _prepare_tile_layers(fields):
        layer["data"] = (row.tolist() for row in layer["data"])
    return serialize_xml(to_xml("map", fields))


def _serialize_tmj(fields: Fields) -> bytes:
    """Return the map as JSON, adding the defaults that XML may omit but JSON readers require."""
    for layer in _prepare_tile_layers(fields):
        layer["data"] = layer["data"].ravel().tolist()
    tiles = [tile for tileset in fields["tilesets"] for tile in tileset.get("tiles", ())]
    collision_layers = filter(None, (tile.get("objectgroup") for tile in tiles))
    for layer in itertools.chain(fields["layers"], collision_layers):
        layer |= {"name": "", "x": 0, "y": 0, "opacity": 1, "visible": True} | layer
        layer |= {"draworder": "topdown"} | layer if "objects" in layer else {}
        for map_object in layer.get("objects", ()):
            if "template" not in map_object:
                map_object |= _OBJECT_DEFAULTS | map_object
    text = json.dumps(fields | {"type": "map"}, ensure_ascii=False, default=np.generic.item)
    return f"{text}\n".encode(errors="backslashreplace")


def _prepare_tile_layers(fields: Fields) -> Sequence[Fields]:
    """Set the width and height of each tile layer in `fields`, and return those layers."""
    layers = [layer for layer in fields["layers"] if layer["type"] == "tilelayer"]
    for layer in layers:
        layer |= {"width": fields["width"], "height": fields["height"]}
    return layers
