"""Doors."""

import enum
from collections.abc import Iterable
from typing import Any, Literal

import attrs
from numpy.typing import NDArray

from planner.errors import PlanError
from planner.geometry.cells import Box, Cell, normalize_cells
from planner.geometry.direction import Direction
from planner.model.room import Room
from planner.model.tiles import Tile
from planner.validation import validate_instance


class DoorKind(enum.StrEnum):
    """The type of a doorway."""

    #: A built door.
    DOOR = "door"
    #: An opening, such as an archway or a cave mouth. It is drawn as the adjacent ground.
    OPEN = "open"
    #: A built door that looks like wall.
    SECRET = "secret"


#: The kind of built door that each door tile represents.
DOOR_KIND_BY_TILE = {Tile.DOOR: DoorKind.DOOR, Tile.SECRET_DOOR: DoorKind.SECRET}


@attrs.frozen(repr=False, unsafe_hash=False)
class Door:
    """An exit from a room: a straight segment of its wall, or any cells with `from_cells`."""

    #: The room that it belongs to.
    room: Room
    #: The direction in which it leads out of `room`.
    direction: Direction
    #: Its first cell, in row-major order.
    cell: Cell
    #: The number of cells.
    width: int = 1
    #: Whether it is built, open or secret.
    kind: DoorKind = DoorKind.DOOR
    # The cells of an irregular door. Empty for a straight one.
    shape: tuple[Cell, ...] = attrs.field(default=(), kw_only=True)
    #: For an unpaired door that was the top of a drop: whether it leads out of `room` or into it.
    drop: Literal["out", "in"] | None = attrs.field(default=None, kw_only=True)
    #: The number of its road among roads that share cells after an edit, or 0 if none are shared.
    branch: int = attrs.field(default=0, kw_only=True)

    @classmethod
    def from_cells(
        cls, room: Room, direction: Direction, cells: Iterable[Cell], kind: DoorKind = DoorKind.OPEN
    ) -> Door:
        """Return a door on arbitrary `cells`, such as a diagonal cave opening."""
        validate_instance("room", room, Room)
        validate_instance("direction", direction, Direction)
        if not (shape := normalize_cells(cells)):
            raise PlanError("cells is empty: a door needs at least one cell")
        return create_door(room, direction, shape, kind)

    @property
    def cells(self) -> tuple[Cell, ...]:
        """Its cells, in row-major order."""
        return self.shape or ((self.cell,) if self.width == 1 else tuple(self.box().list_cells()))

    def box(self, ahead: int = 0) -> Box:
        """Return the bounding box of its cells, translated `ahead` steps in `direction`."""
        if self.shape:
            dx, dy = self.direction.delta
            return Box.from_cells((x + dx * ahead, y + dy * ahead) for x, y in self.shape)
        x, y = self.cell
        dx, dy = self.direction.delta
        if dx:
            return Box(x + dx * ahead, y, x + dx * ahead + 1, y + self.width)
        return Box(x, y + dy * ahead, x + self.width, y + dy * ahead + 1)

    def paint(self, array: NDArray[Any], value: int) -> None:
        """Set its cells to `value` in the map-sized `array`."""
        if self.width == 1:
            x, y = self.cell
            array[y, x] = value
        else:
            for x, y in self.cells:
                array[y, x] = value

    def __hash__(self) -> int:
        return hash(self.cell) + self.branch

    def __repr__(self) -> str:
        kind = "" if self.kind == DoorKind.DOOR else f", {self.kind}"
        return f"Door({self.direction.name} at {self.cell}{kind})"


def create_door(room: Room, direction: Direction, cells: tuple[Cell, ...], kind: DoorKind) -> Door:
    """Return the door on `cells`, which must be in row-major order."""
    (first_x, first_y), (last_x, last_y) = cells[0], cells[-1]
    if direction.is_horizontal:
        span, wall_coordinates = last_y - first_y, {cell[0] for cell in cells}
    else:
        span, wall_coordinates = last_x - first_x, {first_y, last_y}
    is_straight = span + 1 == len(cells) and len(wall_coordinates) == 1
    return Door(room, direction, cells[0], len(cells), kind, shape=() if is_straight else cells)


def attach_door(door: Door, room: Room) -> Door:
    """Return `door` as a door of `room`, which replaces its own. It may be `door` itself."""
    return door if door.room is room else attrs.evolve(door, room=room)
