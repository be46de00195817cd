from collections import Counter

import attrs
import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import planner
from planner import PlanError, Role, Rule, Template, Terrain, Tile, generate, reroll
from tests.support import (
    FOUR_WAY_OFFSETS,
    add_all_features,
    collect_cells,
    compute_bfs_distances,
    create_row_level,
)

SPAWN_RULES = {
    "rat": 10,
    "crate": Rule(12, solid=True, by_wall=True),
    "trap": Rule(3, in_roads=True),
}
LEVELS = [
    planner.populate(add_all_features(generate(seed=1)), SPAWN_RULES),
    generate(seed=2, layout="bsp", water=0.3),
    generate(seed=3, road_width=2, shapes=["round", "l"]),
    generate(seed=4, layout="caves"),
    planner.from_graph(nx.grid_2d_graph(3, 3), seed=5),
]


def _describe_mission(level):
    """Return the data of `level` that a reroll must preserve, with rooms given by index."""
    index_by_room = {room: index for index, room in enumerate(level.rooms)}

    def describe_door(door):
        return index_by_room[door.room], door.kind, getattr(level.lock_of(door), "name", None)

    return {
        "rooms": [(room.name, room.tags) for room in level.rooms],
        "roads": [(list(map(describe_door, road.doors)), road.one_way) for road in level.roads],
        "keys": Counter(
            (key.name, key.spent, index_by_room[level.at(key.cell)]) for key in level.keys
        ),
        "spawns": [
            (spawn.kind, spawn.solid, index_by_room.get(level.at(spawn.cell)))
            for spawn in level.spawns
        ],
        "stairs_up": level.stairs_up,
        "stairs_down": level.stairs_down,
    }


@given(st.sampled_from(LEVELS), st.data(), st.integers(0, 99))
def test_reroll_preserves_mission_and_unselected_objects(level, data, seed):
    rooms = data.draw(st.sets(st.sampled_from(level.rooms), min_size=1))
    rerolled = reroll(level, rooms, seed=seed)
    assert planner.check(rerolled) == ()
    assert _describe_mission(rerolled) == _describe_mission(level)
    assert not rooms <= set(rerolled.rooms)
    kept_rooms = [room for room in level.rooms if room not in rooms]
    kept_roads = [road for road in level.roads if rooms.isdisjoint(road.rooms)]
    kept_doors = [door for road in kept_roads for door in road.doors]
    assert {*map(id, kept_rooms + kept_roads)} <= {*map(id, rerolled.rooms + rerolled.roads)}
    cells = collect_cells([*kept_rooms, *kept_roads, *kept_doors])
    assert all(rerolled.grid[y, x] == level.grid[y, x] for x, y in cells)
    assert {spawn for spawn in level.spawns if spawn.cell in cells} <= set(rerolled.spawns)


@pytest.mark.parametrize("seed", range(10))
def test_solid_spawns_stay_by_walls_and_disconnect_no_cell(seed):
    level = reroll(LEVELS[0], LEVELS[0].rooms[seed % 2 :: 2], seed=seed)
    crates = [spawn.cell for spawn in level.spawns if spawn.solid]
    reachable = compute_bfs_distances(level, [level.stairs_up], crates)
    assert len(reachable) == level.walkable.sum() - len(crates)
    assert all(
        any(not level.walkable[y + dy, x + dx] for dx, dy in FOUR_WAY_OFFSETS) for x, y in crates
    )


def test_reroll_varies_with_seed_and_is_deterministic():
    level = LEVELS[1]
    assert len({reroll(level, level.rooms[:4], seed=seed) for seed in range(10)}) == 10
    assert reroll(level, level.rooms[:4]) == reroll(level, level.rooms[3::-1])
    assert reroll(level, []) == level


def test_new_rooms_have_requested_size_and_shape():
    level = generate(seed=1, rooms=8)
    rerolled = reroll(level, level.rooms, room_size=(7, 8), shapes="round")
    assert {side for room in rerolled.rooms for side in (room.width, room.height)} == {7, 8}
    assert not any(room.is_rect for room in rerolled.rooms)


def test_default_room_size_matches_existing_rooms():
    level = generate(120, 80, 8, seed=1, room_size=(12, 15))
    assert all(12 <= room.width <= 15 for room in reroll(level, level.rooms).rooms)


