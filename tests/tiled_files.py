"""Write Tiled files for tests, and run Tiled's command-line programs."""

import json
import subprocess

import numpy as np
from PIL import Image

import planner
from planner.model.room import translate_room
from tests.support import require_program

TILE_SIZE = 8
ROOM_SIDE, SLOT_SIDE = 10, 20
CRYPT = """<?xml version="1.0" encoding="UTF-8"?>
<map version="1.8" orientation="orthogonal" width="7" height="6" tilewidth="8" tileheight="8">
 <tileset firstgid="1" source="../art/props.tsx"/>
 <layer id="1" name="Floor" width="7" height="6"><data encoding="csv">
0,0,0,0,0,0,0,
0,0,0,0,0,0,0,
0,0,1,2,3,4,0,
0,0,2147483650,536870915,1073741828,1,0,
0,0,2,2,0,0,0,
0,0,0,0,0,0,0</data></layer>
 <group id="2" name="looks"><layer id="3" name="walls" width="7" height="6"><data encoding="csv">
0,0,0,0,0,0,0,
0,4,4,4,4,4,4,
0,4,0,0,0,0,4,
0,4,0,0,0,0,4,
0,4,0,0,4,4,4,
0,4,4,4,4,0,0</data></layer></group>
 <objectgroup id="4" name="doors"><object id="1" x="24" y="8" width="8" height="8"/>
  <object id="2" x="52" y="28"><point/></object></objectgroup>
 <objectgroup id="5" name="marks">
  <object id="3" name="A" x="20" y="36"><point/></object></objectgroup>
 <objectgroup id="6" name="terrain">
  <object id="4" name="moss" x="32" y="16" width="16" height="8"/></objectgroup>
 <objectgroup id="7" name="props">
  <object id="5" name="urn &lt;&amp;" gid="3" x="17" y="31" width="16" height="8"/>
  <object id="6" name="rug" x="16" y="16" width="24" height="8"><properties>
   <property name="under" type="object" value="5"/><property name="cost" type="float" value="1.5"/>
  </properties><ellipse/></object>
  <object id="7" name="crack" x="16" y="16"><polyline points="0,0 24,4"/></object>
 </objectgroup>
</map>
"""


def write_crypt(directory):
    """Write a room to `directory`/rooms. Its tiles differ in each of the eight orientations."""
    for name in ("art", "rooms"):
        (directory / name).mkdir()
    pixels = np.random.default_rng(1).integers(0, 256, (TILE_SIZE, 4 * TILE_SIZE, 3), np.uint8)
    Image.fromarray(pixels).save(directory / "art" / "props.png")
    (directory / "art" / "props.tsx").write_text(
        '<tileset name="props" tilewidth="8" tileheight="8">'
        '<image source="props.png" width="32" height="8"/></tileset>'
    )
    (directory / "rooms" / "crypt.tmx").write_text(CRYPT)
    return directory / "rooms" / "crypt.tmx"


def format_tile_layer(name, gids, attributes=""):
    """Return a tile layer for `write_room`. `gids` maps cells to tile ids."""
    data = ",".join(str(gids.get((x, y), 0)) for y in range(ROOM_SIDE) for x in range(ROOM_SIDE))
    return (
        f'<layer name="{name}" width="{ROOM_SIDE}" height="{ROOM_SIDE}" {attributes}>'
        f'<data encoding="csv">{data}</data></layer>'
    )


def format_object_layer(name, objects, attributes=""):
    return f'<objectgroup name="{name}" {attributes}>{objects}</objectgroup>'


def format_tileset(width, height, attributes="", children="", image_attributes=""):
    """Return a tileset for `write_room` that splits the 48x48 "sheet.png", from gid 101."""
    return (
        f'<tileset firstgid="101" name="extra" tilewidth="{width}" tileheight="{height}" '
        f'{attributes}>{children}<image source="sheet.png" {image_attributes}/></tileset>'
    )


FLOOR_GIDS = {(x, y): 1 + x + y for x in range(3, 8) for y in range(3, 7)}
FLOOR = format_tile_layer("floor", FLOOR_GIDS)


def write_room(directory, body, attributes="", name="room"):
    """Write a map with `body` to `directory`/rooms. Its gids 1 to 36 are 8x8 tiles of noise."""
    (directory := directory / "rooms").mkdir(exist_ok=True)
    pixels = np.random.default_rng(1).integers(0, 255, (48, 48, 3), np.uint8)
    pixels[::3, ::5] = 255, 0, 255
    Image.fromarray(pixels).save(directory / "sheet.png")
    Image.fromarray(pixels[:10, :20]).save(directory / "picture.png")
    (directory / "base.tsx").write_text(
        '<tileset name="base" tilewidth="8" tileheight="8" tilecount="36" columns="6">'
        '<image source="sheet.png" width="48" height="48"/></tileset>'
    )
    (path := directory / f"{name}.tmx").write_text(
        f'<map version="1.8" orientation="orthogonal" width="{ROOM_SIDE}" height="{ROOM_SIDE}" '
        f'tilewidth="8" tileheight="8" {attributes}><tileset firstgid="1" source="base.tsx"/>'
        f"{body}</map>"
    )
    return path


def place_orientations(path, indices=range(8)):
    """Return a level with the variants `indices` of the room in `path`, `SLOT_SIDE` cells apart."""
    variants = planner.Template.read(path, rotate=True, mirror=True).variants
    rooms = [
        translate_room(variants[index], SLOT_SIDE * slot + 8, 8)
        for slot, index in enumerate(indices)
    ]
    return planner.connect(rooms, width=SLOT_SIDE * len(rooms), height=SLOT_SIDE, seed=1)


def export_json(level, directory):
    planner.save(level, directory / "level.tmj")
    return json.loads((directory / "level.tmj").read_bytes())


def write_wang_set(path, set_type, patterns, extra_xml=""):
    """Write a tileset with the colours Stone and Sand, and a tile for each of `patterns`."""
    tiles = "".join(
        f'<wangtile tileid="{index}" wangid="{",".join(map(str, pattern))}"/>'
        for index, pattern in enumerate(patterns)
    )
    Image.new("RGB", (TILE_SIZE * len(patterns), TILE_SIZE)).save(path.with_suffix(".png"))
    path.write_text(
        f'<tileset name="sand" tilewidth="8" tileheight="8" tilecount="{len(patterns)}" '
        f'columns="{len(patterns)}"><image source="{path.stem}.png" '
        f'width="{TILE_SIZE * len(patterns)}" height="8"/>{extra_xml}<wangsets><wangset name="w" '
        f'type="{set_type}" tile="-1"><wangcolor name="Stone" color="#000000" tile="-1" '
        f'probability="1"/><wangcolor name="Sand" color="#ffffff" tile="-1" probability="1"/>'
        f"{tiles}</wangset></wangsets></tileset>"
    )
    return path


def run_tiled_program(name, *arguments):
    env = {"QT_QPA_PLATFORM": "offscreen", "LANG": "C.UTF-8", "HOME": str(arguments[-1].parent)}
    subprocess.run(
        [require_program(name), *arguments], check=True, timeout=60, env=env, capture_output=True
    )


def render_map(path, *layers, option="--show-layer"):
    """Return the RGBA pixels of the map in `path`, passing `option` for each of `layers`."""
    layer_options = [argument for layer in layers for argument in (option, layer)]
    image_path = path.with_suffix(".drawn.png")
    run_tiled_program("tmxrasterizer", "--no-smoothing", *layer_options, path, image_path)
    with Image.open(image_path) as image:
        return np.asarray(image.convert("RGBA"))
