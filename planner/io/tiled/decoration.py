"""Copy the layers and objects of rooms drawn in Tiled into a level's map."""

import itertools
from collections.abc import Iterator, Mapping

import attrs
import numpy as np
from numpy.typing import NDArray

from planner.errors import PlanError
from planner.files.disk import prefix_errors_with_path
from planner.files.tiled.map_file import MapFile
from planner.files.tiled.properties import merge_properties, replace_values
from planner.files.tiled.records import Fields, Layer, Object
from planner.files.tiled.tile_data import HORIZONTAL_FLIP, TILE_BITS, decode_gids, transform_gids
from planner.files.tiled.tile_index import TileImage
from planner.files.tiled.vectors import Vector, format_vector, round_number, swap_axes
from planner.geometry.masks import Mask
from planner.io.tiled.layer_stack import ImagePatch, LayerStack, ObjectPatch, Patch, TilePatch
from planner.io.tiled.room_files import RoomFile
from planner.io.tiled.room_transform import RoomTransform
from planner.io.tiled.tile_objects import (
    TileObject,
    convert_image_layer,
    convert_tiles,
    select_object_tiles,
)
from planner.io.tiled.tileset_registry import TilesetRegistry
from planner.model import Box, CellSet, Level, Room
from planner.rooms.tiled_drawings import is_decoration

#: The limit on objects that replace tiles and images, in all rooms together.
MAX_TILE_OBJECTS = 1_000_000
# The names of the level's own layers. A room's layer "keys" is renamed "room keys", and so on.
_RESERVED_NAMES = {
    *("art", "tiles", "fixtures", "rooms", "doors", "roads", "keys", "spawns", "marks", "terrain"),
}
#: Attributes that are omitted at their default, so that layers from XML and JSON compare equal.
_LAYER_DEFAULTS: Fields = {
    **{"class": "", "color": "", "draworder": "topdown", "mode": "normal", "properties": []},
    **{"offsetx": 0, "offsety": 0, "opacity": 1, "parallaxx": 1, "parallaxy": 1, "tintcolor": ""},
}


def build_room_layers(
    level: Level,
    room_files: Mapping[str, RoomFile],
    tilesets: TilesetRegistry,
    object_ids: Iterator[int],
) -> list[Fields]:
    """Return the merged decoration layers of all rooms, from the lowest up."""
    stack = LayerStack(level.width, level.height)
    context = _ExportContext(level, tilesets, object_ids)
    for room in level.rooms:
        if room.source:
            room_file, index = room_files[room.source.path], -1
            file = room_file.file
            transform = RoomTransform.from_room(room, room_file.floor_box, file.map.tilewidth)
            with prefix_errors_with_path(file.path):
                for patch in _RoomCopier(room, file, transform, context).iterate_patches():
                    index = stack.add_patch(patch, min_index=index + 1)
    return stack.build_layers()


@attrs.define
class _ExportContext:
    """The state of the level's map that all rooms share."""

    level: Level
    tilesets: TilesetRegistry
    object_ids: Iterator[int]
    tile_object_count: int = 0

    def reserve_tile_objects(self, count: int) -> None:
        self.tile_object_count += count
        if self.tile_object_count > MAX_TILE_OBJECTS:
            raise PlanError(
                f"the rooms' images and oversized tiles need over {MAX_TILE_OBJECTS} objects: "
                "use fewer rooms, or rotate=False and mirror=False"
            )


