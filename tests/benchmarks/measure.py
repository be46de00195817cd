"""Measure time and memory, and format the results."""

import gc
import statistics
import time
import tracemalloc
from typing import NamedTuple

import planner


class BenchmarkSize(NamedTuple):
    """The size of a level, and the number of seeds to time at that size."""

    width: int
    height: int
    room_count: int
    seed_count: int


SIZES = (
    BenchmarkSize(width=80, height=45, room_count=12, seed_count=401),
    BenchmarkSize(width=200, height=200, room_count=100, seed_count=101),
    BenchmarkSize(width=1000, height=1000, room_count=2500, seed_count=9),
)


def materialize_level(level):
    """Compute the lazy `grid` and `graph` of `level`, and return `level`."""
    _ = level.grid, level.graph
    return level


def generate_level(width, height, room_count, seed, **options):
    """Generate a level, including its grid and graph."""
    return materialize_level(planner.generate(width, height, room_count, seed=seed, **options))


def time_call(function, *arguments):
    """Return the duration of `function(*arguments)` in seconds."""
    start_time = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start_time


def measure_median_time(function, seed_count):
    """Return the median duration of `function(seed)` over `seed_count` seeds, in seconds."""
    function(seed_count)  # Warm up, so that lazy imports are not timed.
    gc.collect()
    return statistics.median(time_call(function, seed) for seed in range(seed_count))


def measure_peak_bytes(function, *arguments):
    """Return the peak memory that `function(*arguments)` allocates, according to tracemalloc."""
    tracemalloc.start()
    function(*arguments)
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak_bytes


def format_duration(seconds):
    if seconds < 1e-4:
        return f"{seconds * 1e6:.2g} µs" if seconds < 1e-5 else f"{seconds * 1e6:.0f} µs"
    return f"{seconds * 1e3:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def format_mebibytes(byte_count):
    mebibytes = byte_count / 2**20
    return f"{mebibytes:.0f} MiB" if mebibytes > 10 else f"{mebibytes:.2g} MiB"


def print_table(title, header, rows):
    """Print a Markdown table. Each of `rows` is flushed as soon as it is produced."""
    print(f"\n## {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
