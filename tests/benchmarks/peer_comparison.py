"""Compare `generate` with other generators, and its layouts with each other."""

import itertools
import random
import shutil
import statistics
import subprocess
import sys
from functools import partial
from pathlib import Path

from dungy.dungeon import DungeonGenerator

from planner.layouts import LAYOUTS
from tests.benchmarks.measure import (
    SIZES,
    format_duration,
    generate_level,
    measure_median_time,
    print_table,
    time_call,
)

BENCHMARK_DIRECTORY = Path(__file__).parent
_FIRST_LEVEL_SCRIPT = """
import sys, time
start_time = time.perf_counter()
import planner
import_end_time = time.perf_counter()
level = planner.generate(*map(int, sys.argv[1:]), loops=0, seed=1)
level.grid, level.graph
print(import_end_time - start_time, time.perf_counter() - import_end_time)
"""


def _generate_with_dungy(width, height, room_count, seed):
    DungeonGenerator(
        width, height, max_rooms=room_count, min_room_xy=4, max_room_xy=9, rng=random.Random(seed)
    ).generate()


def _time_npm_peer(package_name, *arguments):
    """Return the seconds that `peers.js` reports, or None if `package_name` is not installed."""
    package_directory = BENCHMARK_DIRECTORY / "node_modules" / package_name
    if not (shutil.which("node") and package_directory.exists()):
        return None
    command = ["node", BENCHMARK_DIRECTORY / "peers.js", package_name, *map(str, arguments)]
    return float(subprocess.run(command, capture_output=True, check=True, text=True).stdout)


def _format_peer_time(planner_time, peer_time):
    """Format `peer_time` and its ratio to `planner_time`."""
    if not peer_time:
        return "not installed"
    return f"{format_duration(peer_time)} ({peer_time / planner_time:.2f}x)"


def _measure_warm_row(width, height, room_count, seed_count):
    size = width, height, room_count
    # Interleave the generators, so that drift in the machine's speed affects both equally.
    time_pairs = [
        (time_call(generate_level, *size, seed), time_call(_generate_with_dungy, *size, seed))
        for seed in range(seed_count)
    ]
    planner_time, dungy_time = map(statistics.median, zip(*time_pairs))
    tree_time = measure_median_time(partial(generate_level, *size, loops=0), seed_count)
    npm_time = _time_npm_peer("dungeon-generator", *size, seed_count)
    return (
        f"{width}x{height}, {room_count} rooms",
        format_duration(planner_time),
        _format_peer_time(planner_time, dungy_time),
        format_duration(tree_time),
        _format_peer_time(tree_time, npm_time),
    )


def _measure_cold_start_row(size):
    arguments = size.width, size.height, size.room_count
    command = [sys.executable, "-c", _FIRST_LEVEL_SCRIPT, *map(str, arguments)]
    time_pairs = [subprocess.check_output(command).split() for _ in range(9)]
    import_time, planner_time = (statistics.median(map(float, times)) for times in zip(*time_pairs))
    npm_times = [_time_npm_peer("dungeon-generator", *arguments, 0) for _ in range(9)]
    npm_time = None if None in npm_times else statistics.median(npm_times)
    return (
        f"{size.room_count} rooms",
        format_duration(import_time),
        format_duration(planner_time),
        _format_peer_time(planner_time, npm_time),
    )


def benchmark_peers():
    """Compare `generate` with dungy and dungeon-generator, warm and in a new process."""
    header = "Level", "planner", "dungy", "planner, loops=0", "dungeon-generator"
    print_table("Against peers", header, (_measure_warm_row(*size) for size in SIZES))

    header = "Level", "import planner", "planner, loops=0", "dungeon-generator"
    print_table("The first level in a new process", header, map(_measure_cold_start_row, SIZES[:2]))


def _measure_cave_row(size, default_style_time):
    width, height, room_count, seed_count = size
    # rot-js connects its caves with straight lines.
    generate_caves = partial(
        generate_level, width, height, None, layout="caves", road_style="straight"
    )
    straight_style_time = measure_median_time(generate_caves, seed_count // 3)
    rot_js_time = _time_npm_peer("rot-js", width, height, room_count, seed_count // 10 | 1)
    column_pairs = (
        (format_duration(planner_time), _format_peer_time(planner_time, rot_js_time))
        for planner_time in (default_style_time, straight_style_time)
    )
    return f"{width}x{height}", *itertools.chain(*column_pairs)


def benchmark_layouts():
    """Compare every layout with scatter, and the caves layout with rot-js."""
    times_by_layout = {
        layout: [
            measure_median_time(
                partial(generate_level, size.width, size.height, None, layout=layout),
                size.seed_count // 3,
            )
            for size in SIZES
        ]
        for layout in LAYOUTS
    }
    rows = []
    for layout, times in times_by_layout.items():
        columns = (
            f"{format_duration(layout_time)} ({layout_time / scatter_time:.1f}x)"
            for layout_time, scatter_time in zip(times, times_by_layout["scatter"])
        )
        rows.append((layout, *columns))
    print_table("Layouts", ("Layout", *(f"{size.width}x{size.height}" for size in SIZES)), rows)

    # Skip the largest map, on which rot-js takes minutes.
    header = "Map", "planner", "rot-js", "planner, straight roads", "rot-js"
    print_table("Caves", header, map(_measure_cave_row, SIZES[:2], times_by_layout["caves"]))
