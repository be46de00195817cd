"""`Fault`, and the numbers of the promises that `check` tests."""

import attrs
import numpy as np

from planner.geometry.masks import Mask
from planner.model import Cell

OWNERSHIP_PROMISE = 1
CONNECTIVITY_PROMISE = 2
GRAPH_PROMISE = 3
DOOR_PROMISE = 4
FAIRNESS_PROMISE = 7
_TITLES = {
    OWNERSHIP_PROMISE: "owned",
    CONNECTIVITY_PROMISE: "connected",
    GRAPH_PROMISE: "the graph is the truth",
    DOOR_PROMISE: "doors are doors",
    FAIRNESS_PROMISE: "locks are fair",
}


@attrs.frozen(repr=False)
class Fault:
    """One violation of a promise by a level."""

    #: The promise's number.
    promise: int
    #: A description of the violation.
    message: str
    #: The cells location it occurs.
    cells: tuple[Cell, ...] = attrs.field(converter=tuple[Cell, ...])

    def __str__(self) -> str:
        listed_cells = ", ".join(map(str, self.cells[:4]))
        overflow = f" and {len(self.cells) - 4} more" if len(self.cells) > 4 else ""
        location = f", at {listed_cells}{overflow}" if listed_cells else ""
        return f"promise {self.promise} ({_TITLES[self.promise]}): {self.message}{location}"

    def __repr__(self) -> str:
        return f"<Fault: {self}>"


def create_faults_from_mask(mask: Mask, promise: int, message: str) -> list[Fault]:
    """Return one fault with all the cells of `mask`, or an empty list if it has none."""
    if not mask.any():
        return []
    return [Fault(promise, message, tuple((x, y) for y, x in np.argwhere(mask).tolist()))]
