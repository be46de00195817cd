"""Render a printable SVG map for tabletop games."""

from collections.abc import Mapping, Sequence
from xml.etree.ElementTree import Element

import numpy as np

from planner.files.markup import add_element, create_element, serialize_xml
from planner.geometry.masks import Mask
from planner.io.render.door_leaves import iterate_door_leaves
from planner.io.render.sprites import assign_key_numbers
from planner.io.render.svg_notes import SvgNotes, draw_token
from planner.io.render.svg_outlines import build_outline_path, is_rough
from planner.io.render.svg_symbols import (
    CELL_SIZE,
    LINE_COLOR,
    add_definitions,
    find_referenced_ids,
    get_cell_center,
    get_terrain_color,
)
from planner.model import DOOR_MARK, Door, DoorKind, Level, Tile
from planner.model.room import CORRIDOR_TAG
from planner.model.terrain import WATER
from planner.model.tiles import is_door, is_walkable

_DEFAULT_SCALE = 16
# Viewers that rasterize the file reject much larger images.
_MAX_DEFAULT_SIDE_PIXELS = 8000


def render_svg(levels: Sequence[Level], scale: int | None, graph: bool, with_notes: bool) -> bytes:
    """Render `levels` stacked vertically, with the room graph overlaid if `graph` is true.

    `with_notes` adds a number in each room, and a legend and a room list below each map.
    """
    svg, width, top = _create_document(), max(level.width for level in levels) + 2, 1
    for floor_index, level in enumerate(levels):
        floor_group = add_element(svg, "g", transform=f"translate({CELL_SIZE} {top * CELL_SIZE})")
        notes = SvgNotes(level)
        _draw_map(floor_group, level, f"floor{floor_index}", with_notes)
        _draw_contents(floor_group, level, notes.token_labels)
        if graph:
            _draw_graph(floor_group, level)
        top += level.height + 2
        if with_notes:
            notes.draw_labels(floor_group)
            footer_width, footer_height = notes.draw_footer(floor_group, width - 2)
            width, top = max(width, footer_width + 2), top + footer_height
    return _finalize_document(
        svg,
        width,
        top - 1,
        scale or min(_DEFAULT_SCALE, _MAX_DEFAULT_SIDE_PIXELS / max(width, top)),
    )


def render_map_only_svg(level: Level, scale: int) -> bytes:
    """Render `level` at `scale` pixels per cell, without a margin or any text."""
    _draw_map(svg := _create_document(), level, "floor", with_names=False)
    return _finalize_document(svg, level.width, level.height, scale)


def _create_document() -> Element:
    svg = create_element(
        "svg",
        xmlns="http://www.w3.org/2000/svg",
        font_family="Georgia, serif",
        text_anchor="middle",
    )
    add_element(svg, "defs")
    add_element(svg, "rect", width="100%", height="100%", fill="white")
    return svg


def _finalize_document(svg: Element, width: int, height: int, scale: float) -> bytes:
    """Add the definitions, set the size to `width` x `height` cells, and serialize `svg`."""
    # Unused symbols are omitted, because they would reveal hidden features to players.
    add_definitions(svg[0], find_referenced_ids(svg))
    size = {"width": str(round(width * scale)), "height": str(round(height * scale))}
    svg.attrib |= size | {"viewBox": f"0 0 {width * CELL_SIZE} {height * CELL_SIZE}"}
    return serialize_xml(svg)


def _draw_map(parent: Element, level: Level, path_id: str, with_names: bool) -> None:
    _draw_ground(parent, level, path_id, with_names)
    _draw_doors(parent, level, with_names)
    stairs = [("#stairs-up", level.stairs_up), ("#stairs-down", level.stairs_down)]
    for symbol, cell in stairs[: 1 + (level.stairs_down != level.stairs_up)]:
        x, y = get_cell_center(cell)
        add_element(parent, "use", href=symbol, x=x, y=y)


def _draw_ground(parent: Element, level: Level, path_id: str, with_names: bool) -> None:
    sharp_cells = _find_sharp_cells(level)
    add_element(
        add_element(parent, "defs"),
        "path",
        id=path_id,
        d=build_outline_path(level.transparent, sharp_cells),
        stroke_linejoin="round",
    )
    outline_href = f"#{path_id}"
    add_element(
        parent,
        "use",
        href=outline_href,
        fill="none",
        stroke="#dedbd6",
        stroke_width=0.9 * CELL_SIZE,
    )
    add_element(
        parent,
        "use",
        href=outline_href,
        fill="none",
        stroke="url(#hatch)",
        stroke_width=1.5 * CELL_SIZE,
    )
    add_element(parent, "use", href=outline_href, fill="white")
    _draw_terrain(parent, level, sharp_cells, with_names)
    add_element(parent, "use", href=outline_href, fill="url(#grid)")
    add_element(
        parent,
        "use",
        href=outline_href,
        fill="none",
        stroke="#dedbd6",
        stroke_width=7,
        stroke_opacity=0.6,
    )
    add_element(parent, "use", href=outline_href, fill="none", stroke=LINE_COLOR, stroke_width=3)


def _find_sharp_cells(level: Level) -> Mask:
    """Return the cells with sharp corners: regular rooms, straight roads, junctions and doors."""
    sharp_cells = np.zeros(level.grid.shape, bool)
    junctions = set(level.tagged(CORRIDOR_TAG))
    for room in level.rooms:
        if room.template or room in junctions or not is_rough(room.floor):
            room.paint(sharp_cells, True)
    for road in level.roads:
        if not (road.shape or road.doors[0].shape) or not junctions.isdisjoint(road.rooms):
            road.paint(sharp_cells, True)
        for door in road.doors:
            if door.kind != DoorKind.OPEN or not junctions.isdisjoint(road.rooms):
                door.paint(sharp_cells, True)
    return sharp_cells


