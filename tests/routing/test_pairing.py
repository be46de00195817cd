import random

import pytest

from planner import Direction, Room
from planner.routing.pairing import find_nearest_by_direction, pair_rooms

NORTH, EAST, SOUTH, WEST = range(4)


def _classify_offset(dx, dy):
    """Return the direction of (dx, dy). A diagonal belongs to the next direction clockwise."""
    if abs(dx) == abs(dy):
        return {(False, False): NORTH, (True, False): EAST, (True, True): SOUTH}.get(
            (dx > 0, dy > 0), WEST
        )
    if abs(dx) > abs(dy):
        return EAST if dx > 0 else WEST
    return SOUTH if dy > 0 else NORTH


@pytest.mark.parametrize(
    ("offset", "direction"),
    [
        ((-9, -9), NORTH),
        ((9, -9), EAST),
        ((9, 9), SOUTH),
        ((-9, 9), WEST),
        ((8, -9), NORTH),
        ((9, 8), EAST),
        ((-8, 9), SOUTH),
        ((-9, -8), WEST),
    ],
)
def test_diagonal_belongs_to_next_direction_clockwise(offset, direction):
    nearest = find_nearest_by_direction([(20, 20), (20 + offset[0], 20 + offset[1])])
    assert nearest[:, 0].tolist() == [1 if heading == direction else -1 for heading in range(4)]


@pytest.mark.parametrize("equidistant_centers", [[(30, 15), (30, 25)], [(30, 25), (30, 15)]])
def test_lower_room_index_wins_distance_tie(equidistant_centers):
    assert find_nearest_by_direction([(20, 20), *equidistant_centers])[EAST, 0] == 1


def test_mutual_neighbors_form_one_pair():
    [pair] = pair_rooms([Room.rect(9, 1, 3, 3), Room.rect(1, 1, 3, 3)])
    assert pair.first == 1
    assert pair.second == 0
    assert pair.direction == Direction.EAST


@pytest.mark.parametrize(
    "choose_center",
    [
        lambda randrange: (randrange(300), randrange(300)),
        lambda randrange: (randrange(30) * 7, randrange(30) * 7),
        lambda randrange: (randrange(4000), randrange(9)),
        lambda randrange: (5, randrange(9000)),
        lambda randrange: (randrange(3000),) * 2,
        lambda randrange: (
            randrange(40) + randrange(2) * 31_000,
            randrange(40) + randrange(2) * 31_000,
        ),
    ],
    ids=["even", "lattice", "strip", "column", "diagonal", "clusters"],
)
def test_batched_search_matches_brute_force(choose_center):
    centers = list(
        dict.fromkeys(choose_center(random.Random(seed).randrange) for seed in range(600))
    )
    expected = [[-1] * len(centers) for _ in range(4)]
    for index, (x, y) in enumerate(centers):
        offsets = [(other_x - x, other_y - y) for other_x, other_y in centers]
        candidates = [(dx**2 + dy**2, other, dx, dy) for other, (dx, dy) in enumerate(offsets)]
        # Nearer centres overwrite farther ones. The last candidate is the centre itself.
        for _, other, dx, dy in sorted(candidates, reverse=True)[:-1]:
            expected[_classify_offset(dx, dy)][index] = other
    assert find_nearest_by_direction(centers).tolist() == expected
