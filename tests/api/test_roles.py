import re
from collections import Counter
from unittest.mock import Mock

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import planner
from planner import PlanError, Role, Template, generate
from planner.io.json.reader import from_json
from planner.io.json.writer import to_json
from planner.pipeline import retries
from planner.testing import assert_valid

BAZAAR = Template("..#...\n......\n.A..B.\n......", "bazaar", rotate=True)
STALL = Template("#+##\n....\n.A..\n....", "stall", rotate=True)
ROLES = {
    "boss": Role(at="exit", size=(13, 9), doors=1),
    "shop": Role(depth=(1, 2), doors=1, templates=[BAZAAR, STALL]),
    "treasure": Role(count=2, doors=1),
}
role_values = st.builds(
    Role,
    st.integers(0, 3),
    size=st.none() | st.tuples(st.integers(3, 9), st.integers(3, 9)),
    doors=st.none() | st.integers(1, 4),
    depth=st.none() | st.integers(1, 6).map(lambda min_depth: (min_depth, min_depth + 2)),
)


def assert_roles_satisfied(level, roles):
    """Assert that `level` is valid and satisfies every constraint in `roles`."""
    assert_valid(level)
    depths = planner.depths(level)
    for name, role in roles.items():
        assert len(level.tagged(name)) == role.count
        template_names = [template.name for template in role.templates]
        for room in level.tagged(name):
            min_depth, max_depth = role.depth or (0, len(depths))
            assert min_depth <= depths[room] <= max_depth
            assert role.doors in (None, len(level.doors_of(room)))
            assert role.size in (None, (room.width, room.height))
            assert not template_names or room.template in template_names
            assert (room == level.start) == (role.at == "start")
            assert (room == level.exit) == (role.at == "exit")
            assert role.at != "exit" or depths[room] == max(
                depth for other, depth in depths.items() if "corridor" not in other.tags
            )


@pytest.mark.parametrize(
    "layout",
    ["scatter", "bsp", "overlap", "hybrid", "caves", lambda *args: planner.Scatter()(*args)],
)
def test_typical_roles_are_satisfied_with_few_retries(layout, monkeypatch):
    plan_spy = Mock(wraps=retries.run_pipeline)
    monkeypatch.setattr(retries, "run_pipeline", plan_spy)
    for seed in range(40):
        assert_roles_satisfied(generate(roles=ROLES, layout=layout, seed=seed), ROLES)
    assert plan_spy.call_count < 52


@given(
    st.dictionaries(st.sampled_from("ab"), role_values),
    st.booleans(),
    st.floats(0, 1),
    st.integers(),
)
def test_roles_are_satisfied_or_named_in_error(roles, has_boss, loops, seed):
    roles |= {"boss": Role(at="exit")} if has_boss else {}
    try:
        level = generate(100, 60, 24, roles=roles, loops=loops, seed=seed)
    except PlanError as error:
        message = str(error)
    else:
        assert_roles_satisfied(level, roles)
        assert len(level.rooms) == 24
        assert loops or nx.is_tree(level.graph)
        return
    assert "roles" in message


@pytest.mark.parametrize(
    "roles",
    [
        {"hub": Role(doors=6), "pass": Role(3, doors=2)},
        {"deep": Role(depth=(9, 10), doors=1)},
        {"ring": Role(3, depth=2)},
        {"camp": Role(at="start", templates=[STALL]), "end": Role(at="exit", depth=(4, 6))},
        {"camp": Role(at="start", doors=3), "cell": Role(8, doors=1)},
    ],
    ids=str,
)
@pytest.mark.parametrize("loops", [0, 0.5])
def test_restrictive_roles_are_satisfied_on_every_floor(roles, loops):
    for level in planner.generate_floors(5, roles=roles, loops=loops, seed=1).floors:
        assert_roles_satisfied(level, roles)
        assert loops or nx.is_tree(level.graph)


def test_caves_support_unsized_roles():
    roles = {"lair": Role(at="exit", doors=1), "spring": Role(2, depth=(1, 3))}
    assert_roles_satisfied(generate(layout="caves", roles=roles, seed=1), roles)


def test_every_template_is_used_before_any_repeats():
    templates = [Template("....\n" * side, f"{side}") for side in (3, 4, 5)]
    for count, expected_counts in ((3, [1, 1, 1]), (7, [2, 2, 3])):
        level = generate(roles={"cell": Role(count, templates=templates)}, seed=count)
        assert (
            sorted(Counter(room.template for room in level.tagged("cell")).values())
            == expected_counts
        )


def test_add_locks_puts_no_key_in_role_room_after_loading():
    for seed in range(15):
        level = from_json(to_json(generate(roles=ROLES, seed=seed)))
        locked = planner.add_locks(level, len(level.rooms) - 4)
        assert not any(level.at(key.cell).tags for key in locked.keys)


def test_default_room_count_grows_to_fit_roles():
    roles = {"cell": Role(25, size=(4, 4))}
    assert len(generate(roles=roles, seed=1).rooms) == 27
    with pytest.raises(PlanError, match="use rooms=27"):
        generate(rooms=20, roles=roles)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Role(-1), "count must"),
        (lambda: Role(2, at="exit"), "use count=1"),
        (lambda: Role(at="end"), "'start', 'exit'"),
        (lambda: Role(size=5), "such as (7, 5)"),
        (lambda: Role(depth=(3, 1)), "use (1, 3)"),
        (lambda: Role(depth="12"), "depth must"),
        (lambda: Role(at="start", depth=(1, 2)), "leave depth out"),
        (lambda: Role(size=(3, 3), templates=[STALL]), "keep one"),
        (lambda: generate(roles=[Role()]), "must be a dict"),
        (lambda: generate(roles={"a": 2}), "must be a Role"),
        (lambda: generate(roles={"a": Role(at="exit"), "b": Role(at="exit")}), "keep one"),
        (lambda: generate(roles={"a": Role(size=(90, 5))}), "width=92"),
        (lambda: generate(roles={"a": Role(size=(1, 1), doors=9)}), "size=(7, 7)"),
        (lambda: generate(roles={"a": Role(templates=[STALL], doors=2)}), "use doors=1"),
        (lambda: generate(roles=ROLES, layout="screens"), "roles['boss']: a size"),
        (lambda: generate(roles={"a": Role(12, depth=1)}, seed=1), "a wider depth"),
    ],
    ids=range(16),
)
def test_invalid_roles_raise_plan_error(call, message):
    with pytest.raises(PlanError, match=re.escape(message)):
        call()


@pytest.mark.parametrize(
    "options",
    [
        {"width": 22, "height": 16, "room_size": (6, 12), "roles": {"t": Role(2, doors=1)}},
        {"width": 30, "height": 30, "outline": "...\n.#.\n...", "roles": {"b": Role(size=(13, 9))}},
        {"rooms": 500},
    ],
)
def test_values_suggested_in_error_succeed(options):
    options |= {"templates": [Template(".....\n" * 5, "shrine", required=True)], "seed": 2}
    with pytest.raises(PlanError) as error_info:
        generate(**options)
    suggestions = re.findall(r"(\w+)=(\d+)", str(error_info.value).rpartition(" use ")[2])
    assert_valid(generate(**options | {name: int(value) for name, value in suggestions}))
