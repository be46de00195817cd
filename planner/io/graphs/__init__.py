"""Read a designer's graph from a file. Each format's module has a `parse_raw_graph` function."""

import importlib
import os
import re

from planner.errors import PlanError
from planner.files.disk import MAX_TEXT_BYTES, prefix_errors_with_path, read_bytes, validate_path
from planner.io.graphs.raw_graph import NamedGraph, build_named_graph
from planner.validation import format_value

#: The suffixes of each format. Its parser is the module of the same name.
FORMATS = {
    "graphml": (".graphml",),
    "gexf": (".gexf",),
    "gml": (".gml",),
    "dot": (".dot", ".gv"),
    "csv": (".csv",),
    "tsv": (".tsv",),
    "edgelist": (".edgelist",),
}
_UNSUPPORTED_FORMATS = {
    "Mermaid": (".mmd", ".mermaid"),
    "draw.io": (".drawio", ".dio"),
    "PlantUML": (".puml", ".plantuml"),
    "Trivial Graph Format": (".tgf",),
    "Pajek": (".net", ".paj"),
    "GDF": (".gdf",),
    "D2": (".d2",),
    "JSON": (".json", ".canvas", ".excalidraw"),
    "a workbook": (".xlsx", ".xls", ".ods", ".numbers"),
    "a Gephi project": (".gephi",),
    "compressed": (".graphmlz", ".gz", ".zip"),
    "an image": (".png", ".svg", ".pdf", ".vsdx"),
}
_LEADING_COMMENTS = rb"(?:\xef\xbb\xbf)?(?:\s|(?:#|//|%%).*|/\*(?s:.*?)\*/|---(?s:.*?)---)*+"
# Patterns for the start of a file, used if its suffix is unknown. None matches an edge list.
_SIGNATURES = {
    "graphml": rb"<(?s:.*)<graphml\b|<graphml\b",
    "gexf": rb"<(?s:.*)<gexf\b|<gexf\b",
    "draw.io": rb"(?=<)(?s:.*)<(?:mxfile|mxGraphModel)\b",
    "XML of another kind": rb"<\?xml\b",
    "dot": rb"""(?:strict\s+)?(?:di)?graph\s*(?:"[^"]*"|[^\s{]*)\s*\{""",
    "gml": rb"(?:(?:creator|version)\s.*\s*)*+graph\s*\[",
    "Mermaid": rb"```mermaid|(?:graph|flowchart)[ \t]+(?:TB|TD|BT|LR|RL)\b|stateDiagram\b",
    "PlantUML": rb"@startuml\b",
    "Pajek": rb"\*(?:vertices|network)\s",
    "GDF": rb"nodedef>",
    "JSON": rb"""\{\s*"|\[\s*[\[{]""",
}


def read_graph(path: str | os.PathLike[str], format: str | None = None) -> NamedGraph:
    """Read the file at `path` as an undirected graph with string nodes, for `from_graph`.

    Args:
        path: A .graphml, .gexf, .gml, .dot, .gv, .csv or .tsv file, or an edge list.
        format: One of "graphml", "gexf", "gml", "dot", "csv", "tsv" and "edgelist". None detects
            it from the suffix or the contents.
    """
    source = validate_path(path)
    data = read_bytes(source, MAX_TEXT_BYTES)
    with prefix_errors_with_path(source):
        return parse_graph(data, format, source.suffix)


def parse_graph(data: bytes, format: str | None, suffix: str = "") -> NamedGraph:
    """Parse `data` in `format`. If `format` is None, detect it from `suffix` and `data`."""
    if format is None:
        format = _detect_format(data, suffix.lower())
    elif not isinstance(format, str) or format.lower() not in FORMATS:
        raise PlanError(f"format must be one of {', '.join(FORMATS)}, not {format_value(format)}")
    parser_module = importlib.import_module(f"{__name__}.{format.lower()}")
    return build_named_graph(parser_module.parse_raw_graph(data))


def _detect_format(data: bytes, suffix: str) -> str:
    """Return the format for `suffix`, or else the one whose signature matches `data`."""
    suffix_matches = [
        name for name, suffixes in (FORMATS | _UNSUPPORTED_FORMATS).items() if suffix in suffixes
    ]
    signature_matches = [
        name
        for name, signature in _SIGNATURES.items()
        if re.match(rb"%s(?:%s)" % (_LEADING_COMMENTS, signature), data[:4096], re.IGNORECASE)
    ]
    format = [*suffix_matches, *signature_matches, "graphml" if suffix == ".xml" else "edgelist"][0]
    if format not in FORMATS:
        raise PlanError(
            f"the file is {format}, which planner does not read: "
            "export it as GraphML, DOT, GEXF, GML or CSV"
        )
    return format
