"""Properties in a JSON save, which stores each value as text with a type name."""

import contextlib
import json
from collections.abc import Sequence
from typing import Any

from planner.errors import PlanError
from planner.io.json.records import PropertyRecord
from planner.model.properties import NO_PROPERTIES, Properties, convert_property_value
from planner.validation import format_value

_TYPE_NAMES: dict[type, Any] = {str: "string", int: "integer", float: "float", bool: "boolean"}


def encode_properties(properties: Properties) -> list[PropertyRecord]:
    """Return a record for each of `properties`."""
    return [
        PropertyRecord(
            name, _TYPE_NAMES[type(value)], value if isinstance(value, str) else json.dumps(value)
        )
        for name, value in properties.items()
    ]


def decode_properties(records: Sequence[PropertyRecord], json_path: str) -> Properties:
    """Return the properties in `records`, which belong to the object at `json_path`."""
    properties = {}
    for index, record in enumerate(records):
        value: object = record.value
        if record.type != "string":
            with contextlib.suppress(ValueError, RecursionError):
                value = json.loads(record.value)
        converted = convert_property_value(value)
        if converted is None or _TYPE_NAMES[type(converted)] != record.type:
            raise PlanError(
                f"{json_path}.properties[{index}] has the value {format_value(record.value)}, "
                f"which is not of its type {record.type!r}"
            )
        if record.name in properties:
            raise PlanError(
                f"{json_path}.properties has {format_value(record.name)} twice: keep one"
            )
        properties[record.name] = converted
    return properties or NO_PROPERTIES
