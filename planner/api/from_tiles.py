"""`from_tiles`: a level for a map that was made elsewhere."""

from planner.model import Level
from planner.model.legend import Legend
from planner.rng import Seed, validate_seed
from planner.segmentation.level_builder import build_level_from_tiles
from planner.segmentation.tile_maps import TileMap, parse_tile_map
from planner.validation import validate_integer


def from_tiles(
    tiles: TileMap, legend: Legend | None = None, *, road_width: int | None = None, seed: Seed = 0
) -> Level:
    """Return a level with the walkable cells of `tiles`, at the same coordinates, and its graph.

    It keeps promises 1 and 3. `check` tells which of the others the map breaks, and where.

    Args:
        tiles: Text, a list of rows, or an array indexed [y, x] of `Tile` values or of booleans
            that mark the walkable cells.
        legend: The `Tile` or `Terrain` for each glyph, besides those of `str(level)`.
        road_width: Corridors up to this width are roads, and it becomes `level.road_width`.
            By default the limit is 1, and `level.road_width` follows the doors.
        seed: The seed for later passes, such as `add_locks`. The rooms do not depend on it.

    >>> level = from_tiles(["...#...", "...+...", "...#..."])
    >>> level.neighbors(level.at((0, 0)))
    (Room(3x3 at (4, 0)),)
    """
    tile_map = parse_tile_map(tiles, legend)
    if road_width is not None:
        name = "road_width (at most the map's shorter side)"
        road_width = validate_integer(name, road_width, 1, min(tile_map.tiles.shape))
    return build_level_from_tiles(tile_map, validate_seed(seed), road_width=road_width)
