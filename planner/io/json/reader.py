"""Read a JSON save. Error messages locate values by JSON path, such as `$.rooms[3].x`."""

import itertools
from collections import Counter
from collections.abc import Sequence
from typing import Any

import msgspec
import numpy as np

from planner.checks import find_essential_faults
from planner.errors import PlanError
from planner.files.json_parsing import parse_json
from planner.geometry import masks
from planner.io.json import records
from planner.io.json.migrations import migrate_level
from planner.io.json.names import decode_name
from planner.io.json.property_records import decode_properties
from planner.io.json.setting_records import decode_settings
from planner.model import (
    DOOR_MARK,
    Cell,
    CellSet,
    Direction,
    Door,
    Dungeon,
    Key,
    Level,
    Lock,
    Road,
    Room,
    Spawn,
    Terrain,
    Tile,
)
from planner.model.dungeon import get_floors
from planner.model.edited_cells import EditedCells
from planner.model.object_ids import IdTable, ObjectLists
from planner.model.road import infer_road_width
from planner.model.room import RoomSource
from planner.model.terrain import WATER, Patch
from planner.model.text import render_text
from planner.model.tiles import ORIGINAL_TILE_COUNT
from planner.validation import format_value, validate_map_size

# Tables for `bytes.translate` that map one glyph to 1 and all others to 0.
_FLOOR_TABLE = bytes(byte == ord(".") for byte in range(256))
_WATER_TABLE = bytes(byte == ord("~") for byte in range(256))


def from_json(data: bytes) -> Level | Dungeon:
    """Return the level or dungeon in `data`. Raise PlanError if it breaks promise 1 or 3."""
    return decode_save(parse_json(data))


def decode_save(fields: object, has_tiles: bool = True) -> Level | Dungeon:
    """Decode and validate the parsed `fields` of a save.

    If `has_tiles` is false, only the dimensions of the saved tiles are checked.
    """
    if not isinstance(fields, dict) or fields.pop("format", None) != records.FORMAT:
        raise PlanError(f'$.format is not "{records.FORMAT}": this is not a saved level')
    version = fields.pop("version", None)
    if type(version) is int and version > records.VERSION:
        raise PlanError(
            f"$.version is {format_value(version)}, from a newer release: the maximum is "
            f"{records.VERSION}, so upgrade dungeon-planner"
        )
    if type(version) is not int or version < 1:
        raise PlanError(f"$.version must be an integer of 1 or more, not {format_value(version)}")
    saved = decode_fields(fields, version)
    for index, level in enumerate(get_floors(saved)):
        json_path = f"$.floors[{index}]" if isinstance(saved, Dungeon) else "$"
        if faults := find_essential_faults(level):
            raise PlanError(f"the level at {json_path} breaks {faults[0]}")
        if has_tiles:
            _validate_tiles(fields.get("floors", [fields])[index]["tiles"], level, json_path)
    return saved


def decode_fields(fields: dict[str, Any], version: int = records.VERSION) -> Level | Dungeon:
    """Build the level or dungeon that `fields` describes, without checking the promises."""
    try:
        if "floors" not in fields:
            return migrate_level(
                _decode_level(msgspec.convert(fields, records.LevelRecord), "$"), version
            )
        dungeon = msgspec.convert(fields, records.DungeonRecord)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise PlanError(repr(str(error))[1:-1]) from None
    floors = (
        _decode_level(floor, f"$.floors[{index}]") for index, floor in enumerate(dungeon.floors)
    )
    return Dungeon((migrate_level(floor, version) for floor in floors), dungeon.aligned)


