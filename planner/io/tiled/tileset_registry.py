"""The tilesets of a map that is being written, and their first global tile ids."""

from pathlib import Path

from planner.errors import PlanError
from planner.files.disk import format_relative_path
from planner.files.tiled.paths import rebase_paths
from planner.files.tiled.records import Fields
from planner.files.tiled.tile_data import TILE_BITS
from planner.files.tiled.tile_index import TilesetSource
from planner.validation import format_value

_FILE_KEYS = {"version", "tiledversion", "type", "firstgid", "editorsettings"}


class TilesetRegistry:
    """Lists each tileset once. A .tmj embeds them, as Phaser requires; a .tmx references files."""

    def __init__(self, map_path: Path) -> None:
        self._directory = map_path.resolve().parent
        self._embeds_files = map_path.suffix.lower() == ".tmj"
        self.entries: list[Fields] = []
        self._first_gids: dict[TilesetSource, int] = {}
        self._first_gids_by_entry: dict[Path | str, int] = {}
        self._next_gid = 1

    def add_tileset(self, source: TilesetSource) -> int:
        """Add `source` unless the map has that tileset already, and return its first gid."""
        if source not in self._first_gids:
            entry = self._build_entry(source)
            if (key := source.file or repr(entry)) not in self._first_gids_by_entry:
                self._first_gids_by_entry[key] = self._append_entry(entry, source)
            self._first_gids[source] = self._first_gids_by_entry[key]
        return self._first_gids[source]

    def rebase_paths(self, fields: Fields, directory: Path) -> Fields:
        """Copy `fields`, making its paths relative to the map instead of to `directory`."""
        return rebase_paths(fields, directory, self._format_path)

    def _append_entry(self, entry: Fields, source: TilesetSource) -> int:
        first_gid = self._next_gid
        self._next_gid += source.id_count
        if self._next_gid > TILE_BITS:
            raise PlanError(
                f"with the {source.id_count} tiles of {format_value(source.tileset.name)}, the map "
                f"exceeds Tiled's limit of {TILE_BITS} tile ids: use smaller tilesets"
            )
        self.entries.append({"firstgid": first_gid, **entry})
        return first_gid

    def _build_entry(self, source: TilesetSource) -> Fields:
        if source.file and not self._embeds_files:
            return {"source": self._format_path(source.file)}
        tileset = source.tileset
        fields = {key: value for key, value in tileset.fields.items() if key not in _FILE_KEYS}
        if tileset.image:
            fields |= {"margin": tileset.margin, "spacing": tileset.spacing}
        if tileset.sheet_tile_count:
            fields |= {"columns": tileset.column_count, "tilecount": tileset.sheet_tile_count}
            fields |= {"imagewidth": tileset.imagewidth, "imageheight": tileset.imageheight}
        return self.rebase_paths(fields, source.directory)

    def _format_path(self, path: Path) -> str:
        text = format_relative_path(path, self._directory)
        # Tiled parses a bare file name that contains a colon as a URL.
        return text if "/" in text else f"./{text}"
