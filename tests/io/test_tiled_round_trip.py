"""A Tiled map loads as the level that was saved, with only the user's changes."""

from xml.etree import ElementTree

import attrs
import numpy as np
import pytest
import pytmx

import planner
from planner import PlanError, Room, Spawn, Template, Tile, load, save
from tests.api.test_edit_contract import describe_graph
from tests.edit_contract import get_lock_cells, list_ids
from tests.io.test_painted_maps import LEVELS, TiledMapEditor
from tests.sample_level import SAMPLE_LEVEL
from tests.support import DATA_DIRECTORY, create_row_level
from tests.tiled_files import run_tiled_program, write_crypt

PROPERTIES = {
    "music": '<b>&"\n\0',
    "count": 3,
    "huge": 2**70,
    "ratio": 1.0,
    "lit": True,
    "tags": "x",
    "user_tags": "y",
    "width": 2,
}


def create_edited_level():
    level = planner.set_properties(SAMPLE_LEVEL, SAMPLE_LEVEL.start, PROPERTIES)
    level = planner.set_properties(level, level.roads[0], PROPERTIES)
    level = planner.replace(level, {level.exit: attrs.evolve(level.exit, tags=["a,b", " c"])})
    level = attrs.evolve(level, seed="7", spawns=(Spawn("rat\0", (2, 5)),))
    return planner.edit(level, {(16, 8): Tile.WALL, (19, 3): Tile.FLOOR, (1, 7): Tile.FLOOR})


ROUND_TRIP_LEVELS = LEVELS | {
    "edited": create_edited_level(),
    "locked cave": planner.add_locks(planner.generate(50, 30, seed=0, layout="caves"), 1),
    "outline": planner.generate(50, 30, seed=1, outline="#..#\n....\n...."),
    "pruned": planner.connect([Room.rect(9, 1, 3, 3), Template("+..").at(1, 1)], seed=1),
}


def assert_same_level(loaded, level):
    assert loaded == level
    assert list_ids(loaded) == list_ids(level)
    assert loaded.edited_cells == level.edited_cells
    assert repr(loaded.start.properties) == repr(level.start.properties)


def find_object(editor, layer, object_id):
    return editor.root.find(f"objectgroup[@name='{layer}']/object[@id='{object_id}']")


def set_property(element, name, value, value_type="string"):
    properties = element.find("properties")
    for old_property in properties.findall(f"property[@name='{name}']"):
        properties.remove(old_property)
    if value is not None:
        ElementTree.SubElement(properties, "property", name=name, type=value_type, value=str(value))


@pytest.mark.parametrize("suffix", ["tmx", "tmj"])
@pytest.mark.parametrize("name", ROUND_TRIP_LEVELS)
def test_unmodified_map_equals_saved_level(name, suffix, tmp_path):
    save(ROUND_TRIP_LEVELS[name], tmp_path / f"a.{suffix}")
    assert_same_level(load(tmp_path / f"a.{suffix}"), ROUND_TRIP_LEVELS[name])


@pytest.mark.parametrize(("tiled_format", "suffix"), [("tmx", "tmx"), ("json", "json")])
def test_map_resaved_by_tiled_equals_level(tiled_format, suffix, tmp_path):
    level = create_edited_level()
    save(level, tmp_path / "a.tmx")
    run_tiled_program(
        "tiled", "--export-map", tiled_format, tmp_path / "a.tmx", tmp_path / f"b.{suffix}"
    )
    assert_same_level(load(tmp_path / f"b.{suffix}"), level)


def test_pytmx_reads_properties_and_ids(tmp_path):
    save(level := create_edited_level(), tmp_path / "a.tmx")
    gate = pytmx.TiledMap(str(tmp_path / "a.tmx")).get_object_by_id(level.get_id(level.start))
    assert gate.properties["count"] == 3
    assert gate.properties["user_width"] == 2
    assert gate.properties["music"] == '<b>&"\n\\x00'


