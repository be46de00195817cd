"""Convert a level's rooms, doors, keys, spawns, marks and terrain to Tiled object layers."""

import contextlib
import itertools
import re
from collections.abc import Hashable, Mapping

from planner.errors import PlanError
from planner.files.tiled.records import Fields
from planner.geometry import masks
from planner.io.json.names import encode_name
from planner.model import DOOR_MARK, Box, Cell, CellSet, Door, Key, Level, Road, Room
from planner.model.properties import escape_property_name
from planner.model.terrain import WATER

type _LevelObject = Room | Door | Road | Key

# Without these, the importers for Godot and Unity make every rectangle a solid body.
_NON_SOLID_PROPERTIES = {"godot_node_type": "area", "unity:IsTrigger": True}
_PROPERTY_TYPES = {bool: "bool", int: "int", float: "float"}
# Planner's properties of rooms and roads, and the object attributes that pytmx rejects as names.
_RESERVED_NAME = re.compile(
    r"template_name|role|name_type|name_value|turns|mirrored|tags|door_\d+|object_id"
    r"|godot_node_type|unity:IsTrigger"
    r"|id|name|type|class|x|y|width|height|rotation|gid|visible|template|closed|points|image"
    r"|parent|properties|as_points|apply_transformations|parse_xml|from_xml_string"
    r"|allow_duplicate_names|_.*"
)
# Tiled's integers have 32 bits.
_INTEGER_RANGE = range(-(2**31), 2**31)


def is_reserved_name(name: str) -> bool:
    """Return whether the user property `name` needs a prefix in a Tiled map."""
    return bool(_RESERVED_NAME.fullmatch(name))


def _escape_user_properties(owner: Room | Road) -> dict[str, object]:
    """Return the properties of `owner`, with reserved names escaped and large integers as text."""
    return {
        escape_property_name(name, is_reserved_name): str(value)
        if type(value) is int and value not in _INTEGER_RANGE
        else value
        for name, value in owner.properties.items()
    }


def _add_rooms_and_doors(level: Level, builder: ObjectLayerBuilder) -> None:
    room_layer, door_layer = builder.add_layer("rooms"), builder.add_layer("doors")
    for room in level.rooms:
        # pytmx rejects a property named "template", which is an attribute of every object.
        properties: dict[str, object] = {"template_name": room.template}
        properties |= {"role": room.role, **_encode_name_type(room.name)}
        if room.template:
            properties |= {"turns": room.turns, "mirrored": room.mirrored}
        properties["tags"] = ",".join(sorted(room.tags)) or None
        properties |= {f"door_{index}": door for index, door in enumerate(level.doors_of(room))}
        builder.add_rectangle(
            room_layer,
            "room",
            room.name,
            room.box,
            properties | _escape_user_properties(room),
            room,
        )
    keys = {key.cell: key for key in level.keys}
    lock_numbers = dict(zip(level.locks, itertools.count(1)))
    road_ends: list[tuple[Door, Door | None, Road | None]] = [
        (*pair, road) for road in level.roads for pair in (road.doors, road.doors[::-1])
    ]
    for door, far_door, road in road_ends + [(door, None, None) for door in level.unpaired_doors]:
        lock = level.lock_of(door)
        properties = {
            "direction": door.direction.name.lower(),
            "kind": str(door.kind),
            "room": door.room,
            "leads_to": far_door and far_door.room,
            "far_door": far_door,
            "road_id": road and level.get_id(road),
            "one_way": road.rooms[1] if road and road.one_way else None,
            "lock": lock and lock.name,
            "lock_number": lock and lock_numbers[lock],
            "required": lock and lock.required,
            "shape": _format_door_shape(door) if door.shape else None,
            "key": lock and lock.key and keys[lock.key],
        }
        builder.add_rectangle(door_layer, "door", None, door.box(), properties, door)
    if roads_with_properties := [road for road in level.roads if road.properties]:
        road_layer = builder.add_layer("roads")
        for road in roads_with_properties:
            box = Box.from_cells((*road.doors[0].cells, *road.cells, *road.doors[1].cells))
            properties = {"door_0": road.doors[0], "door_1": road.doors[1]}
            builder.add_rectangle(
                road_layer, "road", None, box, properties | _escape_user_properties(road), road
            )


def _encode_name_type(name: Hashable) -> dict[str, str]:
    """Return the properties that restore `name` on load if it is an integer or a tuple."""
    with contextlib.suppress(PlanError):
        text, name_type = encode_name(name)
        if name_type in ("integer", "tuple"):
            return {"name_type": name_type, "name_value": text}
    return {}