def _decode_level(record: records.LevelRecord, json_path: str) -> Level:
    # Validating the tiles first keeps the memory used below proportional to the file size.
    width, height = size = validate_map_size(record.width, record.height, min_side=1)
    _validate_rows(record.tiles, width, height, f"{json_path}.tiles")
    if record.legend != records.LEGEND[: max(len(record.legend), ORIGINAL_TILE_COUNT)]:
        raise PlanError(f"{json_path}.legend is not the legend of this format")
    rooms = [
        _decode_room(room, size, f"{json_path}.rooms[{i}]") for i, room in enumerate(record.rooms)
    ]
    pruned = [
        _decode_room(room, size, f"{json_path}.pruned[{i}]") for i, room in enumerate(record.pruned)
    ]
    for name, count in Counter(room.name for room in rooms + pruned).items():
        if name is not None and count > 1:
            raise PlanError(f"{json_path}.rooms: {count} rooms are named {format_value(name)}")
    doors = [
        Door(
            _resolve_index(rooms, door.room, f"{json_path}.doors[{index}].room"),
            Direction[door.direction.upper()],
            (door.x, door.y),
            door.width,
            door.kind,
            shape=_decode_cells(door.cells),
            drop=door.drop or None,
            branch=door.branch,
        )
        for index, door in enumerate(record.doors)
    ]
    roads = _decode_roads(record, doors, json_path)
    unpaired_doors = tuple(
        _resolve_index(doors, i, f"{json_path}.unpaired_doors") for i in record.unpaired_doors
    )
    lists = ObjectLists(tuple(rooms), roads, unpaired_doors)
    return Level(
        width=width,
        height=height,
        seed=decode_name(record.seed, record.seed_type, f"{json_path}.seed"),
        rooms=tuple(lists.rooms),
        roads=roads,
        start=_resolve_index(rooms, record.start, f"{json_path}.start"),
        exit=_resolve_index(rooms, record.exit, f"{json_path}.exit"),
        stairs_up=(record.stairs_up.x, record.stairs_up.y),
        stairs_down=(record.stairs_down.x, record.stairs_down.y),
        pruned=tuple(pruned),
        locks=tuple(
            _decode_lock(lock, doors, f"{json_path}.locks[{index}]")
            for index, lock in enumerate(record.locks)
        ),
        spawns=tuple(
            Spawn(spawn.kind, (spawn.x, spawn.y), solid=spawn.solid) for spawn in record.spawns
        ),
        keys=tuple(Key(key.name, (key.x, key.y), key.spent) for key in record.keys),
        terrain=_decode_patches(record.terrain, json_path),
        outline=_decode_outline(record, json_path) if record.outline else None,
        road_width=record.road_width or infer_road_width(roads),
        unpaired_doors=unpaired_doors,
        settings=decode_settings(record.settings, json_path),
        edited_cells=EditedCells(
            frozenset(_decode_cells(record.dug_cells)),
            frozenset(_decode_cells(record.reassigned_cells)),
            frozenset(_decode_cells(record.carved_cells)),
            frozenset(frozenset(_decode_cells(door.cells)) for door in record.filled_doors),
        ),
        id_table=_decode_ids(record, lists, json_path),
    )


def _decode_lock(record: records.LockRecord, doors: list[Door], json_path: str) -> Lock:
    return Lock(
        tuple(_resolve_index(doors, index, f"{json_path}.doors") for index in record.doors),
        None if record.key == records.NO_KEY else (record.key.x, record.key.y),
        record.name,
        required=record.required,
    )


def _decode_ids(record: records.LevelRecord, lists: ObjectLists, json_path: str) -> IdTable:
    """Return the saved ids. An object with none, as in versions 1 and 2, gets a new one."""
    door_indices = [*(i for road in record.roads for i in road.doors), *record.unpaired_doors]
    saved_ids = [room.id for room in record.rooms] + [road.id for road in record.roads]
    saved_ids += [record.doors[index].id for index in door_indices]
    for object_id, count in Counter(saved_ids).items():
        if object_id and count > 1:
            raise PlanError(
                f"{json_path} has {count} objects with id {object_id}: ids must be unique"
            )
    new_ids = itertools.count(max(record.next_id, max(saved_ids, default=0) + 1))
    ids = [object_id or next(new_ids) for object_id in saved_ids]
    return IdTable(lists, ids, next(new_ids))


def _decode_outline(record: records.LevelRecord, json_path: str) -> CellSet:
    _validate_rows(record.outline, record.width, record.height, f"{json_path}.outline")
    glyphs = "".join(record.outline).encode("ascii", "replace")
    return CellSet.from_mask(CellSet(0, 0, record.width, glyphs.translate(_FLOOR_TABLE)).array)


def _validate_tiles(tiles: list[str], level: Level, json_path: str) -> None:
    """Raise PlanError at the first cell where `tiles` differs from the grid of `level`."""
    for y, (saved_row, expected_row) in enumerate(zip(tiles, render_text(level.grid).split("\n"))):
        if saved_row != expected_row:
            x = next(
                x
                for x, (actual, expected) in enumerate(zip(saved_row, expected_row))
                if actual != expected
            )
            raise PlanError(
                f"{json_path}.tiles[{y}] has {saved_row[x]!r} at ({x}, {y}), "
                f"where the rooms, doors and roads give {expected_row[x]!r}"
            )


