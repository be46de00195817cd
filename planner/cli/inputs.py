"""Read input from files or standard input, and prevent a command from overwriting it."""

import contextlib
import os
import re
import sys
from pathlib import Path

import click

from planner import io
from planner.errors import PlanError
from planner.files.disk import (
    MAX_FILE_BYTES,
    MAX_TEXT_BYTES,
    decode_utf8,
    prefix_errors_with_path,
    read_bytes,
    read_stream,
)
from planner.files.tiled import MAP_SUFFIXES
from planner.io import graphs
from planner.io.graphs.raw_graph import NamedGraph
from planner.model import Dungeon, Level
from planner.model.legend import Legend
from planner.model.tiles import GLYPHS
from planner.validation import format_value

_STDIN_FILE_NAME = "-"
_BOM_AND_WHITESPACE = b"\xef\xbb\xbf\xff\xfe \t\r\n"
# The second alternative matches a printed level with lock, key or spawn glyphs, so that those
# glyphs are reported by the map parser and not by the graph parser.
_TEXT_MAP_PATTERN = rb"[%s\s]+|(?:#\S*#\s*)++" % re.escape(GLYPHS).encode()


def read_level(file_name: str, legend: Legend | None, data: bytes | None = None) -> Level | Dungeon:
    """Return the save or map in `file_name`.

    The format of standard input is detected from its first character. `data` is its content, if
    the caller has already read it.
    """
    if file_name != _STDIN_FILE_NAME:
        register_input(file_name)
        return io.load(file_name, legend)
    data = _read_input_bytes(file_name, MAX_FILE_BYTES) if data is None else data
    with prefix_errors_with_path(file_name):
        return io.parse_level(data, ".json" if _is_json_save(data) else ".txt", legend)


def read_graph(
    file_name: str, format: str | None, spent: str | None, data: bytes | None = None
) -> NamedGraph:
    """Return the graph in `file_name`, or in `data` if the caller has already read the file.

    `spent`, if not None, overrides the graph attribute of that name.
    """
    data = _read_input_bytes(file_name, MAX_TEXT_BYTES) if data is None else data
    with prefix_errors_with_path(file_name):
        graph = graphs.parse_graph(data, format, Path(file_name).suffix)
    if spent is not None:
        graph.graph["spent"] = spent
    return graph


def read_level_or_graph(
    file_name: str, format: str | None, spent: str | None, legend: Legend | None
) -> Level | Dungeon | NamedGraph:
    """Return the level or graph in `file_name`.

    Plain text is parsed as a map if `legend` is set or the text matches `_TEXT_MAP_PATTERN`.
    """
    suffix = Path(file_name).suffix.lower()
    if not format and (legend or suffix in (".json", *MAP_SUFFIXES)):
        return read_level(file_name, legend)
    if format or not (suffix == ".txt" or file_name == _STDIN_FILE_NAME):
        return read_graph(file_name, format, spent)
    data = _read_input_bytes(file_name, MAX_FILE_BYTES)
    if _is_json_save(data) or re.fullmatch(_TEXT_MAP_PATTERN, data.lstrip(_BOM_AND_WHITESPACE)):
        return read_level(file_name, legend, data)
    return read_graph(file_name, format, spent, data)


def read_text(file_name: str) -> str:
    """Return the content of `file_name`, decoded as UTF-8."""
    data = _read_input_bytes(file_name, MAX_TEXT_BYTES)
    with prefix_errors_with_path(file_name):
        return decode_utf8(data)


def validate_output_path(output_path: Path) -> None:
    """Raise PlanError if this command has read `output_path`, even through a link or stdin."""
    if output_path.exists() and any(
        os.path.samestat(output_path.stat(), input_stat) for input_stat in _get_input_stats()
    ):
        raise PlanError(
            f"{format_value(str(output_path))} is an input file; save to a different path"
        )


def _is_json_save(data: bytes) -> bool:
    return data.lstrip(_BOM_AND_WHITESPACE)[:1] in b"{"


def _read_input_bytes(file_name: str, max_bytes: int) -> bytes:
    if file_name == _STDIN_FILE_NAME and sys.stdin is None:
        raise PlanError("standard input is closed; pass a file path instead of '-'")
    register_input(file_name)
    if file_name == _STDIN_FILE_NAME:
        return read_stream(sys.stdin.buffer, max_bytes, file_name)
    return read_bytes(Path(file_name), max_bytes)


def register_input(file_name: str) -> None:
    """Record `file_name` as an input of this command, for `validate_output_path`."""
    # The read that follows reports a missing or invalid path.
    with contextlib.suppress(OSError, ValueError):
        is_stdin = file_name == _STDIN_FILE_NAME
        input_stat = os.fstat(sys.stdin.fileno()) if is_stdin else Path(file_name).stat()
        _get_input_stats().append(input_stat)


def _get_input_stats() -> list[os.stat_result]:
    """Return the mutable list of registered inputs, which is stored in the click context."""
    input_stats: list[os.stat_result] = click.get_current_context().meta.setdefault(__name__, [])
    return input_stats
