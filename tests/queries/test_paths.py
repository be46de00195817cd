import itertools
import random
import re

import networkx as nx
import numpy as np
import pytest

import planner
from planner import PlanError
from tests.sample_level import SAMPLE_LEVEL
from tests.support import EIGHT_WAY_OFFSETS, FOUR_WAY_OFFSETS, collect_cells, create_row_level


def _create_noise_level(seed):
    tiles = np.random.default_rng(seed).choice([0, 1, 2], (14, 40), p=[0.25, 0.7, 0.05])
    level = planner.from_tiles(tiles.repeat(1 + seed % 2, 0))
    return planner.replace(
        level, {road: road.one_way_from(road.rooms[0]) for road in level.roads[::4]}
    )


LEVEL_FACTORIES = {
    "sample": lambda _: SAMPLE_LEVEL,
    "noise": _create_noise_level,
    "drops": lambda seed: planner.add_drops(planner.generate(seed=seed, loops=1), 2),
    "wide": lambda seed: planner.generate(
        seed=seed, road_width=3, water=0.5, shapes=["l", "round"]
    ),
    "caves": lambda seed: planner.from_tiles(planner.generate(seed=seed, layout="caves").walkable),
}


def _build_step_graph(level, free_cells, diagonal, corners, cost):
    """Return a graph of every allowed step, built without the code under test."""
    drop_door_by_cell = {
        cell: road.doors[0] for road in level.roads if road.one_way for cell in road.doors[0].cells
    }
    graph = nx.empty_graph(free_cells, nx.DiGraph)
    offsets = EIGHT_WAY_OFFSETS if diagonal else FOUR_WAY_OFFSETS
    for (x, y), (dx, dy) in itertools.product(free_cells, offsets):
        target = x + dx, y + dy
        door = drop_door_by_cell.get(target)
        is_against_drop = door and (x, y) not in door.cells and (x, y) not in door.room.cells
        is_corner_allowed = corners or {(x + dx, y), (x, y + dy)} <= free_cells
        if target in free_cells and not is_against_drop and is_corner_allowed:
            graph.add_edge((x, y), target, weight=1 if cost is None else cost[target[::-1]])
    return graph


@pytest.mark.parametrize("level_name", LEVEL_FACTORIES)
@pytest.mark.parametrize(("diagonal", "corners"), [(False, True), (True, True), (True, False)])
@pytest.mark.parametrize("seed", range(8))
def test_paths_and_distances_match_dijkstra(level_name, diagonal, corners, seed):
    level, rng = LEVEL_FACTORIES[level_name](seed), random.Random(seed)
    cells = [(x, y) for y, x in np.argwhere(level.walkable).tolist()]
    options = {"diagonal": diagonal, "corners": corners, "passable": []}
    if seed & 1:
        options["shut"] = rng.sample(level.doors, 2)
    if seed & 2:
        options["blocked"] = rng.sample(cells, len(cells) // 40)
    if seed > 5:
        costs = np.random.default_rng(seed).choice(
            [0, 1, 2, 9], level.grid.shape, p=[0.01, 0.6, 0.3, 0.09]
        )
        options["cost"] = costs / 4 if seed & 1 else costs
    cost = options.get("cost")
    for start in [*rng.sample(cells, 2), rng.choice(level.doors).cell]:
        free_cells = {(x, y) for x, y in cells if cost is None or cost[y, x]}
        free_cells -= set(options.get("blocked", ()))
        free_cells = (free_cells | {start}) - collect_cells(options.get("shut", ()))
        graph = _build_step_graph(level, free_cells, diagonal, corners, cost)
        expected = (
            nx.single_source_dijkstra_path_length(graph, start) if start in free_cells else {}
        )
        distances = planner.distances(level, [start], **options)
        actual = {(x, y): distances[y, x] for y, x in np.argwhere(distances >= 0).tolist()}
        assert actual == expected
        nearest = sorted(cells, key=lambda cell: abs(cell[0] - start[0]) + abs(cell[1] - start[1]))
        for goal in nearest[:60:4] + rng.sample(cells, 15):
            path = planner.path(level, start, goal, **options)
            if goal in expected:
                assert path[0] == start
                assert path[-1] == goal
                assert nx.path_weight(graph, path, "weight") == expected[goal]
            else:
                assert path is None


def test_path_goes_around_wall_in_large_irregular_area():
    walkable = np.ones((90, 90), bool)
    walkable[:80, 45] = False
    level = planner.from_tiles(np.where(walkable, 1, 0))
    assert len(planner.path(level, (44, 0), (46, 0))) == 163


def test_path_may_start_on_blocked_cell_but_not_enter_one():
    level = create_row_level("a")
    assert planner.path(level, (2, 2), (3, 2), blocked={(2, 2), (99, 99)}) == ((2, 2), (3, 2))
    assert planner.path(level, (2, 2), (3, 2), blocked={(3, 2)}) is None


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cost": np.ones((2, 3))}, "not float64 (2, 3)"),
        ({"cost": 3}, "cost must be an array"),
        ({"cost": -np.ones(SAMPLE_LEVEL.grid.shape, int)}, "cost is -1 at (0, 0)"),
        ({"cost": np.full(SAMPLE_LEVEL.grid.shape, np.nan)}, "cost is nan"),
        ({"blocked": (3, 4)}, "each of blocked"),
        ({"corners": 0}, "corners must"),
    ],
)
def test_invalid_path_option_raises(options, message):
    with pytest.raises(PlanError, match=re.escape(message)):
        planner.path(SAMPLE_LEVEL, (1, 1), (2, 2), **options)
