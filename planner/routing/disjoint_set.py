"""The connected components of the rooms during routing, and their remaining door capacity."""

from collections.abc import Mapping, Sequence

from planner.model import DOOR_MARK, Room
from planner.rooms.door_sites import compute_door_capacity


class DisjointSet:
    """Disjoint sets of room indices. Each component is identified by one member, its *root*.

    This is weighted quick-find. With networkx's `UnionFind`, generating a level takes 5% longer.
    """

    def __init__(
        self, rooms: Sequence[Room], door_width: int, door_counts: Mapping[int, int]
    ) -> None:
        #: The root of each room's component.
        self.roots = list(range(len(rooms)))
        self._members = [[index] for index in self.roots]
        #: The number of components.
        self.count = len(rooms)
        #: The number of doors that each room in `door_counts` still needs.
        self.remaining_doors = dict(door_counts)
        # The remaining door capacity of each component whose rooms all have a limit.
        self._capacity_by_root = {
            index: compute_door_capacity(room, door_width)
            for index, room in enumerate(rooms)
            if room.marks and room.marked(DOOR_MARK)
        } | self.remaining_doors

    def can_join(self, first: int, second: int) -> bool:
        """Return whether both rooms can take a door without isolating their components."""
        if not (self._capacity_by_root or self.remaining_doors):
            return True
        is_full = self.has_all_doors(first) or self.has_all_doors(second)
        return not (is_full or self.would_isolate(self.roots[first], self.roots[second]))

    def has_all_doors(self, room_index: int) -> bool:
        """Return whether the room has a required door count and has reached it."""
        return self.remaining_doors.get(room_index) == 0

    def would_isolate(self, first_root: int, second_root: int) -> bool:
        """Return whether a road would use the last door of both components while others remain."""
        capacities = self._capacity_by_root
        return capacities.get(first_root) == 1 == capacities.get(second_root) and self.count > 2

    def allow_isolation(self) -> None:
        """Make `would_isolate` return False. Call this once no other join is possible."""
        self._capacity_by_root.clear()

    def join_rooms(self, first: int, second: int) -> None:
        """Record a road between two rooms in different components, and merge the components."""
        root, merged_root = self.roots[first], self.roots[second]
        if len(self._members[root]) < len(self._members[merged_root]):
            root, merged_root = merged_root, root
        for index in self._members[merged_root]:
            self.roots[index] = root
        self._members[root] += self._members[merged_root]
        self.count -= 1
        if self._capacity_by_root or self.remaining_doors:
            for index in self.remaining_doors.keys() & (first, second):
                self.remaining_doors[index] -= 1
            capacity = self._capacity_by_root.pop(root, None)
            merged_capacity = self._capacity_by_root.pop(merged_root, None)
            if capacity is not None and merged_capacity is not None:
                self._capacity_by_root[root] = capacity + merged_capacity - 2
