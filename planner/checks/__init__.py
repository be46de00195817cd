"""`check`: find the promises that a level violates.

It uses only the tiles and the objects' cells, and shares no logic with the generator, so that a bug
there is not repeated here.
"""

from planner.checks.connectivity import find_connectivity_faults
from planner.checks.doors import find_door_faults
from planner.checks.fairness import find_fairness_faults
from planner.checks.faults import DOOR_PROMISE, Fault
from planner.checks.graph_consistency import find_contact_faults, find_edge_faults
from planner.checks.ownership import find_content_faults, find_name_faults, find_ownership_faults
from planner.checks.ownership_map import OwnershipMap, find_out_of_bounds_faults
from planner.model import Level
from planner.validation import validate_instance

__all__ = ["Fault", "check", "find_essential_faults"]

_ESSENTIAL_CHECKS = (
    find_ownership_faults,
    find_name_faults,
    find_content_faults,
    find_edge_faults,
    find_contact_faults,
)


def check(level: Level) -> tuple[Fault, ...]:
    """Return the faults of `level`, sorted by promise number. The result is empty if it is valid.

    The running time is linear in the map's area.
    """
    validate_instance("level", level, Level)
    # A level with objects outside the map cannot be rasterised, so no other check can run.
    if bounds_faults := tuple(find_out_of_bounds_faults(level)):
        return bounds_faults
    ownership = OwnershipMap.from_level(level)
    faults = [fault for find_faults in _ESSENTIAL_CHECKS for fault in find_faults(level, ownership)]
    # The fairness proof uses the room graph, so it is valid only if that matches the tiles.
    if all(fault.promise == DOOR_PROMISE for fault in faults):
        faults += find_fairness_faults(level)
    faults += [*find_connectivity_faults(level, ownership), *find_door_faults(level, ownership)]
    return tuple(sorted(faults, key=lambda fault: fault.promise))


def find_essential_faults(level: Level) -> tuple[Fault, ...]:
    """Return the violations of promises 1 and 3, which make `level` unusable."""
    if bounds_faults := tuple(find_out_of_bounds_faults(level)):
        return bounds_faults
    ownership = OwnershipMap.from_level(level)
    faults = (fault for find_faults in _ESSENTIAL_CHECKS for fault in find_faults(level, ownership))
    return tuple(fault for fault in faults if fault.promise != DOOR_PROMISE)
