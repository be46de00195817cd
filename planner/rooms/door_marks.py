"""Classify the door glyphs of a drawing as door marks in the outer wall or as inner doors."""

from collections.abc import Iterator

import attrs
import numpy as np
from numpy.typing import NDArray

from planner.geometry import masks
from planner.geometry.masks import Mask
from planner.model import Direction


@attrs.frozen(kw_only=True)
class DrawingLayers:
    """Masks of one drawing. `walkable` includes `doors`, and `walls` excludes wall terrain."""

    walkable: Mask
    doors: Mask
    walls: Mask
    water: Mask

    def find_wall_marks(self) -> Mask:
        """Return the doors that are in a wall, with the room behind and space for a road ahead."""
        if not self.doors.any():
            return self.doors
        interior, floor_or_water = ~self._find_exterior(), self.walkable & ~self.doors | self.water
        marks = np.zeros_like(self.doors)
        for dx, dy in (direction.delta for direction in Direction):
            leads_out = _shift_array(self.walkable, dx, dy) & ~_shift_array(interior, -dx, -dy)
            marks |= self.doors & leads_out & ~_mark_flanks(floor_or_water, dx, dy)
        # A run of doors is part of the room unless all of them have floor on exactly one side.
        return marks & ~masks.select_components(
            marks, masks.count_neighbors_4(self.walkable & ~marks) != 1
        )

    def iterate_edge_marks(self, is_drawn: Mask) -> Iterator[tuple[Mask, Mask]]:
        """Yield masks of the doors on the edge of the floor, and of the door sites just outside."""
        if not (unmatched := self.doors & ~self.find_wall_marks()).any():
            return
        for dx, dy, cells in self._list_edge_cells(is_drawn):
            yield unmatched & cells, _shift_array(unmatched & cells, dx, dy)
            unmatched &= ~cells

    def _list_edge_cells(self, is_drawn: Mask) -> list[tuple[int, int, Mask]]:
        """Return (dx, dy, cells) for the cells from which that step leads to a possible door site.

        Steps off the drawing are listed before steps into a drawn wall. Inner doors are excluded.
        """
        floor, interior = self.walkable & ~self.doors, ~self._find_exterior()
        labels, _ = masks.label_components(floor)
        open_edges, walled_edges = [], []
        for dx, dy in (direction.delta for direction in Direction):
            is_site = (
                self.walls & ~_mark_flanks(~self.walls, dx, dy) & ~_shift_array(interior, -dx, -dy)
            )
            faces_site = _shift_array(is_site, -dx, -dy) & masks.mark_adjacent_cells(self.walkable)
            # Behind an inner door, a wall runs into the room between two parts of its floor.
            left, right = _shift_array(labels, dy, dx), _shift_array(labels, -dy, -dx)
            is_partition = ~floor & (left != right) & (left > 0) & (right > 0)
            is_open = ~_shift_array(is_drawn, -dx, -dy) & _shift_array(
                is_drawn & ~is_partition, dx, dy
            )
            open_edges.append((dx, dy, faces_site & is_open))
            # Against a drawn wall, a door is an inner door if it separates a flank from the floor.
            separates = _mark_flanks(self.walkable & ~_shift_array(self.walkable, dx, dy), dx, dy)
            walled_edges.append((dx, dy, faces_site & _shift_array(floor, dx, dy) & ~separates))
        return open_edges + walled_edges

    def _find_exterior(self) -> Mask:
        """Return the wall cells connected to a 3x3 block of wall, which a road needs."""
        walls = ~masks.pad_array(~self.walls, 2)
        return masks.select_components(walls, masks.open_square(walls, 3))[2:-2, 2:-2]


def _shift_array[T: np.generic](array: NDArray[T], dx: int, dy: int) -> NDArray[T]:
    """Return `array` shifted by the unit step (dx, dy) and filled with zeros."""
    height, width = array.shape
    return masks.pad_array(array, 1)[1 - dy : 1 - dy + height, 1 - dx : 1 - dx + width]


def _mark_flanks(mask: Mask, dx: int, dy: int) -> Mask:
    """Return the cells with a cell of `mask` to their left or right when facing (dx, dy)."""
    return _shift_array(mask, dy, dx) | _shift_array(mask, -dy, -dx)
