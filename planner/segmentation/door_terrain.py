"""Preserve the tile of a drawn door that could not become a built `Door`."""

from collections.abc import Iterable

from planner.geometry.masks import Mask
from planner.model import DoorKind, Road, Terrain, Tile
from planner.model.terrain import TERRAIN_BY_TILE, validate_terrain_names
from planner.model.tiles import Grid

_DOOR_TERRAINS = TERRAIN_BY_TILE[Tile.DOOR], TERRAIN_BY_TILE[Tile.SECRET_DOOR]


def add_door_terrain(
    terrain_masks: dict[Terrain, Mask], tiles: Grid, door_cells: Mask, roads: Iterable[Road]
) -> None:
    """Add to `terrain_masks` the `door_cells` not covered by it or by a built door of `roads`."""
    uncovered = door_cells.copy()
    for road in roads:
        for door in road.doors:
            if door.kind != DoorKind.OPEN:
                door.paint(uncovered, False)
    for cells in terrain_masks.values():
        uncovered &= ~cells
    for terrain in _DOOR_TERRAINS:
        if (cells := uncovered & (tiles == terrain.tile.value)).any():
            terrain_masks[terrain] = cells | terrain_masks.get(terrain, False)
    # The legend may have given one of these names to another tile.
    validate_terrain_names(terrain_masks)
