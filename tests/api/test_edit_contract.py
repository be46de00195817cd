"""An edit preserves everything that its changes do not affect."""

import contextlib
import functools

import networkx as nx
import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule

import planner
from planner import Direction, PlanError, Room, Terrain, Tile, edit, from_tiles, generate
from planner.layouts import LAYOUTS
from tests.edit_contract import (
    SOLID_TILES,
    add_neighbors,
    assert_edit_contract,
    assert_json_round_trip,
    get_lock_cells,
    get_tile,
)
from tests.sample_level import SAMPLE_LEVEL
from tests.support import collect_cells, create_row_level

OPTIONS = [
    *({"layout": layout} for layout in LAYOUTS),
    {"road_width": 3},
    {"road_style": "maze"},
    {"road_style": "winding", "doors": 0.5, "water": 0.4},
]
VALUES = [
    Tile.FLOOR,
    Tile.WALL,
    Tile.FLOOR,
    Tile.WALL,
    Tile.DOOR,
    Tile.SECRET_DOOR,
    Tile.WATER,
    Tile.ROAD,
    Terrain("moss"),
]
BRUSHES = [(1, 1), (1, 1), (1, 6), (6, 1), (2, 2), (3, 3), (5, 5)]


@functools.cache
def create_level(option_index, first_seed=2):
    """Return the first level from `first_seed` on with space for a drop, a secret and a lock."""
    for seed in range(first_seed, first_seed + 20):
        level = generate(60, 34, seed=seed, loops=1, **OPTIONS[option_index])
        with contextlib.suppress(PlanError):
            return planner.add_locks(planner.add_secrets(planner.add_drops(level, 1), 1), 1)
    raise AssertionError(OPTIONS[option_index])


def describe_graph(level):
    """Return the rooms and the directed edges between them, without ids or the order of either."""
    edges = []
    for road in level.roads:
        locks = sorted({lock.name for door in road.doors if (lock := level.lock_of(door))})
        for source, target in (road.rooms, road.rooms[::-1])[: 2 - road.one_way]:
            edges.append((min(source.cells), min(target.cells), road.length, locks))
    return set(level.rooms), sorted(edges)


def list_shared_walls(level):
    """Return the wall cells that have two rooms within one step, diagonals included."""
    counts = np.zeros(level.grid.shape, int)
    for room in level.rooms:
        room.box.expand(1).get_view(counts)[...] += 1
    return [(x, y) for y, x in np.argwhere((counts > 1) & ~level.walkable).tolist()]


class EditMachine(RuleBasedStateMachine):
    @initialize(option_index=st.integers(-1, len(OPTIONS) - 1), seed=st.sampled_from([2, 30]))
    def initialize_level(self, option_index, seed):
        self.level = SAMPLE_LEVEL if option_index < 0 else create_level(option_index, seed)
        self.focus = self.level.locks[0].doors[0].cell

    @rule(target_kind=st.sampled_from(["lock", "drop", "door", "wall"]), index=st.integers(0, 999))
    def move_focus(self, target_kind, index):
        level = self.level
        doors = {
            "lock": [door for lock in level.locks for door in lock.doors],
            "drop": level.drop_doors,
            "door": level.all_doors,
        }
        cells = (
            sorted(collect_cells(doors[target_kind]))
            if target_kind in doors
            else list_shared_walls(level)
        )
        self.focus = cells[index % len(cells)] if cells else self.focus

    @rule(
        offset=st.tuples(st.integers(-2, 1), st.integers(-2, 1)),
        brush=st.sampled_from(BRUSHES),
        value=st.sampled_from(VALUES),
    )
    def apply_brush(self, offset, brush, value):
        old, (x, y) = self.level, np.add(self.focus, offset).tolist()
        cells = [(u % old.width, v % old.height) for u, v in Room.rect(x, y, *brush).cells]
        changes = dict.fromkeys(cells, value)
        protected_cells = {old.stairs_up, old.stairs_down, *(key.cell for key in old.keys)}
        if get_tile(value) in SOLID_TILES and not protected_cells.isdisjoint(cells):
            with pytest.raises(PlanError, match="holds the"):
                edit(old, changes)
            return
        self.level = edit(old, changes)
        assert_edit_contract(old, changes, self.level)

    def teardown(self):
        if hasattr(self, "level"):
            assert_json_round_trip(self.level)


