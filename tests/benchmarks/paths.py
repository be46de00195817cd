"""Compare the searches over cells with their tcod equivalents, on the same levels and cells."""

import random
import statistics
import time

import numpy as np
import tcod

import planner
from tests.benchmarks.measure import format_duration, generate_level, print_table, time_call

#: (width, height, room count)
LEVEL_SIZES = ((80, 45, 18), (200, 200, 100), (1000, 1000, 2500))
SEEDS = range(3)
MONSTER_COUNT = 50
REPEAT_COUNT = 9


def _sample_endpoints(level):
    """Return (start, goal) cell pairs by category. The pairs differ, so a cache cannot help."""
    rng = random.Random(0)
    sorted_rooms = sorted(level.rooms, key=lambda room: room.x + room.y)
    corner_room_count = max(len(sorted_rooms) // 6, 3)
    top_left_rooms = sorted_rooms[:corner_room_count]
    bottom_right_rooms = sorted_rooms[-corner_room_count:]
    distant_pairs = [
        (rng.choice(top_left_rooms), rng.choice(bottom_right_rooms)) for _ in range(15)
    ]
    adjacent_pairs = [road.rooms for road in rng.sample(level.roads, 15)]
    return {
        category: [[rng.choice(list(room.cells)) for room in pair] for pair in room_pairs]
        for category, room_pairs in (("next room", adjacent_pairs), ("across", distant_pairs))
    }


def _measure_best_time(function, setup=lambda: None):
    """Return the minimum CPU time of `function()`, with an untimed `setup()` before each call."""
    durations = []
    for _ in range(REPEAT_COUNT):
        setup()
        start_time = time.thread_time()
        function()
        durations.append(time.thread_time() - start_time)
    return min(durations)


def _time_fields(level, monsters, diagonal):
    """Yield (job, planner's time, tcod's time) for the searches of the entire map."""
    player = level.stairs_up
    edited = planner.edit(level, {(level.start.x - 1, level.start.y - 1): planner.Tile.FLOOR})

    def step_with_planner(level):
        field = planner.compute_flow_field(level, [player], diagonal=diagonal)
        return [field.get_next_cell(monster) for monster in monsters]

    def search_with_tcod(level):
        distances = tcod.path.maxarray(level.walkable.shape)
        distances[player[::-1]] = 0
        tcod.path.dijkstra2d(distances, level.walkable, 1, int(diagonal) or None, out=distances)
        return distances

    def step_with_tcod(level):
        distances, next_cells = search_with_tcod(level), []
        deltas = [(0, -1), (1, 0), (0, 1), (-1, 0)] + [
            (1, -1),
            (1, 1),
            (-1, 1),
            (-1, -1),
        ] * diagonal
        for x, y in monsters:
            distance = distances.item(y, x)
            for dx, dy in deltas:
                if distances.item(y + dy, x + dx) < distance:
                    next_cells.append((x + dx, y + dy))
                    break
        return next_cells

    yield (
        "A field and 50 next steps",
        _measure_best_time(lambda: step_with_planner(level)),
        _measure_best_time(lambda: step_with_tcod(level)),
    )
    yield (
        "The same after an `edit`",
        _measure_best_time(lambda: step_with_planner(edited), edited.query_cache.clear),
        _measure_best_time(lambda: step_with_tcod(edited)),
    )
    yield (
        "`distances`",
        _measure_best_time(lambda: planner.distances(level, [player], diagonal=diagonal)),
        _measure_best_time(lambda: search_with_tcod(level)),
    )


def _time_paths(level, monsters, diagonal):
    """Yield (job, planner's time, tcod's time) for each call of `path`."""
    player, cost = level.stairs_up, level.walkable.astype(np.int8)
    astar = tcod.path.AStar(cost, diagonal=int(diagonal))

    def find_with_planner(start, goal, blocked=()):
        return planner.path(level, start, goal, (), diagonal, blocked=blocked)

    def find_with_tcod(start, goal):
        return astar.get_path(start[1], start[0], goal[1], goal[0])

    def time_once(start, goal, blocked=()):
        planner_time = time_call(find_with_planner, start, goal, blocked)
        return planner_time, time_call(find_with_tcod, start, goal)

    stairs = player, level.stairs_down
    yield (
        "The first `path`",
        _measure_best_time(lambda: find_with_planner(*stairs), level.query_cache.clear),
        _measure_best_time(lambda: find_with_tcod(*stairs)),
    )
    durations = [time_call(find_with_planner, *stairs) for _ in range(REPEAT_COUNT)]
    yield "The `path` that prepares the doors", max(durations), time_call(find_with_tcod, *stairs)
    for category, endpoints in _sample_endpoints(level).items():
        for start, goal in endpoints:
            yield f"Later, {category}", *time_once(start, goal)
    for x, y in monsters:
        cost[y, x] = 0
    for monster in monsters:
        yield "`path` with 50 blocked cells", *time_once(monster, player, monsters)


def _time_jobs(level, diagonal):
    """Yield (job, planner's time, tcod's time), with the monsters on random cells of rooms."""
    cells = [cell for room in level.rooms for cell in room.cells if cell != level.stairs_up]
    monsters = random.Random(0).sample(cells, MONSTER_COUNT)
    yield from _time_fields(level, monsters, diagonal)
    yield from _time_paths(level, monsters, diagonal)


def benchmark_paths(cases=(("scatter", False), ("caves", False), ("scatter", True))):
    """Print planner's median times for each (layout, diagonal), and tcod's time over each."""
    list(_time_jobs(planner.generate(seed=0), diagonal=False))  # Lazy imports are not timed.
    for layout, diagonal in cases:
        columns_by_job = {}
        for size in LEVEL_SIZES:
            time_pairs_by_job = {}
            for seed in SEEDS:
                level = generate_level(*size, seed, layout=layout)
                for job, *time_pair in _time_jobs(level, diagonal):
                    time_pairs_by_job.setdefault(job, []).append(time_pair)
            for job, time_pairs in time_pairs_by_job.items():
                planner_time, tcod_time = map(statistics.median, zip(*time_pairs))
                columns_by_job.setdefault(job, []).append(
                    f"{format_duration(planner_time)} ({tcod_time / planner_time:.2f}x)"
                )
        header = "Job", *(f"{room_count} rooms" for *_, room_count in LEVEL_SIZES)
        rows = ((job, *columns) for job, columns in columns_by_job.items())
        print_table(f"Paths, {layout}" + ", diagonal" * diagonal, header, rows)
