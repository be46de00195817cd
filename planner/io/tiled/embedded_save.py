"""The JSON save embedded in a Tiled map. Tiles and objects alone lose information."""

import base64
import zlib
from collections import Counter
from typing import Any

import attrs

from planner.errors import PlanError
from planner.files.json_parsing import parse_json
from planner.files.tiled.records import Map
from planner.geometry import masks
from planner.geometry.masks import Mask
from planner.io.json.names import encode_name
from planner.io.json.reader import decode_save
from planner.io.json.writer import encode_compact_json
from planner.model import Cell, Level, Room, replace
from planner.validation import MAX_SIDE

#: The map property that contains the save.
SAVE_PROPERTY = "planner_save"
# The limit on the decompressed size: a base amount, plus an amount for each cell of the map.
_MAX_BASE_BYTES, _MAX_BYTES_PER_CELL = 2**26, 400


def encode_embedded_save(level: Level) -> str:
    """Return the JSON save of `level`, compressed with zlib and in base64."""
    renamed = {
        room: new_room
        for room in level.rooms
        if (new_room := _ensure_savable_name(room)) is not room
    }
    level = replace(level, renamed) if renamed else level
    level = attrs.evolve(level, pruned=tuple(map(_ensure_savable_name, level.pruned)))
    return base64.b64encode(zlib.compress(encode_compact_json(level))).decode()


def decode_embedded_save(tiled: Map, walkable: Mask) -> Level | None:
    """Return the level embedded in `tiled`, translated to match if the map was resized.

    `walkable` is the mask of the map's walkable tiles. Return None if the map has no save, or if a
    resize cropped the level.
    """
    if not (text := tiled.get_property_text(SAVE_PROPERTY)):
        return None
    try:
        max_bytes = _MAX_BASE_BYTES + _MAX_BYTES_PER_CELL * tiled.width * tiled.height
        data = zlib.decompressobj().decompress(base64.b64decode(text), max_bytes)
        level = decode_save(parse_json(data))
        if not isinstance(level, Level):
            raise PlanError("it contains a Dungeon, not a Level")
    except (zlib.error, ValueError) as error:
        raise PlanError(
            f"the map's property {SAVE_PROPERTY!r} cannot be read ({error}): restore it, or "
            "delete it to read the level from the tiles and objects"
        ) from None
    offset = _find_offset(level, tiled, walkable)
    if (*offset, level.width, level.height) == (0, 0, tiled.width, tiled.height):
        return level
    if max(map(abs, offset)) > MAX_SIDE:
        return None
    try:
        resized = decode_save(_resize_save(parse_json(data), offset, tiled), has_tiles=False)
    except PlanError:
        return None
    return resized if isinstance(resized, Level) else None


def _ensure_savable_name(room: Room) -> Room:
    """Return `room`, with its name as text if the save format does not support its type."""
    try:
        encode_name(room.name)
    except PlanError:
        return attrs.evolve(room, name=str(room.name))
    return room


def _find_offset(level: Level, tiled: Map, walkable: Mask) -> Cell:
    """Return the most common offset of the room rectangles, or (0, 0) if the tiles did not move."""
    offsets = Counter({(0, 0): 0})
    for map_object in tiled.list_objects("rooms"):
        if isinstance(room := level.id_table.object_by_id.get(map_object.id), Room):
            box = tiled.compute_cell_box(map_object)
            offsets[box.left - room.x, box.top - room.y] += 1
    if (offset := offsets.most_common(1)[0][0]) == (0, 0):
        return offset
    drawn_cells = set(masks.list_true_cells(walkable))
    saved_cells = masks.list_true_cells(level.walkable)

    def count_matches(shift: Cell) -> int:
        return sum((x + shift[0], y + shift[1]) in drawn_cells for x, y in saved_cells)

    return max((0, 0), offset, key=count_matches)


def _resize_save(fields: Any, offset: Cell, tiled: Map) -> Any:
    """Translate every point in the valid save `fields` by `offset`, and resize it to `tiled`."""
    dx, dy = offset
    stack = [fields]
    while stack:
        if isinstance(value := stack.pop(), list):
            stack += value
        elif isinstance(value, dict):
            stack += value.values()
            # A lock with no key has the point (-1, -1).
            if value.get("x", -1) >= 0:
                value |= {"x": value["x"] + dx, "y": value["y"] + dy}
            if value.get("source"):
                value |= {"source_x": value["source_x"] + dx, "source_y": value["source_y"] + dy}
    for name in ("tiles", "outline") if fields["outline"] else ("tiles",):
        rows = [""] * max(dy, 0) + fields[name][max(-dy, 0) :] + [""] * tiled.height
        fields[name] = [
            ("#" * dx + row[max(-dx, 0) :]).ljust(tiled.width, "#")[: tiled.width]
            for row in rows[: tiled.height]
        ]
    return fields | {"width": tiled.width, "height": tiled.height}
