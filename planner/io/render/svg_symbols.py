"""Symbols and patterns for the SVG map. A cell is `CELL_SIZE` user units wide."""

import math
import unicodedata
from collections.abc import Container
from xml.etree.ElementTree import Element

from planner.files.markup import add_element
from planner.io.render.sprites import ACCENT_COLORS, get_accent_index
from planner.model import Cell
from planner.model.terrain import WATER
from planner.rng import create_rng

CELL_SIZE = 20
LINE_COLOR = "#1c1a19"
_HATCH_TILE_SIZE, _HATCH_CLUSTERS_PER_SIDE = 6 * CELL_SIZE, 8


def add_definitions(defs: Element, used_ids: Container[str]) -> None:
    """Add the patterns, and the symbols in `used_ids`, to `defs`. A symbol's center is (0, 0)."""
    grid = add_element(
        defs, "pattern", id="grid", width=CELL_SIZE, height=CELL_SIZE, patternUnits="userSpaceOnUse"
    )
    cell_path = f"M0 0H{CELL_SIZE}V{CELL_SIZE}H0Z"
    add_element(
        grid,
        "path",
        d=cell_path,
        fill="none",
        stroke="#77726c",
        stroke_width=0.7,
        stroke_dasharray="1 3",
    )
    _add_hatching(defs)

    def add_symbol(
        symbol_id: str, path_data: str, fill: str = "none", stroke_width: float = 1.4
    ) -> None:
        if symbol_id not in used_ids:
            return
        add_element(
            defs,
            "path",
            id=symbol_id,
            d=path_data,
            fill=fill,
            stroke=LINE_COLOR,
            stroke_width=stroke_width,
            stroke_linejoin="round",
        )

    add_symbol("stairs-up", "M-2-7h4M-4-3.5h8M-5.5 0h11M-7 3.5h14M-8.5 7h17")
    add_symbol("stairs-down", "M-2 7h4M-4 3.5h8M-5.5 0h11M-7-3.5h14M-8.5-7h17", stroke_width=2.2)
    add_symbol(
        "lock",
        "M-4.5-2v-3a4.5 4.5 0 0 1 9 0v3h-2v-3a2.5 2.5 0 0 0-5 0v3zM-6.5-2h13v10h-13z",
        LINE_COLOR,
        0.8,
    )
    add_symbol("bar", "M0-2a2 2 0 0 0 0 4a2 2 0 0 0 0-4", LINE_COLOR, 0.8)
    add_symbol("one-way", "M0-8l7 9h-4v7h-6v-7h-4z", LINE_COLOR, 0.8)
    add_symbol("secret", "M5-5c-2-4-10-3-10 1c0 5 10 3 10 8c0 4-8 5-10 1", stroke_width=2.2)
    add_symbol("key", "M-1 0a4 4 0 1 0-8 0a4 4 0 1 0 8 0h10v4m-3.5-4v3", stroke_width=1.7)


def _add_hatching(defs: Element) -> None:
    """Add the hatch pattern: clusters of short parallel strokes, each cluster at its own angle."""
    size, spacing = _HATCH_TILE_SIZE, _HATCH_TILE_SIZE / _HATCH_CLUSTERS_PER_SIDE
    hatch = add_element(
        defs, "pattern", id="hatch", width=size, height=size, patternUnits="userSpaceOnUse"
    )
    rng = create_rng(0, "hatching")
    strokes = []
    for row in range(_HATCH_CLUSTERS_PER_SIDE):
        for column in range(_HATCH_CLUSTERS_PER_SIDE):
            x, y = (column + row % 2 / 2) * spacing + spacing / 4, (row + 0.5) * spacing
            angle = (column + 2 * row + (row % 2) * 0.5) * math.pi / 3 + rng.random() * 0.7
            dx, dy = math.cos(angle), math.sin(angle)
            for offset in (-5.4, -1.8, 1.8, 5.4):
                half_length = 7.5 - abs(offset) / 3 + rng.random() * 1.5
                start_x = x - dy * offset - dx * half_length
                start_y = y + dx * offset - dy * half_length
                delta_x, delta_y = 2 * dx * half_length, 2 * dy * half_length
                strokes.append(f"M{start_x:.1f} {start_y:.1f}l{delta_x:.1f} {delta_y:.1f}")
    add_element(
        hatch,
        "path",
        id="strokes",
        d="".join(strokes),
        stroke=LINE_COLOR,
        stroke_width=0.8,
        stroke_linecap="round",
    )
    # Wrap the strokes that cross an edge of the pattern, so that it tiles seamlessly.
    for x, y in ((-size, 0), (size, 0), (0, -size), (0, size)):
        add_element(hatch, "use", href="#strokes", x=x, y=y)


def find_referenced_ids(parent: Element) -> set[str]:
    """Return the ids that the <use> elements under `parent` refer to."""
    return {use.get("href", "")[1:] for use in parent.iter("use")}


def get_cell_center(cell: Cell) -> Cell:
    """Return the center of `cell` in user units."""
    return cell[0] * CELL_SIZE + CELL_SIZE // 2, cell[1] * CELL_SIZE + CELL_SIZE // 2


def estimate_text_width(text: str) -> float:
    """Return the approximate width of `text` in ems."""
    return sum(1 if unicodedata.east_asian_width(char) in "WF" else 0.58 for char in text)


def get_terrain_color(name: str) -> str:
    """Return the fill color of the terrain `name`, as #rrggbb."""
    accent = "#{:02x}{:02x}{:02x}".format(*ACCENT_COLORS[get_accent_index(name)])
    return "#5d9bc8" if name == WATER.name else accent
