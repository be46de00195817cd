"""Exported Tiled maps, as read by Tiled and by third-party parsers."""

import json
import subprocess

import attrs
import numpy as np
import pytest
import pytiled_parser
import pytmx
from PIL import Image

import planner
from tests.sample_level import SAMPLE_LEVEL, find_glyph_cells
from tests.support import (
    SPECIAL_CHARACTER_NAMES,
    create_row_level,
    read_directory_files,
    require_program,
)

PLAIN_LEVEL = planner.generate(50, 30, water=0.3, road_width=2, seed=1)
POPULATED_LEVEL = planner.populate(planner.add_locks(PLAIN_LEVEL, 2), {"rat": 3})


@pytest.mark.parametrize("name", ["level", "竜 a:b&c"])
def test_tiled_rendering_matches_png_export(name, tmp_path):
    planner.save(POPULATED_LEVEL, tmp_path / f"{name}.tmx")
    planner.save(PLAIN_LEVEL, tmp_path / "expected.png", scale=16)
    command = [
        require_program("tmxrasterizer"),
        "--show-layer",
        "tiles",
        tmp_path / f"{name}.tmx",
        tmp_path / "actual.png",
    ]
    subprocess.run(
        command, check=True, timeout=60, env={"QT_QPA_PLATFORM": "offscreen", "LANG": "C.UTF-8"}
    )
    with (
        Image.open(tmp_path / "expected.png") as expected,
        Image.open(tmp_path / "actual.png") as actual,
    ):
        assert np.array_equal(expected.convert("RGB"), actual.convert("RGB"))


def test_pytiled_parser_reads_tiles_and_names(tmp_path):
    level = create_row_level(*SPECIAL_CHARACTER_NAMES)
    planner.save(level, tmp_path / "a.tmx")
    tiles, rooms, *other_layers = pytiled_parser.parse_map(tmp_path / "a.tmx").layers
    assert tiles.data == (level.grid + 1).tolist()
    assert tuple(room.name for room in rooms.tiled_objects) == SPECIAL_CHARACTER_NAMES
    assert [layer.name for layer in other_layers] == ["doors", "keys", "spawns"]


def test_pytmx_resolves_object_references(tmp_path):
    planner.save(POPULATED_LEVEL, tmp_path / "a.tmx")
    tiled = pytmx.TiledMap(str(tmp_path / "a.tmx"))

    def get_cell(map_object):
        return int(map_object.x) // 16, int(map_object.y) // 16

    def get_referenced_cell(map_object, name):
        return get_cell(tiled.get_object_by_id(int(map_object.properties[name])))

    walkable = [
        [tiled.get_tile_properties(x, y, 0)["walkable"] for x in range(50)] for y in range(30)
    ]
    assert walkable == POPULATED_LEVEL.walkable.tolist()
    assert get_referenced_cell(tiled, "exit") == (POPULATED_LEVEL.exit.x, POPULATED_LEVEL.exit.y)
    for map_object, door in zip(
        tiled.get_layer_by_name("doors"), POPULATED_LEVEL.doors, strict=True
    ):
        far_room, lock = (
            POPULATED_LEVEL.road_of(door).other(door.room),
            POPULATED_LEVEL.lock_of(door),
        )
        assert get_cell(map_object) == door.cell
        assert get_referenced_cell(map_object, "leads_to") == (far_room.x, far_room.y)
        assert (
            get_referenced_cell(map_object, "key") if "key" in map_object.properties else None
        ) == (lock and lock.key)
    for map_object, lock in zip(
        tiled.get_layer_by_name("keys"), POPULATED_LEVEL.locks, strict=True
    ):
        assert get_referenced_cell(map_object, "door_0") == lock.doors[0].cell
    for map_object, spawn in zip(
        tiled.get_layer_by_name("spawns"), POPULATED_LEVEL.spawns, strict=True
    ):
        room = POPULATED_LEVEL.at(spawn.cell)
        assert map_object.name == "rat"
        assert get_cell(map_object) == spawn.cell
        assert get_referenced_cell(map_object, "room") == (room.x, room.y)


def _export_level_with_shop(directory):
    shop = planner.Template("....\n.A7.\n....", "shop", required=True)
    level = planner.generate(templates=[shop], water=0.5, seed=1)
    level = planner.populate(planner.add_locks(level, 1), {"rat": 1})
    planner.save(level, directory / "a.tmx")
    return level, pytmx.TiledMap(str(directory / "a.tmx"))


def test_template_name_and_marks_are_exported(tmp_path):
    level, tiled = _export_level_with_shop(tmp_path)
    shop = tiled.get_object_by_name("shop")
    assert shop.properties["template_name"] == "shop"
    marks = tiled.get_layer_by_name("marks")
    assert [(mark.name, (mark.x / 16, mark.y / 16)) for mark in marks] == [
        *level.room("shop").marks
    ]
    assert {int(mark.properties["room"]) for mark in marks} == {shop.id}


def test_only_wall_and_water_have_colliders(tmp_path):
    level, tiled = _export_level_with_shop(tmp_path)
    for name in ("rooms", "doors", "keys", "spawns", "marks"):
        for map_object in tiled.get_layer_by_name(name):
            properties = map_object.properties
            assert properties["godot_node_type"] == "area"
            assert properties["unity:IsTrigger"] is True
            assert properties["object_id"] == map_object.id
    for y, x in np.ndindex(level.grid.shape):
        properties = tiled.get_tile_properties(x, y, 0)
        shapes = [
            (collider.x, collider.y, collider.width, collider.height)
            for collider in properties.get("colliders", ())
        ]
        assert shapes == ([] if level.walkable[y, x] else [(0, 0, 16, 16)])
        assert properties["data_walkable"] == level.walkable[y, x]


