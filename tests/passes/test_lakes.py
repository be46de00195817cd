import re

import pytest
from hypothesis import given, reject
from hypothesis import strategies as st
from scipy import ndimage

import planner
from planner import PlanError, Rule, Terrain, Tile, add_lakes, generate
from planner.geometry import masks
from planner.io.json.reader import from_json
from planner.io.json.writer import to_json
from planner.testing import assert_valid, levels
from tests.support import compute_bfs_distances

LAVA = Terrain("lava", Tile.WATER)


def _list_road_geometry(level):
    index_by_room = {room: index for index, room in enumerate(level.rooms)}
    return [([index_by_room[room] for room in road.rooms], road.cells) for road in level.roads]


@given(levels(locks=st.integers(0, 2), spawns={"rat": 4}), st.floats(0, 0.4))
def test_lakes_meet_share_and_preserve_graph(level, share):
    try:
        flooded = add_lakes(level, share, terrain=LAVA)
    except PlanError:
        reject()
    assert len(flooded.terrain.get("lava", ())) / level.grid.size == pytest.approx(share, abs=0.02)
    assert _list_road_geometry(flooded) == _list_road_geometry(level)
    assert flooded.keys == level.keys
    assert flooded.spawns == level.spawns
    assert_valid(flooded)
    assert from_json(to_json(flooded)) == flooded


@pytest.mark.parametrize("layout", ["scatter", "caves", "accretion"])
def test_largest_lake_is_large_and_lakes_cover_floor_and_wall(layout):
    for seed in range(8):
        level = generate(layout=layout, seed=seed)
        water = add_lakes(level, 0.12).grid == Tile.WATER
        assert masks.find_largest_component(water).mean() >= 0.04
        assert (water & level.walkable).any()
        assert (water & ~level.walkable).any()


def test_solid_spawns_do_not_block_causeways():
    level = planner.populate(generate(seed=1), {"crate": Rule(60, solid=True)})
    flooded = add_lakes(level, 0.5)
    solid_cells = [spawn.cell for spawn in level.spawns]
    reached = compute_bfs_distances(flooded, [level.stairs_up], solid_cells)
    assert len(reached) == flooded.walkable.sum() - len(solid_cells)


def test_walkable_terrain_preserves_walkable_cells():
    level = generate(layout="caves", seed=1)
    swamp = add_lakes(level, 0.1, terrain=Terrain("swamp"))
    assert (swamp.walkable == level.walkable).all()
    assert len(swamp.terrain["swamp"]) == pytest.approx(360, abs=72)


def test_excessive_share_error_suggests_valid_share():
    level = generate(seed=1)
    with pytest.raises(PlanError, match="use share=") as error_info:
        add_lakes(level, 1)
    suggested_share = float(re.search(r"use share=([\d.]+)", str(error_info.value))[1])
    assert_valid(add_lakes(level, suggested_share))
    with pytest.raises(PlanError, match="use another name"):
        add_lakes(level, 0.1, terrain=Terrain("water"))


def test_small_cave_meets_typical_share_for_every_seed():
    for seed in range(20):
        level = add_lakes(generate(40, 24, layout="caves", seed=seed), 0.12)
        assert len(level.terrain["water"]) == pytest.approx(115, abs=19)


@pytest.mark.parametrize("is_lake_first", [True, False])
def test_no_line_of_sight_crosses_a_lake_into_a_secret(is_lake_first):
    for seed in range(12):
        level = planner.generate(rooms=20, loops=1, seed=seed)
        if is_lake_first:
            level = planner.add_secrets(planner.add_lakes(level, 0.1), 2)
        else:
            level = planner.add_lakes(planner.add_secrets(level, 2), 0.1)
        is_secret_door = level.grid == planner.Tile.SECRET_DOOR
        walk_labels, _ = ndimage.label(level.walkable & ~is_secret_door)
        sight_labels, _ = ndimage.label((level.walkable | level.transparent) & ~is_secret_door)
        start = level.stairs_up[::-1]
        visible = level.walkable & (sight_labels == sight_labels[start])
        assert (walk_labels[visible] == walk_labels[start]).all()
