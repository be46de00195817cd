"""A level keeps the options that shaped it, in saves too, and `reroll` uses them."""

import json
import pickle

import networkx as nx
import pytest

import planner
from planner import Caves, PlanError, Room, Rule, Tile, generate, reroll
from planner.testing import assert_valid
from tests.passes.test_clearance import assert_body_reaches_stairs_and_doors
from tests.support import add_all_features

OPTIONS = [
    {},
    {"layout": Caves(wall=0.4, steps=3), "doors": 0.5},
    {"layout": planner.BSP(fill=1), "room_size": (5, 8), "loops": 1.0},
    {"layout": planner.Screens()},
    {"shapes": {"rect": 1.0, "round": 2.0}, "road_style": "winding", "water": 0.4},
]


def save_and_load(level, path):
    planner.save(level, path)
    return planner.load(path)


def assert_same_graph(old, new):
    def list_edges(level):
        return {frozenset(map(level.get_id, edge)) for edge in level.graph.edges}

    assert list_edges(new) == list_edges(old)


@pytest.mark.parametrize("suffix", ["json", "tmx", "tmj"])
@pytest.mark.parametrize("options", OPTIONS)
def test_settings_survive_passes_edits_and_saves(options, suffix, tmp_path):
    level = planner.add_locks(generate(seed=1, **options), 1)
    level = planner.edit(reroll(level, level.rooms), {(1, 1): Tile.FLOOR})
    assert level.settings == options
    assert save_and_load(level, tmp_path / f"level.{suffix}").settings == options


def test_custom_layout_is_not_kept_so_level_can_be_pickled():
    level = generate(layout=lambda request, rng: [Room.rect(1, 1, 4, 4)], water=0.5, seed=1)
    assert pickle.loads(pickle.dumps(level)).settings == {"water": 0.5}


@pytest.mark.parametrize(
    ("name", "value"),
    [("layout", '"cave"'), ("layout.walls", "1"), ("water", "7"), ("seed", "1"), ("doors", "{")],
)
def test_invalid_saved_setting_is_refused(name, value, tmp_path):
    path = tmp_path / "level.json"
    planner.save(generate(seed=1), path)
    fields = json.loads(path.read_text()) | {"settings": [{"name": name, "value": value}]}
    path.write_text(json.dumps(fields))
    with pytest.raises(PlanError, match=r"\$\.settings"):
        planner.load(path)


@pytest.mark.parametrize("seed", range(5))
def test_reroll_gives_caves_in_loaded_cave(seed, tmp_path):
    level = save_and_load(generate(layout="caves", seed=seed), tmp_path / "cave.json")
    rerolled = reroll(level, level.rooms)
    assert_valid(rerolled)
    assert_same_graph(level, rerolled)
    assert not any(room.is_rect for room in rerolled.rooms)
    assert len(set(rerolled.rooms) - set(level.rooms)) >= 0.75 * len(level.rooms)
    assert rerolled.walkable.sum() > 0.7 * level.walkable.sum()


def test_reroll_keeps_screens_on_their_grid():
    moved_count = 0
    for seed in range(8):
        level = generate(layout="screens", rooms=9, seed=seed)
        rerolled = reroll(level, level.rooms)
        assert_valid(rerolled)
        assert_same_graph(level, rerolled)
        for old, new in zip(level.rooms, rerolled.rooms):
            assert (new.width, new.height) == (old.width, old.height)
            assert (new.x - old.x) % (old.width + 1) == 0
            assert (new.y - old.y) % (old.height + 1) == 0
            moved_count += new != old
        assert all(road.length == 0 for road in rerolled.roads)
    assert moved_count