@attrs.define
class _RoomCopier:
    """Converts the decoration of one placed room to the level's coordinates and ids."""

    room: Room
    file: MapFile
    transform: RoomTransform
    context: _ExportContext
    #: The new id for each object id in the file.
    _id_map: dict[object, int] = attrs.field(init=False, factory=dict)

    def iterate_patches(self) -> Iterator[Patch]:
        layers = [layer for layer in self.file.map.layers if is_decoration(layer)]
        objects = itertools.chain.from_iterable(map(self.file.resolve_objects, layers))
        new_ids = dict(zip(objects, self.context.object_ids))
        self._id_map = {map_object.id: new_id for map_object, new_id in new_ids.items()}
        for layer in layers:
            if layer.type == "tilelayer":
                yield from self._copy_tile_layer(layer)
            elif layer.type == "objectgroup":
                yield self._copy_object_layer(layer, new_ids)
            elif layer.type == "imagelayer" and layer.image:
                yield self._copy_image_layer(layer)

    def _copy_tile_layer(self, layer: Layer) -> Iterator[Patch]:
        tiled, level = self.file.map, self.context.level
        level_box = Box(0, 0, level.width, level.height)
        drawn_box = self.transform.transform_box(
            Box.from_cell(tiled.get_cell_offset(layer), tiled.width, tiled.height)
        )
        gids = decode_gids(layer, tiled)
        is_allowed = self.transform.restore_mask(self._find_allowed_cells(drawn_box))
        gids = np.where(is_allowed & (gids & TILE_BITS > 0), gids, np.uint32(0))
        is_object = select_object_tiles(gids, self.file, self.transform)
        new_gids = self._renumber_tiles(np.where(is_object, np.uint32(0), gids))

        box = self.transform.transform_box(Box(0, 0, tiled.width, tiled.height))
        offset = layer.offset
        if np.count_nonzero(_crop_array(new_gids, box, level_box)) < np.count_nonzero(new_gids):
            # Without their offset, some tiles are outside the level, so move them by whole cells.
            offset -= complex(*tiled.get_cell_offset(layer)) * tiled.tilewidth
            box = drawn_box
        attributes = self._build_attributes(layer, "tilelayer", offset)
        yield TilePatch(
            attributes, _clip_box(box, level_box), _crop_array(new_gids, box, level_box)
        )
        if is_object.any():
            self.context.reserve_tile_objects(int(is_object.sum()))
            objects = convert_tiles(gids, is_object, self.file)
            yield self._copy_tile_objects(layer, objects, layer.offset)

    def _find_allowed_cells(self, box: Box) -> Mask:
        """Return the cells of `box` that may get a tile. Other rooms, doors and roads may not."""
        level, room = self.context.level, self.room
        level_box = Box(0, 0, level.width, level.height)
        is_allowed = np.zeros((box.height, box.width), bool)
        _crop_array(is_allowed, box, level_box)[:] = ~_crop_array(level.walkable, level_box, box)
        floor = CellSet(room.x, room.y, room.width, room.mask)
        _crop_array(is_allowed, box, floor.box)[:] |= _crop_array(floor.array, floor.box, box)
        return is_allowed

    def _renumber_tiles(self, gids: NDArray[np.uint32]) -> NDArray[np.uint32]:
        """Return the tiles with the level's gids, mirrored and rotated."""
        distinct_gids, indices = np.unique(gids, return_inverse=True)
        new_gids = [
            gid and self._renumber_tile(self.file.tile_index.find_tile(gid), gid)
            for gid in distinct_gids.tolist()
        ]
        flipped = transform_gids(np.array(new_gids, np.uint32), self.room.mirrored, self.room.turns)
        return self.transform.transform_array(flipped[indices])

    def _renumber_tile(self, tile: TileImage, gid: int) -> int:
        return self.context.tilesets.add_tileset(tile.source) + tile.tile_id | gid & ~TILE_BITS

    def _copy_object_layer(self, layer: Layer, new_ids: Mapping[Object, int]) -> ObjectPatch:
        copies = {
            map_object: self._copy_object(
                map_object, self.file.object_tiles.get(map_object), new_ids[map_object]
            )
            for map_object in layer.objects
        }
        is_indexed = layer.fields.get("draworder") == "index"
        drawn_objects = (
            copies if is_indexed else sorted(copies, key=lambda map_object: map_object.y)
        )
        attributes = self._build_attributes(layer, "objectgroup", layer.offset)
        return ObjectPatch(
            attributes, [*copies.values()], [copies[map_object] for map_object in drawn_objects]
        )

    def _copy_image_layer(self, layer: Layer) -> Patch:
        if layer.repeatx or layer.repeaty or not self.transform.is_translation:
            objects = convert_image_layer(layer, self.file.map, self.file.directory)
            self.context.reserve_tile_objects(len(objects))
            return self._copy_tile_objects(layer, objects, offset=0j)
        image = self._rebase_fields(layer.image_fields)
        offset = format_vector(self.transform.transform_point(layer.offset), "offsetx", "offsety")
        return ImagePatch(self._build_attributes(layer, "imagelayer", 0j) | image, offset)

    def _copy_tile_objects(
        self, layer: Layer, objects: list[TileObject], offset: Vector
    ) -> ObjectPatch:
        copies = [
            self._copy_object(
                tile_object.map_object, tile_object.tile, next(self.context.object_ids)
            )
            for tile_object in objects
        ]
        attributes = self._build_attributes(layer, "objectgroup", offset) | {"draworder": "index"}
        return ObjectPatch(attributes, copies, copies)

    def _copy_object(self, map_object: Object, tile: TileImage | None, new_id: int) -> Fields:
        fields = self._rebase_fields(map_object.fields)
        fields |= {"id": new_id, **self.transform.transform_object(map_object)}
        if tile:
            mirror_flag = HORIZONTAL_FLIP if self.room.mirrored else 0
            fields["gid"] = self._renumber_tile(tile, map_object.gid) ^ mirror_flag
        return fields

    def _build_attributes(self, layer: Layer, layer_type: str, offset: Vector) -> Fields:
        """Return the fields of the copy of `layer`, except its contents.

        `offset` is in the coordinates of the room's file.
        """
        offset = self.transform.transform_vector(offset)
        parallax = complex(layer.parallaxx, layer.parallaxy)
        parallax = swap_axes(parallax) if self.room.turns % 2 else parallax
        ancestors, group = [layer.fields], layer.group
        while group:
            ancestors.insert(0, group.fields)
            group = group.group
        values = layer.fields | {
            **format_vector(offset, "offsetx", "offsety"),
            **format_vector(parallax, "parallaxx", "parallaxy"),
            "opacity": round_number(layer.opacity),
            "tintcolor": layer.tintcolor,
            "properties": merge_properties(*ancestors),
        }
        name = f"room {layer.name}" if layer.name.strip().lower() in _RESERVED_NAMES else layer.name
        attributes = {"type": layer_type, "name": name, "visible": layer.visible}
        for key, default in _LAYER_DEFAULTS.items():
            if values.get(key, default) != default:
                attributes[key] = values[key]
        return self._rebase_fields(attributes)

    def _rebase_fields(self, fields: Fields) -> Fields:
        """Copy `fields` with the paths and object references that the level's map needs."""
        fields = self.context.tilesets.rebase_paths(fields, self.file.directory)
        return replace_values(fields, "object", lambda old_id: self._id_map.get(old_id, 0))


def _clip_box(box: Box, bounds: Box) -> Box:
    """Return the intersection of `box` and `bounds`, which is empty if they do not overlap."""
    return (
        box.intersection(bounds)
        if box.overlaps(bounds)
        else Box.from_cell((box.left, box.top), 0, 0)
    )


def _crop_array[T: np.generic](array: NDArray[T], array_box: Box, bounds: Box) -> NDArray[T]:
    """Return a view of the part of `array`, which covers `array_box`, that is inside `bounds`."""
    box = _clip_box(array_box, bounds)
    corner = box.left - array_box.left, box.top - array_box.top
    return Box.from_cell(corner, box.width, box.height).get_view(array)
