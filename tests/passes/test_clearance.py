"""Every pass keeps the level connected for a body as wide as the roads."""

import numpy as np
import pytest
from scipy import ndimage

import planner

PASSES = {
    "crates": lambda level: planner.populate(level, {"crate": planner.Rule(20, solid=True)}),
    "lakes": lambda level: planner.add_lakes(level, 0.12),
    "secrets": lambda level: planner.add_secrets(level, 1),
    "reroll": lambda level: planner.reroll(level, level.rooms[:5]),
}


def assert_body_reaches_stairs_and_doors(level):
    free = level.walkable.copy()
    for spawn in level.spawns:
        free[spawn.cell[::-1]] = False
    body = np.ones((level.road_width,) * 2, bool)
    assert ndimage.label(free)[1] == 1
    assert ndimage.label(ndimage.binary_erosion(free, body))[1] == 1
    covered = ndimage.binary_opening(free, body)
    assert covered[level.stairs_up[::-1]]
    assert covered[level.stairs_down[::-1]]
    assert all(any(covered[y, x] for x, y in door.cells) for door in level.doors)


@pytest.mark.parametrize(
    "pass_names", ["crates lakes", "lakes crates", "crates reroll", "crates secrets"]
)
@pytest.mark.parametrize(
    ("layout", "road_width", "seed"),
    [("scatter", 2, 0), ("accretion", 3, 3), ("building", 3, 1), ("caves", 2, 2), ("hybrid", 2, 4)],
)
def test_passes_keep_wide_body_connected(pass_names, layout, road_width, seed):
    level = planner.generate(layout=layout, road_width=road_width, seed=seed)
    for name in pass_names.split():
        level = PASSES[name](level)
        assert_body_reaches_stairs_and_doors(level)


@pytest.mark.parametrize("add_keys", [planner.add_locks, planner.add_vaults, planner.add_shortcuts])
def test_keys_added_after_solid_spawns_are_reachable_by_wide_body(add_keys):
    for seed in range(12):
        level = planner.generate(road_width=3, loops=1, seed=seed)
        level = add_keys(planner.populate(level, {"crate": planner.Rule(60, solid=True)}), 2)
        free = level.walkable.copy()
        for spawn in level.spawns:
            free[spawn.cell[::-1]] = False
        covered = ndimage.binary_opening(free, np.ones((3, 3), bool))
        assert all(covered[key.cell[::-1]] for key in level.keys)
