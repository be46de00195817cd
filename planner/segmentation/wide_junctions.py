"""Find the forks and dead ends of corridors that are more than one cell wide.

Eroding the map by a square as wide as a corridor makes that corridor one cell wide, so the search
for narrow junctions applies. Dilating its result gives the junctions' cells.
"""

import numpy as np

from planner.geometry import masks
from planner.geometry.masks import Mask
from planner.segmentation.partition import find_junction_cells
from planner.segmentation.widths import list_search_widths


def find_wide_junctions(
    walkable: Mask, chambers: Mask, anchors: Mask, door_mask: Mask, road_width: int
) -> Mask:
    """Return the junction cells of the corridors that are from 2 to `road_width` cells wide."""
    cells = np.zeros_like(walkable)
    for width in list_search_widths(road_width)[1:]:
        positions = masks.erode_square(walkable, width)
        overlaps = (
            positions & ~masks.erode_square(~mask, width) for mask in (chambers, anchors, door_mask)
        )
        cells |= masks.dilate_square(find_junction_cells(positions, *overlaps), width)
    return cells & ~door_mask
