"""Parse the text drawing of a template into a room."""

import attrs
import numpy as np

from planner.errors import PlanError, create_legend_error
from planner.geometry import masks
from planner.geometry.masks import Mask
from planner.model import DOOR_MARK, Box, CellSet, Room, Terrain, Tile
from planner.model.legend import Legend
from planner.model.terrain import (
    TERRAIN_BY_TILE,
    WATER,
    get_tile,
    normalize_patches,
    validate_terrain_names,
)
from planner.model.tiles import is_walkable
from planner.rooms.door_marks import DrawingLayers
from planner.rooms.glyph_grids import GlyphGrid, create_glyph_grid, split_lines

MAX_DRAWING_SIDE = 1024
_DEFAULT_LEGEND: Legend = {
    ".": Tile.FLOOR,
    "#": Tile.WALL,
    " ": Tile.WALL,
    "~": WATER,
    DOOR_MARK: Tile.DOOR,
}


@attrs.frozen
class TemplateDrawing:
    """A grid of glyphs with a one-cell border of wall, and its legend."""

    glyphs: GlyphGrid = attrs.field(eq=False)
    legend: Legend

    @classmethod
    def from_text(cls, text: str, legend: Legend) -> TemplateDrawing:
        """Parse `text`. Raise PlanError with the line and column of an unknown glyph."""
        full_legend = {**_DEFAULT_LEGEND, **legend}
        wall_glyph = next((glyph for glyph in "# " if full_legend[glyph] is Tile.WALL), "\n")
        lines = [line.expandtabs() for line in split_lines(text)]
        if full_legend[" "] is Tile.WALL:
            lines = [
                "".join(" " if glyph.isspace() else glyph for glyph in line.rstrip())
                for line in lines
            ]
        width = max(map(len, lines), default=0)
        if max(width, len(lines)) > MAX_DRAWING_SIDE:
            raise PlanError(
                f"drawing has {len(lines)} lines and {width} columns; each count must be at most "
                f"{MAX_DRAWING_SIDE}"
            )
        # With the border, array indices equal one-based line and column numbers.
        glyphs = np.full((len(lines) + 2, width + 2), wall_glyph)
        glyphs[1:-1, 1:-1] = create_glyph_grid(lines, wall_glyph)
        is_drawn = masks.pad_array(create_glyph_grid(lines, " ") != " ", 1)
        if full_legend[" "] is Tile.WALL:
            glyphs[~is_drawn] = wall_glyph
        drawing = cls(glyphs, full_legend | {wall_glyph: Tile.WALL})
        unknown_glyphs = [
            glyph
            for glyph in np.unique(glyphs).tolist()
            if glyph not in drawing.legend and not glyph.isalnum()
        ]
        if (is_unknown := np.isin(glyphs, unknown_glyphs)).any():
            glyph = str(glyphs[is_unknown][0])
            error = _create_located_error(
                is_unknown,
                f"{glyph!r} is an unknown glyph: use '.', '#', '+', '~' or a letter, or add it to "
                "the legend, as in ",
            )
            raise create_legend_error(str(error), glyph, "FLOOR")
        return drawing._move_edge_marks(is_drawn)

    def _move_edge_marks(self, is_drawn: Mask) -> TemplateDrawing:
        """Return a copy in which each door mark on the edge of the floor is one cell further out.

        A door needs wall on both flanks, so the mark's own cell becomes floor::

                      ##+##
            #.+.#  -> #...#
            #...#     #...#
        """
        layers = self._split_layers()
        floor_glyphs = [glyph for glyph, value in self.legend.items() if value is Tile.FLOOR]
        glyphs = self.glyphs.copy()
        for source, target in layers.iterate_edge_marks(is_drawn) if floor_glyphs else ():
            glyphs[target] = self.glyphs[source]
            glyphs[source] = floor_glyphs[0]
        return attrs.evolve(self, glyphs=glyphs)

    def format_cropped_text(self) -> str:
        """Return the drawing as text, cropped to its terrain, its floor and a one-cell margin."""
        floor, _ = self._find_floor_and_marks()
        rows, columns = (masks.dilate_3x3(floor) | ~self._select_tile_cells(Tile.WALL)).nonzero()
        cropped = self.glyphs[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
        return "\n".join("".join(row).replace("\n", "") for row in cropped.tolist())

    def find_floor_box(self) -> Box:
        """Return the bounding box of the floor, in zero-based columns and lines of the text."""
        floor = CellSet.from_mask(self._find_floor_and_marks()[0], -1, -1)
        return floor.box

    def create_room(self) -> Room:
        """Return the drawn room, with the top left of its floor's bounding box at (0, 0)."""
        floor, door_marks = self._find_floor_and_marks()
        floor_cells = CellSet.from_mask(floor)
        left, top = floor_cells.x, floor_cells.y
        letters = floor & ~np.isin(self.glyphs, list(self.legend))
        marks = tuple(
            (DOOR_MARK if door_marks[y, x] else str(self.glyphs[y, x]), (x - left, y - top))
            for y, x in np.argwhere(letters | door_marks).tolist()
        )
        terrain_masks: dict[Terrain, Mask] = {}
        for glyph, value in self.legend.items():
            if terrain := value if isinstance(value, Terrain) else TERRAIN_BY_TILE.get(value):
                cells = (self.glyphs == glyph) & ~door_marks
                terrain_masks[terrain] = cells | terrain_masks.get(terrain, False)
        patches = normalize_patches(
            {
                terrain: CellSet.from_mask(mask, -left, -top)
                for terrain, mask in terrain_masks.items()
            }
        )
        validate_terrain_names(terrain for terrain, _ in patches)
        # Match the save format, which stores a room's water last.
        patches = tuple(sorted(patches, key=lambda patch: patch[0] == WATER))
        return Room(
            x=0,
            y=0,
            width=floor_cells.width,
            height=floor_cells.box.height,
            mask=floor_cells.mask,
            marks=marks,
            patches=patches,
            fixed_floor=True,
        )

    def _select_tile_cells(self, *tiles: Tile) -> Mask:
        """Return the cells whose legend value is one of `tiles`. Terrain does not match."""
        return np.isin(
            self.glyphs, [glyph for glyph, value in self.legend.items() if value in tiles]
        )

    def _split_layers(self) -> DrawingLayers:
        tiles = {glyph: get_tile(value) for glyph, value in self.legend.items()}
        return DrawingLayers(
            walkable=~np.isin(
                self.glyphs, [glyph for glyph, tile in tiles.items() if not is_walkable(tile)]
            ),
            doors=self._select_tile_cells(Tile.DOOR, Tile.SECRET_DOOR),
            walls=self._select_tile_cells(Tile.WALL),
            water=np.isin(
                self.glyphs, [glyph for glyph, tile in tiles.items() if tile is Tile.WATER]
            ),
        )

    def _find_floor_and_marks(self) -> tuple[Mask, Mask]:
        """Return the floor and the door marks. Raise PlanError unless the floor is connected."""
        layers = self._split_layers()
        walkable, doors = layers.walkable, layers.doors
        if not (walkable & ~doors).any():
            raise PlanError("the drawing has no floor: draw floor with '.'")
        if (isolated_doors := doors & ~masks.select_components(walkable, walkable & ~doors)).any():
            raise _create_located_error(
                isolated_doors, "a door mark has no floor directly behind it: move it next to floor"
            )
        marks = layers.find_wall_marks()
        floor = walkable & ~marks
        if (disconnected := floor & ~masks.find_largest_component(floor)).any():
            raise _create_located_error(
                disconnected,
                "this floor is disconnected: connect it to the rest, not only diagonally",
            )
        return floor, marks


def _create_located_error(cells: Mask, message: str) -> PlanError:
    """Return a PlanError with `message` and the line and column of the first of `cells`."""
    line, column = np.argwhere(cells)[0].tolist()
    return PlanError(f"drawing, line {line}, column {column}: {message}")
