"""Build a level from a parsed tile map."""

from collections.abc import Mapping, Sequence

import attrs
import networkx as nx
import numpy as np

from planner.errors import PlanError, create_legend_error
from planner.geometry import masks
from planner.geometry.masks import Labels, Mask
from planner.model import Cell, CellSet, Level, Road, Room, Tile
from planner.model.road import infer_road_width
from planner.model.terrain import WATER
from planner.model.tiles import GLYPHS, is_door, is_walkable
from planner.rng import Seed
from planner.rooms.stair_rooms import choose_stair_room
from planner.segmentation.chambers import find_chambers
from planner.segmentation.door_terrain import add_door_terrain
from planner.segmentation.objects import extract_roads, extract_rooms
from planner.segmentation.partition import segment_floor
from planner.segmentation.pillars import find_pillars_and_ponds
from planner.segmentation.tile_maps import ParsedTileMap
from planner.segmentation.wide_junctions import find_wide_junctions

# The map cell at index [0, 0] of an array with a one-cell border.
_ORIGIN = -1, -1


def build_level_from_tiles(
    tile_map: ParsedTileMap, seed: Seed, *, road_width: int | None = None
) -> Level:
    """Return a level with the same walkable cells as `tile_map`.

    Corridors up to `road_width` wide are roads. If it is None, that limit is 1, and the level's
    `road_width` follows its doors.
    """
    height, width = tile_map.tiles.shape
    tiles = masks.pad_array(tile_map.tiles, 1)
    walkable = is_walkable(tiles)
    if (walkable_count := np.count_nonzero(walkable)) < 2:
        raise PlanError(
            f"the map has {walkable_count} walkable cells, but its stairs need two: add floor"
        )
    stairs_up = find_stair_cell(tile_map, Tile.STAIRS_UP)
    stairs_down = find_stair_cell(tile_map, Tile.STAIRS_DOWN)
    max_road_width = road_width or 1
    chambers = find_chambers(tiles, max_road_width)
    anchors = np.zeros(tiles.shape, bool)
    for x, y in filter(None, (stairs_up, stairs_down)):
        anchors[y + 1, x + 1] = True
    door_mask = is_door(tiles)
    wide_junctions = find_wide_junctions(walkable, chambers, anchors, door_mask, max_road_width)
    segmentation = segment_floor(tiles, chambers, anchors, door_mask, wide_junctions)
    wide_cells = masks.open_square(walkable | (tiles == Tile.WATER.value), 2)
    if (segmentation.chambers & ~masks.select_components(segmentation.chambers, wide_cells)).any():
        # A small pillared room has no 2x2 square of floor, but it is not a corridor.
        pillars = find_pillars_and_ponds(tiles, walkable, max_road_width)
        wide_cells |= masks.open_square(walkable | pillars, 2)
    rooms = extract_rooms(segmentation, segmentation.chambers & wide_cells, _ORIGIN)
    room_labels = segmentation.room_labels[1:-1, 1:-1]
    terrain_masks, water = dict(tile_map.terrain), tile_map.tiles == Tile.WATER.value
    for terrain, cells in terrain_masks.items():
        water &= ~cells | (terrain == WATER)
    if water.any():
        pond_labels = _label_ponds(water, room_labels)
        rooms = {label: _attach_pond(room, label, pond_labels) for label, room in rooms.items()}
        terrain_masks[WATER] = water & (pond_labels >= 0)
    roads = extract_roads(segmentation, tiles, door_mask, rooms, _ORIGIN)
    if (door_tiles := is_door(tile_map.tiles)).any():
        add_door_terrain(
            terrain_masks, tile_map.tiles, door_tiles & ~segmentation.absorbed[1:-1, 1:-1], roads
        )
    stairs_up, stairs_down = _choose_stair_cells(stairs_up, stairs_down, rooms, roads, room_labels)
    start_room, exit_room = (rooms[room_labels.item(y, x)] for x, y in (stairs_up, stairs_down))
    patches = {terrain: CellSet.from_mask(cells) for terrain, cells in terrain_masks.items()}
    return Level(
        width=width,
        height=height,
        seed=seed,
        rooms=tuple(rooms.values()),
        roads=tuple(roads),
        start=start_room,
        exit=exit_room,
        stairs_up=stairs_up,
        stairs_down=stairs_down,
        terrain=patches,
        road_width=road_width or infer_road_width(roads),
    )


