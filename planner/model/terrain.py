"""Terrain types, and patches of cells that have one."""

from collections.abc import Collection, Iterable, Mapping

import attrs
import numpy as np

from planner.errors import PlanError
from planner.geometry.cells import NO_CELLS, Cell, CellSet
from planner.model.frozen_mapping import FrozenMapping
from planner.model.tiles import Tile, convert_to_tile
from planner.validation import format_value, validate_instance


def _validate_terrain_tile(value: object) -> Tile:
    tile = convert_to_tile(value)
    if not isinstance(tile, Tile) or tile in (Tile.STAIRS_UP, Tile.STAIRS_DOWN):
        raise PlanError(
            f"tile must be a Tile other than stairs, such as Tile.WATER, not {format_value(value)}"
        )
    return tile


@attrs.frozen
class Terrain:
    """A user-defined type of ground, such as lava or grass."""

    #: Its key in `level.terrain`.
    name: str = attrs.field(validator=lambda _, __, name: validate_instance("name", name, str))
    #: Its value in `level.grid`, which determines whether it is walkable and transparent.
    tile: Tile = attrs.field(default=Tile.FLOOR, converter=_validate_terrain_tile)


WATER = Terrain("water", Tile.WATER)
#: The terrain that represents a tile that no object produces, such as a door inside a room.
TERRAIN_BY_TILE = {
    Tile.WATER: WATER,
    Tile.DOOR: Terrain("door", Tile.DOOR),
    Tile.SECRET_DOOR: Terrain("secret door", Tile.SECRET_DOOR),
    Tile.ROAD: Terrain("road", Tile.ROAD),
}

#: A terrain and a set of cells that have it.
type Patch = tuple[Terrain, CellSet]
type Patches = Mapping[Terrain, Iterable[Cell]] | Iterable[tuple[Terrain, Iterable[Cell]]]


def get_tile(value: Tile | Terrain) -> Tile:
    """Return `value`, or its tile if it is a terrain."""
    return value.tile if isinstance(value, Terrain) else value


def normalize_patches(patches: Patches) -> tuple[Patch, ...]:
    """Validate a `terrain` argument, and return its non-empty patches sorted by terrain name."""
    if not patches:
        return ()
    if not isinstance(patches, (Mapping, tuple, list)):
        raise PlanError(
            f"terrain must be a dict from Terrain to cells, not {format_value(patches)}"
        )
    pairs = patches.items() if isinstance(patches, Mapping) else patches
    validated = [
        (validate_instance("each key of terrain", terrain, Terrain), CellSet.from_cells(cells))
        for terrain, cells in pairs
    ]
    non_empty = ((terrain, cells) for terrain, cells in validated if cells)
    return tuple(sorted(non_empty, key=lambda patch: patch[0].name))


def validate_terrain_names(terrains: Iterable[Terrain]) -> None:
    """Raise PlanError if two of `terrains`, or one and WATER, share a name but not a tile."""
    terrain_by_name = {WATER.name: WATER}
    for terrain in terrains:
        if (first := terrain_by_name.setdefault(terrain.name, terrain)) != terrain:
            raise PlanError(
                f"the terrain {format_value(terrain.name)} has two tiles, {first.tile.name} and "
                f"{terrain.tile.name}: use another name for one"
            )


def subtract_cells_from_patches(patches: Iterable[Patch], removed: Collection[Cell]) -> list[Patch]:
    """Return `patches` without the cells in `removed`, omitting patches that become empty."""
    remaining = []
    for terrain, cells in patches:
        if indices := [(y - cells.y, x - cells.x) for x, y in removed if (x, y) in cells]:
            mask = cells.array.copy()
            mask[*zip(*indices)] = False
            cells = CellSet.from_mask(mask, cells.x, cells.y)
        if cells is not NO_CELLS:
            remaining.append((terrain, cells))
    return remaining


def merge_patches(patches: Iterable[Patch]) -> list[Patch]:
    """Return one patch per terrain, with the union of that terrain's cells in `patches`."""
    groups: dict[Terrain, list[CellSet]] = {}
    for terrain, cells in patches:
        groups.setdefault(terrain, []).append(cells)
    return [
        (terrain, cell_sets[0] if len(cell_sets) == 1 else _merge_cell_sets(cell_sets))
        for terrain, cell_sets in groups.items()
    ]


def group_cells_by_terrain_name(patches: Iterable[Patch]) -> Mapping[str, CellSet]:
    """Return a read-only mapping from terrain name to its cells in `patches`, sorted by name."""
    groups: dict[str, list[CellSet]] = {}
    for terrain, cells in patches:
        groups.setdefault(terrain.name, []).append(cells)
    return FrozenMapping({name: _merge_cell_sets(groups[name]) for name in sorted(groups)})


def _merge_cell_sets(cell_sets: list[CellSet]) -> CellSet:
    box = cell_sets[0].box
    for cells in cell_sets:
        box = box.union(cells.box)
    mask = np.zeros((box.height, box.width), bool)
    for cells in cell_sets:
        attrs.evolve(cells, x=cells.x - box.left, y=cells.y - box.top).paint(mask, True)
    return CellSet.from_mask(mask, box.left, box.top)
