"""Which rooms open when, and which keys each needs. The player may walk on through the exit."""

from planner.errors import PlanError
from planner.missions.mission_graph import MissionGraph
from planner.missions.reachability import Reachability
from planner.model import Level, Room
from planner.queries.rooms import validate_room
from planner.validation import validate_instance


def compute_stages(level: Level) -> tuple[tuple[Room, ...], ...]:
    """Return the rooms that open with no key, then those that open with the keys found so far, ...

    A room is in the first stage for which some play from `level.start` enters it with only the
    keys that lie in earlier stages. Spent keys and drops follow the rules of play, so one play may
    not be able to enter every room of a stage. A room that no play enters is in no stage. Each
    stage is in the order of `level.rooms`.
    """
    stages = _get_reachability(level).stages
    return tuple(tuple(level.rooms[node] for node in stage) for stage in stages)


def find_required_keys(level: Level, room: Room) -> frozenset[str]:
    """Return each name without whose keys no play from `level.start` enters `room`.

    That includes the keys needed to fetch other keys. If either of two names suffices, neither is
    required. Raises PlanError if no play enters `room` even with every key in the level.
    """
    reachability = _get_reachability(level)
    node = level.rooms.index(validate_room(level, room, "room"))
    if not reachability.is_reachable(node):
        raise PlanError(
            f"room is {room!r}, which no play enters: pass a room that is not in "
            "solve(level).unreachable_rooms"
        )
    return reachability.find_required_keys(node)


def _get_reachability(level: Level) -> Reachability:
    cache = validate_instance("level", level, Level).query_cache
    if Reachability not in cache:
        cache[Reachability] = Reachability(MissionGraph.from_level(level))
    reachability: Reachability = cache[Reachability]
    return reachability
