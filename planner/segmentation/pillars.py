"""Distinguish the obstacles inside a room from the walls between rooms."""

import numpy as np

from planner.geometry import masks
from planner.geometry.masks import Mask
from planner.model.tiles import Grid, Tile
from planner.segmentation.bottlenecks import find_inner_corners
from planner.segmentation.widths import list_search_widths

_MAX_PILLAR_SIDE = 3


def find_pillars_and_ponds(tiles: Grid, floor: Mask, road_width: int) -> Mask:
    """Return the obstacles that `floor` surrounds and that do not make their room narrower."""
    labels, component_count = masks.label_components(~floor, diagonal=True)
    solid = ~floor & (tiles != Tile.WATER.value)
    in_long_wall = np.zeros_like(floor)
    if min(floor.shape) > _MAX_PILLAR_SIDE:
        in_long_wall[:, :-_MAX_PILLAR_SIDE] = masks.erode_rectangle(solid, _MAX_PILLAR_SIDE + 1, 1)
        in_long_wall[:-_MAX_PILLAR_SIDE] |= masks.erode_rectangle(solid, 1, _MAX_PILLAR_SIDE + 1)
    is_pillar = masks.count_cells_by_label(labels, component_count, solid) <= _MAX_PILLAR_SIDE**2
    is_pillar[labels[in_long_wall]] = is_pillar[labels[0, 0]] = is_pillar[0] = False
    if not is_pillar.any():
        return np.zeros_like(floor)
    candidates: Mask = is_pillar[labels]
    is_pillar[labels[_find_wall_segments(floor, solid, candidates & solid, road_width)]] = False
    pillars: Mask = is_pillar[labels]
    return pillars


def _find_wall_segments(floor: Mask, solid: Mask, candidates: Mask, road_width: int) -> Mask:
    """Return at least one cell of each of `candidates` that is a wall between two doorways.

    `W` forms a doorway with a wall, so it is a wall. `P` lies along a wall, or in a colonnade::

        ...#...      #######      ...#...
        .......      .......      .......
        ...W...      ...P...      ...P...
        .......      .......      .......
        ...#...      #######      ...P...
    """
    open_floor = masks.open_square(floor, road_width + 1)
    # An L, T or cross is where walls meet, even if no long wall is near.
    wall_junctions = masks.select_components(
        candidates, masks.dilate_3x3(find_inner_corners(candidates))
    )
    rectangles = candidates & ~wall_junctions

    def find_jambs(jambs: Mask, opposite: Mask) -> Mask:
        arrays = floor, open_floor, jambs, opposite, wall_junctions
        jamb_cells = np.zeros_like(floor)
        for width in list_search_widths(road_width):
            jamb_cells |= _find_column_jambs(width, *arrays)
            jamb_cells |= _find_column_jambs(width, *(array.T for array in arrays)).T
        return jamb_cells

    colonnades = masks.select_components(rectangles, find_jambs(rectangles, rectangles))
    # Beside the inner corner of a hall, a pillar has one doorway but open floor opposite it.
    flanked = _find_flanked_components(rectangles & ~colonnades, floor & ~open_floor)
    segments = find_jambs(flanked, solid & ~rectangles)
    return segments | find_jambs(wall_junctions, solid)


def _find_flanked_components(obstacles: Mask, flanks: Mask) -> Mask:
    """Return the components of `obstacles` that touch `flanks` on two opposite sides."""
    labels, component_count = masks.label_components(obstacles)
    is_flanked = np.zeros(component_count + 1, bool)
    for rows, flank_rows in ((labels, flanks), (labels.T, flanks.T)):
        has_flank_before = (
            masks.count_cells_by_label(rows[1:], component_count, flank_rows[:-1]) > 0
        )
        is_flanked |= has_flank_before & (
            masks.count_cells_by_label(rows[:-1], component_count, flank_rows[1:]) > 0
        )
    flanked: Mask = is_flanked[labels] & obstacles
    return flanked


def _find_column_jambs(
    width: int, floor: Mask, open_floor: Mask, jambs: Mask, opposite: Mask, wall_junctions: Mask
) -> Mask:
    """Return the cells of `jambs` that have a doorway, and then `opposite`, to the north or south.

    A doorway is a column of `width` cells of `floor`. The `open_floor` on one side of it extends
    past both its ends. If that on the other side does not, a hall may continue along its wall, so
    only `wall_junctions` count.
    """
    columns = masks.erode_rectangle(open_floor, 1, width + 2)
    aisles = masks.erode_rectangle(open_floor, 1, width)[1:-1] & ~columns
    doorways, beside_aisle = np.zeros((2, *columns.shape), bool)
    doorways[:, 1:-1] = columns[:, :-2] | columns[:, 2:]
    beside_aisle[:, 1:-1] = aisles[:, :-2] | aisles[:, 2:]
    doorways &= masks.erode_rectangle(floor, 1, width)[1:-1]
    north, south = np.s_[: -width - 1], np.s_[width + 1 :]
    jamb_cells = np.zeros_like(floor)
    for near, far in ((north, south), (south, north)):
        jamb_cells[near] |= doorways & opposite[far] & (wall_junctions[near] | ~beside_aisle)
    return jamb_cells & jambs
