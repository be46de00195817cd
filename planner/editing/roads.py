"""Create the roads and doors that result from an edit."""

import itertools
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set

import attrs

from planner.editing.cell_map import DoorGroup, PendingRoom
from planner.editing.clusters import ClusterNode, ClusterRoute, PassageCluster, find_upper_side
from planner.editing.rooms import RoomChanges
from planner.editing.scope import EditScope
from planner.geometry.cells import sort_by_row
from planner.model import Cell, Direction, Door, DoorKind, Road, Room
from planner.model.door import attach_door, create_door
from planner.model.properties import PropertyValue
from planner.model.road import attach_road


class RoadChanges:
    """A road for each route of `clusters`, and an unpaired door for each other door group."""

    def __init__(
        self, scope: EditScope, clusters: Sequence[PassageCluster], rooms: RoomChanges
    ) -> None:
        self._scope, self._rooms = scope, rooms
        old_doors = [door for road in scope.roads for door in road.doors] + scope.unpaired_doors
        self._old_doors = _CellIndex((door, door.cells) for door in old_doors)
        self._old_roads = _CellIndex(scope.roads.items())
        self.roads: list[Road] = []
        self.unpaired_doors: list[Door] = []
        #: For each door group, the new doors on it, grouped by road.
        self._doors_by_group: dict[DoorGroup, list[list[Door]]] = {}
        self._road_overlaps: list[tuple[Road, Road, int]] = []
        for cluster in clusters:
            for index, route in enumerate(cluster.routes, 1):
                self._add_road(cluster, route, index * cluster.has_shared_cells)
            ends = {route.nodes[index] for route in cluster.routes for index in (0, -1)}
            for node in cluster.nodes:
                if node.door_group and node not in ends:
                    self._add_unpaired_door(node, node.door_group, int(cluster.has_shared_cells))
        #: The new road or door that inherits the id of each old one that has a successor.
        self.road_successors = self._match_roads()
        self.door_successors = self._match_doors()

    def list_locked_doors(self, old: Door) -> list[Door]:
        """Return the doors that hold the lock of `old`: one for each road over its cells."""
        successor = self.door_successors.get(old)
        return [
            successor if successor is not None and successor in doors else doors[0]
            for door_group, doors_by_road in self._doors_by_group.items()
            if old in door_group.doors
            for doors in doors_by_road
        ]

    def _add_road(self, cluster: PassageCluster, route: ClusterRoute, branch: int) -> None:
        first_cells, middle_cells, second_cells = _split_route(cluster, route)
        ends = (
            (route.nodes[0], route.source, first_cells),
            (route.nodes[-1], route.target, second_cells),
        )
        first, second = (
            self._create_door(self._rooms.rooms[pending], pending, cells, node.door_group, branch)
            for node, pending, cells in ends
        )
        one_way = bool(route.nodes[0].door_group and route.nodes[0].door_group.drop)
        cells = first_cells | middle_cells | second_cells
        overlaps = self._old_roads.count_overlaps(cells)
        road = self._find_unchanged_road(overlaps, first, second, cells, one_way)
        if road is None:
            properties: dict[str, PropertyValue] = {}
            for old, _ in reversed(overlaps.most_common()):
                properties |= old.properties
            road = attrs.evolve(
                _create_road(first, middle_cells, second), one_way=one_way, properties=properties
            )
        self.roads.append(road)
        self._road_overlaps += [(old, road, count) for old, count in overlaps.items()]
        for door_group in dict.fromkeys(node.door_group for node, _, _ in ends if node.door_group):
            doors = [door for door in road.doors if door.cell in door_group.cells]
            self._doors_by_group.setdefault(door_group, []).append(doors)

    def _find_unchanged_road(
        self, candidates: Iterable[Road], first: Door, second: Door, cells: Set[Cell], one_way: bool
    ) -> Road | None:
        """Return the old road with these doors and `cells`, relinked to the new rooms."""
        for old in candidates:
            if old.one_way != one_way or self._scope.roads[old] != cells:
                continue
            road = relink_road(old, self._rooms.successors)
            for doors in ((first, second), (second, first))[: 2 - one_way]:
                if road and all(map(_is_same_door, road.doors, doors)):
                    return road
        return None

    def _add_unpaired_door(self, node: ClusterNode, door_group: DoorGroup, branch: int) -> None:
        successors = self._rooms.successors
        old_rooms = [
            room for door in door_group.doors if (room := successors.get(door.room, door.room))
        ]
        pending_rooms = sorted(
            node.contacts, key=lambda pending: self._rooms.rooms[pending] not in old_rooms
        )
        if door_group.drop and isinstance(upper := find_upper_side(node), PendingRoom):
            pending_rooms = [upper]
        if pending_rooms:
            door = self._create_door(
                self._rooms.rooms[pending_rooms[0]], pending_rooms[0], node.cells, door_group, 0
            )
            drop = door_group.drop and (
                "out" if pending_rooms[0] is find_upper_side(node) else "in"
            )
        else:
            # With no adjacent room, the door stays with its old room, or else with any room.
            level_rooms = (successors.get(room, room) for room in self._scope.level.rooms)
            room = next(
                filter(None, itertools.chain(old_rooms, self._rooms.rooms.values(), level_rooms))
            )
            room_doors = (
                old for old in door_group.doors if successors.get(old.room, old.room) is room
            )
            old = next(itertools.chain(room_doors, door_group.doors), None)
            direction = old.direction if old else Direction.NORTH
            door = create_door(room, direction, sort_by_row(node.cells), door_group.kind)
            dx, dy = direction.delta
            leads_in = door_group.drop and any(
                (x - dx, y - dy) in door_group.drop.lower for x, y in node.cells
            )
            drop = door_group.drop and ("in" if leads_in else "out")
        door = attrs.evolve(door, drop=drop, branch=branch)  # type: ignore[arg-type]
        door = next(
            (old for old in door_group.doors if old == door and old.room is door.room), door
        )
        self.unpaired_doors.append(door)
        self._doors_by_group[door_group] = [[door]]

    def _create_door(
        self,
        room: Room,
        pending: PendingRoom,
        cells: Set[Cell],
        door_group: DoorGroup | None,
        branch: int,
    ) -> Door:
        """Return the door of `room` on `cells`, with the direction of the one that was there."""
        sorted_cells = sort_by_row(cells)
        old_doors = list(self._old_doors.count_overlaps(sorted_cells[:1]))
        same_room = [old for old in old_doors if self._rooms.successors.get(old.room) is room]
        if same_room and (door_group or same_room[0].cells == sorted_cells):
            direction = same_room[0].direction
        else:
            direction = max(
                [
                    *(
                        candidate
                        for old in old_doors
                        for candidate in (old.direction, old.direction.opposite)
                    ),
                    *Direction,
                ],
                key=lambda candidate: sum(
                    (x - candidate.delta[0], y - candidate.delta[1]) in pending
                    for x, y in sorted_cells
                ),
            )
        kind = door_group.kind if door_group else DoorKind.OPEN
        door = create_door(room, direction, sorted_cells, kind)
        return attrs.evolve(door, branch=branch) if branch else door

    def _match_roads(self) -> dict[Road, Road]:
        """Match old and new roads that share cells: by overlap size, and then by their rooms."""

        def score_overlap(overlap: tuple[Road, Road, int]) -> tuple[bool, int, int]:
            old, new, cell_count = overlap
            rooms = [id(self._rooms.successors.get(room, room)) for room in old.rooms]
            return old is new, cell_count, sum(id(room) in rooms for room in new.rooms)

        overlaps = sorted(self._road_overlaps, key=score_overlap, reverse=True)
        return _match_greedily((old, new) for old, new, _ in overlaps)

    def _match_doors(self) -> dict[Door, Door]:
        """Match old and new doors that share cells and a room or a direction. The room wins."""
        scored = []
        for new in [door for road in self.roads for door in road.doors] + self.unpaired_doors:
            for old, cell_count in self._old_doors.count_overlaps(new.cells).items():
                is_same_room = self._rooms.successors.get(old.room) is new.room
                is_same_direction = old.direction is new.direction
                if is_same_room or is_same_direction:
                    is_same_branch = old.branch == new.branch
                    score = old is new, is_same_room, cell_count, is_same_direction, is_same_branch
                    scored.append((score, (old, new)))
        scored.sort(key=lambda entry: entry[0], reverse=True)
        return _match_greedily(pair for _, pair in scored)


