"""Decorators for the options that several commands share."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from planner.cli import inputs, option_parsers
from planner.errors import PlanError
from planner.io.graphs import FORMATS
from planner.layouts import LAYOUTS, Caves
from planner.passes.features import FEATURE_PASSES
from planner.rng import Seed, validate_seed
from planner.settings.converters import ROAD_STYLES

type CommandFunction = Callable[..., Any]

FILE_PATH = click.Path(dir_okay=False, path_type=Path)
_NATURAL_CAVES = "natural-caves"


def parse_seed(text: str | None) -> Seed:
    """Return the seed for `text`. An integer literal is converted, so `--seed 42` is `seed=42`."""
    return validate_seed(int(text) if text and re.fullmatch(r"[+-]?[0-9]{1,4000}", text) else text)


def _combine_options(
    *decorators: Callable[[CommandFunction], CommandFunction],
) -> Callable[[CommandFunction], CommandFunction]:
    """Return one decorator that applies `decorators`, so that --help lists them in order."""

    def apply_options(command: CommandFunction) -> CommandFunction:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply_options


# An option without a default here uses the library's default.
stair_options = _combine_options(
    click.option("--start", metavar="NAME", help="Name of the room with the stairs up."),
    click.option("--exit", metavar="NAME", help="Name of the room with the stairs down."),
)
legend_option = click.option(
    "--legend",
    metavar="GLYPHS=TILE[:TERRAIN]",
    multiple=True,
    callback=option_parsers.parse_legend,
    is_eager=True,
    help="Tile for glyphs in a map or template, such as 'x=wall' or '^=water:lava'.",
)
common_level_options = _combine_options(
    legend_option,
    *(
        click.option(
            f"--{name}",
            is_flag=True,
            callback=option_parsers.store_tiled_room_option,
            is_eager=True,
            expose_value=False,
            help=f"Allow {transform} of Tiled templates. Text templates always allow it.",
        )
        for name, transform in (("rotate", "90-degree rotation"), ("mirror", "mirroring"))
    ),
    click.option("--seed", metavar="SEED", help="An integer or a string (default: random)."),
    click.option(
        "--width", type=int, help="Map width in cells (default: 80, or fitted to the graph)."
    ),
    click.option(
        "--height", type=int, help="Map height in cells (default: 45, or fitted to the graph)."
    ),
    click.option(
        "--room-size",
        type=option_parsers.parse_integer_pair,
        metavar="MIN,MAX",
        help="Range of room side lengths in cells (default: 4,9).",
    ),
    click.option(
        "--road-style",
        type=click.Choice(ROAD_STYLES, case_sensitive=False),
        help="Road style (default: depends on the layout).",
    ),
    click.option("--doors", type=float, help="Fraction of doorways that have a door, from 0 to 1."),
    click.option(
        "--water",
        type=float,
        help="Fraction of room interiors covered by ponds, from 0 to 1 (default: 0).",
    ),
    click.option(
        "--anchor",
        type=option_parsers.parse_integer_pair,
        metavar="X,Y",
        help="Cell of the stairs up.",
    ),
    click.option("--road-width", type=int, help="Width of roads and doors in cells (default: 1)."),
    click.option(
        "--shapes",
        type=option_parsers.parse_shape_weights,
        multiple=True,
        callback=option_parsers.sum_by_name,
        metavar="SHAPE[=WEIGHT],...",
        help="Room shapes: rect, round, cross, l, pillared or cave.",
    ),
    click.option(
        "--role",
        "roles",
        type=option_parsers.parse_role,
        multiple=True,
        metavar="NAME[:KEY=VALUE,...]",
        help="A room role, such as boss:at=exit,size=13x9,doors=1 or "
        "shop:count=2,depth=1-3,template=FILE. May be repeated.",
    ),
    stair_options,
    *(
        click.option(
            f"--{name}",
            type=option_parsers.parse_count,
            metavar="COUNT",
            help=f"Number of {name} per floor, or a range such as 0-2 (default: 0).",
        )
        for name in reversed(FEATURE_PASSES)
    ),
    click.option("--lakes", type=float, help="Fraction of the map covered by lakes (default: 0)."),
    click.option(
        "--spawn",
        "spawns",
        type=option_parsers.parse_spawn_counts,
        callback=option_parsers.sum_by_name,
        multiple=True,
        metavar="KIND=COUNT,...",
        help="Number of spawns of each kind per floor.",
    ),
)
generate_options = _combine_options(
    click.option("--rooms", type=int, help="Number of rooms (default: depends on the map size)."),
    click.option(
        "--layout",
        type=click.Choice([*LAYOUTS, _NATURAL_CAVES], case_sensitive=False),
        help="Room placement algorithm (default: scatter).",
    ),
    click.option(
        "--loops",
        type=float,
        help="Loop density, from 0 for a tree to 1 for every compass road (default: 0.5).",
    ),
    click.option(
        "--outline",
        type=inputs.read_text,
        metavar="FILE",
        help="Text drawing of the level's outline.",
    ),
    click.option(
        "--template",
        "templates",
        type=option_parsers.read_template,
        multiple=True,
        metavar="FILE[=WEIGHT]",
        help="Room template: a text drawing or a Tiled map. May be repeated.",
    ),
    click.option(
        "--require",
        "required",
        type=lambda text: option_parsers.read_template(text, required=True),
        multiple=True,
        metavar="FILE",
        help="Template to place exactly once. The room is named after the file.",
    ),
    common_level_options,
)
graph_file_options = _combine_options(
    click.option(
        "--format",
        type=click.Choice(list(FORMATS), case_sensitive=False),
        help="Graph file format (default: detected from the file).",
    ),
    click.option("--spent", metavar="NAME,...", help="Names of the graph's single-use keys."),
)
unfair_option = click.option(
    "--unfair", is_flag=True, default=None, help="Build the level even if its mission can be lost."
)
floors_option = click.option(
    "--floors", type=int, help="Generate a dungeon with this number of floors."
)
render_options = _combine_options(
    click.option("--scale", type=int, help="Pixels per cell in an image."),
    click.option(
        "--view",
        type=click.Choice(["gm", "player"], case_sensitive=False),
        default="gm",
        help="Image view: gm shows secrets, player hides them (default: gm).",
    ),
    click.option(
        "--tileset",
        type=option_parsers.parse_tileset,
        metavar="FILE:wall=COLOUR,floor=COLOUR,...",
        help="Tileset for a Tiled map, or 'default'.",
    ),
    click.option("--show-graph", is_flag=True, help="Overlay the room graph on .svg output."),
    click.option("--json", "as_json", is_flag=True, help="Print the JSON save instead of the map."),
)
output_options = _combine_options(
    click.option(
        "-o",
        "--output",
        type=FILE_PATH,
        help="Save to .json, .txt, .png, .svg or .tmx instead of printing.",
    ),
    render_options,
)


def build_library_arguments(option_values: dict[str, Any]) -> dict[str, Any]:
    """Convert `option_values` to the library's keyword arguments, dropping unset options."""
    arguments = {name: value for name, value in option_values.items() if value not in (None, ())}
    arguments.pop("legend", None)  # Already applied when the templates were read.
    if "required" in arguments:
        arguments["templates"] = arguments.pop("required") + arguments.get("templates", ())
    if "roles" in arguments:
        named_roles = arguments["roles"]
        arguments["roles"] = dict(named_roles)
        if len(arguments["roles"]) < len(named_roles):
            raise PlanError("two --role options have the same name; use one with count=N instead")
    if arguments.get("layout") == _NATURAL_CAVES:
        arguments["layout"] = Caves(natural=True)
    return arguments
