"""Soak test: validate many random levels. Run `python -m tests.soak`; pytest does not."""

import faulthandler
import random
import re
import sys
import traceback
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

import click
import networkx as nx

import planner
from planner import Caves, PlanError, Role, Room, Rule, Template, Tile
from planner.checks import find_essential_faults
from planner.io.json.reader import from_json
from planner.io.json.writer import to_json
from planner.passes.features import FEATURE_PASSES
from planner.rooms.shapes import get_min_shape_side
from tests.api.test_roles import assert_roles_satisfied
from tests.edit_contract import assert_doors_kept
from tests.planar import generate_planar_graph

LAYOUTS = (
    *("scatter", "bsp", "overlap", "accretion", "building", "screens", "hybrid", "caves"),
    *(Caves(natural=True), Caves(wall=0.55)),
)
ROAD_STYLES = (None, None, "straight", "winding", "branching", "maze")
OUTLINES = ("#..#\n....\n....\n#..#", ".##\n.##\n...", "...\n.#.\n...")
SHAPES = ("rect", "round", "cross", "l", "pillared", "cave")
SHOP = Template("#+++#\n#.A.+\n#...+\n#...+\n#####", "shop", required=True, rotate=True)
HALL = Template("......\n......\n......\n...\n...B\n....", "hall", rotate=True, mirror=True)
ROLES = {
    "boss": Role(at="exit", size=(7, 5), doors=1),
    "camp": Role(at="start", doors=2),
    "den": Role(2, doors=1),
    "hall": Role(depth=(1, 3), templates=[HALL]),
    "well": Role(depth=(2, 4), doors=2),
}
EDIT_TILES = (Tile.WALL, Tile.WALL, Tile.FLOOR, Tile.FLOOR, Tile.DOOR, Tile.ROAD, Tile.WATER)
#: Number of additional seeds for each `generate` request.
EXTRA_SEED_COUNT = 30
#: Number of levels per case that also get features, lakes, spawns and edits.
POSTPROCESSED_LEVEL_COUNT = 2
BATCH_SIZE = 50
CASE_TIMEOUT_SECONDS = 30


def _sample_generate_request(rng):
    """Return random keyword arguments for `generate`, often with `rooms` at or above capacity."""
    road_width = rng.choice([1, 1, 1, 1, 2, 3, 4])
    min_side = road_width + rng.choice([0, 1, 2, 3, 3])
    request = {
        "width": rng.randint(5, 100),
        "height": rng.randint(5, 60),
        "road_width": road_width,
        "room_size": (min_side, min_side + rng.choice([0, 1, 2, 5, 5])),
        "layout": rng.choice(LAYOUTS),
        "loops": rng.choice([0, 0.5, 1, rng.random()]),
        "water": rng.choice([0, 0, 0, 1, rng.random()]),
    }
    if request["layout"] in LAYOUTS[-3:]:  # Caves refuse it.
        del request["room_size"]
    if request["layout"] not in ("building", "screens"):
        request["road_style"] = rng.choice(ROAD_STYLES if road_width == 1 else ROAD_STYLES[:4])
    request["doors"] = rng.choice([None, None, 0, 1, rng.random()])
    if rng.random() < 0.15:
        request["outline"] = rng.choice(OUTLINES)
    if request["layout"] in LAYOUTS[:5] and rng.random() < 0.3:
        request["shapes"] = rng.sample(SHAPES, 3)
    if request["layout"] != "screens" and rng.random() < 0.15:
        request["templates"] = [SHOP, HALL] if request["layout"] in LAYOUTS[:5] else [SHOP]
    if rng.random() < 0.15:
        role_names = rng.sample(list(ROLES), rng.randint(1, 3))
        request["roles"] = {name: ROLES[name] for name in role_names}
    if request["layout"] != Caves(natural=True):
        capacity = _probe_capacity(planner.generate, rooms=10_000, **request)
        request["rooms"] = (
            rng.choice([None, capacity, capacity + 1, rng.randint(1, max(capacity, 1))]) or None
        )
    return request


