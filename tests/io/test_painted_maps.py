"""Load exported Tiled maps after simulated edits."""

import base64
import gzip
import re
import zlib
from collections import Counter
from compression import zstd
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import planner
from planner import PlanError, Role, Template, Tile, load, save
from planner.io import parse_level
from tests.graph_oracle import assert_graph_matches_tiles
from tests.sample_level import SAMPLE_LEVEL
from tests.support import (
    DATA_DIRECTORY,
    SPECIAL_CHARACTER_NAMES,
    add_all_features,
    create_row_level,
    find_niche_cells,
)
from tests.tiled_files import run_tiled_program

SHOP = Template("#+#\n.a.\n...\n#+#", name="shop", required=True)
FORGE = Template(
    "xx+xx\nx...x\nxx+xx\nx...x\nxxxxx", required=True, name="forge", legend={"x": Tile.WALL}
)
LEVELS = {
    "inner door": planner.generate(40, 24, templates=[FORGE], seed=2),
    "sample": SAMPLE_LEVEL,
    "all features": planner.populate(add_all_features(planner.generate(seed=1)), {"rat": 9}),
    "roles": planner.generate(seed=2, templates=[SHOP], roles={"boss": Role(at="exit")}),
    "caves": planner.generate(seed=3, layout="caves", water=0.3),
    "tunnels": planner.generate(seed=3, layout="caves", doors=1),
    "wide caves": planner.generate(seed=3, layout="caves", road_width=2),
    "maze": planner.generate(seed=3, road_style="maze"),
    "wide": planner.generate(seed="x", road_width=3, shapes=["l", "pillared"]),
    "tuples": planner.from_graph(nx.grid_2d_graph(2, 3), seed=1),
    "special characters": create_row_level(*SPECIAL_CHARACTER_NAMES, 7, "7"),
}


def _summarize_level(level):
    """Return the parts of `level` that a round trip must preserve, in comparable form."""

    def summarize_room(room):
        letter_marks = [mark for mark in room.marks if mark[0] != "+"]
        return room.box, room.mask, room.name, room.tags, room.template, room.role, *letter_marks

    return {
        "grid": level.grid.tolist(),
        "road_width": level.road_width,
        "rooms": set(map(summarize_room, level.rooms)),
        "edges": Counter(
            (summarize_room(source), summarize_room(target), len(edge["roads"]))
            for source, target, edge in level.digraph.edges.data()
        ),
        "locks": [
            (lock.name, lock.key, lock.required, {door.cells for door in lock.doors})
            for lock in level.locks
        ],
        "keys": set(level.keys),
        "spawns": level.spawns,
        "terrain": dict(level.terrain),
        "seed": level.seed,
    }


class TiledMapEditor:
    """Saves `level` as a .tmx file in `directory`, and simulates edits to it in Tiled."""

    def __init__(self, level, directory):
        self.path = directory / "a.tmx"
        save(level, self.path)
        self.root = ElementTree.parse(self.path).getroot()
        self.gids = level.grid.astype("<u4") + 1

    def paint_cells(self, cells, tile):
        for x, y in cells:
            self.gids[y, x] = tile + 1
        return self

    def add_object(self, layer, xml):
        self.root.find(f"objectgroup[@name='{layer}']").append(ElementTree.fromstring(xml))
        return self

    def load_level(self):
        if (data := self.root.find("layer/data")).get("encoding") == "csv":
            data.text = ",".join(map(str, self.gids.ravel()))
        self.path.write_bytes(ElementTree.tostring(self.root))
        return load(self.path)


@pytest.mark.parametrize("name", LEVELS)
def test_unmodified_map_loads_as_equivalent_level(name, tmp_path):
    save(LEVELS[name], tmp_path / "a.tmx")
    level = load(tmp_path / "a.tmx")
    assert _summarize_level(level) == _summarize_level(LEVELS[name])
    assert planner.check(level) == ()


@pytest.mark.parametrize("format", ["tmx", "json"])
def test_map_resaved_by_tiled_loads_as_equivalent_level(format, tmp_path):
    save(SAMPLE_LEVEL, tmp_path / "a.tmx")
    resaved_path = tmp_path / f"b.{format.replace('json', 'tmj')}"
    run_tiled_program("tiled", "--export-map", format, tmp_path / "a.tmx", resaved_path)
    assert _summarize_level(load(resaved_path)) == _summarize_level(SAMPLE_LEVEL)


def test_version_1_map_keeps_tiles_and_room_names():
    level = load(DATA_DIRECTORY / "version-1.tmx")
    saved = load(DATA_DIRECTORY / "version-1.json").floors[0]
    assert str(level) == str(saved)
    assert {room.name for room in level.rooms} >= {
        str(room.name) for room in saved.rooms if room.name
    }


