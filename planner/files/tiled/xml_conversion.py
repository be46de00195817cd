"""Convert between Tiled's XML and JSON forms. Unknown attributes are preserved."""

import re
from collections.abc import Callable, Mapping
from typing import Any
from xml.etree.ElementTree import Element

from planner.files.tiled.properties import build_properties_element, parse_number, parse_properties
from planner.files.tiled.records import Fields, PixelPoint, convert_record, validate_depth

_NUMERIC_ATTRIBUTES = {
    *("x", "y", "width", "height", "id", "gid", "rotation", "opacity", "offsetx", "offsety"),
    *("parallaxx", "parallaxy", "firstgid", "tilewidth", "tileheight", "tilecount", "columns"),
    *("spacing", "margin", "probability", "tile", "tileid", "duration", "pixelsize"),
}
_BOOLEAN_ATTRIBUTES = {
    *("visible", "locked", "infinite", "hflip", "vflip", "rotate", "preferuntransformed"),
    *("wrap", "bold", "italic", "underline", "strikeout", "kerning", "repeatx", "repeaty"),
}
#: Maps each list field of the JSON form to the tag of its items and the tag of any wrapper element.
_LIST_TAGS = {
    "tilesets": ("tileset", None),
    "tiles": ("tile", None),
    "animation": ("frame", "animation"),
    "wangsets": ("wangset", "wangsets"),
    "colors": ("wangcolor", None),
    "wangtiles": ("wangtile", None),
    "objects": ("object", None),
}
_NESTED_TAGS = "tileoffset", "grid", "transformations", "objectgroup", "text"
_SHAPE_TAGS, _POINT_LIST_TAGS = ("ellipse", "point", "capsule"), ("polygon", "polyline")
#: Maps each attribute of an <image> element to its field in the JSON form.
_IMAGE_FIELDS = {
    "source": "image",
    "width": "imagewidth",
    "height": "imageheight",
    "trans": "transparentcolor",
}
_LAYER_TAGS = {
    "tilelayer": "layer",
    "objectgroup": "objectgroup",
    "imagelayer": "imagelayer",
    "group": "group",
}
_LAYER_TYPES = {tag: layer_type for layer_type, tag in _LAYER_TAGS.items()}
_LIST_NAME_BY_TAG = {wrapper or tag: name for name, (tag, wrapper) in _LIST_TAGS.items()}
_NON_ATTRIBUTE_FIELDS = {"properties", *_IMAGE_FIELDS.values()}
# JSON keys are arbitrary text, and ElementTree does not escape attribute names.
_ATTRIBUTE_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_.-]*")


def from_xml(element: Element, depth: int = 0) -> Fields:
    """Convert `element`, which is nested `depth` levels deep, to the JSON form."""
    validate_depth(depth)
    fields: Fields = {name: _parse_attribute(name, text) for name, text in element.attrib.items()}
    if element.tag in _LAYER_TYPES:
        fields["type"] = _LAYER_TYPES[element.tag]
    if element.tag == "text":
        fields["text"] = element.text or ""
    for child in element:
        tag = child.tag
        if tag == "properties":
            fields[tag] = parse_properties(child, depth + 1)
        elif tag in _LAYER_TYPES and element.tag != "tile":
            fields.setdefault("layers", []).append(from_xml(child, depth + 1))
        elif tag in _NESTED_TAGS:
            fields[tag] = from_xml(child, depth + 1)
        elif tag in _SHAPE_TAGS:
            fields[tag] = True
        elif tag in _POINT_LIST_TAGS:
            points = (point.partition(",") for point in child.get("points", "").split())
            fields[tag] = [{"x": parse_number(x), "y": parse_number(y)} for x, _, y in points]
        elif tag == "image":
            fields |= {
                _IMAGE_FIELDS[name]: _parse_attribute(name, text)
                for name, text in child.attrib.items()
                if name in _IMAGE_FIELDS
            }
            if color := child.get("trans"):
                fields["transparentcolor"] = f"#{color.removeprefix('#')}"
        elif tag == "data":
            gids = [tile.get("gid", 0) for tile in child.iterfind("tile")]
            fields |= child.attrib | {"data": gids or child.text or ""}
        elif list_name := _LIST_NAME_BY_TAG.get(tag):
            _, wrapper = _LIST_TAGS[list_name]
            items = child if wrapper else [child]
            fields.setdefault(list_name, []).extend(from_xml(item, depth + 1) for item in items)
    return fields