def _probe_capacity(function, *arguments, **options):
    """Call `function` with an excessive count, and return the maximum in its error, or 0."""
    try:
        function(*arguments, **options)
    except PlanError as error:
        match = re.search(r"at most (\d+) ", str(error))
        return int(match[1]) if match else 0
    raise AssertionError("expected PlanError for an excessive count")


def _assert_suggestion_works(message, seed, request):
    """Assert that the values suggested in `message` give a valid level, for the top floor only."""
    suggestion = re.search(r"[:;] use (?:a larger map, such as )?((?:\w+=\d+(?: and )?)+)", message)
    if suggestion and not message.startswith("floor"):
        overrides = {name: int(value) for name, value in re.findall(r"(\w+)=(\d+)", suggestion[1])}
        assert planner.check(planner.generate(seed=seed, **request | overrides)) == ()


def _run_generate_case(rng, seed):
    """Return the levels of a random `generate_floors` request, or [] if it is validly rejected."""
    request, floor_count = _sample_generate_request(rng), rng.choice([1, 1, 1, 3])
    try:
        dungeon = planner.generate_floors(floor_count, seed=seed, **request)
    except PlanError as error:
        _assert_suggestion_works(str(error), seed, request)
        # On a lower floor, the anchor's room takes space in an outline, and may be the only room,
        # with a single cell.
        is_anchor_failure = floor_count > 1 and (
            "outline" in request or "both stairs" in str(error)
        )
        if is_anchor_failure or _is_seed_dependent(request, error):
            return []
        # Otherwise the request must be infeasible, so other seeds must fail too.
        for other_seed in range(3):
            try:
                planner.generate(seed=other_seed, **request)
            except PlanError:
                continue
            raise
        return []
    for level in dungeon.floors:
        room_count = len(level.rooms) - len(level.tagged("corridor"))
        assert room_count == (request.get("rooms") or room_count)
        assert "templates" not in request or level.room("shop").marked("A")
        assert_roles_satisfied(level, request.get("roles", {}))
    return [*dungeon.floors, *_generate_extra_levels(request, seed)]


def _generate_extra_levels(request, seed):
    """Yield levels for more seeds, because probing a request's capacity costs more than a level."""
    try:
        for extra_seed in (f"{seed}/{index}" for index in range(EXTRA_SEED_COUNT)):
            yield planner.generate(seed=extra_seed, **request)
    except PlanError as error:
        _assert_suggestion_works(str(error), extra_seed, request)
        if not _is_seed_dependent(request, error):
            raise


def _is_seed_dependent(request, error):
    """Return whether docs/limits.md allows `error` to occur for only some seeds of `request`."""
    is_outline_full = "outline" in request and re.search(r"be joined.*; use rooms=", str(error))
    return request.keys() & {"templates", "roles"} or (is_outline_full and request["rooms"])


def _run_connect_case(rng, seed):
    """Return a list of one level: `connect` applied to randomly placed rooms."""
    rooms, blocked_cells, margin_offsets = [], set(), rng.choice([range(-1, 2), range(-2, 3)])
    max_coordinate, road_width = rng.randint(8, 50), rng.choice([1, 1, 2])
    for _ in range(rng.randint(1, 60)):
        x, y = rng.randint(1, max_coordinate), rng.randint(1, max_coordinate)
        width, height = rng.randint(2, 8), rng.randint(2, 8)
        cells = set(Room.rect(x, y, width, height).cells)
        if rng.random() < 0.3:
            cells |= set(Room.rect(x, y, rng.randint(1, 14), rng.randint(1, 3)).cells)
        if blocked_cells.isdisjoint(cells):
            rooms.append(Room.from_cells(cells))
            blocked_cells |= {
                (x + dx, y + dy) for x, y in cells for dx in margin_offsets for dy in margin_offsets
            }
    level = planner.connect(rooms, seed=seed, road_width=road_width, loops=rng.random())
    assert {*level.rooms, *level.pruned} == set(rooms)
    return [level]