TestEditMachine = EditMachine.TestCase
TestEditMachine.settings = settings(stateful_step_count=16)


@pytest.mark.parametrize("seed", [0, 17])
def test_no_single_cell_near_cave_lock_opens_or_shrinks_it(seed):
    level = planner.add_locks(generate(50, 30, seed=seed, layout="caves"), 1)
    [lock] = level.locks
    protected_cells = {level.stairs_up, level.stairs_down, lock.key}
    cells = add_neighbors(add_neighbors(collect_cells(lock.doors))) | {(35, 19), (22, 3)}
    for cell in sorted(cells - protected_cells):
        if level.at(cell):
            for value in (Tile.WALL, Terrain("moss")):
                changed = edit(level, {cell: value})
                assert_edit_contract(level, {cell: value}, changed)
                locked_doors = [
                    door for remaining_lock in changed.locks for door in remaining_lock.doors
                ]
                assert (
                    planner.path(changed, level.stairs_up, level.stairs_down, locked_doors) is None
                )


@pytest.mark.parametrize("option_index", range(len(OPTIONS)))
def test_filling_and_clearing_road_cell_restores_graph(option_index):
    level = create_level(option_index)
    doors = [*level.locks[0].doors, *level.drop_doors, *level.doors[:4]]
    for road in level.list_roads(doors):
        # The cells before its doors and one in its middle, or else those beside a shared door.
        cells = road.cells[:1] + road.cells[-1:] + road.cells[len(road.cells) // 2 :][:1]
        if not cells and all(
            room.is_rect and min(room.width, room.height) > 2 for room in road.rooms
        ):
            cells = [door.box(-1).list_cells()[0] for door in road.doors]
        for cell in set(cells) - {level.stairs_up, level.stairs_down, level.locks[0].key}:
            restored = edit(edit(level, {cell: Tile.WALL}), {cell: Tile.FLOOR})
            assert describe_graph(restored) == describe_graph(level)
            assert get_lock_cells(restored) == get_lock_cells(level)
            assert not restored.unpaired_doors


def test_door_whose_road_is_filled_is_unpaired_with_its_lock_direction_and_id():
    level = create_row_level("a", "b")
    door = level.doors_of(level.start)[0]
    level = planner.lock(level, door, key=(2, 2), name="red")
    level = planner.set_properties(level, level.road_of(door), {"toll": 3})
    filled = edit(level, {(8, 4): Tile.WALL})
    assert filled.unpaired_doors == (door,)
    assert door not in filled.doors
    assert filled.road_of(door) is None
    assert filled.lock_of(door).name == "red"
    assert filled.at(door.cell) == door
    assert filled.get_id(door) == level.get_id(door)
    assert not planner.solve(filled).winnable
    restored = edit(filled, {(8, 4): Tile.FLOOR})
    assert restored == level
    assert restored.get_id(restored.roads[0]) == level.get_id(level.roads[0])


@pytest.mark.parametrize("cells", [[(6, 4)], [(8, 4)], [(6, 4), (8, 4)], [(8, 4), (6, 4)]])
def test_drop_keeps_its_direction_while_either_side_is_filled(cells):
    level = create_row_level("a", "b")
    level = changed = planner.replace(
        level, {level.roads[0]: level.roads[0].one_way_from(level.start)}
    )
    for tile in (Tile.WALL, Tile.FLOOR):
        for cell in cells:
            changed = edit(changed, {cell: tile})
            assert "!" in str(changed)
    assert describe_graph(changed) == describe_graph(level)


@pytest.mark.parametrize("width", [1, 2, 3])
@pytest.mark.parametrize("option_index", [0, 1, 3, len(LAYOUTS) + 1])
@pytest.mark.parametrize("direction", [Direction.EAST, Direction.SOUTH])
def test_tunnel_dug_cell_by_cell_equals_one_dug_at_once(option_index, width, direction):
    level = create_level(option_index)
    x, y = min(level.rooms, key=lambda room: room.x + room.y).center
    size = (30, width) if direction.is_horizontal else (width, 22)
    cells = sorted(
        Room.rect(x, y, *size).cells, key=lambda cell: cell[:: 1 if direction.is_horizontal else -1]
    )
    changes = {cell: Tile.FLOOR for cell in cells if not level.at(cell)}
    expected = describe_graph(edit(level, changes))
    for order in (list(changes), list(changes)[::-1]):
        dug = functools.reduce(lambda result, cell: edit(result, {cell: Tile.FLOOR}), order, level)
        assert describe_graph(dug) == expected


def test_tunnel_does_not_inherit_tags_of_its_room():
    level = planner.connect([Room.rect(2, 2, 4, 4, "shop", tags={"shop"})], width=20, height=8)
    shop = level.start
    for x in range(6, 16):
        level = edit(level, {(x, 3): Tile.FLOOR})
    assert level.tagged("shop") == (shop,)
    assert level.neighbors(shop) == level.tagged("corridor")


def test_digging_where_three_rooms_meet_creates_corridor_room():
    level = from_tiles(["........."] * 3 + ["#########"] + ["....#...."] * 3)
    changes = dict.fromkeys(Room.rect(3, 2, 3, 3).cells, Tile.FLOOR)
    edited = edit(level, changes)
    assert_edit_contract(level, changes, edited)
    [corridor] = edited.tagged("corridor")
    assert {edited.get_id(room) for room in edited.graph[corridor]} == set(
        map(level.get_id, level.rooms)
    )
    assert nx.is_tree(edited.graph)


def test_dug_cell_that_touches_only_locked_door_joins_its_road():
    level = from_tiles(["<..####...", "...+,,+..>", "##########"])
    level = planner.lock(level, level.at((3, 1)), key=(1, 0))
    dug = edit(level, {(3, 2): Tile.FLOOR})
    assert dug.rooms == level.rooms
    assert dug.locks == level.locks
    assert dug.at((3, 2)) == dug.roads[0]


def test_third_room_at_locked_door_is_behind_its_lock():
    level = from_tiles(["<..#...", "...+...", "#######", "#######", "##...##", "##..>##"])
    level = planner.lock(level, level.at((3, 1)), key=(5, 0), name="red", fair=False)
    changes = {(3, 2): Tile.FLOOR, (3, 3): Tile.FLOOR}
    dug = edit(level, changes)
    assert_edit_contract(level, changes, dug)
    assert planner.route(dug, dug.start, dug.exit)
    assert not planner.solve(dug).winnable
    assert_json_round_trip(dug)


def test_tunnel_between_two_locked_doors_gets_room_between_them():
    level = from_tiles(["<..######...", "...+,,,,+..>", "...######..."])
    level = edit(level, {(5, 1): Tile.WALL})
    for door_cell, key_cell in (((3, 1), (1, 0)), ((8, 1), (2, 0))):
        level = planner.lock(level, level.at(door_cell), key=key_cell, fair=False)
    joined = edit(level, {(5, 1): Tile.FLOOR})
    assert get_lock_cells(joined) == get_lock_cells(level)
    assert planner.solve(joined).fair


def test_stairs_moved_onto_road_get_room():
    level = edit(create_row_level("a", "b"), {(8, 4): Tile.STAIRS_DOWN})
    assert level.at((8, 4)) == level.exit
    assert len(planner.main_path(level)) == 2
    assert not [fault for fault in planner.check(level) if fault.promise in (1, 3)]
