"""The data model of a level. This package does not depend on level generation."""

from planner.geometry.cells import Box, Cell, CellSet
from planner.geometry.direction import Direction
from planner.model.contents import Key, Lock, Spawn
from planner.model.door import Door, DoorKind
from planner.model.dungeon import Dungeon
from planner.model.level import Level
from planner.model.replacing import replace, set_properties
from planner.model.road import Road
from planner.model.room import DOOR_MARK, Room
from planner.model.terrain import Terrain
from planner.model.tiles import Tile

__all__ = [
    "DOOR_MARK",
    "Box",
    "Cell",
    "CellSet",
    "Direction",
    "Door",
    "DoorKind",
    "Dungeon",
    "Key",
    "Level",
    "Lock",
    "Road",
    "Room",
    "Spawn",
    "Terrain",
    "Tile",
    "replace",
    "set_properties",
]
