"""Decide whether a level or a designer's graph can be won, and whether it can be lost.

`mission_graph` defines the solver's input, and `designer_graph` builds it from a networkx graph.
`solver` runs `landmarks` and `search`, then `replay` converts the resulting states to edges.
`progress` derives the mission that remains in the middle of a game, and `reachability` uses the
same search to find the nodes that any play enters.
"""