def _sample_graph_request(rng, seed):
    """Return a random planar graph and keyword arguments for `from_graph`."""
    graph = generate_planar_graph(rng.randint(1, 14), rng.random() ** 2, seed)
    road_width = rng.choice([1, 1, 2, 3])
    for node, degree in graph.degree:
        if degree <= 2 and rng.random() < 0.25:
            attribute_choices = (
                {"template": HALL},
                {"tags": "hall"},
                {"size": (road_width + 1, road_width)},
            )
            graph.nodes[node].update(rng.choice(attribute_choices))
    for edge in rng.sample(list(graph.edges), min(rng.choice([0, 0, 1, 3]), len(graph.edges))):
        graph.edges[edge]["side"] = rng.choice(edge), rng.choice(list(planner.Direction))
    max_side = rng.randint(3, 9)
    shapes = [shape for shape in SHAPES if get_min_shape_side(shape, road_width) <= max_side]
    return graph, {
        "road_width": road_width,
        "room_size": (road_width, max_side),
        "road_style": rng.choice([None, None, "winding"]),
        "doors": rng.choice([None, None, 0, 0.5]),
        "water": rng.choice([0, 0, 0.5]),
        "roles": {"hall": Role(templates=ROLES["hall"].templates)},
        "shapes": rng.choice([None, None, rng.choices(shapes, k=2)]),
        "width": rng.choice([None, None, rng.randint(10, 70)]),
        "height": rng.choice([None, None, rng.randint(10, 70)]),
    }


def _run_from_graph_case(rng, seed):
    """Return a list of one level built from a random graph, or [] if its sides are infeasible."""
    graph, request = _sample_graph_request(rng, seed)
    sides_by_edge = nx.get_edge_attributes(graph, "side")
    try:
        level = planner.from_graph(graph, seed=seed, **request)
    except PlanError as error:
        if sides_by_edge and "side" in str(error):
            return []
        suggested_size = re.search(r"use width=(\d+) and height=(\d+)", str(error))
        request |= {"width": int(suggested_size[1]), "height": int(suggested_size[2])}
        level = planner.from_graph(graph, seed=seed, **request)
    assert request["width"] in (None, level.width)
    assert request["height"] in (None, level.height)
    actual_graph = nx.relabel_nodes(level.graph, {room: room.name for room in level.rooms})
    assert set(map(frozenset, actual_graph.edges)) == set(map(frozenset, graph.edges))
    for edge, (node, side) in sides_by_edge.items():
        doors = actual_graph.edges[edge]["road"].doors
        assert [door.direction for door in doors if door.room.name == node] == [side]
    return [level]


def _check_random_modification(level, rng):
    """Reroll random rooms of `level`, or edit random tiles, sometimes after `from_tiles`."""
    if (random_value := rng.random()) < 0.4:
        rooms = rng.sample(level.rooms, rng.randint(1, min(len(level.rooms), 6)))
        try:
            planner.reroll(level, rooms)
        except PlanError as error:
            if "no new floor" not in str(error):
                raise
        return
    if random_value < 0.6:
        level = planner.from_tiles(level.walkable)
    expected_walkable = level.walkable.copy()
    protected_cells = {level.stairs_up, level.stairs_down, *(key.cell for key in level.keys)}
    for _ in range(10):
        left, top = rng.randrange(level.width), rng.randrange(level.height)
        tile = rng.choice(EDIT_TILES)
        cells = Room.rect(left, top, *rng.choices([1, 1, 4], k=2)).cells - protected_cells
        cells = {(x, y) for x, y in cells if x < level.width and y < level.height}
        old_level, changes = level, dict.fromkeys(sorted(cells), tile)
        level = planner.edit(old_level, changes)
        assert_doors_kept(old_level, changes, level)
        for x, y in cells:
            expected_walkable[y, x] = tile not in (Tile.WALL, Tile.WATER)
    assert (level.walkable == expected_walkable).all()
    assert find_essential_faults(level) == ()


