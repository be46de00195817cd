"""Find the branch nodes of a Kuratowski subgraph, to explain why a graph is not planar."""

import bisect
import itertools

import networkx as nx

from planner.graph_layout.embedding import IndexGraph

# The total edge count of all planarity tests. This many take well under a second.
_EDGE_BUDGET = 40_000


def find_kuratowski_nodes(graph: IndexGraph) -> list[int]:
    """Return the five or six branch nodes of a K5 or K3,3 subdivision in the non-planar `graph`.

    networkx's own counterexample tests planarity once per edge, which takes minutes on a large
    graph. This function removes edges in batches, as in delta debugging, and simplifies the graph
    after each removal. If that exceeds `_EDGE_BUDGET`, it returns only the two endpoints of a path
    that forces a crossing.
    """
    # No planar graph has this many edges.
    subgraph = _simplify_graph(nx.Graph(itertools.islice(graph.edges, 3 * len(graph))))
    batch_count, remaining_budget = 2, _EDGE_BUDGET
    while True:
        edges = list(nx.edge_bfs(subgraph))
        batch_size = -(-len(edges) // batch_count)
        for start in range(0, len(edges), batch_size):
            if remaining_budget < 0:
                return _find_first_nonplanar_edge(edges)
            candidate = _simplify_graph(nx.Graph(edges[:start] + edges[start + batch_size :]))
            remaining_budget -= len(edges)
            if not nx.is_planar(candidate):
                subgraph, batch_count = candidate, max(batch_count - 1, 2)
                break
        else:
            if batch_size == 1:
                return sorted(subgraph)
            batch_count *= 2


def _find_first_nonplanar_edge(edges: list[tuple[int, int]]) -> list[int]:
    """Return the sorted endpoints of the last edge in the shortest non-planar prefix of `edges`."""

    def is_nonplanar_prefix(last_index: int) -> bool:
        return not nx.is_planar(nx.Graph(edges[: last_index + 1]))

    return sorted(edges[bisect.bisect_left(range(len(edges)), True, key=is_nonplanar_prefix)])


def _simplify_graph(graph: IndexGraph) -> IndexGraph:
    """Remove the leaves of `graph` and smooth its nodes of degree 2, in place. Return `graph`."""
    stack = list(graph)
    while stack:
        node = stack.pop()
        if node in graph and len(neighbors := list(graph[node])) <= 2:
            graph.remove_node(node)
            graph.add_edges_from(itertools.combinations(neighbors, 2))
            stack += neighbors
    return graph
