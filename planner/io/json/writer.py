"""Write a JSON save."""

import itertools
import json
from collections.abc import Iterable
from typing import Any

import msgspec
import numpy as np

from planner.checks import find_essential_faults
from planner.errors import PlanError
from planner.files.disk import MAX_FILE_BYTES
from planner.io.json import records
from planner.io.json.names import encode_name
from planner.io.json.property_records import encode_properties
from planner.io.json.reader import decode_fields
from planner.io.json.records import CellRecord
from planner.io.json.setting_records import encode_settings
from planner.model import Cell, DoorKind, Dungeon, Level, Room
from planner.model.dungeon import get_floors
from planner.model.terrain import WATER, Patch
from planner.model.text import render_text
from planner.validation import format_value

_HEADER = {"format": records.FORMAT, "version": records.VERSION}
_GLYPH_TABLE = bytes.maketrans(b"\0\1", b"#.")


def to_json(level: Level | Dungeon) -> bytes:
    """Return the save of `level`, with one row of tiles or one object per line."""
    # Validate first, so that an invalid level never overwrites a loadable save.
    for floor in get_floors(level):
        if faults := find_essential_faults(floor):
            raise PlanError(f"{floor!r} could not be loaded again, as it breaks {faults[0]}")
    record: records.Record
    if isinstance(level, Dungeon):
        record = records.DungeonRecord(
            [_encode_level(floor) for floor in level.floors], level.aligned
        )
    else:
        record = _encode_level(level)
    fields = msgspec.to_builtins(record, enc_hook=_convert_to_builtin)
    try:
        decode_fields(fields)
    except PlanError as error:
        raise PlanError(f"{level!r} could not be loaded again: {error}") from None
    fields = _HEADER | fields
    # UTF-8 cannot encode a lone surrogate, but its Python escape is also valid in JSON.
    data = f"{_format_object(fields, '')}\n".encode(errors="backslashreplace")
    if len(data) > MAX_FILE_BYTES:
        raise PlanError(
            f"the save has {len(data)} bytes, which exceeds the limit of {MAX_FILE_BYTES}: "
            "save fewer or smaller levels"
        )
    return data


def encode_compact_json(level: Level) -> bytes:
    """Return the save of `level` without line breaks, and without checking it."""
    fields = msgspec.to_builtins(_encode_level(level), enc_hook=_convert_to_builtin)
    return json.dumps(_HEADER | fields, separators=(",", ":")).encode()


def _convert_to_builtin(value: Any) -> object:
    """Convert the types that msgspec cannot encode: numpy scalars and subclasses of str."""
    if isinstance(value, (str, np.generic)):
        return str.__str__(value) if isinstance(value, str) else value.item()
    raise PlanError(f"{format_value(value)} cannot be saved: use a string or an integer")