def relink_road(road: Road, successors: Mapping[Room, Room | None]) -> Road | None:
    """Return `road` between the successors of its rooms, or None if one has none."""
    first, second = (successors.get(room, room) for room in road.rooms)
    return attach_road(road, first, second) if first and second else None


def relink_door(door: Door, successors: Mapping[Room, Room | None]) -> Door | None:
    """Return `door` as a door of the successor of its room, or None if that has none."""
    room = successors.get(door.room, door.room)
    return attach_door(door, room) if room else None


def _split_route(
    cluster: PassageCluster, route: ClusterRoute
) -> tuple[set[Cell], set[Cell], set[Cell]]:
    """Return the cells of the first door of `route`, of its road, and of its second door."""
    first, second = (
        node.cells if node.door_group or node.end_count > 2 else node.doorways[pending]
        for node, pending in ((route.nodes[0], route.source), (route.nodes[-1], route.target))
    )
    if not first.isdisjoint(second):
        first = second = first | second
    recesses = (
        node
        for node in cluster.passages
        if node not in route.nodes and cluster.find_recess_route(node) == route
    )
    cells = set[Cell]().union(*(node.cells for node in (*route.nodes, *recesses)))
    return first, cells - first - second, second


def _create_road(first: Door, cells: Set[Cell], second: Door) -> Road:
    """Return the road on `cells`, with `bends` instead if they describe it."""
    if not cells and first.cells == second.cells:
        return Road((first, second))
    if first.width == second.width and not (first.shape or second.shape):
        road = Road((first, second), _find_bends(first, cells, second))
        waypoints = first.cell, *road.bends, second.cell
        is_straight = all(
            start[0] == end[0] or start[1] == end[1] for start, end in itertools.pairwise(waypoints)
        )
        painted = (
            {cell for leg in road.legs() for cell in leg.list_cells()} if is_straight else None
        )
        if painted == {*first.cells, *cells, *second.cells} and first.cell != second.cell:
            return road
    # A door with a shape keeps a road with no cells from being read as a straight one.
    return Road.from_cells(
        (first, second if cells else attrs.evolve(second, shape=second.cells)), cells
    )


