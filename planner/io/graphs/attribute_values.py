"""Normalize the attributes of one node, edge or graph, in any format."""

import ast
import contextlib
import re
import warnings
from collections.abc import Iterable
from typing import Any

from planner.errors import PlanError
from planner.missions.attributes import ATTRIBUTE_NAMES, normalize_attribute_name
from planner.validation import format_value

type Attributes = dict[str, Any]

#: The attributes of an edge that describe its road.
ROAD_ATTRIBUTES = ("lock", "one_way", "secret", "side")
#: The attributes whose value may be a list.
LIST_ATTRIBUTES = ("tags", "keys", "spent", "side", "lock")

_QUOTED_ITEM = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
# networkx writes the repr of a list, a tuple, a set or an array.
_QUOTED_LIST = re.compile(rf"[\[({{]\s*+(?:(?:{_QUOTED_ITEM})[\s,]*+)*+[\])}}]")
# Gephi writes [a, b], and quotes only some items. A bare item may contain an apostrophe.
_LIST_ITEM = re.compile(rf"(?P<quoted>{_QUOTED_ITEM})(?=\s*+[,\]])|[^\s,\[\]][^,\[\]]*+")
_MIXED_LIST = re.compile(rf"\[(?:[\s,]|{_LIST_ITEM.pattern})*+\]")


def normalize_attributes(pairs: Iterable[tuple[str, Any]]) -> Attributes:
    """Return the (name, value) `pairs` with canonical names, parsed lists and no blank values.

    Raises PlanError if two spellings of one attribute have different values.
    """
    attributes: Attributes = {}
    spellings: dict[str, str] = {}
    for spelling, value in pairs:
        name = normalize_attribute_name(spelling)
        # A float is the size of the marker in a graph editor, not of the room.
        if value is None or not str(value).strip() or (name == "size" and isinstance(value, float)):
            continue
        if name in LIST_ATTRIBUTES and isinstance(value, str):
            value = value if (items := parse_list(value)) is None else items
        previous = attributes.get(name, value)
        if name in ATTRIBUTE_NAMES and previous != value and str(previous) != str(value):
            raise PlanError(
                f"{format_value(spellings[name])}={format_value(previous)} and "
                f"{format_value(spelling)}={format_value(value)} "
                f"both set the attribute {name}: keep one"
            )
        attributes[name] = value
        spellings[name] = spelling
    return attributes


def parse_list(text: str) -> list[str] | None:
    """Return the items of a list in brackets, or None if `text` is not one.

    >>> parse_list("[boss, 'dark, damp']")
    ['boss', 'dark, damp']
    """
    text = text.strip()
    if _QUOTED_LIST.fullmatch(text):
        return [_unquote_item(item) for item in re.findall(_QUOTED_ITEM, text)]
    if not _MIXED_LIST.fullmatch(text):
        return None
    return [
        _unquote_item(item[0]) if item["quoted"] else item[0].strip()
        for item in _LIST_ITEM.finditer(text)
    ]


def _unquote_item(text: str) -> str:
    with contextlib.suppress(ValueError, SyntaxError), warnings.catch_warnings(action="ignore"):
        return str(ast.literal_eval(text))
    return text[1:-1]
