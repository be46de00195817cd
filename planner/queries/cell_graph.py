"""The positions of a mover as a scipy graph, which is faster than networkx on millions of nodes.

Every node has one edge for each direction, and a step that is not allowed leads back to its node.
So the graph is built without filtering, and an obstacle changes a few entries of a copy.
"""

import bisect
import copy
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache, cached_property, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from planner.geometry import masks
from planner.geometry.masks import Labels
from planner.model import Box, Cell, Level
from planner.queries.mover import Mover
from planner.queries.moves import MoveSet
from planner.queries.obstacles import Obstacles
from planner.validation import validate_cell_count

_UNIT_WEIGHT = np.ones(1)


class CellGraph:
    """The steps of `mover` between the positions in `box`, each reversed if `is_reversed`."""

    def __init__(self, level: Level, mover: Mover, box: Box, is_reversed: bool = False) -> None:
        self._box, self._moves, self._is_reversed = box, mover.moves, is_reversed
        left, top, right, bottom = self._left, self._top, self._right, self._bottom = box
        margin = mover.body_size - 1
        ground = mover.get_ground_mask(level)[top : bottom + margin, left : right + margin]
        positions = mover.reduce_body(np.logical_and, ground)[: bottom - top, : right - left]
        # The padding keeps every step inside the array.
        positions = masks.pad_array(positions, 1)
        self._row_stride = right - left + 2
        #: The flat index that the cell (0, 0) would have.
        self._origin_index = (1 - top) * self._row_stride + 1 - left
        #: Each node's flat index in the padded array.
        self._flat_indices = positions.ravel().nonzero()[0]
        self.node_count = len(self._flat_indices)
        validate_cell_count("a search of the walkable cells", self.node_count)
        nodes = np.arange(self.node_count, dtype=np.int32)
        #: The node at each flat index, or -1.
        self._nodes = np.empty(positions.size, np.int32)
        self._nodes.fill(-1)
        self._nodes[self._flat_indices] = nodes
        deltas = mover.moves.deltas
        neighbors = np.empty((len(deltas), self.node_count), np.int32)
        northwest_indices = self._flat_indices - (self._row_stride + 1)
        for row, (dx, dy) in zip(neighbors, deltas):
            shifted_nodes = self._nodes[(dy + 1) * self._row_stride + dx + 1 :]
            shifted_nodes.take(northwest_indices, out=row, mode="clip")
        is_wall = neighbors < 0
        if mover.moves is MoveSet.NO_CORNER_CUTTING:
            is_wall[4:] |= is_wall[:4] | np.roll(is_wall[:4], -1, axis=0)
        np.copyto(neighbors, nodes, where=is_wall)
        #: `_targets[node, i]` is the node that `deltas[i]` leads to.
        self._targets: Labels = np.empty(neighbors.shape[::-1], np.int32)
        for index, row in enumerate(neighbors):
            self._targets[:, index] = row
        #: Unused copies of `_targets`. Each concurrent search with obstacles takes its own.
        self._spare_targets: list[Labels] = []
        for step in mover.iterate_forbidden_steps(level):
            (x, y), (next_x, next_y) = step[::-1] if is_reversed else step
            if (node := self.get_node((x, y))) >= 0:
                self._targets[node, deltas.index((next_x - x, next_y - y))] = node

    def get_node(self, cell: Cell) -> int:
        """Return the node of `cell`, or -1 if the body does not fit there or it is outside."""
        x, y = cell
        if self._left <= x < self._right and self._top <= y < self._bottom:
            return self._nodes.item(y * self._row_stride + x + self._origin_index)
        return -1

    def create_parent_lookup(self, parents: Labels) -> Callable[[int, int], Cell | None]:
        """Return a function from (x, y) to the cell of its node's entry in `parents`, or None.

        A game calls that for each monster in each turn, so it inlines `get_node`, and reads
        memoryviews, which are faster than arrays for one item.
        """
        left, top, right, bottom = self._box
        stride, origin_index = self._row_stride, self._origin_index
        nodes, flat_indices, parent_nodes = self._nodes.data, self._flat_indices.data, parents.data

        def get_parent_cell(x: int, y: int) -> Cell | None:
            if left <= x < right and top <= y < bottom:
                # The last of `parents` is negative, and serves for a cell whose node is -1.
                parent = parent_nodes[nodes[y * stride + x + origin_index]]
                if parent >= 0:
                    index = flat_indices[parent]
                    return index % stride + left - 1, index // stride + top - 1
            return None

        return get_parent_cell

    def list_nodes(self, cells: Iterable[Cell]) -> list[int]:
        """Return the nodes of those `cells` that have one."""
        return [node for node in map(self.get_node, cells) if node >= 0]

    def gather_values(self, array: NDArray[Any]) -> NDArray[np.float64]:
        """Return the value of the map-sized `array` at each node."""
        return masks.pad_array(self._box.get_view(array), 1).take(self._flat_indices).astype(float)

    def find_path(self, start: Cell, goal: Cell, obstacles: Obstacles) -> tuple[Cell, ...] | None:
        """Return a cheapest path, or None. `goal` must not be among the `obstacles`."""
        start_node, node = self.get_node(start), self.get_node(goal)
        if start_node < 0 or node < 0:
            return None
        parents, nodes = self.search([start_node], obstacles).parents.data, []
        while node >= 0:
            nodes.append(node)
            node = parents[node]
        if nodes[-1] != start_node:
            return None
        nodes.reverse()
        rows, columns = np.divmod(self._flat_indices[np.array(nodes)], self._row_stride)
        xs, ys = columns + (self._box.left - 1), rows + (self._box.top - 1)
        return tuple(zip(xs.tolist(), ys.tolist()))

    def compute_distances(
        self, sources: Collection[Cell], obstacle_sets: Sequence[Obstacles]
    ) -> NDArray[Any]:
        """Return the minimum cost from `sources` to each cell of the box, or -1 if unreachable.

        It is the minimum over `obstacle_sets`, which must share their `cost`.
        """
        trees = []
        for obstacles in obstacle_sets:
            source_nodes = self.list_nodes(cell for cell in sources if cell not in obstacles.shut)
            trees.append(tree := self.search(source_nodes, obstacles))
            tree.remove_leaves(self.list_nodes(obstacles.blocked))
        cost = obstacle_sets[0].cost
        dtype = np.int32 if cost is None else np.float64 if cost.dtype.kind == "f" else np.int64
        result = np.full(len(self._nodes), -1, dtype)
        result[self._flat_indices] = reduce(SearchTree.merge, trees).distances
        result = result.reshape(-1, self._row_stride)[1:-1, 1:-1].copy()
        if cost is not None:
            result[self._box.get_view(cost) == 0] = -1
        return result

    def search(
        self,
        sources: Sequence[int] | Labels,
        obstacles: Obstacles,
        initial_costs: NDArray[np.float64] | None = None,
    ) -> SearchTree:
        """Return the cheapest paths from the nodes `sources`, which start at `initial_costs`.

        The search reaches an obstacle but does not continue from it. In a reversed graph, that
        gives a way out to a mover that stands on one.
        """
        node_costs = None if obstacles.cost is None else self.gather_values(obstacles.cost)
        if not obstacles.blocked and node_costs is None:
            return self._search_targets(self._targets, sources, None, initial_costs)
        # Copying every edge would take a third of the time, so a copy is restored and reused.
        try:
            targets = self._spare_targets.pop()
        except IndexError:
            targets = self._targets.copy()
        changed_nodes = self._remove_steps(targets, obstacles, node_costs)
        tree = self._search_targets(targets, sources, node_costs, initial_costs)
        targets[changed_nodes] = self._targets[changed_nodes]
        self._spare_targets.append(targets)
        return tree

    def _search_targets(
        self,
        targets: Labels,
        sources: Sequence[int] | Labels,
        node_costs: NDArray[np.float64] | None,
        initial_costs: NDArray[np.float64] | None,
    ) -> SearchTree:
        csgraph = _import_csgraph()
        is_weighted = node_costs is not None or initial_costs is not None
        if len(sources) == 1 and not is_weighted:
            root, matrix = sources[0], self._unweighted_matrix
            if targets is not self._targets:
                # A shallow copy avoids scipy's validation, which takes longer than a small search.
                matrix = copy.copy(matrix)
                matrix.indices = targets.ravel()
        else:
            root, weights = self.node_count, None
            if is_weighted:
                root_weights = np.zeros(len(sources)) if initial_costs is None else initial_costs
                weights = np.append(self._compute_weights(targets, node_costs), root_weights)
            matrix = _build_matrix(targets, sources, weights)
        if is_weighted:
            costs, parents = csgraph.dijkstra(matrix, indices=root, return_predecessors=True)
            return SearchTree(parents, costs=costs)
        order, parents = csgraph.breadth_first_order(matrix, root)
        return SearchTree(parents, order=order)

    @cached_property
    def _unweighted_matrix(self) -> Any:
        return _build_matrix(self._targets, (), None)

    def _compute_weights(
        self, targets: Labels, node_costs: NDArray[np.float64] | None
    ) -> NDArray[np.float64]:
        """Return for each of `targets` the cost of the position that the mover enters."""
        if node_costs is None:
            return np.ones(targets.size)
        return node_costs.repeat(targets.shape[1]) if self._is_reversed else node_costs[targets]

    def _remove_steps(
        self, targets: Labels, obstacles: Obstacles, node_costs: NDArray[np.float64] | None
    ) -> NDArray[np.intp]:
        """Remove from `targets` the steps that leave `obstacles` or cut their corners.

        Return the nodes whose steps changed.
        """
        nodes = np.array(self.list_nodes(obstacles.blocked), np.intp)
        if node_costs is not None:
            nodes = np.append(nodes, np.flatnonzero(node_costs == 0))
        targets[nodes] = nodes[:, None]
        if self._moves is MoveSet.NO_CORNER_CUTTING:
            flat_indices = self._flat_indices[nodes]
            for index, (dx, dy) in enumerate(self._moves.deltas[4:], 4):
                neighbors = self._nodes.take(flat_indices[:, None] - [dx, dy * self._row_stride])
                neighbors = neighbors[neighbors >= 0]
                targets[neighbors, index] = neighbors
                nodes = np.append(nodes, neighbors)
        return nodes


