"""Split DOT source into tokens, as Graphviz does."""

import re
from collections.abc import Iterator
from typing import NamedTuple, NoReturn

from planner.errors import PlanError
from planner.validation import format_value

_KEYWORDS = frozenset({"strict", "graph", "digraph", "subgraph", "node", "edge"})
_LETTER = r"A-Za-z_\x80-\U0010ffff"
_TOKEN = re.compile(
    rf"""(?: [ \t\r\n\ufeff]++ | (?://|\#)[^\n]*+ | /\*.*?\*/ )*+
    (?: (?P<name> [{_LETTER}][{_LETTER}0-9]*+ )
      | (?P<number> -?(?:[0-9]++(?:\.[0-9]*+)?+|\.[0-9]++) )
        (?P<malformed_number> [.{_LETTER}][.{_LETTER}0-9]*+ )?
      | (?P<string> "(?:[^"\\]++|\\.)*+" )
      | (?P<html> < )
      | (?P<unclosed> " | /\* )
      | (?P<end> \Z )
      | (?P<symbol> -- | -> | . )
    )""",
    re.VERBOSE | re.DOTALL,
)
_ANGLE_BRACKET = re.compile("[<>]")
# Other escapes stay in the string, because their meaning depends on the attribute.
_STRING_ESCAPES = {'\\"': '"', "\\\n": ""}


class HtmlString(str):
    """The contents of `<...>`, which a label renders as HTML."""


class DotToken(NamedTuple):
    #: "name", "string", "end", or else the keyword in lower case or the symbol.
    kind: str
    text: str
    offset: int


class DotTokenStream:
    """The tokens of `source`, with one token of lookahead in `current`."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._tokens = self._iterate_tokens()
        self.current = next(self._tokens)

    def accept_token(self, *kinds: str) -> DotToken | None:
        """Consume and return the current token if its kind is in `kinds`."""
        if (token := self.current).kind not in kinds:
            return None
        self.current = next(self._tokens)
        return token

    def expect_token(self, *kinds: str) -> DotToken:
        """Consume and return the current token. Raises PlanError unless its kind is in `kinds`."""
        return self.accept_token(*kinds) or self.reject_token(" or ".join(map(repr, kinds)))

    def reject_token(self, expected: str) -> NoReturn:
        """Raise PlanError for the current token. `expected` describes what is valid there."""
        actual = (
            "the end of the file" if self.current.kind == "end" else format_value(self.current.text)
        )
        self.raise_error(f"expected {expected}, but found {actual}", self.current.offset)

    def raise_error(self, message: str, offset: int) -> NoReturn:
        """Raise PlanError with `message` and the line number of `offset`."""
        line_number = self._source.count("\n", 0, offset) + 1
        raise PlanError(f"not readable as DOT: line {line_number}: {message}")

    def _iterate_tokens(self) -> Iterator[DotToken]:
        offset = 0
        while match := _TOKEN.match(self._source, offset):
            kind = str(match.lastgroup)
            text, start, offset = match[kind], match.start(kind), match.end()
            match kind:
                case "name" if text.isascii() and text.lower() in _KEYWORDS:
                    yield DotToken(text.lower(), text, start)
                case "name" | "number":
                    yield DotToken("name", text, start)
                case "string":
                    text = re.sub(r"(?s)\\.", _replace_escape, text[1:-1])
                    yield DotToken("string", text, start)
                case "html":
                    offset = self._find_html_end(start)
                    yield DotToken(
                        "string", HtmlString(self._source[start + 1 : offset - 1]), start
                    )
                case "malformed_number":
                    # Graphviz warns, and then reads 2nd as the two nodes 2 and nd.
                    name = format_value(match["number"] + text)
                    self.raise_error(f"{name} starts as a number: put that name in quotes", start)
                case "unclosed":
                    self.raise_error(f"{format_value(text)} is never closed", start)
                case _:
                    yield DotToken(text or "end", text, start)

    def _find_html_end(self, start: int) -> int:
        """Return the offset after the `>` that matches the `<` at `start`."""
        depth = 0
        for bracket in _ANGLE_BRACKET.finditer(self._source, start):
            depth += 1 if bracket[0] == "<" else -1
            if depth == 0:
                break
        else:
            self.raise_error("'<' is never closed", start)
        return bracket.end()


def _replace_escape(escape: re.Match[str]) -> str:
    return _STRING_ESCAPES.get(escape[0], escape[0])