def test_reroll_keeps_road_style_shapes_and_water():
    level = generate(
        rooms=8, road_style="winding", shapes="round", room_size=(7, 9), water=0.5, seed=1
    )
    rerolled = reroll(level, level.rooms)
    assert_valid(rerolled)
    new_rooms = set(rerolled.rooms) - set(level.rooms)
    assert len(new_rooms) >= 6
    assert not any(room.floor[0, 0] for room in new_rooms)
    assert any(room.water for room in new_rooms)
    assert all(road.shape for road in rerolled.roads if road.length > 2)


def test_reroll_of_graph_level_keeps_road_style():
    level = planner.from_graph(nx.path_graph(5), road_style="winding", width=70, height=50, seed=1)
    assert any(road.shape for road in reroll(level, level.rooms).roads)


@pytest.mark.parametrize("layout", ["caves", "hybrid", "overlap", "scatter"])
@pytest.mark.parametrize("seed", range(3))
def test_styled_reroll_keeps_other_rooms_and_mission(layout, seed):
    level = generate(layout=layout, road_style="winding", water=0.3, loops=1, seed=seed)
    spawns = {"crate": Rule(5, solid=True), "trap": Rule(2, in_roads=True)}
    level = planner.populate(add_all_features(level), spawns)
    rerolled = reroll(level, level.rooms[:4])
    assert_valid(rerolled)
    assert_same_graph(level, rerolled)
    assert rerolled.rooms[4:] == level.rooms[4:]
    assert len(rerolled.spawns) == len(level.spawns)
    assert len(rerolled.drop_doors) == len(level.drop_doors)
    assert [lock.name for lock in rerolled.locks] == [lock.name for lock in level.locks]


def test_reroll_gives_ponds_to_rooms_with_solid_spawns():
    pond_count = 0
    for seed in range(6):
        level = generate(seed=seed, rooms=8, room_size=(7, 10), road_width=2, water=0.5)
        level = planner.populate(level, {"crate": Rule(4, per_room=1, solid=True)})
        rerolled = reroll(level, [level.at(spawn.cell) for spawn in level.spawns], water=1)
        assert_valid(rerolled)
        assert_body_reaches_stairs_and_doors(rerolled)
        pond_count += sum(bool(rerolled.at(spawn.cell).water) for spawn in rerolled.spawns)
    assert pond_count >= 18


@pytest.mark.parametrize(
    "options", [{"layout": "screens"}, {"roles": {"boss": planner.Role(size=(9, 9))}}]
)
def test_explicit_water_applies_to_rooms_that_keep_their_floor(options):
    level = generate(seed=1, **options)
    index = next((index for index, room in enumerate(level.rooms) if room.role), 0)
    flooded = reroll(level, [level.rooms[index]], water=0.8)
    assert_valid(flooded)
    assert [bool(room.water) for room in flooded.rooms] == [
        i == index for i in range(len(level.rooms))
    ]
    drained = reroll(flooded, [flooded.rooms[index]], water=0)
    assert_valid(drained)
    assert not drained.terrain


def test_room_size_keeps_caves_and_bounds_them():
    level = generate(layout="caves", seed=1)
    rerolled = reroll(level, level.rooms, room_size=(7, 11))
    assert_valid(rerolled)
    assert not any(room.is_rect for room in rerolled.rooms)
    # A room may grow a few cells towards each neck.
    assert max(room.width for room in rerolled.rooms) < max(room.width for room in level.rooms)


@pytest.mark.parametrize("options", [{"room_size": (4, 6)}, {"shapes": "round"}])
def test_floor_options_that_would_break_screen_grid_are_refused(options):
    level = generate(layout="screens", seed=1)
    with pytest.raises(PlanError, match="conflicts with the level's screens"):
        reroll(level, level.rooms, **options)


def test_reroll_keeps_built_rooms_of_hybrid_level():
    level = generate(layout="hybrid", seed=3)
    indices = [index for index, room in enumerate(level.rooms) if room.is_rect]
    rerolled = reroll(level, level.rooms)
    # Some grow towards a neck, as in `generate`.
    assert sum(rerolled.rooms[index].is_rect for index in indices) > len(indices) / 2