class SearchTree:
    """The result of a breadth-first search, which gives `order`, or of Dijkstra's, with `costs`.

    scipy's arrays end with the extra node that `_build_matrix` adds.
    """

    def __init__(
        self,
        parents: Labels,
        *,
        order: Labels | None = None,
        costs: NDArray[np.float64] | None = None,
    ) -> None:
        self._extra_node = len(parents) - 1
        self._source_count = 1
        if order is None or order[0] == self._extra_node:
            sources = np.flatnonzero(parents == self._extra_node)
            self._source_count, parents[sources] = len(sources), -1
        #: Each node's parent. It is negative at a source, and where the search did not reach.
        self.parents = parents
        self._order, self._costs = order, costs

    @cached_property
    def distances(self) -> NDArray[Any]:
        """Each node's distance from the sources, or -1."""
        if self._costs is not None:
            return np.where(np.isfinite(self._costs), self._costs, -1)[:-1]
        assert self._order is not None
        order = self._order[1:] if self._order[0] == self._extra_node else self._order
        ranks = np.empty(len(self.parents), np.int32)
        ranks[order] = np.arange(len(order), dtype=np.int32)
        parent_ranks = ranks.take(self.parents.take(order), mode="clip").data
        # A layer ends at the first node whose parent is not in an earlier layer.
        layer_ends = [0, end := self._source_count]
        while end < len(order):
            layer_ends.append(end := bisect.bisect_left(parent_ranks, end, end))
        distances = np.full(self._extra_node, -1, np.int32)
        ends = np.array(layer_ends)
        distances[order] = np.arange(len(ends) - 1, dtype=np.int32).repeat(ends[1:] - ends[:-1])
        return distances

    def remove_leaves(self, nodes: list[int]) -> None:
        """Mark `nodes`, which have no children, as not reached."""
        if nodes:
            # `distances` derives from `parents`, so it must be read first.
            self.distances[nodes] = -1
            self.parents[nodes] = -1

    def merge(self, other: SearchTree) -> SearchTree:
        """Take the parent and distance of `other` at each node where it is nearer. Return self."""
        distances = other.distances
        is_nearer = (distances >= 0) & ((self.distances < 0) | (distances < self.distances))
        np.copyto(self.distances, distances, where=is_nearer)
        np.copyto(self.parents[:-1], other.parents[:-1], where=is_nearer)
        return self


