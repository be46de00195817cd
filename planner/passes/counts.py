"""The count that `add_locks` and the twists take: exact, or a range."""

from typing import NamedTuple

from planner.errors import PlanError
from planner.validation import format_value, validate_integer

#: An exact count, or an inclusive (minimum, maximum).
type Count = int | tuple[int, int]


class CountRange(NamedTuple):
    """A pass adds as many as fit, up to `maximum`. It refuses fewer than `minimum`."""

    minimum: int
    maximum: int

    def __str__(self) -> str:
        return format_value(self.minimum if self.minimum == self.maximum else tuple(self))


def validate_count(name: str, value: object) -> CountRange:
    """Return `value`, an integer or a pair of them, as a range."""
    if isinstance(value, range):
        raise PlanError(f"{name} must be an integer or a pair such as (0, 2), not {value!r}")
    if not isinstance(value, (tuple, list)):
        count = validate_integer(name, value, 0)
        return CountRange(count, count)
    if len(value) != 2:
        raise PlanError(f"{name} must be a pair (minimum, maximum), not {format_value(value)}")
    minimum, maximum = (validate_integer(f"each end of {name}", end, 0) for end in value)
    if minimum > maximum:
        raise PlanError(f"{name} is reversed: use {format_value((maximum, minimum))}")
    return CountRange(minimum, maximum)
