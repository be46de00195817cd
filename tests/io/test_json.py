import json
import os
import re

import attrs
import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import planner
from planner import PlanError, Road, Room, Template, Terrain, load, save
from planner.io.json.reader import from_json
from planner.io.json.writer import to_json
from planner.testing import levels
from tests.sample_level import SAMPLE_LEVEL, evolve_sample_level
from tests.support import DATA_DIRECTORY, SPECIAL_CHARACTER_NAMES, create_row_level

# Written by the first release. Every later release must load it, so never regenerate it.
VERSION_1_PATH = DATA_DIRECTORY / "version-1.json"
names = st.recursive(
    st.text(st.characters(), max_size=4) | st.integers(),
    lambda children: st.lists(children, max_size=3).map(tuple),
    max_leaves=5,
)


def _load_first_floor_fields():
    return json.loads(to_json(load(VERSION_1_PATH).floors[0]))


def _find_broken_promises(level):
    return {fault.promise for fault in planner.check(level)}


def _iterate_json_values(value, path=()):
    """Yield (path, value) for `value` and for every value nested in it."""
    yield path, value
    if isinstance(value, (dict, list)):
        for key, child in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _iterate_json_values(child, (*path, key))


def _encode_with_edit(path, value, fields=None):
    """Set `path` in `fields` to `value`, or delete it if `value` is `...`, and return the JSON."""
    fields = parent = fields or _load_first_floor_fields()
    for key in path[:-1]:
        parent = parent[key]
    if value is ...:
        del parent[path[-1]]
    else:
        parent[path[-1]] = value
    return json.dumps(fields).encode()


@given(levels(locks=st.integers(0, 2), spawns=st.sampled_from([None, {"rat": 1}])))
def test_level_round_trips(level):
    assert from_json(to_json(level)) == level


@given(st.lists(names, min_size=1, max_size=4, unique=True), st.integers() | st.text())
def test_names_and_seeds_round_trip_with_their_types(room_names, seed):
    level = attrs.evolve(create_row_level(*room_names), seed=seed)
    assert from_json(to_json(level)) == level


def test_dungeon_round_trips_through_file(tmp_path):
    shop = Template(".A.+\n...", "shop", required=True)
    dungeon = planner.generate_floors(3, templates=[shop], seed=1)
    save(dungeon, str(tmp_path / "tower.JSON"))
    assert load(tmp_path / "tower.JSON") == dungeon


def test_version_1_save_loads_without_data_loss():
    upper, lower = load(VERSION_1_PATH).floors
    assert [room.name for room in upper.rooms] == ["竜の間", 7, ("cell", (1, 2)), None, "shrine"]
    assert upper.seed == "first"
    assert lower.seed == -(2**70)
    assert upper.pruned[0].name == "vault"
    assert len(upper.locks) == 2
    assert upper.room("shrine").template == "shrine"
    assert f"{load(VERSION_1_PATH)}\n" == VERSION_1_PATH.with_suffix(".txt").read_text(
        encoding="utf-8"
    )


def test_legend_matches_walkable_and_fields_are_unity_compatible():
    fields = _load_first_floor_fields()
    walkable = {entry["glyph"]: entry["walkable"] for entry in fields["legend"]}
    expected = load(VERSION_1_PATH).floors[0].walkable.tolist()
    assert [[walkable[glyph] for glyph in row] for row in fields["tiles"]] == expected
    sample_fields = json.loads(to_json(SAMPLE_LEVEL))
    field_types = {}
    for path, value in [*_iterate_json_values(fields), *_iterate_json_values(sample_fields)]:
        assert value is not None
        assert not (isinstance(value, list) and isinstance(path[-1], int))
        field = tuple(key if isinstance(key, str) else 0 for key in path)
        assert field_types.setdefault(field, type(value)) is type(value)


@pytest.mark.parametrize("name", SPECIAL_CHARACTER_NAMES)
def test_special_characters_in_names_are_preserved(name):
    assert json.loads(to_json(create_row_level(name)))["rooms"][0]["name"] == name


@pytest.mark.parametrize(
    "reencode",
    [
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: data.decode().encode("utf-16"),
        lambda data: json.dumps(json.loads(data), sort_keys=True).encode(),
    ],
    ids=["BOM", "CRLF", "UTF-16", "sorted keys"],
)
def test_encoding_and_formatting_do_not_affect_loading(reencode):
    assert from_json(reencode(VERSION_1_PATH.read_bytes())) == load(VERSION_1_PATH)


