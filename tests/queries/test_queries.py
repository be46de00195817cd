import itertools

import attrs
import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import planner
from planner import PlanError, Room
from planner.testing import cells, levels, rooms
from tests import sample_level
from tests.sample_level import (
    BOSS,
    GATE,
    GATE_HALL_ROAD,
    HALL,
    PIT,
    SAMPLE_LEVEL,
    SECRET_ROAD,
    VAULT,
)
from tests.support import (
    EIGHT_WAY_OFFSETS,
    FOUR_WAY_OFFSETS,
    collect_cells,
    compute_bfs_distances,
    create_row_level,
)


def _draw_doors(data, level):
    return data.draw(st.lists(st.sampled_from(level.doors), max_size=4)) if level.doors else []


@given(levels(), st.booleans(), st.data())
def test_path_and_distances_match_bfs(level, diagonal, data):
    shut, offsets = _draw_doors(data, level), EIGHT_WAY_OFFSETS if diagonal else FOUR_WAY_OFFSETS
    source, target = data.draw(cells(level)), data.draw(cells(level))
    expected = np.full(level.grid.shape, -1)
    distances = compute_bfs_distances(level, [source, target], collect_cells(shut), offsets)
    for (x, y), distance in distances.items():
        expected[y, x] = distance
    assert (planner.distances(level, [source, target], shut, diagonal) == expected).all()

    distances = compute_bfs_distances(level, [source], collect_cells(shut), offsets)
    path = planner.path(level, source, target, shut, diagonal)
    if target not in distances:
        assert path is None
        return
    assert path[0] == source
    assert path[-1] == target
    assert [distances[cell] for cell in path] == list(range(distances[target] + 1))
    assert all(
        (next_x - x, next_y - y) in offsets for (x, y), (next_x, next_y) in itertools.pairwise(path)
    )


@given(levels(), st.data())
def test_route_and_reachable_match_bfs(level, data):
    shut = _draw_doors(data, level)
    source, target = data.draw(rooms(level)), data.draw(rooms(level))
    distances = compute_bfs_distances(level, [source.center], collect_cells(shut))
    reached = planner.reachable(level, source, shut)
    assert set(reached) == {room for room in level.rooms if room.center in distances}
    route = planner.route(level, source, target, iter(shut))
    assert (route is not None) == (target in reached)
    for room, next_room in itertools.pairwise(route or ()):
        assert set(level.road_between(room, next_room).doors).isdisjoint(shut)


@given(levels())
def test_chokepoints_are_objects_required_to_reach_exit(level):
    def is_required(level_object):
        blocked = (
            level_object.cells if isinstance(level_object, Room) else level_object.doors[0].cells
        )
        return level.stairs_down not in compute_bfs_distances(level, [level.stairs_up], blocked)

    path = planner.main_path(level)
    path_objects = [
        level_object
        for source, target in itertools.pairwise(path)
        for level_object in (level.road_between(source, target), target)
    ]
    assert planner.chokepoints(level) == tuple(filter(is_required, path_objects[:-1]))
    assert [planner.depths(level)[room] for room in path] == list(range(len(path)))
    assert (
        planner.stairs_distance(level)
        == compute_bfs_distances(level, [level.stairs_up])[level.stairs_down]
    )


def test_depths_and_dead_ends():
    level = planner.from_graph(
        nx.Graph(["ab", "bc", "cd", "db", "de", "cf"]), start="a", exit="e", seed=1
    )
    assert {room.name: depth for room, depth in planner.depths(level).items()} == dict(
        zip("abcdef", (0, 1, 2, 2, 3, 3))
    )
    assert [room.name for room in planner.dead_ends(level)] == ["a", "e", "f"]
    assert [room.name for room in planner.main_path(level)] == ["a", "b", "d", "e"]


def test_distances_without_sources_are_all_unreachable():
    assert (planner.distances(create_row_level("a"), []) == -1).all()


@pytest.mark.parametrize(
    ("run_query", "message"),
    [
        (lambda level: planner.path(level, (0, 0), (4, 4)), "not walkable"),
        (lambda level: planner.path(level, (4, 4), (-4, -4)), "not walkable"),
        (lambda level: planner.distances(level, (4, 4)), "list of cells"),
        (lambda level: planner.distances(level, [(4, 4)], diagonal="no"), "diagonal"),
        (lambda level: planner.route(level, level.start, Room.rect(1, 1, 2, 2)), "not a room"),
        (lambda level: planner.reachable(level, level.start, level.doors[0]), "list of Door"),
        (
            lambda level: planner.reachable(level, level.start, planner.generate(seed=1).doors),
            "not a door",
        ),
        (lambda level: planner.depths(level.graph), "must be a Level"),
    ],
    ids=range(8),
)
def test_invalid_query_arguments_raise(run_query, message):
    with pytest.raises(PlanError, match=message):
        run_query(create_row_level("a", "b"))


def test_disconnected_exit_has_no_path():
    connected_level = create_row_level("a", "b", "c")
    level = attrs.evolve(connected_level, roads=connected_level.roads[:1])
    assert planner.main_path(level) is planner.stairs_distance(level) is None
    assert planner.chokepoints(level) == ()
    assert [room.name for room in planner.depths(level)] == ["a", "b"]
    with pytest.raises(PlanError, match=r"level\.exit is unreachable from level\.start"):
        planner.add_locks(level, 1)


@pytest.mark.parametrize("diagonal", [False, True])
def test_searches_traverse_drop_in_one_direction(diagonal):
    top, bottom = (16, 6), (16, 11)
    assert len(planner.path(SAMPLE_LEVEL, top, bottom, diagonal=diagonal)) == 6
    assert sample_level.DROP_ROAD.doors[0].cell not in planner.path(
        SAMPLE_LEVEL, bottom, top, diagonal=diagonal
    )
    assert planner.distances(SAMPLE_LEVEL, [bottom], diagonal=diagonal)[6, 16] > 20
    assert planner.route(SAMPLE_LEVEL, VAULT, PIT) == (VAULT, PIT)
    assert planner.route(SAMPLE_LEVEL, PIT, VAULT) == (PIT, sample_level.CAVE, HALL, VAULT)


def test_edge_is_shut_only_when_all_its_roads_are_shut():
    assert planner.route(SAMPLE_LEVEL, GATE, HALL, GATE_HALL_ROAD.doors) == (GATE, HALL)
    assert (
        len(planner.route(SAMPLE_LEVEL, GATE, HALL, GATE_HALL_ROAD.doors + SECRET_ROAD.doors)) == 3
    )


def test_drop_does_not_bypass_chokepoint():
    assert planner.chokepoints(SAMPLE_LEVEL) == (
        HALL,
        sample_level.HALL_VAULT_ROAD,
        VAULT,
        sample_level.VAULT_BOSS_ROAD,
    )
    assert planner.main_path(SAMPLE_LEVEL)[-1] == BOSS


def test_path_stays_inside_map_with_open_border():
    hall = Room.rect(0, 0, 5, 2)
    level = planner.Level(5, 2, 1, (hall,), (), hall, hall, (4, 0), (0, 1))
    assert planner.stairs_distance(level) == 5
