"""Passes that add locks, twists, lakes, spawns and floors. Each returns a new object."""

from planner.passes.floors import generate_floors
from planner.passes.lakes import add_lakes
from planner.passes.locks import add_locks, lock
from planner.passes.rules import Rule
from planner.passes.spawns import populate
from planner.passes.twists import add_drops, add_secrets, add_shortcuts, add_vaults

__all__ = [
    "Rule",
    "add_drops",
    "add_lakes",
    "add_locks",
    "add_secrets",
    "add_shortcuts",
    "add_vaults",
    "generate_floors",
    "lock",
    "populate",
]
