"""The cellular automaton that generates caves and erodes rooms."""

from random import Random

from planner.geometry import masks
from planner.geometry.masks import Mask
from planner.rng import generate_white_noise


def generate_random_floor(rng: Random, height: int, width: int, wall_probability: float) -> Mask:
    """Return a floor mask in which each cell is wall with `wall_probability`."""
    return generate_white_noise(rng, height, width) >= round(wall_probability * 256)


def compute_next_generation(floor: Mask) -> Mask:
    """Return `floor` after one step of the 4-5 rule, a majority vote over each 3x3 neighbourhood.

    A cell becomes wall if more than four of its eight neighbours are wall, and floor if fewer than
    four are. Cells outside the array count as wall.
    """
    return masks.count_3x3(floor) >= 5
