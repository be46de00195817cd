"""Insert a corridor room between chambers without merging them.

The adjacent chamber cells become open doors (`o`)::

    AAA#BBB        AAA#BBB
    AAA+BBB   ->   AAo+oBB
    ###C###        ###o###
    #CCCCC#        #CCCCC#
"""

import numpy as np

from planner.geometry import masks
from planner.geometry.masks import Mask

#: A component with fewer cells is not a chamber, if it is a remnant or lies along a corridor.
MIN_CHAMBER_AREA = 9


def insert_corridor_rooms(
    floor: Mask, chambers: Mask, cells: Mask, anchors: Mask
) -> tuple[Mask, Mask]:
    """Return `floor` and `chambers` after `cells` become corridor rooms.

    A room of `floor` with no cell in `chambers` is a corridor room, and is extended if `cells`
    touch it. `anchors` adjacent to `cells` are added to `cells`, because they must remain floor.
    """
    cells = masks.select_components(cells | anchors, cells)
    chamber_rooms = masks.select_components(floor, chambers)
    removed = chamber_rooms & (cells | masks.mark_adjacent_cells(cells))
    if removed.any():
        chambers = chambers & ~removed & ~_find_remnants(chamber_rooms, removed)
    return (floor & ~removed) | cells, chambers


def _find_remnants(rooms: Mask, removed: Mask) -> Mask:
    """Return the small components that `removed` disconnects from the largest part of a room."""
    remaining = rooms & ~removed
    room_labels, room_count = masks.label_components(rooms)
    part_labels, part_count = masks.label_components(remaining)
    areas = masks.count_cells_by_label(part_labels, part_count, remaining)
    room_label_by_part = np.zeros(part_count + 1, np.int32)
    room_label_by_part[part_labels[remaining]] = room_labels[remaining]
    # Ranks are unique, so a room that splits into equal parts keeps exactly one.
    ranks = np.argsort(np.argsort(areas, kind="stable"))
    max_ranks = np.zeros(room_count + 1, ranks.dtype)
    np.maximum.at(max_ranks, room_label_by_part, ranks)
    is_remnant = (areas < MIN_CHAMBER_AREA) & (ranks < max_ranks[room_label_by_part])
    remnants: Mask = is_remnant[part_labels]
    return remnants
