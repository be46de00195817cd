"""Parse an edge list, which has two node names per line.

networkx's reader would skip a line with one name, and read "great hall boss" as "great hall".
"""

import ast
import contextlib
import re
import warnings

from planner.errors import PlanError
from planner.files.disk import decode_utf8
from planner.io.graphs.attribute_values import ROAD_ATTRIBUTES, Attributes, normalize_attributes
from planner.io.graphs.headers import is_first_pair_isolated
from planner.io.graphs.raw_graph import RawGraph
from planner.missions.attributes import normalize_attribute_name
from planner.missions.spelling import fold_name
from planner.validation import format_value

_QUOTES = ('"', '"'), ("'", "'"), ("\u201c", "\u201d")
# A bare name has no comma or semicolon, since "Great Hall,Crypt" is a row of a table.
_NAME = "|".join(
    [
        *(f"{opening}[^{closing}]+{closing}" for opening, closing in _QUOTES),
        r"""[^\s,;#"\u201c][^\s,;]*+""",
    ]
)
_LINE = re.compile(
    rf"""\s*+(?P<source>(?>{_NAME})) (?P<gap>\s++) (?P<target>(?>{_NAME}))
    (?: (?P<weight_gap>\s++) [+-]?\d++(?:\.\d*+)?(?:[eE][+-]?\d+)? | \s++ (?P<data>\{{.*\}}) )?
    (?:\s++\#.*)? \s*+""",
    re.VERBOSE,
)


def parse_raw_graph(data: bytes) -> RawGraph:
    """Parse each line of `data` as an edge, except blank lines and comments."""
    raw_graph = RawGraph()
    possible_header_line = None
    for line_number, line in enumerate(decode_utf8(data).splitlines(), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        match = _LINE.fullmatch(line)
        # In "hall<tab>room 2", the 2 is more likely part of a name than a weight.
        if not match or ("\t" in match["gap"] and "\t" not in (match["weight_gap"] or "\t")):
            raise PlanError(
                f"line {line_number} is {format_value(line)}: write two room names separated by a "
                "space, and quote any name that contains a space or a comma; for a table, use the "
                "format csv or tsv"
            )
        source, target = match["source"], match["target"]
        if not raw_graph.edges and (source.lower(), target.lower()) == ("source", "target"):
            raise PlanError(
                f"line {line_number} is a table header: use the format tsv, or remove the line"
            )
        if not raw_graph.edges and not match["data"]:
            possible_header_line = line_number
        attributes = _parse_attributes(match["data"], line_number) if match["data"] else {}
        raw_graph.add_edge(_unquote_name(source), _unquote_name(target), attributes)
    pairs = [(source, target) for source, target, _ in raw_graph.edges]
    if possible_header_line and is_first_pair_isolated(pairs):
        raise PlanError(
            f"line {possible_header_line} may be a header or a title, because "
            f"{format_value(pairs[0][0])} and {format_value(pairs[0][1])} occur in no other line: "
            "start it with # to skip it, or end it with {} if it is an edge"
        )
    return raw_graph


def _unquote_name(name: str) -> str:
    return name[1:-1] if len(name) > 2 and (name[0], name[-1]) in _QUOTES else name


def _parse_attributes(text: str, line_number: int) -> Attributes:
    """Return the entries of the dict that networkx writes, except those that are not literals.

    Raises PlanError if that would drop one of `ROAD_ATTRIBUTES`.
    """
    pairs = []
    dropped_names = []
    if (dictionary := _parse_dictionary(text)) is None:
        dropped_names = [name for name in ROAD_ATTRIBUTES if fold_name(name) in fold_name(text)]
    else:
        for key, value in zip(dictionary.keys, dictionary.values):
            name = key.id if isinstance(key, ast.Name) else getattr(key, "value", None)
            if isinstance(name, str):
                try:
                    literal = ast.literal_eval(value)
                    str(literal)  # Raises ValueError for an integer with thousands of digits.
                    pairs.append((name, literal))
                except ValueError, TypeError, RecursionError:
                    dropped_names.append(normalize_attribute_name(name))
    if any(name in ROAD_ATTRIBUTES for name in dropped_names):
        raise PlanError(
            f"line {line_number} ends in {format_value(text)}: write it as {{'lock': 'brass'}}"
        )
    return normalize_attributes(pairs)


def _parse_dictionary(text: str) -> ast.Dict | None:
    with (
        contextlib.suppress(SyntaxError, ValueError, RecursionError, MemoryError),
        warnings.catch_warnings(action="ignore"),
    ):
        expression = ast.parse(text, mode="eval").body
        return expression if isinstance(expression, ast.Dict) else None
    return None
