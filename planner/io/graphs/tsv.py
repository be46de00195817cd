"""Parse a tab-separated table of edges."""

from planner.io.graphs import csv
from planner.io.graphs.raw_graph import RawGraph


def parse_raw_graph(data: bytes) -> RawGraph:
    """Parse `data` as CSV with a tab delimiter."""
    return csv.parse_raw_graph(data, delimiters="\t")
