"""Parse and build XML. ElementTree escapes user text, so it cannot inject markup."""

import re
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from planner.errors import PlanError
from planner.validation import format_value

# Characters that XML 1.0 forbids, even as character references.
_FORBIDDEN_CHARACTERS = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_CONTROL_CHARACTERS = re.compile(rf"[\t\n\r\x7f-\x9f]|{_FORBIDDEN_CHARACTERS.pattern}")


def escape_control_characters(text: str) -> str:
    """Return `text` with escapes for control characters and for those that XML forbids.

    Unlike a test with `str.isprintable`, this keeps Unicode spaces, joiners and new emoji.
    """
    return _CONTROL_CHARACTERS.sub(_escape_match, text)


def escape_for_xml(text: str) -> str:
    """Return `text` with escapes for the characters that XML forbids."""
    return _FORBIDDEN_CHARACTERS.sub(_escape_match, text)


def _escape_match(match: re.Match[str]) -> str:
    return ascii(match[0])[1:-1]


def parse_xml(data: bytes, format_name: str, root_tag: str) -> Element:
    """Parse `data` and return its root, which must be `root_tag`. Errors mention `format_name`."""
    try:
        root = ElementTree.fromstring(data.lstrip())
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise PlanError(f"not readable as {format_name}: {format_value(str(error))}") from None
    if root.tag.rpartition("}")[2] != root_tag:
        raise PlanError(f"not readable as {format_name}: its root is {format_value(root.tag)}")
    return root


def add_element(
    parent: Element, tag: str, text: str | None = None, /, **attributes: object
) -> Element:
    """Append a new element to `parent` and return it. See `create_element` for `attributes`."""
    child = create_element(tag, **attributes)
    child.text = text
    parent.append(child)
    return child


def create_element(tag: str, /, **attributes: object) -> Element:
    """Create an element. Underscores in the names of `attributes` become hyphens."""
    return Element(tag, {name.replace("_", "-"): str(value) for name, value in attributes.items()})


def serialize_xml(root: Element) -> bytes:
    """Return `root` as an indented UTF-8 document, with forbidden characters escaped."""
    ElementTree.indent(root, " ")
    text = ElementTree.tostring(root, encoding="unicode")
    text = escape_for_xml(text)
    # A parser would read a bare carriage return as a line feed.
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'.replace("\r", "&#13;").encode()