def _draw_terrain(parent: Element, level: Level, sharp_cells: Mask, with_names: bool) -> None:
    """Fill each terrain with a translucent color, and outline it if it is not walkable."""
    tiles = {terrain.name: terrain.tile for terrain, _ in level.list_patches()}
    for name, cells in level.terrain.items():
        if is_door(tiles[name]):
            continue
        color = get_terrain_color(name)
        group = add_element(
            parent, "g", transform=f"translate({cells.x * CELL_SIZE} {cells.y * CELL_SIZE})"
        )
        if with_names:
            add_element(group, "title", name)
        opacity = 0.3 if name == WATER.name or is_walkable(tiles[name]) else 0.65
        stroke = "none" if is_walkable(tiles[name]) else color
        path_data = build_outline_path(cells.array, cells.box.get_view(sharp_cells))
        add_element(
            group,
            "path",
            d=path_data,
            fill=color,
            fill_opacity=opacity,
            stroke=stroke,
            stroke_width=1.4,
        )


def _draw_doors(parent: Element, level: Level, with_secrets: bool) -> None:
    """Draw door leaves, an S on secret doors, gates on locked open doorways, and drop arrows."""
    for box, is_vertical in iterate_door_leaves(level):
        x, y = (box.left + box.right) * CELL_SIZE // 2, (box.top + box.bottom) * CELL_SIZE // 2
        if level.grid.item(box.top, box.left) != Tile.SECRET_DOOR:
            _draw_leaf(parent, x, y, max(box.width, box.height), is_vertical)
        elif with_secrets:
            add_element(parent, "use", href="#secret", x=x, y=y)
    for lock in level.locks:
        for door in lock.doors:
            if door.kind == DoorKind.OPEN:
                _draw_gate(parent, door)
    for road in level.roads:
        first, second = road.doors
        if road.one_way:
            # Draw the arrows one cell inside each room, so that they do not cover a lock symbol.
            for door, direction in ((first, first.direction), (second, second.direction.opposite)):
                x, y = get_cell_center(door.cells[door.width // 2])
                dx, dy = door.direction.delta
                translation = f"translate({x - dx * CELL_SIZE} {y - dy * CELL_SIZE})"
                transform = f"{translation} rotate({90 * direction.heading})"
                add_element(parent, "use", href="#one-way", transform=transform)


def _draw_leaf(parent: Element, x: int, y: int, width: int, is_vertical: bool) -> None:
    """Draw a door leaf that is `width` cells wide, with its two jambs, centered on (x, y)."""
    half_length, rotation = width * CELL_SIZE // 2, " rotate(90)" * is_vertical
    leaf_length = 2 * half_length - 6
    path_data = f"M{-half_length} 0h3m0-3.5h{leaf_length}v7h{-leaf_length}zM{half_length} 0h-3"
    add_element(
        parent,
        "path",
        d=path_data,
        transform=f"translate({x} {y}){rotation}",
        fill="white",
        stroke=LINE_COLOR,
        stroke_width=1.6,
    )


def _draw_gate(parent: Element, door: Door) -> None:
    """Draw three bars across each cell of `door`."""
    dx, dy = door.direction.delta
    for x, y in map(get_cell_center, door.cells):
        for offset in (-CELL_SIZE // 3, 0, CELL_SIZE // 3):
            add_element(parent, "use", href="#bar", x=x + offset * abs(dy), y=y + offset * abs(dx))


def _draw_contents(parent: Element, level: Level, token_labels: Mapping[str, str]) -> None:
    key_numbers = assign_key_numbers(level)
    for key in level.keys:
        x, y = get_cell_center(key.cell)
        add_element(add_element(parent, "use", href="#key", x=x, y=y + 3), "title", key.name)
        number = key_numbers[key.name]
        add_element(
            parent,
            "text",
            str(number),
            x=x + 5,
            y=y,
            font_size=10,
            font_weight="bold",
            fill=LINE_COLOR,
        )
    for lock in level.locks:
        number = key_numbers[lock.name]
        for door in lock.doors:
            x, y = get_cell_center(door.cells[door.width // 2])
            add_element(parent, "use", href="#lock", x=x, y=y)
            add_element(
                parent,
                "text",
                str(number),
                x=x,
                y=y + 6,
                font_size=9,
                font_weight="bold",
                fill="white",
            )
    for spawn in level.spawns:
        draw_token(parent, get_cell_center(spawn.cell), spawn.kind, token_labels[spawn.kind])
    for room in level.rooms:
        for letter, cell in room.marks:
            if letter != DOOR_MARK:
                x, y = get_cell_center(cell)
                add_element(
                    parent,
                    "text",
                    letter,
                    x=x,
                    y=y + 4,
                    font_size=12,
                    font_style="italic",
                    fill=LINE_COLOR,
                )


def _draw_graph(parent: Element, level: Level) -> None:
    overlay = add_element(
        parent, "g", stroke="#c8323c", fill="#c8323c", stroke_width=2.5, opacity=0.6
    )
    for road in level.roads:
        (x1, y1), (x2, y2) = (get_cell_center(room.center) for room in road.rooms)
        add_element(overlay, "line", x1=x1, y1=y1, x2=x2, y2=y2)
    for room in level.rooms:
        x, y = get_cell_center(room.center)
        add_element(overlay, "circle", cx=x, cy=y, r=5)
