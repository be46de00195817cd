"""Auto-tiling of exported maps from Wang sets."""

import itertools
import json
import subprocess
from pathlib import Path

import numpy as np
import pytest
import pytiled_parser
from PIL import Image

import planner
from planner import PlanError, Tile, Tileset
from planner.io.tiled.tileset import DEFAULT_TILESET_FILES
from tests import art
from tests.support import (
    PROJECT_ROOT,
    SPECIAL_CHARACTER_NAMES,
    create_row_level,
    read_directory_files,
    require_program,
    skip_missing_dependency,
)
from tests.tiled_files import render_map, write_wang_set

LEVEL = planner.generate(50, 30, layout="accretion", seed=1)
STONE, SAND = 1, 2
COLOR_COMBINATIONS = list(itertools.product((STONE, SAND), repeat=4))
CORNER_PATTERNS = [
    [color for corner in combination for color in (0, corner)] for combination in COLOR_COMBINATIONS
]
EDGE_PATTERNS = [
    [color for edge in combination for color in (edge, 0)] for combination in COLOR_COMBINATIONS
]


def _list_blob_patterns(foreground, background):
    """Return the 47 patterns in which a corner is `foreground` only if both its edges are."""
    return [
        pattern
        for pattern in itertools.product((foreground, background), repeat=8)
        if all(
            pattern[index] == background
            or pattern[index - 1] == foreground == pattern[(index + 1) % 8]
            for index in (1, 3, 5, 7)
        )
    ]


def _export_patterns(level, path, patterns, **color_options):
    """Save `level` with the tileset in `path`, and return the patterns as [y, x, position]."""
    tileset = Tileset(path, **{"wall": "Stone", "floor": "sand", **color_options})
    planner.save(level, path.with_name("a.tmx"), tileset=tileset)
    art_layer, tile_layer, *_ = pytiled_parser.parse_map(path.with_name("a.tmx")).layers
    assert art_layer.name == "art"
    assert tile_layer.name == "tiles"
    assert tile_layer.visible is False
    cell_patterns = []
    for gid in np.ravel(art_layer.data).tolist():
        # Arrange the pattern as 3x3, and apply the flips in Tiled's order: diagonal first.
        pattern = [[0] * 8, *patterns][gid & 0xFFFFFFF]
        square = np.array([0, *pattern])[[[8, 1, 2], [7, 0, 3], [6, 5, 4]]]
        square = square.T if gid & 1 << 29 else square
        square = square[:: -1 if gid & 1 << 30 else 1, :: -1 if gid & 1 << 31 else 1]
        cell_patterns.append(square.ravel()[[1, 2, 5, 8, 7, 6, 3, 0]])
    return np.reshape(cell_patterns, (*level.grid.shape, 8))


def _assert_seams_match(tiles):
    assert np.array_equal(tiles[:, :-1, [1, 2, 3]], tiles[:, 1:, [7, 6, 5]])
    assert np.array_equal(tiles[:-1, :, [3, 4, 5]], tiles[1:, :, [1, 0, 7]])


def test_corner_set_maps_cells_to_tile_corners(tmp_path):
    path = write_wang_set(tmp_path / "s.tsx", "corner", CORNER_PATTERNS)
    original_files = read_directory_files(tmp_path)
    tiles = _export_patterns(LEVEL, path, CORNER_PATTERNS)
    _assert_seams_match(tiles)
    assert np.array_equal(tiles[..., 3] == SAND, LEVEL.walkable)
    assert pytiled_parser.parse_map(tmp_path / "a.tmx").layers[0].offset == (-4, -4)
    assert original_files.items() <= read_directory_files(tmp_path).items()
    assert str(planner.load(tmp_path / "a.tmx")) == str(LEVEL)


@pytest.mark.parametrize(
    ("set_type", "patterns", "foreground"),
    [
        ("edge", EDGE_PATTERNS, SAND),
        ("mixed", _list_blob_patterns(SAND, STONE), SAND),
        ("mixed", _list_blob_patterns(STONE, SAND), STONE),
    ],
)
def test_edge_and_mixed_sets_map_cells_to_tiles(set_type, patterns, foreground, tmp_path):
    tiles = _export_patterns(
        LEVEL, write_wang_set(tmp_path / "s.tsx", set_type, patterns), patterns
    )
    _assert_seams_match(tiles)
    cells = LEVEL.walkable == (foreground == SAND)
    assert np.array_equal(tiles[:, :-1, 2] == foreground, cells[:, :-1] & cells[:, 1:])


def test_wall_only_set_leaves_floor_empty(tmp_path):
    patterns = [pattern for pattern in _list_blob_patterns(STONE, 0) if any(pattern)]
    tiles = _export_patterns(
        LEVEL, write_wang_set(tmp_path / "s.tsx", "mixed", patterns), patterns, floor=None
    )
    _assert_seams_match(tiles)
    assert not tiles[LEVEL.walkable].any()


