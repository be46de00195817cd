"""Pipeline stages 2 and 3: pair rooms and build roads. `road_builder.py` lists the phases."""
