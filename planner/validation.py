"""Request limits, and validators that convert the user's arguments to built-in types.

A validator returns the converted value or raises PlanError. Its `name` is the parameter name to
show in the message.
"""

import math
import numbers
import operator
import re
import reprlib
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any

import numpy as np

from planner.errors import PlanError

MAX_SIDE = 32_000
MAX_CELLS = 160_000_000
#: The limit for algorithms that allocate tens of bytes per cell.
MAX_PROCESSED_CELLS = 4096 * 4096
MAX_ROOMS = 500_000
#: Pixels per cell in an image.
MAX_SCALE = 256
#: The bit length of an integer seed or saved name. They share it so that every seed can be saved.
MAX_BITS = 4096

# Control characters, line separators, bidirectional overrides and surrogates.
_TERMINAL_CONTROLS = re.compile(r"[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")

#: Return a truncated repr for an error message, with control characters escaped.
format_value = reprlib.Repr(maxstring=80, maxother=120).repr


def validate_integer(name: str, value: Any, minimum: int, maximum: int | None = None) -> int:
    """Return `value` as an int from `minimum` to `maximum`, inclusive.

    numpy integers are accepted. Bools and floats are rejected.
    """
    try:
        number = operator.index(value)
    except TypeError:
        pass
    else:
        is_in_range = minimum <= number and (maximum is None or number <= maximum)
        if is_in_range and not isinstance(value, bool):
            return number
    bounds = f"of {minimum} or more" if maximum is None else f"from {minimum} to {maximum}"
    raise PlanError(f"{name} must be an integer {bounds}, not {format_value(value)}")


def validate_map_size(width: Any, height: Any, min_side: int = 3) -> tuple[int, int]:
    """Return `width` and `height` as ints from `min_side` to MAX_SIDE, within MAX_CELLS in area."""
    width = validate_integer("width", width, min_side, MAX_SIDE)
    height = validate_integer("height", height, min_side, MAX_SIDE)
    if width * height > MAX_CELLS:
        raise PlanError(
            f"width={width} by height={height} exceeds the limit of {MAX_CELLS} cells: "
            f"use at most height={MAX_CELLS // width} with this width"
        )
    return width, height


def escape_terminal_controls(text: str) -> str:
    """Return `text` with terminal control characters replaced by escape sequences."""
    return _TERMINAL_CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)


def validate_cell_count(
    operation: str, cell_count: int, max_count: int = MAX_PROCESSED_CELLS
) -> None:
    """Raise PlanError if `cell_count` exceeds `max_count`, as `operation` would need gigabytes."""
    if cell_count > max_count:
        side = math.isqrt(max_count)
        raise PlanError(
            f"{operation} takes at most {max_count} cells, not {cell_count}: use a smaller map, "
            f"such as width={side} and height={side}"
        )


def materialize_iterator(value: Any) -> Any:
    """Return `value`, converted to a tuple if it is an iterator, so that it can be read twice."""
    return tuple(value) if isinstance(value, Iterator) else value


def validate_fraction(name: str, value: Any) -> float:
    """Return `value` as a float from 0 to 1."""
    if _is_number(value) and 0 <= value <= 1:
        return float(value)
    raise PlanError(f"{name} must be a number from 0 to 1, such as 0.5, not {format_value(value)}")


def validate_weight(name: str, value: Any) -> float:
    """Return `value`, the weight of a random choice, as a float from 0 to 1e12."""
    if _is_number(value) and 0 <= value <= 1e12:
        return float(value)
    raise PlanError(f"{name} must be a number from 0 to 1e12, such as 1, not {format_value(value)}")


def validate_bool(name: str, value: object) -> bool:
    """Return `value`, a built-in or numpy bool, as a built-in bool."""
    if isinstance(value, (bool, np.bool_)):
        return bool(value)
    raise PlanError(f"{name} must be True or False, not {format_value(value)}")


def validate_side_range(name: str, value: Any) -> tuple[int, int]:
    """Return `value` as the minimum and maximum side length of a floor."""
    try:
        min_side, max_side = value
    except TypeError, ValueError:
        raise PlanError(
            f"{name} must be a pair (minimum, maximum), such as (4, 9), not {format_value(value)}"
        ) from None
    item_name = f"each side in {name}"
    min_side = validate_integer(item_name, min_side, 1, MAX_SIDE)
    max_side = validate_integer(item_name, max_side, 1, MAX_SIDE)
    if min_side > max_side:
        raise PlanError(
            f"{name}=({min_side}, {max_side}) is reversed: use ({max_side}, {min_side})"
        )
    return min_side, max_side


def validate_road_width(value: Any, min_room_side: int) -> int:
    """Return `value` as a road width from 1 to `min_room_side`."""
    return validate_integer("road_width (at most the minimum room side)", value, 1, min_room_side)


def validate_cell(name: str, value: Any) -> tuple[int, int]:
    """Return `value` as an (x, y) tuple of ints."""
    try:
        x, y = value
        return operator.index(x), operator.index(y)
    except TypeError, ValueError:
        raise PlanError(
            f"{name} must be an (x, y) pair of integers, such as (3, 4), not {format_value(value)}"
        ) from None


def validate_hashable(name: str, value: object) -> Hashable:
    """Return `value` if it is hashable."""
    try:
        hash(value)
    except TypeError:
        raise PlanError(
            f"{name} must be hashable, such as 'hall', not {format_value(value)}"
        ) from None
    return value


def validate_instance[T](name: str, value: object, expected_type: type[T]) -> T:
    """Return `value` if it is an instance of `expected_type`."""
    if isinstance(value, expected_type):
        return value
    raise PlanError(f"{name} must be a {expected_type.__name__}, not {format_value(value)}")


def validate_sequence[T](name: str, values: object, item_type: type[T]) -> tuple[T, ...]:
    """Return `values`, an iterable of `item_type` instances, as a tuple. A string is rejected."""
    if not isinstance(values, Iterable) or isinstance(values, str):
        raise PlanError(
            f"{name} must be a list of {item_type.__name__} objects, not {format_value(values)}"
        )
    item_name = f"each of {name}"
    return tuple(validate_instance(item_name, value, item_type) for value in values)


def validate_names(name: str, value: object) -> tuple[str, ...]:
    """Return `value`, an iterable of strings or one comma-separated string, as a tuple."""
    if isinstance(value, str):
        return tuple(part for part in map(str.strip, value.split(",")) if part)
    return tuple(map(str.__str__, validate_sequence(name, value, str)))


def make_attrs_validator(
    validate: Callable[..., object], *bounds: int
) -> Callable[[Any, Any, Any], object]:
    """Return an attrs field validator that calls `validate(field name, value, *bounds)`."""
    return lambda _, field, value: validate(field.name, value, *bounds)


def _is_number(value: object) -> bool:
    return isinstance(value, (float, int, numbers.Real)) and not isinstance(value, bool)
