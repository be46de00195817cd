"""A map on disk, with the object templates and tilesets that it refers to."""

from pathlib import Path

import attrs
from msgspec import Struct

from planner.errors import PlanError
from planner.files.disk import prefix_errors_with_path, validate_path
from planner.files.tiled.parsing import convert_map, read_document
from planner.files.tiled.paths import rebase_paths
from planner.files.tiled.properties import merge_properties
from planner.files.tiled.records import Fields, Layer, Map, Object, convert_record
from planner.files.tiled.tile_data import TILE_BITS
from planner.files.tiled.tile_index import TileImage, TileIndex

_SHAPE_KEYS = frozenset({"ellipse", "point", "capsule", "polygon", "polyline", "text"})


class _TemplateRecord(Struct):
    """JSON has `object` and `tileset`, and the XML reader gives `objects` and `tilesets`."""

    object: Fields | None = None
    tileset: Fields | None = None
    objects: list[Fields] = []
    tilesets: list[Fields] = []


@attrs.frozen
class _ObjectTemplate:
    #: The object, with absolute paths.
    fields: Fields
    tile_index: TileIndex


class MapFile:
    """A map file. Referenced files are read on first use, so unused ones need not exist."""

    def __init__(self, path: Path, parsed: Map | None = None) -> None:
        fields = parsed.fields if parsed else read_document(path, "map")
        with prefix_errors_with_path(path):
            self.map = parsed or convert_map(fields)
        self.path, self.directory = path, path.resolve().parent
        self.tile_index = TileIndex(fields.get("tilesets", []), self.directory)
        #: The tile of each resolved tile object. Its gid may refer to a template's tileset.
        self.object_tiles: dict[Object, TileImage] = {}
        self._templates: dict[Path, _ObjectTemplate] = {}
        self._resolved_layers: set[Layer] = set()

    def resolve_objects(self, layer: Layer) -> list[Object]:
        """Apply templates and tilesets to `layer.objects` in place, and return that list."""
        if layer not in self._resolved_layers:
            layer.objects = [self._resolve_object(instance) for instance in layer.objects]
            self._resolved_layers.add(layer)
        return layer.objects

    def _resolve_object(self, instance: Object) -> Object:
        resolved, tile_index = instance, self.tile_index
        if name := instance.fields.get("template"):
            template = self._get_template(self.directory / validate_path(name))
            fields = _apply_template(template.fields, instance)
            resolved = convert_record(fields, Object)
            resolved.fields, resolved.layer_offset = fields, instance.layer_offset
            tile_index = self.tile_index if instance.gid else template.tile_index
        if resolved.gid & TILE_BITS:
            self.object_tiles[resolved] = tile = tile_index.find_tile(resolved.gid)
            resolved.width = resolved.width or tile.size.real
            resolved.height = resolved.height or tile.size.imag
            resolved.image_center = tile.compute_object_center(resolved.size, resolved.gid)
        return resolved

    def _get_template(self, path: Path) -> _ObjectTemplate:
        if (path := path.resolve()) not in self._templates:
            self._templates[path] = _read_template(path)
        return self._templates[path]


def _read_template(path: Path) -> _ObjectTemplate:
    document = read_document(path, "template")
    with prefix_errors_with_path(path):
        record = convert_record(document, _TemplateRecord)
        if not (objects := record.objects if record.object is None else [record.object]):
            raise PlanError("the template has no object: save it again from Tiled")
        tilesets = [record.tileset] if record.tileset else record.tilesets
        convert_record(objects[0], Object)
        fields = rebase_paths(objects[0], path.parent, str)
        return _ObjectTemplate(fields, TileIndex(tilesets, path.parent))


def _apply_template(template: Fields, instance: Object) -> Fields:
    """Return the fields of `instance`, with those that it does not set taken from `template`."""
    overrides = {key: value for key, value in instance.fields.items() if value != ""}
    if not instance.gid:
        overrides.pop("gid", None)
    # Tiled overrides the size only as a whole.
    if not (instance.width and instance.height):
        overrides = {key: overrides[key] for key in overrides if key not in ("width", "height")}
    excluded_keys = {"id", "x", "y"}
    if any(map(overrides.get, _SHAPE_KEYS)):
        excluded_keys |= _SHAPE_KEYS
    fields = {key: value for key, value in template.items() if key not in excluded_keys} | overrides
    del fields["template"]
    if properties := merge_properties(template, overrides):
        fields["properties"] = properties
    return fields
