"""Encode room names and seeds as text with a type name, and decode them."""

import json
import numbers
from collections.abc import Hashable
from typing import Any

from planner.errors import PlanError
from planner.validation import MAX_BITS, format_value

_MAX_DEPTH = 16


def encode_name(name: Hashable) -> tuple[str, Any]:
    """Return the text of `name`, a room name or a seed, and the name of its type."""
    if name is None:
        return "", "none"
    if isinstance(name, str):
        return str.__str__(name), "string"
    normalized = _normalize_name(name, tuple, 0)
    if normalized is None:
        raise PlanError(
            f"the room name {format_value(name)} cannot be saved: "
            "use a string, an integer or a tuple of them"
        )
    return json.dumps(normalized, ensure_ascii=False), "tuple" if isinstance(
        name, tuple
    ) else "integer"


def decode_name(text: str, type_name: str, json_path: str) -> Any:
    """Parse `text` as a value of type `type_name`. An error message starts with `json_path`."""
    if type_name == "string":
        return text
    if type_name == "none" and not text:
        return None
    try:
        value = _normalize_name(json.loads(text), list, 0)
    except ValueError, RecursionError:
        value = None
    if not isinstance(value, {"integer": int, "tuple": tuple}.get(type_name, ())):
        raise PlanError(f"{json_path}: {format_value(text)} is not of its type {type_name!r}")
    return value


def _normalize_name(value: Any, sequence_type: type[Any], depth: int) -> Any:
    """Convert `value` to built-in strings, ints and tuples, or return None if that is impossible.

    Instances of `sequence_type` become tuples.
    """
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, numbers.Integral) and not isinstance(value, bool):
        return int(value) if int(value).bit_length() <= MAX_BITS else None
    if isinstance(value, sequence_type) and depth < _MAX_DEPTH:
        items = tuple(_normalize_name(item, sequence_type, depth + 1) for item in value)
        return None if None in items else items
    return None
