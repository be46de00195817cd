"""The game master's notes on an SVG map: room labels, a legend and a room list."""

import itertools
import textwrap
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element

from planner.files.markup import add_element
from planner.io.render.door_leaves import iterate_door_leaves
from planner.io.render.sprites import assign_key_numbers
from planner.io.render.svg_symbols import (
    CELL_SIZE,
    LINE_COLOR,
    estimate_text_width,
    find_referenced_ids,
    get_cell_center,
    get_terrain_color,
)
from planner.model import DOOR_MARK, Cell, Door, Level, Road, Room
from planner.model.room import CORRIDOR_TAG
from planner.model.tiles import is_door

_LABEL_FONT_SIZES = 15, 12, 9
_SYMBOL_CAPTIONS = {
    "stairs-up": "stairs up",
    "stairs-down": "stairs down",
    "secret": "secret door",
    "one-way": "one way",
    "bar": "gate",
    "lock": "lock",
    "key": "key",
}
_FOOTER_FONT_SIZE = 13
# The width of a footer column, in cells and in characters.
_COLUMN_WIDTH, _MAX_LINE_LENGTH = 19, 46
# Candidate offsets of a label from its room's center, in order of preference.
_LABEL_OFFSETS = sorted(
    itertools.product(range(-4, 5), repeat=2),
    key=lambda offset: (2 * abs(offset[0]) + abs(offset[1]), offset),
)


class _RoomListEntry(NamedTuple):
    number: str
    name: str
    #: The room's tags and contents, wrapped to the column width.
    lines: list[str]


def draw_token(parent: Element, center: Cell, kind: str, label: str) -> None:
    """Draw the token of a spawn: a circle at `center` that contains `label`."""
    x, y = center
    font_size = min(11, 12 / max(estimate_text_width(label), 0.1))
    token = add_element(parent, "g")
    add_element(token, "title", kind)
    add_element(token, "circle", cx=x, cy=y, r=8, fill="white", stroke=LINE_COLOR)
    add_element(
        token,
        "text",
        label,
        x=x,
        y=f"{y + font_size / 3:.1f}",
        font_size=f"{font_size:.1f}",
        fill=LINE_COLOR,
    )


