"""Recognize a first row that holds column headings or a title instead of an edge."""

from collections.abc import Sequence

from planner.missions.spelling import fold_name

#: The headings of an edge's two ends. A row with either pair is always a header.
END_HEADINGS = (("source", "target"), ("from", "to"))
_HEADING_NOUNS = ("room", "node", "vertex")
_HEADING_QUALIFIERS = (*END_HEADINGS, ("a", "b"), ("1", "2"))

type NamePair = tuple[str, str]


def is_first_pair_isolated(pairs: Sequence[NamePair]) -> bool:
    """Return whether `pairs` has other pairs, and none of them shares a name with the first.

    Repeats of the first pair are ignored. As an edge, it would make the graph disconnected.
    """
    other_names = _collect_other_names(pairs)
    return bool(other_names) and other_names.isdisjoint(pairs[0])


def is_first_pair_generic(pairs: Sequence[NamePair]) -> bool:
    """Return whether `pairs[0]` is like `Room A, Room B`, and no other name has that prefix."""
    return any(
        tuple(fold_name(name).replace(noun, "") for name in pairs[0]) in _HEADING_QUALIFIERS
        and all(noun in fold_name(name) for name in pairs[0])
        and not any(fold_name(name).startswith(noun) for name in _collect_other_names(pairs))
        for noun in _HEADING_NOUNS
    )


def _collect_other_names(pairs: Sequence[NamePair]) -> set[str]:
    return {name for pair in pairs if pair != pairs[0] for name in pair}
