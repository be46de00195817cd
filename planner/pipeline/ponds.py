"""Ponds inside rooms.

A pond stays `road_width` cells away from every wall, so a dry path always leads to each door.
"""

import attrs
import numpy as np

from planner.geometry import masks
from planner.geometry.masks import Mask
from planner.geometry.value_noise import generate_value_noise
from planner.model import DOOR_MARK, CellSet, Room
from planner.model.terrain import WATER
from planner.pipeline.draft import Draft

_NOISE_SPACING = 6
# The elevation added for each neighbour outside a room's interior, in the units of
# `generate_value_noise`. It rounds the ponds' corners.
_EDGE_ELEVATION = 14


def add_ponds(draft: Draft) -> None:
    """Put water on the lowest `settings.water` of the rooms' interior floor."""
    if not (water_fraction := draft.settings.water):
        return
    rooms, road_width, rng = draft.rooms, draft.settings.road_width, draft.rng
    floor = np.zeros((draft.size[1], draft.size[0]), bool)
    for index, room in enumerate(rooms):
        # A room whose template has terrain gets no more.
        if not room.patches and index not in draft.dry_rooms:
            room.paint(floor, True)
    interior = masks.erode_square(masks.pad_array(floor, road_width), 2 * road_width + 1)
    if not interior.any():
        return
    elevations = (
        generate_value_noise(rng, *floor.shape, _NOISE_SPACING)
        - _EDGE_ELEVATION * masks.count_3x3(interior).astype(np.int16)
    )[interior]
    threshold_rank = int(water_fraction * (len(elevations) - 1))
    water = np.zeros_like(floor)
    water[interior] = elevations <= np.partition(elevations, threshold_rank)[threshold_rank]
    # Remove isolated water cells, unless no water would remain.
    if (ponds := water & (masks.count_3x3(water) >= 3)).any():
        water = ponds

    dry_cells = [cell for room in rooms for letter, cell in room.marks if letter != DOOR_MARK]
    for x, y in (*dry_cells, *draft.dry_cells):
        if interior[y, x]:
            water[y : y + road_width, x : x + road_width] = False
    dry_positions = _connect_dry_positions(floor, water, road_width)
    water = interior & ~masks.dilate_square(dry_positions, road_width)
    draft.rooms = [_add_water_patch(room, water) for room in rooms]


def _connect_dry_positions(floor: Mask, water: Mask, body_size: int) -> Mask:
    """Return the body positions on dry floor, plus a path north from each isolated component."""
    floor_positions = masks.erode_square(floor, body_size)
    dry_positions = masks.erode_square(floor & ~water, body_size)
    labels, _ = masks.label_components(dry_positions)
    flat_indices = np.flatnonzero(dry_positions)
    top_indices = flat_indices[np.unique(labels.ravel()[flat_indices], return_index=True)[1]]
    for y, x in zip(*np.divmod(top_indices, dry_positions.shape[1])):
        while floor_positions[y - 1, x] and not dry_positions[y - 1, x]:
            y -= 1
            dry_positions[y, x] = True
    return dry_positions


def _add_water_patch(room: Room, water: Mask) -> Room:
    """Return `room` with its floor cells in the map mask `water` converted to a water patch."""
    pond = room.box.get_view(water) & room.floor
    if room.patches or not pond.any():
        return room
    patches = *room.patches, (WATER, CellSet.from_mask(pond, room.x, room.y))
    return attrs.evolve(room, mask=(room.floor ^ pond).tobytes(), patches=patches)
