"""Convert floor masks and label arrays to rooms."""

import numpy as np

from planner.geometry import masks
from planner.geometry.masks import Labels, Mask
from planner.model import Cell, Room
from planner.model.room import create_room_from_mask


def keep_largest_components(
    floor: Mask, regions: Labels, road_width: int, anchor: Cell | None = None
) -> Labels:
    """Return `regions`, zeroed outside the largest connected component of `floor` in each region.

    A component is the floor that one body of `road_width` can reach, and must not span two regions.
    The component that covers `anchor` counts as the largest.
    """
    positions = masks.erode_square(floor, road_width)
    labels, component_count = masks.label_components(positions)
    position_labels = labels[positions]
    areas = np.bincount(position_labels, minlength=component_count + 1)
    region_by_label = np.zeros(component_count + 1, np.int32)
    region_by_label[position_labels] = regions[: labels.shape[0], : labels.shape[1]][positions]
    if anchor:
        areas[find_covering_component(labels, anchor, road_width)] = floor.size + 1
    largest_first = (-areas).argsort(kind="stable")
    _, first_indices = np.unique(region_by_label[largest_first], return_index=True)
    is_kept = np.zeros(component_count + 1, bool)
    is_kept[largest_first[first_indices]] = True
    is_kept[0] = False
    return regions * masks.dilate_square(is_kept[labels], road_width)


def find_covering_component(labels: Labels, cell: Cell, road_width: int) -> int:
    """Return the label of a position at which a body of `road_width` covers `cell`, or 0."""
    x, y = cell
    left, top = max(x - road_width + 1, 0), max(y - road_width + 1, 0)
    return int(labels[top : y + 1, left : x + 1].max())


def extract_rooms(labels: Labels, x: int, y: int) -> list[Room]:
    """Return one room for each non-zero label in `labels`, an array whose origin is (x, y)."""
    from scipy import ndimage

    return [
        create_room_from_mask(labels[slices] == label, x + slices[1].start, y + slices[0].start)
        for label, slices in enumerate(ndimage.find_objects(labels), 1)
        if slices
    ]
