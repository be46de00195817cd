"""Load a level from an exported Tiled map, including any changes made in the editor.

The embedded save provides the original level. Changed tiles are applied to it as an edit, followed
by the objects that differ from the saved ones.
"""

import contextlib
import re
from collections.abc import Set
from pathlib import Path

import attrs

from planner.editing.rebuilding import apply_changes
from planner.errors import PlanError
from planner.files.tiled.map_file import MapFile
from planner.files.tiled.records import Map
from planner.geometry import masks
from planner.geometry.masks import Mask
from planner.io.tiled.embedded_save import decode_embedded_save
from planner.io.tiled.gameplay_objects import apply_drops, apply_locks, read_keys, read_spawns
from planner.io.tiled.map_objects import MapObjects, is_same_text
from planner.io.tiled.painted_tiles import find_tile_changes, read_terrain, read_tiles
from planner.io.tiled.reconstruction import reconstruct_level
from planner.io.tiled.room_objects import apply_room_objects
from planner.model import Cell, Level, Room, Terrain, Tile
from planner.model.edited_cells import EditedCells
from planner.model.object_ids import IdTable
from planner.model.road import infer_road_width
from planner.model.tiles import Grid, is_walkable
from planner.segmentation.level_builder import build_level_from_tiles, find_stair_cell
from planner.segmentation.tile_maps import ParsedTileMap

_OBJECT_LAYERS = "rooms", "doors", "roads", "keys", "spawns", "marks", "terrain"
# Limits the total area of a layer's rectangles, in map areas. Real overlap is far smaller.
_MAX_COVERAGE_FACTOR = 500


def load_tiled_map(tiled: Map, path: Path | None) -> Level:
    """Return the level that `tiled` describes. Object templates are read only if `path` is set."""
    if path:
        _resolve_templates(MapFile(path, tiled))
    tiles, terrain = read_tiles(tiled), read_terrain(tiled)
    for layer in ("rooms", "doors"):
        covered_area = sum(
            tiled.compute_cell_box(map_object).get_view(tiles).size
            for map_object in tiled.list_objects(layer)
        )
        if covered_area > _MAX_COVERAGE_FACTOR * tiles.size:
            raise PlanError(
                f"the {layer} cover the map over {_MAX_COVERAGE_FACTOR} times: "
                "delete the duplicate objects"
            )
    saved_level = decode_embedded_save(tiled, is_walkable(tiles))
    objects = MapObjects(tiled, saved_level)
    keys = read_keys(objects, is_walkable(tiles))
    key_cells = {key.cell for key in keys.values()}
    if saved_level:
        level = _apply_tiles(saved_level, tiles, terrain, key_cells, set())
    elif level_without_roads := reconstruct_level(tiled, tiles, terrain):
        door_cells = {door.cell for door in level_without_roads.unpaired_doors}
        level = _apply_tiles(level_without_roads, tiles, terrain, key_cells, door_cells)
        level = attrs.evolve(
            level,
            edited_cells=EditedCells(),
            road_width=infer_road_width(level.roads),
            id_table=IdTable.from_lists(level.id_table.lists),
        )
    else:
        segmented_level = build_level_from_tiles(ParsedTileMap(tiles), 0)
        level = _apply_tiles(segmented_level, tiles, terrain, key_cells, set())
    level, room_ids = apply_room_objects(level, objects)
    level = apply_drops(apply_locks(level, objects, room_ids, keys), objects, room_ids)
    road_width = re.fullmatch(r"[1-9][0-9]{0,3}", tiled.get_property_text("road_width"))
    has_same_seed = saved_level and is_same_text(
        str(saved_level.seed), tiled.get_property_text("seed")
    )
    return attrs.evolve(
        level,
        seed=level.seed if has_same_seed else _parse_seed(tiled.get_property_text("seed")),
        spawns=read_spawns(objects, level),
        road_width=int(road_width[0]) if road_width else level.road_width,
    )


def _resolve_templates(file: MapFile) -> None:
    for name in _OBJECT_LAYERS:
        for layer in file.map.find_layers(name, "objectgroup"):
            if any(map_object.fields.get("template") for map_object in layer.objects):
                file.resolve_objects(layer)


def _apply_tiles(
    level: Level,
    tiles: Grid,
    terrain: dict[Terrain, Mask],
    key_cells: Set[Cell],
    door_cells: Set[Cell],
) -> Level:
    """Return `level` edited to match `tiles`, with a room under each new cell in `key_cells`.

    `door_cells` are included in the edit, so that their doors are paired.
    """
    changes = find_tile_changes(level, tiles, terrain)
    stairs = _choose_stairs(level, tiles, key_cells)
    new_cells = {*key_cells, *stairs} - {key.cell for key in level.keys}
    for x, y in {cell for cell in new_cells if not isinstance(level.at(cell), Room)} | door_cells:
        changes.setdefault((x, y), Tile(tiles.item(y, x)))
    for cell, old_cell, tile in zip(
        stairs, (level.stairs_up, level.stairs_down), (Tile.STAIRS_UP, Tile.STAIRS_DOWN)
    ):
        if cell != old_cell:
            changes[cell] = tile
    if not changes:
        return level
    # Keys are read from the map objects later, so no lock may recreate a key that has no object.
    locks = tuple(
        lock if lock.key in key_cells else attrs.evolve(lock, key=None) for lock in level.locks
    )
    return apply_changes(attrs.evolve(level, keys=(), locks=locks), changes, stairs, key_cells)


def _choose_stairs(level: Level, tiles: Grid, key_cells: Set[Cell]) -> tuple[Cell, Cell]:
    """Return the up and down stair cells in `tiles`.

    A missing stair is placed on the free floor cell nearest to its cell in `level`.
    """
    painted_cells = [
        find_stair_cell(ParsedTileMap(tiles), tile) for tile in (Tile.STAIRS_UP, Tile.STAIRS_DOWN)
    ]
    stairs: list[Cell] = []
    for cell, (x, y) in zip(painted_cells, (level.stairs_up, level.stairs_down)):
        if cell is None:
            free_cells = [
                candidate
                for candidate in masks.list_true_cells(tiles == Tile.FLOOR.value)
                if candidate not in key_cells and candidate not in stairs
            ]
            if not free_cells:
                raise PlanError("the map has no free floor cell for its stairs: add floor tiles")
            cell = min(
                free_cells, key=lambda candidate: abs(candidate[0] - x) + abs(candidate[1] - y)
            )
        stairs.append(cell)
    return stairs[0], stairs[1]


def _parse_seed(text: str) -> int | str:
    with contextlib.suppress(ValueError):
        if str(number := int(text or 0)) == (text or "0"):
            return number
    return text
