"""The data of an exported Tiled room that rendering does not verify."""

import json
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

import planner
from planner import PlanError, Template
from planner.io.tiled import decoration, layer_stack
from tests.tiled_files import (
    FLOOR,
    FLOOR_GIDS,
    export_json,
    format_object_layer,
    format_tile_layer,
    format_tileset,
    place_orientations,
    write_room,
)

LEVEL_LAYERS = "tiles", "rooms", "doors", "keys", "spawns"
NESTED_PROPERTIES = """<properties>
<property name="lever" type="class" propertytype="Lever"><properties>
 <property name="target" type="object" value="7"/>
 <property name="sound" type="file" value="click.ogg"/>
 <property name="delay" type="float" value="2"/>
</properties></property>
<property name="loot" type="list">
 <item value="&lt;gold&gt;"/><item type="list"><item type="object" value="7"/></item>
</property>
<property name="help" type="file" value="https://example.org/a"/>
</properties>"""
LINKED_OBJECTS = format_object_layer(
    "props", f'<object id="7" name="gate"/><object id="8">{NESTED_PROPERTIES}</object>'
)


def _export_layers(directory, body, orientations=(0,)):
    level = place_orientations(write_room(directory, body), orientations)
    return _list_room_layers(export_json(level, directory))


def _list_room_layers(tiled):
    return [layer for layer in tiled["layers"] if layer["name"] not in LEVEL_LAYERS]


def _get_values(fields):
    return {entry["name"]: entry["value"] for entry in fields["properties"]}


def _write_json_room(directory, map_object):
    layers = [
        {"type": "objectgroup", "name": "floor", "objects": [{"width": 24, "height": 24}]},
        {"type": "objectgroup", "name": "props", "objects": [map_object]},
    ]
    size = {"width": 3, "height": 3, "tilewidth": 8, "tileheight": 8}
    (path := directory / "room.json").write_text(json.dumps({**size, "layers": layers}))
    return path


def test_tmj_keeps_class_and_list_properties(tmp_path):
    _, props = _export_layers(tmp_path, FLOOR + LINKED_OBJECTS, orientations=(0, 1))
    gate, lever = props["objects"][2:]
    assert _get_values(lever) == {
        "lever": {"target": gate["id"], "sound": "rooms/click.ogg", "delay": 2},
        "loot": [
            {"type": "string", "value": "<gold>"},
            {"type": "list", "value": [{"type": "object", "value": gate["id"]}]},
        ],
        "help": "https://example.org/a",
    }


def test_tmx_keeps_member_types(tmp_path):
    level = place_orientations(write_room(tmp_path, FLOOR + LINKED_OBJECTS), [0])
    planner.save(level, tmp_path / "level.tmx")
    gate, lever = ElementTree.parse(tmp_path / "level.tmx").find("objectgroup[@name='props']")
    expected = NESTED_PROPERTIES.replace('"7"', f'"{gate.get("id")}"').replace("cli", "rooms/cli")
    actual = ElementTree.tostring(lever.find("properties"))
    assert ElementTree.canonicalize(actual, strip_text=True) == ElementTree.canonicalize(
        expected, strip_text=True
    )


def test_json_list_property_becomes_xml_items(tmp_path):
    items = [{"type": "int", "value": 3}, {"type": "class", "value": {"open": True}}]
    map_object = {"properties": [{"name": "loot", "type": "list", "value": items}]}
    level = place_orientations(_write_json_room(tmp_path, map_object), [0])
    planner.save(level, tmp_path / "level.tmx")
    number, chest = ElementTree.parse(tmp_path / "level.tmx").find(".//property[@name='loot']")
    assert number.attrib == {"type": "int", "value": "3"}
    assert chest.find("*/property").attrib == {"name": "open", "type": "bool", "value": "true"}


def test_template_instance_is_written_in_full(tmp_path):
    (tmp_path / "templates").mkdir()
    (tmp_path / "templates" / "zone.tx").write_text(
        '<template><object name="zone" type="trap" width="8" height="24"><properties>'
        '<property name="script" type="file" value="trap.lua"/><property name="damage" value="1"/>'
        "</properties><ellipse/></object></template>"
    )
    instance = (
        '<object template="../templates/zone.tx" x="24" y="24">'
        '<properties><property name="damage" value="9"/></properties></object>'
    )
    _, props = _export_layers(tmp_path, FLOOR + format_object_layer("props", instance), [1])
    [zone] = props["objects"]
    assert zone.items() >= {"name": "zone", "type": "trap", "ellipse": True, "width": 24}.items()
    assert "template" not in zone
    assert _get_values(zone) == {"script": "templates/trap.lua", "damage": "9"}


