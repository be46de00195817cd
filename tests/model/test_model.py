import copy
import pickle
from collections.abc import Set

import attrs
import networkx as nx
import numpy as np
import pytest
from hypothesis import given

import planner
from planner import Direction, PlanError, Room, Tile
from planner.testing import levels
from tests.support import collect_cells, compute_bfs_distances, create_row_level


def test_room_cells_are_a_set_in_row_major_order():
    cells = Room.from_cells([(3, 2), (2, 2), (3, 1), (3, 1)]).cells
    assert isinstance(cells, Set)
    assert list(cells) == [(3, 1), (2, 2), (3, 2)]
    assert cells == {(3, 1), (2, 2), (3, 2)}
    assert hash(cells) == hash(frozenset(cells))
    assert cells & {(2, 2), (9, 9)} == {(2, 2)}
    assert (np.int64(3), np.uint8(1)) in cells


@pytest.mark.parametrize("value", [(2, 1), (4, 1), (1, 2), (3, 0), (3, 3), (3.5, 1), "31", None])
def test_room_cells_exclude_other_cells_and_non_cells(value):
    assert value not in Room.from_cells([(3, 2), (2, 2), (3, 1)]).cells


def test_center_of_ring_shaped_room_is_a_floor_cell():
    ring = Room.from_cells(Room.rect(1, 1, 5, 5).cells - Room.rect(2, 2, 3, 3).cells)
    assert ring.center == (3, 1)


def test_rooms_are_equal_by_value():
    assert Room.from_cells([(1, 1), (2, 1)], "a") == Room.rect(1, 1, 2, 1, "a")
    assert Room.rect(1, 1, 2, 1, "a") != Room.rect(1, 1, 2, 1, "b")


@pytest.mark.parametrize(
    ("create_room", "message"),
    [
        (lambda: Room.rect(1, 1, 0, 3), "width"),
        (lambda: Room.rect(1.0, 1, 3, 3), "x must"),
        (lambda: Room.rect(1, 1, 30_000, 30_000), "limit"),
        (lambda: Room.rect(1, 1, 3, 3, name=[]), "hashable"),
        (lambda: Room.from_cells([]), "empty"),
        (lambda: Room.from_cells(7), "list of"),
        (lambda: Room.from_cells([(1, 1), (2, 2)]), r"\(1, 1\) to \(2, 2\)"),
        (lambda: Room.from_cells([(1, 1), (10**9, 1)]), "width"),
    ],
    ids=range(8),
)
def test_invalid_room_arguments_are_rejected(create_room, message):
    with pytest.raises(PlanError, match=message):
        create_room()


def test_directions_have_clockwise_deltas_and_opposites():
    assert [direction.delta for direction in Direction] == [(0, -1), (1, 0), (0, 1), (-1, 0)]
    assert Direction.EAST.opposite is Direction.WEST


@given(levels())
def test_pickle_and_deepcopy_preserve_level_and_hash(level):
    level.at((1, 1))  # Fill the cached lookup tables before copying.
    for level_copy in (pickle.loads(pickle.dumps(level)), copy.deepcopy(level)):
        assert level_copy == level
        assert hash(level_copy) == hash(level)
        assert str(level_copy) == str(level)
        assert not level_copy.grid.flags.writeable


@given(levels())
def test_road_weight_and_cell_order_match_distance_from_first_door(level):
    floor_cells = collect_cells(level.rooms)
    for a, b, edge in level.graph.edges(data=True):
        road = edge["road"]
        distances = compute_bfs_distances(level, road.doors[0].cells, floor_cells)
        assert edge["weight"] == min(distances[cell] for cell in road.doors[1].cells)
        assert [distances[cell] for cell in road.cells] == sorted(
            distances[cell] for cell in road.cells
        )
        assert road.other(a) == b
        assert road.other(b) == a
        assert level.road_between(a, b) is level.road_of(road.doors[1]) is road


def test_level_is_immutable():
    level = create_row_level("a", "b")
    with pytest.raises(attrs.exceptions.FrozenInstanceError):
        level.width = 3
    with pytest.raises(nx.NetworkXError):
        level.graph.add_node(1)
    for array in (level.grid, level.walkable, level.transparent):
        with pytest.raises(ValueError, match="read-only"):
            array[0, 0] = 1


def test_lookups_and_text_of_row_level():
    level = create_row_level("a", "b", "c")
    a, b, c = map(level.room, "abc")
    assert set(level.neighbors(b)) == {a, c}
    assert level.neighbors(b, Direction.WEST) == (a,)
    assert level.neighbors(b, Direction.NORTH) == ()
    assert level.neighbors(Room.rect(2, 2, 5, 5, "a")) == (b,)
    assert level.road_between(a, c) is None
    assert level.doors_of(a)[0].cells == ((7, 4),)
    assert level.lock_of(level.doors[0]) is None
    assert level.grid[4, 4] == Tile.STAIRS_UP
    assert str(level).splitlines()[4] == "##..<..+,,+.....+,,+..>..#"
    assert repr(level) == "Level(26x8, 3 rooms, 2 roads, seed=1)"


@pytest.mark.parametrize("cell", [(0, 0), (-4, 4), (4, -4), (26, 4), (4, 8), (10**30, 0)])
def test_at_returns_none_for_wall_or_out_of_bounds_cell(cell):
    assert create_row_level("a", "b", "c").at(cell) is None


@pytest.mark.parametrize(
    "look_up",
    [
        lambda level: level.neighbors(Room.rect(2, 2, 5, 5)),
        lambda level: level.neighbors("a"),
        lambda level: level.neighbors(level.start, "north"),
        lambda level: level.doors_of([]),
        lambda level: level.road_of(level.start),
        lambda level: level.road_between(level.start, None),
        lambda level: level.lock_of(planner.generate(seed=1).doors[0]),
        lambda level: level.room("z"),
        lambda level: level.room(None),
        lambda level: level.at((1.5, 2)),
        lambda level: level.roads[0].other(Room.rect(1, 1, 1, 1)),
    ],
    ids=range(11),
)
def test_lookup_with_foreign_or_invalid_argument_is_rejected(look_up):
    with pytest.raises(PlanError):
        look_up(create_row_level("a", "b"))
