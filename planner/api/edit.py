"""`edit`: change tiles, and update the graph to match."""

from collections.abc import Mapping

from planner.editing.rebuilding import apply_changes
from planner.errors import PlanError
from planner.model import Cell, Level, Terrain, Tile
from planner.model.terrain import WATER, get_tile, validate_terrain_names
from planner.model.tiles import convert_to_tile, is_walkable
from planner.validation import format_value, validate_cell, validate_instance


def edit(level: Level, changes: Mapping[Cell, Tile | Terrain]) -> Level:
    """Return a copy of `level` with each cell of `changes` dug, filled or given a door or stairs.

    A breach makes an edge, and a collapse removes one or splits a room. Every other cell keeps its
    tile, except that floor and road may swap. Doors, locks and drops keep their other cells, rooms
    never merge, and objects keep their ids. The result keeps promises 1, 3 and 8.

    >>> from planner import from_tiles
    >>> level = from_tiles(["...#...", "...#...", "...#..."])
    >>> len(level.roads), len(edit(level, {(3, 1): Tile.FLOOR}).roads)
    (0, 1)
    """
    validated = validate_changes(validate_instance("level", level, Level), changes)
    return apply_changes(level, validated, find_stairs(level, validated)) if validated else level


def validate_changes(level: Level, changes: object) -> dict[Cell, Tile | Terrain]:
    """Return `changes` with cells on the map as keys, and with water as its terrain."""
    if not isinstance(changes, Mapping):
        raise PlanError(
            f"changes must be a dict such as {{(3, 4): Tile.WALL}}, not {format_value(changes)}"
        )
    validated: dict[Cell, Tile | Terrain] = {}
    for key, value in changes.items():
        x, y = cell = validate_cell("each key of changes", key)
        if not (0 <= x < level.width and 0 <= y < level.height):
            raise PlanError(
                f"cell {format_value(cell)} is off the map: use one from (0, 0) to "
                f"{level.width - 1, level.height - 1}"
            )
        if not isinstance(value, (Tile, Terrain)) and not isinstance(
            value := convert_to_tile(value), Tile
        ):
            raise PlanError(
                f"cell {cell} needs a Tile or a Terrain, such as Tile.WALL, not "
                f"{format_value(value)}"
            )
        validated[cell] = WATER if value is Tile.WATER else value
    if terrains := [
        value for value in dict.fromkeys(validated.values()) if isinstance(value, Terrain)
    ]:
        validate_terrain_names([*(terrain for terrain, _ in level.list_patches()), *terrains])
    return validated


def find_stairs(level: Level, changes: Mapping[Cell, Tile | Terrain]) -> tuple[Cell, Cell]:
    """Return the stairs' cells after `changes`. Raise PlanError if they or a key are buried."""
    stair_cells = []
    for stairs, old in ((Tile.STAIRS_UP, level.stairs_up), (Tile.STAIRS_DOWN, level.stairs_down)):
        cells = [cell for cell, value in changes.items() if value is stairs] or [old]
        if len(cells) > 1:
            raise PlanError(f"changes has {stairs.name} at {cells[0]} and at {cells[1]}: keep one")
        stair_cells.append(cells[0])
    contents = [("the stairs up", stair_cells[0]), ("the stairs down", stair_cells[1])]
    contents += [
        (f"the key {format_value(key.name)}", key.cell) for key in level.keys if key.cell in changes
    ]
    for index, (description, cell) in enumerate(contents):
        tile = get_tile(changes.get(cell, Tile.FLOOR))
        if not is_walkable(tile) or cell in stair_cells[:index]:
            raise PlanError(
                f"cell {cell} holds {description}, so it cannot be {tile.name}: leave it out"
            )
    return stair_cells[0], stair_cells[1]
