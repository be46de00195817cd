"""Parse JSON, and report the line and column of a syntax error."""

import json
from collections import Counter
from typing import Any

from planner.errors import PlanError
from planner.validation import format_value


def parse_json(data: bytes) -> Any:
    """Parse `data`. Raise PlanError if it is not valid JSON or an object has a duplicate key."""
    try:
        return json.loads(data, object_pairs_hook=_reject_duplicate_keys)
    except json.JSONDecodeError as error:
        raise PlanError(
            f"line {error.lineno}, column {error.colno}: not valid JSON; the file is truncated, "
            f"corrupt or in another format ({error.msg.removesuffix(' at')})"
        ) from None
    except (ValueError, RecursionError) as error:
        raise PlanError(f"not readable as JSON: {error}") from None


def _reject_duplicate_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        name = Counter(name for name, _ in pairs).most_common(1)[0][0]
        raise PlanError(f"the field {format_value(name)} appears twice in one object")
    return fields
