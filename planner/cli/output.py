"""Write a command's level to a file or to standard output."""

from pathlib import Path
from typing import Any, Literal, Self

import attrs
import click

from planner.cli.inputs import validate_output_path
from planner.cli.terminal import print_map, print_result
from planner.errors import PlanError
from planner.io import save
from planner.io.tiled.tileset import Tileset
from planner.model import Dungeon, Level
from planner.model.dungeon import get_floors


@attrs.frozen
class OutputOptions:
    """The options that select the output destination and format."""

    path: Path | None
    scale: int | None
    show_graph: bool
    as_json: bool
    view: Literal["gm", "player"]
    tileset: Tileset | None

    @classmethod
    def from_options(cls, option_values: dict[str, Any]) -> Self:
        """Pop the output options from `option_values`, and validate their combination."""
        output = cls(
            path=option_values.pop("output"),
            scale=option_values.pop("scale"),
            show_graph=option_values.pop("show_graph"),
            as_json=option_values.pop("as_json"),
            view=option_values.pop("view"),
            tileset=option_values.pop("tileset"),
        )
        if output.path is None:
            if (
                output.scale is not None
                or output.show_graph
                or output.tileset
                or output.view != "gm"
            ):
                raise PlanError(
                    "--scale, --show-graph, --view and --tileset require an output file"
                )
        elif output.as_json or output.path.name == "-":
            raise PlanError("to print the JSON save, pass --json and omit the output file")
        return output

    def write_level(self, level: Level | Dungeon) -> None:
        """Save or print `level`, and print its seed."""
        if self.path:
            validate_output_path(self.path)
            save(
                level,
                self.path,
                scale=self.scale,
                graph=self.show_graph,
                view=self.view,
                tileset=self.tileset,
            )
        print_seed(level)
        if self.as_json:
            from planner.io.json.writer import to_json

            print_result(to_json(level).removesuffix(b"\n"))
        elif not self.path:
            print_map(level)


def print_seed(level: Level | Dungeon) -> None:
    """Print the seed of `level` on standard error, so that piped output excludes it."""
    click.echo(f"seed: {get_floors(level)[0].seed!r}", err=True)
