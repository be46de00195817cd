"""Plan game levels whose room graph matches their tiles exactly."""

from planner.api.connect import connect
from planner.api.edit import edit
from planner.api.from_graph import from_graph
from planner.api.from_tiles import from_tiles
from planner.api.generate import generate
from planner.api.reroll import reroll
from planner.checks import Fault, check
from planner.errors import PlanError
from planner.io import load, render_notebook_png, save
from planner.io.graphs import read_graph
from planner.io.tiled.tileset import Tileset
from planner.layouts import (
    BSP,
    Accretion,
    Building,
    Caves,
    Hybrid,
    Layout,
    Overlap,
    Request,
    Scatter,
    Screens,
    Traits,
)
from planner.model import (
    Cell,
    Direction,
    Door,
    DoorKind,
    Dungeon,
    Key,
    Level,
    Lock,
    Road,
    Room,
    Spawn,
    Terrain,
    Tile,
    replace,
    set_properties,
)
from planner.passes import (
    Rule,
    add_drops,
    add_lakes,
    add_locks,
    add_secrets,
    add_shortcuts,
    add_vaults,
    generate_floors,
    lock,
    populate,
)
from planner.queries import (
    Answer,
    FlowField,
    chokepoints,
    compute_flow_field,
    compute_room_distances,
    compute_stages,
    dead_ends,
    depths,
    distances,
    find_next_door,
    find_required_keys,
    main_path,
    path,
    reachable,
    route,
    solve,
    stairs_distance,
)
from planner.rooms.roles import Role
from planner.rooms.templates import Template

__all__ = [
    "BSP",
    "Accretion",
    "Answer",
    "Building",
    "Caves",
    "Cell",
    "Direction",
    "Door",
    "DoorKind",
    "Dungeon",
    "Fault",
    "FlowField",
    "Hybrid",
    "Key",
    "Layout",
    "Level",
    "Lock",
    "Overlap",
    "PlanError",
    "Request",
    "Road",
    "Role",
    "Room",
    "Rule",
    "Scatter",
    "Screens",
    "Spawn",
    "Template",
    "Terrain",
    "Tile",
    "Tileset",
    "Traits",
    "add_drops",
    "add_lakes",
    "add_locks",
    "add_secrets",
    "add_shortcuts",
    "add_vaults",
    "check",
    "chokepoints",
    "compute_flow_field",
    "compute_room_distances",
    "compute_stages",
    "connect",
    "dead_ends",
    "depths",
    "distances",
    "edit",
    "find_next_door",
    "find_required_keys",
    "from_graph",
    "from_tiles",
    "generate",
    "generate_floors",
    "load",
    "lock",
    "main_path",
    "path",
    "populate",
    "reachable",
    "read_graph",
    "replace",
    "reroll",
    "route",
    "save",
    "set_properties",
    "solve",
    "stairs_distance",
]

# Jupyter calls this method. It is attached here so that `planner.model` need not import `io`.
Level._repr_png_ = Dungeon._repr_png_ = render_notebook_png  # type: ignore[attr-defined]
del render_notebook_png
