"""Migrate a level from an earlier version of the save format."""

import attrs

from planner.checks.graph_consistency import measure_road_length
from planner.model import Level, Road, replace
from planner.model.contents import iterate_unused_names


def migrate_level(level: Level, version: int) -> Level:
    """Return `level` with the values that format `version` did not store filled in."""
    if version < 2:
        # In version 1, every lock was required to reach the exit, like those of `add_locks`.
        locks = [
            attrs.evolve(lock, name=name, required=True)
            for lock, name in zip(level.locks, iterate_unused_names("key", ()))
        ]
        level = attrs.evolve(level, locks=tuple(locks))
        # Version 1 allowed a road to touch itself. Rebuilding it from cells corrects its length.
        self_touching_roads = [
            road
            for road in level.roads
            if len(road.bends) > 1 and measure_road_length(road) not in (None, road.length)
        ]
        if self_touching_roads:
            level = replace(
                level,
                {road: Road.from_cells(road.doors, road.cells) for road in self_touching_roads},
            )
    return level
