import re
import statistics
from collections import Counter

import attrs
import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import planner
from planner import PlanError, Rule, add_locks, generate, populate
from planner.testing import assert_valid, levels
from tests.support import FOUR_WAY_OFFSETS, compute_bfs_distances, create_row_level


@given(levels(locks=1, spawns={"goblin": 3, "trap": 1}))
def test_spawns_use_free_floor_outside_start_room(level):
    assert_valid(level)
    assert Counter(spawn.kind for spawn in level.spawns) == {"goblin": 3, "trap": 1}
    door_entry_cells = {
        (x - door.direction.delta[0], y - door.direction.delta[1])
        for door in level.doors
        for x, y in door.cells
    }
    assert not any(
        spawn.cell in door_entry_cells or spawn.cell in level.start.cells for spawn in level.spawns
    )


def test_second_call_appends_spawns_and_locks_can_follow():
    level = generate(seed=1)
    populated_once = populate(level, {"goblin": 200})
    populated_twice = add_locks(populate(populated_once, {"goblin": 100, "竜": 1, "\x1b[2J": 1}), 3)
    assert populated_twice.spawns[:200] == populated_once.spawns
    assert str(populated_twice).count("g") == 300
    assert str(populated_twice).count("?") == 2
    assert attrs.evolve(populated_twice, locks=(), spawns=()) == level
    assert_valid(populated_twice)


def test_dead_ends_and_deeper_select_rooms():
    level = generate(200, 200, 100, loops=0, seed=1)
    kinds = {"chest": Rule(9, dead_ends=True), "orc": Rule(300, deeper=True), "rat": 300}
    populated = populate(level, kinds)
    rooms_by_kind = {
        kind: [level.at(spawn.cell) for spawn in populated.spawns if spawn.kind == kind]
        for kind in kinds
    }
    depths = planner.depths(level)
    assert set(rooms_by_kind["chest"]) <= set(planner.dead_ends(level))
    mean_orc_depth = statistics.mean(map(depths.get, rooms_by_kind["orc"]))
    mean_rat_depth = statistics.mean(map(depths.get, rooms_by_kind["rat"]))
    assert mean_orc_depth > 1.1 * mean_rat_depth


def test_per_room_counts_existing_spawns():
    level = populate(create_row_level(*"abc"), {"orc": Rule(4, per_room=2, in_start=True)})
    level = populate(level, {"orc": Rule(2, per_room=2, in_start=True)})
    assert Counter(level.at(spawn.cell).name for spawn in level.spawns) == dict.fromkeys("abc", 2)


@pytest.mark.parametrize("seed", range(10))
def test_feasible_counts_succeed_at_full_capacity(seed):
    level = planner.from_graph(nx.path_graph(4), room_size=(3, 3), start=0, exit=3, seed=1)
    kinds = {"rat": 18, "orc": Rule(3, per_room=1), "chest": Rule(0, dead_ends=True)}
    assert len(populate(level, kinds, seed=seed).spawns) == 21
    tight_kinds = {
        "chest": Rule(6, dead_ends=True),
        "orc": Rule(3, per_room=1),
        "rat": Rule(12, per_room=6),
    }
    assert len(populate(level, tight_kinds, seed=seed).spawns) == 21
    overlapping_kinds = {"rat": Rule(12, per_room=6), "orc": Rule(9, per_room=7), "bat": 0}
    assert_valid(populate(level, overlapping_kinds, seed=seed))


@pytest.mark.parametrize(
    ("kinds", "message"),
    [
        ({"rat": 24}, "at most 23 fit"),
        ({"rat": 10**12}, "at most 23 fit"),
        ({"rat": 20, "orc": 20}, "at most 23 of them"),
        ({"rat": Rule(2, per_room=1)}, "at most 1 fit"),
        ({"rat": -1}, "count of 'rat'"),
        ({7: 1}, "must be a str"),
        (["rat"], "must be a dict"),
    ],
)
def test_invalid_kinds_raise(kinds, message):
    with pytest.raises(PlanError, match=message):
        populate(create_row_level("a", "b"), kinds)


def test_invalid_rule_raises():
    with pytest.raises(PlanError, match="per_room"):
        Rule(3, per_room=0)


def test_empty_kinds_add_no_spawns():
    assert populate(create_row_level("a", "b"), {}) == create_row_level("a", "b")


def test_spawn_probability_is_proportional_to_room_area():
    sizes = {"gate": (4, 4), "pocket": (4, 4), "cavern": (30, 30)}
    rooms = [
        planner.Room.rect(1 + 8 * index, 1, *sizes[name], name) for index, name in enumerate(sizes)
    ]
    level = planner.connect(rooms, start="gate", seed=1)
    results = [populate(level, {"rat": 20}, seed=seed) for seed in range(100)]
    spawn_counts = Counter(
        level.at(spawn.cell).name for result in results for spawn in result.spawns
    )
    assert spawn_counts["pocket"] / 2000 == pytest.approx(14 / 912, abs=0.008)


def _find_max_count(level, rule):
    with pytest.raises(PlanError) as error_info:
        populate(level, {"crate": attrs.evolve(rule, count=10**9)})
    return int(re.search(r"at most (\d+)", str(error_info.value))[1])


@given(levels(), st.floats(0, 1))
def test_solid_spawns_keep_free_cells_connected_across_calls(level, share):
    for fraction, by_wall in ((share, True), (1, False)):
        rule = Rule(0, solid=True, in_start=True, by_wall=by_wall)
        count = int(fraction * _find_max_count(level, rule))
        level = populate(level, {"crate": attrs.evolve(rule, count=count)})
    solid_cells = {spawn.cell for spawn in level.spawns if spawn.solid}
    assert len(solid_cells) == len(level.spawns)
    assert_valid(level)
    reached = compute_bfs_distances(level, [level.stairs_up], solid_cells)
    assert len(reached) == level.walkable.sum() - len(solid_cells)
    for room in level.rooms:
        door_cells = {cell for door in level.doors_of(room) for cell in door.cells}
        free_cells = room.cells - solid_cells
        reached = compute_bfs_distances(level, list(free_cells)[:1], solid_cells | door_cells)
        assert set(reached) == free_cells


def test_where_selects_rooms_by_tag_or_predicate():
    level = generate(roles={"combat": planner.Role(3)}, seed=1)
    wide_room_rule = Rule(9, where=lambda room: room.width > 7)
    populated = populate(level, {"orc": Rule(8, where="combat", solid=True), "bat": wide_room_rule})
    assert [spawn.kind for spawn in populated.spawns] == ["orc"] * 8 + ["bat"] * 9
    assert {level.at(spawn.cell) for spawn in populated.spawns[:8]} <= set(level.tagged("combat"))
    assert all(level.at(spawn.cell).width > 7 for spawn in populated.spawns[8:])
    with pytest.raises(PlanError, match="no room has the tag 'comabt'"):
        populate(level, {"orc": Rule(1, where="comabt")})


def test_by_wall_and_in_roads_constrain_cells():
    level = generate(water=0.5, seed=1)
    kinds = {"shelf": Rule(40, by_wall=True), "trap": Rule(9, in_roads=True, per_room=1)}
    populated = populate(level, kinds)
    assert_valid(populated)
    for x, y in (spawn.cell for spawn in populated.spawns[:40]):
        assert planner.Tile.WALL in [level.grid[y + dy, x + dx] for dx, dy in FOUR_WAY_OFFSETS]
    assert len({level.at(spawn.cell) for spawn in populated.spawns[40:]} & set(level.roads)) == 9
    assert _find_max_count(create_row_level("a", "b"), Rule(0, by_wall=True)) == 15
