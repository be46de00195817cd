"""`PlanError`, which planner raises for all invalid input, and its internal subclasses."""


class PlanError(ValueError):
    """A request or a file is invalid. The message says what to change."""

    __module__ = "planner"
    # The glyph and the tile's name in the `legend` that the message suggests, if it does.
    legend_entry: tuple[str, str] | None = None


class SizeError(PlanError):
    """A request needs another room count or map size. `generate` tests the advice first."""

    def __init__(self, cause: str, advice: str = "", **changes: int) -> None:
        super().__init__(f"{cause}{';' if ':' in cause else ':'} {advice}" if advice else cause)
        self.cause = cause
        #: The argument values that `advice` suggests.
        self.changes = changes


class CrowdingError(SizeError):
    """Every attempt left rooms unconnected. `changes` is an estimate, so the message omits it."""


class CapacityError(PlanError):
    """A request adds more to a level than the `maximum` that fits, which the message states."""

    def __init__(self, message: str, maximum: float = 0) -> None:
        super().__init__(message)
        self.maximum = maximum


def format_legend_argument(glyph: str, tile_name: str) -> str:
    """Return the Python argument that maps `glyph` to the tile `tile_name`."""
    return f"legend={{{glyph!r}: Tile.{tile_name}}}"


def create_legend_error(message: str, glyph: str, tile_name: str, suffix: str = "") -> PlanError:
    """Return a PlanError whose `message` is followed by a suggested legend, and then `suffix`."""
    error = PlanError(f"{message}{format_legend_argument(glyph, tile_name)}{suffix}")
    error.legend_entry = glyph, tile_name
    return error


def prefix_error(prefix: str, error: PlanError) -> PlanError:
    """Return a copy of `error` whose message starts with `prefix`."""
    prefixed = PlanError(f"{prefix}: {error}")
    prefixed.legend_entry = error.legend_entry
    return prefixed
