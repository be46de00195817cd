import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from planner import PlanError, Tile, generate
from planner.testing import assert_valid, levels

EXPECTED_FLOORS = {
    "round": "##...## #.....# ....... ....... ....... #.....# ##...##",
    "cross": "##...## ##...## ....... ....... ....... ##...## ##...##",
    "pillared": "....... .#...#. ....... ....... ....... .#...#. .......",
}


@pytest.mark.parametrize("shape", EXPECTED_FLOORS)
def test_shape_has_expected_floor(shape):
    [room] = generate(9, 9, room_size=(7, 7), shapes=shape, seed=1).rooms
    rows = ["".join(".#"[not is_floor] for is_floor in row) for row in room.floor]
    assert rows == EXPECTED_FLOORS[shape].split()


def test_l_shape_has_three_corners():
    for room in generate(shapes="L", seed=1).rooms:
        assert room.floor[:: room.height - 1, :: room.width - 1].sum() == 3


@pytest.mark.parametrize("shape", [*EXPECTED_FLOORS, "l"])
@pytest.mark.parametrize("road_width", [1, 2, 3, 4])
def test_every_shape_supports_every_road_width(shape, road_width):
    level = generate(160, 120, shapes=[shape], road_width=road_width, room_size=(4, 14), seed=1)
    assert any(not room.floor.all() for room in level.rooms)
    assert_valid(level)


def test_shapes_are_chosen_by_weight():
    rooms = generate(400, 400, 800, shapes={"rect": 3, "round": 1, "l": 0}, seed=1).rooms
    assert np.mean([room.floor.all() for room in rooms]) == pytest.approx(0.75, abs=0.05)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"shapes": ["star"]}, "'round'"),
        ({"shapes": 3}, "'round'"),
        ({"shapes": []}, "weight above 0"),
        ({"shapes": {"round": -1}}, "weight of 'round'"),
        ({"shapes": "round", "layout": "caves"}, "shapes conflicts with layout"),
        ({"shapes": "round", "room_size": (3, 3)}, "room_size that reaches 4"),
    ],
)
def test_invalid_shapes_raise_error(options, message):
    with pytest.raises(PlanError, match=message):
        generate(**options)


@given(levels(water=st.floats(0, 1)))
def test_water_is_transparent_and_not_walkable(level):
    water = level.grid == Tile.WATER
    assert {cell for room in level.rooms for cell in room.water} == {
        (x, y) for y, x in np.argwhere(water).tolist()
    }
    assert level.transparent[water].all()
    assert not level.walkable[water].any()
    assert_valid(level)


def test_water_cell_count_increases_with_water_argument():
    water_counts = [
        str(generate(seed=1, water=amount)).count("~") for amount in (0, 0.001, 0.3, 0.6, 1)
    ]
    assert water_counts[0] == 0
    assert water_counts == sorted(set(water_counts))