def find_stair_cell(tile_map: ParsedTileMap, stairs: Tile) -> Cell | None:
    """Return the cell that has the tile `stairs`, if any. Raise PlanError if several do."""
    flat_indices = np.flatnonzero(tile_map.tiles == stairs.value)[:2].tolist()
    cells = [divmod(index, tile_map.tiles.shape[1])[::-1] for index in flat_indices]
    if len(cells) > 1:
        message = (
            f"the map has {stairs.name.lower().replace('_', ' ')} at {cells[0]} and at {cells[1]}, "
            "which is ambiguous: use a separate map for each floor, or keep one"
        )
        if tile_map.is_text:
            raise create_legend_error(f"{message}, or use ", GLYPHS[stairs], "FLOOR")
        raise PlanError(message)
    return cells[0] if cells else None


def _label_ponds(water: Mask, room_labels: Labels) -> Labels:
    """Label each water component enclosed by floor with a room north of it, and the rest 0."""
    water_labels, component_count = masks.label_components(water)
    owners = np.zeros(component_count + 1, np.int32)
    np.maximum.at(owners, water_labels[1:][water[1:]], room_labels[:-1][water[1:]])
    is_unenclosed = masks.count_neighbors_4(water | (room_labels > 0)) < 4
    owners[water_labels[is_unenclosed]] = owners[0] = 0
    pond_labels: Labels = owners[water_labels]
    return pond_labels


def _attach_pond(room: Room, label: int, pond_labels: Labels) -> Room:
    """Return `room` with its pond as terrain, and set those cells of `pond_labels` to -1."""
    if room.is_rect or not (pond := room.box.get_view(pond_labels) == label).any():
        return room
    room.box.get_view(pond_labels)[pond] = -1
    return attrs.evolve(room, patches=((WATER, CellSet.from_mask(pond, room.x, room.y)),))


def _choose_stair_cells(
    stairs_up: Cell | None,
    stairs_down: Cell | None,
    rooms: Mapping[int, Room],
    roads: Sequence[Road],
    room_labels: Labels,
) -> tuple[Cell, Cell]:
    """Return the cells of the stairs up and down, choosing any that is None.

    A chosen cell is many roads from the other stairs, in the same connected component. If both are
    None, that is the component with the most floor.
    """
    if stairs_up and stairs_down:
        return stairs_up, stairs_down
    graph: nx.Graph[Room] = nx.empty_graph(rooms.values())
    graph.add_edges_from(road.rooms for road in roads)

    def find_distant_cell(source: Cell) -> Cell:
        x, y = source
        source_room = rooms[room_labels.item(y, x)]
        distances = nx.single_source_shortest_path_length(graph, source_room)
        other_rooms: list[Room] = list(distances)[1:]
        if other_rooms:
            return choose_stair_room(other_rooms, lambda room: room).center
        target_room = source_room
        if len(source_room.cells) <= 1:
            target_room = next(room for room in rooms.values() if room != source_room)
        return max(target_room.cells, key=lambda cell: abs(cell[0] - x) + abs(cell[1] - y))

    if stairs_down:
        return find_distant_cell(stairs_down), stairs_down
    if not stairs_up:
        largest_component = max(
            nx.connected_components(graph),
            key=lambda component: sum(room.mask.count(1) for room in component),
        )
        first_room = next(room for room in graph if room in largest_component)
        stairs_up = find_distant_cell(first_room.center)
    return stairs_up, find_distant_cell(stairs_up)
