"""Universal VTT, as Dungeondraft writes it: an image, with walls and doors in cell units."""

import base64
import json
import math
from collections.abc import Iterable, Iterator
from typing import Any

import networkx as nx
import resvg_py

from planner.errors import PlanError
from planner.geometry.cells import get_adjacent_cells
from planner.io.render.door_leaves import iterate_door_leaves
from planner.io.render.player_view import create_player_view, remove_notes
from planner.io.render.png import MAX_PIXELS, resolve_scale
from planner.io.render.svg import render_map_only_svg
from planner.io.render.svg_outlines import trace_contours
from planner.model import Box, Cell, Door, Level, Tile
from planner.model.tiles import is_door
from planner.queries.hidden_cells import find_hidden_cells

type _Position = tuple[float, float]
type _Segment = tuple[_Position, _Position]

_DEFAULT_SCALE, _DEFAULT_PIXEL_COUNT = 50, 24_000_000
# Foundry accepts no smaller grid.
_MIN_DEFAULT_SCALE = 20


def render_vtt(level: Level, scale: int | None, is_for_players: bool) -> bytes:
    """Return the .dd2vtt file. Unless `is_for_players`, it includes secret areas, walled off."""
    scale = _choose_scale(level.width * level.height, scale)
    locked_doors = [door for lock in level.locks for door in lock.doors]
    view = create_player_view(level) if is_for_players else remove_notes(level)
    image = resvg_py.svg_to_bytes(render_map_only_svg(view, scale).decode(), skip_system_fonts=True)
    walls = [(*contour, contour[0]) for contour in trace_contours(view.grid != Tile.WALL.value)]
    portals = [*_iterate_door_segments(view), *_list_gates(view, locked_doors)]
    fields = {
        "format": 0.3,
        "resolution": {
            "map_origin": _encode_point((0, 0)),
            "map_size": _encode_point((level.width, level.height)),
            "pixels_per_grid": scale,
        },
        "line_of_sight": [
            [*map(_encode_point, line)] for line in (*walls, *_iterate_secret_walls(view))
        ],
        "objects_line_of_sight": [],
        "portals": [*map(_encode_portal, portals)],
        "environment": {"baked_lighting": False, "ambient_light": "ffffffff"},
        "lights": [],
        "image": base64.b64encode(image).decode(),
    }
    return f"{json.dumps(fields)}\n".encode()


def _choose_scale(cell_count: int, scale: int | None) -> int:
    if scale is not None:
        return resolve_scale(cell_count, scale)
    if cell_count * _MIN_DEFAULT_SCALE**2 > MAX_PIXELS:
        raise PlanError(
            f"Foundry needs {_MIN_DEFAULT_SCALE} pixels per cell, which allows "
            f"{MAX_PIXELS // _MIN_DEFAULT_SCALE**2} cells, not {cell_count}: use a smaller map, "
            f"or scale={math.isqrt(MAX_PIXELS // cell_count)} for another tabletop"
        )
    scale = math.isqrt(_DEFAULT_PIXEL_COUNT // cell_count)
    return min(max(scale, _MIN_DEFAULT_SCALE), _DEFAULT_SCALE)


def _iterate_door_segments(level: Level) -> Iterator[_Segment]:
    """Yield the center line of each door leaf that is not secret."""
    for box, is_vertical in iterate_door_leaves(level):
        if level.grid.item(box.top, box.left) != Tile.SECRET_DOOR:
            x, y = (box.left + box.right) / 2, (box.top + box.bottom) / 2
            yield (
                ((x, box.top), (x, box.bottom)) if is_vertical else ((box.left, y), (box.right, y))
            )


def _iterate_secret_walls(level: Level) -> Iterator[_Segment]:
    """Yield a wall for each face of a secret door that players can see, or else for one face.

    The format has no secret flag, and a wall on the door's center line would show as a recess.
    """
    public_cells = level.walkable & ~find_hidden_cells(level)
    for box, is_vertical in iterate_door_leaves(level):
        if level.grid.item(box.top, box.left) != Tile.SECRET_DOOR:
            continue
        left, top, right, bottom = box
        faces: dict[_Segment, Box] = (
            {
                ((left, top), (left, bottom)): Box(left - 1, top, left, bottom),
                ((right, top), (right, bottom)): Box(right, top, right + 1, bottom),
            }
            if is_vertical
            else {
                ((left, top), (right, top)): Box(left, top - 1, right, top),
                ((left, bottom), (right, bottom)): Box(left, bottom, right, bottom + 1),
            }
        )
        visible_faces = [
            face for face, outside in faces.items() if outside.get_view(public_cells).any()
        ]
        yield from visible_faces or [next(iter(faces))]


def _list_gates(level: Level, locked_doors: Iterable[Door]) -> list[_Segment]:
    """Return the segments that close each of `locked_doors` that is an open doorway in `level`."""
    doors = {
        door.cells: door
        for door in locked_doors
        if (tile := Tile(level.grid.item(door.cell[::-1]))) != Tile.WALL and not is_door(tile)
    }
    return [segment for door in doors.values() for segment in _iterate_chords(door)]


def _iterate_chords(door: Door) -> Iterator[_Segment]:
    """Yield a segment from end to end of each line along which `door` meets its room."""
    boundary: nx.Graph[Cell] = nx.Graph()
    for x, y in door.cells:
        corners = (x, y), (x + 1, y), (x + 1, y + 1), (x, y + 1), (x, y)
        for index, neighbor in enumerate(get_adjacent_cells((x, y))):
            if neighbor in door.room.cells:
                boundary.add_edge(corners[index], corners[index + 1])
    for corner_set in nx.connected_components(boundary):
        ends = sorted(corner for corner in corner_set if len(boundary[corner]) != 2)
        if len(ends) == 2:
            yield ends[0], ends[1]
        else:
            yield from sorted(boundary.edges(corner_set))


def _encode_portal(segment: _Segment) -> dict[str, Any]:
    (x1, y1), (x2, y2) = segment
    return {
        "position": _encode_point(((x1 + x2) / 2, (y1 + y2) / 2)),
        "bounds": [*map(_encode_point, segment)],
        "rotation": round(math.atan2(y2 - y1, x2 - x1), 6),
        # Foundry imports a portal that is not closed as a window.
        "closed": True,
        "freestanding": False,
    }


def _encode_point(position: _Position) -> dict[str, float]:
    return {"x": position[0], "y": position[1]}
