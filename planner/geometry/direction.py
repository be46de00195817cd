"""The four compass directions."""

import enum
from typing import Any


class Direction(enum.Enum):
    """A compass direction. The members are ordered clockwise from north.

    >>> Direction.NORTH.delta, Direction.NORTH.opposite
    ((0, -1), Direction.SOUTH)
    """

    #: The reverse direction.
    opposite: Direction

    NORTH = (0, -1)
    EAST = (1, 0)
    SOUTH = (0, 1)
    WEST = (-1, 0)

    def __init__(self, *delta: Any) -> None:
        #: The offset of one step, as (dx, dy).
        self.delta: tuple[int, int] = delta
        #: Whether it is east or west.
        self.is_horizontal: bool = delta[0] != 0
        #: Whether a step increases x or y: True for east and south.
        self.is_increasing: bool = sum(delta) > 0
        #: The number of quarter turns clockwise from north.
        self.heading: int = len(type(self).__members__)

    @classmethod
    def of_heading(cls, heading: int) -> Direction:
        """Return the direction that is `heading` quarter turns clockwise from north."""
        return _CLOCKWISE[heading % 4]

    # `Enum.__hash__` is implemented in Python, and directions are dict keys in inner loops.
    __hash__ = object.__hash__

    def __repr__(self) -> str:
        return f"Direction.{self.name}"


NORTH, EAST, SOUTH, WEST = _CLOCKWISE = tuple(Direction)
NORTH.opposite, EAST.opposite, SOUTH.opposite, WEST.opposite = SOUTH, WEST, NORTH, EAST
