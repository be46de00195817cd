"""The end of stage 3: road styles.

Each style starts from straight roads that already connect the rooms, and changes only the roads
that it can, so no style disconnects a room. `branching` and `maze` add junctions to the graph, so
they run before role constraints are enforced. `open_doors` and `winding` preserve the graph, and
run last.
"""