def _encode_level(level: Level) -> records.LevelRecord:
    room_indices = {room: index for index, room in enumerate(level.rooms)}
    door_indices = {door: index for index, door in enumerate(level.all_doors)}
    direction_names: Any = {door.direction: door.direction.name.lower() for door in level.all_doors}
    seed, seed_type = encode_name(level.seed)
    record = records.LevelRecord(
        width=level.width,
        height=level.height,
        seed=seed,
        seed_type=seed_type,
        tiles=render_text(level.grid).split("\n"),
        legend=records.LEGEND,
        rooms=[_encode_room(room) for room in level.rooms],
        doors=[
            records.DoorRecord(
                room_indices[door.room],
                direction_names[door.direction],
                *door.cell,
                width=door.width,
                kind=DoorKind(door.kind),
                cells=_encode_cells(door.shape),
                drop=door.drop or "",
                branch=door.branch,
            )
            for door in level.all_doors
        ],
        roads=[
            records.RoadRecord(
                rooms=(room_indices[road.rooms[0]], room_indices[road.rooms[1]]),
                doors=(door_indices[road.doors[0]], door_indices[road.doors[1]]),
                bends=_encode_cells(road.bends),
                one_way=road.one_way,
                cells=_encode_cells(road.shape),
                properties=encode_properties(road.properties),
            )
            for road in level.roads
        ],
        start=room_indices[level.start],
        exit=room_indices[level.exit],
        stairs_up=CellRecord(*level.stairs_up),
        stairs_down=CellRecord(*level.stairs_down),
        locks=[
            records.LockRecord(
                [door_indices[door] for door in lock.doors],
                records.KeyCellRecord(*lock.key) if lock.key else records.NO_KEY,
                lock.name,
                lock.required,
            )
            for lock in level.locks
        ],
        spawns=[
            records.SpawnRecord(spawn.kind, *spawn.cell, spawn.solid) for spawn in level.spawns
        ],
        pruned=[_encode_room(room) for room in level.pruned],
        keys=[records.KeyRecord(key.name, *key.cell, key.spent) for key in level.keys],
        terrain=[_encode_patch(patch) for patch in level.patches],
        outline=_split_rows(
            level.build_outline_mask().tobytes().translate(_GLYPH_TABLE), level.width
        )
        if level.outline
        else [],
        road_width=level.road_width,
        unpaired_doors=[door_indices[door] for door in level.unpaired_doors],
        next_id=level.id_table.next_id,
        dug_cells=_encode_cells(sorted(level.edited_cells.dug)),
        reassigned_cells=_encode_cells(sorted(level.edited_cells.reassigned)),
        carved_cells=_encode_cells(sorted(level.edited_cells.carved)),
        settings=encode_settings(level.settings),
        filled_doors=[
            records.FilledDoorRecord(_encode_cells(cells))
            for cells in sorted(map(sorted, level.edited_cells.filled_doors))
        ],
    )
    owners: list[Any] = [*record.rooms, *record.roads, *record.doors]
    for owner, object_id in zip(owners, level.id_table.ids):
        owner.id = object_id
    return record


def _encode_room(room: Room) -> records.RoomRecord:
    marks = [records.MarkRecord(letter, *cell) for letter, cell in room.marks]
    glyphs, patches = bytearray(room.mask.translate(_GLYPH_TABLE)), list(room.patches)
    # Ponds are stored as '~' in `shape`, for compatibility with existing readers.
    if patches and patches[-1][0] == WATER and room.box.contains(patches[-1][1].box):
        for x, y in patches.pop()[1]:
            glyphs[(y - room.y) * room.width + x - room.x] = ord("~")
    name, name_type = encode_name(room.name)
    source_x, source_y = room.source.top_left if room.source else (0, 0)
    return records.RoomRecord(
        name=name,
        name_type=name_type,
        x=room.x,
        y=room.y,
        width=room.width,
        height=room.height,
        shape=_split_rows(glyphs, room.width),
        template=room.template or "",
        marks=marks,
        tags=sorted(room.tags),
        role=room.role or "",
        terrain=[_encode_patch(patch) for patch in patches],
        mirrored=room.mirrored,
        turns=room.turns,
        source=room.source.path if room.source else "",
        source_x=source_x,
        source_y=source_y,
        fixed_floor=room.fixed_floor,
        is_set_piece=room.is_set_piece,
        properties=encode_properties(room.properties),
    )


def _encode_patch(patch: Patch) -> records.TerrainRecord:
    terrain, cells = patch
    tile: Any = terrain.tile.name.lower()
    rows = _split_rows(cells.mask.translate(_GLYPH_TABLE), cells.width)
    return records.TerrainRecord(
        name=terrain.name,
        tile=tile,
        x=cells.x,
        y=cells.y,
        width=cells.width,
        height=len(rows),
        shape=rows,
    )


def _split_rows(glyphs: bytes | bytearray, width: int) -> list[str]:
    return [glyphs[start : start + width].decode() for start in range(0, len(glyphs), width)]


def _encode_cells(cells: Iterable[Cell]) -> list[CellRecord]:
    return list(itertools.starmap(CellRecord, cells))


def _format_object(fields: dict[str, Any], indent: str) -> str:
    """Format `fields` as a JSON object with one field or list item per line."""
    field_indent, item_indent = indent + "  ", indent + "    "
    lines = []
    for name, value in fields.items():
        if isinstance(value, list) and value:
            items = (
                _format_object(item, item_indent) if name == "floors" else _format_inline(item)
                for item in value
            )
            text = "[\n" + ",\n".join(item_indent + item for item in items) + f"\n{field_indent}]"
        else:
            text = _format_inline(value)
        lines.append(f'{field_indent}"{name}": {text}')
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}"


_format_inline = json.JSONEncoder(ensure_ascii=False).encode
