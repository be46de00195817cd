"""Convert a node's label to plain text on one line."""

import re
from html.parser import HTMLParser
from typing import override

from planner.errors import PlanError
from planner.validation import format_value

# Other Unicode spaces, such as U+00A0 and U+3000, are part of a name.
_ASCII_WHITESPACE = re.compile(r"\s+", re.ASCII)
_SEPARATING_TAGS = frozenset({"br", "hr", "vr", "td", "th", "tr", "p", "div", "li"})


def normalize_label(label: str) -> str:
    """Return `label` without outer spaces, and with a space for each line break or tab."""
    return _ASCII_WHITESPACE.sub(lambda run: " " if run[0].strip(" ") else run[0], label).strip(" ")


def extract_html_text(markup: str) -> str:
    """Return the text that `markup` displays, with a space between lines and table cells.

    >>> extract_html_text("<b>G</b>reat<br/>Hall &amp; Crypt")
    'Great Hall & Crypt'
    """
    parser = _TextCollector()
    try:
        parser.feed(markup)
        parser.close()
    except ValueError:  # Raised by int() for a character reference with thousands of digits.
        raise PlanError(
            f"the label {format_value(markup)} has an invalid character reference: remove it"
        ) from None
    return _ASCII_WHITESPACE.sub(" ", "".join(parser.parts)).strip(" ")


def extract_yed_text(label: str) -> str:
    """Return the text that yEd displays. It renders a label that starts with <html> as HTML."""
    return extract_html_text(label) if label.lower().startswith("<html>") else label


class _TextCollector(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []

    @override
    def handle_data(self, data: str) -> None:
        self.parts.append(data)

    @override
    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.handle_endtag(tag)

    @override
    def handle_endtag(self, tag: str) -> None:
        if tag in _SEPARATING_TAGS:
            self.parts.append(" ")
