import pickle
import re
import warnings

import numpy as np
import pytest

import planner
from planner import PlanError, Tile

RIVER_LEVEL = planner.edit(
    planner.from_tiles(["......."] * 3), {(3, y): Tile.WATER for y in range(3)}
)


def _follow_field(field, cell):
    cells = [cell]
    while cell := field.get_next_cell(cell):
        cells.append(cell)
    return cells


@pytest.mark.parametrize("body_size", [1, 2])
@pytest.mark.parametrize("step_cost", [None, 10])
def test_fleeing_leaves_corner_and_passes_pursuer(body_size, step_cost):
    level = planner.from_tiles(["." * 40] * 7)
    cost = step_cost and np.full(level.grid.shape, step_cost)
    field = planner.compute_flow_field(level, [(3, 3)], flee=True, body_size=body_size, cost=cost)
    assert _follow_field(field, (0, 0))[-1][0] == 40 - body_size


def test_fleeing_stays_in_dead_end_that_pursuer_blocks():
    field = planner.compute_flow_field(planner.from_tiles(["." * 40]), [(3, 0)], flee=True)
    assert _follow_field(field, (2, 0)) == [(2, 0), (1, 0), (0, 0)]
    assert field.get_distance((0, 0)) == 3


def test_fleeing_stays_where_pursuer_cannot_come():
    field = planner.compute_flow_field(RIVER_LEVEL, [(0, 0)], flee=True)
    assert field.get_next_cell((4, 0)) is None


@pytest.mark.parametrize("flee", [False, True])
@pytest.mark.parametrize("options", [{"goals": []}, {"goals": [(0, 0)], "body_size": 9}])
def test_field_without_goal_or_position_has_no_steps(flee, options):
    field = planner.compute_flow_field(RIVER_LEVEL, flee=flee, **options)
    assert field.get_next_cell((1, 1)) is None
    assert field.get_distance((1, 1)) is None


def test_field_returns_builtin_types_and_can_be_pickled():
    field = planner.compute_flow_field(RIVER_LEVEL, np.array([[0, 0]]))
    field = pickle.loads(pickle.dumps(field))
    assert repr(field.get_next_cell(np.array([2, 0]))) == "(1, 0)"
    assert repr(field.get_distance((2, 0))) == "2"


@pytest.mark.parametrize("cell", [(-1, 0), (7, 0), (0, 3), (10**30, 0), (3, 0), (5, 0)])
def test_field_has_no_way_from_outside_or_across_water(cell):
    field = planner.compute_flow_field(RIVER_LEVEL, [(0, 0)])
    assert field.get_next_cell(cell) is None
    assert field.get_distance(cell) is None


@pytest.mark.parametrize("passable", [[Tile.WATER], Tile.WATER, "water", {"water"}, [6]])
def test_cost_applies_to_passable_water(passable):
    cost = np.where(RIVER_LEVEL.walkable, 1, 5)
    assert planner.distances(RIVER_LEVEL, [(0, 0)], cost=cost, passable=passable)[0, 6] == 10


def test_cost_on_water_without_passable_warns():
    cost = np.ones(RIVER_LEVEL.grid.shape)
    with pytest.warns(UserWarning, match=re.escape("passable=[Tile.WATER]")):
        assert planner.path(RIVER_LEVEL, (0, 0), (6, 0), cost=cost) is None
    for search in (planner.distances, planner.compute_flow_field):
        with pytest.warns(UserWarning, match="cost is positive on water"):
            search(RIVER_LEVEL, [(0, 0)], cost=cost)


def test_uniform_cost_or_empty_passable_does_not_warn():
    level = planner.add_lakes(planner.generate(seed=1), 0.1)
    with warnings.catch_warnings(action="error"):
        assert planner.path(level, level.stairs_up, level.stairs_down, cost=np.ones((45, 80)))
        planner.distances(level, [level.stairs_up], cost=np.ones((45, 80)))
        planner.path(RIVER_LEVEL, (0, 0), (6, 0), cost=np.ones((3, 7)), passable=[])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"goals": (0, 0)}, "goals must be a list of cells"),
        ({"goals": [(3, 0)]}, "add Tile.WATER to passable"),
        ({"flee": 1}, "flee must be True or False"),
        ({"passable": ["lava"]}, "terrain names, ['water'], not 'lava'"),
        ({"passable": [99]}, "each of passable"),
        ({"passable": True}, "each of passable"),
        ({"body_size": 0}, "body_size must be an integer"),
        ({"body_size": 1.5}, "body_size must be an integer"),
        ({"keys": 3}, "keys must be a list"),
    ],
)
def test_invalid_option_raises(options, message):
    with pytest.raises(PlanError, match=re.escape(message)):
        planner.compute_flow_field(RIVER_LEVEL, **{"goals": [(0, 0)]} | options)


def test_invalid_cell_raises():
    with pytest.raises(PlanError, match="cell must be"):
        planner.compute_flow_field(RIVER_LEVEL, [(0, 0)]).get_next_cell((1.5, 0))
