"""The primal-dual method for minimum-cost flow. Only the node potentials are returned.

Each phase updates the potentials with Dijkstra's algorithm, and then sends a maximum flow along the
arcs that have become tight. scipy provides both. Its linear programming solver gives the same
results, but takes quadratic time on a large graph.
"""

import numpy as np
from numpy.typing import NDArray

from planner.geometry.masks import IntArray, Mask

# Small problems converge in fewer phases. A large one is near its optimum by then, and the limit
# keeps the time linear in its size. The potentials are feasible after every phase.
_MAX_PHASES = 16
_UNCONSTRAINED_DIFFERENCE = -(2**40)
_INFINITE_CAPACITY = 2**30


def compute_optimal_potentials(
    low: IntArray,
    high: IntArray,
    min_differences: IntArray,
    costs: IntArray,
    initial_values: IntArray,
    minimise_first: bool,
) -> IntArray:
    """Return x >= 0 that minimises `costs @ x` subject to `x[high] - x[low] >= min_differences`.

    The search starts from `initial_values`, lowered as far as possible if `minimise_first`.
    """
    potentials = initial_values - initial_values.min()
    while len(violated := np.flatnonzero(potentials[high] - potentials[low] < min_differences)):
        lower_bounds = potentials[low[violated]] + min_differences[violated]
        np.maximum.at(potentials, high[violated], lower_bounds)
    network = _FlowNetwork(low, high, min_differences, len(costs))
    if minimise_first:
        potentials = network.minimise_potentials(potentials)
    excess = -costs
    for phase in range(_MAX_PHASES):
        if not excess.any():
            break
        # Searching from the sources and from the sinks alternately about halves the phase count.
        sources, sinks = excess > 0, excess < 0
        if phase % 2:
            distances = network.compute_distances(potentials, sinks, sources, backward=True)
            potentials = potentials + distances
        else:
            potentials = potentials - network.compute_distances(potentials, sources, sinks)
        excess = excess - network.augment_flow(potentials, excess)
    return network.minimise_potentials(potentials - potentials.min())


class _FlowNetwork:
    """A residual network with an arc and a reverse arc for each constraint, sorted by tail."""

    def __init__(
        self, low: IntArray, high: IntArray, min_differences: IntArray, node_count: int
    ) -> None:
        arc_keys = np.unique(np.concatenate([low * node_count + high, high * node_count + low]))
        self._node_count = node_count
        self._tails, self._heads = np.divmod(arc_keys, node_count)
        self._row_starts = self._tails.searchsorted(np.arange(node_count + 1))
        self._reverse_arcs = arc_keys.searchsorted(self._heads * node_count + self._tails)
        self._min_differences = np.full(len(arc_keys), _UNCONSTRAINED_DIFFERENCE)
        self._min_differences[arc_keys.searchsorted(low * node_count + high)] = min_differences
        self._flow = np.zeros(len(arc_keys), np.int64)

    def compute_distances(
        self, potentials: IntArray, starts: Mask, goals: Mask, backward: bool = False
    ) -> IntArray:
        """Return each node's distance from `starts`, capped at that of the farthest of `goals`."""
        from scipy.sparse import csr_array
        from scipy.sparse.csgraph import dijkstra

        lengths = self._compute_reduced_costs(potentials)
        arcs = lengths[self._reverse_arcs] if backward else lengths, self._heads, self._row_starts
        graph = csr_array(arcs, shape=(self._node_count, self._node_count))
        distances = dijkstra(graph, indices=np.flatnonzero(starts), min_only=True)
        capped: IntArray = np.minimum(distances, distances[goals].max()).astype(np.int64)
        return capped

    def minimise_potentials(self, potentials: IntArray) -> IntArray:
        """Return the lowest feasible non-negative potentials that keep the arcs with flow tight."""
        from scipy.sparse import csr_array
        from scipy.sparse.csgraph import dijkstra

        # Search from an extra node whose potential is 0.
        node_count = self._node_count
        lengths = np.concatenate([self._compute_reduced_costs(potentials), potentials])
        arcs = lengths, np.r_[self._heads, :node_count], np.append(self._row_starts, len(lengths))
        graph = csr_array(arcs, shape=(node_count + 1, node_count + 1))
        slack: IntArray = dijkstra(graph, indices=node_count)[:node_count].astype(np.int64)
        return potentials - slack

    def augment_flow(self, potentials: IntArray, excess: IntArray) -> IntArray:
        """Send a maximum flow of `excess` along the tight arcs. Return each node's net outflow."""
        from scipy.sparse import csr_array
        from scipy.sparse.csgraph import maximum_flow

        node_count, tails, heads = self._node_count, self._tails, self._heads
        super_source, super_sink = node_count, node_count + 1
        is_tight = potentials[heads] - potentials[tails] == self._min_differences
        capacities = np.where(is_tight, _INFINITE_CAPACITY, np.maximum(-self._flow, 0))
        usable_arcs, terminals = np.flatnonzero(capacities), np.flatnonzero(excess)
        is_source = excess[terminals] > 0
        rows = np.concatenate([tails[usable_arcs], np.where(is_source, super_source, terminals)])
        columns = np.concatenate([heads[usable_arcs], np.where(is_source, terminals, super_sink)])
        amounts = np.concatenate([capacities[usable_arcs], abs(excess[terminals])])
        arcs = amounts.astype(np.int32), (rows.astype(np.int32), columns.astype(np.int32))
        graph = csr_array(arcs, shape=(node_count + 2, node_count + 2))
        flow = maximum_flow(graph, super_source, super_sink).flow[tails, heads]
        self._flow += flow
        return np.bincount(tails, flow, node_count).astype(np.int64)

    def _compute_reduced_costs(self, potentials: IntArray) -> NDArray[np.float64]:
        """Return the slack of each arc, or 0 for an arc that cancels existing flow."""
        slack = potentials[self._heads] - potentials[self._tails] - self._min_differences
        reduced_costs: NDArray[np.float64] = np.where(self._flow < 0, 0.0, slack)
        return reduced_costs
