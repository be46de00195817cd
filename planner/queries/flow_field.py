"""Flow fields: one search that gives every cell its next step towards some goals, or away."""

from collections.abc import Iterable, Sequence
from functools import reduce

import numpy as np
from numpy.typing import ArrayLike

from planner.model import Cell, Door, Level
from planner.queries.cell_graph import SearchTree, get_map_graph
from planner.queries.held_keys import HeldKeys
from planner.queries.mover import Mover, Passable, validate_mover, warn_of_water_cost
from planner.queries.obstacles import Obstacles, list_obstacle_sets
from planner.validation import validate_bool, validate_cell

# How many steps a fleeing mover takes to end one step further from the pursuer. At 1 or less it
# would never leave a corner.
_SAFETY_FACTOR = 1.5


class FlowField:
    """The next step from every cell. Create one with `compute_flow_field`."""

    def __init__(
        self,
        level: Level,
        mover: Mover,
        goals: Sequence[Cell],
        obstacle_sets: Sequence[Obstacles],
        flee: bool,
    ) -> None:
        self._goals = frozenset(goals)
        self._graph = get_map_graph(level, mover, is_reversed=True)
        self._obstacle_sets = [obstacles.expand_to_body(mover) for obstacles in obstacle_sets]
        cost = obstacle_sets[0].cost
        self._has_float_cost = cost is not None and cost.dtype.kind == "f"
        self._goal_tree = None if flee else self._search_from_goals()
        tree = self._goal_tree or self._search_for_safety(level, mover, obstacle_sets)
        self._next_nodes = tree.parents
        self._get_parent_cell = self._graph.create_parent_lookup(tree.parents)

    def __getstate__(self) -> dict[str, object]:
        # The lookup is a closure, which cannot be pickled.
        return {name: value for name, value in vars(self).items() if name != "_get_parent_cell"}

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state)
        self._get_parent_cell = self._graph.create_parent_lookup(self._next_nodes)

    def get_next_cell(self, cell: Cell) -> Cell | None:
        """Return the cell to step to from `cell`, or None at a goal or if there is no way.

        A fleeing field also returns None where no other cell is safer.
        """
        x, y = validate_cell("cell", cell)
        return self._get_parent_cell(x, y)

    def get_distance(self, cell: Cell) -> int | float | None:
        """Return the distance from `cell` to the nearest goal, or None if there is no way.

        With `cost` it is the total cost, which is a float if `cost` contains floats.
        """
        node = self._graph.get_node(validate_cell("cell", cell))
        self._goal_tree = self._goal_tree or self._search_from_goals()
        if node < 0 or (distance := self._goal_tree.distances.item(node)) < 0:
            return None
        return float(distance) if self._has_float_cost else int(distance)

    def __repr__(self) -> str:
        return f"<FlowField of {len(self._goals)} goal cells>"

    def _search_from_goals(self) -> SearchTree:
        graph = self._graph
        trees = [
            graph.search(graph.list_nodes(self._goals - obstacles.shut), obstacles)
            for obstacles in self._obstacle_sets
        ]
        return self._merge_trees(trees)

    def _search_for_safety(
        self, level: Level, mover: Mover, cell_obstacle_sets: Sequence[Obstacles]
    ) -> SearchTree:
        """Return Brogue's safety map: the pursuers' distances, scaled, negated and searched again.

        Each cell leads to the position with the minimum `steps - _SAFETY_FACTOR * safety`, where
        `safety` is its distance from the pursuers.
        """
        graph, pursuer_graph = self._graph, get_map_graph(level, mover._replace(body_size=1))
        # A pursuer is one cell. It is not stopped by `blocked`, since those cells can move.
        distances = np.array(
            [
                pursuer_graph.compute_distances(self._goals, [Obstacles(shut, shut, cost)])
                for shut, _, cost in cell_obstacle_sets
            ]
        )
        max_safety = distances.max() + 1
        distances[distances < 0] = max_safety
        pursuer_positions = mover.collect_covering_positions(self._goals)
        nodes, trees = np.arange(graph.node_count, dtype=np.int32), []
        for obstacles, cell_distances in zip(self._obstacle_sets, distances):
            safety = graph.gather_values(mover.reduce_body(np.minimum, cell_distances))
            with_pursuers = obstacles._replace(blocked=obstacles.blocked | pursuer_positions)
            trees.append(graph.search(nodes, with_pursuers, _SAFETY_FACTOR * (max_safety - safety)))
        tree = self._merge_trees(trees)
        tree.parents[graph.list_nodes(self._goals)] = -1
        return tree

    def _merge_trees(self, trees: Sequence[SearchTree]) -> SearchTree:
        """Return for each node the best of `trees`, one for each way to spend the keys."""
        for tree, obstacles in zip(trees, self._obstacle_sets):
            if obstacles.shut:
                tree.remove_leaves(self._graph.list_nodes(obstacles.shut))
        return reduce(SearchTree.merge, trees)


def compute_flow_field(
    level: Level,
    goals: Iterable[Cell],
    *,
    flee: bool = False,
    shut: Iterable[Door] = (),
    diagonal: bool = False,
    blocked: Iterable[Cell] = (),
    cost: ArrayLike | None = None,
    corners: bool = True,
    keys: HeldKeys = None,
    passable: Passable = None,
    body_size: int = 1,
) -> FlowField:
    """Return the next step from every cell along a shortest path to the nearest of `goals`.

    With `flee=True`, the goals are pursuers. The field then leads away from them, and around them
    if that reaches a much more distant cell, but never onto them.

    The other options are those of `path`. A `blocked` cell has a next step, so the movers' own
    cells may be listed if `body_size` is 1. A goal can be entered even if it is listed. Each
    cell's step assumes that the mover holds all of `keys` there, so compute a new field after it
    spends one.

    >>> from planner import from_tiles
    >>> field = compute_flow_field(from_tiles(["....."]), [(0, 0)])
    >>> field.get_next_cell((3, 0)), field.get_distance((3, 0))
    ((2, 0), 3)
    """
    mover = validate_mover(level, diagonal, corners, passable, body_size)
    goal_cells = mover.validate_endpoints(level, "goals", goals)
    goal_mover = mover._replace(body_size=1) if validate_bool("flee", flee) else mover
    obstacle_sets = list_obstacle_sets(level, goal_mover, goal_cells, shut, blocked, cost, keys)
    if cost is not None and passable is None:
        warn_of_water_cost(level, cost)
    return FlowField(level, mover, goal_cells, obstacle_sets, flee)
