import base64
import io
import itertools
import json
from collections import Counter
from xml.etree import ElementTree

import attrs
import numpy as np
import pytest
from PIL import Image

import planner
from planner import PlanError, Spawn, Template, Tile, save
from tests.sample_level import SAMPLE_LEVEL
from tests.support import create_row_level

SVG = "{http://www.w3.org/2000/svg}"


def _render_text_elements(level, path, **options):
    save(level, path, **options)
    return list(ElementTree.parse(path).iter(f"{SVG}text"))


@pytest.mark.parametrize(
    "level", [SAMPLE_LEVEL, planner.generate(40, 24, layout="hybrid", road_width=2, seed=1)]
)
def test_vtt_has_closed_walls_one_portal_per_door_and_image(level, tmp_path):
    save(level, tmp_path / "a.dd2vtt", scale=20)
    vtt = json.loads((tmp_path / "a.dd2vtt").read_text())
    lines = [[(point["x"], point["y"]) for point in line] for line in vtt["line_of_sight"]]
    lines = [line for line in lines if len(line) > 2]
    assert all(line[0] == line[-1] for line in lines)
    crossings = np.zeros((level.height, level.width + 1), int)
    for (x, top), (_, bottom) in (
        sorted(segment) for line in lines for segment in itertools.pairwise(line)
    ):
        crossings[top:bottom, x] += 1
    assert np.array_equal(crossings.cumsum(axis=1)[:, :-1] % 2 == 1, level.grid != Tile.WALL)

    door_cells = {door.cells for door in level.doors if door.kind == "door"}
    assert len(vtt["portals"]) == len(door_cells) > 0
    for portal in vtt["portals"]:
        for end in portal["bounds"]:
            adjacent_cell = [
                int(end[axis] + 0.1 * (end[axis] - portal["position"][axis])) for axis in "yx"
            ]
            assert level.grid[*adjacent_cell] == Tile.WALL
    with Image.open(io.BytesIO(base64.b64decode(vtt["image"]))) as image:
        assert image.size == (20 * level.width, 20 * level.height)
        assert (np.asarray(image.convert("L")) < 60).mean() > 0.01


def test_vtt_has_portal_for_door_inside_template(tmp_path):
    save(planner.connect([Template("..#..\n..+..\n..#..").at(1, 1)]), tmp_path / "a.dd2vtt")
    [portal] = json.loads((tmp_path / "a.dd2vtt").read_text())["portals"]
    assert portal["bounds"] == [{"x": 3.5, "y": 2}, {"x": 3.5, "y": 3}]


@pytest.mark.parametrize("suffix", ["svg", "png", "txt"])
def test_player_view_equals_rendering_of_level_without_secrets(suffix, tmp_path):
    expected_level = create_row_level(None, None, None, None)
    level = planner.populate(planner.add_locks(create_row_level("a", "b", "c", "d"), 1), {"imp": 3})
    level = planner.replace(level, {level.start: attrs.evolve(level.start, tags={"trap"})})
    doors = {door: attrs.evolve(door, kind="secret") for door in level.roads[-1].doors}
    stairs = {"stairs_down": level.rooms[-2].center}
    level = attrs.evolve(level, exit=level.rooms[-2], **stairs)
    expected_level = attrs.evolve(expected_level, exit=expected_level.rooms[-2], **stairs)
    save(planner.replace(level, doors), tmp_path / f"a.{suffix}", view="player")
    save(
        planner.replace(expected_level, {expected_level.rooms[-1]: None}),
        tmp_path / f"b.{suffix}",
        view="player",
    )
    assert (tmp_path / f"a.{suffix}").read_bytes() == (tmp_path / f"b.{suffix}").read_bytes()


def test_player_svg_source_does_not_mention_hidden_features(tmp_path):
    assert _render_text_elements(SAMPLE_LEVEL, tmp_path / "a.svg", view="player") == []
    source = (tmp_path / "a.svg").read_text()
    assert not any(word in source for word in ("secret", "key", "lock", "vault", "gold", "lava"))
    with pytest.raises(PlanError, match="view='player' is for images"):
        save(SAMPLE_LEVEL, tmp_path / "a.json", view="player")


def test_rooms_are_numbered_consecutively_and_listed_with_contents(tmp_path):
    kinds = "goblin", "ghoul", "gold", "goblin"
    spawns = tuple(Spawn(kind, (11 + index, 2)) for index, kind in enumerate(kinds))
    level = attrs.evolve(create_row_level(None, "crypt", None), spawns=spawns)
    texts = Counter(element.text for element in _render_text_elements(level, tmp_path / "a.svg"))
    assert texts.keys() >= {"1", "2 crypt", "3", "crypt", "2 goblin, ghoul, gold", "stairs down"}
    assert texts["go"] == 3
    assert texts["gh"] == 2
    assert texts["gl"] == 2


def test_room_label_does_not_overlap_marks(tmp_path):
    room = Template("A.B.C\n.D.E.\nFGHIJ", "a long name").at(1, 1)
    [label, *_] = (
        element
        for element in _render_text_elements(planner.connect([room]), tmp_path / "a.svg")
        if element.text == "1"
    )
    cell = int(label.get("x")) // 20, int(float(label.get("y"))) // 20
    assert cell in room.cells - {cell for _, cell in room.marks}
