import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from planner import (
    BSP,
    Caves,
    Hybrid,
    Overlap,
    PlanError,
    Room,
    Scatter,
    Template,
    Tile,
    Traits,
    generate,
)
from planner.layouts import LAYOUTS, automaton
from planner.testing import assert_valid


def _is_rectangle(room):
    return len(room.cells) == room.width * room.height


@pytest.mark.parametrize(
    ("name", "layout"),
    [
        ("scatter", Scatter()),
        ("BSP", BSP()),
        ("overlap", Overlap()),
        ("caves", Caves()),
        ("hybrid", Hybrid()),
    ],
)
def test_layout_name_selects_layout_with_default_settings(name, layout):
    assert generate(layout=name, seed=1) == generate(layout=layout, seed=1)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("rooms", [1, 2, 13, 50])
def test_every_layout_generates_requested_room_count(layout, rooms):
    level = generate(80 if layout != "screens" else 160, 45, rooms, layout=layout, seed=rooms)
    assert len(level.rooms) == rooms
    assert_valid(level)


@pytest.mark.parametrize(
    "layout",
    [
        BSP(1, 0),
        BSP(0, 1),
        Overlap(1),
        Overlap(32),
        Hybrid(1, 9),
        Hybrid(0, 0),
        Caves(0, 0),
        Caves(1),
        Caves(0.5, 0),
        Caves(1, natural=True),
        Caves(0.6, 0, natural=True),
    ],
    ids=repr,
)
def test_extreme_settings_generate_valid_levels(layout):
    for seed in range(5):
        assert_valid(generate(layout=layout, seed=seed))


def test_overlap_merges_rectangles_into_larger_shapes():
    rooms = generate(layout="overlap", room_size=(4, 6), seed=1).rooms
    assert sum(not _is_rectangle(room) for room in rooms) > len(rooms) / 2
    assert max(room.width for room in rooms) > 6


def test_hybrid_connects_rectangular_rooms_and_caves():
    level = generate(layout="hybrid", seed=1)
    endpoint_shapes = {tuple(sorted(room.is_rect for room in road.rooms)) for road in level.roads}
    assert endpoint_shapes == {(False, False), (False, True), (True, True)}
    assert all(room.is_rect for room in generate(layout=Hybrid(wear=0), seed=1).rooms)


def test_automaton_applies_majority_rule():
    floor = np.random.default_rng(1).random((9, 12)) > 0.45
    walls = np.pad(~floor, 1, constant_values=True)
    next_floor = automaton.compute_next_generation(floor)
    for y, x in np.ndindex(floor.shape):
        wall_count = walls[y : y + 3, x : x + 3].sum() - walls[y + 1, x + 1]
        assert next_floor[y, x] == (floor[y, x] if wall_count == 4 else wall_count < 4)


@given(st.integers(), st.sampled_from([None, 1, 12, 40]))
def test_caves_are_at_least_30_percent_floor(seed, rooms):
    assert (generate(rooms=rooms, layout="caves", seed=seed).grid == Tile.FLOOR).mean() >= 0.3


@given(st.integers(), st.booleans())
def test_tiny_cave_always_has_floor(seed, natural):
    assert generate(10, 10, layout=Caves(natural=natural), seed=seed).walkable.sum() >= 9


def test_natural_caves_connect_large_caverns_and_fill_small_ones():
    level = generate(150, 100, layout=Caves(wall=0.5, natural=True), seed=1)
    sizes = sorted(len(room.cells) for room in level.rooms)
    assert len(sizes) > 5
    assert sizes[0] >= 12
    assert sizes[-1] > 500
    assert level.pruned == ()
    assert_valid(level)


def test_caves_refuse_room_size():
    with pytest.raises(PlanError, match="room_size conflicts with layout=Caves"):
        generate(layout="caves", seed=1, room_size=(1, 99))


@given(
    st.sampled_from([*LAYOUTS, Caves(natural=True)]),
    st.integers(1, 78),
    st.integers(1, 43),
    st.integers(1, 3),
)
def test_stairs_up_are_placed_on_anchor(layout, x, y, road_width):
    level = generate(layout=layout, anchor=(x, y), road_width=road_width, water=1, seed=x)
    assert level.stairs_up == (x, y)
    assert_valid(level)