def to_xml(tag: str, fields: Mapping[str, Any]) -> Element:
    """Convert `fields` from the JSON form to an element named `tag`.

    A layer's `data` must be a list of rows, and is written as CSV.
    """
    element = Element(tag)
    if properties := fields.get("properties"):
        element.append(build_properties_element(properties))
    if "image" in fields:
        attributes = {
            attribute: _format_attribute(fields[name])
            for attribute, name in _IMAGE_FIELDS.items()
            if name in fields
        }
        if "trans" in attributes:
            attributes["trans"] = attributes["trans"].removeprefix("#")
        element.append(Element("image", attributes))
    for name, value in fields.items():
        if name in _LIST_TAGS:
            item_tag, wrapper = _LIST_TAGS[name]
            if wrapper:
                element.append(Element(wrapper))
            (element[-1] if wrapper else element).extend(to_xml(item_tag, item) for item in value)
        elif name == "layers" and tag == "map":
            element.extend(to_xml(_LAYER_TAGS[layer["type"]], layer) for layer in value)
        elif name == "data" and tag == "layer":
            element.append(Element("data", encoding="csv"))
            element[-1].text = "\n" + ",\n".join(",".join(map(str, row)) for row in value) + "\n"
        elif _is_text_content(name, value):
            element.text = value
        elif name in _NESTED_TAGS:
            element.append(to_xml(name, value))
        elif name in _SHAPE_TAGS:
            element.extend([Element(name)] * bool(value))
        elif name in _POINT_LIST_TAGS:
            element.append(
                Element(name, points=" ".join(f"{point['x']},{point['y']}" for point in value))
            )
        elif _ATTRIBUTE_NAME.fullmatch(name) and not (
            name in _NON_ATTRIBUTE_FIELDS
            or (name == "type" and tag not in ("object", "tile", "wangset"))
        ):
            element.set(name, _format_attribute(value))
    return element


def transform_elements(
    fields: Fields, transform: Callable[[Fields], Fields], depth: int = 0
) -> Fields:
    """Apply `transform` to a tileset or an object, and to every element nested in it.

    Raises PlanError for a structure that `to_xml` could not write.
    """
    validate_depth(depth)
    children: Fields = {}
    for name, value in convert_record(fields, dict[str, Any]).items():
        if name in _LIST_TAGS:
            items = convert_record(value, list[Any])
            children[name] = [transform_elements(item, transform, depth + 1) for item in items]
        elif name in _NESTED_TAGS and not _is_text_content(name, value):
            children[name] = transform_elements(value, transform, depth + 1)
        elif name in _POINT_LIST_TAGS:
            convert_record(value, list[PixelPoint])
    return transform(fields | children)


def _is_text_content(name: str, value: object) -> bool:
    """Return whether the field is the string in a text element. Both use the key "text"."""
    return name == "text" and isinstance(value, str)


def _parse_attribute(name: str, text: str) -> object:
    if name in _NUMERIC_ATTRIBUTES:
        return parse_number(text)
    if name == "wangid":
        return [parse_number(part) for part in text.split(",")]
    return text not in ("0", "false") if name in _BOOLEAN_ATTRIBUTES else text


def _format_attribute(value: object) -> str:
    if isinstance(value, list):
        return ",".join(map(str, value))
    return str(int(value) if isinstance(value, bool) else value)
