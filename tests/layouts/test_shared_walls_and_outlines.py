"""The layouts with shared walls (accretion, building, screens), and `outline` for all layouts."""

from statistics import median

import numpy as np
import pytest

import planner
from planner import PlanError, Room, generate
from planner.geometry import masks
from planner.layouts import LAYOUTS
from planner.testing import assert_valid

SEEDS = range(15)
_Y, _X = np.indices((51, 51))
CIRCLE_OUTLINE = (_X - 25) ** 2 + (_Y - 25) ** 2 <= 25**2


def test_accretion_is_dense_and_varied():
    levels = [generate(79, 29, layout="accretion", seed=seed) for seed in SEEDS]
    areas = [[len(room.cells) for room in level.rooms] for level in levels]
    assert median(level.walkable.mean() for level in levels) >= 0.45
    assert median(max(level_areas) / median(level_areas) for level_areas in areas) >= 3
    assert median(road.length for level in levels for road in level.roads) == 0


def test_accretion_respects_explicit_room_size():
    level = generate(layout="accretion", room_size=(5, 8), shapes="cave", seed=1)
    assert {side for room in level.rooms for side in (room.width, room.height)} == {5, 6, 7, 8}
    assert sum(not room.is_rect for room in level.rooms) > 0.8 * len(level.rooms)


def test_building_fills_outline_and_connects_rooms_to_halls():
    for seed in SEEDS:
        level = generate(layout="building", outline=np.ones((30, 60), bool), seed=seed)
        assert not masks.erode_square(~level.walkable, 2).any()
        hub = max(level.rooms, key=level.graph.degree)
        assert min(hub.width, hub.height) == 2


@pytest.mark.parametrize("road_width", [1, 3])
def test_screens_have_equal_size_and_centered_doors(road_width):
    level = generate(layout="screens", road_width=road_width, seed=1)
    assert {(room.width, room.height) for room in level.rooms} == {(11, 7)}
    assert len({(room.x % 12, room.y % 8) for room in level.rooms}) == 1
    for door in level.doors:
        axis = door.direction.is_horizontal
        assert door.cells[road_width // 2][axis] == door.room.center[axis]


@pytest.mark.parametrize("layout", [*LAYOUTS, planner.Caves(natural=True)])
def test_every_layout_stays_inside_outline_on_every_floor(layout):
    style = None if layout in ("building", "screens") else "maze"
    for road_style in (None, style):
        options = {"layout": layout, "outline": CIRCLE_OUTLINE, "road_style": road_style}
        for level in planner.generate_floors(2, seed=1, **options).floors:
            assert not (masks.dilate_3x3(level.walkable) & ~CIRCLE_OUTLINE).any()
            assert level.walkable.sum() > 0.12 * CIRCLE_OUTLINE.sum()
            assert_valid(level)


def test_lakes_and_reroll_stay_inside_outline_after_save_and_load(tmp_path):
    planner.save(generate(outline=CIRCLE_OUTLINE, seed=2), tmp_path / "a.json")
    level = planner.load(tmp_path / "a.json")
    assert level == generate(outline=CIRCLE_OUTLINE, seed=2)
    level = planner.add_lakes(planner.reroll(level, level.rooms), 0.3)
    assert not (masks.dilate_3x3(level.transparent) & ~CIRCLE_OUTLINE).any()


def test_text_outline_is_scaled_to_map_regardless_of_notation():
    level = generate(60, 40, outline="\n  ...\r\n  .## \r\n", seed=1)
    assert not level.walkable[20:, 20:].any()
    assert generate(60, 40, outline="###\n#", seed=1) == level


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"outline": CIRCLE_OUTLINE, "width": 80}, "outline is 51x51.*80x51"),
        ({"outline": CIRCLE_OUTLINE.astype(float)}, "boolean array or a drawing"),
        ({"outline": "..x"}, "outline has 'x'"),
        ({"outline": " "}, "outline is empty"),
        ({"outline": ".#.", "width": 60, "height": 20}, r"part at \(41, 1\)"),
        ({"outline": np.zeros((20, 20), bool)}, "no room fits in the outline"),
        ({"outline": CIRCLE_OUTLINE, "rooms": 60}, "fit in the outline"),
        ({"outline": CIRCLE_OUTLINE, "anchor": (2, 2)}, "conflicts with outline"),
        ({"outline": CIRCLE_OUTLINE, "layout": lambda *_: [Room.rect(1, 1, 4, 4)]}, "outside it"),
        ({"layout": "screens", "room_size": (4, 4), "road_width": 3}, r"use room_size=\(4, 5\)"),
    ],
)
def test_invalid_outline_or_screen_size_is_rejected(options, message):
    with pytest.raises(PlanError, match=message):
        generate(**options)
