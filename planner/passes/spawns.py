"""Add spawns to a level: the user's items, monsters and traps."""

from collections import Counter
from collections.abc import Mapping
from random import Random

import attrs
import networkx as nx

from planner.errors import CapacityError
from planner.model import Level, Room, Spawn
from planner.passes.constrained_spawns import has_cell_constraints, sample_constrained_spawns
from planner.passes.rules import (
    Rule,
    create_capacity_error,
    list_allowed_rooms,
    validate_spawn_rules,
)
from planner.passes.spawn_sampling import distribute_spawns
from planner.rng import Seed, create_rng, validate_seed
from planner.rooms.free_cells import FreeCellIndex
from planner.validation import validate_instance


def populate(level: Level, kinds: Mapping[str, int | Rule], *, seed: Seed | None = None) -> Level:
    """Return a copy of `level` with more spawns. `kinds` maps each kind to a count or a `Rule`.

    Each spawn gets a free floor cell: never stairs, a key, a template's mark or a cell directly
    behind a door. Larger rooms get more spawns. `seed` defaults to `level.seed`. If a count is too
    large, the `PlanError` gives the maximum.
    """
    validate_instance("level", level, Level)
    rules = validate_spawn_rules(kinds)
    rng = create_rng(
        level.seed if seed is None else validate_seed(seed), f"spawns/{len(level.spawns)}"
    )
    existing_spawns = level.spawns
    spawns_by_kind: dict[str, list[Spawn]] = {}
    # Sample the most constrained kinds first.
    constrained_kinds = [kind for kind, rule in rules.items() if has_cell_constraints(rule)]
    for kind in sorted(constrained_kinds, key=lambda kind: not rules[kind].by_wall):
        spawns_by_kind[kind] = sample_constrained_spawns(level, kind, rules[kind], rng)
        level = attrs.evolve(level, spawns=(*level.spawns, *spawns_by_kind[kind]))
    remaining_rules = {kind: rule for kind, rule in rules.items() if kind not in spawns_by_kind}
    spawns_by_kind |= _sample_unconstrained_spawns(level, remaining_rules, rng)
    new_spawns = (spawn for kind in rules for spawn in spawns_by_kind[kind])
    return attrs.evolve(level, spawns=(*existing_spawns, *new_spawns))


def _sample_unconstrained_spawns(
    level: Level, rules: dict[str, Rule], rng: Random
) -> dict[str, list[Spawn]]:
    """Return the spawns of each kind in `rules`, which accept any free cell of an allowed room."""
    free_cells = FreeCellIndex(level)
    capacities = {room: free_cells.count_cells(room) for room in level.rooms}
    limits = {
        kind: _compute_room_limits(level, kind, rule, capacities) for kind, rule in rules.items()
    }
    # Cells are chosen only after all rooms, because the maximum flow may replace the rooms.
    rooms_by_kind = _sample_rooms(level, rules, limits, capacities, rng)
    if rooms_by_kind is None:
        rooms_by_kind = _assign_rooms_by_max_flow(rules, limits, capacities)
    return {
        kind: [Spawn(kind, free_cells.pop_random_cell(room, rng)) for room in rooms_by_kind[kind]]
        for kind in rules
    }


def _compute_room_limits(
    level: Level, kind: str, rule: Rule, capacities: dict[Room, int]
) -> dict[Room, int]:
    """Return each room's maximum count of `kind`, ignoring other kinds. Full rooms are omitted.

    Raises CapacityError if `rule.count` exceeds their sum.
    """
    limits = {room: capacities[room] for room in list_allowed_rooms(rule, level)}
    if rule.per_room is not None:
        spawn_counts = Counter(level.at(spawn.cell) for spawn in level.spawns if spawn.kind == kind)
        limits = {
            room: min(limit, int(rule.per_room) - spawn_counts[room])
            for room, limit in limits.items()
        }
    limits = {room: limit for room, limit in limits.items() if limit > 0}
    if rule.count > (max_count := sum(limits.values())):
        raise create_capacity_error(kind, rule, max_count, level)
    return limits


def _sample_rooms(
    level: Level,
    rules: dict[str, Rule],
    limits: dict[str, dict[Room, int]],
    capacities: dict[Room, int],
    rng: Random,
) -> dict[str, list[Room]] | None:
    """Return a random room for each spawn, or None if earlier kinds leave one too few cells."""
    free_counts = dict(capacities)
    # How many more spawns of the current kind each room accepts.
    quotas: dict[Room, int] = {}

    def allocate_room(room: Room) -> Room | None:
        if not quotas[room]:
            return None
        quotas[room] -= 1
        free_counts[room] -= 1
        return room

    def has_quota(room: Room) -> bool:
        return quotas[room] > 0

    rooms_by_kind: dict[str, list[Room]] = {}
    for kind in sorted(rules, key=lambda kind: sum(limits[kind].values())):
        quotas = {room: min(limit, free_counts[room]) for room, limit in limits[kind].items()}
        if sum(quotas.values()) < rules[kind].count:
            return None
        cell_counts = {room: capacities[room] for room in quotas}
        rooms_by_kind[kind] = distribute_spawns(
            level, rules[kind], cell_counts, rng, is_available=has_quota, allocate=allocate_room
        )
    return rooms_by_kind


def _assign_rooms_by_max_flow(
    rules: dict[str, Rule], limits: dict[str, dict[Room, int]], capacities: dict[Room, int]
) -> dict[str, list[Room]]:
    """Return a room for each spawn, from a maximum flow from kinds through rooms.

    Raises CapacityError if no assignment exists.
    """
    # Nodes are integers: networkx keeps some in sets, where strings would vary in order.
    room_nodes = {room: node for node, room in enumerate(capacities)}
    kind_nodes = {kind: node for node, kind in enumerate(rules, len(room_nodes))}
    source, sink = -1, -2
    network: nx.DiGraph[int] = nx.DiGraph()
    for room, room_node in room_nodes.items():
        network.add_edge(room_node, sink, capacity=capacities[room])
    for kind, kind_node in kind_nodes.items():
        network.add_edge(source, kind_node, capacity=int(rules[kind].count))
        for room, limit in limits[kind].items():
            network.add_edge(kind_node, room_nodes[room], capacity=limit)
    max_count, flow = nx.maximum_flow(network, source, sink)
    requested_count = sum(int(rule.count) for rule in rules.values())
    if max_count < requested_count:
        raise CapacityError(
            f"kinds requests {requested_count} spawns, but at most {max_count} of them fit "
            "together: use fewer",
            max_count,
        )
    return {
        kind: [room for room in limits[kind] for _ in range(flow[kind_node][room_nodes[room]])]
        for kind, kind_node in kind_nodes.items()
    }
