"""Promise 7: the level can be won and cannot be lost."""

from collections import Counter
from collections.abc import Iterator

from planner.checks.faults import FAIRNESS_PROMISE, Fault
from planner.errors import PlanError
from planner.missions.inventory import InventoryRules
from planner.missions.landmarks import Landmarks
from planner.missions.mission_graph import MissionGraph
from planner.missions.search import search_states
from planner.missions.solver import solve_mission
from planner.model import Level, Room
from planner.validation import format_value


def find_fairness_faults(level: Level) -> Iterator[Fault]:
    """Check that locks are well formed, no play loses, and the exit needs every required key."""
    if not (level.locks or level.is_directed):
        return
    if structure_faults := list(_find_malformed_locks(level)):
        yield from structure_faults
        return
    mission = MissionGraph.from_level(level)
    try:
        yield from _find_unfair_play_faults(level, mission) or _find_unneeded_key_faults(
            level, mission
        )
    except PlanError as error:
        yield Fault(FAIRNESS_PROMISE, f"fairness cannot be proved, as {error}", ())


def _find_malformed_locks(level: Level) -> Iterator[Fault]:
    """Yield a fault for each lock or key that a MissionGraph cannot represent."""
    lock_counts = Counter(road for lock in level.locks for road in level.list_roads(lock.doors))
    for road in level.roads if lock_counts else ():
        if lock_counts[road] > 1:
            cells = road.doors[0].cells + road.doors[1].cells
            yield Fault(FAIRNESS_PROMISE, f"{road!r} has several locks", cells)
    key_names = {key.cell: key.name for key in level.keys}
    for lock in level.locks:
        if lock.key is not None and key_names[lock.key] != lock.name:
            key_name = format_value(key_names[lock.key])
            message = f"the key of the lock {format_value(lock.name)} is named {key_name}"
            yield Fault(FAIRNESS_PROMISE, message, (lock.key,))
    if outside_cells := tuple(cell for cell in key_names if not isinstance(level.at(cell), Room)):
        yield Fault(
            FAIRNESS_PROMISE, "keys are in no room, so they cannot be collected", outside_cells
        )


def _find_unfair_play_faults(level: Level, mission: MissionGraph) -> list[Fault]:
    """Return one fault if `mission` cannot be won or can be lost, and otherwise none."""
    solution = solve_mission(mission)
    if solution.winning_play is None:
        locks = [
            level.locks[edge.lock_index]
            for edge in solution.blocked_edges
            if edge.lock_index is not None
        ]
        key_cells = [lock.key for lock in locks if lock.key]
        door_cells = [cell for lock in locks for door in lock.doors for cell in door.cells]
        cells = tuple(dict.fromkeys(key_cells + door_cells)) or (level.stairs_down,)
        return [Fault(FAIRNESS_PROMISE, "the exit cannot be reached", cells)]
    if solution.losing_play:
        road = level.roads[solution.losing_play[-1].road_index]
        message = f"a player can lose, by a play that ends along {road!r}"
        return [Fault(FAIRNESS_PROMISE, message, road.doors[0].cells)]
    return []


def _find_unneeded_key_faults(level: Level, mission: MissionGraph) -> Iterator[Fault]:
    """Yield a fault for each required lock whose key is not needed to reach the exit."""
    # Landmarks prove most locks necessary, so only the others need a search.
    mission = mission.contract_nodes()
    landmark_bits = Landmarks(mission, InventoryRules(mission)).labels[mission.exit]
    for index, lock in enumerate(level.locks):
        is_unproved = lock.required and not landmark_bits >> index & 1
        if (
            is_unproved
            and search_states(mission.exclude_keys(lock.name).contract_nodes()).winning_state
        ):
            message = f"the exit can be reached without the key {format_value(lock.name)}"
            yield Fault(FAIRNESS_PROMISE, message, (lock.key,) if lock.key else ())