@pytest.mark.parametrize(
    ("path", "value", "expected_message"),
    [
        (("version",), 4, "newer release"),
        (("version",), "1", "$.version"),
        (("format",), ..., "not a saved level"),
        (("width",), 10**9, "$.width"),
        (("height",), 9000, "$.tiles has"),
        (("tiles", 3), "#", "$.tiles[3] has 1 cells"),
        (("legend", 0, "walkable"), True, "$.legend"),
        (("rooms", 1, "x"), "3", "$.rooms[1].x"),
        (("rooms", 1, "width"), 30_000, "$.rooms[1].shape[0]"),
        (("rooms", 1, "name"), "seven", "$.rooms[1].name"),
        (("rooms", 1, "colour"), "red", "unknown field `colour`"),
        (("rooms", 4, "marks", 0, "x"), 999, "$.rooms[4].marks"),
        (("doors", 0, "room"), 99, "$.doors[0].room is 99"),
        (("doors", 0, "direction"), "up", "$.doors[0].direction"),
        (("roads", 0), ..., "belongs to 0 roads"),
        (("roads", 0, "bends"), [{"x": 30_000, "y": 30_000}], "$.roads[0]"),
        (("stairs_up", "x"), 0, "promise 1"),
        (("spawns",), ..., "missing required field `spawns`"),
    ],
)
def test_invalid_field_is_rejected_with_its_location(path, value, expected_message):
    with pytest.raises(PlanError, match=re.escape(expected_message)):
        from_json(_encode_with_edit(path, value))


def test_tiles_that_disagree_with_objects_are_rejected():
    row = _load_first_floor_fields()["tiles"][0]
    with pytest.raises(PlanError, match=r"tiles\[0\] has '\.' at \(2, 0\)"):
        from_json(_encode_with_edit(("tiles", 0), f"{row[:2]}.{row[3:]}"))


@pytest.mark.parametrize(
    ("data", "expected_message"),
    [
        (VERSION_1_PATH.read_bytes()[:900], r"line \d+, column \d+"),
        (b"", "line 1"),
        (b"[" * 500_000, "JSON"),
        (b"\xff\xfe\xfd", "JSON"),
        (b"[]", "not a saved level"),
        (b'{"version": 1, "version": 1}', "twice"),
    ],
    ids=range(6),
)
def test_corrupt_file_is_rejected(data, expected_message, tmp_path):
    (tmp_path / "bad.json").write_bytes(data)
    with pytest.raises(PlanError, match=expected_message):
        load(tmp_path / "bad.json")


@settings(max_examples=max(settings().max_examples, 400))
@given(st.data())
def test_any_field_edit_yields_consistent_level_or_plan_error(data):
    fields = json.loads(
        to_json(data.draw(st.sampled_from([load(VERSION_1_PATH).floors[0], SAMPLE_LEVEL])))
    )
    path, old_value = data.draw(st.sampled_from(list(_iterate_json_values(fields))[1:]))
    nearby_integers = (
        st.integers(old_value - 3, old_value + 3) if type(old_value) is int else st.nothing()
    )
    value = data.draw(
        nearby_integers
        | st.integers()
        | st.text(st.characters())
        | st.sampled_from([..., None, [], {}, 1.5, True])
    )
    edited = _encode_with_edit(path, value, fields)
    try:
        level = from_json(edited)
    except PlanError:
        return
    assert _find_broken_promises(level).isdisjoint({1, 3})
    assert json.loads(to_json(level))["tiles"] == json.loads(edited)["tiles"]
    assert from_json(to_json(level)) == level


@given(st.integers(0, 6000), st.integers(0, 9), st.binary(max_size=4))
def test_any_byte_corruption_yields_valid_dungeon_or_plan_error(start, length, patch):
    data = VERSION_1_PATH.read_bytes()
    try:
        dungeon = from_json(data[:start] + patch + data[start + length :])
    except PlanError:
        return
    for level in dungeon.floors:
        assert _find_broken_promises(level).isdisjoint({1, 3})