def get_map_graph(level: Level, mover: Mover, is_reversed: bool = False) -> CellGraph:
    """Return the graph of the entire map. It is cached on `level`."""
    key = CellGraph, mover, is_reversed
    graph: CellGraph | None = level.query_cache.get(key)
    if graph is None:
        map_box = Box(0, 0, level.width, level.height)
        graph = level.query_cache[key] = CellGraph(level, mover, map_box, is_reversed)
    return graph


@cache
def _import_csgraph() -> Any:
    """Import scipy's searches on first use. The default level does not need them."""
    from scipy.sparse import csgraph

    return csgraph


def _build_matrix(
    targets: Labels, sources: Sequence[int] | Labels, weights: NDArray[np.float64] | None
) -> Any:
    """Return the adjacency matrix of `targets`, and an extra node with edges to `sources`."""
    from scipy.sparse import csr_array

    node_count, degree = targets.shape
    indices = targets.ravel()
    if len(sources):
        indices = np.append(indices, np.asarray(sources, np.int32))
    row_offsets = np.arange(0, (node_count + 2) * degree, degree, dtype=np.int32)
    row_offsets[-1] = len(indices)
    if weights is None:
        # A breadth-first search never reads the weights, so they all share one element.
        weights = np.ndarray(indices.shape, float, _UNIT_WEIGHT, strides=(0,))
    return csr_array((weights, indices, row_offsets), shape=(node_count + 1, node_count + 1))
