"""Change some tiles of a level, and preserve every object that the changes do not affect.

1. `scope` releases the roads adjacent to the changed cells, and the cells that earlier edits
   assigned. Room floors and doors keep their cells.
2. `assignment` assigns the released cells to rooms, until `clusters` finds that each remaining
   passage is part of one road.
3. `rebuilding` creates the objects, and carries over ids, locks and properties.
"""
