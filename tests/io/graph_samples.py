"""Build and read small graph files in every format."""

import csv
import io

import networkx as nx

from planner.io.graphs import parse_graph


def parse_text(text, format):
    return parse_graph(text.encode(), format)


def serialize_graph(graph, format):
    """Return `graph` as text. The formats that have no node attributes drop them."""
    match format:
        case "dot":
            return nx.nx_agraph.to_agraph(graph).to_string()
        case "csv" | "tsv":
            names = list(dict.fromkeys(name for *_, data in graph.edges.data() for name in data))
            output = io.StringIO()
            writer = csv.writer(output, delimiter="," if format == "csv" else "\t")
            writer.writerow(["Source", "Target", *names])
            writer.writerows(
                [source, target, *map(data.get, names)]
                for source, target, data in graph.edges.data()
            )
            return output.getvalue()
        case _:
            return "\n".join(getattr(nx, f"generate_{format}")(graph))


def round_trip_graph(graph, format):
    return parse_text(serialize_graph(graph, format), format)
