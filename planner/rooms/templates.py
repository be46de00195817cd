"""`Template`: a room drawn as text or in Tiled."""

import os
from collections.abc import Hashable
from functools import cached_property
from typing import Any, Self

import attrs
import numpy as np

from planner import validation
from planner.errors import PlanError
from planner.files.disk import (
    MAX_TEXT_BYTES,
    decode_utf8,
    prefix_errors_with_path,
    read_bytes,
    validate_path,
)
from planner.files.tiled import ROOM_SUFFIXES
from planner.model import Room, Terrain, Tile
from planner.model.legend import Legend, validate_legend
from planner.model.room import RoomSource, translate_room
from planner.rooms.drawings import TemplateDrawing
from planner.rooms.footprints import expand_to_footprint, strip_footprint
from planner.validation import format_value


@attrs.frozen(init=False, repr=False)
class Template:
    """A room drawn as text.

    In the drawing `.` is floor, `#` or a space is wall, and `~` is water. A `+` in an outer wall
    marks a door site; without any, doors may go anywhere. A `+` inside the room is the terrain
    "door". A letter or digit is floor whose cell `Room.marked` returns. Indentation, line endings,
    unequal line lengths and surrounding blank lines are ignored.

    Args:
        drawing: The text of the room.
        name: Stored in `Room.template`, and also in `Room.name` if `required` is true.
        legend: The `Tile` or `Terrain` for each glyph. Entries override the defaults.
        weight: Its selection weight, relative to the other templates and to `shapes`.
        required: Place it exactly once, regardless of `weight`.
        rotate: Allow rotation by multiples of 90 degrees.
        mirror: Allow its mirror image.

    >>> shrine = Template('''
    ...     #####
    ...     #.A.#
    ...     #...+
    ...     #####
    ... ''', name="shrine")
    >>> shrine.at(10, 5).marked("A")
    ((11, 5),)
    """

    #: The drawing, cropped to the room and its wall.
    drawing: str
    name: str | None
    weight: float
    required: bool
    rotate: bool
    mirror: bool
    # The legend's entries, sorted by glyph.
    legend: tuple[tuple[str, Tile | Terrain], ...]
    # The absolute path of the Tiled file that it was read from, if any.
    source: str | None

    def __init__(
        self,
        drawing: str,
        name: str | None = None,
        *,
        legend: Legend | None = None,
        weight: float = 1,
        required: bool = False,
        rotate: bool = False,
        mirror: bool = False,
    ) -> None:
        legend = validate_legend(legend)
        self.__attrs_init__(
            TemplateDrawing.from_text(
                validation.validate_instance("drawing", drawing, str), legend
            ).format_cropped_text(),
            None if name is None else validation.validate_instance("name", name, str),
            validation.validate_weight("weight", weight),
            validation.validate_bool("required", required),
            validation.validate_bool("rotate", rotate),
            validation.validate_bool("mirror", mirror),
            tuple(sorted(legend.items(), key=lambda entry: entry[0])),
            None,
        )
        if name == "":
            raise PlanError("name is empty: use a name such as 'shop', or None")
        if required and name is None:
            raise PlanError("required=True needs a name to identify the room: use name='shop'")

    @classmethod
    def read(cls, path: str | os.PathLike[str], name: str | None = None, **options: Any) -> Self:
        """Read a template from a text file, or from a Tiled map (.tmx, .tmj, .xml or .json).

        `name` defaults to the stem of `path`. `options` are passed to `Template`.
        """
        file_path = validate_path(path)
        name = file_path.stem if name is None else name
        if file_path.suffix.lower() not in ROOM_SUFFIXES:
            data = read_bytes(file_path, MAX_TEXT_BYTES)
            with prefix_errors_with_path(file_path):
                return cls(decode_utf8(data), name, **options)
        from planner.files.tiled.map_file import MapFile
        from planner.rooms.tiled_drawings import convert_to_drawing

        map_file = MapFile(file_path)
        with prefix_errors_with_path(file_path):
            if options.pop("legend", None):
                raise PlanError("legend applies only to a text file, not to a Tiled map: omit it")
            drawing = convert_to_drawing(map_file)
            template = cls(drawing.text, name, legend=drawing.legend, **options)
        object.__setattr__(template, "source", str(file_path.resolve()))
        return template

    def at(self, x: int, y: int, name: Hashable = ...) -> Room:
        """Return the room as drawn, with the top left of its floor's bounding box at (x, y).

        `name` defaults to the template's name. Pass None for an unnamed room.
        """
        x, y = validation.validate_cell("(x, y)", (x, y))
        name = self.name if name is ... else validation.validate_hashable("name", name)
        return attrs.evolve(translate_room(strip_footprint(self.variants[0]), x, y), name=name)

    @cached_property
    def variants(self) -> tuple[Room, ...]:
        """The footprint at (0, 0) of each distinct allowed orientation, the drawn one first."""
        drawing = TemplateDrawing.from_text(self.drawing, dict(self.legend))
        source = RoomSource(self.source, (0, 0)) if self.source else None
        unique_variants: dict[object, Room] = {}
        for mirrored in (False, True)[: 1 + self.mirror]:
            for turns in range(4 if self.rotate else 1):
                glyphs = np.rot90(drawing.glyphs[:, :: -1 if mirrored else 1], -turns)
                base_room = attrs.evolve(drawing, glyphs=glyphs).create_room()
                room = attrs.evolve(
                    base_room,
                    template=self.name,
                    mirrored=mirrored,
                    turns=turns,
                    source=source,
                    is_set_piece=self.required,
                )
                # Tiled decoration distinguishes orientations that have the same floor.
                key = room if source else base_room
                unique_variants.setdefault(key, translate_room(expand_to_footprint(room), 0, 0))
        return tuple(unique_variants.values())

    def __repr__(self) -> str:
        name = "" if self.name is None else f"{format_value(self.name)}, "
        room = strip_footprint(self.variants[0])
        return f"Template({name}{room.width}x{room.height})"
