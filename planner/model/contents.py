"""Gameplay objects: keys, locks and spawns."""

import itertools
from collections.abc import Iterable, Iterator

import attrs

from planner.geometry.cells import Cell
from planner.model.door import Door
from planner.validation import validate_cell


# Games compute cells and flags with numpy, whose scalars no file format accepts.
def _validate_cell(cell: Cell) -> Cell:
    return validate_cell("cell", cell)


def _validate_key_cell(cell: Cell | None) -> Cell | None:
    return None if cell is None else validate_cell("key", cell)


@attrs.frozen
class Key:
    """A key, an item or a lever that opens the locks with the same name."""

    #: The name of the locks that it opens.
    name: str
    #: The cell that it occupies.
    cell: Cell = attrs.field(converter=_validate_cell)
    #: Whether opening one lock consumes it.
    spent: bool = attrs.field(default=False, converter=bool)


@attrs.frozen
class Lock:
    """Doors that stay closed until the player has a key of the same name."""

    #: The locked doors.
    doors: tuple[Door, ...] = attrs.field(converter=tuple[Door, ...])
    #: The cell of a key that opens it. None only if the level has no such key.
    key: Cell | None = attrs.field(converter=_validate_key_cell)
    #: The name of its keys. The default derives from `key`, so it is specific to this lock.
    name: str = attrs.Factory(lambda lock: f"key at {lock.key}", takes_self=True)
    #: Whether reaching the exit requires its key. `add_locks` creates and replaces only such locks.
    required: bool = attrs.field(default=False, kw_only=True, converter=bool)


@attrs.frozen
class Spawn:
    """An item, a monster or a trap."""

    #: A user-defined type name.
    kind: str
    #: The cell that it occupies.
    cell: Cell = attrs.field(converter=_validate_cell)
    #: Whether it blocks its cell, as a crate does. No solid spawn makes a free cell unreachable.
    solid: bool = attrs.field(default=False, kw_only=True, converter=bool)


def iterate_unused_names(prefix: str, existing: Iterable[Lock | Key]) -> Iterator[str]:
    """Return an iterator over "`prefix` 1", "`prefix` 2", ... that skips names in `existing`."""
    used = {item.name for item in existing}
    return (name for number in itertools.count(1) if (name := f"{prefix} {number}") not in used)
