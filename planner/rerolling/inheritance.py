"""Combine the options of a `reroll` call with those that its level was made with."""

from planner.errors import PlanError
from planner.layouts import Overlap, Screens
from planner.layouts.traits import get_traits
from planner.model import Level
from planner.rerolling.floor_candidates import FloorSampler, has_fixed_floor
from planner.rooms.room_spec import RoomSpec
from planner.settings import Settings
from planner.settings.converters import DEFAULT_LAYOUT, JUNCTION_STYLES


def inherit_settings(level: Level, given: Settings) -> Settings:
    """Return the `given` options, with `level.settings` in place of those that are None."""
    stored = level.settings
    layout = stored.get("layout", DEFAULT_LAYOUT)
    road_style = given.road_style or stored.get("road_style")
    takes_room_size = get_traits(layout).room_size is None
    return Settings(
        seed=given.seed,
        layout=layout,
        room_size=(given.room_size or stored.get("room_size")) if takes_room_size else None,
        shapes=stored.get("shapes") if given.shapes is None else given.shapes,
        road_width=level.road_width,
        # The existing junctions stay, and the roads between them are straight.
        road_style="straight" if road_style in JUNCTION_STYLES else road_style,
        # By default each new door has the kind of the one that it replaces.
        doors=1 if given.doors is None else given.doors,
        water=stored.get("water") if given.water is None else given.water,
    )


def create_floor_sampler(level: Level, settings: Settings, given: Settings) -> FloorSampler:
    """Return the sampler of new floors for the inherited `settings` and the `given` ones."""
    if given.room_size and given.room_size[0] < level.road_width:
        raise PlanError(
            f"room_size={given.room_size} is narrower than the level's roads: start it at "
            f"{level.road_width} or more"
        )
    if isinstance(settings.layout, Screens):
        _validate_screen_options(level, settings, given)
    weights = settings.shape_weights
    # A layout with fixed sizes cannot meet `room_size`, but the shape "cave" can.
    overrides_size = bool(given.room_size and settings.traits.room_size)
    if given.shapes is None and overrides_size:
        weights = {"cave": 1}
    elif given.shapes is None and not any(weights.values()):
        weights = {"rect": 1}  # The level was made from templates alone.
    side_range = given.room_size or settings.room_size or _measure_side_range(level, settings)
    spec = RoomSpec.from_weights(side_range, weights)
    if given.shapes is not None or overrides_size:
        spec.validate_shapes_fit(level.road_width)
    shapes_own_rooms = not settings.traits.takes_shapes or isinstance(settings.layout, Overlap)
    uses_layout = shapes_own_rooms and given.shapes is None and not overrides_size
    return FloorSampler(settings, spec, uses_layout)


def _measure_side_range(level: Level, settings: Settings) -> tuple[int, int]:
    """Return the range of the sides of the rooms of `level` that may change."""
    rooms = [room for room in level.rooms if not has_fixed_floor(room)]
    sides = [side for room in rooms for side in (room.width, room.height)] or settings.side_range
    return max(min(sides), level.road_width), max(*sides, level.road_width)


def _validate_screen_options(level: Level, settings: Settings, given: Settings) -> None:
    stored_size = level.settings.get("room_size", settings.traits.usual_size)
    has_other_shape = any(
        weight and name != "rect" for name, weight in (given.shapes or {}).items()
    )
    if has_other_shape or given.room_size not in (None, stored_size):
        raise PlanError(
            f"{'shapes' if has_other_shape else 'room_size'} conflicts with the level's screens, "
            "which keep their size and their grid: leave it out"
        )
