"""Convert a room graph to positioned rooms and roads. `strategy` selects one of two methods.

`incremental` places rooms next to each other, in the order given by `chains`. It is a bounded
backtracking search, which produces compact levels but may fail.

`orthogonal` draws every planar graph. It is the topology-shape-metrics method of Batini, Nardelli
and Tamassia:

- Topology: `embedding` computes a planar embedding, the order of the roads around each room.
- Shape: `orthogonalisation` assigns walls to the ends of each road, and minimises the bends.
- Metrics: `refinement` and `initial_drawing` assign valid coordinates, and `compaction` shortens
  the roads.
"""
