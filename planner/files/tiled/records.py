"""Typed records for the supported parts of a Tiled map, with Tiled's JSON field names."""

import math
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct, field

from planner.errors import PlanError
from planner.files.tiled.vectors import Vector, rotate_vector, scale_vector
from planner.model import Box, Cell

#: A map, a layer, a tileset, a tile, an object or a property, in the JSON form.
type Fields = dict[str, Any]
type Gid = Annotated[int, Meta(ge=0, lt=2**32)]
type Pixels = Annotated[float, Meta(gt=-1e9, lt=1e9)]
type TileLength = Annotated[int, Meta(ge=1, lt=2**31)]
type Color = Annotated[str, Meta(pattern=r"\A(#?([0-9a-fA-F]{2}){3,4})?\Z")]

MAX_NESTING_DEPTH = 32


def convert_record[T](fields: Any, record_type: type[T]) -> T:
    """Convert `fields` to `record_type`, or raise PlanError with the path of the invalid value."""
    try:
        return msgspec.convert(fields, record_type, strict=False)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise PlanError(f"not readable as a Tiled file: {repr(str(error))[1:-1]}") from None


def validate_depth(depth: int) -> None:
    """Raise PlanError if `depth` exceeds `MAX_NESTING_DEPTH`, which bounds all recursion."""
    if depth > MAX_NESTING_DEPTH:
        raise PlanError(
            f"groups, classes or lists are nested more than {MAX_NESTING_DEPTH} deep: flatten some"
        )


class Property(Struct):
    name: str
    value: Any = ""


class PropertyOwner(Struct, kw_only=True):
    """Base class for elements that have custom properties."""

    properties: list[Property] = []
    #: The JSON form that the record was converted from.
    fields: dict[str, Any] = {}

    def get_property_text(self, name: str) -> str:
        """Return the property `name` formatted as in a .tmx file, or "" if it is not set."""
        value = next((entry.value for entry in self.properties if entry.name == name), "")
        return str(value).lower() if isinstance(value, bool) else str(value)

    def get_property_flag(self, name: str) -> bool:
        """Return whether the property `name` is set to true."""
        return self.get_property_text(name).strip().lower() == "true"


class PixelPoint(Struct):
    x: Pixels
    y: Pixels


class Object(PropertyOwner, eq=False):
    x: Pixels = 0
    y: Pixels = 0
    width: Pixels = 0
    height: Pixels = 0
    id: int = 0
    name: str = ""
    gid: Gid = 0
    rotation: Pixels = 0
    polygon: list[PixelPoint] = []
    polyline: list[PixelPoint] = []
    ellipse: bool = False
    capsule: bool = False
    #: The effective offset of its layer. Not a field of the file.
    layer_offset: Vector = 0j
    #: The center of its image relative to (x, y), before rotation, if its tileset has been read.
    image_center: Vector | None = None

    @property
    def size(self) -> Vector:
        return complex(self.width, self.height)

    @property
    def local_center(self) -> Vector:
        """The center of its rectangle relative to (x, y), before rotation."""
        if self.image_center is not None:
            return self.image_center
        # By default, (x, y) is the bottom left of a tile object and the top left of any other.
        return (self.size.conjugate() if self.gid else self.size) / 2

    @property
    def local_vertices(self) -> list[Vector]:
        """Its points, or its rectangle's corners, relative to (x, y) and before rotation."""
        if points := self.polygon or self.polyline:
            return [complex(point.x, point.y) for point in points]
        corners = -1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j
        return [self.local_center + scale_vector(self.size / 2, corner) for corner in corners]

    def locate_point(self, local_point: Vector) -> Vector:
        """Convert `local_point`, which is relative to (x, y), to a position in the map."""
        anchor = complex(self.x, self.y) + self.layer_offset
        return anchor + rotate_vector(local_point, self.rotation)


class ImageOwner(PropertyOwner, kw_only=True):
    """A tileset, a tile of an image collection, or an image layer."""

    image: str = ""
    imagewidth: Gid = 0
    imageheight: Gid = 0

    @property
    def image_fields(self) -> Fields:
        """A copy of the fields that describe its image."""
        keys = "image", "imagewidth", "imageheight", "transparentcolor"
        return {key: self.fields[key] for key in keys if key in self.fields}


class Layer(ImageOwner, eq=False):
    type: str
    name: str = ""
    # In `Map.layers`, these seven are effective values, which include those of enclosing groups.
    visible: bool = True
    offsetx: Pixels = 0
    offsety: Pixels = 0
    opacity: Pixels = 1
    tintcolor: Color = ""
    parallaxx: Pixels = 1
    parallaxy: Pixels = 1
    data: str | list[Gid] = ""
    encoding: str = "csv"
    compression: str = ""
    objects: list[Object] = []
    repeatx: bool = False
    repeaty: bool = False
    #: The children of a group layer, in the JSON form.
    layers: list[Any] = []
    #: The group that contains it. Not a field of the file.
    group: Layer | None = None

    @property
    def offset(self) -> Vector:
        return complex(self.offsetx, self.offsety)


