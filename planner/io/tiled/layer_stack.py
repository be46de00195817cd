"""Merge the layers of many rooms into one list that keeps each room's drawing order."""

import json

import attrs
import numpy as np
from numpy.typing import NDArray

from planner.errors import PlanError
from planner.files.tiled.records import Fields
from planner.model import Box

#: The limit on the total cell count of all tile layers.
MAX_LAYER_CELLS = 2**28


@attrs.frozen
class TilePatch:
    """One room's tiles in a layer. `box` is inside the level."""

    attributes: Fields
    box: Box
    gids: NDArray[np.uint32]


@attrs.frozen
class ObjectPatch:
    """One room's objects in a layer."""

    attributes: Fields
    objects: list[Fields]
    #: The same objects, in the order in which Tiled draws them in the room's file.
    drawn_objects: list[Fields]

    def is_drawn_top_down(self) -> bool:
        """Return whether sorting `objects` by y preserves the order of images and text."""
        actual, expected = (
            [fields["id"] for fields in objects if "gid" in fields or "text" in fields]
            for objects in (
                sorted(self.objects, key=lambda fields: fields["y"]),
                self.drawn_objects,
            )
        )
        return actual == expected


@attrs.frozen
class ImagePatch:
    """One room's image layer. `attributes` omits the offset."""

    attributes: Fields
    offset: dict[str, float]


type Patch = TilePatch | ObjectPatch | ImagePatch


@attrs.define
class _MergedLayer:
    attributes: Fields
    gids: NDArray[np.uint32] | None = None
    object_patches: list[ObjectPatch] = attrs.Factory(list)
    image_offsets: list[dict[str, float]] = attrs.Factory(list)

    def build_layers(self) -> list[Fields]:
        if self.gids is not None:
            return [self.attributes | {"data": self.gids}]
        if self.image_offsets:
            return [self.attributes | offset for offset in self.image_offsets]
        patches = self.object_patches
        if "draworder" not in self.attributes and all(
            patch.is_drawn_top_down() for patch in patches
        ):
            objects = [fields for patch in patches for fields in patch.objects]
            return [self.attributes | {"objects": objects}]
        objects = [fields for patch in patches for fields in patch.drawn_objects]
        return [self.attributes | {"draworder": "index", "objects": objects}]


class LayerStack:
    """A common supersequence of the rooms' layers. Layers with equal attributes are shared."""

    def __init__(self, width: int, height: int) -> None:
        self._width, self._height = width, height
        self._keys: list[str] = []
        self._layers: list[_MergedLayer] = []
        self._tile_layer_count = 0

    def add_patch(self, patch: Patch, min_index: int) -> int:
        """Add `patch` to the first matching layer from `min_index` up, and return its index."""
        key = json.dumps(patch.attributes, sort_keys=True)
        try:
            index = self._keys.index(key, min_index)
        except ValueError:
            index = min_index
            self._keys.insert(index, key)
            self._layers.insert(index, _MergedLayer(patch.attributes))
        layer = self._layers[index]
        match patch:
            case TilePatch(box=box, gids=gids):
                if layer.gids is None:
                    layer.gids = self._allocate_tile_layer()
                np.copyto(box.get_view(layer.gids), gids, where=gids > 0)
            case ObjectPatch():
                layer.object_patches.append(patch)
            case ImagePatch(offset=offset):
                layer.image_offsets.append(offset)
        return index

    def build_layers(self) -> list[Fields]:
        """Return the layers in the JSON form, from the lowest up."""
        return [fields for layer in self._layers for fields in layer.build_layers()]

    def _allocate_tile_layer(self) -> NDArray[np.uint32]:
        self._tile_layer_count += 1
        if self._tile_layer_count > (max_count := MAX_LAYER_CELLS // (self._width * self._height)):
            raise PlanError(
                f"a {self._width}x{self._height} level can hold {max_count} tile layers from its "
                "rooms: use fewer layers, or the same layers in every room"
            )
        return np.zeros((self._height, self._width), np.uint32)
