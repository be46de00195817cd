"""Reconstruct rooms and doors from the rectangles of a map with no embedded save, as in 0.2.0."""

import attrs
import numpy as np

from planner.files.tiled.records import Map
from planner.geometry import masks
from planner.geometry.cells import collect_adjacent_cells, normalize_cells, split_components
from planner.geometry.masks import Mask
from planner.io.tiled.map_objects import read_door_cells
from planner.model import Box, Cell, CellSet, Direction, Door, DoorKind, Level, Room, Terrain, Tile
from planner.model.door import DOOR_KIND_BY_TILE, create_door
from planner.model.room import create_room_from_mask
from planner.model.terrain import WATER
from planner.model.tiles import Grid, is_door, is_walkable


def reconstruct_level(tiled: Map, tiles: Grid, terrain: dict[Terrain, Mask]) -> Level | None:
    """Return a level with no roads and unpaired doors, or None if no room has floor.

    The caller pairs the doors with an edit that includes their cells and the remaining tiles.
    """
    door_components = _list_door_components(tiled, tiles)
    floor = is_walkable(tiles) & ~is_door(tiles) & (tiles != Tile.ROAD.value)
    # A door or a road inside a template is terrain on its floor.
    walkable_terrain = {
        kind: mask & (tiles == kind.tile.value)
        for kind, mask in terrain.items()
        if is_walkable(kind.tile)
    }
    for mask in walkable_terrain.values():
        floor |= mask
    for cells, _, _ in door_components:
        for x, y in cells:
            floor[y, x] = False
    boxes = [tiled.compute_cell_box(map_object) for map_object in tiled.list_objects("rooms")]
    rooms = _find_rooms(boxes, floor, tiles, terrain)
    if not rooms:
        return None
    level = Level(
        width=tiled.width,
        height=tiled.height,
        seed=0,
        rooms=tuple(rooms),
        roads=(),
        start=rooms[0],
        exit=rooms[0],
        stairs_up=rooms[0].center,
        stairs_down=rooms[0].center,
    )
    doors = []
    for cells, direction, kind in door_components:
        dx, dy = direction.delta
        inward_owners = (level.at((x - dx, y - dy)) for x, y in cells)
        room = next((owner for owner in inward_owners if isinstance(owner, Room)), rooms[0])
        doors.append(create_door(room, direction, cells, kind))
    room_floor = np.zeros_like(floor)
    for room in rooms:
        room.paint(room_floor, True)
    patches = {
        kind: CellSet.from_mask(mask & room_floor) for kind, mask in walkable_terrain.items()
    }
    return attrs.evolve(level, unpaired_doors=tuple[Door, ...](doors), terrain=patches)


def _list_door_components(
    tiled: Map, tiles: Grid
) -> list[tuple[tuple[Cell, ...], Direction, DoorKind]]:
    """Return the cells, direction and kind of each connected component of each door object.

    A cell counts only if it still has a matching tile, and belongs to the first such object.
    """
    components, assigned_cells = [], set[Cell]()
    for map_object in tiled.list_objects("doors"):
        direction = Direction.__members__.get(
            map_object.get_property_text("direction").upper(), Direction.NORTH
        )
        cells_by_kind: dict[DoorKind, set[Cell]] = {}
        for x, y in read_door_cells(map_object, tiled) - assigned_cells:
            tile = Tile(tiles.item(y, x))
            if is_door(tile) or (
                map_object.get_property_text("kind") == "open" and tile in (Tile.FLOOR, Tile.ROAD)
            ):
                kind = DOOR_KIND_BY_TILE.get(tile, DoorKind.OPEN)
                cells_by_kind.setdefault(kind, set()).add((x, y))
        for kind, cells in sorted(cells_by_kind.items()):
            assigned_cells |= cells
            components += [
                (normalize_cells(component), direction, kind)
                for component in split_components(cells)
            ]
    return components


def _find_rooms(
    boxes: list[Box], floor: Mask, tiles: Grid, terrain: dict[Terrain, Mask]
) -> list[Room]:
    """Return a room for each of `boxes`: its component of `floor` with the largest bounding box.

    Each room and its adjacent cells are cleared from `floor`, so that rooms do not touch.
    """
    from scipy.ndimage import binary_fill_holes, find_objects

    water = tiles == Tile.WATER.value
    for mask in terrain.values():
        water &= ~mask
    rooms: dict[int, Room] = {}
    # Small rooms first, since the box of a large one may contain them.
    for index in sorted(range(len(boxes)), key=lambda index: boxes[index].area):
        box = boxes[index]
        x, y = max(box.left, 0), max(box.top, 0)
        if not (available := box.get_view(floor)).any():
            continue
        labels, _ = masks.label_components(available)
        box_areas = [(ys.stop - ys.start) * (xs.stop - xs.start) for ys, xs in find_objects(labels)]
        cells = CellSet.from_mask(labels == np.argmax(box_areas) + 1, x, y)
        for neighbor_x, neighbor_y in collect_adjacent_cells(cells):
            Box.from_cell((neighbor_x, neighbor_y)).get_view(floor).fill(False)
        cells.paint(floor, False)
        enclosed_water = CellSet.from_mask(
            binary_fill_holes(cells.array) & cells.box.get_view(water), cells.x, cells.y
        )
        room = create_room_from_mask(cells.array, cells.x, cells.y)
        rooms[index] = attrs.evolve(
            room, patches=((WATER, enclosed_water),) if enclosed_water else ()
        )
    return [rooms[index] for index in sorted(rooms)]
