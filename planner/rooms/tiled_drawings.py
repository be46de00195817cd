"""Convert a room drawn in Tiled to a text drawing."""

import functools

import attrs
import numpy as np

from planner.errors import PlanError
from planner.files.tiled.map_file import MapFile
from planner.files.tiled.records import Layer, Map, Object
from planner.files.tiled.shapes import estimate_work, rasterize_object
from planner.files.tiled.tile_data import TILE_BITS, decode_gids
from planner.geometry.masks import Mask
from planner.model import DOOR_MARK, Box, Cell, CellSet, Terrain, Tile
from planner.rooms.drawings import MAX_DRAWING_SIDE, TemplateDrawing
from planner.validation import MAX_PROCESSED_CELLS, format_value

#: The names of the layers that define the room, by layer type.
_LAYOUT_LAYERS = {
    "tilelayer": ("floor", "doors"),
    "objectgroup": ("floor", "doors", "marks", "terrain"),
}
MAX_LAYER_COUNT = 1024
MAX_TERRAIN_COUNT = 256
# Terrain glyphs come from Unicode's private use area, so they cannot collide with a mark.
_FIRST_TERRAIN_CODE_POINT = 0xF0000


@attrs.frozen
class TiledDrawing:
    """A text drawing converted from a room's Tiled map."""

    text: str
    legend: dict[str, Tile | Terrain]
    #: The map cells that `text` covers.
    bounds: Box

    def find_floor_box(self) -> Box:
        """Return the bounding box of the floor, in map cells."""
        box = TemplateDrawing.from_text(self.text, self.legend).find_floor_box()
        return Box.from_cell(
            (box.left + self.bounds.left, box.top + self.bounds.top), box.width, box.height
        )


def is_decoration(layer: Layer) -> bool:
    """Return whether an export copies `layer`. The floor is both layout and decoration."""
    name = layer.name.strip().lower()
    return name == "floor" or name not in _LAYOUT_LAYERS.get(layer.type, ())


def convert_to_drawing(map_file: MapFile) -> TiledDrawing:
    """Convert the layers floor, doors, marks and terrain of `map_file`."""
    tiled_map = map_file.map
    if len(tiled_map.layers) > MAX_LAYER_COUNT:
        raise PlanError(f"a room's map may have at most {MAX_LAYER_COUNT} layers: merge some")
    objects = [
        map_object
        for name in _LAYOUT_LAYERS["objectgroup"]
        for layer in tiled_map.find_layers(name, "objectgroup")
        for map_object in map_file.resolve_objects(layer)
    ]
    bounds = _compute_bounds(tiled_map)
    step_count = sum(estimate_work(map_object, tiled_map, bounds) for map_object in objects)
    if step_count > MAX_PROCESSED_CELLS:
        raise PlanError(
            f"the floor, door, mark and terrain objects take over {MAX_PROCESSED_CELLS} steps to "
            "convert to cells: use fewer objects, or polygons with fewer points"
        )
    if not (floor := _rasterize_layers(tiled_map, "floor", bounds)).any():
        layer_names = [layer.name for layer in tiled_map.layers]
        raise PlanError(
            f"paint the floor on a layer named 'floor': the layers are {format_value(layer_names)}"
        )
    glyphs = np.where(floor, ".", "#")
    terrain_glyphs: dict[Terrain, str] = {}
    for terrain_object in tiled_map.list_objects("terrain"):
        glyph = terrain_glyphs.setdefault(
            parse_object_terrain(terrain_object),
            chr(_FIRST_TERRAIN_CODE_POINT + len(terrain_glyphs)),
        )
        if len(terrain_glyphs) > MAX_TERRAIN_COUNT:
            raise PlanError(f"a room may have at most {MAX_TERRAIN_COUNT} terrain names: use fewer")
        cells = _rasterize_within(terrain_object, tiled_map, bounds)
        cells.box.get_view(glyphs)[cells.array] = glyph
    for mark in tiled_map.list_objects("marks"):
        x, y = cell = _find_mark_cell(mark, tiled_map, bounds)
        if not (len(mark.name) == 1 and mark.name.isalnum()):
            raise PlanError(
                f"the mark at {cell} is named {format_value(mark.name)}: use one letter"
            )
        index = y - bounds.top, x - bounds.left
        if not (bounds.contains(Box.from_cell(cell)) and glyphs[index] == "."):
            raise PlanError(f"the mark {mark.name!r} at {cell} is not on plain floor: move it")
        glyphs[index] = mark.name
    glyphs[_rasterize_layers(tiled_map, "doors", bounds)] = DOOR_MARK
    legend: dict[str, Tile | Terrain] = {
        glyph: terrain for terrain, glyph in terrain_glyphs.items()
    }
    return TiledDrawing("\n".join(map("".join, glyphs.tolist())), legend, bounds)


