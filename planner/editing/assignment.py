"""Assign free cells to pending rooms until every route can be a road.

A simple road is at most a door, a passage and a door. It shares no cell with another road, it has
at most one lock, and a drop's top is its first door. Where doors leave no space for that, roads
share cells. Each repair turns free cells into floor, and a cell is carved at most once, so the
repairs terminate.
"""

from collections.abc import Set

from planner.editing.cell_map import CellMap, DropSides, PendingRoom
from planner.editing.clusters import ClusterNode, PassageCluster, find_clusters
from planner.editing.dug_rooms import is_shallow
from planner.editing.hubs import merge_new_rooms, separate_old_rooms
from planner.errors import PlanError
from planner.geometry.cells import NEIGHBOR_OFFSETS_8, collect_adjacent_cells, get_adjacent_cells
from planner.model import Cell, DoorKind


def assign_anchors(cell_map: CellMap) -> None:
    """Assign each free cell that contains stairs or a key to a pending room."""
    for cell in sorted(cell_map.anchors & cell_map.free):
        contacts = {pending: {cell} for pending in cell_map.list_adjacent_rooms(cell)}
        if not contacts:
            cell_map.create_room([cell], is_corridor=True)
        elif not _assign_passage(cell_map, ClusterNode({cell}, None, contacts), list(contacts)):
            raise PlanError(
                f"cell {cell} cannot contain stairs or a key, because the adjacent rooms have no "
                "cell available for a door: use a cell inside a room"
            )


def resolve_clusters(cell_map: CellMap) -> list[PassageCluster]:
    """Repair the clusters of `cell_map` until each has only valid routes, and return them."""
    while True:
        clusters, is_changed = find_clusters(cell_map), False
        stale_cells: set[Cell] = set()
        for cluster in clusters:
            if any(not stale_cells.isdisjoint(node.cells) for node in cluster.nodes):
                continue
            cell_map.released.clear()
            is_changed |= _repair_cluster(cell_map, cluster)
            # The released cells may have been contacts of a later cluster.
            stale_cells |= collect_adjacent_cells(cell_map.released)
        if not is_changed:
            return clusters


def _repair_cluster(cell_map: CellMap, cluster: PassageCluster) -> bool:
    """Apply the first kind of repair that `cluster` needs. Return whether there was one."""
    for repair in (_absorb_recesses, _split_junctions, _add_corridors_beside_doors):
        if repair(cell_map, cluster):
            return True
    if cluster.is_too_large:
        return _simplify_cluster(cell_map, cluster)
    for repair in (_assign_dead_ends, _separate_routes, _repair_routes):
        if repair(cell_map, cluster):
            return True
    return False


def _absorb_recesses(cell_map: CellMap, cluster: PassageCluster) -> bool:
    """Add to a room each dug passage that lies entirely along its wall and touches no other."""
    passages = [
        passage
        for passage in cluster.passages
        if [*passage.contacts.values()] == [passage.cells] and passage.cells <= cell_map.dug
    ]
    for passage in passages:
        cell_map.add_to_room(next(iter(passage.contacts)), passage.cells)
    return bool(passages)


def _split_junctions(cell_map: CellMap, cluster: PassageCluster) -> bool:
    """Insert corridor rooms in each passage with 3+ ends: at its forks, or else throughout."""
    passages = [node for node in cluster.passages if node.end_count > 2 and node.interior]
    for passage in passages:
        was_split = any(pending.is_provisional for pending in passage.contacts)
        forks = set() if was_split else _find_forks(passage)
        cell_map.create_corridors(
            (forks | collect_adjacent_cells(forks)) & passage.interior or passage.interior
        )
    return bool(passages)


def _find_forks(passage: ClusterNode) -> set[Cell]:
    """Return the interior cells at which `passage` branches, if it is one cell wide there."""
    cells = passage.cells.union(*(neighbor.cells for neighbor in passage.neighbors))
    forks = set()
    for x, y in passage.interior:
        if len(cells.intersection(get_adjacent_cells((x, y)))) > 2:
            ring = [(x + dx, y + dy) in passage.cells for dx, dy in NEIGHBOR_OFFSETS_8]
            if not any(ring[i - 2] and ring[i - 1] and ring[i] for i in range(0, 8, 2)):
                forks.add((x, y))
    return forks


def _add_corridors_beside_doors(cell_map: CellMap, cluster: PassageCluster) -> bool:
    """Insert a corridor room beside each door between two passages, as a door needs a room."""
    corridor_cells: set[Cell] = set()
    for node in cluster.nodes:
        if node.door_group and not node.contacts and len(node.neighbors) > 1:
            adjacent_cells = collect_adjacent_cells(node.cells)
            passages = [
                neighbor
                for neighbor in node.neighbors
                if not neighbor.door_group and adjacent_cells & neighbor.interior
            ]
            if passages and corridor_cells.isdisjoint(adjacent_cells):
                corridor_cells |= (
                    adjacent_cells & min(passages, key=lambda passage: passage.end_count).interior
                )
    cell_map.create_corridors(corridor_cells)
    return bool(corridor_cells)