class TilesetEntry(Struct):
    firstgid: Gid
    name: str = ""
    source: str = ""


class TileEntry(ImageOwner):
    id: Gid
    # The size of the part of `image` that the tile uses, if it does not use all of it.
    width: Gid = 0
    height: Gid = 0
    probability: Annotated[float, Meta(ge=0, lt=1e9)] = 1
    # Only Tiled 1.9 names this field "class".
    type: str = ""
    class_: str = field(default="", name="class")


class WangColor(Struct):
    name: str = ""


class WangTile(Struct):
    tileid: Gid
    #: A 1-based color index (0 for none) for each edge and corner, clockwise from the top edge.
    wangid: Annotated[list[Annotated[int, Meta(ge=0, le=255)]], Meta(min_length=8, max_length=8)]


class WangSet(Struct):
    name: str = ""
    type: Literal["corner", "edge", "mixed"] = "mixed"
    colors: list[WangColor] = []
    wangtiles: list[WangTile] = []


class Transformations(Struct):
    hflip: bool = False
    vflip: bool = False
    rotate: bool = False
    preferuntransformed: bool = False


class TilesetRecord(ImageOwner):
    tilewidth: TileLength
    tileheight: TileLength
    name: str = ""
    tilecount: Gid = 0
    spacing: Gid = 0
    margin: Gid = 0
    objectalignment: str = "unspecified"
    tileoffset: PixelPoint = field(default_factory=lambda: PixelPoint(0, 0))
    tilerendersize: str = "tile"
    fillmode: str = "stretch"
    tiles: list[TileEntry] = []
    wangsets: list[WangSet] = []
    transformations: Transformations = field(default_factory=Transformations)

    @property
    def column_count(self) -> int:
        return self._count_tiles(self.imagewidth, self.tilewidth)

    @property
    def sheet_tile_count(self) -> int:
        """The number of tiles in `image`."""
        return self.column_count * self._count_tiles(self.imageheight, self.tileheight)

    @property
    def id_count(self) -> int:
        """The number of ids that it uses. A collection may have gaps."""
        return max(self.tilecount, self.sheet_tile_count, *(tile.id + 1 for tile in self.tiles), 1)

    def _count_tiles(self, image_length: int, tile_length: int) -> int:
        # Tiled requires the margin at the top and left only.
        return max(image_length - self.margin + self.spacing, 0) // (tile_length + self.spacing)


class Map(PropertyOwner):
    width: int
    height: int
    tilewidth: TileLength
    tileheight: TileLength
    #: In drawing order. Groups are replaced by their children.
    layers: list[Layer]
    tilesets: list[TilesetEntry] = []
    orientation: str = "orthogonal"
    renderorder: str = "right-down"
    infinite: bool = False

    @property
    def cell_size(self) -> Vector:
        return complex(self.tilewidth, self.tileheight)

    def find_layers(self, name: str, layer_type: str) -> list[Layer]:
        """Return the layers of `layer_type` whose name, stripped and lowercased, is `name`."""
        return [
            layer
            for layer in self.layers
            if layer.type == layer_type and layer.name.strip().lower() == name
        ]

    def list_objects(self, layer_name: str) -> list[Object]:
        """Return the objects of all object layers named `layer_name`."""
        layers = self.find_layers(layer_name, "objectgroup")
        return [map_object for layer in layers for map_object in layer.objects]

    def convert_to_cells(self, pixels: Vector) -> Vector:
        """Convert a vector from pixels to cells, without rounding."""
        return complex(pixels.real / self.tilewidth, pixels.imag / self.tileheight)

    def get_cell_offset(self, layer: Layer) -> Cell:
        """Return the offset of `layer`, rounded to whole cells."""
        offset = self.convert_to_cells(layer.offset)
        return math.floor(offset.real + 0.5), math.floor(offset.imag + 0.5)

    def compute_cell_box(self, map_object: Object) -> Box:
        """Return the cells whose centers are in the bounding box of `map_object`.

        On an axis where that box is at most one cell long, take the cell under its center.
        """
        points = map(map_object.locate_point, map_object.local_vertices)
        vertices = [self.convert_to_cells(point) for point in points]
        left, right = _compute_span([vertex.real for vertex in vertices])
        top, bottom = _compute_span([vertex.imag for vertex in vertices])
        return Box(left, top, right, bottom)


def _compute_span(coordinates: list[float]) -> tuple[int, int]:
    start, end = min(coordinates), max(coordinates)
    if end - start <= 1:
        return (middle := math.floor((start + end) / 2)), middle + 1
    return math.floor(start + 0.5), math.floor(end + 0.5)
