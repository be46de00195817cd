"""The manual's diagrams: the pipeline stages and a room graph."""

import networkx as nx
from PIL import Image, ImageDraw

import planner
from planner import Tile
from planner.io.render.sprites import PALETTE
from planner.routing.pairing import pair_rooms

SCALE = 9


def draw_stages(output_directory):
    """Write one image per pipeline stage to `output_directory`."""
    generated_rooms = planner.generate(56, 26, rooms=7, seed=2).rooms
    rooms = [*generated_rooms, planner.Template("....+\n....\n....").at(59, 2)]
    level = planner.connect(rooms, width=64, height=26, seed=1)
    assert level.pruned == (rooms[-1],)
    pairs = [(rooms[pair.first], rooms[pair.second]) for pair in pair_rooms(rooms)]
    roads_and_doors = [*level.roads, *level.doors]
    _draw_objects(output_directory / "stage-place.png", level, rooms)
    _draw_objects(output_directory / "stage-pair.png", level, rooms, pairs)
    _draw_objects(output_directory / "stage-build.png", level, [*rooms, *roads_and_doors])
    _draw_objects(
        output_directory / "stage-prune.png",
        level,
        [*level.rooms, *roads_and_doors],
        level.graph.edges,
    )
    planner.save(level, output_directory / "stage-rasterise.png", scale=SCALE)


def _draw_objects(path, level, objects, edges=()):
    """Draw `objects` at the size of `level`, and a line for each room pair in `edges`."""
    image = Image.new("RGB", (level.width * SCALE, level.height * SCALE), "#f6f3ec")
    draw = ImageDraw.Draw(image)
    tile_by_type = {planner.Room: Tile.ROAD, planner.Road: Tile.WATER, planner.Door: Tile.DOOR}
    for obj in objects:
        color = tuple(PALETTE[tile_by_type[type(obj)]].tolist())
        for x, y in obj.cells:
            draw.rectangle((x * SCALE, y * SCALE, (x + 1) * SCALE - 1, (y + 1) * SCALE - 1), color)
    for edge in edges:
        endpoints = [
            tuple(coordinate * SCALE + SCALE // 2 for coordinate in room.center) for room in edge
        ]
        draw.line(endpoints, "#c82c34", 2)
        for endpoint in endpoints:
            draw.circle(endpoint, 4, "#c82c34")
    image.save(path)


def draw_graph(graph, path):
    """Write a node-link diagram of `graph` to `path`."""
    image = Image.new("RGB", (900, 900), "white")
    draw = ImageDraw.Draw(image)
    layout = nx.kamada_kawai_layout(graph)
    positions = {node: tuple(450 + 370 * position) for node, position in layout.items()}
    for a, b in graph.edges:
        draw.line((positions[a], positions[b]), "#1c1a19", 4)
    for node, position in positions.items():
        draw.circle(position, 62, "#e4d9bc", "#1c1a19", 4)
        draw.text(position, node, "#1c1a19", anchor="mm", font_size=28)
    image.resize((450, 450), Image.Resampling.LANCZOS).save(path)
