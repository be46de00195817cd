"""The cells that the layers and objects of a Tiled room select."""

import json

import pytest

from planner import PlanError, Template
from tests.tiled_files import (
    FLOOR,
    FLOOR_GIDS,
    format_object_layer,
    format_tile_layer,
    format_tileset,
    write_room,
)


def _read_room(directory, body):
    """Read the room so that its cells have the coordinates of the map."""
    return Template.read(write_room(directory, body)).at(3, 3)


@pytest.mark.parametrize(
    ("alignment", "expected"),
    [("unspecified", (5, 4)), ("topleft", (5, 5)), ("topright", (4, 5)), ("bottomright", (4, 4))],
)
def test_mark_uses_object_alignment(alignment, expected, tmp_path):
    tileset = format_tileset(8, 8, f'objectalignment="{alignment}"')
    marks = format_object_layer("marks", '<object name="A" gid="101" x="40" y="40"/>')
    assert _read_room(tmp_path, tileset + FLOOR + marks).marked("A") == (expected,)


@pytest.mark.parametrize(
    ("attributes", "expected"),
    [('rotation="90"', (4, 5)), ('rotation="-90"', (5, 4)), ('gid="1" rotation="180"', (4, 5))],
)
def test_mark_uses_rotation(attributes, expected, tmp_path):
    mark = f'<object name="A" x="40" y="40" width="8" height="8" {attributes}/>'
    room = _read_room(tmp_path, FLOOR + format_object_layer("marks", mark))
    assert room.marked("A") == (expected,)


def test_concave_mark_is_on_one_of_its_own_cells(tmp_path):
    polygon = '<polygon points="0,0 24,0 24,8 8,8 8,24 0,24"/>'
    marks = format_object_layer("marks", f'<object name="A" x="24" y="24">{polygon}</object>')
    assert _read_room(tmp_path, FLOOR + marks).marked("A") == ((4, 3),)


@pytest.mark.parametrize(
    ("attributes", "shape", "expected"),
    [
        ("", '<polygon points="0,0 38,0 0,30"/>', "xxxx. xxx.. xx... ....."),
        ("", '<polygon points="0,0 40,0 40,32 32,32 32,8 0,8"/>', "xxxxx ....x ....x ....x"),
        ("", '<polygon points="0,1 24,1 24,2"/>', "xxx.. ..... ..... ....."),
        ("", '<polyline points="4,4 4,20 24,20"/>', "x.... x.... xxx.. ....."),
        ("", '<polyline points="0,0 24,24"/>', "x.... .x... ..x.. ....."),
        ('rotation="90"', '<polyline points="4,-4 4,-20"/>', "xxx.. ..... ..... ....."),
        ('width="40" height="32"', "<ellipse/>", ".xxx. xxxxx xxxxx .xxx."),
        ('width="40" height="30"', "<capsule/>", ".xxx. xxxxx xxxxx .xxx."),
        ('width="40" height="24"', "<capsule/>", "xxxxx xxxxx xxxxx ....."),
        ('width="34" height="3" rotation="44"', "", "x.... .x... ..x.. ....."),
    ],
)
def test_terrain_covers_its_shape(attributes, shape, expected, tmp_path):
    area = f'<object name="moss" x="24" y="24" {attributes}>{shape}</object>'
    cells = _read_room(tmp_path, FLOOR + format_object_layer("terrain", area)).terrain["moss"]
    rows = ("".join(".x"[(x, y) in cells] for x in range(3, 8)) for y in range(3, 7))
    assert " ".join(rows) == expected


def test_doors_use_layer_and_group_offsets(tmp_path):
    objects = format_object_layer("doors", '<object x="20" y="4"/>', 'offsetx="8"')
    tiles = format_tile_layer("doors", {(0, 0): 1}, 'offsetx="56" offsety="16"')
    body = f'{FLOOR}<group offsetx="8" offsety="16">{objects}{tiles}</group>'
    assert _read_room(tmp_path, body).marked("+") == ((4, 2), (8, 4))


def test_offset_may_move_floor_and_doors_outside_the_map(tmp_path):
    floor = format_tile_layer("floor", FLOOR_GIDS, 'offsetx="-40"')
    doors = format_object_layer("doors", '<object x="-20" y="36"/>')
    room = _read_room(tmp_path, floor + doors)
    assert set(room.cells) == set(FLOOR_GIDS)
    assert room.marked("+") == ((2, 4),)


TEMPLATES = {
    "pool.tx": '<template><object name="lava" width="16" height="8"><properties>'
    '<property name="tile" value="water"/></properties></object></template>',
    "pool.tj": json.dumps(
        {
            "type": "template",
            "object": {
                **{"name": "lava", "width": 16, "height": 8},
                "properties": [{"name": "tile", "type": "string", "value": "water"}],
            },
        }
    ),
}


@pytest.mark.parametrize("file_name", TEMPLATES)
def test_object_template_supplies_name_size_and_properties(file_name, tmp_path):
    (tmp_path / file_name).write_text(TEMPLATES[file_name])
    objects = (
        f'<object template="../{file_name}" x="32" y="32"/>'
        f'<object template="../{file_name}" name="moss" x="24" y="48" width="8" height="8">'
        '<properties><property name="tile" value="floor"/></properties></object>'
    )
    room = _read_room(tmp_path, FLOOR + format_object_layer("terrain", objects))
    assert room.terrain == {"lava": {(4, 4), (5, 4)}, "moss": {(3, 6)}}
    assert set(FLOOR_GIDS) - set(room.cells) == {(4, 4), (5, 4)}


def test_json_template_uses_its_own_tileset(tmp_path):
    template = {"tileset": {"firstgid": 7, "source": "top.tsj"}, "object": {"gid": 7, "name": "A"}}
    tileset = {"tilewidth": 8, "tileheight": 8, "objectalignment": "topright"}
    (tmp_path / "mark.tj").write_text(json.dumps(template))
    (tmp_path / "top.tsj").write_text(json.dumps(tileset))
    marks = format_object_layer("marks", '<object template="../mark.tj" x="40" y="40"/>')
    assert _read_room(tmp_path, FLOOR + marks).marked("A") == ((4, 5),)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (format_object_layer("marks", '<object template="none.tx"/>'), "cannot read .*none.tx"),
        (format_object_layer("marks", '<object template="base.tsx"/>'), "its root is 'tileset'"),
        (format_object_layer("doors", '<object x="9000"/>'), "at most 1024 rows and columns"),
        ('<objectgroup id="nan"/>', "expected a finite number"),
        ("<objectgroup/>" * 1024, "at most 1024 layers"),
        ("<group>" * 40 + "</group>" * 40, "nested more than 32 deep"),
        (
            format_object_layer("terrain", "".join(f'<object name="t{n}"/>' for n in range(257))),
            "at most 256 terrain names",
        ),
        (
            format_object_layer("doors", '<object width="8000" height="8000"/>' * 17),
            "over 16777216 steps",
        ),
    ],
    ids=["missing", "not a template", "size", "nan", "layers", "depth", "terrain", "work"],
)
def test_invalid_room_raises_plan_error(body, message, tmp_path):
    with pytest.raises(PlanError, match=f"room.tmx.*{message}"):
        _read_room(tmp_path, FLOOR + body)