@pytest.mark.parametrize(
    ("compression", "compress"),
    [("", bytes), ("zlib", zlib.compress), ("gzip", gzip.compress), ("zstd", zstd.compress)],
)
def test_compressed_layers_and_flipped_tiles_are_read(compression, compress, tmp_path):
    editor = TiledMapEditor(SAMPLE_LEVEL, tmp_path)
    data = editor.root.find("layer/data")
    data.attrib = {"encoding": "base64", "compression": compression}
    data.text = f"\n {base64.b64encode(compress((editor.gids | 0xA0000000).tobytes())).decode()}\n"
    assert _summarize_level(editor.load_level()) == _summarize_level(SAMPLE_LEVEL)
    data.text = base64.b64encode(compress(bytes(10**6))).decode()
    with pytest.raises(PlanError, match="more tiles than a map of 26x17"):
        editor.load_level()


def test_wide_opening_adds_road_and_preserves_room_names(tmp_path):
    level = (
        TiledMapEditor(SAMPLE_LEVEL, tmp_path)
        .paint_cells([(13, y) for y in (4, 5, 6)], Tile.FLOOR)
        .load_level()
    )
    assert len(level.graph.edges[level.room("hall"), level.room("vault")]["roads"]) == 2
    assert [lock.name for lock in level.locks] == [lock.name for lock in SAMPLE_LEVEL.locks]
    assert level.keys == SAMPLE_LEVEL.keys
    assert level.spawns == SAMPLE_LEVEL.spawns


@pytest.mark.parametrize("seed", range(1, 5))
def test_painted_niche_preserves_locks_and_drops_on_open_doors(seed, tmp_path):
    level = planner.generate(60, 34, seed=seed, loops=1, layout="accretion")
    level = planner.add_locks(planner.add_drops(level, 1), 2)
    for cell in find_niche_cells(level):
        painted = TiledMapEditor(level, tmp_path).paint_cells([cell], Tile.FLOOR).load_level()
        assert len(painted.locks) == 2
        assert sum(road.one_way for road in painted.roads) == 1
        assert {fault.promise for fault in planner.check(painted)} <= {4}


def test_enlarged_or_split_room_keeps_name_and_tags(tmp_path):
    editor = TiledMapEditor(SAMPLE_LEVEL, tmp_path).paint_cells(
        [(x, 7) for x in range(20, 25)], Tile.FLOOR
    )
    level = editor.paint_cells([(15, y) for y in range(1, 7)], Tile.WALL).load_level()
    assert level.room("boss").height == 7
    assert level.room("vault").x == 16
    assert len(level.tagged("gold")) == 2


def _load_without_buried_keys(editor, level):
    """Assert that the map is refused if it buries a key. Delete those keys, and load it."""
    is_solid = np.isin(editor.gids - 1, [Tile.WALL, Tile.WATER])
    buried_names = {key.name for key in level.keys if is_solid[key.cell[::-1]]}
    if buried_names:
        with pytest.raises(PlanError, match=r"the key .* is not a walkable cell"):
            editor.load_level()
        layer = editor.root.find("objectgroup[@name='keys']")
        layer[:] = [key for key in layer if key.get("name") not in buried_names]
    return editor.load_level()


def test_contents_of_cells_painted_as_wall_are_removed(tmp_path):
    wall_cells = [(19, 2), (2, 2), SAMPLE_LEVEL.spawns[0].cell, *SAMPLE_LEVEL.room("pit").cells]
    editor = TiledMapEditor(SAMPLE_LEVEL, tmp_path).paint_cells(wall_cells, Tile.WALL)
    level = _load_without_buried_keys(editor, SAMPLE_LEVEL)
    assert [lock.name for lock in level.locks] == ["small"]
    assert SAMPLE_LEVEL.spawns[0] not in level.spawns
    assert (2, 2) not in level.terrain["grass"]
    assert "pit" not in {room.name for room in level.rooms}


def test_added_and_renamed_objects_are_applied(tmp_path):
    editor = TiledMapEditor(SAMPLE_LEVEL, tmp_path).add_object(
        "spawns", '<object name="imp" x="330.5" y="20"><point/></object>'
    )
    editor.add_object(
        "spawns", '<object name="orc" gid="2" x="336" y="32" width="16" height="16"/>'
    )
    editor.root.find(".//object[@name='hall']").set("name", "nave")
    level = editor.load_level()
    assert [(spawn.kind, spawn.cell) for spawn in level.spawns[-2:]] == [
        ("imp", (20, 1)),
        ("orc", (21, 1)),
    ]
    assert level.room("nave").cells == SAMPLE_LEVEL.room("hall").cells


