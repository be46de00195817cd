"""Stage 2 for rooms that share walls, where the nearest centre does not identify a neighbour."""

from collections.abc import Sequence

import numpy as np

from planner.model import Direction, Room
from planner.model.raster import label_cells_by_owner
from planner.rng import Seed, create_rng
from planner.routing.pairing import RoomPair

_MIN_HALL_ASPECT_RATIO = 4


def pair_facing_rooms(
    rooms: Sequence[Room], size: tuple[int, int], max_gap: int, seed: Seed
) -> list[RoomPair]:
    """Return the pairs of rooms whose floors face each other across at most `max_gap` cells.

    Each `length_bias` breaks ties at random but favours halls, so that rooms open onto them.
    """
    # A separate generator gives a retry the same biases, so it reconnects the pruned rooms without
    # disconnecting others.
    rng = create_rng(seed, "pairs")
    labels = label_cells_by_owner(size, [None, *rooms])
    is_hall = [
        max(room.width, room.height) >= _MIN_HALL_ASPECT_RATIO * min(room.width, room.height)
        for room in rooms
    ]
    pairs: dict[frozenset[int], RoomPair] = {}
    for direction, lines in ((Direction.EAST, labels), (Direction.SOUTH, labels.T)):
        rows, columns = lines.nonzero()
        owners = lines[rows, columns].astype(np.int64) - 1
        is_facing = (
            (np.diff(rows) == 0) & (np.diff(owners) != 0) & (np.diff(columns) <= max_gap + 1)
        )
        pair_keys, lane_counts = np.unique(
            (owners[:-1] << 32 | owners[1:])[is_facing], return_counts=True
        )
        for pair_key in pair_keys[np.argsort(-lane_counts, kind="stable")].tolist():
            first, second = divmod(pair_key, 1 << 32)
            length_bias = rng.random() - is_hall[first] - is_hall[second]
            pair = RoomPair(first, second, direction, length_bias)
            pairs.setdefault(frozenset((first, second)), pair)
    return list(pairs.values())
