"""Stage 1: room placement. A layout is a callable `layout(request, rng) -> Iterable[Room]`."""

from planner.layouts.accretion import Accretion
from planner.layouts.bsp import BSP
from planner.layouts.building import Building
from planner.layouts.caves import Caves
from planner.layouts.hybrid import Hybrid
from planner.layouts.overlap import Overlap
from planner.layouts.request import Layout, Request
from planner.layouts.scatter import Scatter
from planner.layouts.screens import Screens
from planner.layouts.traits import Traits

#: The built-in layouts, with their default settings, by name.
LAYOUTS: dict[str, Layout] = {
    "scatter": Scatter(),
    "bsp": BSP(),
    "overlap": Overlap(),
    "caves": Caves(),
    "hybrid": Hybrid(),
    "accretion": Accretion(),
    "building": Building(),
    "screens": Screens(),
}

__all__ = [
    "BSP",
    "LAYOUTS",
    "Accretion",
    "Building",
    "Caves",
    "Hybrid",
    "Layout",
    "Overlap",
    "Request",
    "Scatter",
    "Screens",
    "Traits",
]
