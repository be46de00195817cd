"""Measure how time and memory scale with level size, and the worst-case time over seeds."""

import gc
import statistics
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import attrs

import planner
from planner.layouts import LAYOUTS
from tests.benchmarks.measure import (
    format_duration,
    format_mebibytes,
    generate_level,
    materialize_level,
    measure_median_time,
    print_table,
    time_call,
)
from tests.benchmarks.memory import read_peak_rss


def _create_cluster_workload(map_side, rooms_per_cluster):
    """Return a function of a seed that connects four room clusters in the corners of a map."""
    cluster_side = int((rooms_per_cluster * 130) ** 0.5)
    cluster_rooms = planner.generate(cluster_side, cluster_side, rooms_per_cluster, seed=0).rooms
    offsets = (0, map_side - cluster_side)
    rooms = [
        attrs.evolve(room, x=room.x + dx, y=room.y + dy)
        for dx in offsets
        for dy in offsets
        for room in cluster_rooms
    ]
    return lambda seed: materialize_level(planner.connect(rooms, seed=seed))


def _create_generate_workload(*size, **options):
    """Return a function of a seed that generates a level of `size` with `options`."""
    return partial(generate_level, *size, **options)


def _create_case(small_size, large_size, **options):
    return (
        partial(_create_generate_workload, *small_size, **options),
        partial(_create_generate_workload, *large_size, **options),
    )


#: (width, height, room count)
BASE_SIZE = (1000, 1000, 2500)
TENFOLD_SIZE = (3200, 3200, 25_000)
#: Each case is a small and a large workload factory. Both are pickled for a subprocess.
CASES = {
    **{
        f"{layout}: 320x320 to 1012x1012": _create_case(
            (320, 320, None), (1012, 1012, None), layout=layout
        )
        for layout in LAYOUTS
    },
    **{
        f"{style} roads": _create_case((320, 320, 250), BASE_SIZE, road_style=style)
        for style in ("winding", "branching", "maze")
    },
    "scatter: 1000x1000 to 3200x3200": _create_case(BASE_SIZE, TENFOLD_SIZE),
    "natural caves: 1000x1000 to 3200x3200": _create_case(
        (1000, 1000, None), (3200, 3200, None), layout=planner.Caves(natural=True)
    ),
    "strip: 400x20 to 4000x20": _create_case((400, 20, 40), (4000, 20, 400)),
    "sparse: 3 rooms on 1300x1300 to 30 on 4096x4096": _create_case(
        (1300, 1300, 3), (4096, 4096, 30)
    ),
    "packed: 350x350 to 1107x1107": _create_case((350, 350, 2500), (1107, 1107, 24_964)),
    "four hand-placed clusters": (
        partial(_create_cluster_workload, 1000, 625),
        partial(_create_cluster_workload, 3200, 6250),
    ),
}


def _measure_workload(create_workload):
    """Return the workload's median time in seconds, and this process's peak RSS in bytes."""
    workload = create_workload()
    seed_count = 3 if time_call(workload, 0) > 0.5 else 15
    return measure_median_time(workload, seed_count), read_peak_rss()


def _measure_in_subprocess(create_workload):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_measure_workload, create_workload).result()


def benchmark_scaling():
    """Compare each of `CASES` at its base size and at ten times that size."""

    def measure_row(name):
        (small_time, _), (large_time, peak_bytes) = map(_measure_in_subprocess, CASES[name])
        return (
            name,
            format_duration(small_time),
            format_duration(large_time),
            f"{large_time / small_time:.1f}x",
            format_mebibytes(peak_bytes),
        )

    header = "Case", "Base", "Tenfold", "Ratio", "Peak"
    print_table("Ten times the size", header, map(measure_row, CASES))


def _time_without_gc(workload, seed):
    gc.disable()
    try:
        return time_call(workload, seed)
    finally:
        gc.enable()


def benchmark_slowest_seed():
    """Compare each layout's maximum time over 2,000 seeds with its median."""

    def measure_row(layout):
        workload = partial(generate_level, 80, 45, None, layout=layout)
        workload(0)
        times = [_time_without_gc(workload, seed) for seed in range(2000)]
        median_time, max_time = statistics.median(times), max(times)
        ratio = f"{max_time / median_time:.1f}x"
        return layout, format_duration(median_time), format_duration(max_time), ratio

    header = "Layout", "Median", "Slowest", "Ratio"
    print_table("2,000 seeds at 80x45", header, map(measure_row, LAYOUTS))
