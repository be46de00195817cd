"""Find the tileset and the geometry of the tile that a global tile id refers to."""

import bisect
from functools import cached_property
from pathlib import Path

import attrs

from planner.errors import PlanError
from planner.files.disk import validate_path
from planner.files.tiled.parsing import convert_tileset, measure_image, read_tileset
from planner.files.tiled.records import (
    Fields,
    TileEntry,
    TilesetEntry,
    TilesetRecord,
    convert_record,
)
from planner.files.tiled.tile_data import DIAGONAL_FLIP, TILE_BITS
from planner.files.tiled.vectors import Vector, scale_vector
from planner.validation import format_value

#: The position of a tile object's (x, y), as a fraction of its size.
_ALIGNMENTS = {
    f"{row}{column}" or "center": complex(x, y)
    for row, y in (("top", 0), ("", 0.5), ("bottom", 1))
    for column, x in (("left", 0), ("", 0.5), ("right", 1))
}
_BUILT_IN_PREFIXES = ":/", "qrc:/"


@attrs.frozen(eq=False)
class TilesetSource:
    """A tileset, and the directory that its paths are relative to."""

    tileset: TilesetRecord
    directory: Path
    #: None if it is embedded in a map.
    file: Path | None = None

    @cached_property
    def id_count(self) -> int:
        return self.tileset.id_count

    def find_tile(self, tile_id: int) -> TileImage:
        """Return the tile with the local id `tile_id`."""
        tileset, entry = self.tileset, self._entries.get(tile_id)
        if any(owner and owner.imagewidth and not owner.image for owner in (tileset, entry)):
            raise PlanError(
                f"the tileset {format_value(tileset.name)} has an embedded image: use an image file"
            )
        width = height = 0
        if entry and entry.image:
            width, height = measure_image(entry, self.directory)
            width, height = entry.width or width, entry.height or height
        size = complex(width or tileset.tilewidth, height or tileset.tileheight)
        return TileImage(self, tile_id, size)

    @cached_property
    def _entries(self) -> dict[int, TileEntry]:
        return {entry.id: entry for entry in self.tileset.tiles}


@attrs.frozen
class TileImage:
    """One tile of a tileset."""

    source: TilesetSource
    tile_id: int
    size: Vector

    def get_layer_size(self, cell_size: Vector) -> Vector:
        """Return the size at which a tile layer draws it, before any diagonal flip."""
        return cell_size if self.source.tileset.tilerendersize == "grid" else self.size

    def compute_center(self, size: Vector, gid: int) -> Vector:
        """Return its center relative to its bottom left, at `size` and with `gid`'s flags."""
        tileset = self.source.tileset
        scale = complex(size.real / self.size.real, size.imag / self.size.imag)
        if tileset.fillmode == "preserve-aspect-fit":
            scale = min(scale.real, scale.imag) * (1 + 1j)
        # A flip does not affect the tile offset, and keeps the bottom left corner fixed.
        offset = scale_vector(complex(tileset.tileoffset.x, tileset.tileoffset.y), scale)
        return offset + (size * -1j if gid & DIAGONAL_FLIP else size.conjugate()) / 2

    def compute_object_center(self, size: Vector, gid: int) -> Vector:
        """Return its center relative to the (x, y) of an object of `size`, before rotation."""
        alignment = _ALIGNMENTS.get(self.source.tileset.objectalignment, 1j)
        return self.compute_center(size, gid) + scale_vector(size, 1j - alignment)


class TileIndex:
    """The tilesets of a map or an object template. One that is never used is never read."""

    def __init__(self, tilesets: list[Fields], directory: Path) -> None:
        self._directory = directory
        self._fields = {convert_record(entry, TilesetEntry).firstgid: entry for entry in tilesets}
        self._first_gids = sorted(self._fields)
        self._sources: dict[int, TilesetSource] = {}
        self._tiles: dict[int, TileImage] = {}

    def find_tile(self, gid: int) -> TileImage:
        """Return the tile that `gid` refers to, ignoring its flags."""
        gid &= TILE_BITS
        if gid not in self._tiles:
            self._tiles[gid] = self._load_tile(gid)
        return self._tiles[gid]

    def _load_tile(self, gid: int) -> TileImage:
        if index := bisect.bisect(self._first_gids, gid):
            first_gid = self._first_gids[index - 1]
            if first_gid not in self._sources:
                self._sources[first_gid] = self._load_tileset(self._fields[first_gid])
            if gid - first_gid < (source := self._sources[first_gid]).id_count:
                return source.find_tile(gid - first_gid)
        raise PlanError(f"the tile id {gid} is in no tileset: erase that tile")

    def _load_tileset(self, fields: Fields) -> TilesetSource:
        if not (name := fields.get("source")):
            return TilesetSource(convert_tileset(fields, self._directory), self._directory)
        if name.startswith(_BUILT_IN_PREFIXES):
            raise PlanError(
                f"the tileset {format_value(name)} is built into Tiled, so a game cannot load it: "
                "erase its tiles"
            )
        file = (self._directory / validate_path(name)).resolve()
        return TilesetSource(read_tileset(file), file.parent, file)
