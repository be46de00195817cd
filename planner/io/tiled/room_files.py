"""The Tiled files that a level's rooms were drawn in."""

from pathlib import Path

import attrs

from planner.files.disk import prefix_errors_with_path
from planner.files.tiled.map_file import MapFile
from planner.model import Box, Level
from planner.rooms.tiled_drawings import convert_to_drawing


@attrs.frozen
class RoomFile:
    """A room's map, and the bounding box of its floor there."""

    file: MapFile
    floor_box: Box


def read_room_files(level: Level) -> dict[str, RoomFile]:
    """Read the file of each room that has one. The keys are the rooms' `source.path`."""
    room_files = {}
    for path in dict.fromkeys(room.source.path for room in level.rooms if room.source):
        file = MapFile(Path(path))
        with prefix_errors_with_path(path):
            room_files[path] = RoomFile(file, convert_to_drawing(file).find_floor_box())
    return room_files
