"""The fields of a JSON save. `docs/formats.md` describes them.

They use only what Unity's JsonUtility supports: no directly nested arrays, no maps, no nulls, and
one type per field. Fields with defaults were added after version 1.
"""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from planner.model import DoorKind, Tile
from planner.model.tiles import GLYPHS, is_transparent, is_walkable
from planner.validation import MAX_SIDE

FORMAT = "dungeon-planner"
VERSION = 3

type Coordinate = Annotated[int, Meta(ge=0, le=MAX_SIDE)]
type Length = Annotated[int, Meta(ge=1, le=MAX_SIDE)]
type Index = Annotated[int, Meta(ge=0)]
#: 0 means that the object has no id.
type ObjectId = Annotated[int, Meta(ge=0, le=2**53)]
type DirectionName = Literal["north", "east", "south", "west"]
#: The type of a name or a seed that is stored as text. A tuple is written as a JSON array.
type ValueType = Literal["none", "string", "integer", "tuple"]


class Record(Struct, forbid_unknown_fields=True, gc=False):
    """Base record. An unknown field is an error: it is a typo, or data that loading would lose."""


class CellRecord(Record):
    x: Coordinate
    y: Coordinate


class LegendRecord(Record):
    glyph: str
    tile: str
    walkable: bool
    transparent: bool


class MarkRecord(Record):
    letter: Annotated[str, Meta(min_length=1, max_length=1)]
    x: Coordinate
    y: Coordinate


class TerrainRecord(Record):
    name: str
    tile: Literal["wall", "floor", "door", "road", "water", "secret_door"]
    x: Coordinate
    y: Coordinate
    width: Length
    height: Length
    shape: list[str]


class PropertyRecord(Record):
    name: str
    type: Literal["string", "integer", "float", "boolean"]
    #: As text, so that the field has one type.
    value: str


class SettingRecord(Record):
    name: str
    value: str


class RoomRecord(Record):
    name: str
    name_type: ValueType
    x: Coordinate
    y: Coordinate
    width: Length
    height: Length
    shape: list[str]
    template: str
    marks: list[MarkRecord]
    tags: list[str] = field(default_factory=list)
    role: str = ""
    terrain: list[TerrainRecord] = field(default_factory=list)
    mirrored: bool = False
    turns: Annotated[int, Meta(ge=0, le=3)] = 0
    source: str = ""
    source_x: Coordinate = 0
    source_y: Coordinate = 0
    #: Absent before version 3, where it follows from `template` and `marks`.
    fixed_floor: bool | None = None
    #: Absent before version 3, where it is true if `name` equals `template`.
    is_set_piece: bool | None = None
    properties: list[PropertyRecord] = field(default_factory=list)
    id: ObjectId = 0


class FilledDoorRecord(Record):
    cells: Annotated[list[CellRecord], Meta(min_length=1)]


class DoorRecord(Record):
    room: Index
    direction: DirectionName
    x: Coordinate
    y: Coordinate
    width: Length
    kind: DoorKind = DoorKind.DOOR
    cells: list[CellRecord] = field(default_factory=list)
    drop: Literal["", "out", "in"] = ""
    branch: Index = 0
    id: ObjectId = 0


class RoadRecord(Record):
    rooms: tuple[Index, Index]
    doors: tuple[Index, Index]
    bends: list[CellRecord]
    one_way: bool = False
    cells: list[CellRecord] = field(default_factory=list)
    properties: list[PropertyRecord] = field(default_factory=list)
    id: ObjectId = 0


class KeyCellRecord(Record):
    x: Annotated[int, Meta(ge=-1, le=MAX_SIDE)]
    y: Annotated[int, Meta(ge=-1, le=MAX_SIDE)]


class LockRecord(Record):
    doors: list[Index]
    key: KeyCellRecord
    name: str = ""
    required: bool = False


class KeyRecord(Record):
    name: str
    x: Coordinate
    y: Coordinate
    spent: bool


class SpawnRecord(Record):
    kind: str
    x: Coordinate
    y: Coordinate
    solid: bool = False


class LevelRecord(Record):
    width: Length
    height: Length
    seed: str
    seed_type: Literal["string", "integer"]
    tiles: list[str]
    legend: list[LegendRecord]
    rooms: list[RoomRecord]
    doors: list[DoorRecord]
    roads: list[RoadRecord]
    start: Index
    exit: Index
    stairs_up: CellRecord
    stairs_down: CellRecord
    locks: list[LockRecord]
    spawns: list[SpawnRecord]
    pruned: list[RoomRecord]
    keys: list[KeyRecord] = field(default_factory=list)
    terrain: list[TerrainRecord] = field(default_factory=list)
    outline: list[str] = field(default_factory=list)
    #: Absent in version 1, where it is inferred from the door widths.
    road_width: Length | None = None
    unpaired_doors: list[Index] = field(default_factory=list)
    next_id: ObjectId = 0
    dug_cells: list[CellRecord] = field(default_factory=list)
    reassigned_cells: list[CellRecord] = field(default_factory=list)
    carved_cells: list[CellRecord] = field(default_factory=list)
    filled_doors: list[FilledDoorRecord] = field(default_factory=list)
    settings: list[SettingRecord] = field(default_factory=list)


class DungeonRecord(Record):
    floors: list[LevelRecord]
    aligned: bool = True


#: Sentinel for None, because the format has no nulls.
NO_KEY = KeyCellRecord(-1, -1)
LEGEND = [
    LegendRecord(GLYPHS[tile], tile.name.lower(), is_walkable(tile), is_transparent(tile))
    for tile in Tile
]
