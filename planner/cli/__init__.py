"""Entry point of the command-line interface."""

import io
import shlex
import sys

import click

from planner.cli.commands import planner
from planner.errors import PlanError, format_legend_argument
from planner.validation import escape_terminal_controls


def main() -> None:
    """Run the command-line interface. Print any error as one line on standard error."""
    # Piped output on Windows is often cp1252, which cannot encode every room name or seed.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        # On Windows, click would otherwise expand %NAME%, ~ and * in seeds and room names.
        status = planner.main(prog_name="planner", standalone_mode=False, windows_expand_args=False)
        sys.exit(status)
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
    except click.ClickException as error:
        _exit_with_error(error.format_message(), error.exit_code)
    except PlanError as error:
        _exit_with_error(_format_plan_error(error), 1)
    except OSError as error:
        _exit_with_error(str(error), 1)
    except click.Abort:
        _exit_with_error("interrupted", 130)


def _format_plan_error(error: PlanError) -> str:
    """Return the message of `error`, with a suggested legend as a command-line option."""
    if error.legend_entry is None:
        return str(error)
    glyph, tile_name = error.legend_entry
    option = f"--legend {shlex.quote(f'{glyph}={tile_name.lower()}')}"
    return str(error).replace(format_legend_argument(glyph, tile_name), option)


def _exit_with_error(message: str, exit_status: int) -> None:
    line = escape_terminal_controls(message.replace("\n", " "))
    click.echo(f"error: {line}", err=True)
    sys.exit(exit_status)
