"""Rooms."""

import enum
from collections.abc import Hashable, Iterable, Mapping
from functools import cached_property
from typing import Any, Self

import attrs
import numpy as np
from numpy.typing import NDArray

from planner.errors import PlanError
from planner.geometry import masks
from planner.geometry.cells import NO_CELLS, Box, Cell, CellSet
from planner.geometry.masks import Mask
from planner.model.pretty import print_as_repr
from planner.model.properties import NO_PROPERTIES, Properties, validate_properties
from planner.model.terrain import WATER, Patch, group_cells_by_terrain_name
from planner.validation import (
    MAX_SIDE,
    format_value,
    validate_hashable,
    validate_integer,
    validate_map_size,
    validate_names,
)

#: Marks a wall cell where a door may go. A room with no such mark allows doors anywhere.
DOOR_MARK = "+"
#: The tag of a room that is only a junction or a dead end.
CORRIDOR_TAG = "corridor"
_NO_TAGS = frozenset[str]()


def _validate_tags(tags: Iterable[str]) -> frozenset[str]:
    return _NO_TAGS if tags is _NO_TAGS else frozenset(validate_names("tags", tags))


class Protection(enum.IntEnum):
    """Restrictions on automatic changes to a room. Each value includes the lower ones."""

    NONE = 0
    #: The user drew or sized its floor, so lakes, tunnels and `reroll` keep that shape.
    FLOOR = 1
    #: A required template. It gets no role or twist, and stairs or keys only as a last resort.
    REQUIRED = 2
    #: It has a role. It gets no keys either, unless it is the start.
    ROLE = 3


@attrs.frozen
class RoomSource:
    """The Tiled file that a room was drawn in."""

    path: str
    #: The map position of the top left cell of the drawn floor's box, after any rotation.
    top_left: Cell