def test_template_and_role_rooms_keep_floor_and_spawns_on_marks():
    shop = Template("#+#\n.a.\n...\n#+#", name="shop", required=True)
    level = generate(seed=1, templates=[shop], roles={"boss": Role(size=(13, 9))})
    level = attrs.evolve(level, spawns=(planner.Spawn("clerk", *level.room("shop").marked("a")),))
    rerolled = reroll(level, level.rooms)
    assert rerolled.room("shop").mask == level.room("shop").mask
    assert rerolled.room("shop").marked("a") == (rerolled.spawns[0].cell,)
    assert rerolled.spawns[0].cell != level.spawns[0].cell
    assert sorted(rerolled.tagged("boss")[0].floor.shape) == [9, 13]


def test_only_terrain_on_rerolled_floor_is_removed():
    level = create_row_level("a", "b", "c")
    lava = [(x, 1) for x in range(8, 19)]
    terrain = {Terrain("lava", Tile.WATER): lava, Terrain("moss"): [(12, 3), (3, 3)]}
    rerolled = reroll(attrs.evolve(level, height=14, terrain=terrain), [level.room("b")])
    assert rerolled.terrain == {"lava": set(lava), "moss": {(3, 3)}}


def test_existing_fault_does_not_prevent_reroll():
    level = create_row_level("a", "b", "c", "d")
    broken = planner.edit(level, {level.doors_of(level.room("a"))[0].cell: Tile.WALL})
    rerolled = reroll(broken, [broken.room("d")])
    assert rerolled.room("d") != broken.room("d")
    assert {fault.promise for fault in planner.check(rerolled)} == {2}


def test_room_with_no_space_inside_border_raises_plan_error():
    level = planner.from_tiles(["...#...", "...+...", "...#..."])
    with pytest.raises(PlanError, match="no new floor"):
        reroll(level, level.rooms[:1])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rooms": [planner.Room.rect(1, 1, 2, 2)]}, "not a room of this level"),
        ({"rooms": "a"}, "rooms"),
        ({"room_size": (30, 40)}, "no new floor for Room.*widen room_size"),
        ({"room_size": (1, 4)}, "start it at 2 or more"),
        ({"room_size": (2, 3), "shapes": "round"}, "reaches 5"),
        ({"shapes": {"l": 0}}, "weight above 0"),
    ],
)
def test_invalid_options_raise_plan_error(options, message):
    with pytest.raises(PlanError, match=message):
        reroll(LEVELS[2], **{"rooms": LEVELS[2].rooms[:2], **options})


@pytest.mark.parametrize("cell_offset", [(1, 0), (0, 1), (1, 1)])
def test_reroll_accepts_level_with_faults_from_edit(cell_offset):
    level = planner.add_locks(planner.generate(60, 30, seed=5), 2)
    x, y = level.locks[0].doors[0].cell
    cell = x + cell_offset[0], y + cell_offset[1]
    level = planner.edit(
        level,
        {
            cell: planner.Tile.WALL if level.at(cell) else planner.Tile.FLOOR,
            (0, 0): planner.Tile.FLOOR,
        },
    )
    rerolled = planner.reroll(level, level.rooms, seed=1)
    assert rerolled.rooms != level.rooms
    assert {fault.promise for fault in planner.check(rerolled)} <= {
        fault.promise for fault in planner.check(level)
    }


def test_unpaired_door_and_its_lock_move_with_rerolled_room():
    level = planner.add_locks(planner.generate(60, 30, seed=5), 1)
    door = level.locks[0].doors[0]
    level = planner.edit(level, {door.box(1).list_cells()[0]: planner.Tile.WALL})
    rerolled = planner.reroll(level, [door.room], seed=1)
    moved_door = rerolled.get_object(level.get_id(door))
    assert moved_door in rerolled.unpaired_doors
    assert moved_door.room == rerolled.get_object(level.get_id(door.room)) != door.room
    assert moved_door.box(-1).list_cells()[0] in moved_door.room.cells
    assert rerolled.lock_of(moved_door).name == "key 1"


@pytest.mark.parametrize(("layout", "seed"), [("caves", 5), ("building", 3)])
def test_reroll_accepts_neighbor_that_was_dug_into_the_border(layout, seed):
    level = generate(30, 20, seed=seed, layout=layout)
    lowest = max(level.rooms, key=lambda room: room.box.bottom)
    rows = range(lowest.box.bottom, level.height)
    changes = {(x, y): Tile.FLOOR for x in range(lowest.x, lowest.box.right) for y in rows}
    level = planner.edit(level, changes)
    lowest = level.at(lowest.center)
    assert lowest.box.bottom == level.height
    for reroll_seed in range(8):
        rerolled = reroll(level, level.neighbors(lowest), seed=reroll_seed)
        assert len(rerolled.graph.edges) == len(level.graph.edges)
