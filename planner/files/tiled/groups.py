"""Replace group layers by their members, which inherit the groups' attributes."""

from collections.abc import Iterator
from typing import Any

from planner.files.tiled.records import Layer, convert_record, validate_depth


def flatten_groups(
    layers: list[Any], group: Layer | None = None, depth: int = 0
) -> Iterator[Layer]:
    """Yield the layers that are not groups, from the lowest up, with their effective attributes."""
    validate_depth(depth)
    for fields in layers:
        layer = convert_record(fields, Layer)
        layer.fields, layer.group = fields, group
        if group:
            _inherit_attributes(layer, group)
        for map_object, object_fields in zip(layer.objects, fields.get("objects", ())):
            map_object.fields, map_object.layer_offset = object_fields, layer.offset
        if layer.type == "group":
            yield from flatten_groups(layer.layers, layer, depth + 1)
        else:
            yield layer


def _inherit_attributes(layer: Layer, group: Layer) -> None:
    layer.visible &= group.visible
    layer.offsetx += group.offsetx
    layer.offsety += group.offsety
    layer.opacity *= group.opacity
    layer.parallaxx *= group.parallaxx
    layer.parallaxy *= group.parallaxy
    layer.tintcolor = _multiply_colors(layer.tintcolor, group.tintcolor)


def _multiply_colors(first: str, second: str) -> str:
    """Multiply two colors, each #RRGGBB, #AARRGGBB or empty, channel by channel."""
    if not (first and second):
        return first or second
    channels = (
        bytes.fromhex(color.removeprefix("#")).rjust(4, b"\xff") for color in (first, second)
    )
    product = bytes(round(a * b / 255) for a, b in zip(*channels))
    return "#" + product.removeprefix(b"\xff").hex()