def _find_bends(first: Door, cells: Set[Cell], second: Door) -> tuple[Cell, ...]:
    """Return the bends of the path over `cells`, or none unless it is a path one cell wide."""
    path, remaining = [first.cell], {*cells, second.cell}
    while remaining:
        x, y = path[-1]
        next_cells = remaining.intersection(((x, y - 1), (x + 1, y), (x, y + 1), (x - 1, y)))
        if len(next_cells) != 1:
            return ()
        remaining -= next_cells
        path += next_cells
    return tuple(
        cell
        for previous, cell, following in zip(path, path[1:], path[2:])
        if previous[0] != following[0] and previous[1] != following[1]
    )


def _is_same_door(old: Door, new: Door) -> bool:
    return (
        old.room == new.room
        and old.cells == new.cells
        and old.kind == new.kind
        and old.branch == new.branch
    )


class _CellIndex[T]:
    """Objects by their cells. Those on the same cells are grouped, so they are counted once."""

    def __init__(self, owners: Iterable[tuple[T, Iterable[Cell]]]) -> None:
        self._groups: dict[frozenset[Cell], list[T]] = {}
        for owner, cells in owners:
            self._groups.setdefault(frozenset(cells), []).append(owner)
        self._groups_at: dict[Cell, list[frozenset[Cell]]] = {}
        for group in self._groups:
            for cell in group:
                self._groups_at.setdefault(cell, []).append(group)

    def count_overlaps(self, cells: Iterable[Cell]) -> Counter[T]:
        """Return how many of `cells` each object has."""
        counts = Counter(group for cell in sorted(cells) for group in self._groups_at.get(cell, ()))
        return Counter({owner: counts[group] for group in counts for owner in self._groups[group]})


def _match_greedily[T](pairs: Iterable[tuple[T, T]]) -> dict[T, T]:
    """Return the matching that takes each (old, new) pair in turn if both are unmatched."""
    matching: dict[T, T] = {}
    matched: set[T] = set()
    for old, new in pairs:
        if old not in matching and new not in matched:
            matching[old] = new
            matched.add(new)
    return matching
