"""Value noise, in integer arithmetic so that it is identical on every platform."""

from random import Random

import numpy as np
from numpy.typing import NDArray

from planner.rng import generate_white_noise


def generate_value_noise(rng: Random, height: int, width: int, spacing: int) -> NDArray[np.int32]:
    """Return smooth noise from 0 to 255, interpolated between samples `spacing` cells apart."""
    # A sample times a weight of up to 256 fits in 16 bits, and large maps are memory-bound.
    samples = generate_white_noise(rng, height // spacing + 2, width // spacing + 2)
    full_width_rows = _interpolate_rows(samples.astype(np.uint16).T.copy(), width, spacing).T.copy()
    return _interpolate_rows(full_width_rows, height, spacing).astype(np.int32)


def _interpolate_rows(rows: NDArray[np.uint16], row_count: int, spacing: int) -> NDArray[np.uint16]:
    """Return `row_count` rows, interpolated linearly between `rows` placed `spacing` apart."""
    index, offset = np.divmod(np.arange(row_count), spacing)
    weight = (offset * 256 // spacing).astype(np.uint16)[:, None]
    result: NDArray[np.uint16] = rows[index] * (256 - weight) + rows[index + 1] * weight >> 8
    return result