def test_tiled_json_export_has_uncompressed_layer_and_embedded_tileset(tmp_path):
    planner.save(POPULATED_LEVEL, tmp_path / "a.tmx")
    command = [require_program("tiled"), "--export-map", "json", "a.tmx", "a.tmj"]
    env = {"QT_QPA_PLATFORM": "offscreen", "HOME": str(tmp_path)}
    subprocess.run(command, check=True, timeout=60, cwd=tmp_path, env=env)
    exported = json.loads((tmp_path / "a.tmj").read_text())
    assert exported["layers"][0]["data"] == (POPULATED_LEVEL.grid + 1).ravel().tolist()
    assert "source" not in exported["tilesets"][0]


def _read_sheet_name_and_scale(path):
    [tileset, *_] = pytiled_parser.parse_map(path).tilesets.values()
    return tileset.image.name, tileset.tile_width


@pytest.mark.parametrize(("size", "scale"), [((112, 16), 16), ((224, 32), 32), ((112, 32), 16)])
def test_custom_sheet_is_preserved_and_used(size, scale, tmp_path):
    Image.new("RGB", size, "red").save(tmp_path / "m.tiles.png")
    original_files = read_directory_files(tmp_path)
    planner.save(PLAIN_LEVEL, tmp_path / "m.tmx")
    assert read_directory_files(tmp_path).items() > original_files.items()
    assert _read_sheet_name_and_scale(tmp_path / "m.tmx") == ("m.tiles.png", scale)


def test_sheet_with_one_edited_pixel_is_preserved_and_fixes_scale(tmp_path):
    planner.save(PLAIN_LEVEL, tmp_path / "m.tmx")
    with Image.open(tmp_path / "m.tiles.png") as sheet:
        sheet.putpixel((3, 3), 2)
        sheet.save(tmp_path / "m.tiles.png")
    original_files = read_directory_files(tmp_path)
    planner.save(PLAIN_LEVEL, tmp_path / "m.tmx")
    with pytest.raises(planner.PlanError, match=r"custom tile sheet.*use scale=16"):
        planner.save(PLAIN_LEVEL, tmp_path / "m.tmx", scale=32)
    assert read_directory_files(tmp_path) == original_files


def test_generated_sheet_is_rewritten_at_new_scale(tmp_path):
    for scale in (8, 32):
        planner.save(PLAIN_LEVEL, tmp_path / "m.tmx", scale=scale)
        assert _read_sheet_name_and_scale(tmp_path / "m.tmx") == ("m.tiles.png", scale)


def test_non_image_file_at_sheet_path_is_not_overwritten(tmp_path):
    (tmp_path / "m.tiles.png").write_text("notes")
    planner.save(PLAIN_LEVEL, tmp_path / "m.tmx")
    assert (tmp_path / "m.tiles.png").read_text() == "notes"
    assert _read_sheet_name_and_scale(tmp_path / "m.tmx") == ("m.tiles-2.png", 16)


def test_export_includes_tags_door_kinds_drops_keys_and_terrain(tmp_path):
    planner.save(SAMPLE_LEVEL, tmp_path / "a.tmx")
    tiled = pytmx.TiledMap(str(tmp_path / "a.tmx"))
    assert tiled.get_object_by_name("vault").properties["tags"] == "gold,safe"
    for map_object, door in zip(tiled.get_layer_by_name("doors"), SAMPLE_LEVEL.doors, strict=True):
        properties, lock = map_object.properties, SAMPLE_LEVEL.lock_of(door)
        assert properties["kind"] == door.kind
        assert properties.get("lock") == (lock and lock.name)
        assert ("one_way" in properties) == SAMPLE_LEVEL.road_of(door).one_way
    keys = {key.name: key.properties["spent"] for key in tiled.get_layer_by_name("keys")}
    assert keys == {"small": True, "boss": False}
    lava = [strip for strip in tiled.get_layer_by_name("terrain") if strip.name == "lava"]
    assert [
        (strip.x / 16 + offset, strip.y / 16)
        for strip in lava
        for offset in range(int(strip.width) // 16)
    ] == find_glyph_cells("~")


def test_seven_tile_custom_sheet_is_completed_by_generated_sheet(tmp_path):
    Image.new("RGB", (112, 16), "red").save(tmp_path / "m.tiles.png")
    planner.save(SAMPLE_LEVEL, tmp_path / "m.tmx")
    command = [require_program("tmxrasterizer"), "--show-layer", "tiles", "m.tmx", "m.png"]
    env = {"QT_QPA_PLATFORM": "offscreen"}
    subprocess.run(command, check=True, timeout=60, cwd=tmp_path, env=env)
    with Image.open(tmp_path / "m.png") as image:
        center_pixels = np.asarray(image.convert("RGBA"))[8::16, 8::16]
    assert np.array_equal((center_pixels != (255, 0, 0, 255)).any(axis=2), SAMPLE_LEVEL.grid == 7)
    assert center_pixels[..., 3].all()
    original_files = read_directory_files(tmp_path)
    planner.save(SAMPLE_LEVEL, tmp_path / "m.tmx")
    assert read_directory_files(tmp_path) == original_files


def test_tmj_accepts_numpy_integers(tmp_path):
    level = attrs.evolve(PLAIN_LEVEL, road_width=np.int64(2))
    planner.save(level, tmp_path / "a.tmj")
    assert planner.load(tmp_path / "a.tmj").road_width == 2
