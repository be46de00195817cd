"""Apply the names, tags, properties and marks of a map's objects to a level's rooms and roads."""

import contextlib
from collections import Counter
from collections.abc import Hashable
from typing import Any

import attrs
import numpy as np

from planner.errors import PlanError
from planner.files.tiled.records import Object
from planner.io.json.names import decode_name
from planner.io.tiled.map_objects import MapObjects, is_same_text
from planner.io.tiled.object_layers import is_reserved_name
from planner.model import DOOR_MARK, Cell, Level, Road, Room, replace
from planner.model.properties import Properties, convert_property_value, unescape_property_name
from planner.model.raster import label_cells_by_owner
from planner.model.room import CORRIDOR_TAG
from planner.validation import format_value


def apply_room_objects(level: Level, objects: MapObjects) -> tuple[Level, dict[str, int]]:
    """Return `level` updated from `objects`, and a mapping from object id to room id."""
    matches = _match_rooms(level, objects)
    changes: dict[Any, Any] = {}
    for object_id in objects.get_saved("rooms"):
        # A room whose rectangle was deleted or moved away.
        if isinstance(room := level.get_object(object_id), Room) and room not in matches:
            changes[room] = attrs.evolve(
                room, name=None, tags=room.tags & {CORRIDOR_TAG}, role=None, properties={}
            )
    for room, (map_object, original) in matches.items():
        changes[room] = _update_room(room, map_object, original)
    if not objects.is_unchanged("marks"):
        letter_marks = _read_letter_marks(level, objects)
        for room in level.rooms:
            marks = [mark for mark in room.marks if mark[0] == DOOR_MARK] + letter_marks.get(
                room, []
            )
            changes[room] = attrs.evolve(changes.get(room, room), marks=tuple(marks))
    road_objects = {map_object.id: map_object for map_object in objects.tiled.list_objects("roads")}
    for object_id, original in objects.get_saved("roads").items():
        if isinstance(road := level.get_object(object_id), Road):
            map_object = road_objects.get(object_id, Object())
            changes[road] = attrs.evolve(
                road, properties=_update_properties(road.properties, map_object, original)
            )
    for name, count in Counter(changes.get(room, room).name for room in level.rooms).items():
        if name is not None and count > 1:
            raise PlanError(f"{count} rooms are named {format_value(name)}: rename all but one")
    room_ids = {str(map_object.id): level.get_id(room) for room, (map_object, _) in matches.items()}
    return replace(level, changes), room_ids


def _match_rooms(level: Level, objects: MapObjects) -> dict[Room, tuple[Object, Object | None]]:
    """Return the object that matches each room, and its saved version if it is the same room's.

    Unmoved objects match by id. The rest match greedily, by the Jaccard index of the boxes.
    """
    tiled = objects.tiled
    matches: dict[Room, tuple[Object, Object | None]] = {}
    unmatched_objects = []
    for map_object in tiled.list_objects("rooms"):
        if not (original := objects.find_original("rooms", map_object)):
            unmatched_objects.append(map_object)
        elif isinstance(room := level.get_object(map_object.id), Room):
            matches[room] = map_object, original
    if not unmatched_objects:
        return matches
    room_labels = label_cells_by_owner((level.width, level.height), [None, *level.rooms])
    candidates = [
        (
            box.compute_jaccard_index(level.rooms[label - 1].box),
            level.rooms[label - 1],
            map_object,
        )
        for map_object in unmatched_objects
        for box in [tiled.compute_cell_box(map_object)]
        for label in np.unique(box.get_view(room_labels)).tolist()
        if label
    ]
    matched_objects: set[Object] = set()
    for _, room, map_object in sorted(candidates, key=lambda candidate: -candidate[0]):
        if room not in matches and map_object not in matched_objects:
            is_same_room = level.id_table.object_by_id.get(map_object.id) == room
            matches[room] = (
                map_object,
                objects.get_saved("rooms").get(map_object.id) if is_same_room else None,
            )
            matched_objects.add(map_object)
    return matches


def _update_room(room: Room, map_object: Object, original: Object | None) -> Room:
    """Return `room` with the fields of `map_object` that differ from `original`."""
    fields: dict[str, Any] = {
        "properties": _update_properties(room.properties, map_object, original)
    }
    if not (original and is_same_text(original.name, map_object.name)):
        fields["name"] = _read_name(map_object)
    # The first release wrote "template_name" as "template".
    for field, property_names in (
        ("tags", ["tags"]),
        ("role", ["role"]),
        ("template", ["template_name", "template"]),
    ):
        text = next(filter(None, map(map_object.get_property_text, property_names)), "")
        if not (original and is_same_text(original.get_property_text(property_names[0]), text)):
            fields[field] = text if field == "tags" else text or None
    if not original and fields["template"]:
        turns = map_object.get_property_text("turns")
        fields |= {"fixed_floor": True, "mirrored": map_object.get_property_flag("mirrored")}
        fields["is_set_piece"] = fields["name"] == fields["template"]
        fields["turns"] = int(turns) if turns in ("1", "2", "3") else 0
    return attrs.evolve(room, **fields)


def _update_properties(
    current: Properties, map_object: Object, original: Object | None
) -> Properties:
    """Return the user's properties on `map_object`. An unchanged one keeps its `current` value."""
    saved = _read_properties(original) if original else {}
    properties = {}
    for name, value in _read_properties(map_object).items():
        old_name = (
            name
            if name in saved
            else next((saved_name for saved_name in saved if is_same_text(saved_name, name)), name)
        )
        old_value = saved.get(old_name)
        is_same = (
            is_same_text(old_value, value)
            if isinstance(old_value, str) and isinstance(value, str)
            # Tiled writes the float 1.0 as 1, so only a change to or from bool counts.
            else old_value == value and isinstance(old_value, bool) == isinstance(value, bool)
        )
        properties[old_name] = current.get(old_name, value) if is_same else value
    # Tiled sorts properties by name, so restore their original order.
    return {name: properties[name] for name in (*current, *properties) if name in properties}


def _read_properties(map_object: Object) -> Properties:
    """Return the properties of `map_object` that are scalars, and not planner's own."""
    return {
        unescape_property_name(entry.name, is_reserved_name): value
        for entry in map_object.properties
        if entry.name
        and not is_reserved_name(entry.name)
        and (value := convert_property_value(entry.value)) is not None
    }


def _read_name(map_object: Object) -> Hashable:
    """Return the name of `map_object`. An unchanged integer or tuple keeps its type."""
    with contextlib.suppress(PlanError):
        name: Hashable = decode_name(
            map_object.get_property_text("name_value"),
            map_object.get_property_text("name_type"),
            "",
        )
        if str(name) == map_object.name:
            return name
    return map_object.name or None


def _read_letter_marks(level: Level, objects: MapObjects) -> dict[Room, list[tuple[str, Cell]]]:
    letter_marks: dict[Room, list[tuple[str, Cell]]] = {}
    for mark in objects.tiled.list_objects("marks"):
        room = level.at(cell := objects.tiled.compute_cell_box(mark).center)
        if isinstance(room, Room) and len(mark.name) == 1 and mark.name.isalnum():
            letter_marks.setdefault(room, []).append((mark.name, cell))
    return letter_marks
