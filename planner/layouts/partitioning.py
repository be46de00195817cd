"""Binary space partitioning of the map into one leaf for each room.

A region includes the gap to its east and south, so regions tile the map and rooms in different
regions are at least one gap apart. No split leaves fewer slots than there are rooms to place, so
any room count within the map's capacity is met.
"""

from random import Random

import numpy as np

from planner.geometry.masks import Mask, find_run_at
from planner.layouts.request import Request
from planner.layouts.slots import validate_min_room_size, validate_room_capacity
from planner.model import Box
from planner.rng import choose_integer, choose_item

#: (x, y, width, height, room_count), with the gap included. A plain tuple, for speed.
type _Region = tuple[int, int, int, int, int]


def partition_map(request: Request, rng: Random, unevenness: float) -> list[Box]:
    """Return one leaf on `request.mask` for each room: the box that the room may occupy.

    `unevenness`, from 0 to 1, is how far a split may deviate from the centre of its region.
    """
    gap = request.gap
    if request.fixed:
        validate_min_room_size(request)
    else:
        validate_room_capacity(request)
    if request.fixed or request.outline is not None:
        regions = _find_free_regions(request, rng)
    else:
        regions = [(1, 1, request.width - 2 + gap, request.height - 2 + gap, request.rooms)]
    slot_width, slot_height = (min_side + gap for min_side, _ in request.side_ranges)
    leaves = []
    while regions:
        x, y, width, height, room_count = regions.pop()
        if room_count == 1:
            leaves.append(Box(x, y, x + width - gap, y + height - gap))
            continue
        half_count = (room_count + (rng.random() < 0.5)) // 2
        fraction = half_count / room_count + (rng.random() - 0.5) * unevenness
        column_count, row_count = width // slot_width, height // slot_height
        if row_count < 2 or (column_count >= 2 and width > height * (0.8 + 0.45 * rng.random())):
            split, first_count = _choose_split(
                width, row_count, room_count, slot_width, fraction, rng
            )
            regions.append((x + split, y, width - split, height, room_count - first_count))
            regions.append((x, y, split, height, first_count))
        else:
            split, first_count = _choose_split(
                height, column_count, room_count, slot_height, fraction, rng
            )
            regions.append((x, y + split, width, height - split, room_count - first_count))
            regions.append((x, y, width, split, first_count))
    return leaves


def _choose_split(
    length: int,
    slots_per_line: int,
    room_count: int,
    slot_length: int,
    fraction: float,
    rng: Random,
) -> tuple[int, int]:
    """Return a split offset near `fraction` of `length`, and the room count of the first part.

    `slots_per_line` is the number of slots along the split line.
    """
    split = int(length * fraction)
    if not slot_length <= split <= length - slot_length:
        split = slot_length if split < slot_length else length - slot_length
    if (split // slot_length + (length - split) // slot_length) * slots_per_line < room_count:
        split += choose_integer(rng, 0, length % slot_length) - split % slot_length
    first_capacity = split // slot_length * slots_per_line
    second_capacity = (length - split) // slot_length * slots_per_line
    min_count = room_count - second_capacity
    first_count = (2 * room_count * split + length) // (2 * length)
    if not (0 < first_count < room_count and min_count <= first_count <= first_capacity):
        first_count = min(max(first_count, 1, min_count), room_count - 1, first_capacity)
    return split, first_count


def _find_free_regions(request: Request, rng: Random) -> list[_Region]:
    """Return regions that lie entirely on `request.mask`.

    The slot lattice is bisected until each part is entirely free or is assigned a single room.
    """
    lattice, gap = request.lattice, request.gap
    regions = []
    stack = [(0, 0, lattice.free, request.rooms)] if request.rooms else []
    while stack:
        column, row, free_slots, room_count = stack.pop()
        row_count, column_count = free_slots.shape
        x, y = max(lattice.xs[column], 1), max(lattice.ys[row], 1)
        right = min(lattice.xs[column + column_count] - gap, request.width - 1)
        bottom = min(lattice.ys[row + row_count] - gap, request.height - 1)
        mask = request.mask[y:bottom, x:right]
        if mask.all():
            regions.append((x, y, mask.shape[1] + gap, mask.shape[0] + gap, room_count))
            continue
        if room_count == 1:
            slot_index = choose_item(rng, np.flatnonzero(free_slots).tolist())
            row_offset, column_offset = divmod(slot_index, column_count)
            slot_x, slot_y = lattice.xs[column + column_offset], lattice.ys[row + row_offset]
            leaf = _expand_slot(mask, slot_x - x, slot_y - y, request)
            regions.append((x + leaf.left, y + leaf.top, leaf.width + gap, leaf.height + gap, 1))
            continue
        is_vertical = column_count >= row_count
        length = column_count if is_vertical else row_count
        split = choose_integer(rng, max(length * 2 // 5, 1), max(length * 3 // 5, 1))
        if is_vertical:
            first_slots = free_slots[:, :split]
            second_part = column + split, row, free_slots[:, split:]
        else:
            first_slots = free_slots[:split]
            second_part = column, row + split, free_slots[split:]
        # Divide the rooms in proportion to the free slots, with stochastic rounding.
        capacity = int(np.count_nonzero(free_slots))
        first_capacity = int(np.count_nonzero(first_slots))
        first_count = (
            room_count * first_capacity + choose_integer(rng, 0, capacity - 1)
        ) // capacity
        if first_count:
            stack.append((column, row, first_slots, first_count))
        if first_count < room_count:
            stack.append((*second_part, room_count - first_count))
    return regions


def _expand_slot(mask: Mask, x: int, y: int, request: Request) -> Box:
    """Return the minimum-size box at (x, y), expanded over `mask` along x and then along y."""
    _, (min_height, _) = request.side_ranges
    x, width = find_run_at(mask[y : y + min_height].all(axis=0), x)
    y, height = find_run_at(mask[:, x : x + width].all(axis=1), y)
    return Box.from_cell((x, y), width, height)
