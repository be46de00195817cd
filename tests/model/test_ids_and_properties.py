import json
import math
import pickle

import attrs
import networkx as nx
import numpy as np
import pytest

import planner
from planner import PlanError, Tile, edit, replace, set_properties
from planner.io.json.reader import from_json
from planner.io.json.writer import to_json
from tests.edit_contract import list_ids
from tests.sample_level import HALL, PIT, SAMPLE_LEVEL, VAULT
from tests.support import DATA_DIRECTORY

CHANGES = {
    "locks": lambda level: planner.add_locks(level, 2),
    "vaults": lambda level: planner.add_vaults(level, 1),
    "drops": lambda level: planner.add_drops(level, 2),
    "secrets": lambda level: planner.add_secrets(level, 1),
    "lakes": lambda level: planner.add_lakes(level, 0.2),
    "spawns": lambda level: planner.populate(level, {"rat": 3}),
    "reroll": lambda level: planner.reroll(level, level.rooms),
    "json": lambda level: from_json(to_json(level)),
    "pickle": lambda level: pickle.loads(pickle.dumps(level)),
    "reorder": lambda level: attrs.evolve(level, rooms=level.rooms[::-1], roads=level.roads[::-1]),
}


def describe_by_id(level):
    rooms = {level.get_id(room): dict(room.properties) for room in level.rooms}
    roads = {level.get_id(road): dict(road.properties) for road in level.roads}
    doors = {
        level.get_id(door): (level.get_id(door.room), level.get_id(level.road_of(door)))
        for door in level.doors
    }
    return rooms | roads | doors


@pytest.mark.parametrize("name", CHANGES)
def test_ids_and_properties_survive_change(name):
    level = planner.generate(seed=1)
    for index, object_id in enumerate(map(level.get_id, level.rooms + level.roads)):
        level = set_properties(level, level.get_object(object_id), {"index": index})
    assert describe_by_id(CHANGES[name](level)) == describe_by_id(level)


def test_ids_are_unique_and_look_up_their_objects():
    objects = [*SAMPLE_LEVEL.rooms, *SAMPLE_LEVEL.roads, *SAMPLE_LEVEL.doors]
    assert len(set(list_ids(SAMPLE_LEVEL))) == len(objects)
    assert [SAMPLE_LEVEL.get_object(SAMPLE_LEVEL.get_id(obj)) for obj in objects] == objects


def test_id_of_removed_object_is_never_reused():
    level = from_json(to_json(replace(SAMPLE_LEVEL, {PIT: None})))
    assert level.get_object(SAMPLE_LEVEL.get_id(PIT)) is None
    level = edit(level, dict.fromkeys(PIT.cells, Tile.FLOOR))
    assert level.get_id(level.at(PIT.center)) not in list_ids(SAMPLE_LEVEL)


def test_largest_part_of_split_room_keeps_id_and_all_parts_keep_properties():
    level = set_properties(SAMPLE_LEVEL, VAULT, {"music": "drums"})
    level = edit(level, {(15, y): Tile.WALL for y in range(1, 7)})
    assert level.get_object(SAMPLE_LEVEL.get_id(VAULT)).x == 16
    assert level.get_id(level.at((14, 1))) not in list_ids(SAMPLE_LEVEL)
    assert level.at((14, 1)).properties == level.at((16, 1)).properties == {"music": "drums"}


def test_foreign_object_has_no_id():
    with pytest.raises(PlanError, match="not a room, a door or a road of this level"):
        SAMPLE_LEVEL.get_id(planner.Room.rect(1, 1, 2, 2))


def test_set_properties_merges_and_none_removes():
    level = set_properties(SAMPLE_LEVEL, HALL, {"a": 1, "b": np.float32(0.5)})
    level = set_properties(level, level.room("hall"), {"a": None, "c": np.True_})
    assert repr(level.room("hall").properties) == "{'b': 0.5, 'c': True}"
    with pytest.raises(TypeError):
        level.room("hall").properties["a"] = 1


