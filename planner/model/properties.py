"""User-defined properties of rooms and roads."""

import math
from collections.abc import Callable, Mapping

import numpy as np

from planner.errors import PlanError
from planner.model.frozen_mapping import FrozenMapping
from planner.validation import MAX_BITS, format_value

type PropertyValue = str | int | float | bool
type Properties = Mapping[str, PropertyValue]

NO_PROPERTIES: Properties = FrozenMapping()
ESCAPE_PREFIX = "user_"


def validate_properties(properties: Properties) -> Properties:
    """Return a read-only copy of `properties`, with built-in types for its names and values."""
    if properties is NO_PROPERTIES:
        return properties
    if not isinstance(properties, Mapping):
        raise PlanError(
            f"properties must be a dict such as {{'music': 'drums'}}, "
            f"not {format_value(properties)}"
        )
    validated = {}
    for name, value in properties.items():
        if not (isinstance(name, str) and name):
            raise PlanError(
                f"a property's name must be a non-empty string, not {format_value(name)}"
            )
        if (converted := convert_property_value(value)) is None:
            raise PlanError(
                f"the property {format_value(name)} must be a str, a bool, a finite float or an "
                f"int of at most {MAX_BITS} bits, not {format_value(value)}"
            )
        validated[str.__str__(name)] = converted
    return FrozenMapping(validated) if validated else NO_PROPERTIES


def convert_property_value(value: object) -> PropertyValue | None:
    """Return `value` as a built-in scalar that every save format can hold, or else None."""
    value = value.item() if isinstance(value, np.generic) else value
    match value:
        case bool():
            return value
        case str():
            return str.__str__(value)
        case int() if value.bit_length() <= MAX_BITS:
            return int(value)
        case float() if math.isfinite(value):
            return float(value)
    return None


def escape_property_name(name: str, is_reserved: Callable[[str], bool]) -> str:
    """Return `name` with the prefix "user_" if `is_reserved` says that a format reserves it."""
    stem = name
    while stem.startswith(ESCAPE_PREFIX):
        stem = stem.removeprefix(ESCAPE_PREFIX)
    return ESCAPE_PREFIX + name if is_reserved(stem) else name


def unescape_property_name(name: str, is_reserved: Callable[[str], bool]) -> str:
    """Reverse `escape_property_name`."""
    stem = name.removeprefix(ESCAPE_PREFIX)
    return stem if stem and escape_property_name(stem, is_reserved) == name else name
