"""XML parsing and typed attribute values, shared by GraphML and GEXF."""

from collections.abc import Callable
from xml.etree.ElementTree import Element

from planner.errors import PlanError
from planner.files.markup import parse_xml
from planner.validation import format_value

_PARSERS_BY_TYPE: dict[str, Callable[[str], object]] = {
    **dict.fromkeys(("int", "integer", "long"), int),
    **dict.fromkeys(("float", "double"), float),
    "boolean": lambda text: {"true": True, "1": True, "false": False, "0": False}[text.lower()],
}


def parse_single_graph(data: bytes, format: str) -> tuple[Element, Element]:
    """Return the root element of `data`, an XML file in `format`, and its only graph element."""
    root = parse_xml(data, format, format.lower())
    if len(graphs := root.findall("{*}graph")) != 1:
        raise PlanError(f"the file contains {len(graphs)} graphs: it must contain exactly one")
    return root, graphs[0]


def parse_typed_value(text: str | None, value_type: str | None, name: str) -> object:
    """Convert `text`, the value of the attribute `name`, to `value_type`. Return None if blank."""
    if not (text and text.strip()):
        return None
    if value_type not in _PARSERS_BY_TYPE:
        return text
    try:
        return _PARSERS_BY_TYPE[value_type](text.strip())
    except ValueError, KeyError:
        raise PlanError(
            f"{format_value(name)} is declared as {value_type}, but has the value "
            f"{format_value(text)}"
        ) from None
