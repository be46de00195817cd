"""Add lakes over rooms and walls, without changing the room graph."""

from random import Random

import attrs
import numpy as np
from numpy.typing import NDArray

from planner.checks.ownership_map import list_occupied_cells
from planner.errors import CapacityError, PlanError
from planner.geometry import masks
from planner.geometry.masks import Mask
from planner.geometry.value_noise import generate_value_noise
from planner.model import CellSet, Level, Terrain, replace
from planner.model.terrain import WATER, merge_patches, validate_terrain_names
from planner.model.tiles import is_door, is_walkable
from planner.passes.lake_constraints import LakeConstraints
from planner.rng import Seed, choose_integer, choose_item, create_rng, validate_seed
from planner.validation import validate_cell_count, validate_fraction, validate_instance

# Each lake's fraction of the total lake area. One tuple is chosen at random.
_LAKE_FRACTIONS = (0.65, 0.35), (0.55, 0.28, 0.17)
# Errors in the lake area, as fractions of the map: the maximum, and where correction stops.
_MAX_AREA_ERROR = 0.02
_TARGET_AREA_ERROR = 0.008
_MAX_ATTEMPTS = 12
_MAX_CORRECTIONS = 6
# Attempts stop when their total map area exceeds this, so a large map gets fewer.
_ATTEMPT_CELL_BUDGET = 100_000


