"""Run the benchmarks, and print the results as Markdown tables."""

import platform
from functools import partial
from pathlib import Path

import click

from tests.benchmarks.graphs import benchmark_graphs
from tests.benchmarks.paths import benchmark_paths
from tests.benchmarks.peer_comparison import benchmark_layouts, benchmark_peers
from tests.benchmarks.public_api import benchmark_calls, benchmark_commands, benchmark_import
from tests.benchmarks.scaling import benchmark_scaling, benchmark_slowest_seed

PARTS = {
    "peers": benchmark_peers,
    "layouts": benchmark_layouts,
    "paths": benchmark_paths,
    "calls": benchmark_calls,
    "commands": benchmark_commands,
    "importing": benchmark_import,
    "scaling": benchmark_scaling,
    "slowest": benchmark_slowest_seed,
    "graphs": benchmark_graphs,
}


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option(
    "--graphs",
    "graph_directory",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Directory of .edgelist and .graphml files for the graphs part.",
)
def main(parts, graph_directory):
    """Run the specified PARTS of the benchmark (default: all)."""
    print(f"Python {platform.python_version()} on {platform.system()} {platform.machine()}")
    benchmarks = PARTS | {"graphs": partial(benchmark_graphs, graph_directory)}
    for name in parts or PARTS:
        benchmarks[name]()


if __name__ == "__main__":
    main()
