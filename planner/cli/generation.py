"""Generate a level from parsed command-line options."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from planner.api.from_graph import from_graph
from planner.cli import inputs
from planner.cli.options import build_library_arguments
from planner.errors import PlanError
from planner.io.graphs.raw_graph import NamedGraph, resolve_node_name
from planner.model import Dungeon, Level
from planner.passes import generate_floors
from planner.passes.features import PassCall, apply_passes, list_passes, pop_feature_counts
from planner.rng import Seed

_GRAPH_ONLY_OPTIONS = {"format", "spent", "unfair"}


class PassError(PlanError):
    """A pass failed on the level of `seed`, for the reason `cause`."""

    def __init__(self, seed: Seed, cause: PlanError) -> None:
        super().__init__(f"with seed {seed!r}, {cause}")
        self.cause = cause


def generate_from_options(
    seed: Seed, /, *, floors: int | None = None, **option_values: Any
) -> Level | Dungeon:
    """Return a level for `seed` and `option_values`, or a dungeon if `floors` is not None."""
    arguments = build_library_arguments(option_values)
    passes = _pop_passes(arguments)
    for name in sorted(arguments.keys() & _GRAPH_ONLY_OPTIONS):
        raise PlanError(f"--{name} requires --graph")
    dungeon = generate_floors(1 if floors is None else floors, seed=seed, **arguments)
    levels = _apply_passes(dungeon.floors, passes, seed)
    return levels[0] if floors is None else Dungeon(levels)


def create_graph_level_factory(
    file_name: str, format: str | None, spent: str | None, unfair: bool | None, **option_values: Any
) -> Callable[[Seed], Level]:
    """Read the graph in `file_name` once, and return a function that builds it for a seed."""
    arguments = build_library_arguments(option_values)
    passes = _pop_passes(arguments)
    for name in sorted(arguments.keys() - inspect.signature(from_graph).parameters.keys()):
        raise PlanError(
            f"the option for {name} does not apply to a graph, which defines its own rooms; omit it"
        )
    graph = inputs.read_graph(file_name, format, spent)
    stair_names = {option: arguments.get(option) for option in ("start", "exit")}
    arguments |= resolve_stair_nodes(graph, stair_names)

    def create_level(seed: Seed) -> Level:
        level = from_graph(graph, seed=seed, fair=not unfair, **arguments)
        return _apply_passes([level], passes, seed)[0]

    return create_level


def resolve_stair_nodes(graph: NamedGraph, stair_names: Mapping[str, str | None]) -> dict[str, str]:
    """Map "start" and "exit" to the nodes whose name, id or label is in `stair_names`.

    An option whose value is None is omitted.
    """
    return {
        option: resolve_node_name(graph, name)
        for option, name in stair_names.items()
        if name is not None
    }


def _pop_passes(arguments: dict[str, Any]) -> list[PassCall]:
    """Remove the lake, feature and spawn options from `arguments`, and return their passes."""
    counts = pop_feature_counts(arguments)
    return list_passes(counts, arguments.pop("lakes", 0), arguments.pop("spawns", None))


def _apply_passes(floors: Sequence[Level], passes: list[PassCall], seed: Seed) -> Sequence[Level]:
    try:
        return apply_passes(floors, passes)
    except PlanError as error:
        raise PassError(seed, error) from None
