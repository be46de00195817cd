"""Read rooms drawn in Tiled, and export the levels that contain them."""

import json
import re
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import planner
from planner import PlanError, Room, Template, Tileset
from planner.model.room import translate_room
from tests.support import read_directory_files
from tests.tiled_files import CRYPT, render_map, run_tiled_program, write_crypt


def test_template_reads_floor_marks_and_terrain(tmp_path):
    path = write_crypt(tmp_path)
    room = Template.read(path).at(2, 2)
    assert room.name == "crypt"
    assert len(room.cells) == 10
    assert room.marked("+") == ((3, 1), (6, 3))
    assert room.marked("A") == ((2, 4),)
    assert room.terrain == {"moss": {(4, 2), (5, 2)}}
    run_tiled_program("tiled", "--export-map", "json", path, path.with_suffix(".tmj"))
    assert Template.read(path.with_suffix(".tmj")).drawing == Template.read(path).drawing


@pytest.mark.parametrize("suffix", ["tmx", "tmj"])
@pytest.mark.parametrize("variant", range(8))
def test_room_art_is_transformed_with_floor(variant, suffix, tmp_path):
    path = write_crypt(tmp_path)
    path.write_text(re.sub(r'<object id="[67]".*?</object>', "", CRYPT, flags=re.S))
    room = translate_room(Template.read(path, rotate=True, mirror=True).variants[variant], 4, 4)
    planner.save(planner.connect([room], width=14, height=14), tmp_path / f"a.{suffix}")

    def render_cropped(file):
        pixels = render_map(file, "Floor", "walls", "props")
        rows, columns = pixels[..., 3].nonzero()
        assert file == path or (rows.min(), columns.min()) == (24, 24)
        return pixels[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]

    expected = np.rot90(render_cropped(path)[:, :: -1 if room.mirrored else 1], -room.turns)
    assert np.array_equal(render_cropped(tmp_path / f"a.{suffix}"), expected)


def test_objects_keep_shapes_properties_and_references(tmp_path):
    template = Template.read(write_crypt(tmp_path), rotate=True)
    level = planner.connect([translate_room(template.variants[1], 4, 4), template.at(12, 4)])
    planner.save(level, tmp_path / "a.tmj")
    layers = {
        entry["name"]: entry for entry in json.loads((tmp_path / "a.tmj").read_text())["layers"]
    }
    urn, rug, crack, other_urn, other_rug, _ = layers["props"]["objects"]
    assert urn["name"] == "urn <&"
    assert rug["ellipse"] is True
    assert rug["properties"][1]["value"] == 1.5
    assert rug["properties"][0]["value"] == urn["id"]
    assert other_rug["properties"][0]["value"] == other_urn["id"]
    assert [rug[name] for name in ("x", "y", "width", "height")] == [48, 32, 8, 24]
    assert (crack["x"], crack["y"]) == (56, 32)
    assert crack["polyline"][1] == {"x": -4, "y": 24}
    ids = [map_object["id"] for layer in layers.values() for map_object in layer.get("objects", ())]
    assert len(ids) == len(set(ids))
    walls = np.reshape(layers["walls"]["data"], level.grid.shape)
    assert not walls[level.walkable].any()
    assert str(planner.load(tmp_path / "a.tmj")) == str(level)


def test_save_resolves_room_file_after_directory_is_moved(tmp_path):
    (old_directory := tmp_path / "first").mkdir()
    level = planner.generate(
        templates=[Template.read(write_crypt(old_directory), required=True)], seed=1
    )
    planner.save(level, old_directory / "a.json")
    assert planner.load(old_directory / "a.json") == level
    assert str(tmp_path) not in (old_directory / "a.json").read_text()
    planner.save(level, old_directory / "a.tmx")
    new_directory = shutil.move(old_directory, tmp_path / "second")
    planner.save(planner.load(new_directory / "a.json"), new_directory / "b.tmx")
    assert (new_directory / "b.tmx").read_text().replace("b.tiles", "a.tiles") == (
        new_directory / "a.tmx"
    ).read_text()


def test_room_file_is_never_overwritten(tmp_path):
    path = write_crypt(tmp_path)
    level = planner.connect([Template.read(path).at(2, 2), Room.rect(12, 2, 4, 4)])
    with pytest.raises(PlanError, match="is one of the level's rooms"):
        planner.save(level, path)
    with pytest.raises(PlanError, match=r"tiles of 16x16, but .*crypt.tmx' has tiles of 8x8"):
        planner.save(level, path.with_name("a.tmx"), tileset=Tileset.default())
    assert read_directory_files(path.parent) == {"crypt.tmx": CRYPT.encode()}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('name="Floor"', 'name="ground"', r"a layer named 'floor': the layers are \['ground'"),
        ('name="A"', 'name="altar"', "named 'altar': use one letter"),
        ('x="20" y="36"', 'x="1" y="1"', "not on plain floor"),
        ("0,0,0,0,0,0,0,", "1,0,0,0,0,0,0,", "line 1, column 1: this floor is disconnected"),
    ],
)
def test_invalid_room_error_names_file_and_cause(old, new, message, tmp_path):
    (path := write_crypt(tmp_path)).write_text(CRYPT.replace(old, new, 1))
    with pytest.raises(PlanError, match=f"crypt.tmx.*{message}"):
        Template.read(path)


@given(
    st.integers(0),
    st.sampled_from(["", "-1", "0", "x", "1e30", "nan", "9" * 30, "7"]),
    st.booleans(),
)
def test_corrupted_room_file_exports_or_raises_plan_error(
    tmp_path_factory, span_index, value, is_json
):
    path = write_crypt(directory := tmp_path_factory.mktemp("room"))
    spans = [match.span() for match in re.finditer(r'(?<==")[^"]*|(?<=,)\d+', CRYPT)]
    start, end = spans[span_index % len(spans)]
    path.write_text(CRYPT[:start] + value + CRYPT[end:])
    try:
        level = planner.connect([Template.read(path).at(5, 5)])
        planner.save(level, map_path := directory / ("a.tmj" if is_json else "a.tmx"))
    except PlanError:
        return
    assert np.array_equal(planner.load(map_path).walkable, level.walkable)
