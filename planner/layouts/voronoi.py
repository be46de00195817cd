"""Divide a cave into noise-distorted Voronoi regions. The arrays exclude the map's border."""

import math
from random import Random

import numpy as np

from planner.geometry import masks
from planner.geometry.masks import Labels, Mask
from planner.geometry.value_noise import generate_value_noise
from planner.layouts.request import Request
from planner.model import Room


def label_voronoi_regions(seed_rooms: list[Room], request: Request, rng: Random) -> Labels:
    """Label each cell with the 1-based index of the nearest room in `seed_rooms`.

    The coordinates of the cell are first displaced by value noise (domain warping).
    """
    from scipy import ndimage

    height, width = request.height - 2, request.width - 2
    # Half the resolution takes a quarter of the time, and the noise hides the difference.
    seed_labels = np.zeros((height // 2 + 1, width // 2 + 1), np.int32)
    for label, room in enumerate(seed_rooms, 1):
        x, y = room.center
        seed_labels[(y - 1) // 2, (x - 1) // 2] = label
    # scipy processes columns first, so column-major order halves the time on a large map.
    nearest_indices = np.empty((2, *seed_labels.shape), np.int32, order="F")
    ndimage.distance_transform_edt(
        seed_labels == 0, return_distances=False, return_indices=True, indices=nearest_indices
    )
    nearest_labels = np.ascontiguousarray(seed_labels[nearest_indices[0], nearest_indices[1]])

    pitch = math.isqrt(height * width // len(seed_rooms))

    def warp_coordinates(coordinates: Labels, limit: int) -> Labels:
        """Return `coordinates` displaced by noise, clipped to `limit` and halved."""
        coarse = (generate_value_noise(rng, height, width, max(pitch // 2, 4)) - 128) * (pitch // 2)
        fine = (generate_value_noise(rng, height, width, 4) - 128) * 5
        return np.clip(coordinates + (coarse + fine >> 8), 0, limit - 1) >> 1

    ys, xs = np.indices((height, width), np.int32, sparse=True)
    regions: Labels = nearest_labels[warp_coordinates(ys, height), warp_coordinates(xs, width)]
    # Keep each seed room clear of the region boundaries, regardless of the noise.
    low_margin, high_margin = request.gap // 2, (request.gap + 1) // 2
    for label, room in enumerate(seed_rooms, 1):
        x, y = room.x - 1, room.y - 1
        left, top = max(x - low_margin, 0), max(y - low_margin, 0)
        regions[top : y + room.height + high_margin, left : x + room.width + high_margin] = label
    return regions


def mask_region_interiors(regions: Labels, gap: int) -> Mask:
    """Return the cells far enough inside their region to leave `gap` cells between two regions."""
    top_left = regions[:-1, :-1]
    is_uniform = (
        (top_left == regions[1:, :-1])
        & (top_left == regions[:-1, 1:])
        & (top_left == regions[1:, 1:])
    )
    start = (gap - 1) // 2
    boundaries = masks.dilate_square(~is_uniform, gap)
    return ~boundaries[start : start + regions.shape[0], start : start + regions.shape[1]]
