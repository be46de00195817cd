"""`reroll`: plan part of a level again."""

from collections import Counter
from collections.abc import Iterable, Mapping

from planner.checks import check
from planner.errors import PlanError
from planner.model import Level, Room
from planner.pipeline.draft import Draft
from planner.pipeline.stages import run_pipeline
from planner.rerolling.inheritance import create_floor_sampler, inherit_settings
from planner.rerolling.stages import RerollStages
from planner.rng import Seed, create_rng
from planner.settings import Settings
from planner.validation import validate_instance, validate_sequence


def reroll(
    level: Level,
    rooms: Iterable[Room],
    *,
    seed: Seed | None = None,
    room_size: tuple[int, int] | None = None,
    shapes: str | Iterable[str] | Mapping[str, float] | None = None,
    road_style: str | None = None,
    doors: float | None = None,
    water: float | None = None,
) -> Level:
    """Return a copy of `level` in which `rooms` have new floors, positions and roads.

    Everything else keeps its cells, and so do the stairs. The graph stays too, and with it the
    mission: each room keeps its name, tags, keys and spawns, and each road its lock and its kind.
    Ids and properties carry over. The result keeps every promise that `level` keeps. An option that
    is None is taken from `level.settings`, so a cave gets caves.

    Args:
        level: The level.
        rooms: Some of `level.rooms`. One from a template or with a role only moves.
        seed: None derives one from the level's.
        room_size: As in `generate`. If the level has none either, the range of its rooms.
        shapes: As in `generate`.
        road_style: "straight" or "winding". The other styles would add rooms.
        doors: As in `generate`, for the new roads. None keeps each door's kind.
        water: As in `generate`, for the new floors.

    >>> from planner import generate
    >>> level = generate(seed=1)
    >>> new = reroll(level, level.rooms[:3], seed=2)
    >>> new.rooms[3:] == level.rooms[3:], new.rooms[0] == level.rooms[0]
    (True, False)
    """
    validate_instance("level", level, Level)
    selected = set(validate_sequence("rooms", rooms, Room))
    for room in selected:
        level.doors_of(room)  # Raises PlanError if room is not in level.
    given = Settings(
        seed=level.seed if seed is None else seed,
        room_size=room_size,
        shapes=shapes,
        road_style=road_style,
        doors=doors,
        water=water,
    )
    given.validate_fixed_graph("reroll keeps the graph")
    settings = inherit_settings(level, given)
    draft = Draft.from_level(level, settings, create_rng(settings.seed, "reroll"))
    stages = RerollStages(
        level, selected, given, create_floor_sampler(level, settings, given), draft
    )
    run_pipeline(draft, stages.place_rooms, stages.route_roads)
    return _reject_new_faults(level, stages.build_level(draft))


def _reject_new_faults(old: Level, new: Level) -> Level:
    """Return `new`, or raise PlanError if it breaks a promise more often than `old` does."""
    if faults := check(new):
        added = Counter(fault.promise for fault in faults)
        old_faults = check(old)
        added -= Counter(fault.promise for fault in old_faults)
        for fault in faults:
            if fault.promise in added and fault not in old_faults:
                raise PlanError(
                    f"the new rooms would break {fault}: use another seed, or fewer rooms"
                )
    return new
