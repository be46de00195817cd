"""Positioned rooms and roads that are not yet on a map."""

import functools
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import attrs

from planner.model import Box, Cell, Door, Road, Room
from planner.model.room import translate_room
from planner.rooms.footprints import strip_footprint
from planner.rooms.stair_rooms import list_stair_cells


class MapLimits(NamedTuple):
    """Where a drawing must fit. None means unlimited."""

    max_width: int | None = None
    max_height: int | None = None
    #: A cell of the map that the room `anchor_room` must contain.
    anchor: Cell | None = None
    anchor_room: int | None = None

    def admits(self, bounds: Box, anchor_room_box: Box | None = None) -> bool:
        """Return whether a drawing with `bounds` fits, given any box of its anchor room."""
        if (self.max_width or bounds.width) < bounds.width:
            return False
        if (self.max_height or bounds.height) < bounds.height:
            return False
        return anchor_room_box is None or anchor_room_box.overlaps(self.find_anchor_region(bounds))

    def find_anchor_region(self, bounds: Box) -> Box:
        """Return the cells of a drawing that can move to `anchor` with `bounds` on the map."""
        assert self.anchor
        x, y = self.anchor
        left = bounds.right + x - self.max_width if self.max_width else bounds.left
        top = bounds.bottom + y - self.max_height if self.max_height else bounds.top
        return Box(left, top, bounds.left + x + 1, bounds.top + y + 1)


@attrs.frozen
class GraphDrawing:
    """A room for each node, and a road for each edge, keyed by (lower node, higher node)."""

    rooms: Sequence[Room]
    roads: Mapping[tuple[int, int], Road]

    @cached_property
    def box(self) -> Box:
        """The bounding box of all rooms and roads, including the surrounding wall."""
        legs = [leg for road in self.roads.values() for leg in road.legs()]
        return functools.reduce(Box.union, [room.box for room in self.rooms] + legs).expand(1)

    @property
    def max_road_length(self) -> int:
        """The length of the longest road, in steps from door to door."""
        return max((road.length for road in self.roads.values()), default=0)

    def find_offset(self, limits: MapLimits) -> Cell | None:
        """Return the translation to the middle of the map or to the anchor. None if none fits."""
        box = self.box
        if not limits.admits(box):
            return None
        if limits.anchor is None or limits.anchor_room is None:
            margin_x = ((limits.max_width or box.width) - box.width) // 2
            margin_y = ((limits.max_height or box.height) - box.height) // 2
            return margin_x - box.left, margin_y - box.top
        cell = self.find_stair_cell(limits.anchor_room, limits.find_anchor_region(box))
        return cell and (limits.anchor[0] - cell[0], limits.anchor[1] - cell[1])

    def find_stair_cell(self, room_index: int, region: Box) -> Cell | None:
        """Return the cell in `region` that can hold stairs and is nearest to the room's centre."""
        room = strip_footprint(self.rooms[room_index])
        x, y = room.center
        cells = list_stair_cells(room, (), 1)
        return min(
            (cell for cell in cells if region.contains(Box.from_cell(cell))),
            key=lambda cell: (abs(cell[0] - x) + abs(cell[1] - y), cell),
            default=None,
        )

    def translate(self, offset: Cell, room_fields: Sequence[Mapping[str, Any]]) -> GraphDrawing:
        """Return a copy moved by `offset`, with `room_fields` set on each room."""
        dx, dy = offset
        rooms = {
            room: attrs.evolve(
                strip_footprint(translate_room(room, room.x + dx, room.y + dy)), **fields
            )
            for room, fields in zip(self.rooms, room_fields)
        }

        def translate_door(door: Door) -> Door:
            x, y = door.cell
            return Door(rooms[door.room], door.direction, (x + dx, y + dy), door.width)

        roads = {
            ends: Road(
                (translate_door(road.doors[0]), translate_door(road.doors[1])),
                tuple((x + dx, y + dy) for x, y in road.bends),
            )
            for ends, road in self.roads.items()
        }
        return GraphDrawing(list(rooms.values()), roads)
