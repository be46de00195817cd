"""The order of the passes, for callers that accept an argument for each by name."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from planner.errors import CapacityError, PlanError
from planner.model import Level
from planner.passes.counts import Count, CountRange, validate_count
from planner.passes.lakes import add_lakes
from planner.passes.locks import add_locks
from planner.passes.spawns import populate
from planner.passes.twists import add_drops, add_secrets, add_shortcuts, add_vaults

#: A pass and its second argument.
type PassCall = tuple[Callable[[Level, Any], Level], Any]

#: In application order. Passes that need a cycle come first, so that the most features fit.
FEATURE_PASSES: dict[str, Callable[[Level, Count], Level]] = {
    "shortcuts": add_shortcuts,
    "drops": add_drops,
    "vaults": add_vaults,
    "secrets": add_secrets,
    "locks": add_locks,
}


def pop_feature_counts(options: dict[str, Any]) -> dict[str, CountRange]:
    """Remove the names in `FEATURE_PASSES` from `options`, and return their validated counts."""
    return {name: validate_count(name, options.pop(name, 0)) for name in FEATURE_PASSES}


def list_passes(
    counts: Mapping[str, Count], lakes: float = 0, spawns: object = None
) -> list[PassCall]:
    """Return the requested passes in order: lakes, then the `counts` of features, then spawns."""
    calls: list[PassCall] = [(add_lakes, lakes)]
    for name, add_feature in FEATURE_PASSES.items():
        minimum, maximum = validate_count(name, counts.get(name, 0))
        calls.append((add_feature, minimum if minimum == maximum else (minimum, maximum)))
    calls.append((populate, spawns))
    return [(apply_pass, argument) for apply_pass, argument in calls if argument]


def apply_passes(floors: Sequence[Level], calls: Iterable[PassCall]) -> Sequence[Level]:
    """Return `floors` after each of `calls` was applied to all of them."""
    for apply_pass, argument in calls:
        floors = _apply_to_floors(floors, apply_pass, argument)
    return floors


def _apply_to_floors[T](
    floors: Sequence[Level], apply_pass: Callable[[Level, T], Level], argument: T
) -> list[Level]:
    """Return `apply_pass(floor, argument)` for each of `floors`.

    If several floors raise CapacityError, report the lowest maximum, which fits all of them.
    """
    results, failures = [], []
    for floor_number, level in enumerate(floors, 1):
        try:
            results.append(apply_pass(level, argument))
        except CapacityError as error:
            failures.append((error.maximum, floor_number, str(error)))
    if failures:
        _, floor_number, message = min(failures)
        prefix = f"floor {floor_number} of {len(floors)}: " if len(floors) > 1 else ""
        raise PlanError(prefix + message)
    return results
