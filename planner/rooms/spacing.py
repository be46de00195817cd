"""Validate the positions and names of rooms that the user supplies."""

from collections.abc import Hashable, Sequence

import numpy as np

from planner.errors import PlanError
from planner.geometry import masks
from planner.model import Room
from planner.validation import MAX_ROOMS, format_value

# Floors never touch, even diagonally. In a wall this thin, a road's two doors share their cells.
_WALL_THICKNESS = 1


def validate_room_placement(rooms: Sequence[Room], width: int, height: int) -> None:
    """Raise PlanError if any of `rooms` are out of bounds, too close or have the same name."""
    if not 1 <= len(rooms) <= MAX_ROOMS:
        raise PlanError(f"rooms must contain from 1 to {MAX_ROOMS} rooms, not {len(rooms)}")
    rooms_by_name: dict[Hashable, Room] = {}
    for room in rooms:
        if len(room.mask) != room.width * room.height:
            raise PlanError(f"{room!r} has no floor: make rooms with Room.rect or Room.from_cells")
        _validate_room_bounds(room, width, height)
        if room.name in rooms_by_name:
            raise PlanError(
                f"rooms {rooms_by_name[room.name]!r} and {room!r} share the name "
                f"{format_value(room.name)}: rename one"
            )
        if room.name is not None:
            rooms_by_name[room.name] = room

    # Padded, so that the wall around every room is inside the array.
    padding = 2 * _WALL_THICKNESS
    padded_labels = np.zeros((height + padding, width + padding), np.int32)
    labels = padded_labels[_WALL_THICKNESS:, _WALL_THICKNESS:]
    for label, room in enumerate(rooms, 1):
        bottom, right = room.y + room.height + padding, room.x + room.width + padding
        nearby_labels = padded_labels[room.y : bottom, room.x : right]
        if not room.is_rect:
            nearby_labels = nearby_labels[masks.dilate_square(room.floor, padding + 1)]
        if np.count_nonzero(nearby_labels):
            other_room = rooms[int(nearby_labels.max()) - 1]
            conflict = "are too close" if other_room.cells.isdisjoint(room.cells) else "overlap"
            raise PlanError(
                f"rooms {other_room!r} and {room!r} {conflict}: leave a wall cell between their "
                "floors"
            )
        room.paint(labels, label)


def _validate_room_bounds(room: Room, width: int, height: int) -> None:
    """Raise PlanError unless `room` and its wall fit in a map of `width` by `height`."""
    if room.x < 1 or room.y < 1:
        raise PlanError(
            f"{room!r} has x={room.x}, y={room.y}; both must be at least 1, so that the border "
            "remains wall"
        )
    for dimension, side, min_side in (
        ("width", width, room.x + room.width + 1),
        ("height", height, room.y + room.height + 1),
    ):
        if side < min_side:
            raise PlanError(
                f"{room!r} and its wall do not fit in {dimension}={side}: "
                f"move it, or use a {dimension} of at least {min_side}"
            )
