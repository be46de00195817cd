"""Sample the spawns whose rule constrains their cell: `solid`, `by_wall` or `in_roads`."""

from collections import Counter
from collections.abc import Iterator
from random import Random

from planner.geometry.cells import get_adjacent_cells
from planner.model import Cell, Level, Road, Room, Spawn, Tile
from planner.model.room import CORRIDOR_TAG
from planner.passes.rules import Rule, create_capacity_error, list_allowed_rooms
from planner.passes.spawn_sampling import distribute_spawns
from planner.rng import shuffle_copy
from planner.rooms.clearance import Clearance, find_door_entries
from planner.rooms.free_cells import FreeCellIndex


def has_cell_constraints(rule: Rule) -> bool:
    """Return whether `rule` needs more than any free cell of an allowed room."""
    return rule.solid or rule.by_wall or rule.in_roads


def sample_constrained_spawns(level: Level, kind: str, rule: Rule, rng: Random) -> list[Spawn]:
    """Return `rule.count` spawns of `kind`. A lower count gives a prefix of the same list."""
    clearance = Clearance(
        lambda cell: level.at(cell) is not None,
        level.road_width,
        {level.stairs_up, level.stairs_down, *(key.cell for key in level.keys)},
        {spawn.cell for spawn in level.spawns if spawn.solid},
    )
    entry_cells = find_door_entries(level.all_doors if rule.solid else (), level.road_width)
    cells_by_owner = _list_candidate_cells(level, rule)
    spawn_counts = Counter(level.at(spawn.cell) for spawn in level.spawns if spawn.kind == kind)

    def iterate_valid_cells(owner: Room | Road) -> Iterator[Cell]:
        for cell in shuffle_copy(rng, cells_by_owner[owner]):
            if rule.per_room is not None and spawn_counts[owner] >= rule.per_room:
                return
            if not rule.solid or (
                cell not in entry_cells and clearance.allows_solid(cell, owner.cells)
            ):
                yield cell

    cell_counts = {owner: len(cells) for owner, cells in cells_by_owner.items() if cells}
    cell_iterators = {owner: iterate_valid_cells(owner) for owner in cell_counts}

    def allocate_spawn(owner: Room | Road) -> Spawn | None:
        cell = next(cell_iterators[owner], None) if owner in cell_iterators else None
        if cell is None:
            cell_iterators.pop(owner, None)
            return None
        spawn_counts[owner] += 1
        if rule.solid:
            clearance.solids.add(cell)
        return Spawn(kind, cell, solid=rule.solid)

    spawns = distribute_spawns(
        level,
        rule,
        cell_counts,
        rng,
        is_available=cell_iterators.__contains__,
        allocate=allocate_spawn,
    )
    if len(spawns) < rule.count:
        raise create_capacity_error(kind, rule, len(spawns), level)
    return spawns


def _list_candidate_cells(level: Level, rule: Rule) -> dict[Room | Road, list[Cell]]:
    """Return the free cells that `rule` allows, by the room or road that owns them."""
    rooms = list_allowed_rooms(rule, level)
    cells_by_owner: dict[Room | Road, list[Cell]]
    if rule.in_roads:
        occupied = {spawn.cell for spawn in level.spawns} | {key.cell for key in level.keys}
        roads = level.list_roads(door for room in rooms for door in level.doors_of(room))
        cells_by_owner = {
            road: [cell for cell in road.cells if cell not in occupied] for road in roads
        }
        occupied |= {level.stairs_up, level.stairs_down}
        for room in rooms:
            if CORRIDOR_TAG in room.tags:
                cells_by_owner[room] = [cell for cell in room.cells if cell not in occupied]
    else:
        free_cells = FreeCellIndex(level)
        cells_by_owner = {room: free_cells.list_cells(room) for room in rooms}
    if rule.by_wall:
        return {
            owner: [cell for cell in cells if _is_adjacent_to_wall(cell, level)]
            for owner, cells in cells_by_owner.items()
        }
    return cells_by_owner


def _is_adjacent_to_wall(cell: Cell, level: Level) -> bool:
    return any(
        0 <= x < level.width and 0 <= y < level.height and level.grid.item(y, x) == Tile.WALL
        for x, y in get_adjacent_cells(cell)
    )
