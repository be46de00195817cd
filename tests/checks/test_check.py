"""Test `check` on deliberately invalid levels."""

import attrs
import networkx as nx
import pytest

from planner import (
    Direction,
    Door,
    Key,
    Lock,
    PlanError,
    Road,
    Room,
    Spawn,
    Terrain,
    Tile,
    check,
    connect,
    replace,
)
from tests.sample_level import DROP_ROAD, SAMPLE_LEVEL, evolve_sample_level
from tests.support import create_row_level

# ##########################
# ##.....####.....####.....#
# ##..<..+,,+.....+,,+..>..#   y = 4
# ##.....####.....####.....#
LEVEL = attrs.evolve(create_row_level("a", "b", "c"), height=16)
ROOM_A, ROOM_B, ROOM_C = LEVEL.rooms
ROAD_AB, ROAD_BC = LEVEL.roads


def _evolve_level(**changes):
    return attrs.evolve(LEVEL, **changes)


def _override_property(name, value):
    """Return a copy of LEVEL with its cached property `name` set to `value`."""
    level = _evolve_level()
    object.__setattr__(level, name, value)
    return level


def _override_tile(x, y, tile):
    grid = LEVEL.grid.copy()
    grid[y, x] = tile
    return _override_property("grid", grid)


def _override_graph(*edges):
    return _override_property("graph", nx.Graph(edges))


def _add_road(room_a, door_a, room_b, door_b, *bends, other_roads=(ROAD_AB, ROAD_BC)):
    """Return LEVEL with a new road. `door_a` and `door_b` are (direction, cell) pairs."""
    road = Road((Door(room_a, *door_a), Door(room_b, *door_b)), bends)
    return _evolve_level(roads=(*other_roads, road))


EAST, WEST, SOUTH, NORTH = Direction.EAST, Direction.WEST, Direction.SOUTH, Direction.NORTH
# The road doubles back with no wall between its legs, so the shortest path skips the turn.
U_TURN_BENDS = (4, 9), (9, 9), (9, 11), (10, 11), (10, 9), (22, 9)
# Message fragment: (invalid level, expected promise, one expected cell).
FAULT_CASES = {
    "belong to no object": (_override_tile(9, 9, Tile.FLOOR), 1, (9, 9)),
    "not walkable": (_override_tile(3, 3, Tile.WALL), 1, (3, 3)),
    "wrong type": (_override_tile(3, 3, Tile.ROAD), 1, (3, 3)),
    "more than one object": (
        _evolve_level(rooms=(ROOM_A, ROOM_B, ROOM_C, Room.rect(3, 5, 2, 2))),
        1,
        (3, 5),
    ),
    "is not connected": (
        _evolve_level(rooms=(ROOM_A, ROOM_B, ROOM_C, Room(3, 10, 3, 1, b"\1\0\1"))),
        1,
        (5, 10),
    ),
    "border": (_evolve_level(width=25), 4, (24, 2)),
    "off the map": (_evolve_level(width=24), 1, (24, 2)),
    "2 rooms are named": (
        _evolve_level(rooms=(ROOM_A, ROOM_B, ROOM_C, Room.rect(3, 10, 2, 2, "a"))),
        1,
        ROOM_A.center,
    ),
    "does not contain its stairs": (_evolve_level(stairs_down=(12, 3)), 1, (12, 3)),
    "share a cell": (_evolve_level(spawns=(Spawn("rat", (4, 4)),)), 1, (4, 4)),
    "not on a walkable cell": (_evolve_level(spawns=(Spawn("rat", (8, 5)),)), 1, (8, 5)),
    "2 different tiles": (
        _evolve_level(terrain={Terrain("ice"): [(3, 3)], Terrain("ice", Tile.WATER): [(9, 9)]}),
        1,
        (9, 9),
    ),
    "not in the level": (
        _evolve_level(locks=(Lock([Door(ROOM_A, NORTH, (3, 1))], (3, 3)),)),
        1,
        (3, 1),
    ),
    "cut off in the graph": (_evolve_level(roads=(ROAD_AB,)), 2, ROOM_C.center),
    "cannot be reached from the rest": (_override_tile(17, 4, Tile.WALL), 2, (22, 4)),
    "an edge has no road": (
        _override_graph((ROOM_A, ROOM_B), (ROOM_B, ROOM_C), (ROOM_A, ROOM_C)),
        3,
        ROOM_A.center,
    ),
    "not an edge": (_override_graph((ROOM_A, ROOM_B), (ROOM_A, ROOM_C)), 3, (16, 4)),
    "is 26, but its length is 22": (
        _add_road(ROOM_A, (SOUTH, (4, 7)), ROOM_C, (SOUTH, (22, 7)), *U_TURN_BENDS),
        3,
        (9, 10),
    ),
    "does not reach": (
        _evolve_level(roads=(Road.from_cells(ROAD_AB.doors, ROAD_AB.cells[:1]), ROAD_BC)),
        3,
        ROAD_AB.doors[1].cell,
    ),
    "at a corner": (
        _evolve_level(rooms=(Room.rect(7, 7, 2, 2), ROOM_A, ROOM_B, ROOM_C)),
        4,
        (7, 7),
    ),
    "Room('b', 5x5 at (11, 2)) touches Road": (
        _add_road(
            ROOM_A, (EAST, (7, 6)), ROOM_C, (WEST, (19, 6)), (8, 6), (8, 7), (18, 7), (18, 6)
        ),
        3,
        (12, 7),
    ),
    "room directly behind": (
        _add_road(ROOM_A, (EAST, (7, 7)), ROOM_B, (WEST, (10, 7)), other_roads=(ROAD_BC,)),
        4,
        (7, 7),
    ),
    "wall on both sides": (_add_road(ROOM_A, (EAST, (7, 5)), ROOM_B, (WEST, (10, 5))), 4, (7, 5)),
    "exit cannot be reached": (
        _evolve_level(locks=(Lock(ROAD_AB.doors[1:], (12, 3)),)),
        7,
        (12, 3),
    ),
    "without the key 'a'": (
        _evolve_level(locks=(Lock((), (3, 3), "a", required=True),)),
        7,
        (3, 3),
    ),
    "can lose": (
        evolve_sample_level(roads=SAMPLE_LEVEL.roads[:-1], locks=()),
        7,
        DROP_ROAD.doors[0].cell,
    ),
    "is named 'b'": (
        _evolve_level(locks=(Lock(ROAD_AB.doors, (3, 3), "a"),), keys=(Key("b", (3, 3)),)),
        7,
        (3, 3),
    ),
    "in no room": (_evolve_level(locks=(Lock(ROAD_BC.doors, (8, 4)),)), 7, (8, 4)),
    "several locks": (
        _evolve_level(locks=(Lock(ROAD_AB.doors, (3, 3)), Lock(ROAD_AB.doors[:1], (3, 5)))),
        7,
        (7, 4),
    ),
}


