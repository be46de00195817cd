"""`Rule`, which specifies the count and the allowed cells of one kind of spawn."""

from collections.abc import Callable, Mapping

import attrs

from planner.errors import CapacityError, PlanError
from planner.model import Level, Room
from planner.queries import dead_ends
from planner.validation import (
    format_value,
    make_attrs_validator,
    validate_bool,
    validate_instance,
    validate_integer,
)

#: A tag, or a predicate on rooms.
type RoomSelector = str | Callable[[Room], object] | None


def create_room_filter(where: RoomSelector) -> Callable[[Room], object]:
    """Return the predicate for a `where` argument. None accepts every room."""
    if isinstance(where, str):
        return lambda room: where in room.tags
    if where is not None and not callable(where):
        raise PlanError(f"where must be a tag or a function of a room, not {format_value(where)}")
    return where or (lambda _: True)


@attrs.frozen
class Rule:
    """How many spawns of one kind to add, and where."""

    #: The exact number of spawns.
    count: int = attrs.field(validator=make_attrs_validator(validate_integer, 0))
    #: Only in rooms with one door.
    dead_ends: bool = attrs.field(
        default=False, kw_only=True, validator=make_attrs_validator(validate_bool)
    )
    #: Favor rooms further from the start: a cell's weight is its room's depth plus one.
    deeper: bool = attrs.field(
        default=False, kw_only=True, validator=make_attrs_validator(validate_bool)
    )
    #: The maximum number of this kind in one room, including existing spawns.
    per_room: int | None = attrs.field(
        default=None,
        kw_only=True,
        validator=attrs.validators.optional(make_attrs_validator(validate_integer, 1)),
    )
    #: Also allow the start room.
    in_start: bool = attrs.field(
        default=False, kw_only=True, validator=make_attrs_validator(validate_bool)
    )
    #: Only in rooms with this tag, or for which this predicate is true.
    where: RoomSelector = attrs.field(default=None, kw_only=True)
    #: The spawn blocks its cell, so it is placed only where it disconnects no free cell.
    solid: bool = attrs.field(
        default=False, kw_only=True, validator=make_attrs_validator(validate_bool)
    )
    #: Only on cells adjacent to a wall.
    by_wall: bool = attrs.field(
        default=False, kw_only=True, validator=make_attrs_validator(validate_bool)
    )
    #: Use the roads of the allowed rooms instead. `per_room` is then the maximum in one road.
    in_roads: bool = attrs.field(
        default=False, kw_only=True, validator=make_attrs_validator(validate_bool)
    )

    def __attrs_post_init__(self) -> None:
        create_room_filter(self.where)
        if self.solid and self.in_roads:
            raise PlanError("solid conflicts with in_roads, as it would block the road: keep one")


def list_allowed_rooms(rule: Rule, level: Level) -> list[Room]:
    """Return the rooms of `level` that `rule` allows."""
    rooms = dead_ends(level) if rule.dead_ends else level.rooms
    allowed = [room for room in rooms if rule.in_start or room != level.start]
    return list(filter(create_room_filter(rule.where), allowed))


def create_capacity_error(kind: str, rule: Rule, max_count: int, level: Level) -> PlanError:
    """Return the error for a `rule.count` that exceeds `max_count`."""
    advice = "use fewer, or a rule that allows more rooms"
    if isinstance(rule.where, str) and level.tagged(rule.where) in ((), (level.start,)):
        subject = (
            "only the start, which needs in_start=True," if level.tagged(rule.where) else "no room"
        )
        advice = f"{subject} has the tag {format_value(rule.where)}"
    return CapacityError(
        f"{format_value(rule.count)} of {format_value(kind)} is too many: at most {max_count} fit "
        f"in this level under its rule; {advice}",
        max_count,
    )


def validate_spawn_rules(kinds: object) -> dict[str, Rule]:
    """Validate `kinds`, and return it with each count converted to a `Rule`."""
    if not isinstance(kinds, Mapping):
        raise PlanError(f"kinds must be a dict such as {{'goblin': 8}}, not {format_value(kinds)}")
    return {
        validate_instance("each key of kinds", kind, str): (
            rule
            if isinstance(rule, Rule)
            else Rule(validate_integer(f"the count of {format_value(kind)}", rule, 0))
        )
        for kind, rule in kinds.items()
    }
