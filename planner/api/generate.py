"""`generate`: a level whose rooms come from a layout."""

from collections.abc import Hashable, Iterable, Mapping

from numpy.typing import ArrayLike

from planner.errors import SizeError
from planner.layouts import Layout
from planner.model import Cell, Level
from planner.pipeline.placement import LayoutPlacement
from planner.pipeline.retries import plan_with_layout
from planner.pipeline.size_suggestions import verify_suggestion
from planner.rng import Seed
from planner.rooms.roles import Role
from planner.rooms.templates import Template
from planner.settings import Settings


def generate(
    width: int | None = None,
    height: int | None = None,
    rooms: int | None = None,
    *,
    seed: Seed | None = None,
    room_size: tuple[int, int] | None = None,
    loops: float | None = None,
    road_width: int = 1,
    road_style: str | None = None,
    doors: float | None = None,
    water: float = 0,
    layout: str | Layout = "scatter",
    outline: str | ArrayLike | None = None,
    shapes: str | Iterable[str] | Mapping[str, float] | None = None,
    templates: Iterable[Template] = (),
    roles: Mapping[str, Role] | None = None,
    start: Hashable = None,
    exit: Hashable = None,
    anchor: Cell | None = None,
) -> Level:
    """Plan a level. The time is proportional to the number of rooms.

    Args:
        width: Columns in the map: 80, or those of `outline`.
        height: Rows in the map: 45, or those of `outline`.
        rooms: The exact room count. None chooses one that suits the map.
        seed: An int or a string. None draws a new one, which `level.seed` holds.
        room_size: The minimum and maximum side of a floor, inclusive. None is (4, 9) for most
            layouts. Caves do not take it.
        loops: The fraction of the paired rooms beyond a spanning tree that get a road, where one
            fits: 0 for none, 1 for all. None is 0.5 for most layouts.
        road_width: The width of roads and doors: at most the minimum of `room_size`, and less
            than its maximum.
        road_style: "straight", "winding", "branching" or "maze". None is the layout's default.
        doors: The fraction of doorways with a built door. The others are open. None is the
            layout's default.
        water: The fraction of the rooms' inner floor that is pond.
        layout: "scatter", "bsp", "overlap", "caves", "hybrid", "accretion", "building",
            "screens", a layout object or your own.
        outline: A boolean array or a drawing of the shape that the level is to lie in.
        shapes: Some of "rect", "round", "cross", "l", "pillared" and "cave", or a weight
            for each.
        templates: Rooms drawn by hand.
        roles: What some rooms are for. Each role's name is its rooms' tag.
        start: The name of the room with the stairs up, such as a required template's.
        exit: The name of the room with the stairs down.
        anchor: The cell for the stairs up, in place of `start`.

    Raises:
        PlanError: The request cannot be met. The message says what to change.

    >>> level = generate(40, 20, rooms=5, seed=1)
    >>> len(level.rooms), level.grid.shape
    (5, (20, 40))
    """
    settings = Settings(
        seed=seed,
        layout=layout,
        outline=outline,
        width=width,
        height=height,
        rooms=rooms,
        room_size=room_size,
        shapes=shapes,
        templates=templates,
        roles=roles,
        loops=loops,
        road_width=road_width,
        road_style=road_style,
        doors=doors,
        water=water,
        start=start,
        exit=exit,
        anchor=anchor,
    )
    try:
        return _plan_level(settings)
    except SizeError as error:
        raise verify_suggestion(error, settings, _plan_level) from None


def _plan_level(settings: Settings) -> Level:
    return plan_with_layout(LayoutPlacement.from_settings(settings))
