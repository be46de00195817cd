"""Keep pretty-printers from listing every field of a large object."""

from typing import Any


def print_as_repr(self: object, printer: Any, _cycle: bool) -> None:
    """Print `repr(self)`. Hypothesis uses a `_repr_pretty_` method instead of the attrs fields."""
    printer.text(repr(self))
