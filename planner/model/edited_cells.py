"""State that makes the result of `edit` independent of how changes are split across calls."""

from collections.abc import Set

import attrs

from planner.geometry.cells import Cell


@attrs.frozen(repr=False)
class EditedCells:
    """Walkable cells whose owner `edit` chose, and may choose again."""

    #: Cells that were solid.
    dug: frozenset[Cell] = frozenset()
    #: Cells of a road or a door, such as those of a blocked road that is now a corridor room.
    reassigned: frozenset[Cell] = frozenset()
    #: Cells that were removed from a room, for example to make a door.
    carved: frozenset[Cell] = frozenset()
    #: The original cells of each partly filled door. Clearing them restores that door.
    filled_doors: frozenset[frozenset[Cell]] = frozenset()

    def __contains__(self, cell: object) -> bool:
        return cell in self.dug or cell in self.reassigned or cell in self.carved

    def discard(self, cells: Set[Cell]) -> EditedCells:
        """Return a copy without `cells`."""
        filled_doors = frozenset(filter(cells.isdisjoint, self.filled_doors))
        return EditedCells(
            self.dug - cells, self.reassigned - cells, self.carved - cells, filled_doors
        )
