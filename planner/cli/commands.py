"""The subcommands of `planner`. click takes each command's name from its function."""

import math
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from planner import checks, queries
from planner.cli import generation, inputs, options
from planner.cli.output import OutputOptions, print_seed
from planner.cli.terminal import print_result
from planner.errors import PlanError
from planner.files.disk import write_files_atomically
from planner.model import Dungeon, Level
from planner.model.dungeon import get_floors
from planner.model.legend import Legend
from planner.play.game import Game
from planner.validation import MAX_SCALE, escape_terminal_controls, format_value, validate_integer

# Upper bound on a sheet's pixels per cell when --scale is omitted.
_MAX_DEFAULT_SHEET_SCALE = 6


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="dungeon-planner")
def planner() -> None:
    """Generate game levels whose room graph matches the tile map exactly."""


@planner.command()
@options.generate_options
@options.floors_option
@options.output_options
def generate(seed: str | None, **option_values: Any) -> None:
    """Generate a level, and print or save it."""
    output = OutputOptions.from_options(option_values)
    output.write_level(generation.generate_from_options(options.parse_seed(seed), **option_values))


@planner.command()
@click.argument("file")
@options.graph_file_options
@options.unfair_option
@options.common_level_options
@options.output_options
def graph(file: str, seed: str | None, **option_values: Any) -> None:
    """Build a level from a graph FILE: GraphML, DOT, GEXF, GML, a table or an edge list."""
    output = OutputOptions.from_options(option_values)
    create_level = generation.create_graph_level_factory(file, **option_values)
    output.write_level(create_level(options.parse_seed(seed)))


@planner.command()
@click.argument("file")
@options.graph_file_options
@options.stair_options
@options.legend_option
def solve(
    file: str,
    format: str | None,
    spent: str | None,
    legend: Legend | None,
    **stair_names: str | None,
) -> None:
    """Report whether the level or graph in FILE can be won, and whether it can be lost.

    The exit status is 0 only if the mission is fair: it can be won and has no soft-lock.
    """
    mission = inputs.read_level_or_graph(file, format, spent, legend)
    if isinstance(mission, (Level, Dungeon)):
        if any(value is not None for value in (spent, *stair_names.values())):
            raise PlanError(
                "--start, --exit and --spent apply only to graphs; omit them for a level, which "
                "defines its own stairs and keys"
            )
        answers: list[queries.Answer[Any]] = [*map(queries.solve, get_floors(mission))]
    else:
        answers = [queries.solve(mission, **generation.resolve_stair_nodes(mission, stair_names))]
    for floor_number, answer in enumerate(answers, 1):
        prefix = f"floor {floor_number}: " if isinstance(mission, Dungeon) else ""
        suffix = f", in {answer.steps} steps" if answer.fair and answer.steps is not None else ""
        print_result(f"{prefix}{answer}{suffix}")
    if not all(answer.fair for answer in answers):
        click.get_current_context().exit(1)


@planner.command()
@click.argument("files", nargs=-1, required=True)
@options.legend_option
def check(files: Sequence[str], legend: Legend | None) -> None:
    """Validate the levels in .json, .txt, .tmx or .tmj FILES, and list their faults."""
    invalid_file_count = 0
    for file in files:
        level = inputs.read_level(file, legend)
        fault_lines = [
            f"floor {floor_number}: {fault}" if isinstance(level, Dungeon) else str(fault)
            for floor_number, floor in enumerate(get_floors(level), 1)
            for fault in checks.check(floor)
        ]
        print_result("\n  ".join([f"{'broken' if fault_lines else 'ok'}: {level!r}", *fault_lines]))
        invalid_file_count += bool(fault_lines)
    if invalid_file_count:
        raise PlanError(f"validation failed for {invalid_file_count} of {len(files)} files")


@planner.command()
@click.argument("file")
@click.argument("output", type=options.FILE_PATH, required=False)
@click.option("--floor", "floor_number", type=int, help="Convert only this floor, numbered from 1.")
@options.render_options
@options.legend_option
def convert(
    file: str, floor_number: int | None, legend: Legend | None, **option_values: Any
) -> None:
    """Save a .json, .txt, .tmx or .tmj FILE in the format of OUTPUT, or print it."""
    output = OutputOptions.from_options(option_values)
    level = inputs.read_level(file, legend)
    if floor_number is not None:
        floors = get_floors(level)
        level = floors[validate_integer("--floor", floor_number, 1, len(floors)) - 1]
    output.write_level(level)


