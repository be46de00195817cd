"""Map the coordinates of a room's Tiled file to those of the level, mirrored and rotated."""

import attrs
import numpy as np
from numpy.typing import NDArray

from planner.files.tiled.records import Fields, Object
from planner.files.tiled.vectors import (
    Vector,
    format_vector,
    rotate_vector,
    round_number,
    swap_axes,
)
from planner.geometry.masks import Mask
from planner.model import Box, Cell, Room


@attrs.frozen
class RoomTransform:
    """Mirrors left to right, then rotates clockwise by `turns` quarter turns, then translates."""

    mirrored: bool
    turns: int
    #: The side of a cell, in pixels.
    scale: int
    #: In cells.
    translation: Vector = 0j

    @classmethod
    def from_room(cls, room: Room, floor_box: Box, scale: int) -> RoomTransform:
        """Return the transform from `floor_box`, in the room's file, to the position of `room`."""
        assert room.source
        untranslated = cls(room.mirrored, room.turns, scale)
        box = untranslated.transform_box(floor_box)
        translation = complex(*room.source.top_left) - complex(box.left, box.top)
        return attrs.evolve(untranslated, translation=translation)

    @property
    def is_translation(self) -> bool:
        return not (self.mirrored or self.turns)

    def transform_vector(self, vector: Vector) -> Vector:
        """Mirror and rotate `vector`, without translating it."""
        return rotate_vector(-vector.conjugate() if self.mirrored else vector, 90 * self.turns)

    def transform_point(self, point: Vector) -> Vector:
        """Transform a position in pixels."""
        return self.transform_vector(point) + self.translation * self.scale

    def transform_box(self, box: Box) -> Box:
        """Transform a box of cells."""
        corners: list[Cell] = []
        for x, y in (box.left, box.top), (box.right, box.bottom):
            corner = self.transform_vector(complex(x, y)) + self.translation
            corners.append((round(corner.real), round(corner.imag)))
        xs, ys = zip(*corners)
        return Box(min(xs), min(ys), max(xs), max(ys))

    def transform_array(self, array: NDArray[np.uint32]) -> NDArray[np.uint32]:
        """Mirror and rotate an array that is indexed [y, x]."""
        return np.rot90(array[:, :: -1 if self.mirrored else 1], -self.turns)

    def restore_mask(self, mask: Mask) -> Mask:
        """Apply the inverse of `transform_array`."""
        return np.rot90(mask, self.turns)[:, :: -1 if self.mirrored else 1]

    def transform_object(self, map_object: Object) -> Fields:
        """Return the new geometry fields of `map_object`. The caller mirrors a tile's image."""
        anchor, size = complex(map_object.x, map_object.y), map_object.size
        rotation = -map_object.rotation if self.mirrored else map_object.rotation
        if map_object.polygon or map_object.polyline:
            vertices = map(self.transform_vector, map_object.local_vertices)
            return format_vector(self.transform_point(anchor)) | {
                "polygon" if map_object.polygon else "polyline": [*map(format_vector, vertices)],
                "rotation": round_number(rotation % 360),
            }
        # The center is the only point that mirroring maps to the same point of the new object.
        local_center = map_object.local_center
        center = self.transform_point(anchor + rotate_vector(local_center, map_object.rotation))
        if rotation or map_object.gid or "text" in map_object.fields:
            rotation = (rotation + 90 * self.turns) % 360
            fields = format_vector(center - rotate_vector(local_center, rotation))
            fields["rotation"] = round_number(rotation)
        else:
            # An axis-aligned shape stays unrotated, since many games ignore `rotation`.
            size = swap_axes(size) if self.turns % 2 else size
            fields = format_vector(center - size / 2)
        return fields | format_vector(size, "width", "height")