def _format_door_shape(door: Door) -> str:
    """Return the rows of the bounding box of `door`, joined by "/", with "." for its cells."""
    return "/".join(
        "".join("#."[is_door_cell] for is_door_cell in row)
        for row in CellSet.from_cells(door.cells).array.tolist()
    )


def _add_contents(level: Level, builder: ObjectLayerBuilder) -> None:
    """Add the layers of keys and spawns, and those of marks and terrain if `level` has any."""

    def add_cell_object(
        layer: list[Fields], object_type: str, name: str, cell: Cell, **properties: object
    ) -> None:
        builder.add_rectangle(
            layer, object_type, name, Box.from_cell(cell), {"room": find_room(cell), **properties}
        )

    def find_room(cell: Cell) -> Room | None:
        return owner if isinstance(owner := level.at(cell), Room) else None

    key_layer, spawn_layer = builder.add_layer("keys"), builder.add_layer("spawns")
    doors_by_lock_name: dict[str, list[Door]] = {}
    for lock in level.locks:
        doors_by_lock_name.setdefault(lock.name, []).extend(lock.doors)
    for key in level.keys:
        properties: dict[str, object] = {"room": find_room(key.cell), "spent": key.spent}
        properties |= {
            f"door_{index}": door for index, door in enumerate(doors_by_lock_name.get(key.name, ()))
        }
        builder.add_rectangle(key_layer, "key", key.name, Box.from_cell(key.cell), properties, key)
    for spawn in level.spawns:
        add_cell_object(spawn_layer, "spawn", spawn.kind, spawn.cell, solid=spawn.solid)
    if letter_marks := [
        mark for room in level.rooms for mark in room.marks if mark[0] != DOOR_MARK
    ]:
        mark_layer = builder.add_layer("marks")
        for letter, cell in letter_marks:
            add_cell_object(mark_layer, "mark", letter, cell)
    # Water needs no objects, because the tile layer records it.
    if patches := [patch for patch in level.list_patches() if patch[0] != WATER]:
        terrain_layer = builder.add_layer("terrain")
        for terrain, cells in patches:
            for row, column, length in masks.find_runs(cells.array).tolist():
                strip = Box.from_cell((cells.x + column, cells.y + row), length)
                builder.add_rectangle(
                    terrain_layer,
                    "terrain",
                    terrain.name,
                    strip,
                    {"tile": terrain.tile.name.lower()},
                )


class ObjectLayerBuilder:
    """Builds the object layers of `level`, at `scale` pixels per cell. References use ids."""

    def __init__(self, level: Level, scale: int) -> None:
        self._scale = scale
        #: Rooms, doors and roads keep their ids from `level`. Other objects take the next one here.
        self.unused_ids = itertools.count(level.id_table.next_id)
        self._id_by_object: dict[_LevelObject, int] = dict(zip(level.keys, self.unused_ids))
        self._id_by_object.update(level.id_table.id_by_object.items())
        self.layers: list[Fields] = []
        _add_rooms_and_doors(level, self)
        _add_contents(level, self)

    def add_layer(self, name: str) -> list[Fields]:
        """Append an empty object layer named `name`, and return its list of objects."""
        objects: list[Fields] = []
        self.layers.append({"type": "objectgroup", "name": name, "objects": objects})
        return objects

    def add_rectangle(
        self,
        layer: list[Fields],
        object_type: str,
        name: object,
        box: Box,
        properties: Mapping[str, object],
        level_object: _LevelObject | None = None,
    ) -> None:
        """Append a rectangle that covers `box` to `layer`, with the id of any `level_object`."""
        left, top, right, bottom = (edge * self._scale for edge in box)
        geometry = {"x": left, "y": top, "width": right - left, "height": bottom - top}
        object_id = self._id_by_object[level_object] if level_object else next(self.unused_ids)
        name_field = {} if name is None else {"name": str(name)}
        # Godot's importer discards object ids, so repeat the id as a property.
        encoded_properties = self.encode_properties(
            {**properties, "object_id": object_id, **_NON_SOLID_PROPERTIES}
        )
        layer.append(
            {
                "id": object_id,
                **name_field,
                "type": object_type,
                **geometry,
                "properties": encoded_properties,
            }
        )

    def encode_properties(self, properties: Mapping[str, object]) -> list[Fields]:
        """Return `properties` in Tiled's JSON form, omitting those whose value is None."""
        return [
            {"name": name, "type": "object", "value": self._id_by_object[value]}
            if isinstance(value, (Room, Door, Key))
            else {"name": name, "type": _PROPERTY_TYPES.get(type(value), "string"), "value": value}
            for name, value in properties.items()
            if value is not None
        ]