def test_only_planner_tiles_on_visible_layers_are_applied(tmp_path):
    editor = TiledMapEditor(SAMPLE_LEVEL, tmp_path)
    gids = np.zeros(SAMPLE_LEVEL.grid.shape, int)
    gids[5, 13], gids[2, 6] = Tile.FLOOR + 1, 100
    layer = (
        f'<layer name="x"><data encoding="csv">{",".join(map(str, gids.ravel()))}</data></layer>'
    )
    editor.root.append(ElementTree.fromstring('<tileset firstgid="99" source="art.tsx"/>'))
    editor.root.append(group := ElementTree.fromstring(f"<group>{layer}</group>"))
    assert len(editor.load_level().roads) == len(SAMPLE_LEVEL.roads) + 1
    group.set("visible", "0")
    assert len(editor.load_level().roads) == len(SAMPLE_LEVEL.roads)


@pytest.mark.parametrize(
    ("modify_map", "message"),
    [
        (
            lambda editor: editor.paint_cells([(3, 4)], 50),
            r"tile at \(3, 4\) that is not in the tileset",
        ),
        (
            lambda editor: editor.paint_cells([(3, 4)], Tile.STAIRS_UP),
            r"at \(1, 1\) and at \(3, 4\).*keep one$",
        ),
        (lambda editor: editor.root.set("infinite", "1"), "infinite"),
        (lambda editor: editor.root.set("orientation", "isometric"), "make it orthogonal"),
        (lambda editor: editor.root.set("width", "99999999"), "width"),
        (
            lambda editor: editor.root.find("layer").set("name", "ground"),
            "no tile layer named 'tiles'",
        ),
        (
            lambda editor: editor.root.find(".//object[@name='hall']").set("name", "pit"),
            "rename all but",
        ),
        (
            lambda editor: editor.add_object("keys", '<object name="k" x="20" y="20"/>'),
            r"both at \(1, 1\)",
        ),
    ],
)
def test_ambiguous_or_unsupported_map_raises_plan_error(modify_map, message, tmp_path):
    modify_map(editor := TiledMapEditor(SAMPLE_LEVEL, tmp_path))
    with pytest.raises(PlanError, match=message):
        editor.load_level()


@given(
    st.sampled_from(["sample", "all features", "caves"]),
    st.lists(
        st.tuples(
            *[st.integers(0, 79)] * 2,
            *[st.integers(1, 7)] * 2,
            st.sampled_from([0, 1, 1, 2, 3, 6, 7]),
        )
    ),
)
def test_graph_matches_tiles_after_arbitrary_painting(tmp_path_factory, name, rectangles):
    level = LEVELS[name]
    editor = TiledMapEditor(level, tmp_path_factory.mktemp("map"))
    for x, y, width, height, tile in rectangles:
        editor.gids[y % level.height :, x % level.width :][:height, :width] = tile + 1
    for cell in level.stairs_up, level.stairs_down:
        editor.paint_cells([cell], level.grid[cell[::-1]])
    painted = _load_without_buried_keys(editor, level)
    assert_graph_matches_tiles(painted, ~np.isin(editor.gids - 1, [Tile.WALL, Tile.WATER]))
    save(painted, editor.path.with_suffix(".json"))
    assert load(editor.path.with_suffix(".json")) == painted


@given(
    st.integers(0),
    st.sampled_from(["", "-1", "0", "x", "1e30", "nan", "9" * 30, "true", "water", "999"]),
)
def test_corrupted_map_loads_or_raises_plan_error(tmp_path_factory, span_index, value):
    save(SAMPLE_LEVEL, path := tmp_path_factory.mktemp("map") / "a.tmx")
    text = path.read_text()
    spans = [match.span() for match in re.finditer(r'(?<==")[^"]*|(?<=,)\d+', text)]
    start, end = spans[span_index % len(spans)]
    try:
        level = parse_level((text[:start] + value + text[end:]).encode(), ".tmx", None)
    except PlanError:
        return
    assert_graph_matches_tiles(level, level.walkable)


def test_text_map_accepts_bom_crlf_and_trailing_whitespace(tmp_path):
    level = planner.generate(seed=1)
    text = f"{level}\n\n".replace("#", "x").replace("\n", " \r\n")
    (tmp_path / "A.TXT").write_bytes(text.encode("utf-8-sig"))
    assert str(load(tmp_path / "A.TXT", {"x": Tile.WALL})) == str(level)
    with pytest.raises(PlanError, match=r"A.TXT.*'x' at \(0, 0\)"):
        load(tmp_path / "A.TXT")
