"""Distribute the spawns of one rule over rooms and roads, by weighted rejection sampling."""

import itertools
from collections.abc import Callable, Mapping
from random import Random

from planner.model import Level, Road, Room
from planner.passes.rules import Rule
from planner.queries import depths
from planner.rng import choose_weighted_index


def distribute_spawns[Owner: Room | Road, T](
    level: Level,
    rule: Rule,
    cell_counts: Mapping[Owner, int],
    rng: Random,
    *,
    is_available: Callable[[Owner], bool],
    allocate: Callable[[Owner], T | None],
) -> list[T]:
    """Call `allocate` on random owners, and return its first `rule.count` results other than None.

    The list is shorter if no owner remains available.

    Args:
        level: The level that contains the owners.
        rule: With `rule.deeper`, an owner's weight is multiplied by its depth plus one.
        cell_counts: The number of candidate cells of each room or road, which is its base weight.
        rng: The source of one random value for each call of `allocate`.
        is_available: Whether an owner may still have capacity. Once false, it must stay false.
        allocate: Reserves capacity for one spawn in an owner. If the owner is full, it returns
            None, and `is_available` must then be false for that owner.
    """
    room_depths = depths(level) if rule.deeper else {}

    def compute_weight(owner: Owner) -> int:
        if not rule.deeper:
            return cell_counts[owner]
        rooms = owner.rooms if isinstance(owner, Road) else (owner,)
        return cell_counts[owner] * (max(room_depths.get(room, 0) for room in rooms) + 1)

    owners = list(cell_counts)
    results: list[T] = []
    while len(results) < rule.count and (owners := list(filter(is_available, owners))):
        cumulative_weights = list(itertools.accumulate(map(compute_weight, owners)))
        # Rebuild the weights when rejected samples have cost about as much as a rebuild.
        rejection_count = 0
        while rejection_count < len(owners) and len(results) < rule.count:
            result = allocate(owners[choose_weighted_index(rng, cumulative_weights)])
            if result is None:
                rejection_count += 1
            else:
                results.append(result)
    return results
