"""The player's keys, and the locks that they open."""

from collections import Counter
from typing import NamedTuple

from planner.missions.mission_graph import MissionEdge, MissionGraph


class Inventory(NamedTuple):
    """The keys and locks of one state. Sets are bitmasks, which are fast to copy and compare."""

    #: The nodes whose keys have been collected.
    collected_nodes: int
    #: The locks that a key has been spent on.
    opened_locks: int
    #: The locks that cost no key: `opened_locks`, and all that match a reusable key.
    passable_locks: int
    #: The number of single-use (`spent`) keys held, by `InventoryRules.count_index_by_name`.
    key_counts: tuple[int, ...]


class InventoryRules:
    """The inventory transitions of one mission graph."""

    def __init__(self, mission: MissionGraph) -> None:
        self._mission = mission
        #: The bitmask of the locks with each name.
        self.locks_by_name = Counter[str]()
        for lock_index, name in enumerate(mission.lock_names):
            self.locks_by_name[name] |= 1 << lock_index
        single_use_names = dict.fromkeys(
            key.name for keys in mission.useful_keys.values() for key in keys if key.spent
        )
        #: The index in `Inventory.key_counts` of each single-use key name.
        self.count_index_by_name = {name: index for index, name in enumerate(single_use_names)}
        self.empty_inventory = Inventory(
            collected_nodes=0,
            opened_locks=0,
            passable_locks=0,
            key_counts=(0,) * len(single_use_names),
        )

    def has_uncollected_keys(self, inventory: Inventory, node: int) -> bool:
        """Return whether entering `node` would add keys to `inventory`."""
        return node in self._mission.useful_keys and not inventory.collected_nodes >> node & 1

    def collect_keys(self, inventory: Inventory, node: int) -> Inventory:
        """Return `inventory` after entering `node`."""
        if not self.has_uncollected_keys(inventory, node):
            return inventory
        passable_locks, key_counts = inventory.passable_locks, list(inventory.key_counts)
        for name, spent in self._mission.useful_keys[node]:
            matching_locks = self.locks_by_name[name]
            if spent:
                count_index = self.count_index_by_name[name]
                key_counts[count_index] += 1
                # With a key for every remaining lock, the order of spending no longer matters.
                if key_counts[count_index] < (matching_locks & ~passable_locks).bit_count():
                    continue
            passable_locks |= matching_locks
        collected_nodes = inventory.collected_nodes | 1 << node
        return Inventory(collected_nodes, inventory.opened_locks, passable_locks, tuple(key_counts))

    def traverse_edge(self, inventory: Inventory, edge: MissionEdge) -> Inventory | None:
        """Return `inventory` after traversing `edge`, or None if its lock cannot be opened.

        A single-use key is spent if the lock needs one.
        """
        if edge.lock_index is not None and not inventory.passable_locks >> edge.lock_index & 1:
            count_index = self.count_index_by_name.get(self._mission.lock_names[edge.lock_index])
            if count_index is None or not inventory.key_counts[count_index]:
                return None
            key_counts = list(inventory.key_counts)
            key_counts[count_index] -= 1
            lock_bit = 1 << edge.lock_index
            inventory = Inventory(
                inventory.collected_nodes,
                inventory.opened_locks | lock_bit,
                inventory.passable_locks | lock_bit,
                tuple(key_counts),
            )
        return self.collect_keys(inventory, edge.target)


def is_passable(inventory: Inventory, edge: MissionEdge) -> bool:
    """Return whether `edge` can be traversed without choosing where to spend a key."""
    return edge.lock_index is None or bool(inventory.passable_locks >> edge.lock_index & 1)
