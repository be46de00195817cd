"""Read Tiled's maps, tilesets and object templates, as XML or as JSON."""

from pathlib import Path

from planner.errors import PlanError
from planner.files.disk import MAX_TEXT_BYTES, prefix_errors_with_path, read_bytes, validate_path
from planner.files.json_parsing import parse_json
from planner.files.markup import parse_xml
from planner.files.tiled.groups import flatten_groups
from planner.files.tiled.images import read_image_size
from planner.files.tiled.records import Fields, ImageOwner, Map, TilesetRecord, convert_record
from planner.files.tiled.xml_conversion import from_xml
from planner.validation import format_value, validate_cell_count, validate_map_size

_JSON_SUFFIXES = ".tmj", ".tsj", ".tj", ".json"


def parse_map(data: bytes, is_xml: bool) -> Map:
    """Parse a map without opening the files that it refers to. `MapFile` reads those."""
    return convert_map(_parse_document(data, "map", is_xml))


def convert_map(fields: Fields) -> Map:
    """Convert a map from the JSON form. It must be finite and orthogonal."""
    tiled = convert_record(fields, Map)
    tiled.fields, tiled.layers = fields, list(flatten_groups(fields["layers"]))
    if tiled.infinite:
        raise PlanError("the map is infinite: turn that off in Tiled's Map Properties")
    if tiled.orientation != "orthogonal":
        raise PlanError(f"the map is {format_value(tiled.orientation)}: make it orthogonal")
    width, height = validate_map_size(tiled.width, tiled.height, min_side=1)
    validate_cell_count("reading a Tiled map", width * height)
    return tiled


def read_document(path: Path, root_tag: str) -> Fields:
    """Read a map, a tileset or a template into the JSON form. The suffix selects the parser."""
    data = read_bytes(path, MAX_TEXT_BYTES)
    with prefix_errors_with_path(path):
        return _parse_document(data, root_tag, is_xml=path.suffix.lower() not in _JSON_SUFFIXES)


def _parse_document(data: bytes, root_tag: str, is_xml: bool) -> Fields:
    if is_xml:
        return from_xml(parse_xml(data, f"a Tiled {root_tag}", root_tag))
    return convert_record(parse_json(data), dict)


def read_tileset(path: Path) -> TilesetRecord:
    """Read a .tsx or .tsj file."""
    fields = read_document(path, "tileset")
    with prefix_errors_with_path(path):
        return convert_tileset(fields, path.parent)


def convert_tileset(fields: Fields, directory: Path | None = None) -> TilesetRecord:
    """Convert a tileset from the JSON form. With `directory`, measure its image there."""
    tileset = convert_record(fields, TilesetRecord)
    tileset.fields = fields
    if directory:
        tileset.imagewidth, tileset.imageheight = measure_image(tileset, directory)
    return tileset


def measure_image(owner: ImageOwner, directory: Path) -> tuple[int, int]:
    """Return the size of the image file, or the recorded size if it is missing or an SVG."""
    size = read_image_size(directory / validate_path(owner.image))
    return size or (owner.imagewidth, owner.imageheight)
