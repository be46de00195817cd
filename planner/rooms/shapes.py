"""Cut round, cross, L-shaped, pillared and cave floors from a rectangle."""

from collections.abc import Callable
from random import Random

import attrs
import numpy as np

from planner.geometry import masks
from planner.geometry.masks import Mask
from planner.model import CellSet, Room
from planner.rng import choose_integer

#: Cuts a shape from an all-true floor mask in place, keeping it passable at the given road width.
type _ShapeCutter = Callable[[Mask, int, Random], None]


_MAX_EXTRA_DISK_COUNT = 24


def _cut_ellipse(floor: Mask, road_width: int, rng: Random) -> None:
    height, width = floor.shape
    # Offsets from the center are doubled so that they are integers.
    dy, dx = 2 * np.arange(height)[:, None] + 1 - height, 2 * np.arange(width) + 1 - width
    floor &= (dx * height) ** 2 + (dy * width) ** 2 <= (width * height) ** 2
    # Widen the four vertices of the ellipse so that a door fits at each.
    floor |= (abs(dx) <= road_width) | (abs(dy) <= road_width)
    floor &= masks.dilate_square(masks.erode_square(floor, road_width), road_width)


def _cut_cross(floor: Mask, road_width: int, rng: Random) -> None:
    cut_height, cut_width = (
        min((side + 1) // 3, (side - road_width - 1) // 2) for side in floor.shape
    )
    for rows in (np.s_[:cut_height], np.s_[-cut_height:]):
        floor[rows, :cut_width] = floor[rows, -cut_width:] = False


def _cut_l_shape(floor: Mask, road_width: int, rng: Random) -> None:
    cut_height, cut_width = (
        min(choose_integer(rng, (side + 2) // 3, side // 2), side - road_width - 1)
        for side in floor.shape
    )
    rows = np.s_[:cut_height] if rng.random() < 0.5 else np.s_[-cut_height:]
    columns = np.s_[:cut_width] if rng.random() < 0.5 else np.s_[-cut_width:]
    floor[rows, columns] = False


def _cut_pillars(floor: Mask, road_width: int, rng: Random) -> None:
    floor[np.ix_(*(_list_pillar_offsets(side, road_width) for side in floor.shape))] = False


def _list_pillar_offsets(side: int, road_width: int) -> list[int]:
    """Return symmetric pillar offsets along `side`, with aisles at least `road_width` wide."""
    if side < 2 * road_width + 1:
        return []
    if side < 3 * road_width + 2:
        return sorted({(side - 1) // 2, side // 2})
    margin = road_width + (side >= 3 * road_width + 5)
    first_half = range(margin, (side - road_width - 2) // 2 + 1, road_width + 2)
    return [*first_half, *(side - 1 - offset for offset in first_half)]


def _cut_cave(floor: Mask, road_width: int, rng: Random) -> None:
    """Join disks along a random walk, smooth them, and scale the result to fill the box."""
    height, width = floor.shape
    ys, xs = np.arange(height)[:, None], np.arange(width)
    cave, base_radius = np.zeros_like(floor), max(min(height, width) / 4, road_width / 2 + 0.8)
    x, y = width / 2, height / 2
    extra_disk_count = int(height * width / (base_radius * base_radius * 3))
    for _ in range(3 + min(extra_disk_count, _MAX_EXTRA_DISK_COUNT)):
        radius = base_radius * (0.6 + 0.5 * rng.random())
        cave |= (xs - x) * (xs - x) + (ys - y) * (ys - y) <= radius * radius
        x, y = (rng.random() * (side - 1) for side in (width, height))
        # Snap to the nearest cave cell, so that the next disk is connected.
        rows, columns = cave.nonzero()
        nearest_index = ((columns - x) * (columns - x) + (rows - y) * (rows - y)).argmin()
        x, y = int(columns[nearest_index]), int(rows[nearest_index])
    positions = masks.find_largest_component(
        masks.erode_square(masks.count_3x3(cave) >= 5, road_width + 1)
    )
    if cells := CellSet.from_mask(masks.dilate_square(positions, road_width + 1)):
        rows, columns = cells.array.shape
        floor[:] = cells.array[ys * rows // height, xs * columns // width]


_CUTTER_BY_SHAPE: dict[str, _ShapeCutter] = {
    "round": _cut_ellipse,
    "cross": _cut_cross,
    "l": _cut_l_shape,
    "pillared": _cut_pillars,
    "cave": _cut_cave,
}
#: The valid names for the `shapes` argument.
SHAPES = ("rect", *_CUTTER_BY_SHAPE)


def get_min_shape_side(shape: str, road_width: int) -> int:
    """Return the minimum side length of a rectangle from which `shape` can be cut."""
    if shape == "rect":
        return 1
    return max(road_width + 3, 2 * road_width + 1 if shape == "pillared" else 0)


def apply_shape(room: Room, shape: str, road_width: int, rng: Random) -> Room | None:
    """Return the rectangle `room` cut to `shape` with the same box, or None if it is too small."""
    if shape == "rect":
        return room
    if min(room.width, room.height) < get_min_shape_side(shape, road_width):
        return None
    floor = np.ones((room.height, room.width), bool)
    _CUTTER_BY_SHAPE[shape](floor, road_width, rng)
    return attrs.evolve(room, mask=floor.tobytes())