def parse_object_terrain(terrain_object: Object) -> Terrain:
    """Return the terrain that `terrain_object` names.

    Its `tile` property defaults to WATER for the name "water", and otherwise to FLOOR.
    """
    default_tile_name = "WATER" if terrain_object.name == "water" else "FLOOR"
    tile_name = terrain_object.get_property_text("tile").strip().upper() or default_tile_name
    if tile_name not in Tile.__members__:
        raise PlanError(
            f"the terrain {format_value(terrain_object.name)} has the unknown tile "
            f"{format_value(tile_name)}"
        )
    return Terrain(terrain_object.name, Tile[tile_name])


def _compute_bounds(tiled_map: Map) -> Box:
    """Return the map's box, extended to the tile layers and door objects that lie outside it."""
    offsets = [
        tiled_map.get_cell_offset(layer)
        for name in _LAYOUT_LAYERS["tilelayer"]
        for layer in tiled_map.find_layers(name, "tilelayer")
    ]
    boxes = [
        Box.from_cell(offset, tiled_map.width, tiled_map.height) for offset in [(0, 0), *offsets]
    ]
    bounds = functools.reduce(
        Box.union, [*boxes, *map(tiled_map.compute_cell_box, tiled_map.list_objects("doors"))]
    )
    if max(bounds.width, bounds.height) > MAX_DRAWING_SIDE:
        raise PlanError(
            f"a room's map may have at most {MAX_DRAWING_SIDE} rows and columns, including layer "
            f"offsets and door objects; this one has {bounds.width}x{bounds.height}"
        )
    return bounds


def _rasterize_layers(tiled_map: Map, name: str, bounds: Box) -> Mask:
    """Return the cells of `bounds` that have a tile or an object in the layers called `name`."""
    mask = np.zeros((bounds.height, bounds.width), bool)
    for layer in tiled_map.find_layers(name, "tilelayer"):
        x, y = tiled_map.get_cell_offset(layer)
        box = Box.from_cell((x - bounds.left, y - bounds.top), tiled_map.width, tiled_map.height)
        box.get_view(mask)[:] |= decode_gids(layer, tiled_map) & TILE_BITS > 0
    for map_object in tiled_map.list_objects(name):
        _rasterize_within(map_object, tiled_map, bounds).paint(mask, True)
    return mask


def _rasterize_within(map_object: Object, tiled_map: Map, bounds: Box) -> CellSet:
    """Return the cells of `map_object`, relative to the top left of `bounds`."""
    cells = rasterize_object(map_object, tiled_map, bounds)
    return attrs.evolve(cells, x=cells.x - bounds.left, y=cells.y - bounds.top)


def _find_mark_cell(mark: Object, tiled_map: Map, bounds: Box) -> Cell:
    """Return the cell of `mark` that is nearest to its center, which a concave shape may omit."""
    x, y = center = tiled_map.compute_cell_box(mark).center
    cells = rasterize_object(mark, tiled_map, bounds)
    if center in cells or not cells:
        return center
    return min(cells, key=lambda cell: (cell[0] - x) ** 2 + (cell[1] - y) ** 2)
