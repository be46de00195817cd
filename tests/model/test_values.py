import copy
import pickle

import attrs
import numpy as np
import pytest

import planner
from planner import Key, PlanError, Spawn, Terrain, Tile
from tests.sample_level import SAMPLE_LEVEL


@pytest.mark.parametrize("suffix", ["json", "tmj", "tmx", "svg", "png", "txt"])
def test_contents_with_numpy_scalars_save_like_plain_values(suffix, tmp_path):
    level = planner.add_locks(planner.generate(40, 24, seed=1), 1)
    [lock] = level.locks
    outputs = []
    for convert_cell, true_value in ((tuple, True), (np.array, np.True_)):
        changed = attrs.evolve(
            level,
            spawns=(Spawn("crate", convert_cell((level.exit.x, level.exit.y)), solid=true_value),),
            keys=(Key(lock.name, convert_cell(lock.key), true_value),),
            locks=(attrs.evolve(lock, key=convert_cell(lock.key), required=true_value),),
        )
        planner.save(changed, tmp_path / f"level.{suffix}")
        outputs.append((tmp_path / f"level.{suffix}").read_bytes())
    assert outputs[0] == outputs[1]


def test_spawn_rejects_fractional_cell():
    with pytest.raises(PlanError, match="cell must be"):
        Spawn("rat", (1.5, 2))


@pytest.mark.parametrize("owner", [SAMPLE_LEVEL, planner.Template("...\n.~.\n...").at(1, 1)])
def test_terrain_survives_pickle_and_deepcopy(owner):
    assert owner.terrain
    assert pickle.loads(pickle.dumps(owner.terrain)) == owner.terrain
    assert copy.deepcopy(owner.terrain) == owner.terrain
    assert pickle.loads(pickle.dumps(owner)) == owner


def test_terrain_is_read_only():
    with pytest.raises(TypeError):
        SAMPLE_LEVEL.terrain["lava"] = ()


@pytest.mark.parametrize("convert", [np.uint8, int])
def test_grid_values_are_accepted_as_tiles(convert):
    level = planner.generate(30, 20, seed=1)
    cell = level.start.x, level.start.y
    for tile in (Tile.WALL, Tile.WATER):
        assert planner.edit(level, {cell: convert(tile)}) == planner.edit(level, {cell: tile})
    assert Terrain("lava", convert(Tile.WATER)).tile is Tile.WATER
    assert str(planner.from_tiles("x..x", {"x": convert(Tile.WALL)})).count("#") == 2


@pytest.mark.parametrize("value", [True, 99, -1, 1.0])
def test_edit_rejects_number_that_is_not_a_tile(value):
    with pytest.raises(PlanError, match="a Tile or a Terrain"):
        planner.edit(SAMPLE_LEVEL, {(1, 1): value})