def test_converted_map_keeps_room_art(tmp_path):
    crypt = Template.read(write_crypt(tmp_path), required=True)
    save(planner.generate(40, 24, templates=[crypt], seed=1), tmp_path / "a.tmx")
    save(load(tmp_path / "a.tmx"), tmp_path / "b.tmx")
    layers = [
        [layer.get("name") for layer in ElementTree.parse(tmp_path / name).getroot().iter("layer")]
        for name in ("a.tmx", "b.tmx")
    ]
    assert "Floor" in layers[0]
    assert layers[0] == layers[1]


def test_json_save_does_not_overwrite_room_file(tmp_path):
    run_tiled_program(
        "tiled", "--export-map", "json", write_crypt(tmp_path), tmp_path / "crypt.json"
    )
    crypt = Template.read(tmp_path / "crypt.json", required=True)
    with pytest.raises(PlanError, match="one of the level's rooms"):
        save(planner.generate(40, 24, templates=[crypt], seed=1), tmp_path / "crypt.json")


@pytest.mark.parametrize("tile", [Tile.FLOOR, Tile.WALL, Tile.DOOR, Tile.WATER])
def test_painted_cells_are_applied_as_edit(tile, tmp_path):
    level = ROUND_TRIP_LEVELS["locked cave"]
    cells = level.locks[0].doors[0].box().expand(1).list_cells()[::2]
    changes = {(x, y): tile for x, y in cells if level.grid[y, x] != tile}
    assert_same_level(
        TiledMapEditor(level, tmp_path).paint_cells(cells, tile).load_level(),
        planner.edit(level, changes),
    )


def test_changed_properties_tags_and_keys_apply(tmp_path):
    level = create_edited_level()
    editor = TiledMapEditor(level, tmp_path)
    gate = find_object(editor, "rooms", level.get_id(level.start))
    set_property(gate, "count", 4, "int")
    set_property(gate, "lit", None)
    set_property(gate, "tags", "dark, damp")
    set_property(find_object(editor, "roads", level.get_id(level.roads[0])), "toll", 0.5, "float")
    editor.root.find("objectgroup[@name='keys']/object[@name='boss']").attrib |= {
        "x": "48",
        "y": "128",
    }
    loaded = editor.load_level()
    expected = {name: value for name, value in PROPERTIES.items() if name != "lit"} | {"count": 4}
    assert loaded.start.properties == expected
    assert loaded.start.tags == {"dark", "damp"}
    assert loaded.roads[0].properties == PROPERTIES | {"toll": 0.5}
    assert loaded.locks[1].key == (3, 8)
    assert isinstance(loaded.at((3, 8)), Room)
    assert loaded.exit == level.exit


def test_lock_and_drop_can_be_added_and_removed(tmp_path):
    editor = TiledMapEditor(SAMPLE_LEVEL, tmp_path)
    set_property(
        find_object(editor, "doors", SAMPLE_LEVEL.get_id(SAMPLE_LEVEL.locks[1].doors[0])),
        "lock",
        None,
    )
    door_object = find_object(editor, "doors", SAMPLE_LEVEL.get_id(SAMPLE_LEVEL.roads[0].doors[0]))
    set_property(door_object, "lock", "boss")
    set_property(door_object, "one_way", SAMPLE_LEVEL.get_id(SAMPLE_LEVEL.start), "object")
    set_property(
        find_object(editor, "doors", SAMPLE_LEVEL.get_id(SAMPLE_LEVEL.drop_doors[0])),
        "one_way",
        None,
    )
    loaded = editor.load_level()
    assert get_lock_cells(loaded) == {"small": {(13, 2)}, "boss": {(6, 2)}}
    assert [(road.rooms[0].name, road.rooms[1].name) for road in loaded.roads if road.one_way] == [
        ("hall", "gate")
    ]


def test_swapped_rectangles_swap_names_and_new_rectangle_names_painted_room(tmp_path):
    level = attrs.evolve(create_row_level("a", "b", "c", "d", "e"), height=16)
    editor = TiledMapEditor(level, tmp_path).paint_cells(Room.rect(2, 9, 5, 5).cells, Tile.FLOOR)
    first, second = (find_object(editor, "rooms", level.get_id(level.room(name))) for name in "ab")
    first.attrib["x"], second.attrib["x"] = second.get("x"), first.get("x")
    loaded = editor.add_object(
        "rooms", '<object name="cellar" x="32" y="144" width="80" height="80"/>'
    ).load_level()
    assert [room.name for room in loaded.rooms] == ["b", "a", "c", "d", "e", "cellar"]


