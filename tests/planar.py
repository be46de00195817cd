"""Random connected planar graphs."""

import random

import networkx as nx


def generate_triangulation(node_count, seed):
    """Return a maximal planar graph, built by inserting nodes into faces and flipping edges."""
    rng = random.Random(seed)
    # Maps each clockwise half-edge of a triangle to its third node.
    third_nodes = {}

    def add_triangle(a, b, c):
        third_nodes.update({(a, b): c, (b, c): a, (c, a): b})

    add_triangle(0, 1, 2)
    add_triangle(2, 1, 0)
    for new_node in range(3, node_count):
        a, b = rng.choice(list(third_nodes))
        c = third_nodes[a, b]
        for edge in ((a, b), (b, c), (c, a)):
            add_triangle(*edge, new_node)
    for a, b in rng.sample(list(third_nodes), node_count):
        if (
            (a, b) in third_nodes
            and (c := third_nodes[a, b]) != (d := third_nodes[b, a])
            and (c, d) not in third_nodes
        ):
            del third_nodes[a, b], third_nodes[b, a]
            add_triangle(a, d, c)
            add_triangle(b, c, d)
    return nx.Graph(list(third_nodes))


def generate_planar_graph(node_count, density, seed):
    """Return a spanning tree of a triangulation, plus the fraction `density` of its other edges."""
    if node_count < 3:
        return nx.path_graph(node_count)
    rng = random.Random(seed)
    triangulation = generate_triangulation(node_count, seed)
    nx.set_edge_attributes(
        triangulation, {edge: rng.random() for edge in triangulation.edges}, "weight"
    )
    graph = nx.Graph(nx.minimum_spanning_tree(triangulation).edges)
    graph.add_edges_from(edge for edge in triangulation.edges if rng.random() < density)
    return graph
