"""Hypothesis strategies for levels that exercise detours, retries and dense graph layout."""

from hypothesis import reject
from hypothesis import strategies as st

import planner
from planner.model.room import translate_room
from planner.testing import levels
from planner.testing.input_strategies import TEMPLATES, placed_rooms
from tests.planar import generate_planar_graph

SEEDS = st.integers(0, 2**32)


@st.composite
def dense_levels(draw):
    """Generate small maps with the maximum room count, or one fewer."""
    road_width = draw(st.sampled_from([1, 1, 2]))
    column_count, row_count = draw(st.integers(2, 6)), draw(st.integers(1, 5))
    margins = st.integers(0, 4)
    try:
        return planner.generate(
            column_count * (6 + road_width) + draw(margins),
            row_count * (6 + road_width) + draw(margins),
            column_count * row_count - draw(st.integers(0, 1)),
            road_width=road_width,
            layout=draw(st.sampled_from(["scatter", "overlap", "hybrid"])),
            templates=TEMPLATES[: draw(st.integers(0, 3))] if road_width == 1 else (),
            seed=draw(SEEDS),
        )
    except planner.PlanError:
        reject()


@st.composite
def connected_levels(draw):
    """Generate `connect` levels in which some rooms have one door site, and so may be pruned."""
    variants = st.sampled_from(TEMPLATES[0].variants)
    rooms = [
        translate_room(variant, room.x, room.y)
        if draw(st.booleans())
        and room.width >= (variant := draw(variants)).width
        and room.height >= variant.height
        else room
        for room in draw(placed_rooms(4))
    ]
    return planner.connect(rooms, seed=draw(SEEDS), loops=draw(st.sampled_from([0, 1])))


def graph_levels():
    """Generate `from_graph` levels for planar graphs, from trees to triangulations."""
    graphs = st.builds(generate_planar_graph, st.integers(1, 16), st.floats(0, 1), SEEDS)
    return st.builds(planner.from_graph, graphs, seed=SEEDS, road_width=st.integers(1, 2))


def mixed_levels():
    """Generate levels from the default strategy, from templates, and from the strategies above."""
    template_levels = levels(templates=TEMPLATES, road_width=1, rooms=st.integers(4, 20))
    return levels() | template_levels | dense_levels() | connected_levels() | graph_levels()
