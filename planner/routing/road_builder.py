"""Build a spanning forest of compass roads, join it with detours, then add loops."""

from collections.abc import Mapping, Sequence
from random import Random

from planner.model import Direction, Room
from planner.routing.compass import BEND_COST
from planner.routing.component_joiner import ComponentJoiner
from planner.routing.disjoint_set import DisjointSet
from planner.routing.pairing import RoomPair
from planner.routing.road_graph import RoadEdge
from planner.routing.router import Router

_EAST = Direction.EAST


def build_roads(
    router: Router,
    pairs: Sequence[RoomPair],
    loop_fraction: float,
    door_counts: Mapping[int, int],
    rng: Random,
    priority_rooms: Sequence[int] = (),
) -> tuple[list[RoadEdge], int]:
    """Return roads that touch no other road and no third room, and their component count.

    Args:
        router: The rooms and their occupancy grid.
        pairs: The candidates for compass roads.
        loop_fraction: The fraction of the pairs outside the spanning tree that get a road.
        door_counts: The exact door count of each room that requires one, by room index.
        rng: Chooses the loops.
        priority_rooms: The indices of the rooms that get their roads first.
    """
    rooms = list(router.rooms.values())
    builder = _RoadBuilder(router, rooms, door_counts)
    if priority_rooms:
        builder.joiner.join_rooms(priority_rooms)
        joined = {frozenset((edge.first, edge.second)) for edge in builder.joiner.edges}
        pairs = [pair for pair in pairs if frozenset(pair.room_indices) not in joined]
    builder.build_spanning_tree(_sort_pairs_by_length(pairs, rooms, router.road_width))
    detours = builder.joiner.join_components(builder.blocked_pairs)
    # Loops come last, so that they cannot block the only route to a room.
    if loop_fraction:
        builder.build_loops(loop_fraction, rng)
    return builder.edges + detours, builder.components.count


def _sort_pairs_by_length(
    pairs: Sequence[RoomPair], rooms: Sequence[Room], width: int
) -> list[RoomPair]:
    """Return `pairs` in ascending order of estimated road length.

    The estimate uses only bounding boxes, so no candidates are computed for a pair that gets no
    road.
    """
    x_spans = [(room.x, room.x + room.width) for room in rooms]
    y_spans = [(room.y, room.y + room.height) for room in rooms]

    def estimate_length(pair: RoomPair) -> float:
        axial, lateral = (x_spans, y_spans) if pair.direction is _EAST else (y_spans, x_spans)
        (low, high), (other_low, other_high) = lateral[pair.first], lateral[pair.second]
        lateral_offset = (other_low - high if other_low > low else low - other_high) + width
        gap = axial[pair.second][0] - axial[pair.first][1] + pair.length_bias
        return gap + lateral_offset + BEND_COST if lateral_offset > 0 else gap

    return sorted(pairs, key=estimate_length)


class _RoadBuilder:
    """The mutable state of one call to `build_roads`."""

    def __init__(
        self, router: Router, rooms: Sequence[Room], door_counts: Mapping[int, int]
    ) -> None:
        self._router, self._rooms = router, rooms
        self._loop_pairs: list[RoomPair] = []
        self.components = DisjointSet(rooms, router.road_width, door_counts)
        self.joiner = ComponentJoiner(router, rooms, self.components)
        #: The compass roads built so far.
        self.edges: list[RoadEdge] = []
        #: The pairs that span two components but got no compass road.
        self.blocked_pairs: list[RoomPair] = []

    def build_spanning_tree(self, pairs: Sequence[RoomPair]) -> None:
        """Run Kruskal's algorithm on the sorted `pairs`.

        Rooms that require several doors go first, so that none of their roads closes a loop.
        """
        if hubs := {room for room, count in self.components.remaining_doors.items() if count > 1}:
            self._extend_tree([pair for pair in pairs if not hubs.isdisjoint(pair.room_indices)])
            self.joiner.add_required_doors(sorted(hubs))
            pairs = [pair for pair in pairs if hubs.isdisjoint(pair.room_indices)]
        self._extend_tree(pairs)

    def build_loops(self, loop_fraction: float, rng: Random) -> None:
        """Build roads for a random `loop_fraction` of the pairs outside the spanning tree.

        The choice favours short roads, and roads that preserve dead ends, which keys need.
        """
        pairs, degrees = self._loop_pairs, [0] * len(self._rooms)
        if constrained := self.components.remaining_doors:
            pairs = [pair for pair in pairs if constrained.keys().isdisjoint(pair.room_indices)]
        for edge in self.edges:
            degrees[edge.first] += 1
            degrees[edge.second] += 1
        costs = [
            rng.random()
            + rank / len(pairs)
            + 0.8 * (degrees[pair.first] == 1 or degrees[pair.second] == 1)
            for rank, pair in enumerate(pairs)
        ]
        loop_count = round(loop_fraction * len(pairs))
        for rank in sorted(range(len(pairs)), key=costs.__getitem__)[:loop_count]:
            if loop := self._router.build_paired_road(pairs[rank]):
                self.edges.append(loop)

    def _extend_tree(self, pairs: Sequence[RoomPair]) -> None:
        components, roots = self.components, self.components.roots
        for pair in pairs:
            first, second = pair.first, pair.second
            if roots[first] == roots[second]:
                self._loop_pairs.append(pair)
            elif components.can_join(first, second) and (
                edge := self._router.build_paired_road(pair)
            ):
                self.edges.append(edge)
                components.join_rooms(first, second)
            else:
                self.blocked_pairs.append(pair)