def test_set_properties_changes_type_of_equal_value():
    level = set_properties(SAMPLE_LEVEL, HALL, {"lit": 1})
    level = set_properties(level, level.room("hall"), {"lit": True})
    assert level.doors_of(level.room("hall"))[0].room.properties["lit"] is True


@pytest.mark.parametrize("mapping", [{"a": [1]}, {"a": math.nan}, {1: "a"}, {"": 1}, ["a"]])
def test_invalid_properties_are_rejected(mapping):
    with pytest.raises(PlanError, match="must be"):
        set_properties(SAMPLE_LEVEL, HALL, mapping)


def test_json_keeps_property_types():
    properties = {"text": "3", "count": 3, "ratio": 3.0, "lit": False, '<"&\\': "\0\ud800"}
    level = from_json(to_json(set_properties(SAMPLE_LEVEL, HALL, properties)))
    assert repr(level.room("hall").properties) == repr(properties)


@pytest.mark.parametrize(
    ("field", "value", "message"),
    [
        ("id", 2, "2 objects with id 2"),
        ("properties", [{"name": "a", "type": "integer", "value": "x"}], "not of its type"),
    ],
)
def test_json_with_repeated_id_or_invalid_property_is_rejected(field, value, message):
    fields = json.loads(to_json(SAMPLE_LEVEL))
    fields["rooms"][0][field] = value
    with pytest.raises(PlanError, match=message):
        from_json(json.dumps(fields).encode())


def test_version_2_save_gets_ids():
    assert list_ids(planner.load(DATA_DIRECTORY / "version-2.json")) == list_ids(SAMPLE_LEVEL)


def test_graph_attributes_become_properties():
    graph = nx.Graph()
    graph.add_node("a", music="drums", color="red", tags="dark", pos=(1, 2), x=3.0, label="A")
    graph.add_edge("a", "b", toll=3, secret=True, weight=2)
    level = planner.from_graph(graph, seed=1)
    assert level.room("a").properties == {"music": "drums", "color": "red"}
    assert level.roads[0].properties == {"toll": 3}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "a.dot",
            'graph { a [music=drums, shape=box, fillcolor=red, pos="1,2"]; a -- b [penwidth=2] }',
        ),
        (
            "a.csv",
            "Source,Target,Type,Id,Weight,music,r,Color,tags\na,b,Directed,0,1,,9,red\na,,,,,drums,,,dark",
        ),
    ],
)
def test_editor_drawing_attributes_do_not_become_properties(name, text, tmp_path):
    (tmp_path / name).write_text(text)
    level = planner.from_graph(planner.read_graph(tmp_path / name), seed=1)
    assert level.room("a").properties == {"music": "drums"}
    assert level.roads[0].properties == {}


@pytest.mark.parametrize(("suffix", "count"), [("graphml", 3), ("dot", "3")])
def test_properties_survive_graph_file(suffix, count, tmp_path):
    names = "music", "color", "lock", "locked", "size", "x", "user_lock", "user_own", 'a "b" <c>'
    properties = dict.fromkeys(names, '"]; <x>&amp;\\n') | {"count": 3}
    level = set_properties(SAMPLE_LEVEL, SAMPLE_LEVEL.roads[4], properties)
    planner.save(set_properties(level, HALL, properties), tmp_path / f"a.{suffix}")
    loaded = planner.from_graph(planner.read_graph(tmp_path / f"a.{suffix}"), seed=1)
    hall = loaded.room("hall")
    assert hall.properties == properties | {"count": count}
    assert loaded.road_between(hall, loaded.room("cave")).properties == hall.properties


def test_nul_in_property_is_escaped_in_dot(tmp_path):
    planner.save(set_properties(SAMPLE_LEVEL, HALL, {"sign": "a\0"}), tmp_path / "a.dot")
    assert planner.read_graph(tmp_path / "a.dot").nodes["hall"]["sign"] == "a\\x00"