def add_lakes(
    level: Level, share: float, *, terrain: Terrain = WATER, seed: Seed | None = None
) -> Level:
    """Return a copy of `level` with a few large lakes on `share` of its map, within 0.02.

    Roads cross the lakes as bridges, and causeways keep each room connected, so every edge remains.
    Stairs, keys, spawns, and rooms with a template or a role are never covered.

    Args:
        level: The level to copy.
        share: From 0 to 1. If it is too large, the `PlanError` gives the maximum.
        terrain: The terrain of the lakes. Walkable terrain covers only the floor of rooms.
        seed: Defaults to `level.seed`.

    >>> from planner import generate
    >>> round(len(add_lakes(generate(seed=1), 0.12).terrain["water"]) / (80 * 45), 1)
    0.1
    """
    _validate_lake_terrain(validate_instance("level", level, Level), terrain)
    share = validate_fraction("share", share)
    map_area = level.width * level.height
    validate_cell_count("add_lakes", map_area)
    rng = create_rng(
        level.seed if seed is None else validate_seed(seed), f"lakes of {terrain.name}"
    )
    if not (target_area := round(share * map_area)):
        return level
    constraints = LakeConstraints(level, list_occupied_cells(level), is_walkable(terrain.tile))

    # Bridges and causeways split a lake, so keep the attempt with the largest connected component.
    best_lake: Mask | None = None
    best_component_size = -1
    for _ in range(min(_MAX_ATTEMPTS, _ATTEMPT_CELL_BUDGET // map_area + 1)):
        flood_order = _sort_cells_by_elevation(level, constraints.allowed, target_area, rng)
        lake = _fit_lake_area(constraints, flood_order, target_area, map_area)
        if abs(np.count_nonzero(lake) - target_area) <= _MAX_AREA_ERROR * map_area:
            component_size = int(np.count_nonzero(masks.find_largest_component(lake)))
            if component_size > best_component_size:
                best_lake, best_component_size = lake, component_size
            if component_size * 2.8 >= target_area:
                break
    if best_lake is None:
        best_lake = constraints.create_lake_mask(np.flatnonzero(constraints.allowed))
        max_area = int(np.count_nonzero(best_lake))
        if abs(max_area - target_area) > _MAX_AREA_ERROR * map_area:
            raise CapacityError(
                f"share={share} cannot be met, because lakes avoid roads and protected cells: "
                f"use share={max_area * 100 // map_area / 100}, the maximum for this level",
                max_area,
            )
    return _apply_lake(level, best_lake, constraints, terrain)


def _fit_lake_area(
    constraints: LakeConstraints, flood_order: NDArray[np.intp], target_area: int, map_area: int
) -> Mask:
    """Return the lake on a prefix of `flood_order` whose area is about `target_area`.

    Causeways and submerged islands change the area, so the prefix length is found by a search.
    """
    low, high = 0, len(flood_order)
    length = min(target_area, high)
    for _ in range(_MAX_CORRECTIONS):
        lake = constraints.create_lake_mask(flood_order[:length])
        deficit = target_area - int(np.count_nonzero(lake))
        low, high = (length, high) if deficit > 0 else (low, length)
        if abs(deficit) <= _TARGET_AREA_ERROR * map_area or low >= high:
            break
        length = length + deficit if low < length + deficit < high else (low + high + 1) // 2
    return lake


def _validate_lake_terrain(level: Level, terrain: Terrain) -> None:
    if is_door(validate_instance("terrain", terrain, Terrain).tile):
        raise PlanError(f"terrain={terrain!r} has a door tile: use a tile such as Tile.WATER")
    validate_terrain_names([*(existing for existing, _ in level.list_patches()), terrain])


def _sort_cells_by_elevation(
    level: Level, allowed: Mask, target_area: int, rng: Random
) -> NDArray[np.intp]:
    """Return the flat indices of the `allowed` cells, lowest first on a random height map.

    The height map has one elliptical basin for each lake.
    """
    ys, xs = np.arange(level.height)[:, None], np.arange(level.width)
    elevation = np.full(allowed.shape, np.inf)
    for fraction in choose_item(rng, _LAKE_FRACTIONS):
        radius = float(np.sqrt(target_area * fraction / 3))
        # Center the basin near a room, so that players see the lake.
        room_x, room_y = choose_item(rng, level.rooms).center
        x = _choose_basin_coordinate(room_x, int(radius), level.width, rng)
        y = _choose_basin_coordinate(room_y, int(radius), level.height, rng)
        stretch = 0.8 + 0.7 * rng.random()
        dx, dy = (xs - x) / stretch, (ys - y) * stretch
        np.minimum(elevation, np.sqrt(dx * dx + dy * dy) / radius, out=elevation)
    noise_spacing = max(int(np.sqrt(target_area) / 3), 3)
    elevation += generate_value_noise(rng, level.height, level.width, noise_spacing) / 230
    # Raise the elevation near the border, or a shore would run straight along it.
    border_distance = np.minimum(
        np.minimum(xs, level.width - 1 - xs), np.minimum(ys, level.height - 1 - ys)
    )
    elevation += 0.9 / (border_distance + 0.5)
    indices = np.flatnonzero(allowed)
    order: NDArray[np.intp] = indices[np.argsort(elevation.ravel()[indices], kind="stable")]
    return order


def _choose_basin_coordinate(origin: int, radius: int, map_side: int, rng: Random) -> int:
    """Return a coordinate within `radius` of `origin`, clamped so the border clips no basin."""
    minimum, maximum = min(radius, map_side // 2), max(map_side - radius, map_side // 2)
    return min(max(origin + choose_integer(rng, -radius, radius), minimum), maximum)


def _apply_lake(level: Level, lake: Mask, constraints: LakeConstraints, terrain: Terrain) -> Level:
    """Return `level` with `terrain` on the cells of `lake`."""
    new_rooms = {
        room: constraints.subtract_lake(room, lake)
        for room in level.rooms
        if room.box.get_view(lake).any()
    }
    # The patches of those rooms move to the level, because a room's bounding box may shrink.
    old_patches = *level.patches, *(patch for room in new_rooms for patch in room.patches)
    patches = [
        (old_terrain, CellSet.from_mask(cells.array & ~cells.box.get_view(lake), cells.x, cells.y))
        for old_terrain, cells in old_patches
    ]
    patches.append((terrain, CellSet.from_mask(lake)))
    patches = merge_patches((patch_terrain, cells) for patch_terrain, cells in patches if cells)
    return replace(attrs.evolve(level, terrain=patches), new_rooms)
