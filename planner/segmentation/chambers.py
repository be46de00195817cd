"""Find the chambers of a map: the open floor that forms rooms rather than corridors."""

from planner.geometry import masks
from planner.geometry.masks import Mask
from planner.model.tiles import Grid, Tile, is_door, is_walkable
from planner.segmentation.bottlenecks import find_bottlenecks
from planner.segmentation.corridor_rooms import MIN_CHAMBER_AREA
from planner.segmentation.pillars import find_pillars_and_ponds


def find_chambers(tiles: Grid, road_width: int = 1) -> Mask:
    """Return the floor that is wider than `road_width`, without its bottlenecks."""
    walkable, road_cells = is_walkable(tiles), tiles == Tile.ROAD.value
    doors_and_roads = is_door(tiles) | road_cells
    plain_floor = walkable & ~doors_and_roads
    wide_floor = masks.open_square(
        plain_floor | find_pillars_and_ponds(tiles, plain_floor, road_width), road_width + 1
    )
    floor = plain_floor & wide_floor & ~find_bottlenecks(wide_floor)
    # If the map has road tiles, narrow floor next to a door or a road is not a corridor.
    if road_cells.any():
        floor |= masks.select_components(
            plain_floor & ~wide_floor, masks.mark_adjacent_cells(doors_and_roads)
        )
    return floor & ~_find_corridor_bulges(floor, plain_floor, doors_and_roads)


def _find_corridor_bulges(floor: Mask, plain_floor: Mask, doors_and_roads: Mask) -> Mask:
    """Return the small components of `floor` with several exits and no adjacent door or road."""
    labels, component_count = masks.label_components(floor)
    is_bulge = masks.count_cells_by_label(labels, component_count, floor) < MIN_CHAMBER_AREA
    # A one-cell dead end is not an exit.
    exits = plain_floor & ~floor & (masks.count_neighbors_4(plain_floor | doors_and_roads) > 1)
    exit_contacts = floor & masks.mark_adjacent_cells(exits)
    is_bulge &= masks.count_cells_by_label(labels, component_count, exit_contacts) > 1
    is_bulge[labels[masks.mark_adjacent_cells(doors_and_roads)]] = False
    bulges: Mask = is_bulge[labels]
    return bulges
