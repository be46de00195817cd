"""Custom properties, including nested classes and lists: their XML form, and their traversal."""

import contextlib
import math
from collections.abc import Callable, Iterable
from typing import Any
from xml.etree.ElementTree import Element

from planner.errors import PlanError
from planner.files.tiled.records import Fields, Property, convert_record, validate_depth
from planner.validation import format_value

_TYPE_NAMES = {bool: "bool", int: "int", float: "float", dict: "class", list: "list"}


class ClassValue(dict[str, Any]):
    """The value of a class property. As in JSON, it maps each member's name to its value.

    Only XML records the types of members, so `members` keeps them as complete properties.
    """

    def __init__(self, members: list[Fields]) -> None:
        super().__init__((member["name"], member["value"]) for member in members)
        self.members = members


def parse_number(text: str) -> float:
    """Parse the value of a numeric XML attribute. It must be finite, as JSON requires."""
    with contextlib.suppress(ValueError, OverflowError):
        if math.isfinite(number := int(text) if text.strip("-").isdecimal() else float(text)):
            return number
    raise PlanError(
        f"expected a finite number, not {format_value(text)}: save the file again from Tiled"
    )


def parse_properties(element: Element, depth: int) -> list[Fields]:
    """Convert a <properties> element to the JSON form."""
    return [{"name": "", **_parse_value(child, depth)} for child in element.iterfind("property")]


def _parse_value(element: Element, depth: int) -> Fields:
    validate_depth(depth)
    # A value with several lines is the element's text.
    fields: Fields = {"type": "string", "value": element.text or "", **element.attrib}
    match fields["type"]:
        case "int" | "float" | "object":
            fields["value"] = parse_number(fields["value"] or "0")
        case "bool":
            fields["value"] = fields["value"].lower() in ("true", "1")
        case "class":
            members = element.find("properties")
            fields["value"] = ClassValue(
                [] if members is None else parse_properties(members, depth + 1)
            )
        case "list":
            fields["value"] = [_parse_value(item, depth + 1) for item in element.iterfind("item")]
    return fields


def build_properties_element(properties: Iterable[Fields]) -> Element:
    """Convert `properties` from the JSON form to a <properties> element."""
    element = Element("properties")
    element.extend(_build_value_element("property", fields) for fields in properties)
    return element


def _build_value_element(tag: str, fields: Fields) -> Element:
    attributes: dict[str, str] = {
        key: str(fields[key]) for key in ("name", "type", "propertytype") if key in fields
    }
    if attributes.get("type") == "string":
        del attributes["type"]
    element, value = Element(tag, attributes), fields.get("value", "")
    if isinstance(value, dict):
        element.append(build_properties_element(_list_members(value)))
    elif isinstance(value, list):
        element.extend(_build_value_element("item", item) for item in value)
    else:
        element.set("value", str(value).lower() if isinstance(value, bool) else str(value))
    return element


def _list_members(value: dict[str, Any]) -> list[Fields]:
    if isinstance(value, ClassValue):
        return value.members
    return [
        {"name": name, "type": _TYPE_NAMES.get(type(member), "string"), "value": member}
        for name, member in value.items()
    ]


def replace_values(fields: Fields, type_name: str, replace: Callable[[Any], object]) -> Fields:
    """Copy `fields`, applying `replace` to its property values of type `type_name` at any depth."""

    def visit_property(entry: Fields, depth: int) -> Fields:
        validate_depth(depth)
        value = entry.get("value", "")
        if isinstance(value, dict):
            value = ClassValue(
                [visit_property(member, depth + 1) for member in _list_members(value)]
            )
        elif isinstance(value, list):
            items = convert_record(value, list[Fields])
            value = [visit_property(item, depth + 1) for item in items]
        elif value and entry.get("type") == type_name:
            value = replace(value)
        return entry | {"value": value}

    if "properties" not in fields:
        return fields
    convert_record(fields["properties"], list[Property])
    return fields | {"properties": [visit_property(entry, 0) for entry in fields["properties"]]}


def merge_properties(*elements: Fields) -> list[Fields]:
    """Combine the properties of `elements`. Of two with the same name, the later one is kept."""
    entries = (entry for fields in elements for entry in fields.get("properties", ()))
    return list({entry["name"]: entry for entry in entries}.values())
