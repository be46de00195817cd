"""Hypothesis strategies for levels, and for the rooms and cells of a level."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
from hypothesis import assume, note, reject
from hypothesis import strategies as st
from hypothesis.strategies import DrawFn, SearchStrategy

from planner.api.connect import connect
from planner.api.from_graph import from_graph
from planner.api.generate import generate
from planner.errors import PlanError
from planner.layouts import LAYOUTS, Caves, Request
from planner.layouts.slots import compute_room_capacity
from planner.layouts.traits import get_traits
from planner.model import Cell, Level, Room
from planner.passes import Rule
from planner.passes.counts import Count
from planner.passes.features import list_passes, pop_feature_counts
from planner.passes.rules import validate_spawn_rules
from planner.rooms.shapes import SHAPES, get_min_shape_side
from planner.settings import Settings
from planner.settings.converters import (
    JUNCTION_STYLES,
    ROAD_STYLES,
    convert_layout,
    convert_roles,
    convert_templates,
)
from planner.settings.role_checks import compute_min_room_count
from planner.testing.input_strategies import TEMPLATES, placed_rooms, planar_graphs
from planner.testing.recorded_calls import RecordedLevel, record_call
from planner.validation import (
    format_value,
    validate_cell,
    validate_instance,
    validate_integer,
    validate_side_range,
)

# `generate` is repeated to increase its sampling weight.
_LEVEL_FACTORIES: list[Callable[..., Level]] = [generate] * 4 + [connect, from_graph]
_MAX_ROOM_COUNT = 24
_SEEDS = st.integers(0, 2**32)


def levels(
    *,
    locks: Count | SearchStrategy[Count] = 0,
    vaults: Count | SearchStrategy[Count] = 0,
    shortcuts: Count | SearchStrategy[Count] = 0,
    drops: Count | SearchStrategy[Count] = 0,
    secrets: Count | SearchStrategy[Count] = 0,
    spawns: Mapping[str, int | Rule] | SearchStrategy[Mapping[str, int | Rule]] | None = None,
    **arguments: Any,
) -> SearchStrategy[Level]:
    """Return a strategy for levels. A failing level shrinks, and is reported with its call.

    Each argument is a value or a strategy. Omitted arguments are drawn to be compatible with the
    others. If no argument of `generate` is passed, some levels come from `connect` and
    `from_graph`.

    Args:
        locks: The count passed to `add_locks`.
        vaults: The count passed to `add_vaults`.
        shortcuts: The count passed to `add_shortcuts`.
        drops: The count passed to `add_drops`.
        secrets: The count passed to `add_secrets`.
        spawns: The rules passed to `populate`.
        arguments: Keyword arguments of `generate`.
    """
    for name in arguments.keys() - inspect.signature(generate).parameters.keys():
        raise PlanError(
            f"levels has no argument {format_value(name)}; it accepts the arguments of generate, "
            "and locks, vaults, shortcuts, drops, secrets and spawns"
        )
    if not isinstance(layout := arguments.get("layout", "scatter"), SearchStrategy):
        convert_layout(layout)
    # Every example reads the arguments again, which would exhaust an iterator.
    arguments = {
        name: tuple(value) if isinstance(value, Iterator) else value
        for name, value in arguments.items()
    }
    twists = {"vaults": vaults, "shortcuts": shortcuts, "drops": drops, "secrets": secrets}
    return _levels(arguments | twists | {"locks": locks, "spawns": spawns})


def rooms(level: Level) -> SearchStrategy[Room]:
    """Return a strategy for the rooms of `level`."""
    return st.sampled_from(validate_instance("level", level, Level).rooms)


def cells(level: Level | Room) -> SearchStrategy[Cell]:
    """Return a strategy for the walkable cells of `level`, or for its cells if it is a `Room`."""
    if isinstance(level, Room):
        return st.sampled_from(tuple(level.cells))
    flat_indices = np.flatnonzero(validate_instance("level", level, Level).walkable)
    width = level.width
    return st.integers(0, len(flat_indices) - 1).map(
        lambda index: divmod(int(flat_indices[index]), width)[::-1]
    )


@st.composite
def _levels(draw: DrawFn, user_arguments: dict[str, Any]) -> Level:
    """Draw a level for `user_arguments`, each of which is a value or a strategy."""
    arguments = {
        name: draw(value) if isinstance(value, SearchStrategy) else value
        for name, value in user_arguments.items()
    }
    if not isinstance(outline := arguments.get("outline"), str | None):
        size_options = {name: arguments.get(name) for name in ("width", "height")}
        settings = Settings(seed=0, outline=outline, **size_options)
        arguments["width"], arguments["height"] = settings.map_size
    feature_counts = pop_feature_counts(arguments)
    spawns = arguments.pop("spawns")
    min_counts = {name: count.minimum for name, count in feature_counts.items()}
    min_room_count = _estimate_min_room_count(arguments, min_counts, spawns)
    if min_counts["shortcuts"] or min_counts["drops"]:  # Each one requires a loop.
        arguments.setdefault("loops", draw(st.sampled_from([1, 0.5])))
    # Without arguments of `generate`, any factory satisfies the request.
    factory = generate if arguments else draw(st.sampled_from(_LEVEL_FACTORIES))
    if factory is generate:
        recorded = _generate_with_fallback(draw, arguments, min_room_count, user_arguments)
    else:
        inputs = (
            placed_rooms(min_room_count) if factory is connect else planar_graphs(min_room_count)
        )
        recorded = record_call(factory, draw(inputs), seed=draw(_SEEDS))
        assume(not recorded.level.pruned)
    try:
        for apply_pass, argument in list_passes(feature_counts, spawns=spawns):
            recorded = recorded.apply_pass(apply_pass, argument)
    except PlanError:
        reject()  # Capacity depends on the drawn level, for example on its number of dead ends.
    note(f"level = {recorded.code}")
    return recorded.level


def _estimate_min_room_count(
    arguments: dict[str, Any],
    feature_counts: Mapping[str, int],
    spawns: Mapping[str, int | Rule] | None,
) -> int:
    """Estimate the number of rooms needed for `arguments`, `feature_counts` and `spawns`."""
    lock_count = feature_counts["locks"]
    twist_count = sum(feature_counts.values()) - lock_count
    spawn_rules = validate_spawn_rules({} if spawns is None else spawns)
    spawn_count = sum(int(rule.count) for rule in spawn_rules.values())
    fixed_room_count = sum(
        template.required for template in convert_templates(arguments.get("templates"))
    )
    fixed_room_count += bool(arguments.get("anchor"))
    room_count = max(
        lock_count + 1,  # Each key needs a room before the exit.
        -(-spawn_count // 8) + 1,  # The start room gets no spawns.
        fixed_room_count + (fixed_room_count > 1),  # One more room joins single-door templates.
    )
    if roles := convert_roles(arguments.get("roles")):
        room_count += compute_min_room_count(roles, fixed_room_count) + 1
    if twist_count:
        room_count += 6 + 3 * twist_count
    return room_count


def _generate_with_fallback(
    draw: DrawFn, arguments: dict[str, Any], min_room_count: int, user_arguments: dict[str, Any]
) -> RecordedLevel:
    """Call `generate` with the missing `arguments` drawn. If it fails, retry on a large map."""
    # Drawn values may conflict with the user's. The request itself is infeasible only if the
    # fallback fails too and `user_arguments` contains no strategy.
    try:
        return record_call(generate, **_draw_missing_arguments(draw, arguments, min_room_count))
    except PlanError:
        try:
            return record_call(
                generate, **_draw_fallback_arguments(draw, arguments, min_room_count)
            )
        except PlanError:
            assume(not any(isinstance(value, SearchStrategy) for value in user_arguments.values()))
            raise


def _draw_missing_arguments(
    draw: DrawFn, arguments: dict[str, Any], min_room_count: int
) -> dict[str, Any]:
    """Return `arguments` with the missing ones drawn. Each shrinks towards its simplest value."""
    completed_arguments = dict(arguments)

    def get_or_draw(name: str, strategy: SearchStrategy[Any]) -> Any:
        if name not in completed_arguments:
            completed_arguments[name] = draw(strategy)
        return completed_arguments[name]

    # Only some layouts respect `room_size` or accept shapes, templates and roles.
    allows_any_layout = not arguments.keys() & {"room_size", "shapes", "templates", "roles"}
    layouts: list[Any] = [*LAYOUTS] if allows_any_layout else ["scatter", "bsp"]
    if (road_style := arguments.get("road_style")) not in (None, "straight"):
        layouts = [name for name in layouts if get_traits(LAYOUTS[name]).takes_styles]
    if allows_any_layout and "rooms" not in arguments and min_room_count == 1:
        layouts.append(Caves(natural=True))
    traits = get_traits(convert_layout(get_or_draw("layout", st.sampled_from(layouts))))

    # A road must fit the side of a room.
    min_side, max_side = validate_side_range("room_size", arguments.get("room_size", (3, 4)))
    valid_widths = [width for width in (1, 1, 1, 2, 3) if width <= min_side and width < max_side]
    road_widths = (
        st.just(1) if road_style in JUNCTION_STYLES else st.sampled_from(valid_widths or [1])
    )
    road_width = validate_integer("road_width", get_or_draw("road_width", road_widths), 1)
    min_sides = st.integers(road_width + 2, road_width + 5)
    room_sizes = st.builds(_build_side_range, min_sides, st.integers(0, 6))
    if traits.room_size:
        min_side, max_side = traits.room_size(road_width)
    else:
        min_side, max_side = validate_side_range("room_size", get_or_draw("room_size", room_sizes))

    side = max(min_side, road_width + 1)
    slot_size = side + road_width + 2
    if traits.count == "own":
        room_count = None
    elif "width" in arguments and "height" in arguments:
        width = validate_integer("width", arguments["width"], 3)
        height = validate_integer("height", arguments["height"], 3)
        capacity = compute_room_capacity(Request(width, height, 2, (side, side), road_width))
        max_room_count = max(min_room_count, min(capacity, _MAX_ROOM_COUNT * 4))
        room_count = get_or_draw("rooms", st.integers(min_room_count, max_room_count))
    else:
        max_room_count = max(min_room_count, _MAX_ROOM_COUNT)
        room_count = get_or_draw("rooms", st.integers(min_room_count, max_room_count))
    room_count = min_room_count if room_count is None else validate_integer("rooms", room_count, 1)

    # Draw one map dimension, then make the other large enough for `room_count` slots.
    first_axis, second_axis = ("height", "width") if "height" in arguments else ("width", "height")
    first_lengths = st.integers(side + 2, slot_size * (int(room_count**0.5) * 2 + 3))
    first_length = validate_integer(first_axis, get_or_draw(first_axis, first_lengths), 3)
    slots_per_row = max((first_length + road_width) // slot_size, 1)
    min_second_length = slot_size * -(-room_count // slots_per_row) - road_width
    get_or_draw(second_axis, st.integers(min_second_length, min_second_length + 40))

    get_or_draw("loops", st.sampled_from([0.5, 0, 1]) | st.floats(0, 1))
    # Junctions are rooms too, so they would change a room count that the user has set.
    allows_junctions = road_width == 1 and not arguments.keys() & {"rooms", "roles"}
    road_styles = [
        style
        for style in ROAD_STYLES
        if traits.takes_styles and (allows_junctions or style not in JUNCTION_STYLES)
    ]
    get_or_draw("road_style", st.sampled_from([None, None, None, *road_styles]))
    get_or_draw("doors", st.sampled_from([None, None, 0, 0.5, 1]))
    get_or_draw("water", st.sampled_from([0, 0, 0.3, 1]))
    if traits.takes_shapes and allows_any_layout:
        shapes = [shape for shape in SHAPES if get_min_shape_side(shape, road_width) <= max_side]
        get_or_draw(
            "shapes", st.none() | st.lists(st.sampled_from(shapes), min_size=1, unique=True)
        )
    if traits.takes_templates == "all" and allows_any_layout and road_width == 1:
        template_lists = st.lists(st.sampled_from(TEMPLATES), max_size=2, unique=True)
        get_or_draw("templates", template_lists.map(tuple))
    get_or_draw("seed", _SEEDS)
    return completed_arguments


def _build_side_range(min_side: int, span: int) -> tuple[int, int]:
    return min_side, min_side + span


def _draw_fallback_arguments(
    draw: DrawFn, arguments: dict[str, Any], min_room_count: int
) -> dict[str, Any]:
    """Return `arguments` with defaults for the seed, the room count and a large square map."""
    room_count = validate_integer("rooms", arguments.get("rooms") or min_room_count, 1)
    anchor = validate_cell("anchor", arguments.get("anchor") or (0, 0))
    map_side = max(40 + 24 * int(room_count**0.5), max(anchor) + 2)
    template_rooms = [
        template.variants[0] for template in convert_templates(arguments.get("templates"))
    ]
    map_side += sum(max(room.width, room.height) for room in template_rooms)
    for role in convert_roles(arguments.get("roles")).values():
        role_rooms = (template.variants[0] for template in role.templates)
        map_side += max(
            [*(role.size or (0,)), *(max(room.width, room.height) for room in role_rooms)]
        )
    defaults = {"width": map_side, "height": map_side, "seed": draw(_SEEDS)}
    if get_traits(convert_layout(arguments.get("layout", "scatter"))).count == "exact":
        defaults["rooms"] = room_count
    return defaults | arguments
