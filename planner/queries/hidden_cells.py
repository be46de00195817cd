"""The cells of a level that its secret doors hide."""

from planner.geometry import masks
from planner.geometry.masks import Mask
from planner.model import Level, Tile
from planner.queries.cells import distances


def find_hidden_cells(level: Level) -> Mask:
    """Return a mask of the secret doors, and of the cells that the start reaches only via one."""
    secret: Mask = level.grid == Tile.SECRET_DOOR.value
    if not secret.any():
        return secret
    reachable = distances(level, [level.stairs_up]) >= 0
    public = distances(level, [level.stairs_up], blocked=masks.list_true_cells(secret)) >= 0
    hidden: Mask = secret | (reachable & ~public)
    return hidden
