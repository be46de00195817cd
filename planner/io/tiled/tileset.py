"""The `Tileset` option, which auto-tiles an exported Tiled map from a Wang set."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Self

import attrs

from planner.errors import PlanError
from planner.files.disk import validate_path
from planner.validation import format_value, validate_instance

#: The bundled tileset. It is copied next to a map, so the map does not depend on this package.
DEFAULT_TILESET_FILES = [
    Path(__file__).with_name(f"planner-dungeon.{extension}") for extension in ("tsx", "png")
]


@attrs.frozen(init=False)
class Tileset:
    """A Tiled tileset with a Wang set, and the Wang colours to use for wall, floor and terrain.

    Args:
        path: A .tsx or .tsj file. It is referenced, and never modified.
        wall: The name of the colour for wall cells. None selects the unset colour.
        floor: The name of the colour for walkable cells. None selects the unset colour.
        terrain: The colour name for each terrain name. An unlisted terrain uses the colour of
            "water" if its tile is water and "water" is listed, and otherwise wall or floor.
        wang_set: The name of the Wang set, if several have these colours.
    """

    path: Path
    wall: str | None
    floor: str | None
    terrain: Mapping[str, str] = attrs.field(hash=False)
    wang_set: str | None

    def __init__(
        self,
        path: str | os.PathLike[str],
        *,
        wall: str | None,
        floor: str | None,
        terrain: Mapping[str, str] | None = None,
        wang_set: str | None = None,
    ) -> None:
        if not isinstance(terrain := {} if terrain is None else terrain, Mapping):
            raise PlanError(
                f"terrain must be a dict such as {{'water': 'Sea'}}, not {format_value(terrain)}"
            )
        for name, value in (("wall", wall), ("floor", floor), ("wang_set", wang_set)):
            validate_instance(name, "" if value is None else value, str)
        for value in (*terrain, *terrain.values()):
            validate_instance("each name in terrain", value, str)
        if wall == floor:
            raise PlanError(
                f"wall and floor are both {format_value(wall)}: they must be different colours"
            )
        self.__attrs_init__(validate_path(path).resolve(), wall, floor, dict(terrain), wang_set)

    @classmethod
    def default(cls) -> Self:
        """Return the bundled dungeon tileset, which has water, doors and stairs.

        `save` copies its .tsx and .png files next to the map.
        """
        return cls(DEFAULT_TILESET_FILES[0], wall="Rock", floor="Floor", terrain={"water": "Water"})
