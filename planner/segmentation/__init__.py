"""Segment a grid of tiles into rooms, doors and roads.

1. `chambers` finds the *chambers*: open floor, as opposed to corridors. It ignores `pillars` and
   splits the floor at `bottlenecks`.
2. `partition` adds floor until each remaining passage joins exactly two rooms. It takes
   `wide_junctions`, and inserts `corridor_rooms` where chambers would otherwise merge.
3. `objects` creates the rooms, and a road for each passage. `door_terrain` preserves other doors.

Only step 1 is heuristic: steps 2 and 3 produce a graph that matches the tiles for any floor. Every
array here has a one-cell border of wall, so neighbor lookups need no bounds checks.
"""
