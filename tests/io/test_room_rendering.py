"""Tiled must draw an exported room as it draws the room's file, in every orientation."""

import numpy as np
import pytest

import planner
from tests.tiled_files import (
    FLOOR,
    SLOT_SIDE,
    TILE_SIZE,
    format_object_layer,
    format_tile_layer,
    format_tileset,
    place_orientations,
    render_map,
    run_tiled_program,
    write_room,
)

HORIZONTAL, VERTICAL, DIAGONAL = 1 << 31, 1 << 30, 1 << 29
ALIGNMENTS = "topleft", "top", "center", "right", "bottomright"
PATCH_GIDS = {(4, 4): 20, (5, 4): 21, (5, 5): 22}
OVERLAPPING_TILES = format_tile_layer(
    "trees",
    {
        **{(4, 4): 101, (5, 4): 102 | HORIZONTAL, (4, 5): 103 | DIAGONAL, (5, 5): 30},
        **{(6, 6): 104 | DIAGONAL | VERTICAL, (6, 5): 31, (7, 6): 32, (3, 3): 33},
    },
)
TILE_OBJECTS = format_object_layer(
    "props",
    f'<object gid="101" x="40" y="48"/><object gid="{102 | HORIZONTAL}" x="36" y="40"/>'
    '<object gid="103" x="44" y="44" width="16" height="24" rotation="90"/>'
    f'<object gid="{104 | DIAGONAL}" x="30" y="50"/>',
)
IMAGE_XML = '<image source="picture.png" trans="ff00ff"/>'
ROOMS = {
    "tall tiles": format_tileset(8, 16) + FLOOR + OVERLAPPING_TILES,
    "wide tiles": format_tileset(24, 12) + FLOOR + OVERLAPPING_TILES,
    "small tiles": format_tileset(6, 6) + FLOOR + OVERLAPPING_TILES,
    "tile offset": format_tileset(8, 12, children='<tileoffset x="3" y="-2"/>')
    + FLOOR
    + OVERLAPPING_TILES
    + TILE_OBJECTS,
    "image collection": '<tileset firstgid="101" name="set" tilewidth="20" tileheight="10">'
    '<tile id="3"><image source="picture.png" width="4" height="4"/></tile></tileset>'
    + FLOOR
    + format_tile_layer("trees", {(4, 4): 104, (5, 5): 104 | DIAGONAL}),
    "margin": format_tileset(8, 8, 'margin="3" spacing="1"', "", 'width="48" height="48"')
    + FLOOR
    + format_tile_layer("rug", {(4, 4): 105, (5, 4): 106, (6, 4): 125}),
    "grown sheet": format_tileset(8, 8, 'tilecount="4" columns="2"', "", 'width="16" height="16"')
    + FLOOR
    + format_tile_layer("rug", {(4, 4): 103, (5, 4): 136}),
    "transparent color": format_tileset(8, 8, image_attributes='trans="ff00ff"')
    + FLOOR
    + format_tile_layer("rug", {(4, 4): 101}),
    "image layers": f'<imagelayer name="below" offsetx="13" offsety="20">{IMAGE_XML}</imagelayer>'
    + FLOOR
    + f'<imagelayer name="above" offsetx="40" offsety="35" opacity="0.5">{IMAGE_XML}</imagelayer>',
    "repeating image": f'<imagelayer name="sky" repeatx="1" repeaty="1">{IMAGE_XML}</imagelayer>'
    + FLOOR,
    "nested groups": FLOOR
    + '<group name="outer" offsetx="5" offsety="-2" opacity="0.5" tintcolor="#ff00ff">'
    '<group name="inner" offsety="9" opacity="0.5">'
    + format_tile_layer("rug", PATCH_GIDS, 'offsetx="1" tintcolor="#80ffff"')
    + format_object_layer("props", '<object gid="7" x="30" y="30"/>')
    + "</group></group>",
    "repeated names": FLOOR
    + format_tile_layer("rug", PATCH_GIDS, 'opacity="0.5"')
    + format_tile_layer("rug", {(4, 4): 25}, 'opacity="0.5"')
    + format_tile_layer("rug", {(5, 4): 26}),
    "roof above objects": FLOOR
    + format_object_layer("props", '<object gid="7" x="36" y="42"/>')
    + format_tile_layer("roof", PATCH_GIDS),
    "tile layer named terrain": FLOOR + format_tile_layer("Terrain", PATCH_GIDS),
    **{
        f"{alignment} alignment": format_tileset(8, 12, f'objectalignment="{alignment}"')
        + FLOOR
        + TILE_OBJECTS
        for alignment in ALIGNMENTS
    },
}


def _crop_transparent(pixels):
    rows, columns = pixels[..., 3].nonzero()
    return pixels[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]


def _assert_same_rendering(path, reference_path, directory):
    """Export all orientations of the room in `path`, and compare each with `reference_path`."""
    source = _crop_transparent(render_map(reference_path))
    level = place_orientations(path)
    for suffix in "tmx", "tmj":
        planner.save(level, output := directory / f"level.{suffix}")
        pixels = render_map(output, "tiles", "rooms", "doors", option="--hide-layer")
        for index, room in enumerate(level.rooms):
            slot = pixels[:, index * SLOT_SIDE * TILE_SIZE :][:, : SLOT_SIDE * TILE_SIZE]
            expected = np.rot90(source[:, :: -1 if room.mirrored else 1], -room.turns)
            assert np.array_equal(_crop_transparent(slot), expected), (suffix, index)


@pytest.mark.parametrize("name", ROOMS)
def test_export_matches_source(name, tmp_path):
    path = write_room(tmp_path, ROOMS[name])
    _assert_same_rendering(path, path, tmp_path)


def test_export_preserves_render_order(tmp_path):
    path = write_room(tmp_path, ROOMS["wide tiles"], 'renderorder="left-up"')
    _assert_same_rendering(path, path, tmp_path)


@pytest.mark.parametrize("name", ["transparent color", "image layers", "nested groups"])
def test_export_of_json_room_matches_source(name, tmp_path):
    path = write_room(tmp_path, ROOMS[name])
    run_tiled_program("tiled", "--export-map", "json", path, path.with_suffix(".json"))
    _assert_same_rendering(path.with_suffix(".json"), path, tmp_path)


def test_export_applies_object_templates(tmp_path):
    objects = (
        '<object id="1" template="../urn.tx" x="40" y="40"/>'
        '<object id="2" template="../urn.tx" x="30" y="50" width="16" height="16" rotation="0"/>'
        '<object id="3" template="../urn.tx" x="52" y="52" gid="9"/>'
    )
    path = write_room(tmp_path, FLOOR + format_object_layer("props", objects))
    (tmp_path / "rooms" / "extra.tsx").write_text(format_tileset(8, 16, 'objectalignment="top"'))
    (tmp_path / "urn.tx").write_text(
        '<template><tileset firstgid="1" source="rooms/extra.tsx"/>'
        '<object gid="2" width="8" height="16" rotation="90"/></template>'
    )
    path.write_text(
        path.read_text().replace("<layer", '<tileset firstgid="50" source="extra.tsx"/><layer')
    )
    # tmxrasterizer 1.8 does not load templates, but the editor does.
    detached_path = path.with_name("detached.tmx")
    run_tiled_program("tiled", "--detach-templates", "--export-map", "tmx", path, detached_path)
    _assert_same_rendering(path, detached_path, tmp_path)
