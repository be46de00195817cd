"""The strategies and assertions of `planner.testing`."""

import attrs
import networkx as nx
import numpy as np
import pytest
from hypothesis import find, given, settings
from hypothesis import strategies as st

import planner
from planner.testing import assert_valid, cells, levels, rooms
from planner.testing.input_strategies import placed_rooms, planar_graphs
from planner.testing.recorded_calls import record_call
from tests.support import create_row_level, run_python


@given(levels(width=50, rooms=st.integers(3, 30), room_size=(4, 6), locks=2))
def test_levels_accepts_values_and_strategies(level):
    assert level.width == 50
    assert len(level.locks) == 2
    assert 3 <= len(level.rooms) <= 30
    assert all(4 <= room.width <= 6 for room in level.rooms)


@given(levels(width=10, height=10))
def test_omitted_arguments_are_compatible_with_map_size(level):
    assert level.grid.shape == (10, 10)


@given(levels(), st.data())
def test_drawn_rooms_and_cells_belong_to_level(level, data):
    room = data.draw(rooms(level))
    assert level.at(data.draw(cells(room))) is room
    assert level.at(data.draw(cells(level))) is not None


@pytest.mark.parametrize(
    "predicate",
    [
        lambda level: "~" in str(level),
        lambda level: any(door.width == 3 for door in level.doors),
        lambda level: any(not room.floor.all() for room in level.rooms),
        lambda level: any(room.template for room in level.rooms),
        lambda level: level.start.name is not None,
    ],
    ids=["water", "wide roads", "shapes", "templates", "graphs"],
)
def test_levels_covers_generation_options(predicate):
    assert predicate(
        find(levels(), predicate, settings=settings(max_examples=500, phases=["generate"]))
    )


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"layout": planner.Caves(0.4), "locks": 1, "spawns": {"rat": planner.Rule(1, deeper=True)}},
        {"templates": [planner.Template("....\n.A..\n....", "shop", required=True)]},
    ],
)
def test_failure_shrinks_and_reports_reproducing_call(options):
    examples = []

    @given(levels(**options))
    def assert_fewer_than_three_rooms(level):
        examples.append(level)
        assert len(level.rooms) < 3

    with pytest.raises(AssertionError) as failure:
        assert_fewer_than_three_rooms()
    [call] = [note for note in failure.value.__notes__ if note.startswith("level = ")]
    # The minimal example may come from `from_graph`, whose recorded call uses networkx.
    namespace = {"planner": planner, "networkx": nx}
    assert eval(call.removeprefix("level = "), namespace) == examples[-1]
    assert len(examples[-1].rooms) == 3
    assert repr(examples[-1]) in "".join(failure.value.__notes__)
    assert examples[-1].grid.size < 1000


def test_infeasible_or_unknown_arguments_raise_plan_error():
    with pytest.raises(planner.PlanError, match="at most 1 rooms"):
        find(levels(width=10, height=10, rooms=9), bool)
    with pytest.raises(planner.PlanError, match="no argument 'size'"):
        levels(size=3)


def test_assert_valid_marks_fault_cells():
    invalid_level = attrs.evolve(
        create_row_level("a", "b"), spawns=(planner.Spawn("rat", (8, 4)),) * 2
    )
    with pytest.raises(AssertionError, match=r"(?s)promise 1 .*##\.\.<\.\.\+X,\+"):
        assert_valid(invalid_level)


def test_only_testing_package_requires_hypothesis():
    code = "import sys; sys.modules['hypothesis'] = None; import planner; "
    code += "print(planner.check(planner.generate())); import planner.testing"
    result = run_python("-c", code)
    assert result.stdout == "()\n"
    assert "pip install hypothesis" in result.stderr


@given(levels(spawns={"chest": planner.Rule(2, dead_ends=True), "rat": 100}))
def test_levels_without_spawn_capacity_are_rejected(level):
    assert len(level.spawns) == 102


@pytest.mark.parametrize(
    "options",
    [
        {"width": 20, "height": 20, "locks": 3},
        {"anchor": (70, 30)},
        {"width": 13, "height": 13, "locks": 1},
        {"layout": planner.Caves(natural=True), "locks": 1},
    ],
)
def test_highly_constrained_arguments_produce_levels(options):
    @given(levels(**options))
    def assert_lock_count(level):
        assert len(level.locks) == options.get("locks", 0)

    assert_lock_count()


@given(
    levels(
        templates=iter(
            planner.Template(drawing, name, required=True)
            for name, drawing in {"a": "..+\n..", "b": "#+#\n...\n...", "c": "." * 90}.items()
        )
    )
)
def test_all_required_templates_are_placed(level):
    assert {room.name for room in level.rooms} >= set("abc")


def test_scipy_is_imported_before_first_example():
    code = """
import sys, networkx, planner, planner.testing
modules_before = set(sys.modules)
for level in planner.generate(layout="caves"), planner.from_graph(networkx.path_graph(3)):
    planner.check(level), planner.stairs_distance(level), planner.distances(level, [])
print([name for name in set(sys.modules) - modules_before if name.startswith("scipy")])
"""
    assert run_python("-c", code).stdout == "[]\n"


@given(placed_rooms(2), planar_graphs(2))
def test_recorded_code_rebuilds_connect_and_from_graph_levels(input_rooms, graph):
    for recorded in (
        record_call(planner.connect, input_rooms),
        record_call(planner.from_graph, graph),
    ):
        assert eval(recorded.code, {"planner": planner, "networkx": nx}) == recorded.level


@given(
    levels(
        roles={"boss": planner.Role(at="exit", size=(13, 9)), "shop": planner.Role(depth=(1, 2))},
        locks=1,
        vaults=1,
        shortcuts=1,
        drops=st.integers(0, 1),
        secrets=1,
    )
)
def test_levels_accepts_roles_and_features(level):
    assert level.tagged("boss") == (level.exit,)
    assert len(level.tagged("vault")) == 1
    assert len(level.locks) == 3
    assert_valid(level)


@given(levels(outline=np.tri(40, 50, 20, bool)))
def test_outline_array_determines_level_size(level):
    assert level.grid.shape == (40, 50)