def test_objects_without_ids_get_distinct_ids(tmp_path):
    _, props = _export_layers(tmp_path, FLOOR + format_object_layer("props", "<object/>" * 2))
    assert len({map_object["id"] for map_object in props["objects"]}) == 2


def test_layer_inherits_parallax_and_properties_of_group(tmp_path):
    layer = format_tile_layer("rug", {}, 'parallaxx="0.5"')
    properties = '<properties><property name="solid" type="bool" value="true"/></properties>'
    body = f'{FLOOR}<group parallaxx="0.5" parallaxy="2">{properties}{layer}</group>'
    upright, rotated = (_export_layers(tmp_path, body, [index])[1] for index in (0, 1))
    assert upright.items() >= {"parallaxx": 0.25, "parallaxy": 2}.items()
    assert rotated.items() >= {"parallaxx": 2, "parallaxy": 0.25}.items()
    assert _get_values(upright) == {"solid": True}


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("floor roof", "sky floor rug roof", "sky floor rug roof"),
        ("floor rug roof", "floor roof rug", "floor rug roof rug"),
        ("floor rug rug", "floor rug", "floor rug rug"),
    ],
)
def test_merged_layers_keep_each_rooms_order(first, second, expected, tmp_path):
    rooms = []
    for index, names in enumerate((first, second, second)):
        body = "".join(format_tile_layer(name, FLOOR_GIDS) for name in names.split())
        path = write_room(tmp_path, body, name=f"room{index}")
        rooms.append(Template.read(path).at(3 + 10 * index, 3))
    layers = _list_room_layers(export_json(planner.connect(rooms), tmp_path))
    assert [layer["name"] for layer in layers] == expected.split()


def test_layers_with_different_attributes_are_not_merged(tmp_path):
    rooms = []
    for index, opacity in enumerate((1, 0.5)):
        body = format_tile_layer("floor", FLOOR_GIDS, f'opacity="{opacity}"')
        rooms.append(Template.read(write_room(tmp_path, body, name=index)).at(3 + 10 * index, 3))
    layers = _list_room_layers(export_json(planner.connect(rooms), tmp_path))
    assert sorted(layer["opacity"] for layer in layers) == [0.5, 1]


@pytest.mark.parametrize(
    ("orientation", "expected"),
    [(0, ["tilelayer"]), (4, ["tilelayer"]), (1, ["tilelayer", "objectgroup"])],
)
def test_tall_tile_becomes_object_only_when_rotated(orientation, expected, tmp_path):
    body = format_tileset(8, 16) + FLOOR + format_tile_layer("trees", {(4, 4): 101})
    _, *layers = _export_layers(tmp_path, body, [orientation])
    assert [layer["type"] for layer in layers] == expected


def test_upright_image_layer_stays_an_image_layer(tmp_path):
    image_layer = '<imagelayer name="sign" offsetx="3"><image source="picture.png"/></imagelayer>'
    _, layer = _export_layers(tmp_path, FLOOR + image_layer)
    expected = {"type": "imagelayer", "image": "rooms/picture.png", "offsetx": 43, "offsety": 40}
    assert layer.items() >= expected.items()


def test_offset_tile_does_not_cover_a_door(tmp_path):
    walls = format_tile_layer("walls", {(7, y): 1 for y in range(3, 7)}, 'offsetx="8"')
    doors = format_tile_layer("doors", {(8, 4): 1})
    room = Template.read(write_room(tmp_path, FLOOR + walls + doors)).at(3, 3)
    level = planner.connect([room, planner.Room.rect(14, 3, 4, 4)])
    _, layer = _list_room_layers(export_json(level, tmp_path))
    assert np.argwhere(np.reshape(layer["data"], level.grid.shape)).tolist() == [
        [y, 7] for y in (3, 5, 6)
    ]


def test_offset_floor_at_the_border_keeps_every_tile(tmp_path):
    floor = format_tile_layer("floor", FLOOR_GIDS, 'offsetx="40" offsety="-40"')
    level = planner.connect([Template.read(write_room(tmp_path, floor)).at(1, 1)])
    [layer] = _list_room_layers(export_json(level, tmp_path))
    assert np.array_equal(np.reshape(layer["data"], level.grid.shape) > 0, level.walkable)
    assert layer.keys().isdisjoint({"offsetx", "offsety"})


