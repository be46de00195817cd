"""Cluster the door groups and free cells, and find the routes between rooms in each cluster."""

from functools import cached_property
from typing import NamedTuple

import attrs

from planner.editing.cell_map import CellMap, DoorGroup, PendingRoom
from planner.geometry.cells import collect_adjacent_cells, get_adjacent_cells, split_components
from planner.model import Cell

# Routes are enumerated, so a cluster with more paths than this is simplified first.
_MAX_PATH_COUNT = 2000


@attrs.define(eq=False)
class ClusterNode:
    """A door group or, if `door_group` is None, a *passage*: a connected set of free cells."""

    cells: set[Cell]
    door_group: DoorGroup | None
    #: For each adjacent room, the subset of `cells` that touches it.
    contacts: dict[PendingRoom, set[Cell]] = attrs.Factory(dict)
    neighbors: list[ClusterNode] = attrs.Factory(list)

    @cached_property
    def interior(self) -> set[Cell]:
        """Its cells that can become a corridor room: those that touch only provisional rooms."""
        return self.cells.difference(
            *(cells for pending, cells in self.contacts.items() if not pending.is_provisional)
        )

    @cached_property
    def doorways(self) -> dict[PendingRoom, set[Cell]]:
        """`contacts`, extended by the cells that connect them along a diagonal wall."""
        return {
            pending: cells
            | {
                cell
                for cell in (collect_adjacent_cells(cells) & self.cells if len(cells) > 1 else ())
                if len(cells.intersection(get_adjacent_cells(cell))) > 1
            }
            for pending, cells in self.contacts.items()
        }

    @cached_property
    def end_count(self) -> int:
        """The number of its doorways and neighbors. A road has two."""
        doorway_counts = (len(split_components(cells)) for cells in self.doorways.values())
        return len(self.neighbors) + sum(doorway_counts)


class ClusterRoute(NamedTuple):
    """A shortest sequence of nodes from one pending room to another. It becomes a road."""

    source: PendingRoom
    nodes: tuple[ClusterNode, ...]
    target: PendingRoom

    @property
    def is_simple(self) -> bool:
        """Whether its two doors have at most one passage between them, which touches no room."""
        middle = self.nodes[1:-1]
        return len(middle) < 2 and not any(node.door_group or node.contacts for node in middle)


@attrs.define(eq=False)
class PassageCluster:
    """Nodes that are connected without passing through a room."""

    nodes: list[ClusterNode]

    @property
    def passages(self) -> list[ClusterNode]:
        return [node for node in self.nodes if node.door_group is None]

    @cached_property
    def _paths(self) -> list[tuple[PendingRoom, tuple[ClusterNode, ...]]]:
        """The chordless paths that start at a room and do not return to it, up to the limit."""
        paths: list[tuple[PendingRoom, tuple[ClusterNode, ...]]]
        paths = [(pending, (node,)) for node in self.nodes for pending in node.contacts]
        for source, path in paths:
            if len(paths) > _MAX_PATH_COUNT:
                break
            paths += [
                (source, (*path, node))
                for node in path[-1].neighbors
                if source not in node.contacts
                and node not in path
                and not any(earlier in node.neighbors for earlier in path[:-1])
            ]
        return paths

    @property
    def is_too_large(self) -> bool:
        """Whether `routes` is incomplete. This is never true of a single node."""
        return len(self.nodes) > 1 and len(self._paths) > _MAX_PATH_COUNT

    @cached_property
    def routes(self) -> list[ClusterRoute]:
        """Each route once, from the upper side of its drop if it has one."""
        routes: dict[tuple[frozenset[PendingRoom], frozenset[ClusterNode]], ClusterRoute] = {}
        for source, path in self._paths:
            for target in path[-1].contacts:
                route = ClusterRoute(source, path, target)
                is_shortest = not any(target in node.contacts for node in path[:-1])
                if target is not source and is_shortest and is_walkable_route(route):
                    routes.setdefault((frozenset((source, target)), frozenset(path)), route)
        return list(routes.values())

    def count_routes(self, node: ClusterNode) -> int:
        """Return the number of routes that contain `node`."""
        return sum(node in route.nodes for route in self.routes)

    @cached_property
    def has_shared_cells(self) -> bool:
        """Whether a node is on two routes, or is a door in the middle of one."""
        nodes = [node for route in self.routes for node in route.nodes]
        return len(set(nodes)) < len(nodes) or not all(route.is_simple for route in self.routes)

    def find_recess_route(self, passage: ClusterNode) -> ClusterRoute | None:
        """Return the route that a dead-end `passage` belongs to, if it touches only its doors."""
        routes = [
            route for route in self.routes if any(node in route.nodes for node in passage.neighbors)
        ]
        is_recess = len(routes) == 1 and set(passage.neighbors) <= set(routes[0].nodes)
        return routes[0] if is_recess and not passage.contacts else None


def find_clusters(cell_map: CellMap) -> list[PassageCluster]:
    """Return the clusters of `cell_map`, in an order that depends only on their cells."""
    nodes = [ClusterNode(cells, None) for cells in split_components(cell_map.free)]
    nodes += [ClusterNode(set(door_group.cells), door_group) for door_group in cell_map.door_groups]
    nodes.sort(key=lambda node: min(node.cells))
    node_at = {cell: node for node in nodes for cell in node.cells}
    for node in nodes:
        for cell in sorted(collect_adjacent_cells(node.cells) - node.cells):
            if pending := cell_map.room_at.get(cell):
                node.contacts.setdefault(pending, set()).update(
                    node.cells.intersection(get_adjacent_cells(cell))
                )
            elif (neighbor := node_at.get(cell)) and neighbor not in node.neighbors:
                node.neighbors.append(neighbor)
    clusters, visited = [], set[ClusterNode]()
    for node in nodes:
        if node not in visited:
            visited.add(node)
            members = [node]
            for member in members:
                members += [other for other in member.neighbors if other not in visited]
                visited.update(member.neighbors)
            clusters.append(PassageCluster(members))
    return clusters


def find_upper_side(node: ClusterNode) -> PendingRoom | ClusterNode | None:
    """Return the only side from which `node`, the top door of a drop, can be entered.

    That is the side that was above it, or else one that was not below it. A room is preferred to
    a node, because a node above a drop has not been assigned to a room yet.
    """
    drop = node.door_group and node.door_group.drop
    assert drop
    sides: dict[PendingRoom | ClusterNode, PendingRoom | set[Cell]] = {
        pending: pending for pending in node.contacts
    }
    sides |= {neighbor: neighbor.cells for neighbor in node.neighbors}
    scores = {}
    for side, cells in sides.items():
        upper_count = sum(cell in cells for cell in drop.upper)
        is_lower = any(cell in cells for cell in drop.lower)
        if upper_count or not is_lower:
            scores[side] = upper_count > 0, isinstance(side, PendingRoom), not is_lower, upper_count
    return max(scores, key=scores.__getitem__, default=None)


def is_walkable_route(route: ClusterRoute) -> bool:
    """Return whether `route` enters each of its drops from above."""
    previous: list[PendingRoom | ClusterNode] = [route.source, *route.nodes]
    return all(
        side is find_upper_side(node)
        for side, node in zip(previous, route.nodes)
        if node.door_group and node.door_group.drop
    )
