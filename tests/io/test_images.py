import io
import subprocess
from xml.etree import ElementTree

import attrs
import numpy as np
import pytest
from PIL import Image

import planner
from planner import PlanError, Terrain, Tile, save
from tests.sample_level import DROP_ROAD, SAMPLE_LEVEL, find_glyph_cells
from tests.support import (
    SPECIAL_CHARACTER_NAMES,
    create_row_level,
    require_program,
    skip_missing_dependency,
)

BASE_LEVEL = planner.generate(50, 30, water=0.3, seed=1)
POPULATED_LEVEL = planner.populate(planner.add_locks(BASE_LEVEL, 2), {"rat": 3, "<orc>": 3})
SVG = "{http://www.w3.org/2000/svg}"


def _read_pixels(path):
    with Image.open(path) as image:
        return np.asarray(image.convert("RGB"))


@pytest.mark.parametrize("scale", [1, 3, 12])
def test_png_uses_distinct_color_per_tile(scale, tmp_path):
    door = BASE_LEVEL.doors[0]
    level = planner.replace(BASE_LEVEL, {door: attrs.evolve(door, kind=planner.DoorKind.SECRET)})
    save(level, tmp_path / "a.png", scale=scale)
    center_pixels = _read_pixels(tmp_path / "a.png")[scale // 2 :: scale, scale // 2 :: scale]
    colors_by_tile = [
        {tuple(color) for color in center_pixels[level.grid == tile].tolist()} for tile in Tile
    ]
    assert [len(colors) for colors in colors_by_tile] == [1] * len(Tile)
    assert len(set.union(*colors_by_tile)) == len(Tile)


@pytest.mark.parametrize("scale", [1, 12])
def test_png_shows_locks_keys_and_spawns(scale, tmp_path):
    save(BASE_LEVEL, tmp_path / "a.png", scale=scale)
    save(POPULATED_LEVEL, tmp_path / "b.png", scale=scale)
    changed = (_read_pixels(tmp_path / "a.png") != _read_pixels(tmp_path / "b.png")).any(axis=2)
    expected = {spawn.cell for spawn in POPULATED_LEVEL.spawns} | {
        lock.key for lock in POPULATED_LEVEL.locks
    }
    expected |= {door.cell for lock in POPULATED_LEVEL.locks for door in lock.doors}
    assert {(x // scale, y // scale) for y, x in np.argwhere(changed).tolist()} == expected


def test_png_scale_respects_pixel_limit_on_large_map(tmp_path):
    level = planner.generate(3000, 3000, 5, seed=1)
    save(level, tmp_path / "a.png")
    with Image.open(tmp_path / "a.png") as image:
        assert image.size == (3000, 3000)
    with pytest.raises(PlanError, match="scale=4 or less"):
        save(level, tmp_path / "a.png", scale=100)


def test_levels_and_dungeons_have_png_repr():
    assert Image.open(io.BytesIO(BASE_LEVEL._repr_png_())).size == (600, 360)
    dungeon = planner.generate_floors(2, 20, 10)
    assert Image.open(io.BytesIO(dungeon._repr_png_())).size == (240, 252)


def test_svg_escapes_special_characters_in_names(tmp_path):
    level = planner.populate(
        create_row_level(*SPECIAL_CHARACTER_NAMES, "a\rb", "\x00\ud800", None), {"</svg>": 1}
    )
    save(level, tmp_path / "a.svg")
    root = ElementTree.parse(tmp_path / "a.svg")
    texts = {text.text for text in root.iter(f"{SVG}text")}
    assert {*SPECIAL_CHARACTER_NAMES, "a\rb", r"\x00\ud800", "5"} <= texts
    assert root.find(f".//{SVG}title").text == "</svg>"


@pytest.mark.parametrize("graph", [False, True])
def test_svg_has_symbols_and_optional_graph_overlay(graph, tmp_path):
    save(POPULATED_LEVEL, tmp_path / "a.svg", graph=graph)
    root = ElementTree.parse(tmp_path / "a.svg")
    hrefs = [use.get("href") for use in root.iterfind(f"{SVG}g/{SVG}use")]
    assert hrefs.count("#key") == 2
    assert hrefs.count("#stairs-up") == 1
    assert hrefs.count("#stairs-down") == 1
    assert hrefs.count("#lock") == sum(len(lock.doors) for lock in POPULATED_LEVEL.locks)
    assert len(list(root.iter(f"{SVG}line"))) == graph * len(POPULATED_LEVEL.roads)


def test_svg_outline_coincides_with_walls(tmp_path):
    level = planner.generate(seed=1, shapes=["rect", "l"])
    save(level, tmp_path / "a.svg", scale=20)
    subprocess.run(
        [require_program("rsvg-convert"), "a.svg", "-o", "a.png"], cwd=tmp_path, check=True
    )
    # The map has a margin of one cell. Sample one pixel on the west edge of each cell.
    is_dark = _read_pixels(tmp_path / "a.png")[22:920:20, 40:-20:20].max(axis=2) < 40
    is_wall_edge = level.transparent[:, 1:] != level.transparent[:, :-1]
    assert is_dark[is_wall_edge].all()
    assert is_dark[level.transparent[:, 1:] & level.transparent[:, :-1]].mean() < 0.01


def test_control_character_mark_yields_well_formed_xml(tmp_path):
    room = attrs.evolve(planner.Room.rect(1, 1, 4, 4), marks=(("\x01", (2, 2)),))
    for name in ("a.svg", "a.tmx"):
        save(planner.connect([room]), tmp_path / name)
        assert rb"\x01" in ElementTree.tostring(ElementTree.parse(tmp_path / name).getroot())


def test_room_labels_are_visible_in_cairosvg(tmp_path):
    try:
        import cairosvg
    except OSError:
        skip_missing_dependency("the Cairo library")
    save(create_row_level("a", "MMMM", "c"), tmp_path / "a.svg", scale=40)
    cairosvg.svg2png(url=str(tmp_path / "a.svg"), write_to=str(tmp_path / "a.png"))
    middle_row_of_room = _read_pixels(tmp_path / "a.png")[200:240, 500:660]
    assert (middle_row_of_room.max(axis=2) < 80).sum() > 200


@pytest.mark.parametrize("scale", [1, 12])
def test_png_distinguishes_terrain_and_drops_from_plain_tiles(scale, tmp_path):
    save(SAMPLE_LEVEL, tmp_path / "a.png", scale=scale)
    level_without_drop = planner.replace(
        SAMPLE_LEVEL, {DROP_ROAD: attrs.evolve(DROP_ROAD, one_way=False)}
    )
    save(
        attrs.evolve(
            level_without_drop, terrain={Terrain("water", Tile.WATER): find_glyph_cells("~")}
        ),
        tmp_path / "b.png",
        scale=scale,
    )
    changed = (_read_pixels(tmp_path / "a.png") != _read_pixels(tmp_path / "b.png")).any(axis=2)
    changed_cells = {(x // scale, y // scale) for y, x in np.argwhere(changed).tolist()}
    assert changed_cells == set(find_glyph_cells("~sg68"))


def test_svg_shows_door_kinds_terrain_and_tags(tmp_path):
    save(SAMPLE_LEVEL, tmp_path / "a.svg")
    root = ElementTree.parse(tmp_path / "a.svg")
    hrefs = [use.get("href") for use in root.iterfind(f"{SVG}g/{SVG}use")]
    assert hrefs.count("#secret") == 1
    assert hrefs.count("#one-way") == 2
    assert hrefs.count("#lock") == 2
    assert hrefs.count("#key") == 2
    assert {"lava", "statue", "grass", "boss"} <= {title.text for title in root.iter(f"{SVG}title")}
    assert "vault(gold, safe)" in "".join(text.text or "" for text in root.iter(f"{SVG}text"))


def test_svg_cave_outline_is_curved_and_approximates_cells(tmp_path):
    level = planner.generate(layout="caves", seed=1)
    save(level, tmp_path / "a.svg", scale=10)
    root = ElementTree.parse(tmp_path / "a.svg").getroot()
    path_data = root.find(".//*[@id='floor0']").get("d")
    assert path_data.count("Q") > 100
    (tmp_path / "b.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" width="1600" height="900">'
        f'<path d="{path_data}"/></svg>'
    )
    command = [require_program("rsvg-convert"), "-b", "white", "b.svg", "-o", "b.png"]
    subprocess.run(command, cwd=tmp_path, check=True)
    is_filled = _read_pixels(tmp_path / "b.png")[10::20, 10::20].max(axis=2) < 128
    assert (is_filled != level.transparent).mean() < 0.003