def _assign_dead_ends(cell_map: CellMap, cluster: PassageCluster) -> bool:
    """Add the first passage on no route to its room if it is shallow, else make it a corridor."""
    for passage in cluster.passages:
        if cluster.count_routes(passage) or cluster.find_recess_route(passage):
            continue
        pending, contact = next(iter(passage.contacts.items()), (None, set[Cell]()))
        if pending and len(passage.contacts) == 1 and is_shallow(passage.cells, contact):
            cell_map.add_to_room(pending, passage.cells)
        else:
            cell_map.create_corridors(passage.interior)
        return True
    return False


def _separate_routes(cell_map: CellMap, cluster: PassageCluster) -> bool:
    """Turn a node that several routes share into floor. An existing door remains shared."""
    if len(cluster.routes) < 2:
        return False
    shared = [node for node in cluster.nodes if cluster.count_routes(node) > 1]
    # Repairing a doorway often frees the longer passage behind it.
    for node in sorted(shared, key=lambda node: (node.door_group is not None, bool(node.interior))):
        if node.door_group is None and _separate_passage(cell_map, node):
            return True
        if node.door_group and not node.door_group.doors:
            cell_map.demote_door_group(node.door_group)
            return True
    return False


def _separate_passage(cell_map: CellMap, passage: ClusterNode) -> bool:
    """Insert a room into `passage`. Next to a new room, extend that room instead."""
    if any(pending.is_new and not pending.is_provisional for pending in passage.contacts):
        is_repaired = merge_new_rooms(cell_map, passage)
    else:
        is_repaired = _insert_room(cell_map, passage, passage.interior)
    return is_repaired or separate_old_rooms(cell_map, passage)


def _repair_routes(cell_map: CellMap, cluster: PassageCluster) -> bool:
    """Insert a room into the first route that is not a simple road, where that is possible."""
    for route in cluster.routes:
        door_groups = [node.door_group for node in route.nodes if node.door_group]
        inner_drops = [
            node.door_group for node in route.nodes[1:] if node.door_group and node.door_group.drop
        ]
        lock_count = len(frozenset().union(*(group.lock_indices for group in door_groups)))
        if route.is_simple and lock_count < 2 and not inner_drops:
            continue
        adjacent_cells = (
            collect_adjacent_cells((inner_drops or door_groups)[0].cells) if door_groups else set()
        )
        for node in route.nodes:
            corridor_cells = adjacent_cells & node.interior or node.interior
            if node.door_group is None and _insert_room(cell_map, node, corridor_cells):
                return True
        if any(not group.doors for group in door_groups):
            return _simplify_cluster(cell_map, cluster)
        for group in inner_drops:
            # With no room above it, a drop cannot be entered.
            group.drop = DropSides(frozenset(), frozenset(collect_adjacent_cells(group.cells)))
            return True
    return False


def _insert_room(cell_map: CellMap, passage: ClusterNode, interior: Set[Cell]) -> bool:
    """Create corridors on `interior`, or if that is empty, assign all of `passage` to a room."""
    if interior:
        cell_map.create_corridors(interior)
        return True
    if not cell_map.carved.isdisjoint(passage.cells):
        return False
    # A new room beside a door would be a third room at that door.
    rooms_at_doors = [
        pending
        for pending in passage.contacts
        if any(pending in node.contacts for node in passage.neighbors)
    ]
    new_corridor = [None] * (len(passage.contacts) > 1 and not rooms_at_doors)
    return _assign_passage(cell_map, passage, [*rooms_at_doors, *new_corridor, *passage.contacts])


def _assign_passage(
    cell_map: CellMap, passage: ClusterNode, candidate_rooms: list[PendingRoom | None]
) -> bool:
    """Add `passage` to the first feasible of `candidate_rooms`, where None is a new corridor room.

    The adjacent cells of other rooms are *carved*: released, to become open doors. Return whether
    any candidate was feasible.
    """
    adjacent_cells = collect_adjacent_cells(passage.cells)
    cells_to_carve = {
        pending: {cell for cell in adjacent_cells if cell_map.room_at.get(cell) is pending}
        for pending in passage.contacts
    }
    uncarvable_rooms = [
        pending
        for pending, cells in cells_to_carve.items()
        if not pending.is_provisional and cell_map.find_uncarvable_cells(pending, cells)
    ]
    for target_room in candidate_rooms:
        if (target_room and target_room.is_provisional) or any(
            pending is not target_room for pending in uncarvable_rooms
        ):
            continue
        for pending, cells in cells_to_carve.items():
            if pending.is_provisional:
                cell_map.release_cells(pending, set(pending.added))
            elif pending is not target_room:
                cell_map.carve_cells(pending, cells)
        cell_map.add_to_room(
            target_room or cell_map.create_room((), is_corridor=True), passage.cells
        )
        return True
    return False


def _simplify_cluster(cell_map: CellMap, cluster: PassageCluster) -> bool:
    """Demote the new doors of `cluster`. Without any, merge its nodes into one open door."""
    door_groups = [node.door_group for node in cluster.nodes if node.door_group]
    new_door_groups = [group for group in door_groups if not group.doors]
    for group in new_door_groups or door_groups:
        cell_map.demote_door_group(group)
    if not new_door_groups:
        cells = frozenset().union(*(node.cells for node in cluster.nodes))
        cell_map.merge_door_groups(door_groups, cells, DoorKind.OPEN)
    return True
