import itertools
import re

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from planner import (
    Dungeon,
    PlanError,
    Template,
    add_locks,
    from_graph,
    generate,
    generate_floors,
    load,
    main_path,
    save,
)
from planner.layouts import LAYOUTS
from planner.testing import assert_valid


@given(st.integers(), st.sampled_from(list(LAYOUTS)), st.sampled_from([1, 2, 12, 47, 50]))
def test_stairs_align_and_graph_connects_floors(seed, layout, room_count):
    room_count = min(room_count, 30) if layout == "screens" else room_count
    dungeon = generate_floors(3, rooms=room_count, layout=layout, seed=seed)
    assert nx.is_connected(dungeon.graph)
    assert len(dungeon.graph) == 3 * room_count
    for index, (upper, lower) in enumerate(itertools.pairwise(dungeon.floors)):
        assert upper.stairs_down == lower.stairs_up
        assert dungeon.graph.has_edge((index, upper.exit), (index + 1, lower.start))
        assert_valid(lower)


@pytest.mark.parametrize("room_count", [63, 64, 65, 66])
def test_densely_packed_map_succeeds_on_every_floor(room_count):
    floors = generate_floors(40, rooms=room_count, seed=1).floors
    assert {len(level.rooms) for level in floors} == {room_count}


def test_increasing_floor_count_preserves_earlier_floors():
    floors = generate_floors(4, 60, 30, seed="tower").floors
    assert generate_floors(2, 60, 30, seed="tower").floors == floors[:2]
    assert floors[0] == generate(60, 30, seed="tower")
    assert floors[3] == generate(60, 30, seed=floors[3].seed, anchor=floors[3].stairs_up)


def test_template_iterator_applies_to_every_floor():
    templates = iter([Template("...\n...", "shop", required=True)])
    assert all(
        level.room("shop") for level in generate_floors(2, templates=templates, seed=1).floors
    )


def test_dungeon_accepts_modified_floors():
    dungeon = Dungeon(add_locks(level, 2) for level in generate_floors(2, seed=1).floors)
    assert [len(level.locks) for level in dungeon.floors] == [2, 2]


@pytest.mark.parametrize(
    ("create_dungeon", "message"),
    [
        (lambda: generate_floors(0), "n, must"),
        (lambda: Dungeon([]), "empty"),
        (lambda: Dungeon([generate(seed=1), generate(seed=1)]), "do not line up"),
    ],
)
def test_invalid_dungeon_raises(create_dungeon, message):
    with pytest.raises(PlanError, match=message):
        create_dungeon()


def test_named_exit_is_rarely_near_stairs_up():
    boss = Template("\n".join(["." * 9] * 7), "boss", required=True)
    floors = generate_floors(60, templates=[boss], exit="boss", seed=1).floors
    assert sum(len(main_path(level)) <= 3 for level in floors) <= 2


def test_features_apply_to_every_floor():
    for level in generate_floors(3, locks=2, vaults=1, drops=1, seed=1).floors:
        assert len(level.locks) == 3
        assert len(level.tagged("vault")) == 1
        assert level.is_directed is True
        assert_valid(level)


def test_unaligned_dungeon_is_connected_and_round_trips(tmp_path):
    dungeon = Dungeon((from_graph(nx.path_graph(4), seed=seed) for seed in (1, 2)), aligned=False)
    assert nx.is_connected(dungeon.graph)
    save(dungeon, tmp_path / "a.json")
    assert load(tmp_path / "a.json") == dungeon


@pytest.mark.parametrize("name", ["locks", "vaults", "shortcuts", "drops", "secrets"])
def test_reported_maximum_fits_every_floor(name):
    with pytest.raises(PlanError, match=r"floor [1-5] of 5: ") as error_info:
        generate_floors(5, seed=1, **{name: 50})
    max_count = int(re.search(r"at most (\d+)", str(error_info.value))[1])
    assert len(generate_floors(5, seed=1, **{name: max_count}).floors) == 5
    with pytest.raises(PlanError):
        generate_floors(5, seed=1, **{name: max_count + 1})
