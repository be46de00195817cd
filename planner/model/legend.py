"""User-defined mappings from glyphs to tiles and terrain."""

from collections.abc import Mapping

from planner.errors import PlanError
from planner.model.terrain import Terrain, validate_terrain_names
from planner.model.tiles import Tile, convert_to_tile
from planner.validation import format_value

type Legend = Mapping[str, Tile | Terrain]


def validate_legend(legend: Legend | None) -> dict[str, Tile | Terrain]:
    """Return a copy of `legend`, which must map single characters to a Tile or a Terrain."""
    if not isinstance(legend := {} if legend is None else legend, Mapping):
        raise PlanError(
            f"legend must be a dict such as {{'x': Tile.WALL}}, not {format_value(legend)}"
        )
    legend = {glyph: convert_to_tile(value) for glyph, value in legend.items()}
    for glyph, value in legend.items():
        if not (isinstance(glyph, str) and len(glyph) == 1 and isinstance(value, (Tile, Terrain))):
            raise PlanError(
                f"legend has {format_value(glyph)}: {format_value(value)}; each entry must be "
                "one character and a Tile or a Terrain, such as 'x': Tile.WALL"
            )
    validate_terrain_names(value for value in legend.values() if isinstance(value, Terrain))
    return dict(legend)
