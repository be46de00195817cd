"""Convert the paths of rooms' Tiled files. A save stores relative paths, for portability."""

from collections.abc import Callable
from pathlib import Path
from typing import cast

import attrs

from planner.errors import PlanError
from planner.files.disk import format_relative_path
from planner.model import Dungeon, Level, Room, replace
from planner.validation import format_value


def make_sources_relative[T: Level | Dungeon](saved: T, path: Path) -> T:
    """Return `saved` with paths relative to `path`. Raise PlanError if `path` is a room's file."""

    def convert_path(source: Path) -> str:
        if path.exists() and source.exists() and path.samefile(source):
            raise PlanError(
                f"{format_value(str(path))} is one of the level's rooms: save to another file"
            )
        return format_relative_path(source, path.resolve().parent)

    return _map_sources(saved, convert_path)


def make_sources_absolute[T: Level | Dungeon](saved: T, path: Path) -> T:
    """Return `saved`, which was read from `path`, with absolute paths."""
    return _map_sources(saved, lambda source: str((path.resolve().parent / source).resolve()))


def _map_sources[T: Level | Dungeon](saved: T, convert_path: Callable[[Path], str]) -> T:
    def update_room(room: Room) -> Room:
        source = room.source and attrs.evolve(
            room.source, path=convert_path(Path(room.source.path))
        )
        return attrs.evolve(room, source=source)

    def update_level(level: Level) -> Level:
        if not any(room.source for room in level.rooms + level.pruned):
            return level
        level = replace(level, {room: update_room(room) for room in level.rooms if room.source})
        return attrs.evolve(level, pruned=tuple(map(update_room, level.pruned)))

    if isinstance(saved, Level):
        return cast(T, update_level(saved))
    return cast(T, Dungeon(map(update_level, saved.floors), saved.aligned))