def _decode_room(record: records.RoomRecord, map_size: tuple[int, int], json_path: str) -> Room:
    x, y, width, height = record.x, record.y, record.width, record.height
    _validate_rows(record.shape, width, height, f"{json_path}.shape")
    glyphs = "".join(record.shape).encode("ascii", "replace")
    if glyphs.strip(b".#~"):
        raise PlanError(f"{json_path}.shape may contain only '.', '#' and '~'")
    mask, patches = glyphs.translate(_FLOOR_TABLE), _decode_patches(record.terrain, json_path)
    if b"~" in glyphs:
        pond = CellSet(x, y, width, glyphs.translate(_WATER_TABLE))
        patches += ((WATER, CellSet.from_mask(pond.array, x, y)),)
    marks = tuple((mark.letter, (mark.x, mark.y)) for mark in record.marks)
    name = decode_name(record.name, record.name_type, f"{json_path}.name")
    # Saves before version 3 do not have these two fields.
    fixed_floor, is_set_piece = record.fixed_floor, record.is_set_piece
    if fixed_floor is None:
        fixed_floor = bool(record.template or marks)
    if is_set_piece is None:
        is_set_piece = bool(record.template) and name == record.template
    source_position = record.source_x, record.source_y
    room = Room(
        x=x,
        y=y,
        width=width,
        height=height,
        mask=mask,
        name=name,
        template=record.template or None,
        marks=marks,
        tags=record.tags,
        role=record.role or None,
        patches=patches,
        mirrored=record.mirrored,
        turns=record.turns,
        source=RoomSource(record.source, source_position) if record.source else None,
        fixed_floor=fixed_floor,
        is_set_piece=is_set_piece,
        properties=decode_properties(record.properties, json_path),
    )
    if 0 in mask:
        floor = room.floor
        edges = floor[0], floor[-1], floor[:, 0], floor[:, -1]
        _, component_count = masks.label_components(floor)
        if component_count != 1 or not all(map(np.any, edges)):
            raise PlanError(
                f"{json_path}.shape must be connected floor that touches all four sides"
            )
    map_width, map_height = map_size
    max_x, max_y = min(x + width, map_width - 1), min(y + height, map_height - 1)
    for letter, (column, row) in marks:
        is_in_bounds = x - 1 <= column <= max_x and y - 1 <= row <= max_y
        # A door mark must be off the floor, and any other mark on it.
        if not is_in_bounds or ((column, row) in room.cells) == (letter == DOOR_MARK):
            raise PlanError(
                f"{json_path}.marks has {letter!r} at {(column, row)}, "
                "which is not a valid position for that mark"
            )
    return room


def _decode_patches(terrain: list[records.TerrainRecord], json_path: str) -> tuple[Patch, ...]:
    patches = []
    for index, record in enumerate(terrain):
        shape_path = f"{json_path}.terrain[{index}].shape"
        _validate_rows(record.shape, record.width, record.height, shape_path)
        glyphs = "".join(record.shape).encode("ascii", "replace")
        if glyphs.strip(b".#") or b"." not in glyphs:
            raise PlanError(f"{shape_path} may contain only '.' and '#', with at least one '.'")
        cells = CellSet(record.x, record.y, record.width, glyphs.translate(_FLOOR_TABLE))
        patches.append((Terrain(record.name, Tile[record.tile.upper()]), cells))
    return tuple(patches)


def _decode_cells(cell_records: list[records.CellRecord]) -> tuple[Cell, ...]:
    return tuple([(record.x, record.y) for record in cell_records])


def _decode_roads(
    record: records.LevelRecord, doors: list[Door], json_path: str
) -> tuple[Road, ...]:
    roads = []
    # Legs overlap at bends, but valid roads cover far fewer cells than this.
    cell_budget = 4 * record.width * record.height
    for index, road in enumerate(record.roads):
        road_path = f"{json_path}.roads[{index}]"
        first, second = (_resolve_index(doors, door, f"{road_path}.doors") for door in road.doors)
        if road.rooms != tuple(record.doors[door].room for door in road.doors):
            raise PlanError(f"{road_path}.rooms are not the rooms of its doors")
        roads.append(
            Road(
                (first, second),
                _decode_cells(road.bends),
                one_way=road.one_way,
                shape=_decode_cells(road.cells),
                properties=decode_properties(road.properties, road_path),
            )
        )
        cell_budget -= first.width + second.width
        cell_budget -= sum(
            (right - left) * (bottom - top) for left, top, right, bottom in roads[-1].legs()
        )
        if cell_budget < 0:
            raise PlanError(f"{road_path} makes the total road area exceed the map area")
        if not _is_axis_aligned(roads[-1]):
            raise PlanError(f"{road_path} must have axis-aligned legs, or cells and no bends")
    reference_counts = Counter(door for road in record.roads for door in road.doors)
    reference_counts.update(record.unpaired_doors)
    for index in range(len(doors)):
        if reference_counts[index] != 1:
            raise PlanError(
                f"{json_path}.doors[{index}] belongs to {reference_counts[index]} roads: expected 1"
            )
    return tuple(roads)


def _is_axis_aligned(road: Road) -> bool:
    """Return whether all legs of `road` are axis-aligned. With explicit cells, it may not bend."""
    first, second = road.doors
    if road.shape or first.shape or second.shape:
        return not road.bends
    waypoints = [first.cell, *road.bends, second.cell]
    return all(
        start[0] == end[0] or start[1] == end[1] for start, end in itertools.pairwise(waypoints)
    )


def _validate_rows(rows: list[str], width: int, height: int, json_path: str) -> None:
    if len(rows) != height:
        raise PlanError(f"{json_path} has {len(rows)} rows, but the height is {height}")
    for index, row in enumerate(rows):
        if len(row) != width:
            raise PlanError(f"{json_path}[{index}] has {len(row)} cells, but the width is {width}")


def _resolve_index[T](items: Sequence[T], index: int, json_path: str) -> T:
    if index >= len(items):
        raise PlanError(
            f"{json_path} is {format_value(index)}, but the index must be less than {len(items)}"
        )
    return items[index]
