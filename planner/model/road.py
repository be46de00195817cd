"""Roads."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, Self

import attrs
from numpy.typing import NDArray

from planner.errors import PlanError
from planner.geometry.cells import Box, Cell, iterate_bfs, normalize_cells
from planner.model.door import Door, DoorKind, attach_door
from planner.model.properties import NO_PROPERTIES, Properties, validate_properties
from planner.model.room import Room
from planner.validation import format_value, validate_bool, validate_sequence


@attrs.frozen(repr=False)
class Road:
    """A connection between two doors.

    `from_cells` creates a road of any shape. Otherwise it is as wide as its doors, and runs in
    straight segments from the first door through each bend (B) to the second door::

        +,,B
           ,
           B,,,+

    Through a wall one cell thick, its two doors have the same cells and the road has none.
    """

    #: Its two doors.
    doors: tuple[Door, Door]
    #: The top left cell of the square at each turn.
    bends: tuple[Cell, ...] = ()
    #: Whether it leads only from `rooms[0]` to `rooms[1]`.
    one_way: bool = attrs.field(default=False, kw_only=True)
    # The cells of an irregular road. Empty if `bends` defines them.
    shape: tuple[Cell, ...] = attrs.field(default=(), kw_only=True)
    #: User-defined data: a read-only mapping of names to str, int, float or bool.
    properties: Properties = attrs.field(
        default=NO_PROPERTIES, converter=validate_properties, hash=False, kw_only=True
    )

    @classmethod
    def from_cells(
        cls, doors: tuple[Door, Door], cells: Iterable[Cell], *, one_way: bool = False
    ) -> Self:
        """Return a road between `doors` on arbitrary `cells`, which may curve and vary in width."""
        if len(validated_doors := validate_sequence("doors", doors, Door)) != 2:
            raise PlanError(f"doors must be two doors, not {len(validated_doors)}")
        first, second = validated_doors
        shape = normalize_cells(cells)
        return cls((first, second), one_way=validate_bool("one_way", one_way), shape=shape)

    @property
    def rooms(self) -> tuple[Room, Room]:
        """The two rooms that it connects, in the order of `doors`."""
        first, second = self.doors
        return first.room, second.room

    def other(self, room: Room) -> Room:
        """Return the room at the opposite end from `room`."""
        first, second = self.rooms
        if room == first:
            return second
        if room == second:
            return first
        raise PlanError(f"{format_value(room)} is at neither end of {self!r}")

    def one_way_from(self, room: Room) -> Road:
        """Return a copy that leads only from `room` to its other end."""
        return attrs.evolve(
            self if self.other(room) == self.rooms[1] else reverse_road(self), one_way=True
        )

    @cached_property
    def cells(self) -> tuple[Cell, ...]:
        """The cells between the doors, by distance from the first door. Empty if the doors meet."""
        first, second = self.doors
        if first.cell == second.cell and not (self.shape or self.bends):
            return ()
        road_cells = dict.fromkeys(
            self.shape or [cell for leg in self.legs() for cell in leg.list_cells()]
        )
        if not self.shape:
            for cell in first.cells + second.cells:
                road_cells.pop(cell, None)
        reached = dict.fromkeys(
            cell for cell, _ in iterate_bfs(first.cells, road_cells) if cell in road_cells
        )
        return tuple(reached | road_cells)

    @property
    def length(self) -> int:
        """The shortest path length between the doors, or 0 if they share their cells."""
        first, second = self.doors
        if self.shape or first.shape or second.shape:
            return self._bfs_length
        if first.width > 1 and self.bends:
            return self._compute_wide_length()
        steps, (x, y) = 0, first.cell
        for next_x, next_y in (*self.bends, second.cell):
            steps += abs(next_x - x) + abs(next_y - y)
            x, y = next_x, next_y
        return steps

    @cached_property
    def box(self) -> Box:
        """A box that contains the road and its doors."""
        first, second = self.doors
        points = first.cell, second.cell, *self.bends, *self.shape, *first.shape, *second.shape
        xs, ys = zip(*points)
        width = max(first.width, second.width)
        return Box(min(xs), min(ys), max(xs) + width, max(ys) + width)

    def legs(self) -> list[Box]:
        """Return its straight segments, including the doors, as boxes that overlap at the bends."""
        return [Box(x.start, y.start, x.stop, y.stop) for y, x in self._iterate_leg_slices()]

    def paint(self, array: NDArray[Any], value: int) -> None:
        """Set its cells to `value` in the map-sized `array`. Paint its doors afterwards."""
        first, second = self.doors
        if first.width == 1 and not (self.shape or second.shape):
            # Fast path for the common case: filling lines takes half the time of filling boxes.
            x, y = first.cell
            for next_x, next_y in (*self.bends, second.cell):
                if next_x > x:
                    array[y, x : next_x + 1].fill(value)
                elif next_x < x:
                    array[y, next_x : x + 1].fill(value)
                elif next_y > y:
                    array[y : next_y + 1, x].fill(value)
                elif next_y < y:
                    array[next_y : y + 1, x].fill(value)
                x, y = next_x, next_y
            return
        for leg in self._iterate_leg_slices():
            array[leg].fill(value)
        for x, y in self.shape:
            array[y, x] = value

    def _iterate_leg_slices(self) -> Iterator[tuple[slice[int, int], slice[int, int]]]:
        first, second = self.doors
        if self.shape or first.shape or second.shape:
            return
        # Along the road, a door is one cell long and a bend as long as it is wide.
        (x, y), length, width = first.cell, 1, first.width
        for waypoint in (*self.bends, second.cell):
            (next_x, next_y), next_length = waypoint, 1 if waypoint == second.cell else width
            if next_x != x:
                span = slice(x, next_x + next_length) if next_x > x else slice(next_x, x + length)
                yield slice(y, y + width), span
            elif next_y != y:
                span = slice(y, next_y + next_length) if next_y > y else slice(next_y, y + length)
                yield span, slice(x, x + width)
            x, y, length = next_x, next_y, next_length

    @cached_property
    def _bfs_length(self) -> int:
        first, second = self.doors
        goal_cells = set(second.cells)
        search = iterate_bfs(first.cells, goal_cells.union(self.shape or self.cells))
        return next((steps for cell, steps in search if cell in goal_cells), 0)

    def _compute_wide_length(self) -> int:
        """Return the length of a wide road, tracking the nearest cells of each bend in turn."""
        first, second = self.doors
        steps, (left, top, right, bottom) = 0, first.box()
        for waypoint in [
            *(Box.from_cell(bend, first.width, first.width) for bend in self.bends),
            second.box(),
        ]:
            steps_x, left, right = _step_to_interval(left, right, waypoint.left, waypoint.right)
            steps_y, top, bottom = _step_to_interval(top, bottom, waypoint.top, waypoint.bottom)
            steps += steps_x + steps_y
        return steps

    def __repr__(self) -> str:
        one_way = ", one way" if self.one_way else ""
        return f"Road({self.doors[0].cell} to {self.doors[1].cell}{one_way})"


def reverse_road(road: Road) -> Road:
    """Return a copy of `road` with its doors and bends in reverse order."""
    return attrs.evolve(road, doors=road.doors[::-1], bends=road.bends[::-1])


def attach_road(road: Road, first_room: Room, second_room: Room) -> Road:
    """Return `road` with its doors attached to these rooms, or itself if they already are."""
    first, second = attach_door(road.doors[0], first_room), attach_door(road.doors[1], second_room)
    is_unchanged = first is road.doors[0] and second is road.doors[1]
    return road if is_unchanged else attrs.evolve(road, doors=(first, second))


def _step_to_interval(low: int, high: int, next_low: int, next_high: int) -> tuple[int, int, int]:
    """Return the distance from [low, high) to [next_low, next_high), and the subrange reached."""
    if next_low >= high:
        return next_low - high + 1, next_low, next_low + 1
    if next_high <= low:
        return low - next_high + 1, next_high - 1, next_high
    return 0, max(low, next_low), min(high, next_high)


def infer_road_width(roads: Iterable[Road]) -> int:
    """Return the width that `roads` were built with, inferred from their doors."""
    widths = (
        door.width
        for road in roads
        for door in road.doors
        if door.kind != DoorKind.OPEN or not (road.shape or door.shape or road.length == 0)
    )
    return min(widths, default=1)
