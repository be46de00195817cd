"""Render a level as text."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from planner.model.contents import Key, Lock, Spawn
from planner.model.door import Door
from planner.model.tiles import GLYPHS

LOCK_GLYPH = "="
KEY_GLYPH = "*"
DROP_GLYPH = "!"


def get_spawn_glyph(kind: str) -> str:
    """Return the first letter of `kind`, or "?". A tile's glyph, such as "S", is lower-cased."""
    first = kind[:1]
    if not (first.isascii() and first.isalpha()):
        return "?"
    return first.lower() if first in GLYPHS else first


def render_text(
    grid: NDArray[np.uint8],
    locks: Iterable[Lock] = (),
    keys: Iterable[Key] = (),
    spawns: Iterable[Spawn] = (),
    drop_doors: Iterable[Door] = (),
) -> str:
    """Return one line per row of `grid`, with locks, keys, spawns and drops over the tiles."""
    glyphs = np.frombuffer(GLYPHS.encode(), np.uint8)[grid]
    for spawn in spawns:
        glyphs[spawn.cell[::-1]] = ord(get_spawn_glyph(spawn.kind))
    for key in keys:
        glyphs[key.cell[::-1]] = ord(KEY_GLYPH)
    for door in drop_doors:
        door.paint(glyphs, ord(DROP_GLYPH))
    for lock in locks:
        for door in lock.doors:
            door.paint(glyphs, ord(LOCK_GLYPH))
    return b"\n".join(row.tobytes() for row in glyphs).decode()
