"""Print results on standard output, with optional ANSI colours for maps."""

import os
import re
import sys

import click

from planner.errors import PlanError
from planner.model import Dungeon, Level

_COLOUR_BY_GLYPH = {
    "#": "bright_black",
    ".": "white",
    ",": "yellow",
    "+": "bright_yellow",
    "<": "bright_green",
    ">": "bright_red",
    "S": "magenta",
    "~": "bright_blue",
    "=": "bright_magenta",
    "*": "bright_magenta",
    "!": "bright_yellow",
}


def print_map(level: Level | Dungeon) -> None:
    """Print `level` as text: in colour on a terminal or with `FORCE_COLOR`, unless `NO_COLOR`."""
    text = str(level)
    supports_colour = os.environ.get("FORCE_COLOR") or (
        sys.stdout and sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
    )
    if supports_colour and not os.environ.get("NO_COLOR"):
        text = re.sub(r"(.)\1*", _format_glyph_run, text)
    print_result(text)


def _format_glyph_run(run: re.Match[str]) -> str:
    return click.style(run[0], _COLOUR_BY_GLYPH.get(run[1], "bright_cyan"))


def print_result(message: str | bytes) -> None:
    """Print `message`. Raise PlanError if standard output is closed, which click would ignore."""
    if sys.stdout is None:
        raise PlanError("cannot print the result: standard output is closed")
    click.echo(message, color=True)