@attrs.frozen(repr=False, unsafe_hash=False)
class Room:
    """A connected area of floor. Create one with `rect` or `from_cells`."""

    #: The left column of the floor's bounding box.
    x: int
    #: The top row of the floor's bounding box.
    y: int
    #: The width of the floor's bounding box.
    width: int
    #: The height of the floor's bounding box.
    height: int
    # One byte per cell of the box, in row-major order: 1 for floor.
    mask: bytes
    #: The name it was given, or None.
    name: Hashable = None
    #: The name of the template it was made from, or None.
    template: str | None = None
    #: Each letter and door mark of its template, with its cell.
    marks: tuple[tuple[str, Cell], ...] = ()
    #: User-defined labels.
    tags: frozenset[str] = attrs.field(default=_NO_TAGS, converter=_validate_tags, kw_only=True)
    #: The name of its role, or None. The name is also in `tags`.
    role: str | None = attrs.field(default=None, kw_only=True)
    # Its terrain patches, which are translated with it.
    patches: tuple[Patch, ...] = attrs.field(default=(), kw_only=True)
    #: Whether its template was mirrored left to right, before it was rotated.
    mirrored: bool = attrs.field(default=False, kw_only=True)
    #: The clockwise rotation of its template, in quarter turns.
    turns: int = attrs.field(default=0, kw_only=True)
    # The file that its decoration is copied from.
    source: RoomSource | None = attrs.field(default=None, kw_only=True)
    #: Whether its floor comes from a template or from a graph node's `size`.
    fixed_floor: bool = attrs.field(default=False, kw_only=True)
    #: Whether it comes from a required template.
    is_set_piece: bool = attrs.field(default=False, kw_only=True)
    #: User-defined data: a read-only mapping of names to str, int, float or bool.
    properties: Properties = attrs.field(
        default=NO_PROPERTIES, converter=validate_properties, hash=False, kw_only=True
    )

    @classmethod
    def rect(
        cls,
        x: int,
        y: int,
        width: int,
        height: int,
        name: Hashable = None,
        *,
        tags: Iterable[str] = (),
    ) -> Self:
        """Return a rectangular room whose top left floor cell is (x, y). The size excludes walls.

        >>> Room.rect(2, 2, 6, 4, name="hall")
        Room('hall', 6x4 at (2, 2))
        """
        x = validate_integer("x", x, -MAX_SIDE, MAX_SIDE)
        y = validate_integer("y", y, -MAX_SIDE, MAX_SIDE)
        width, height = validate_map_size(width, height, min_side=1)
        return cls(
            x,
            y,
            width,
            height,
            b"\1" * (width * height),
            validate_hashable("name", name),
            tags=tags,
        )

    @classmethod
    def from_cells(
        cls, cells: Iterable[Cell], name: Hashable = None, *, tags: Iterable[str] = ()
    ) -> Self:
        """Return a room of any shape. `cells` must be 4-connected.

        >>> list(Room.from_cells([(2, 2), (1, 2), (1, 1)]).cells)
        [(1, 1), (1, 2), (2, 2)]
        """
        if not (floor := CellSet.from_cells(cells)):
            raise PlanError("cells is empty: a room needs at least one cell")
        floor = CellSet.from_mask(floor.array, floor.x, floor.y)
        x, y = floor.x, floor.y
        rectangle = cls.rect(x, y, floor.width, floor.box.height, name, tags=tags)
        labels, count = masks.label_components(floor.array)
        if count > 1:
            first, second = (np.argwhere(labels == label)[0, ::-1] + (x, y) for label in (1, 2))
            raise PlanError(
                f"cells must be 4-connected, but there is no path from "
                f"{tuple(first.tolist())} to {tuple(second.tolist())}"
            )
        return attrs.evolve(rectangle, mask=floor.mask)

    @cached_property
    def cells(self) -> CellSet:
        """Its floor cells, excluding walls and water, as a read-only set in row-major order."""
        return CellSet(self.x, self.y, self.width, self.mask)

    @cached_property
    def water(self) -> CellSet:
        """The cells of its ponds."""
        return self.terrain.get(WATER.name, NO_CELLS)

    @property
    def terrain(self) -> Mapping[str, CellSet]:
        """The cells of each terrain that it has, by name."""
        return group_cells_by_terrain_name(self.patches)

    @property
    def center(self) -> Cell:
        """The floor cell nearest the center of its box."""
        column, row = self.width // 2, self.height // 2
        if self.mask[row * self.width + column]:
            return self.x + column, self.y + row
        return self._floor_cell_nearest_center

    @property
    def box(self) -> Box:
        """The bounding box of its floor."""
        return Box(self.x, self.y, self.x + self.width, self.y + self.height)

    @property
    def is_rect(self) -> bool:
        """Whether its floor fills its box."""
        return 0 not in self.mask

    @property
    def floor(self) -> Mask:
        """Its box as a read-only boolean array, indexed [y, x], that is True on its cells."""
        return np.ndarray((self.height, self.width), bool, self.mask)

    @property
    def protection(self) -> Protection:
        # Every pass uses this definition of a protected room.
        if self.role:
            return Protection.ROLE
        if self.is_set_piece:
            return Protection.REQUIRED
        return Protection.FLOOR if self.fixed_floor else Protection.NONE

    @property
    def is_reserved(self) -> bool:
        """Whether stairs, keys and twists avoid it: it has a role, or its template is required."""
        return self.protection >= Protection.REQUIRED

    def marked(self, letter: str) -> tuple[Cell, ...]:
        """Return the cells that its template marks with `letter`."""
        return tuple(cell for mark, cell in self.marks if mark == letter)

    def paint(self, array: NDArray[Any], value: int) -> None:
        """Set its cells to `value` in the map-sized `array`."""
        box = array[self.y : self.y + self.height, self.x : self.x + self.width]
        if self.is_rect:
            box.fill(value)
        else:
            box[self.floor] = value

    @cached_property
    def _floor_cell_nearest_center(self) -> Cell:
        rows, columns = self.floor.nonzero()
        nearest = ((columns - self.width // 2) ** 2 + (rows - self.height // 2) ** 2).argmin()
        return self.x + int(columns[nearest]), self.y + int(rows[nearest])

    def __hash__(self) -> int:
        # Constant time for any floor size, and identical in every process.
        return self.y * 32_003 + self.x

    def __repr__(self) -> str:
        name = "" if self.name is None else f"{format_value(self.name)}, "
        return f"Room({name}{self.width}x{self.height} at ({self.x}, {self.y}))"

    _repr_pretty_ = print_as_repr


def create_room_from_mask(floor: Mask, x: int, y: int) -> Room:
    """Return a room at (x, y). `floor` must be connected and cropped to its bounding box."""
    height, width = floor.shape
    return Room(x, y, width, height, floor.tobytes())


def translate_room(room: Room, x: int, y: int) -> Room:
    """Return a copy of `room` with the top left cell of its box at (x, y)."""
    dx, dy = x - room.x, y - room.y
    marks = tuple((letter, (column + dx, row + dy)) for letter, (column, row) in room.marks)
    patches = tuple(
        (terrain, attrs.evolve(cells, x=cells.x + dx, y=cells.y + dy))
        for terrain, cells in room.patches
    )
    source = room.source and RoomSource(
        room.source.path, (room.source.top_left[0] + dx, room.source.top_left[1] + dy)
    )
    return attrs.evolve(room, x=x, y=y, marks=marks, patches=patches, source=source)


def replace_room_floor(room: Room, floor: CellSet) -> Room:
    """Return a copy of `room` on `floor`, which must be connected and cropped to its bounds."""
    x, y, width, height = floor.x, floor.y, floor.width, floor.box.height
    return attrs.evolve(room, x=x, y=y, width=width, height=height, mask=floor.mask)
