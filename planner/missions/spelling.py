"""Compare names that a designer typed, allowing for letter case, separators and typos."""

import itertools
import re
from collections.abc import Iterable

# Shorter names differ by one letter too often to call that a typo, unless it is a transposition.
_MIN_TYPO_LENGTH = 4
# U+2010 to U+2015 are the hyphens and dashes that word processors substitute for "-".
_SEPARATORS = re.compile(r"[\s_.\u2010-\u2015-]+")
_AFFIXES = re.compile(r"(?:is|has)?(.+?)(?:s|ed|edby|name|id|to|room|node)?")
_WORD_BOUNDARY = re.compile(rf"{_SEPARATORS.pattern}|\d+|(?<=[a-z])(?=[A-Z])")


def fold_name(name: str) -> str:
    """Return `name` in lower case and without separators: "One-Way" gives "oneway"."""
    return _SEPARATORS.sub("", name).casefold()


def has_same_stem(first: str, second: str) -> bool:
    """Return whether two names differ only by an affix, as "is_locked" and "lock" do."""
    return _strip_affixes(fold_name(first)) == _strip_affixes(fold_name(second))


def contains_word(name: str, word: str) -> bool:
    """Return whether one word of `name`, or two adjacent ones, have the stem of `word`.

    >>> contains_word("lockedWith", "lock"), contains_word("roadblock", "lock")
    (True, False)
    """
    words = _split_words(name)
    pairs = map("".join, itertools.pairwise(words))
    return any(has_same_stem(part, word) for part in (*words, *pairs))


def find_near_miss(name: str, candidates: Iterable[str]) -> str | None:
    """Return the first of `candidates` that has the stem of `name` or is one typo from it."""
    for candidate in candidates:
        if has_same_stem(name, candidate) or (
            _is_typo(fold_name(name), fold_name(candidate)) and not _is_series(name, candidate)
        ):
            return candidate
    return None


def _split_words(name: str) -> list[str]:
    return [word.casefold() for word in _WORD_BOUNDARY.split(name) if word]


def _is_series(*names: str) -> bool:
    """Return whether `names` differ only in one-letter words, as "fight_a" and "fight_b" do."""
    stems = {tuple(word for word in _split_words(name) if len(word) > 1) for name in names}
    return len(stems) == 1


def _strip_affixes(name: str) -> str:
    return match[1] if (match := _AFFIXES.fullmatch(name)) else name


def _is_typo(first: str, second: str) -> bool:
    """Return whether one inserted, replaced or transposed letter gives one name from the other.

    Another first letter makes another word ("clock"), and another digit a series ("boss2").
    """
    max_length = max(len(first), len(second))
    mismatches = (index for index, pair in enumerate(zip(first, second)) if pair[0] != pair[1])
    prefix_length = next(mismatches, min(len(first), len(second)))
    first, second = first[prefix_length:], second[prefix_length:]
    if first[:1].isdigit() or second[:1].isdigit():
        return False
    is_transposed = first[:2] == second[1::-1] and first[2:] == second[2:]
    is_edited = first[1:] in (second, second[1:]) or first == second[1:]
    if max_length < _MIN_TYPO_LENGTH:
        return is_transposed and max_length == _MIN_TYPO_LENGTH - 1
    return is_transposed or (is_edited and prefix_length > 0)
