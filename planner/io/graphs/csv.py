"""Parse a CSV table of edges, as exported by spreadsheets and Gephi."""

import csv
import io
import re
from typing import NamedTuple

from planner.errors import PlanError
from planner.files.disk import decode_utf8
from planner.io.graphs.attribute_values import Attributes, normalize_attributes
from planner.io.graphs.headers import END_HEADINGS, is_first_pair_generic, is_first_pair_isolated
from planner.io.graphs.raw_graph import RawGraph
from planner.validation import format_value, validate_names

#: The cells of each non-empty row, by line number.
type _Rows = dict[int, list[str]]

_ROOM_COLUMNS = ("tags", "keys", "size", "template")
_NUMBER = re.compile(r"[+-]?\d+([.,]\d+)?")


class _CsvHeader(NamedTuple):
    #: 0 if the file has no header.
    line_number: int
    headings: list[str]
    #: The indices of the source and target columns.
    end_columns: tuple[int, int] = (0, 1)


def parse_raw_graph(data: bytes, delimiters: str = ",;\t") -> RawGraph:
    """Parse each row of `data` as an edge. With a header, other columns are its attributes.

    A row with no target sets the attributes of its source room.
    """
    rows = _parse_rows(decode_utf8(data), delimiters)
    header = _find_header(rows) or _infer_header(rows)
    raw_graph = RawGraph()
    spellings: dict[str, str] = {}
    for line_number, cells in rows.items():
        # Concatenated exports repeat the header.
        if line_number <= header.line_number or (header.line_number and cells == header.headings):
            continue
        source, target = (
            _resolve_room_name(cells[column] if column < len(cells) else "", spellings)
            for column in header.end_columns
        )
        attributes = normalize_attributes(
            (heading, cell)
            for column, (heading, cell) in enumerate(zip(header.headings, cells))
            if heading and column not in header.end_columns
        )
        room_attributes = [name for name in attributes if name in _ROOM_COLUMNS]
        if room_attributes and source and target:
            raise PlanError(
                f"line {line_number} sets the room attribute {format_value(room_attributes[0])} "
                "on an edge, which is ambiguous: move it to a separate row with no target"
            )
        if not (source and (target or room_attributes)):
            raise PlanError(
                f"line {line_number} is {format_value(cells)}: a row needs the names of two rooms"
            )
        extra_cells = cells[len(header.headings) :]
        # With no header, a lone number can only be a weight.
        if extra_cells and (
            header.line_number or len(extra_cells) > 1 or not _NUMBER.fullmatch(extra_cells[0])
        ):
            raise PlanError(
                f"line {line_number} has {format_value(extra_cells)} in a column with no name: "
                "quote any name that contains a comma, or add a header such as Source,Target,lock"
            )
        if isinstance(destination := attributes.get("one_way"), str):
            attributes["one_way"] = spellings.get(_collapse_whitespace(destination), destination)
        if target:
            raw_graph.add_edge(source, target, attributes)
        else:
            _merge_room_attributes(raw_graph.nodes.setdefault(source, {}), attributes, line_number)
    return raw_graph


def _collapse_whitespace(cell: str) -> str:
    return " ".join(cell.split())


def _resolve_room_name(cell: str, spellings: dict[str, str]) -> str:
    """Return the first spelling of the name in `cell`, and record it in `spellings` if it is new.

    Spreadsheets hide double and no-break spaces, which would make one room two. A full-width
    space is visible, so it is kept.
    """
    return spellings.setdefault(_collapse_whitespace(cell), re.sub(r"[^\S\u3000]+", " ", cell))


def _merge_room_attributes(
    existing: Attributes, new_attributes: Attributes, line_number: int
) -> None:
    """Merge `new_attributes` into `existing`. Keys and tags accumulate; other values must match."""
    for name, value in new_attributes.items():
        if name in existing and name in ("tags", "keys"):
            value = [*validate_names(name, existing[name]), *validate_names(name, value)]
        elif existing.get(name, value) != value:
            raise PlanError(
                f"line {line_number} sets {name}={format_value(value)} for a room, but an earlier "
                f"line set it to {format_value(existing[name])}: keep one"
            )
        existing[name] = value


def _parse_rows(text: str, delimiters: str) -> _Rows:
    """Split `text` at the one of `delimiters` that yields a header, or else no one-cell row."""
    if hint := re.match(r"sep=([,;\t|])[\r\n]", text):  # Excel's delimiter declaration.
        text, delimiters = text[5:], hint[1]
    rows_by_delimiter: dict[str, _Rows] = {}
    errors = []
    for delimiter in sorted(delimiters, key=text.count, reverse=True):
        try:
            rows_by_delimiter[delimiter] = rows = _split_rows(text, delimiter)
        except PlanError as error:
            errors.append(error)
            continue
        if _find_header(rows):
            return rows
    valid_delimiters = [
        delimiter
        for delimiter, rows in rows_by_delimiter.items()
        if rows and all(len(cells) > 1 for cells in rows.values())
    ]
    if len(valid_delimiters) > 1:
        raise PlanError(
            f"both {valid_delimiters[0]!r} and {valid_delimiters[1]!r} could be the delimiter: "
            "add a header, such as Source;Target"
        )
    if errors and not valid_delimiters:
        raise errors[0]
    return rows_by_delimiter[[*valid_delimiters, *rows_by_delimiter][0]]


def _split_rows(text: str, delimiter: str) -> _Rows:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    rows = {}
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if any("\n" in cell and delimiter in cell for cell in cells[:2]):
                raise csv.Error("a quote is not closed")
            if cells:
                rows[reader.line_num] = cells
    except csv.Error as error:
        raise PlanError(f"line {reader.line_num}: {error}") from None
    return rows


def _find_header(rows: _Rows) -> _CsvHeader | None:
    """Return the first row that has a pair of `END_HEADINGS`. Titles may precede it."""
    edge_line_number = 0
    for line_number, cells in rows.items():
        headings = [cell.lower() for cell in cells]
        for source, target in END_HEADINGS:
            if source in headings and target in headings:
                if edge_line_number:
                    raise PlanError(
                        f"line {line_number} is a header, but line {edge_line_number} above it "
                        "may be an edge: put the header first"
                    )
                return _CsvHeader(
                    line_number, cells, (headings.index(source), headings.index(target))
                )
        if len(cells) > 1 and not cells[0].startswith("#"):
            edge_line_number = line_number
    return None


def _infer_header(rows: _Rows) -> _CsvHeader:
    """Decide whether the first row with two cells is a header. Raises PlanError if ambiguous."""
    line_numbers = [line_number for line_number, cells in rows.items() if len(cells) > 1]
    pairs = [
        (_collapse_whitespace(cells[0]), _collapse_whitespace(cells[1]))
        for cells in map(rows.__getitem__, line_numbers)
    ]
    if pairs and [name.lower() for name in pairs[0]] == ["id", "label"]:
        raise PlanError("this is a table of nodes: export the edges, with Source and Target")
    if not is_first_pair_isolated(pairs):
        return _CsvHeader(0, ["source", "target"])
    if is_first_pair_generic(pairs):
        return _CsvHeader(line_numbers[0], rows[line_numbers[0]])
    raise PlanError(
        f"line {line_numbers[0]} may be a header or a title, because {format_value(pairs[0][0])} "
        f"and {format_value(pairs[0][1])} occur in no other row: name the two room columns Source "
        "and Target in the first row, above every edge"
    )
