"""Assert that a level is valid, and report its faults on a map."""

from collections.abc import Sequence

from planner.checks import Fault, check
from planner.model import Cell, Level

_FAULT_GLYPH = "X"
# Limits on the size of a failure message.
_MAX_COLUMN_COUNT = 120
_MAX_ROW_COUNT = 60
_MAX_FAULT_COUNT = 20


def assert_valid(level: Level) -> None:
    """Raise `AssertionError` if `check(level)` finds faults, showing the map with X on each."""
    __tracebackhide__ = True
    if faults := check(level):
        heading = f"{level!r} has {len(faults)} fault{'s' * (len(faults) > 1)}:"
        lines = [heading, *map(str, faults[:_MAX_FAULT_COUNT]), *_render_fault_map(level, faults)]
        raise AssertionError("\n".join(lines))


def _render_fault_map(level: Level, faults: Sequence[Fault]) -> list[str]:
    """Return a caption and the map's rows, cropped around the first cell of `faults`."""
    try:
        rows = str(level).split("\n")
    except IndexError, ValueError:
        return ["The map cannot be rendered, because an object is out of bounds."]
    fault_cells: dict[Cell, None] = dict.fromkeys(cell for fault in faults for cell in fault.cells)
    center_x, center_y = next(iter(fault_cells), (0, 0))
    left = max(min(center_x - _MAX_COLUMN_COUNT // 2, level.width - _MAX_COLUMN_COUNT), 0)
    top = max(min(center_y - _MAX_ROW_COUNT // 2, level.height - _MAX_ROW_COUNT), 0)
    marked_rows = [
        "".join(
            _FAULT_GLYPH if (x, y) in fault_cells else glyph
            for x, glyph in enumerate(row[left : left + _MAX_COLUMN_COUNT], left)
        )
        for y, row in enumerate(rows[top : top + _MAX_ROW_COUNT], top)
    ]
    return [f"The map from {(left, top)}, with the bad cells marked:", *marked_rows]
