"""Remove from a level what players must not see. The results are valid only for rendering."""

from collections.abc import Iterable

import attrs
import numpy as np

from planner.geometry import masks
from planner.geometry.masks import Mask
from planner.model import CellSet, Door, Level, Road, Room, Tile, replace
from planner.model.room import CORRIDOR_TAG, replace_room_floor
from planner.model.terrain import Patch, merge_patches
from planner.model.tiles import is_walkable
from planner.queries.hidden_cells import find_hidden_cells


def create_player_view(level: Level) -> Level:
    """Return `level` without its notes, its secret doors and the areas that only they lead to.

    If the stairs down are hidden, `stairs_down` equals `stairs_up`, which is drawn over it.
    """
    hidden = find_hidden_cells(level)
    if not hidden.any():
        return remove_notes(level)
    removed: dict[Road | Door, None] = {}
    for door in level.unpaired_doors:
        if hidden[door.cell[::-1]]:
            removed[door] = None
    for road in level.roads:
        cells = [cell for door in road.doors for cell in door.cells]
        if any(hidden.item(y, x) for x, y in cells):
            removed[road] = None
            for part in (road, *road.doors):
                part.paint(hidden, True)
    level = replace(level, removed)
    if hidden[level.stairs_down[::-1]]:
        level = attrs.evolve(level, exit=level.start, stairs_down=level.stairs_up)
    view = _close_lakes(_erase_cells(level, hidden), hidden)
    return _erase_cells(view, _find_hidden_terrain(view, hidden))


def remove_notes(level: Level) -> Level:
    """Return `level` without names, tags, marks, locks, keys and spawns."""
    return _erase_cells(level, np.zeros(level.grid.shape, bool))


def _find_hidden_terrain(level: Level, hidden: Mask) -> Mask:
    """Return the solid terrain that borders on `hidden` cells and on no visible walkable one."""
    solid = np.zeros_like(hidden)
    for terrain, cells in level.list_patches():
        if not is_walkable(terrain.tile):
            cells.paint(solid, True)
    visible = masks.select_components(solid, masks.dilate_3x3(level.walkable))
    return masks.select_components(solid, masks.dilate_3x3(hidden)) & ~visible


def _close_lakes(view: Level, hidden: Mask) -> Level:
    """Flood the `hidden` bridges and islands of each lake, whose outlines would show as wall."""
    # Wider than a bridge with the posts of its doors.
    side = view.road_width + 4
    candidates = masks.dilate_3x3(hidden) & ~masks.mark_adjacent_cells(view.grid == Tile.DOOR.value)
    candidates &= view.grid == Tile.WALL.value
    bridges = []
    for terrain, cells in merge_patches(view.patches):
        if terrain.tile is Tile.WATER:
            closed = ~masks.open_square(~masks.pad_array(cells.array, side), side)[
                side:-side, side:-side
            ]
            bridges.append(
                (
                    terrain,
                    CellSet.from_mask(closed & cells.box.get_view(candidates), cells.x, cells.y),
                )
            )
    return attrs.evolve(view, terrain=[*view.patches, *bridges])


def _erase_cells(level: Level, erased: Mask) -> Level:
    """Return `level` without its notes, and with wall on the `erased` cells."""
    level = attrs.evolve(level, locks=(), keys=(), spawns=())
    patches = _erase_patches(level.patches, erased)
    rooms: dict[Room, Room | None] = {}
    for room in level.rooms:
        patches += _erase_patches(room.patches, erased)
        floor = CellSet.from_mask(room.floor & ~room.box.get_view(erased), room.x, room.y)
        stripped = attrs.evolve(
            room, name=None, tags=room.tags & {CORRIDOR_TAG}, marks=(), patches=()
        )
        rooms[room] = replace_room_floor(stripped, floor) if floor else None
    return attrs.evolve(replace(level, rooms), terrain=patches)


def _erase_patches(patches: Iterable[Patch], erased: Mask) -> list[Patch]:
    return [
        (terrain, CellSet.from_mask(cells.array & ~cells.box.get_view(erased), cells.x, cells.y))
        for terrain, cells in patches
    ]
