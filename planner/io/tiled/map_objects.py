"""Compare the objects of a map with those that were saved."""

from collections.abc import Mapping

from planner.files.markup import escape_for_xml
from planner.files.tiled.records import Map, Object, convert_record
from planner.geometry.cells import NO_CELLS
from planner.io.tiled.object_layers import ObjectLayerBuilder
from planner.model import Box, CellSet, Level


class MapObjects:
    """The objects of `tiled`, and those of `saved`, the level it was exported from, if known."""

    def __init__(self, tiled: Map, saved: Level | None) -> None:
        self.tiled = tiled
        #: The saved objects of each layer by id, with their sizes in cells.
        self._saved: dict[str, dict[int, Object]] = {
            layer["name"]: {
                fields["id"]: convert_record(fields, Object) for fields in layer["objects"]
            }
            for layer in (ObjectLayerBuilder(saved, scale=1).layers if saved else ())
        }

    def get_saved(self, layer: str) -> Mapping[int, Object]:
        """Return the objects that `layer` had when it was exported, by id."""
        return self._saved.get(layer, {})

    def find_original(self, layer: str, map_object: Object) -> Object | None:
        """Return the saved version of `map_object`, or None if it is new, moved or resized."""
        original = self.get_saved(layer).get(map_object.id)
        box = original and Box.from_cell(
            (int(original.x), int(original.y)), int(original.width), int(original.height)
        )
        return original if box == self.tiled.compute_cell_box(map_object) else None

    def is_unchanged(self, layer: str, *property_names: str) -> bool:
        """Return whether the ids, boxes, names and `property_names` in `layer` are as saved."""
        objects = self.tiled.list_objects(layer)
        object_ids = sorted(map_object.id for map_object in objects)
        return object_ids == sorted(self.get_saved(layer)) and all(
            (original := self.find_original(layer, map_object))
            and is_same_text(original.name, map_object.name)
            and all(
                is_same_text(original.get_property_text(name), map_object.get_property_text(name))
                for name in property_names
            )
            for map_object in objects
        )


def is_same_text(saved: str, loaded: str) -> bool:
    """Return whether `loaded` equals `saved` or its XML-escaped form."""
    return loaded == saved or loaded == escape_for_xml(saved)


def read_door_cells(door: Object, tiled: Map) -> CellSet:
    """Return the cells of `door`: its rectangle, masked by its `shape` property if that fits."""
    box = tiled.compute_cell_box(door)
    if not Box(0, 0, tiled.width, tiled.height).contains(box):
        return NO_CELLS
    shape = door.get_property_text("shape").replace("/", "")
    mask = bytes(glyph == "." for glyph in shape) if len(shape) == box.area else b"\1" * box.area
    return CellSet(box.left, box.top, box.width, mask)
