"""Generate a dungeon with several floors."""

from typing import Any

from planner.api.generate import generate
from planner.errors import PlanError
from planner.model import Dungeon
from planner.passes.features import apply_passes, list_passes, pop_feature_counts
from planner.rng import Seed, derive_seed, validate_seed
from planner.validation import materialize_iterator, validate_integer

MAX_FLOORS = 10_000


def generate_floors(n: int, *size: Any, seed: Seed | None = None, **options: Any) -> Dungeon:
    """Generate `n` floors, each with its stairs up on the cell of the stairs down above it.

    The other arguments are those of `generate`, and the top floor equals its result. `locks`,
    `vaults`, `shortcuts`, `drops` and `secrets` are counts or ranges for each floor. `start` and
    `anchor` apply to the top floor only. Increasing `n` does not change the earlier floors.

    >>> upper, lower = generate_floors(2, seed=1).floors
    >>> upper.stairs_down == lower.stairs_up
    True
    """
    n, seed = validate_integer("the number of floors, n,", n, 1, MAX_FLOORS), validate_seed(seed)
    options = {name: materialize_iterator(value) for name, value in options.items()}
    counts = pop_feature_counts(options)
    floors = [generate(*size, seed=seed, **options)]
    for index in range(1, n):
        options |= {"anchor": floors[-1].stairs_down, "start": None}
        try:
            floors.append(generate(*size, seed=derive_seed(seed, f"floor {index}"), **options))
        except PlanError as error:
            raise PlanError(f"floor {index + 1} of {n}: {error}") from error
    return Dungeon(apply_passes(floors, list_passes(counts)))
