from statistics import median

import networkx as nx
import numpy as np
import pytest

import planner
from planner import DoorKind, PlanError, Role, Rule, Template, generate
from planner.geometry import masks
from planner.testing import assert_valid
from tests.api.test_roles import assert_roles_satisfied

SEEDS = range(12)


def _measure_longest_corridor(level):
    """Return the length of the longest straight run of cells that have wall on both sides."""
    padded = np.pad(level.walkable, 1)
    runs_by_axis = (
        masks.find_runs(rows[1:-1] & ~rows[:-2] & ~rows[2:]) for rows in (padded, padded.T)
    )
    return max(runs[:, 2].max(initial=0) for runs in runs_by_axis)


def _count_parallel_passages(level):
    """Count the passage runs of 5 or more cells that have a parallel run 2 or 3 cells away."""
    passages = level.walkable.copy()
    for room in set(level.rooms) - set(level.tagged("corridor")):
        room.paint(passages, False)
    overlaps = (rows[gap:] & rows[:-gap] for rows in (passages, passages.T) for gap in (2, 3))
    return sum(int((masks.find_runs(overlap)[:, 2] >= 5).sum()) for overlap in overlaps)


@pytest.mark.parametrize("layout", ["scatter", "bsp", "overlap", "caves", "hybrid", "accretion"])
@pytest.mark.parametrize("style", ["straight", "winding", "branching", "maze"])
def test_style_preserves_room_count_validity_and_tree(layout, style):
    for seed in range(4):
        level = generate(rooms=11, layout=layout, road_style=style, loops=seed % 2, seed=seed)
        assert len(level.rooms) - len(level.tagged("corridor")) == 11
        assert seed % 2 or nx.is_tree(level.graph)
        assert_valid(level)


def test_caves_have_only_open_doors_and_no_long_straight_corridor():
    levels = [generate(layout="caves", seed=seed) for seed in SEEDS]
    assert {door.kind for level in levels for door in level.doors} == {DoorKind.OPEN}
    assert median(map(_measure_longest_corridor, levels)) <= 4
    assert {bool(road.cells) for level in levels for road in level.roads} == {True, False}
    assert {door.kind for door in generate(layout="caves", doors=1, seed=1).doors} == {"door"}


@pytest.mark.parametrize("layout", ["caves", planner.Caves(natural=True), "accretion", "building"])
def test_required_template_keeps_its_shape_on_every_floor(layout):
    shrine = Template("##+##\n#...#\n#.A.+\n#...#\n#####", "shrine", required=True)
    for level in planner.generate_floors(3, layout=layout, templates=[shrine], seed=1).floors:
        assert level.room("shrine").floor.tolist() == [[True] * 3] * 3
        assert_valid(level)


def test_locked_open_door_keeps_its_tile_and_renders_as_gate(tmp_path):
    unlocked = generate(layout="caves", seed=1)
    level = planner.add_locks(unlocked, 1)
    assert np.array_equal(level.grid, unlocked.grid)
    assert str(level).count("=") == sum(len(door.cells) for door in level.locks[0].doors)
    planner.save(level, tmp_path / "a.svg")
    assert 'href="#bar"' in (tmp_path / "a.svg").read_text()


def test_add_secrets_converts_cave_opening_to_secret_door():
    for seed in SEEDS:
        level = planner.add_secrets(generate(layout="caves", seed=seed), 1)
        assert "S" in str(level)
        assert_valid(level)


@pytest.mark.parametrize("fraction", [0, 0.3, 0.75, 1])
def test_doors_option_sets_fraction_of_doorways_with_door(fraction):
    level = generate(doors=fraction, seed=1)
    assert str(level).count("+") == round(fraction * len(level.doors))
    assert np.array_equal(level.walkable, generate(seed=1).walkable)


def test_winding_roads_are_longer_but_stay_one_cell_wide():
    for seed in SEEDS:
        straight = generate(road_style="straight", seed=seed)
        winding = generate(road_style="winding", seed=seed)
        assert winding.rooms == straight.rooms
        assert winding.graph.size("weight") > 1.1 * straight.graph.size("weight")
        assert not masks.erode_square(winding.grid == planner.Tile.ROAD, 2).any()


def test_branching_adds_junctions_and_dead_ends_and_reduces_parallel_roads():
    levels = [generate(road_style="branching", seed=seed) for seed in SEEDS]
    degree_sets = [
        {level.graph.degree[room] for room in level.tagged("corridor")} for level in levels
    ]
    assert all(min(degrees) == 1 and max(degrees) >= 3 for degrees in degree_sets)
    assert any(4 in degrees for degrees in degree_sets)
    straight_count = sum(_count_parallel_passages(generate(seed=seed)) for seed in SEEDS)
    assert sum(map(_count_parallel_passages, levels)) <= straight_count / 4


def test_maze_leaves_no_solid_7x7_square():
    for seed in SEEDS:
        assert not masks.erode_square(~generate(road_style="maze", seed=seed).walkable, 7).any()


@pytest.mark.parametrize("style", ["branching", "maze"])
def test_stairs_keys_and_spawns_treat_junctions_as_roads(style):
    for seed in range(4):
        level = planner.add_vaults(planner.add_locks(generate(road_style=style, seed=seed), 2), 1)
        level = planner.populate(level, {"rat": 60, "trap": Rule(40, in_roads=True)})
        rats = [spawn.cell for spawn in level.spawns if spawn.kind == "rat"]
        cells = [level.stairs_up, level.stairs_down, *rats, *(key.cell for key in level.keys)]
        corridors = set(level.tagged("corridor"))
        assert corridors.isdisjoint([*map(level.at, cells), *level.tagged("vault")])
        assert corridors & {level.at(spawn.cell) for spawn in level.spawns}


@pytest.mark.parametrize("style", ["winding", "branching", "maze"])
def test_style_satisfies_roles(style):
    roles = {"boss": Role(at="exit", size=(13, 9), doors=1), "hub": Role(doors=3)}
    for seed in range(4):
        assert_roles_satisfied(generate(road_style=style, roles=roles, seed=seed), roles)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"road_style": "wavy"}, "road_style must be one of"),
        ({"doors": 2}, "doors"),
        ({"road_style": "maze", "layout": "building"}, "road_style='maze' conflicts with layout"),
        ({"road_style": "maze", "road_width": 2}, "conflicts with road_width=2"),
        ({"road_style": "maze", "roles": {"a": Role(depth=2)}}, "conflicts with the depth"),
    ],
)
def test_invalid_style_error_names_conflicting_options(options, message):
    with pytest.raises(PlanError, match=message):
        generate(**options)
