"""Compare `path`, `distances` and flow fields with a brute-force search, over all their options."""

import functools
import itertools
import math
import random
from collections import Counter

import attrs
import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import planner
from planner import Tile
from planner.queries import cells as cell_searches
from tests.support import EIGHT_WAY_OFFSETS, FOUR_WAY_OFFSETS, collect_cells

LAVA = planner.Terrain("lava", Tile.WATER)


@functools.cache
def _create_level(seed):
    """Return a small level with drops and locks. It may have lakes and edits."""
    rng = random.Random(seed)
    if seed % 4 == 0:
        tiles = np.random.default_rng(seed).choice([0, 1, 2], (7, 22), p=[0.22, 0.72, 0.06])
        level = planner.from_tiles(tiles.repeat(2, axis=0))
    else:
        options = {"road_width": 1 + seed % 2, "room_size": (3, 5), "loops": 1}
        level = planner.generate(34, 24, 6, seed=seed, **options)
    drops = rng.sample(level.roads, len(level.roads) // 4)
    level = planner.replace(level, {road: road.one_way_from(road.rooms[0]) for road in drops})
    free_cells = [cell for room in level.rooms for cell in room.cells]
    key_cells = rng.sample(sorted(set(free_cells) - {level.stairs_up, level.stairs_down}), 4)
    roads = rng.sample(level.roads, min(4, len(level.roads)))
    for road, key, name in zip(roads, key_cells, ["small", "small", "red", "small"]):
        level = planner.lock(
            level, road.doors[0], key=key, name=name, spent=name == "small", fair=False
        )
    if seed % 3:
        protected = {level.stairs_up, level.stairs_down, *key_cells}
        protected |= collect_cells(level.all_doors)
        changes = {}
        for value in (Tile.WATER, LAVA, Tile.FLOOR, Tile.WALL) * 3:
            x, y = rng.randrange(level.width - 3), rng.randrange(level.height - 1)
            cells = itertools.product(range(x, x + 4), range(y, y + rng.randint(1, 2)))
            changes |= {cell: value for cell in cells if cell not in protected}
        level = planner.edit(level, changes)
    return level


@attrs.frozen
class Reference:
    """A search that shares no code with planner's."""

    level: planner.Level
    options: dict

    def list_ground_cells(self):
        passable = self.options.get("passable", ())
        named = {cell for name in passable for cell in self.level.terrain.get(name, ())}
        return [
            (x, y)
            for (y, x), tile in np.ndenumerate(self.level.grid)
            if self.level.walkable[y, x] or tile in passable or (x, y) in named
        ]

    def list_body_cells(self, position):
        offsets = itertools.product(range(self.options["body_size"]), repeat=2)
        return [(position[0] + dx, position[1] + dy) for dx, dy in offsets]

    def iterate_shut_cells(self, source_cells=frozenset()):
        """Yield the shut cells for every choice of locks on which to spend the keys."""
        shut_cells, keys = collect_cells(self.options.get("shut", ())), self.options.get("keys")
        if keys is None:
            yield shut_cells
            return
        counts = Counter(keys)
        small_locks = [lock for lock in self.level.locks if lock.name == "small"]
        for opened in itertools.combinations(small_locks, min(counts["small"], len(small_locks))):
            closed = [
                lock
                for lock in self.level.locks
                if (lock not in opened if lock.name == "small" else lock.name not in keys)
            ]
            yield shut_cells | (
                collect_cells(door for lock in closed for door in lock.doors) - source_cells
            )

    def build_graphs(self, sources):
        """Return a graph of the allowed steps for each way to spend the keys."""
        cost = self.options.get("cost", np.ones(self.level.grid.shape, int))
        exempt_cells = {cell for source in sources for cell in self.list_body_cells(source)}
        costs = {(x, y): cost.item(y, x) for x, y in self.list_ground_cells()}
        costs |= {cell: costs[cell] or 1 for cell in exempt_cells & costs.keys()}
        blocked_cells = set(self.options.get("blocked", ())) - exempt_cells
        offsets = EIGHT_WAY_OFFSETS if self.options["diagonal"] else FOUR_WAY_OFFSETS
        drop_doors = {cell: door for door in self.level.drop_doors for cell in door.cells}

        def is_climb(cell, dx, dy):
            door = drop_doors.get((cell[0] + dx, cell[1] + dy))
            is_from_above = door and door.drop != "in" and cell in door.room.cells
            return door and cell not in door.cells and not is_from_above

        graphs = []
        for shut_cells in self.iterate_shut_cells(exempt_cells):
            open_cells = costs.keys() - shut_cells
            bodies = {position: self.list_body_cells(position) for position in costs}
            bodies = {key: body for key, body in bodies.items() if open_cells.issuperset(body)}
            free = {
                position
                for position, body in bodies.items()
                if all(costs[cell] and cell not in blocked_cells for cell in body)
            }
            graphs.append(graph := nx.empty_graph(bodies, nx.DiGraph))
            for (x, y), (dx, dy) in itertools.product(bodies, offsets):
                target = x + dx, y + dy
                can_pass = self.options["corners"] or not (dx and dy)
                if (
                    target in free
                    and (can_pass or {(x + dx, y), (x, y + dy)} <= free)
                    and not any(is_climb(cell, dx, dy) for cell in bodies[x, y])
                ):
                    graph.add_edge((x, y), target, weight=max(map(costs.get, bodies[target])))
        return graphs


def _compute_distances(graphs, sources):
    distances = {}
    for graph in graphs:
        if nodes := set(sources) & set(graph):
            for cell, distance in nx.multi_source_dijkstra_path_length(graph, nodes).items():
                distances[cell] = min(distance, distances.get(cell, math.inf))
    return distances


@st.composite
def searches(draw):
    """Return a `Reference` with random options, and a random generator."""
    level = _create_level(draw(st.integers(0, 23)))
    seed = draw(st.integers(0, 10**6))
    rng = random.Random(seed)
    options = {
        "diagonal": rng.random() < 0.5,
        "corners": rng.random() < 0.5,
        "body_size": rng.choice([1, 1, 1, 2, 2, 3]),
        "passable": rng.choice([[], [], [Tile.WATER], ["water"], [Tile.WALL]]),
    }
    if "lava" in level.terrain and rng.random() < 0.3:
        options["passable"] = ["lava"]
    if rng.random() < 0.3:
        options["shut"] = rng.sample(level.doors, min(2, len(level.doors)))
    if rng.random() < 0.5:
        options["keys"] = rng.choice([[], ["red"], ["small"], ["small", "small", "red"]])
    if rng.random() < 0.5:
        options["blocked"] = rng.sample(Reference(level, options).list_ground_cells(), 8)
    if rng.random() < 0.4:
        weights = [0.02, 0.6, 0.3, 0.08]
        cost = np.random.default_rng(seed).choice([0, 1, 2, 9], level.grid.shape, p=weights)
        options["cost"] = rng.choice([cost, cost / 4, cost.astype(np.uint8)])
    return Reference(level, options), rng


@given(searches())
def test_distances_match_reference(search):
    reference, rng = search
    sources = rng.sample(reference.list_ground_cells(), rng.randint(1, 3))
    distances = planner.distances(reference.level, sources, **reference.options)
    actual = {(x, y): distances[y, x] for y, x in np.argwhere(distances >= 0).tolist()}
    assert actual == _compute_distances(reference.build_graphs(sources), sources)


@pytest.mark.parametrize("box_overhead", [20_000, 1], ids=["map", "box"])
@given(search=searches())
def test_path_matches_reference(monkeypatch, box_overhead, search):
    monkeypatch.setattr(cell_searches, "_BOX_OVERHEAD", box_overhead)
    monkeypatch.setattr(cell_searches, "_BOX_AREA_FACTOR", 1)
    reference, rng = search
    start, *goals = rng.sample(reference.list_ground_cells(), 16)
    graphs = reference.build_graphs([start])
    expected = _compute_distances(graphs, [start])
    for goal in [start, *goals]:
        path = planner.path(reference.level, start, goal, **reference.options)
        if goal not in expected:
            assert path is None
            continue
        assert (path[0], path[-1]) == (start, goal)
        graph = next(graph for graph in graphs if nx.is_path(graph, path))
        assert nx.path_weight(graph, path, "weight") == expected[goal]


@given(searches())
def test_flow_field_matches_reference(search):
    reference, rng = search
    goals = rng.sample(reference.list_ground_cells(), rng.randint(1, 3))
    field = planner.compute_flow_field(reference.level, goals, **reference.options)
    graphs = reference.build_graphs(goals)
    distances_by_graph = [_compute_distances([graph.reverse()], goals) for graph in graphs]
    for y, x in np.ndindex(reference.level.grid.shape):
        cell = x, y
        expected = min((item[cell] for item in distances_by_graph if cell in item), default=None)
        assert field.get_distance(cell) == expected
        next_cell = field.get_next_cell(cell)
        assert (next_cell is None) == (not expected)
        assert next_cell is None or any(
            graph.has_edge(cell, next_cell)
            and graph[cell][next_cell]["weight"] + distances.get(next_cell, math.inf) == expected
            for graph, distances in zip(graphs, distances_by_graph)
        )


@given(searches())
def test_fleeing_takes_allowed_steps_avoids_pursuer_and_ends(search):
    reference, rng = search
    pursuer, *starts = rng.sample(reference.list_ground_cells(), 30)
    field = planner.compute_flow_field(reference.level, [pursuer], flee=True, **reference.options)
    graphs = reference.build_graphs([pursuer])
    assert field.get_next_cell(pursuer) is None
    for cell in starts:
        visited = {cell}
        while next_cell := field.get_next_cell(cell):
            assert any(graph.has_edge(cell, next_cell) for graph in graphs)
            assert pursuer not in reference.list_body_cells(next_cell)
            assert next_cell not in visited
            visited.add(cell := next_cell)


@settings(max_examples=150)
@given(search=searches())
def test_path_does_not_depend_on_earlier_calls(monkeypatch, search):
    monkeypatch.setattr(cell_searches, "_MAX_SPAN_FRACTION", 1)
    monkeypatch.setattr(cell_searches, "_BOX_OVERHEAD", 1)
    monkeypatch.setattr(cell_searches, "_BOX_AREA_FACTOR", 2)
    reference, rng = search
    level = reference.level
    options = reference.options | {"body_size": 1, "passable": [], "cost": None}
    cells = Reference(level, options).list_ground_cells() + [door.cell for door in level.doors] * 5
    pairs = [rng.choices(cells, k=2) for _ in range(20)]
    first_paths = []
    for pair in pairs:
        level.query_cache.clear()
        first_paths.append(planner.path(level, *pair, **options))
    assert [planner.path(level, *pair, **options) for pair in pairs] == first_paths
