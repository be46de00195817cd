"""Parse the values of command-line options."""

import itertools
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

from planner.cli import inputs
from planner.files.disk import prefix_errors_with_path
from planner.files.tiled import ROOM_SUFFIXES
from planner.io.tiled.tileset import Tileset
from planner.model import Terrain, Tile
from planner.model.legend import Legend
from planner.rooms.roles import Role
from planner.rooms.templates import Template
from planner.validation import format_value

# Keys in `click.Context.meta`, where eager options store their values for `read_template`.
_LEGEND_META_KEY = "planner.legend"
_TILED_ROOM_OPTIONS_META_KEY = "planner.tiled_room_options"


def parse_integer_pair(text: str) -> tuple[int, int]:
    """Parse two integers separated by `,`, `-`, `:` or `x`."""
    if not (match := re.fullmatch(r"\s*(\d{1,9})\s*[-,:xX]\s*(\d{1,9})\s*", text)):
        raise click.BadParameter(f"expected two integers, such as 4,9, not {format_value(text)}")
    return int(match[1]), int(match[2])


def parse_count(text: str) -> int | tuple[int, int]:
    """Parse an integer, or a range such as 0-2."""
    if re.fullmatch(r"\s*[+-]?\d{1,9}\s*", text):
        return int(text)
    if not (match := re.fullmatch(r"\s*(\d{1,9})\s*[-,:]\s*(\d{1,9})\s*", text)):
        raise click.BadParameter(
            f"expected an integer or a range such as 0-2, not {format_value(text)}"
        )
    return int(match[1]), int(match[2])


def _parse_weighted_name(text: str) -> tuple[str, float]:
    """Parse `NAME[=WEIGHT]`. The default weight is 1."""
    name, separator, weight = text.rpartition("=")
    return (name.strip(), float(weight)) if separator else (text.strip(), 1.0)


def parse_shape_weights(text: str) -> list[tuple[str, float]]:
    """Parse `SHAPE[=WEIGHT],...`."""
    return [_parse_weighted_name(entry) for entry in text.split(",")]


def parse_spawn_counts(text: str) -> list[tuple[str, int]]:
    """Parse `KIND=COUNT,...`."""
    matches = [re.fullmatch(r"\s*([^=]+?)\s*=\s*(\d{1,9})\s*", entry) for entry in text.split(",")]
    if not all(matches):
        raise click.BadParameter(f"expected KIND=COUNT, such as goblin=8, not {format_value(text)}")
    return [(match[1], int(match[2])) for match in matches if match]


def sum_by_name(
    _context: object, _option: object, occurrences: Iterable[list[tuple[str, Any]]]
) -> dict[str, Any] | None:
    """Return the total per name over the `occurrences` of an option, or None if there are none."""
    totals: dict[str, Any] = {}
    for name, amount in itertools.chain.from_iterable(occurrences):
        totals[name] = totals.get(name, 0) + amount
    return totals or None


def parse_legend(context: click.Context, _option: object, entries: Iterable[str]) -> Legend | None:
    """Parse `entries` of the form `GLYPHS=TILE[:TERRAIN]`, and store the legend in `context`."""
    legend: dict[str, Tile | Terrain] = {}
    for entry in entries:
        match = re.fullmatch(r"(.+)=\s*(\w+)\s*(?::(.+))?", entry)
        if not match or match[2].upper() not in Tile.__members__:
            tile_names = ", ".join(Tile.__members__).lower()
            raise click.BadParameter(
                "expected GLYPHS=TILE[:TERRAIN], such as 'xX=wall' or '^=water:lava', "
                f"not {format_value(entry)}; the tiles are {tile_names}"
            )
        glyphs, tile_name, terrain_name = match.groups()
        tile = Tile[tile_name.upper()]
        legend |= dict.fromkeys(
            glyphs, Terrain(terrain_name.strip(), tile) if terrain_name else tile
        )
    context.meta[_LEGEND_META_KEY] = legend
    return legend or None


def store_tiled_room_option(context: click.Context, option: click.Parameter, value: bool) -> None:
    """Store the `value` of `--rotate` or `--mirror` in `context`, for `read_template`."""
    context.meta.setdefault(_TILED_ROOM_OPTIONS_META_KEY, {})[option.name] = value


def read_template(text: str, required: bool = False) -> Template:
    """Read the template that `text` specifies as `FILE[=WEIGHT]`, or as `FILE` if `required`."""
    has_no_weight = required or Path(text).exists()
    file_name, weight = (text, 1.0) if has_no_weight else _parse_weighted_name(text)
    options: dict[str, Any] = {"weight": weight, "required": required}
    meta = click.get_current_context().meta
    if Path(file_name).suffix.lower() in ROOM_SUFFIXES:
        inputs.register_input(file_name)
        return Template.read(file_name, **options, **meta.get(_TILED_ROOM_OPTIONS_META_KEY, {}))
    # A text drawing has no tile art with a fixed orientation, so any transform is safe.
    options |= {"legend": meta.get(_LEGEND_META_KEY), "rotate": True, "mirror": True}
    drawing = inputs.read_text(file_name)
    with prefix_errors_with_path(file_name):
        return Template(drawing, Path(file_name).stem, **options)


def parse_tileset(text: str) -> Tileset:
    """Parse `default` or `FILE:wall=COLOUR,floor=COLOUR,...`."""
    if text == "default":
        return Tileset.default()
    file_name, _, settings = text.rpartition(":")
    assignments = [setting.partition("=") for setting in settings.split(",")]
    colours = {key.strip(): colour.strip() for key, _, colour in assignments}
    is_well_formed = all(separator for _, separator, _ in assignments)
    if not (file_name and is_well_formed and colours.keys() & {"wall", "floor"}):
        raise click.BadParameter(
            "expected 'default' or a file with Wang colours, such as "
            f"desert.tsx:wall=Brick,floor=Sand, not {format_value(text)}"
        )
    inputs.register_input(file_name)
    wall = colours.pop("wall", None)
    floor = colours.pop("floor", None)
    wang_set = colours.pop("wang_set", None)
    return Tileset(file_name, wall=wall, floor=floor, terrain=colours, wang_set=wang_set)


def parse_role(text: str) -> tuple[str, Role]:
    """Parse `NAME[:KEY=VALUE,...]` into the role's name and its `Role`."""
    name, _, settings = text.partition(":")
    role_arguments: dict[str, Any] = {"templates": []}
    # A comma before a digit separates the integers of a pair, as in depth=1,3.
    for setting in filter(None, re.split(r",(?!\s*\d)", settings)):
        key, _, value = (token.strip() for token in setting.partition("="))
        match key.lower(), value:
            case "count" | "doors" | "depth" as field, _ if value.isdecimal():
                role_arguments[field] = int(value)
            case "size" | "depth" as field, _:
                role_arguments[field] = parse_integer_pair(value)
            case "at", _:
                role_arguments["at"] = value.lower()
            case "template", _:
                role_arguments["templates"].append(read_template(value))
            case _:
                raise click.BadParameter(
                    "expected a setting such as count=2, size=7x5, doors=1, depth=1-3, at=exit "
                    f"or template=FILE, not {format_value(setting)}"
                )
    return name.strip(), Role(**role_arguments)
