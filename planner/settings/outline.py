"""The `outline` option: the shape that a level must lie in."""

import attrs
import numpy as np

from planner.errors import PlanError
from planner.geometry import masks
from planner.geometry.masks import Mask
from planner.rooms.glyph_grids import create_glyph_grid, split_dedented_lines
from planner.validation import format_value, validate_cell_count


@attrs.frozen(eq=False)
class Outline:
    """An outline at the size that it was given in."""

    #: True inside, indexed [y, x].
    mask: Mask
    #: Whether it came from a drawing, which is scaled to the map. An array must match the map.
    is_scalable: bool

    def scale_to_map(self, width: int, height: int) -> Mask:
        """Return the mask for a map of `width` by `height`, if roads can reach all of it."""
        row_count, column_count = self.mask.shape
        if not self.is_scalable and (column_count, row_count) != (width, height):
            raise PlanError(
                f"outline is {column_count}x{row_count}, indexed [y, x], but the map is "
                f"{width}x{height}: leave width and height out"
            )
        validate_cell_count("outline", width * height)
        ys, xs = np.indices((height, width), sparse=True)
        mask: Mask = self.mask[ys * row_count // height, xs * column_count // width]
        interior = masks.erode_square(mask, 3)
        if (disconnected := interior & ~masks.find_largest_component(interior)).any():
            y, x = (np.argwhere(disconnected)[0] + 1).tolist()
            raise PlanError(
                f"outline has a part at ({x}, {y}) that no road could reach: join it to the rest, "
                "at least 3 cells wide"
            )
        return mask


def convert_outline(outline: object) -> Outline | None:
    """Return `outline`, a drawing or a 2-D boolean array, as an `Outline`."""
    if outline is None or isinstance(outline, Outline):
        return outline
    if isinstance(outline, str):
        return Outline(_parse_drawing(outline), is_scalable=True)
    try:
        mask = np.asarray(outline)
    except ValueError:
        mask = np.zeros(0)
    if mask.ndim != 2 or mask.dtype != bool:
        raise PlanError(
            f"outline must be a 2-D boolean array or a drawing, not {format_value(outline)}"
        )
    return Outline(mask, is_scalable=False)


def _parse_drawing(drawing: str) -> Mask:
    """Return True for each "." of `drawing`, or for each "#" if it has no "."."""
    lines = split_dedented_lines(drawing)
    if unknown_glyphs := set(drawing) - set(".# \t\r\n\ufeff"):
        raise PlanError(
            f"outline has {min(unknown_glyphs)!r}: draw '.' inside, and '#' or blanks outside"
        )
    if not (width := max(map(len, lines))):
        raise PlanError("outline is empty: draw '.' inside, and '#' or blanks outside")
    validate_cell_count("outline", width * len(lines))
    mask: Mask = create_glyph_grid(lines, " ") == ("." if "." in drawing else "#")
    return mask