@planner.command()
@click.argument("output", type=options.FILE_PATH)
@click.option(
    "--count",
    "seed_count",
    type=click.IntRange(1, 10_000),
    default=20,
    help="Number of seeds (default: 20).",
)
@click.option("--columns", "column_count", type=click.IntRange(1), help="Number of levels per row.")
@click.option("--scale", type=click.IntRange(1, MAX_SCALE), help="Pixels per cell.")
@click.option("--graph", "graph_file", metavar="FILE", help="Build the levels from this graph.")
@options.graph_file_options
@options.unfair_option
@options.generate_options
def sheet(
    output: Path,
    seed_count: int,
    column_count: int | None,
    scale: int | None,
    seed: str | None,
    graph_file: str | None,
    **option_values: Any,
) -> None:
    """Render the levels of consecutive seeds, from --seed, as a grid in the .png file OUTPUT."""
    from planner.io.render.png import render_png, resolve_scale

    first_seed = options.parse_seed(seed)
    if output.suffix.lower() != ".png":
        raise PlanError(f"OUTPUT must have the suffix .png, not {format_value(output.name)}")
    if isinstance(first_seed, str):
        raise PlanError(
            f"--seed must be an integer, not {format_value(first_seed)}, because sheet renders "
            "consecutive seeds"
        )
    create_level = (
        generation.create_graph_level_factory(graph_file, **option_values)
        if graph_file
        else lambda seed: generation.generate_from_options(seed, **option_values)
    )
    inputs.validate_output_path(output)
    seeds = range(first_seed, first_seed + seed_count)
    levels: list[Level | None] = []
    errors_by_seed: dict[int, PlanError] = {}
    max_area = 0
    is_terminal = sys.stderr and sys.stderr.isatty()
    with click.progressbar(seeds, file=sys.stderr, hidden=not is_terminal) as progress:
        for level_seed in progress:
            try:
                [level] = get_floors(create_level(level_seed))
            except PlanError as error:
                errors_by_seed[level_seed] = error
                levels.append(None)
                continue
            levels.append(level)
            max_area = max(max_area, level.width * level.height)
            # Validate inside the loop, so that an oversized sheet fails after its first level.
            resolve_scale(max_area * seed_count, scale)
    if len(errors_by_seed) == seed_count:
        raise errors_by_seed[first_seed]
    column_count = min(column_count or max(round(math.sqrt(seed_count)), 1), seed_count)
    scale = scale or min(resolve_scale(max_area * seed_count, None), _MAX_DEFAULT_SHEET_SCALE)
    captions = [
        f"seed {level_seed}{': refused' * (level_seed in errors_by_seed)}" for level_seed in seeds
    ]
    write_files_atomically({output: render_png(levels, scale, column_count, captions)})
    for level_seed, seed_error in errors_by_seed.items():
        cause = seed_error.cause if isinstance(seed_error, generation.PassError) else seed_error
        click.echo(escape_terminal_controls(f"seed {level_seed} was refused: {cause}"), err=True)
    click.echo(f"seeds: {seeds[0]} to {seeds[-1]}", err=True)


@planner.command()
@click.argument("file", required=False)
@options.generate_options
@options.floors_option
def play(file: str | None, seed: str | None, legend: Legend | None, **option_values: Any) -> None:
    """Play the save or map in FILE, or a newly generated level, in a window."""
    if file and (seed is not None or options.build_library_arguments(option_values)):
        raise PlanError("FILE cannot be combined with generation options; omit FILE or the options")
    if file:
        level = inputs.read_level(file, legend)
    else:
        level = generation.generate_from_options(options.parse_seed(seed), **option_values)
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    try:
        import pygame

        from planner.play import window
    except ImportError as error:
        raise PlanError(f"play needs pygame-ce ({error}): run pip install pygame-ce") from None
    print_seed(level)
    game = Game(Dungeon(get_floors(level), aligned=False))
    try:
        window.run_game(game)
    except pygame.error as error:
        raise PlanError(f"cannot open a window: {error}") from None
    if game.has_won:
        click.echo("You found the way out.")