@pytest.mark.parametrize("name", [1.5, True, frozenset(), ("a", None), b"a"])
def test_unsupported_name_type_leaves_existing_file_unchanged(name, tmp_path):
    path = tmp_path / "level.json"
    path.write_text("old")
    with pytest.raises(PlanError, match="cannot be saved"):
        save(planner.from_graph(nx.Graph([(name, "b")])), path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_full_disk_leaves_existing_file_unchanged(tmp_path, monkeypatch):
    def raise_disk_full(_):
        raise OSError(28, "No space left on device")

    path = tmp_path / "level.json"
    path.write_text("old")
    monkeypatch.setattr(os, "fsync", raise_disk_full)
    with pytest.raises(PlanError, match="No space left"):
        save(create_row_level("a"), path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_save_preserves_symlink_and_permissions(tmp_path):
    target, link = tmp_path / "real.txt", tmp_path / "link.txt"
    target.touch(0o600)
    link.symlink_to(target)
    save(planner.connect([Room.rect(1, 1, 2, 1)]), link)
    assert link.is_symlink()
    assert target.stat().st_mode & 0o777 == 0o600
    assert target.read_text() == "####\n#<>#\n####\n"


@pytest.mark.parametrize(
    ("operation", "expected_message"),
    [
        (lambda directory: load(directory / "none.json"), "No such file"),
        (lambda directory: load(directory / "level.png"), "is an image"),
        (lambda directory: load(None), "file name"),
        (
            lambda directory: save(create_row_level("a"), directory / "no" / "a.json"),
            "cannot write",
        ),
        (lambda directory: save(create_row_level("a"), directory / "a.gif"), ".json, .txt"),
        (lambda directory: save(directory / "a.json", create_row_level("a")), "must be a Level"),
        (lambda directory: save(create_row_level("a"), directory / "a.png", graph=True), ".svg"),
        (lambda directory: save(load(VERSION_1_PATH), directory / "a.tmx"), "one level"),
    ],
)
def test_invalid_save_and_load_arguments_are_rejected(operation, expected_message, tmp_path):
    with pytest.raises(PlanError, match=expected_message):
        operation(tmp_path)
    assert not any(tmp_path.iterdir())


def test_unloadable_level_does_not_overwrite_save(tmp_path):
    level = create_row_level("a", "b")
    save(level, tmp_path / "slot.json")
    with pytest.raises(PlanError, match="not on a walkable cell"):
        save(attrs.evolve(level, spawns=(planner.Spawn("rat", (8, 5)),)), tmp_path / "slot.json")
    assert load(tmp_path / "slot.json") == level


def test_numpy_strings_are_saved_as_strings():
    level = planner.populate(create_row_level(np.str_("a"), np.int64(2)), {np.str_("rat"): 1})
    assert from_json(to_json(level)) == level


@pytest.mark.parametrize(
    "pruned_room",
    [
        Room.rect(2, 2, 1, 1, "a"),
        Room.rect(-3, 2, 1, 1),
        attrs.evolve(Room.rect(2, 2, 1, 1), marks=(("A", (9, 9)),)),
    ],
    ids=["duplicate name", "out of bounds", "mark outside room"],
)
def test_invalid_pruned_room_is_rejected_on_save(pruned_room):
    with pytest.raises(PlanError, match="could not be loaded again"):
        to_json(attrs.evolve(create_row_level("a", "b"), pruned=(pruned_room,)))


def test_every_model_feature_round_trips():
    keyless_lock = attrs.evolve(SAMPLE_LEVEL.locks[1], key=None)
    room_with_terrain = attrs.evolve(
        SAMPLE_LEVEL.exit, patches=((Terrain("moss"), Room.rect(21, 2, 2, 2).cells),)
    )
    for level in (
        SAMPLE_LEVEL,
        evolve_sample_level(locks=(keyless_lock,)),
        planner.replace(SAMPLE_LEVEL, {SAMPLE_LEVEL.exit: room_with_terrain}),
    ):
        assert from_json(to_json(level)) == level


def test_only_promises_1_and_3_are_enforced():
    level = evolve_sample_level(
        roads=SAMPLE_LEVEL.roads[:3], locks=(attrs.evolve(SAMPLE_LEVEL.locks[0], key=(16, 2)),)
    )
    level = attrs.evolve(level, spawns=(), width=25)
    assert _find_broken_promises(level) == {2, 4, 7}
    assert from_json(to_json(level)) == level


def test_version_1_locks_migrate_to_add_locks_format():
    level = load(VERSION_1_PATH).floors[0]
    assert [(key.name, key.cell) for key in level.keys] == [("key 1", (4, 17)), ("key 2", (17, 16))]
    assert planner.check(level) == ()
    assert planner.add_locks(level, 0) == attrs.evolve(level, locks=())


def test_version_1_self_touching_road_gets_corrected_length():
    level = attrs.evolve(create_row_level("a", "b"), height=12)
    doors = (planner.Door(room, planner.Direction.SOUTH, (room.x, 7)) for room in level.rooms)
    road = planner.Road(tuple(doors), ((2, 9), (5, 9), (5, 10), (6, 10), (6, 9), (11, 9)))
    fields = json.loads(
        to_json(attrs.evolve(level, roads=(Road.from_cells(road.doors, road.cells),)))
    )
    fields["roads"][0] |= {"cells": [], "bends": [{"x": x, "y": y} for x, y in road.bends]}
    loaded = from_json(json.dumps(fields | {"version": 1}).encode())
    assert road.length == 15
    assert loaded.roads[0].length == 13
    assert loaded.roads[0].cells == road.cells


def test_version_2_save_loads_without_data_loss():
    assert load(DATA_DIRECTORY / "version-2.json") == SAMPLE_LEVEL
