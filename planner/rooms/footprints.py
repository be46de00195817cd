"""Handle solid terrain that extends beyond the floor of a room, such as a moat.

A room's *footprint* is the room with that terrain counted as floor. Layouts position footprints,
so that nothing overlaps the terrain.
"""

import attrs
import numpy as np

from planner.geometry import masks
from planner.geometry.masks import Mask
from planner.model import Box, Cell, CellSet, Room, Tile
from planner.model.room import replace_room_floor
from planner.model.tiles import is_walkable


def has_exposed_terrain(room: Room) -> bool:
    """Return whether `room` has solid terrain that its floor does not enclose."""
    for terrain, cells in room.patches:
        if not is_walkable(terrain.tile):
            padded_box = attrs.evolve(cells, x=cells.x - room.x, y=cells.y - room.y).box.expand(1)
            if not Box(0, 0, room.width, room.height).contains(padded_box):
                return True
            patch_mask = masks.pad_array(cells.array, 1)
            if (
                masks.dilate_3x3(patch_mask) & (padded_box.get_view(room.floor) == patch_mask)
            ).any():
                return True
    return False


def expand_to_footprint(room: Room) -> Room:
    """Return `room` with its solid terrain as floor, if any of that needs a surrounding wall."""
    if not has_exposed_terrain(room):
        return room
    box, floor, solid, wall_terrain = _rasterize_room(room)
    # Wall terrain adjacent to the floor coincides with the room's own wall.
    solid &= ~(wall_terrain & masks.dilate_3x3(floor))
    if not (masks.dilate_3x3(solid) & ~(solid | floor)).any():
        return room
    return replace_room_floor(room, CellSet.from_mask(floor | solid, box.left, box.top))


def strip_footprint(room: Room) -> Room:
    """Return `room` with no floor under its solid terrain, undoing `expand_to_footprint`."""
    if not room.patches:
        return room
    box, floor, solid, _ = _rasterize_room(room)
    if not (floor & solid).any():
        return room
    return replace_room_floor(room, CellSet.from_mask(floor & ~solid, box.left, box.top))


def find_solid_terrain_cells(room: Room) -> set[Cell]:
    """Return the terrain cells of `room` that are not walkable."""
    return {
        cell for terrain, cells in room.patches if not is_walkable(terrain.tile) for cell in cells
    }


def _rasterize_room(room: Room) -> tuple[Box, Mask, Mask, Mask]:
    """Return a padded box around `room`, and masks of floor, solid terrain and wall terrain."""
    box = room.box
    for _, cells in room.patches:
        box = box.union(cells.box)
    box = box.expand(1)
    floor, solid, wall_terrain = np.zeros((3, box.height, box.width), bool)

    def paint_layer(cells: CellSet, layer: Mask) -> None:
        attrs.evolve(cells, x=cells.x - box.left, y=cells.y - box.top).paint(layer, True)

    paint_layer(room.cells, floor)
    for terrain, cells in room.patches:
        if not is_walkable(terrain.tile):
            paint_layer(cells, solid)
        if terrain.tile is Tile.WALL:
            paint_layer(cells, wall_terrain)
    return box, floor, solid, wall_terrain