def _add_random_lakes(level, rng):
    """Add lakes with a random share, or with the share that the error suggests."""
    try:
        return planner.add_lakes(level, rng.choice([0.05, 0.12, 0.3, 0.9]))
    except PlanError as error:
        return planner.add_lakes(level, float(re.search(r"use share=([\d.]+)", str(error))[1]))


def _apply_random_passes(level, rng):
    """Return `level` with random lakes, spawns and features, each within its capacity."""
    if rng.random() < 0.1:
        level = _add_random_lakes(level, rng)
    if rng.random() < 0.3:
        capacity = _probe_capacity(planner.populate, level, {"rat": Rule(10**9, per_room=3)})
        level = planner.populate(level, {"rat": Rule(rng.randint(0, capacity), per_room=3)})
    for add_feature in rng.sample(list(FEATURE_PASSES.values()), rng.choice([0, 1, 1, 5])):
        capacity = _probe_capacity(add_feature, level, 10**9)
        level = add_feature(
            level, rng.choice([capacity, rng.randint(0, capacity), min(capacity, 1)])
        )
    return _add_random_lakes(level, rng) if rng.random() < 0.1 else level


#: The keys label the counts in the summary.
CASE_RUNNERS = {
    "generated": _run_generate_case,
    "connected": _run_connect_case,
    "drawn": _run_from_graph_case,
}


def run_case(case_number):
    """Validate the levels of one case. Return its key in `CASE_RUNNERS` and its level count."""
    rng = random.Random(case_number)
    [case_type] = rng.choices(list(CASE_RUNNERS), [85, 10, 5])
    levels = CASE_RUNNERS[case_type](rng, case_number)
    for level in levels[POSTPROCESSED_LEVEL_COUNT:]:
        assert planner.check(level) == ()
    for level in levels[:POSTPROCESSED_LEVEL_COUNT]:
        level = _apply_random_passes(level, rng)
        assert planner.check(level) == ()
        assert case_number % 10 or from_json(to_json(level)) == level
        if rng.random() < 0.15:
            _check_random_modification(level, rng)
    return case_type, len(levels)


def _run_batch(first_case_number):
    """Run `BATCH_SIZE` cases. Count the levels by case type, and the refused and failed cases."""
    counts = Counter()
    for case_number in range(first_case_number, first_case_number + BATCH_SIZE):
        faulthandler.dump_traceback_later(CASE_TIMEOUT_SECONDS, exit=True)
        try:
            case_type, level_count = run_case(case_number)
            counts[case_type if level_count else "refused"] += level_count or 1
        except Exception:
            counts["failed"] += 1
            print(f"case {case_number}:\n{traceback.format_exc()}", flush=True)
    faulthandler.cancel_dump_traceback_later()
    return counts


@click.command()
@click.option("--levels", "level_count", default=500_000, help="Number of levels to validate.")
@click.option("--first", "first_case_number", default=0, help="Number of the first case.")
def main(level_count, first_case_number):
    """Validate random levels. A case that times out ends the run with a traceback."""
    counts = Counter()
    batch_starts = range(
        first_case_number, first_case_number + 10 * level_count + BATCH_SIZE, BATCH_SIZE
    )
    with ProcessPoolExecutor() as pool:
        for batch_counts in pool.map(_run_batch, batch_starts, buffersize=8):
            counts += batch_counts
            if counts.total() - counts["refused"] >= level_count:
                break
    print(", ".join(f"{count} {label}" for label, count in sorted(counts.items())))
    sys.exit(bool(counts["failed"]))


if __name__ == "__main__":
    main()