def test_missing_pattern_raises_unless_transformations_provide_it(tmp_path):
    partial_patterns = [CORNER_PATTERNS[index] for index in (0, 1, 3, 5, 7, 15)]
    path = write_wang_set(tmp_path / "s.tsx", "corner", partial_patterns)
    with pytest.raises(
        PlanError, match=r"s.tsx.*no tile with top right 'S\w+', bottom right .* cell \("
    ):
        _export_patterns(LEVEL, path, partial_patterns)
    assert not (tmp_path / "a.tiles.png").exists()
    write_wang_set(
        path,
        "corner",
        partial_patterns,
        '<transformations hflip="1" vflip="1" rotate="1" preferuntransformed="1"/>',
    )
    tiles = _export_patterns(LEVEL, path, partial_patterns)
    _assert_seams_match(tiles)
    assert np.array_equal(tiles[..., 3] == SAND, LEVEL.walkable)


def test_equivalent_tiles_are_sampled_by_probability_and_seed(tmp_path):
    probabilities_xml = '<tile id="16" probability="0.25"/><tile id="17" probability="0"/>'
    path = write_wang_set(
        tmp_path / "s.tsx",
        "corner",
        [*CORNER_PATTERNS, CORNER_PATTERNS[0], CORNER_PATTERNS[0]],
        probabilities_xml,
    )

    def export_gids(seed):
        level = planner.connect([planner.Room.rect(1, 1, 3, 3)], width=90, height=90, seed=seed)
        planner.save(level, tmp_path / "a.tmj", tileset=Tileset(path, wall="Stone", floor="Sand"))
        return json.loads((tmp_path / "a.tmj").read_text())["layers"][0]["data"]

    assert export_gids(1) == export_gids(1) != export_gids(2)
    assert export_gids(1).count(17) / 8100 == pytest.approx(0.2, abs=0.02)
    assert export_gids(1).count(18) == 0


@pytest.mark.parametrize(
    ("create_tileset", "message"),
    [
        (lambda path: Tileset(path, wall="Brick", floor="Sand"), r"'w' has \['Stone', 'Sand'\]"),
        (lambda path: Tileset(path, wall="Stone", floor="Sand", wang_set="x"), "named 'x'"),
        (lambda path: Tileset(path, wall="Sand", floor="Sand"), "must be different colours"),
        (lambda path: Tileset(path.with_name("no.tsx"), wall="a", floor="b"), "cannot read"),
        (lambda path: str(path), "tileset must be a Tileset"),
    ],
)
def test_invalid_tileset_raises_plan_error(create_tileset, message, tmp_path):
    path = write_wang_set(tmp_path / "s.tsx", "corner", CORNER_PATTERNS)
    with pytest.raises(PlanError, match=message):
        planner.save(LEVEL, tmp_path / "a.tmx", tileset=create_tileset(path))


@pytest.mark.parametrize("suffix", ["tmx", "tmj"])
def test_default_tileset_rendering_aligns_with_cells(suffix, tmp_path):
    level = planner.add_lakes(LEVEL, 0.1)
    planner.save(level, tmp_path / f"a.{suffix}", tileset=Tileset.default())
    # The image starts half a cell before the map.
    red, _, blue, _ = np.moveaxis(
        render_map(tmp_path / f"a.{suffix}", "art")[16::16, 16::16].astype(int), 2, 0
    )
    grid = level.grid[:-1, :-1]
    assert np.array_equal((red > 90)[:29, :49] & (red > blue)[:29, :49], level.walkable[:-1, :-1])
    assert np.array_equal((blue > 2 * red)[:29, :49], grid == Tile.WATER)


def test_default_tileset_is_up_to_date_and_edited_copy_is_preserved(tmp_path):
    text, expected_image = art.build_tileset_files()
    assert DEFAULT_TILESET_FILES[0].read_text() == text.decode()
    with Image.open(DEFAULT_TILESET_FILES[1]) as bundled_image:
        assert np.array_equal(bundled_image, expected_image)
    (tmp_path / DEFAULT_TILESET_FILES[1].name).write_bytes(b"edited")
    planner.save(LEVEL, tmp_path / "a.tmx", tileset=Tileset.default())
    assert (tmp_path / DEFAULT_TILESET_FILES[1].name).read_bytes() == b"edited"


def test_phaser_parses_tmj(tmp_path):
    if not (PROJECT_ROOT / "tests" / "node_modules" / "phaser").exists():
        skip_missing_dependency("Phaser (npm install --prefix tests)")
    level = create_row_level(*SPECIAL_CHARACTER_NAMES)
    planner.save(level, tmp_path / "a.tmj", tileset=Tileset.default())
    command = [require_program("node"), Path(__file__).with_name("phaser.cjs"), tmp_path / "a.tmj"]
    result = subprocess.run(command, capture_output=True, check=True, timeout=60)
    parsed = json.loads(result.stdout)
    assert result.stderr == b""
    assert parsed["tilesets"] == [["dungeon", 1, 90], ["planner", 91, 8]]
    art_layer, tile_layer, _ = parsed["layers"]
    assert art_layer["x"] == -8
    assert tile_layer["visible"] is False
    assert tile_layer["ids"] == (level.grid + 91).tolist()
    assert tuple(parsed["objects"]["rooms"]) == SPECIAL_CHARACTER_NAMES
