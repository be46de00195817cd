"""Convert the text of a drawing or a map to a grid of glyphs."""

import textwrap
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

type GlyphGrid = NDArray[np.str_]


def split_lines(text: str) -> list[str]:
    """Return the lines of `text`, without a leading byte order mark."""
    return text.removeprefix("\ufeff").splitlines()


def split_dedented_lines(text: str) -> list[str]:
    """Return the nonblank lines of `text`, without common indentation or trailing whitespace.

    Blank text gives one empty line.
    """
    lines = filter(None, map(str.rstrip, split_lines(text)))
    return textwrap.dedent("\n".join(lines)).split("\n")


def create_glyph_grid(lines: Sequence[str], fill_glyph: str) -> GlyphGrid:
    """Return a read-only array of `lines`, indexed [y, x]. `fill_glyph` pads the shorter lines.

    Validate the size first: a short text with one long line can give a very large grid.

    >>> create_glyph_grid(["..+", "."], "#").tolist()
    [['.', '.', '+'], ['.', '#', '#']]
    """
    width = max(map(len, lines), default=0)
    text = "".join(line.ljust(width, fill_glyph) for line in lines)
    glyphs = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<U1")
    return glyphs.reshape(len(lines), width)