def test_embedded_tileset_describes_the_actual_image(tmp_path):
    tileset = format_tileset(
        8, 8, 'margin="3" spacing="1" columns="1"', "", 'width="12" height="12" trans="ff00ff"'
    )
    path = write_room(
        tmp_path, tileset + format_tile_layer("floor", dict.fromkeys(FLOOR_GIDS, 101))
    )
    entry = export_json(place_orientations(path, [0]), tmp_path)["tilesets"][-1]
    expected = {"columns": 5, "tilecount": 25, "imagewidth": 48, "transparentcolor": "#ff00ff"}
    assert entry.items() >= expected.items()


@pytest.mark.parametrize("source", [":/automap-tiles.tsx", "missing.tsx"])
def test_tileset_that_no_decoration_uses_is_not_read(source, tmp_path):
    body = f'<tileset firstgid="50" source="{source}"/>{FLOOR}'
    path = write_room(tmp_path, body + format_tile_layer("doors", {(8, 4): 50}))
    tilesets = export_json(place_orientations(path, [0]), tmp_path)["tilesets"]
    assert [tileset["name"] for tileset in tilesets] == ["planner", "base"]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (format_tile_layer("rug", {(4, 4): 37}), "tile id 37 is in no tileset"),
        (
            '<tileset firstgid="50" source=":/automap-tiles.tsx"/>'
            + format_tile_layer("rug", {(4, 4): 50}),
            "built into Tiled",
        ),
        (
            '<tileset firstgid="50" tilewidth="8" tileheight="8"><image width="8" height="8">'
            "<data/></image></tileset>" + format_tile_layer("rug", {(4, 4): 50}),
            "embedded image",
        ),
        (
            format_tileset(8, 8, 'tilecount="300000000"') + format_tile_layer("rug", {(4, 4): 101}),
            "limit of 268435455 tile ids",
        ),
        ('<imagelayer><image source="none.png"/></imagelayer>', "cannot read the size"),
    ],
    ids=["unknown tile", "built-in tileset", "embedded image", "id overflow", "missing image"],
)
def test_unusable_decoration_raises_plan_error(body, message, tmp_path):
    with pytest.raises(PlanError, match=f"room.tmx.*{message}"):
        _export_layers(tmp_path, FLOOR + body, [1])


def test_image_copy_count_is_limited(tmp_path):
    image_layer = '<imagelayer repeatx="1" repeaty="1"><image source="../dot.png"/></imagelayer>'
    path = write_room(tmp_path, FLOOR + image_layer)
    path.write_text(path.read_text().replace('="8"', '="16"'))
    Image.new("RGB", (1, 1)).save(tmp_path / "dot.png")
    with pytest.raises(PlanError, match="repeats its image 25600 times"):
        export_json(place_orientations(path, [0]), tmp_path)


@pytest.mark.parametrize(
    ("module", "limit", "value", "message"),
    [
        (layer_stack, "MAX_LAYER_CELLS", 800, "can hold 1 tile layers"),
        (decoration, "MAX_TILE_OBJECTS", 1, "need over 1 objects"),
    ],
)
def test_limits_apply_to_the_whole_level(module, limit, value, message, monkeypatch, tmp_path):
    monkeypatch.setattr(module, limit, value)
    body = format_tileset(8, 16) + FLOOR + format_tile_layer("trees", {(4, 4): 101})
    with pytest.raises(PlanError, match=message):
        _export_layers(tmp_path, body, [1, 3])


def test_deeply_nested_json_property_raises_plan_error(tmp_path):
    value = json.loads('{"a":' * 100 + "1" + "}" * 100)
    path = _write_json_room(tmp_path, {"properties": [{"name": "a", "value": value}]})
    with pytest.raises(PlanError, match="nested more than 32 deep"):
        export_json(place_orientations(path, [0]), tmp_path)


def test_json_key_cannot_inject_xml(tmp_path):
    path = _write_json_room(tmp_path, {'a="1"/><b c': 1, "name": "<urn>"})
    planner.save(place_orientations(path, [0]), tmp_path / "level.tmx")
    [urn] = ElementTree.parse(tmp_path / "level.tmx").find("objectgroup[@name='props']")
    assert urn.get("name") == "<urn>"
