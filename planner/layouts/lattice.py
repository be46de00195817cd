"""The lattice of room slots on a masked map. `slots` defines a slot."""

from typing import Self

import attrs
import numpy as np

from planner.geometry import masks
from planner.geometry.masks import Mask


@attrs.frozen
class SlotLattice:
    """The slots of a map, offset to maximise the number that lie on its mask."""

    #: The x at which each column of slots starts, then the x at which the last one ends.
    xs: list[int]
    #: The same for rows.
    ys: list[int]
    #: Which slots can hold a room, indexed [row, column].
    free: Mask

    @classmethod
    def from_mask(cls, mask: Mask, width: int, height: int, gap: int) -> Self:
        """Return the lattice with the most free slots for `width` x `height` rooms, `gap` apart."""
        slot_width, slot_height = width + gap, height + gap
        positions = masks.erode_rectangle(mask, width, height)
        row_count, column_count = -(-mask.shape[0] // slot_height), -(-mask.shape[1] // slot_width)
        padded_width, padded_height = column_count * slot_width, row_count * slot_height
        padded = np.zeros((padded_height, padded_width), bool)
        padded[: positions.shape[0], : positions.shape[1]] = positions
        counts_by_y_offset = padded.reshape(row_count, slot_height, -1).sum(axis=0, dtype=np.int32)
        counts_by_offset = counts_by_y_offset.reshape(slot_height, column_count, slot_width).sum(
            axis=1
        )
        y, x = divmod(int(counts_by_offset.argmax()), slot_width)
        return cls(
            xs=[*range(x, padded_width, slot_width), padded_width + x],
            ys=[*range(y, padded_height, slot_height), padded_height + y],
            free=padded[y::slot_height, x::slot_width],
        )
