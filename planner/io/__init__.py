"""Save and load levels. Each format is imported on first use, to keep `import planner` fast."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from planner.api.from_tiles import from_tiles
from planner.errors import PlanError
from planner.files.disk import (
    decode_utf8,
    prefix_errors_with_path,
    read_bytes,
    validate_path,
    write_files_atomically,
)
from planner.files.json_parsing import parse_json
from planner.files.tiled import MAP_SUFFIXES
from planner.io.json.sources import make_sources_absolute, make_sources_relative
from planner.io.render.player_view import create_player_view
from planner.io.tiled.tileset import Tileset
from planner.model import Dungeon, Level
from planner.model.dungeon import get_floors
from planner.model.legend import Legend
from planner.validation import (
    MAX_SCALE,
    format_value,
    validate_bool,
    validate_instance,
    validate_integer,
)

_SINGLE_LEVEL_SUFFIXES = *MAP_SUFFIXES, ".dd2vtt", ".graphml", ".dot"
SUFFIXES = ".json", ".txt", ".png", ".svg", *_SINGLE_LEVEL_SUFFIXES


def save(
    level: Level | Dungeon,
    path: str | os.PathLike[str],
    *,
    scale: int | None = None,
    graph: bool = False,
    view: Literal["gm", "player"] = "gm",
    tileset: Tileset | None = None,
) -> None:
    """Write `level` in the format that the suffix of `path` selects. A failure changes no file.

    A .json, .txt, .png or .svg file can store a level or a dungeon. A .tmx, .tmj, .dd2vtt,
    .graphml or .dot file stores one level.

    Args:
        level: The level or dungeon to save.
        path: The output file.
        scale: Pixels per cell in an image or a Tiled map. None selects a default for the map.
        graph: Whether to overlay the room graph. Only for .svg files.
        view: "gm" draws everything. "player" omits names, tags, locks, keys, spawns, secret doors
            and the areas that are reachable only through secret doors.
        tileset: The tileset for auto-tiling a Tiled map.
    """
    if not isinstance(level, (Level, Dungeon)):
        raise PlanError(f"level must be a Level or a Dungeon, not {format_value(level)}")
    target = validate_path(path)
    if (suffix := target.suffix.lower()) not in SUFFIXES:
        raise PlanError(
            f"path must end in one of {', '.join(SUFFIXES)}, not {format_value(target.name)}"
        )
    if scale is not None:
        scale = validate_integer("scale", scale, 1, MAX_SCALE)
    if validate_bool("graph", graph) and suffix != ".svg":
        raise PlanError(f"graph=True is for .svg files, not for {format_value(target.name)}")
    if (
        tileset is not None
        and validate_instance("tileset", tileset, Tileset)
        and suffix not in MAP_SUFFIXES
    ):
        raise PlanError(f"tileset is for .tmx and .tmj files, not for {format_value(target.name)}")
    if not isinstance(view, str) or view.lower() not in ("gm", "player"):
        raise PlanError(f"view must be 'gm' or 'player', not {format_value(view)}")
    floors, is_for_players = get_floors(level), view.lower() == "player"
    if is_for_players and suffix not in (".png", ".svg", ".txt", ".dd2vtt"):
        raise PlanError(
            f"view='player' is for images and text, not for {format_value(target.name)}"
        )
    if suffix in _SINGLE_LEVEL_SUFFIXES:
        if len(floors) > 1:
            raise PlanError(f"a {suffix} file holds one level: save each floor separately")
        write_files_atomically(_export_level(floors[0], target, scale, tileset, is_for_players))
    elif suffix == ".json":
        from planner.io.json.writer import to_json

        write_files_atomically({target: to_json(make_sources_relative(level, target))})
    else:
        visible_floors = [*map(create_player_view, floors)] if is_for_players else floors
        write_files_atomically(
            {target: _render_floors(visible_floors, suffix, scale, graph, is_for_players)}
        )


def load(path: str | os.PathLike[str], legend: Legend | None = None) -> Level | Dungeon:
    """Read a .json save, a .txt map, or a .tmx or .tmj file that `save` originally wrote.

    A save or an unmodified Tiled map is restored exactly, and is validated. Tiles painted in Tiled
    are applied as in `edit`. A text map is segmented as in `from_tiles`, which receives `legend`.
    """
    source = validate_path(path)
    suffix = source.suffix.lower()
    if suffix in (".png", ".svg", ".dd2vtt"):
        raise PlanError(
            f"{format_value(str(source))} is an image: load a .json, .txt, .tmx or .tmj file"
        )
    if suffix in (".graphml", ".dot"):
        raise PlanError(
            f"{format_value(str(source))} is a graph: use read_graph, and then from_graph"
        )
    data = read_bytes(source)
    with prefix_errors_with_path(source):
        return make_sources_absolute(parse_level(data, suffix, legend, source), source)


def parse_level(
    data: bytes, suffix: str, legend: Legend | None, path: Path | None = None
) -> Level | Dungeon:
    """Parse `data`, the contents of `path`, in the format for `suffix`. The default is JSON."""
    if suffix == ".txt":
        return from_tiles(decode_utf8(data), legend)
    if legend:
        raise PlanError("legend is only for .txt files: omit it")
    fields = None if suffix in MAP_SUFFIXES else parse_json(data)
    # Tiled also saves its maps as .json.
    is_map = isinstance(fields, dict) and "layers" in fields and "format" not in fields
    if is_map or suffix in MAP_SUFFIXES:
        from planner.files.tiled.parsing import parse_map
        from planner.io.tiled.loading import load_tiled_map

        return load_tiled_map(parse_map(data, is_xml=suffix == ".tmx"), path)
    from planner.io.json.reader import decode_save

    return decode_save(fields)


def render_notebook_png(level: Level | Dungeon) -> bytes:
    """Return the PNG that Jupyter displays for `level`."""
    from planner.io.render.png import render_png

    return render_png(get_floors(level), scale=None)


def _render_floors(
    floors: Sequence[Level], suffix: str, scale: int | None, graph: bool, is_for_players: bool
) -> bytes:
    if suffix == ".txt":
        return ("\n\n".join(map(str, floors)) + "\n").encode()
    if suffix == ".png":
        from planner.io.render.png import render_png

        return render_png(floors, scale)
    from planner.io.render.svg import render_svg

    return render_svg(floors, scale, graph, with_notes=not is_for_players)


def _export_level(
    level: Level, path: Path, scale: int | None, tileset: Tileset | None, is_for_players: bool
) -> dict[Path, bytes]:
    """Return the contents of each file that saving `level` to `path` creates."""
    if (suffix := path.suffix.lower()) in MAP_SUFFIXES:
        from planner.io.tiled.export import export_tiled_map

        return export_tiled_map(level, path, scale, tileset)
    if suffix == ".dd2vtt":
        from planner.io.render.vtt import render_vtt

        return {path: render_vtt(level, scale, is_for_players)}
    from planner.io.graphs.writer import to_dot, to_graphml

    return {path: to_dot(level) if suffix == ".dot" else to_graphml(level)}