def test_valid_level_has_no_faults():
    assert check(LEVEL) == ()


@pytest.mark.parametrize("fragment", FAULT_CASES)
def test_fault_reports_message_promise_and_cells(fragment):
    level, promise, cell = FAULT_CASES[fragment]
    faults = [fault for fault in check(level) if fragment in str(fault)]
    assert any(fault.promise == promise and cell in fault.cells for fault in faults), check(level)


def test_keys_may_be_collected_in_any_order():
    assert (
        check(
            _evolve_level(locks=(Lock(ROAD_BC.doors[:1], (3, 3)), Lock(ROAD_AB.doors[:1], (3, 5))))
        )
        == ()
    )


def test_circular_key_dependency_is_unfair():
    level = _evolve_level(
        locks=(Lock(ROAD_AB.doors[:1], (21, 3)), Lock(ROAD_BC.doors[:1], (12, 3)))
    )
    [fault] = check(level)
    assert fault.promise == 7
    assert fault.cells == ((21, 3), (7, 4))


def test_bypassable_lock_is_a_fault_only_if_required():
    level = connect([Room.rect(x, y, 4, 4) for x in (1, 9) for y in (1, 9)], loops=1, seed=1)
    lock = Lock(level.doors_of(level.exit)[:1], (level.start.x, level.start.y))
    assert check(attrs.evolve(level, locks=(lock,))) == ()
    [fault] = check(attrs.evolve(level, locks=(attrs.evolve(lock, required=True),)))
    assert fault.promise == 7
    assert fault.cells == (lock.key,)


def test_locked_side_room_and_parallel_road_are_valid():
    side_room_level = _evolve_level(
        exit=ROOM_B,
        stairs_down=ROOM_B.center,
        start=ROOM_A,
        locks=(Lock(ROAD_BC.doors[1:], (3, 3)),),
    )
    assert check(side_room_level) == ()
    assert check(_add_road(ROOM_A, (EAST, (7, 2)), ROOM_B, (WEST, (10, 2)))) == ()


def test_room_narrower_than_road_width_is_a_fault():
    level = connect([Room.rect(1 + 9 * index, 1, 5, 2) for index in range(3)], road_width=2, seed=1)
    narrowed_room = Room.from_cells(level.rooms[1].cells - {(12, 1)})
    faults = check(replace(level, {level.rooms[1]: narrowed_room}))
    assert {fault.message.split(" cannot")[0] for fault in faults} == {"a body 2 wide"}


def test_check_rejects_non_level():
    with pytest.raises(PlanError, match="must be a Level"):
        check("####")