def test_resized_map_keeps_ids_and_locks(tmp_path):
    level = create_edited_level()
    editor = TiledMapEditor(level, tmp_path)
    editor.gids = np.pad(editor.gids, ((2, 1), (3, 0)))
    for element in (editor.root, editor.root.find("layer")):
        element.attrib |= {"width": str(level.width + 3), "height": str(level.height + 3)}
    for map_object in editor.root.iterfind("objectgroup/object"):
        map_object.attrib |= {
            "x": str(int(map_object.get("x")) + 48),
            "y": str(int(map_object.get("y")) + 32),
        }
    loaded = editor.load_level()
    assert np.array_equal(loaded.grid[2:-1, 3:], level.grid)
    assert list_ids(loaded) == list_ids(level)
    assert loaded.exit.tags == level.exit.tags
    assert loaded.locks[1].key == (20, 14)


def test_corrupted_embedded_save_is_rejected_and_can_be_deleted(tmp_path):
    editor = TiledMapEditor(SAMPLE_LEVEL, tmp_path)
    set_property(editor.root, "planner_save", "AAAA")
    with pytest.raises(PlanError, match="'planner_save' cannot be read"):
        editor.load_level()
    set_property(editor.root, "planner_save", None)
    loaded = editor.load_level()
    assert describe_graph(loaded)[1] == describe_graph(SAMPLE_LEVEL)[1]
    assert str(loaded) == str(SAMPLE_LEVEL)


def test_version_2_cave_map_keeps_graph_and_lock():
    level = load(DATA_DIRECTORY / "version-2-cave.tmx")
    saved = load(DATA_DIRECTORY / "version-2-cave.json")
    assert describe_graph(level) == describe_graph(saved)
    assert get_lock_cells(level) == get_lock_cells(saved)
    assert level.rooms == saved.rooms
    assert not planner.check(level)


def test_version_1_map_keeps_required_locks():
    level = load(DATA_DIRECTORY / "version-1.tmx")
    saved = load(DATA_DIRECTORY / "version-1.json").floors[0]
    assert get_lock_cells(level) == get_lock_cells(saved)
    assert [lock.required for lock in level.locks] == [True] * len(saved.locks) != []


def test_text_with_drop_does_not_load_as_two_way_door(tmp_path):
    save(planner.add_drops(planner.generate(seed=1), 1), tmp_path / "a.txt")
    with pytest.raises(PlanError, match="'!'"):
        load(tmp_path / "a.txt")


def test_spawn_glyph_differs_from_secret_door_glyph():
    text = str(planner.populate(planner.generate(seed=1), {"Skeleton": 2, "Orc": 1}))
    assert [text.count(glyph) for glyph in "SsO"] == [0, 2, 1]


def test_property_type_change_applies(tmp_path):
    level = planner.set_properties(SAMPLE_LEVEL, SAMPLE_LEVEL.start, {"lit": 1})
    editor = TiledMapEditor(level, tmp_path)
    set_property(find_object(editor, "rooms", level.get_id(level.start)), "lit", "true", "bool")
    assert editor.load_level().start.properties["lit"] is True


@pytest.mark.parametrize("layout", ["caves", "scatter"])
def test_shifting_only_room_rectangles_keeps_graph_and_locks(layout, tmp_path):
    level = planner.add_locks(planner.generate(50, 30, seed=8, layout=layout), 1)
    editor = TiledMapEditor(level, tmp_path)
    editor.root.find("objectgroup[@name='rooms']").set("offsetx", "16")
    assert editor.load_level() == level


@pytest.mark.parametrize("position", [{"x": "0", "y": "0"}, {"x": "9000", "y": "16"}])
def test_key_that_is_not_on_walkable_cell_is_refused(position, tmp_path):
    editor = TiledMapEditor(SAMPLE_LEVEL, tmp_path)
    editor.root.find("objectgroup[@name='keys']/object[@name='boss']").attrib |= position
    with pytest.raises(PlanError, match=r"the key 'boss' is at .* not a walkable cell"):
        editor.load_level()
