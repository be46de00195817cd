"""Validate the attributes of a designer's graph. A misspelt or misplaced one raises PlanError."""

import functools
import itertools
import math
from collections.abc import Mapping
from typing import Any, Literal

from planner.errors import PlanError
from planner.missions.spelling import contains_word, find_near_miss, fold_name, has_same_stem
from planner.model.properties import ESCAPE_PREFIX
from planner.validation import format_value

type Scope = Literal["graph", "node", "edge"]

_NAMES_BY_SCOPE: Mapping[Scope, tuple[str, ...]] = {
    "graph": ("start", "exit", "spent"),
    "node": ("keys", "tags", "size", "template"),
    "edge": ("lock", "one_way", "secret", "side"),
}
#: The attributes that planner reads. Only the file readers use the last two.
ATTRIBUTE_NAMES = (*itertools.chain.from_iterable(_NAMES_BY_SCOPE.values()), "label", "weight")
_CANONICAL_NAMES = {fold_name(name): name for name in ATTRIBUTE_NAMES}
_SCOPE_NAMES: Mapping[Scope, str] = {"graph": "the graph", "node": "a node", "edge": "an edge"}
# Ignoring one of these can change fairness, so their variants are rejected in every scope.
_OBSTACLE_NAMES = "lock", "one_way", "keys"
# Graph editors use these in every scope.
_GENERIC_NAMES = "size", "tags", "side", "template"
# Each is one letter from an attribute's name, but is more likely an intentional name.
_ENGLISH_WORDS = "edit", "look", "luck", "site", "slide", "smart", "stars", "tabs"
# The attribute that a word in a compound name, such as "locked_with", stands for in each scope.
_ATTRIBUTE_BY_WORD: Mapping[Scope, Mapping[str, str]] = {
    "graph": {"spent": "spent"},
    "node": {"keys": "keys"},
    "edge": {"lock": "lock", "keys": "lock", "one_way": "one_way", "secret": "secret"},
}


def normalize_attribute_name(name: str) -> str:
    """Return the entry of `ATTRIBUTE_NAMES` that `name` spells, or else `name` unchanged.

    >>> normalize_attribute_name("One-Way"), normalize_attribute_name("Fill Color")
    ('one_way', 'Fill Color')
    """
    return _CANONICAL_NAMES.get(fold_name(name), name)


def validate_attributes(
    attributes: Mapping[Any, Any], scope: Scope, *owner: object
) -> dict[Any, Any]:
    """Return the non-blank `attributes`, with each of `ATTRIBUTE_NAMES` in that spelling.

    Args:
        attributes: The attributes of one graph, node or edge.
        scope: The type of their owner.
        owner: The node, or the two ends of the edge, for error messages.
    """
    normalized: dict[Any, Any] = {}
    for name, value in attributes.items():
        if is_blank(value):
            continue
        try:
            canonical = name
            if isinstance(name, str):
                canonical = _resolve_name(name, scope)
                _validate_compound_name(canonical, scope, attributes)
            if canonical in normalized and normalized[canonical] != value:
                raise PlanError(
                    f"it also has {canonical}={format_value(normalized[canonical])}: keep one"
                )
        except PlanError as error:
            owner_label = f"the {scope} {' -- '.join(map(format_value, owner))}".strip()
            raise PlanError(
                f"{owner_label} has the attribute {format_value(name)}, but {error}"
            ) from None
        normalized[canonical] = value
    return normalized


def is_refused_name(name: str) -> bool:
    """Return whether `validate_attributes` can reject `name` on a node or on an edge."""
    try:
        for scope in ("node", "edge"):
            _validate_compound_name(_resolve_name(name, scope), scope, {})
    except PlanError:
        return True
    return False


def is_blank(value: object) -> bool:
    """Return whether `value` is None, or an empty cell of a table: "" or NaN."""
    if isinstance(value, str):
        return not value.strip()
    return value is None or (isinstance(value, float) and math.isnan(value))


def _validate_compound_name(name: str, scope: Scope, attributes: Mapping[Any, Any]) -> None:
    """Raise PlanError if `name` replaces an attribute. "lock_color" beside "lock" does not."""
    if (replaced := _find_replaced_attribute(name, scope)) and not any(
        normalize_attribute_name(str(other)) == replaced and not is_blank(value)
        for other, value in attributes.items()
    ):
        raise PlanError(f"planner reads {replaced!r}: use that spelling, or a name unlike it")


@functools.lru_cache(maxsize=1024)
def _find_replaced_attribute(name: str, scope: Scope) -> str | None:
    if name in ATTRIBUTE_NAMES or name.startswith(ESCAPE_PREFIX):
        return None
    by_word = _ATTRIBUTE_BY_WORD[scope]
    return next((by_word[word] for word in by_word if contains_word(name, word)), None)


@functools.lru_cache(maxsize=1024)
def _resolve_name(name: str, scope: Scope) -> str:
    """Return the canonical spelling of `name`, or `name` itself if it is the user's own."""
    if (canonical := normalize_attribute_name(name)) in _NAMES_BY_SCOPE[scope]:
        return canonical
    if canonical in _GENERIC_NAMES or fold_name(name) in _ENGLISH_WORDS:
        return name
    if scope == "edge" and has_same_stem(name, "keys"):
        raise PlanError("planner reads 'lock' on an edge, and 'keys' on a node: use one of those")
    if similar := find_near_miss(name, _NAMES_BY_SCOPE[scope]):
        raise PlanError(f"planner reads {similar!r}: use that spelling, or a name unlike it")
    for other_scope, known_names in _NAMES_BY_SCOPE.items():
        for candidate in known_names:
            is_variant = candidate in _OBSTACLE_NAMES and has_same_stem(name, candidate)
            if is_variant or candidate == canonical:
                raise PlanError(
                    f"{candidate!r} belongs on {_SCOPE_NAMES[other_scope]}: move it there, or "
                    "use a name unlike it"
                )
    return name