def _place_along_top_edge(request, rng):
    for index in range(request.rooms):
        yield Room.rect(1 + index * (4 + request.gap), rng.randint(1, 5), 4, 4, index)


def test_custom_layout_uses_standard_pipeline():
    level = generate(rooms=6, layout=_place_along_top_edge, seed=1, water=1, start=0)
    assert [room.name for room in level.rooms] == list(range(6))
    assert level == generate(rooms=6, layout=_place_along_top_edge, seed=1, water=1, start=0)
    assert_valid(level)


@pytest.mark.parametrize(
    ("rooms", "options", "message_pattern"),
    [
        (None, {}, "list of Room"),
        ([], {}, "from 1 to"),
        (["hall"], {}, "'hall'"),
        ([Room.rect(1, 1, 4, 4), Room.rect(2, 2, 5, 5)], {}, r"4x4 at \(1, 1\).*5x5 at \(2, 2\)"),
        ([Room.rect(78, 1, 4, 4)], {}, r"at \(78, 1\)"),
        ([Room.rect(1, 1, 4, 4)], {"rooms": 2}, "1 rooms where rooms=2"),
        (itertools.repeat(Room.rect(1, 1, 4, 4)), {"rooms": 2}, "overlap"),
        ([Room.rect(1, 1, 4, 4)], {"anchor": (9, 9)}, "anchor"),
    ],
)
def test_invalid_custom_layout_result_raises_descriptive_error(rooms, options, message_pattern):
    with pytest.raises(PlanError, match=f"layout returned.*{message_pattern}"):
        generate(layout=lambda request, rng: rooms, **options)


@pytest.mark.parametrize(
    ("invalid_call", "message_pattern"),
    [
        (lambda: Caves(wall=45), "wall"),
        (lambda: Caves(steps=-1), "steps"),
        (lambda: Caves(natural="yes"), "natural"),
        (lambda: BSP(fill=None), "fill"),
        (lambda: Overlap(0), "rectangles"),
        (lambda: generate(layout=Caves(natural=True), rooms=5), "rooms=5 conflicts with layout"),
        (lambda: generate(layout="caves", rooms=51), "at most 50"),
    ],
)
def test_invalid_layout_settings_are_rejected(invalid_call, message_pattern):
    with pytest.raises(PlanError, match=message_pattern):
        invalid_call()


@pytest.mark.parametrize("size", [(80, 45), (40, 25), (30, 20)])
def test_natural_caves_have_enough_rooms_for_locks(size):
    counts = [len(generate(*size, layout=Caves(natural=True), seed=n).rooms) for n in range(60)]
    assert sum(count >= 3 for count in counts) >= 57


def _place_on_mask(request, rng):
    """Return 4x4 rooms at random grid positions on `request.mask`."""
    corners = itertools.product(range(1, request.width - 4, 8), range(1, request.height - 4, 8))
    free = [(x, y) for x, y in corners if request.mask[y : y + 4, x : x + 4].all()]
    return [Room.rect(x, y, 4, 4) for x, y in rng.sample(free, request.rooms)]


_place_on_mask.traits = Traits(
    space_per_room=4, capacity=lambda request: 20, count="exact", keeps_to_mask=True
)


def test_custom_layout_traits_enable_fixed_rooms_and_capacity_check():
    hall = Template("\n".join(["." * 30] * 12), "hall", required=True)
    level = generate(rooms=9, layout=_place_on_mask, templates=[hall], anchor=(6, 6), seed=1)
    assert len(level.rooms) == 9
    assert level.stairs_up == (6, 6)
    assert level.room("hall").width == 30
    assert_valid(level)
    assert len(generate(layout=_place_on_mask, seed=1).rooms) == 10
    with pytest.raises(PlanError, match="at most 20"):
        generate(rooms=21, layout=_place_on_mask)


def test_layout_without_traits_supports_required_templates():
    shop = Template("...\n.A.", "shop", required=True)
    assert generate(rooms=5, layout=lambda *args: Scatter()(*args), templates=[shop]).room("shop")


def test_subclass_overriding_call_does_not_inherit_trusted_trait():
    class DuplicatingScatter(Scatter):
        def __call__(self, request, rng):
            return super().__call__(request, rng)[:1] * 2

    with pytest.raises(PlanError, match="overlap"):
        generate(layout=DuplicatingScatter())
