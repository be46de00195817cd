"""Make the doors of a road secret. A secret door is a built door, so a wide gap is narrowed."""

import attrs

from planner.model import Cell, Direction, Door, DoorKind, Level, Road, Tile
from planner.model.room import CORRIDOR_TAG


def create_secret_doors(level: Level, road: Road) -> dict[Door, Door]:
    """Return a secret replacement for each door of `road` that allows one, except at junctions."""
    first, second = road.doors
    if first.cells != second.cells:
        return {
            door: secret_door
            for door in road.doors
            if CORRIDOR_TAG not in door.room.tags
            and (secret_door := _create_secret_door(level, door, road))
        }
    if all(CORRIDOR_TAG in room.tags for room in road.rooms):
        return {}
    if not (secret_door := _create_secret_door(level, first, road)):
        return {}
    opposite = attrs.evolve(secret_door, room=second.room, direction=secret_door.direction.opposite)
    return {first: secret_door, second: opposite}


def _create_secret_door(level: Level, door: Door, road: Road) -> Door | None:
    """Return a secret door on all of `door` or on `road_width` of its cells. None if none fits."""
    if door.kind != DoorKind.OPEN:
        return attrs.evolve(door, kind=DoorKind.SECRET)
    gap_cells = set(door.cells)
    if any(spawn.cell in gap_cells for spawn in level.spawns) or any(
        cell in patch_cells for _, patch_cells in level.patches for cell in gap_cells
    ):
        return None
    other_door = road.doors[door == road.doors[0]]
    shares_cells = other_door.cells == door.cells
    outer_cells = other_door.room.cells if shares_cells else set(road.cells or other_door.cells)
    candidates = [] if door.shape else [door]
    # In a gap two cells long, the other door would keep its original width.
    can_narrow = road.shape or shares_cells
    narrow_doors = (
        Door(door.room, direction, cell, level.road_width)
        for cell in door.cells
        for direction in Direction
    )
    candidates += [
        narrow_door
        for narrow_door in narrow_doors
        if can_narrow
        and gap_cells.issuperset(narrow_door.cells)
        and _has_clearance(level, narrow_door, gap_cells)
    ]
    for candidate in candidates:
        dx, dy = candidate.direction.delta
        (first_x, first_y), (last_x, last_y) = candidate.cells[0], candidate.cells[-1]
        flanks = (first_x - abs(dy), first_y - abs(dx)), (last_x + abs(dy), last_y + abs(dx))
        if all(
            (x - dx, y - dy) in door.room.cells and (x + dx, y + dy) in outer_cells
            for x, y in candidate.cells
        ) and all(cell in gap_cells or _is_wall(level, *cell) for cell in flanks):
            return attrs.evolve(candidate, kind=DoorKind.SECRET)
    return None


def _has_clearance(level: Level, door: Door, gap_cells: set[Cell]) -> bool:
    """Return whether a body as wide as `door` fits on each side of it, outside `gap_cells`."""
    solid_cells = {spawn.cell for spawn in level.spawns if spawn.solid}
    return all(
        level.at(cell) and cell not in gap_cells and cell not in solid_cells
        for offset in range(-door.width, door.width + 1)
        for cell in (door.box(offset).list_cells() if offset else ())
    )


def _is_wall(level: Level, x: int, y: int) -> bool:
    return (
        not (0 <= x < level.width and 0 <= y < level.height) or level.grid.item(y, x) == Tile.WALL
    )
