"""`compute_room_distances` counts the walk across rooms."""

import pytest

import planner
from tests.support import compute_bfs_distances


@pytest.mark.parametrize("layout", ["building", "caves", "scatter"])
def test_room_distance_is_steps_to_nearest_cell(layout):
    level = planner.generate(layout=layout, water=0.3, seed=1)
    steps = compute_bfs_distances(level, [level.stairs_up])
    room_distances = planner.compute_room_distances(level, level.stairs_up)
    assert room_distances == {room: min(map(steps.get, room.cells)) for room in level.rooms}
    assert list(room_distances.values()) == sorted(room_distances.values())
    assert {type(distance) for distance in room_distances.values()} == {int}


def test_rooms_behind_locks_are_omitted():
    level = planner.add_locks(planner.generate(seed=1), 2)
    for keys in ([], [level.locks[0].name]):
        room_distances = planner.compute_room_distances(level, level.stairs_up, keys=keys)
        assert set(room_distances) == set(planner.reachable(level, level.start, keys=keys))
        assert level.exit not in room_distances


def test_player_in_locked_doorway_is_heard_chased_and_fled():
    level = planner.add_locks(planner.generate(seed=7), 2)
    door = level.locks[0].doors[0]
    x, y = door.cell
    inside = x - door.direction.delta[0], y - door.direction.delta[1]
    assert planner.compute_room_distances(level, door.cell, keys=[])[door.room] == 1
    assert (
        planner.compute_flow_field(level, [door.cell], keys=[]).get_next_cell(inside) == door.cell
    )
    escape = planner.compute_flow_field(level, [door.cell], keys=[], flee=True)
    assert escape.get_next_cell(inside) in door.room.cells