class SvgNotes:
    """The notes for one level. Rooms are numbered from 1 in order, skipping plain junctions."""

    def __init__(self, level: Level) -> None:
        self._level = level
        numbered_rooms = [
            room for room in level.rooms if room.name is not None or room.tags != {CORRIDOR_TAG}
        ]
        self._room_numbers = dict(zip(numbered_rooms, itertools.count(1)))
        spawn_kinds = list(dict.fromkeys(spawn.kind for spawn in level.spawns))
        #: Maps each spawn kind to a unique label.
        self.token_labels = _assign_token_labels(spawn_kinds)

    def draw_labels(self, parent: Element) -> None:
        """Draw each room's number, with its name if that fits, on unoccupied floor cells."""
        level = self._level
        occupied = {
            level.stairs_up,
            level.stairs_down,
            *(item.cell for item in level.keys + level.spawns),
        }
        drop_doors = [door for road in level.roads if road.one_way for door in road.doors]
        occupied |= {cell for door in drop_doors for cell in door.box(-1).list_cells()}
        occupied |= {cell for room in level.rooms for _, cell in room.marks}
        occupied |= {cell for box, _ in iterate_door_leaves(level) for cell in box.list_cells()}
        # CairoSVG ignores `paint-order`, so the halo is a separate copy below the text.
        halos = add_element(
            parent, "g", fill="white", stroke="white", stroke_width=3, aria_hidden="true"
        )
        labels = add_element(parent, "g", fill=LINE_COLOR)
        for room, number in self._room_numbers.items():
            (x, y), text, font_size = _place_label(room, number, occupied)
            baseline = f"{y + font_size / 3:.1f}"
            for layer in (halos, labels):
                add_element(layer, "text", text, x=x, y=baseline, font_size=font_size)

    def draw_footer(self, parent: Element, width: int) -> tuple[int, int]:
        """Draw the legend and the room list, in as many columns as fit in `width` cells.

        Return the footer's width and height in cells.
        """
        column_count = max(width // _COLUMN_WIDTH, 1)
        legend_items = self._list_legend_items(parent)
        footer = add_element(
            parent,
            "g",
            transform=f"translate(0 {(self._level.height + 1) * CELL_SIZE})",
            fill=LINE_COLOR,
        )
        texts = add_element(footer, "g", font_size=_FOOTER_FONT_SIZE, text_anchor="start")
        items_per_row = 2 * column_count
        for index, (symbol, caption) in enumerate(legend_items):
            row, column = divmod(index, items_per_row)
            x, y = get_cell_center((column * _COLUMN_WIDTH // 2, row))
            if symbol in _SYMBOL_CAPTIONS:
                add_element(footer, "use", href=f"#{symbol}", x=x, y=y)
            elif symbol == "spawn":
                draw_token(footer, (x, y), caption, self.token_labels[caption])
            else:
                color = get_terrain_color(caption)
                add_element(footer, "circle", cx=x, cy=y, r=7, fill=color, fill_opacity=0.5)
            add_element(texts, "text", caption, x=x + 14, y=y + 4)
        list_top = -(-len(legend_items) // items_per_row) + 1
        list_height = self._draw_room_list(texts, column_count, list_top)
        return column_count * _COLUMN_WIDTH, list_top + list_height

    def _draw_room_list(self, parent: Element, column_count: int, top: int) -> int:
        """Draw the room list from row `top`, and return the row count of its longest column."""
        entries = list(self._iterate_room_entries())
        line_count = sum(len(entry.lines) + bool(entry.name) for entry in entries)
        rows_per_column = -(-line_count // column_count)
        column = row = max_row_count = 0
        for entry in entries:
            if row >= rows_per_column:
                column, row = column + 1, 0
            x = (column * _COLUMN_WIDTH + 1) * CELL_SIZE + 8
            _, y = get_cell_center((0, top + row))
            add_element(
                parent,
                "text",
                entry.number,
                x=x - 5,
                y=y + 4,
                font_weight="bold",
                text_anchor="end",
            )
            styled_lines = [(entry.name, "bold")] if entry.name else []
            styled_lines += [(line, "normal") for line in entry.lines]
            for text, weight in styled_lines:
                _, y = get_cell_center((0, top + row))
                add_element(parent, "text", text, x=x, y=y + 4, font_weight=weight)
                row += 1
            max_row_count = max(max_row_count, row)
        return max_row_count

    def _list_legend_items(self, parent: Element) -> list[tuple[str, str]]:
        """Return (symbol, caption) for each symbol in `parent`, spawn kind and terrain."""
        used_ids = find_referenced_ids(parent)
        terrain_names = {
            terrain.name for terrain, _ in self._level.list_patches() if not is_door(terrain.tile)
        }
        return [
            *((symbol, text) for symbol, text in _SYMBOL_CAPTIONS.items() if symbol in used_ids),
            *(("spawn", kind) for kind in self.token_labels),
            *(("terrain", name) for name in sorted(terrain_names)),
        ]

    def _iterate_room_entries(self) -> Iterator[_RoomListEntry]:
        """Yield an entry for each numbered room, and one for any items outside those rooms."""
        level, key_numbers = self._level, assign_key_numbers(self._level)
        items = [(level.stairs_up, "stairs up"), (level.stairs_down, "stairs down")]
        items += [(key.cell, _format_key(key.name, key_numbers[key.name])) for key in level.keys]
        items += [(spawn.cell, spawn.kind) for spawn in level.spawns]
        items += [
            (cell, f"mark {letter}")
            for room in level.rooms
            for letter, cell in room.marks
            if letter != DOOR_MARK
        ]
        contents: dict[Room | Door | Road | None, Counter[str]] = {}
        for cell, text in items:
            owner = level.at(cell)
            contents.setdefault(owner if owner in self._room_numbers else None, Counter())[
                text
            ] += 1
        for room, number in self._room_numbers.items():
            name = "" if room.name is None else str(room.name)
            tags = f"({', '.join(sorted(room.tags))}) " if room.tags else ""
            lines = textwrap.wrap(tags + _format_counts(contents.get(room)), _MAX_LINE_LENGTH)
            yield _RoomListEntry(str(number), name, lines)
        if None in contents:
            lines = textwrap.wrap(_format_counts(contents[None]), _MAX_LINE_LENGTH)
            yield _RoomListEntry("", "In the passages", lines)


def _format_key(name: str, number: int) -> str:
    label = f"key {number}"
    return label if name == label else f"{label} ({name})"


def _format_counts(counts: Counter[str] | None) -> str:
    texts = (text if count == 1 else f"{count} {text}" for text, count in (counts or {}).items())
    return ", ".join(texts) or "empty"


def _assign_token_labels(kinds: list[str]) -> dict[str, str]:
    """Map each of `kinds` to a unique label.

    The label is the kind's initial if that is unique, else the initial and a later character,
    else a number.
    """
    initial_counts = Counter(kind[:1] for kind in kinds)
    labels: dict[str, str] = {}
    used: set[str] = set()
    for number, kind in enumerate(kinds, 1):
        initial = kind[:1]
        candidates = [initial] if initial_counts[initial] == 1 else []
        candidates += [initial + char for char in kind[1:] if char.isalnum()]
        available = (label for label in candidates if label and label not in used)
        labels[kind] = next(available, f"#{number}")
        used.add(labels[kind])
    return labels


def _place_label(room: Room, number: int, occupied: set[Cell]) -> tuple[Cell, str, int]:
    """Return the center, text and font size of a label on floor cells that are not `occupied`.

    Prefer a label that includes the room's name, and then a larger font.
    """
    center_x, center_y = room.center
    texts = [str(number)] if room.name is None else [f"{number} {room.name}", str(number)]
    for text in texts:
        for font_size in _LABEL_FONT_SIZES:
            if (length := int(estimate_text_width(text) * font_size // CELL_SIZE) + 1) > room.width:
                continue
            for dx, dy in _LABEL_OFFSETS:
                left, y = center_x + dx - length // 2, center_y + dy
                cells = ((x, y) for x in range(left, left + length))
                if all(cell in room.cells and cell not in occupied for cell in cells):
                    _, label_y = get_cell_center((0, y))
                    return (left * CELL_SIZE + length * CELL_SIZE // 2, label_y), text, font_size
    # No floor is free, so put the number on the wall at the room's top left corner.
    return get_cell_center((room.x - 1, room.y - 1)), str(number), _LABEL_FONT_SIZES[1]
