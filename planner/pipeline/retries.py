"""When to run the pipeline again, and what to change. Every loop here is bounded.

| After a failed attempt, try  | Rooms of the caller | Rooms of a layout           |
|------------------------------|---------------------|-----------------------------|
| another order of roads       | first               | first                       |
| a larger map                 | then                |                             |
| other shapes and templates   |                     | then                        |
| a new placement              |                     | then                        |
| accepting pruned rooms       | last                | then, if no count was given |
| fewer rooms                  |                     | last, if no count was given |
"""

from functools import partial

import attrs

from planner.errors import CrowdingError, PlanError
from planner.model import Level
from planner.pipeline.draft import Draft
from planner.pipeline.placement import LayoutPlacement
from planner.pipeline.road_routing import route_paired_rooms
from planner.pipeline.shaping import is_anonymous
from planner.pipeline.stages import Stage, run_pipeline
from planner.rng import create_rng, shuffle_copy
from planner.routing.attempt_error import AttemptFailedError
from planner.validation import MAX_CELLS, MAX_SIDE

# Up to this many pruned rooms can each be given a detour quickly.
_MAX_PRIORITY_ROOM_COUNT = 100
# How many roads may run side by side beyond the last room.
_OUTER_LANE_COUNT = 3
_MAX_RESHAPE_COUNT = 6
_MAX_COUNT_REDUCTIONS = 3


def plan_with_layout(placement: LayoutPlacement) -> Level:
    """Return a level with no pruned room that matters. A default room count shrinks to fit."""
    for _ in range(_MAX_COUNT_REDUCTIONS if placement.settings.rooms is None else 0):
        try:
            return _plan_room_count(placement)
        except CrowdingError as error:
            min_count = max(placement.min_room_count, len(placement.required_templates) + 1)
            if (room_count := error.changes["rooms"]) < min_count:
                raise
            placement.request = attrs.evolve(placement.request, rooms=room_count)
    return _plan_room_count(placement)


def plan_with_given_rooms(draft: Draft, route_roads: Stage) -> Level:
    """Return the level that prunes the fewest of `draft.rooms`. The map grows if it may."""
    settings, attempt_count = draft.settings, _limit_attempts(len(draft.rooms), 4, 30)
    levels, failure = list[Level](), None
    for size in dict.fromkeys((draft.size, _enlarge_map(draft))):
        rng = create_rng(settings.seed, "plan") if levels else draft.rng
        for _ in range(attempt_count):
            try:
                attempt = attrs.evolve(draft, size=size, rng=rng)
                levels.append(
                    _prioritize_pruned_rooms(attempt, _keep_rooms, route_roads, attempt_count)
                )
                break
            except AttemptFailedError as error:
                if (failure := error).is_final:
                    break
        if levels and not levels[-1].pruned:
            break
    if not levels:
        assert failure
        raise PlanError(f"{failure}: {failure.advice or 'leave more space between the rooms'}")
    return _crop_map(min(levels, key=lambda level: len(level.pruned)), draft.size)


def _plan_room_count(placement: LayoutPlacement) -> Level:
    settings, request = placement.settings, placement.request
    rng, size = create_rng(settings.seed, "plan"), (request.width, request.height)
    dry_cells = [settings.anchor] if settings.anchor else []
    failure, best = AttemptFailedError(""), None
    remaining_reshapes = _limit_attempts(request.rooms, 30, 60)
    for _ in range(_limit_attempts(request.rooms, 5, 40) * (3 if settings.roles else 1)):
        place_rooms: Stage = placement
        for _ in range(min(_MAX_RESHAPE_COUNT, remaining_reshapes)):
            draft = Draft(
                settings=settings, size=size, rng=rng, outline=request.outline, dry_cells=dry_cells
            )
            try:
                level = _prioritize_pruned_rooms(draft, place_rooms, route_paired_rooms, 1)
            except AttemptFailedError as error:
                failure = error
                break
            required = [room for room in level.pruned if settings.rooms or not is_anonymous(room)]
            missing = level.pruned if settings.traits.count == "exact" else required
            if not missing:
                return level
            if not required:
                best = min(best or level, level, key=lambda level: len(level.pruned))
            failure = AttemptFailedError(f"no road could reach {missing[0]!r}")
            remaining_reshapes -= 1
            place_rooms = partial(placement.reshape_around, missing)
    if best:
        return best
    map_size = f"{request.width}x{request.height}"
    if failure.advice:
        raise PlanError(f"{failure} among {request.rooms} rooms in {map_size}: {failure.advice}")
    raise CrowdingError(
        f"rooms={request.rooms} could not all be joined in {map_size}: {failure}",
        "use fewer rooms, a larger map, a smaller road_width, templates with more door marks or a "
        "layout that leaves request.gap between rooms",
        rooms=max(request.rooms * 3 // 4, 1),
    )


def _prioritize_pruned_rooms(
    draft: Draft, place_rooms: Stage, route_roads: Stage, retry_count: int
) -> Level:
    """Run the pipeline. Other roads may enclose a room, so retry with pruned rooms first."""
    run_pipeline(draft, place_rooms, route_roads)
    best = level = draft.build_level()
    repeat_count = 0
    for _ in range(retry_count):
        if not 0 < len(level.pruned) <= _MAX_PRIORITY_ROOM_COUNT or repeat_count == 2:
            break
        pruned = set(level.pruned)
        assert draft.placement
        indices = [index for index, room in enumerate(draft.placement.rooms) if room in pruned]
        order = shuffle_copy(draft.rng, indices) + shuffle_copy(draft.rng, draft.priority_rooms)
        draft = attrs.evolve(draft, priority_rooms=list(dict.fromkeys(order)))
        run_pipeline(draft, place_rooms, route_roads)
        level = draft.build_level()
        repeat_count = repeat_count + 1 if set(level.pruned) == pruned else 0
        best = min(best, level, key=lambda level: len(level.pruned))
    return best


def _keep_rooms(draft: Draft) -> None:
    """The placement stage for a draft that already has its rooms."""


def _limit_attempts(room_count: int, minimum: int, maximum: int) -> int:
    """Return an attempt count that falls as attempts get slower."""
    return min(max(2000 // room_count, minimum), maximum)


def _enlarge_map(draft: Draft) -> tuple[int, int]:
    """Return `draft.size` with a margin on each side that was not given, for roads outside."""
    settings = draft.settings
    margin = _OUTER_LANE_COUNT * (settings.road_width + 1)
    width = settings.width or min(draft.size[0] + margin, MAX_SIDE)
    height = settings.height or min(draft.size[1] + margin, MAX_SIDE)
    return (width, height) if width * height <= MAX_CELLS else draft.size


def _crop_map(level: Level, min_size: tuple[int, int]) -> Level:
    """Return `level` on a map of `min_size`, or as much larger as its rooms and roads need."""
    if (level.width, level.height) == min_size:
        return level
    boxes = [*(road.box for road in level.roads), *(room.box for room in level.rooms)]
    return attrs.evolve(
        level,
        width=max(min_size[0], *(box.right + 1 for box in boxes)),
        height=max(min_size[1], *(box.bottom + 1 for box in boxes)),
    )
