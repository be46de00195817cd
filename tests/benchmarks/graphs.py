"""Benchmark `from_graph` on large synthetic graphs and on a directory of graph files."""

import statistics
from functools import partial

import networkx as nx
import numpy as np

import planner
from tests.benchmarks.measure import (
    format_duration,
    materialize_level,
    measure_median_time,
    print_table,
    time_call,
)
from tests.planar import generate_triangulation

SEEDS = range(9)


def _build_level(graph, seed):
    return materialize_level(planner.from_graph(graph, seed=seed))


def benchmark_graphs(graph_directory):
    """Time synthetic graphs, and the files in `graph_directory` unless it is None."""
    _benchmark_synthetic_graphs()
    if graph_directory is not None:
        _benchmark_graph_files(graph_directory)


def _benchmark_synthetic_graphs():
    graph_factories = {
        "tree": partial(nx.random_labeled_tree, seed=0),
        "grid": lambda node_count: nx.grid_2d_graph(node_count // 10, 10),
        "triangulation": partial(generate_triangulation, seed=0),
        "each joined to the next three": lambda node_count: nx.power(nx.path_graph(node_count), 3),
    }

    def measure_row(name, create_graph):
        times = (
            measure_median_time(partial(_build_level, create_graph(node_count)), 3)
            for node_count in (100, 1000)
        )
        return name, *map(format_duration, times)

    rows = (measure_row(name, create_graph) for name, create_graph in graph_factories.items())
    print_table("Synthetic graphs", ("Graph", "100 rooms", "1,000 rooms"), rows)


def _benchmark_graph_files(graph_directory):
    rows = []
    floor_fractions = []
    max_road_cell_counts = []
    shared_wall_flags = []
    for path in sorted([*graph_directory.glob("*.edgelist"), *graph_directory.glob("*.graphml")]):
        graph = planner.read_graph(path)
        try:
            levels = [_build_level(graph, seed) for seed in SEEDS]
        except planner.PlanError as error:
            rows.append((path.stem, len(graph), str(error).split(":")[0], "-"))
            continue
        times = [time_call(_build_level, graph, seed) for seed in SEEDS]
        median_time = statistics.median(times)
        rows.append(
            (path.stem, len(graph), format_duration(median_time), format_duration(max(times)))
        )
        for level in levels:
            floor_fractions.append(sum(len(room.cells) for room in level.rooms) / level.grid.size)
            max_road_cell_counts.append(max((len(road.cells) for road in level.roads), default=0))
            shared_wall_flags += [road.length == 0 for road in level.roads]
    print_table("Graph files", ("File", "Rooms", "Median", "Slowest"), rows)
    if floor_fractions:
        print(f"\nThe median level is {statistics.median(floor_fractions):.0%} room floor.")
        print(f"{statistics.mean(shared_wall_flags):.0%} of roads are one door in a shared wall.")
        median, percentile_90, maximum = np.percentile(max_road_cell_counts, [50, 90, 100]).round(1)
        print(
            f"The longest road's cells: median {median:g}, 90th percentile {percentile_90:g}, "
            f"worst {maximum:g}."
        )
