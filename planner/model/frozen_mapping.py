"""A read-only mapping that, unlike `types.MappingProxyType`, can be pickled and hashed."""

from collections.abc import Iterable, Iterator, Mapping


class FrozenMapping[K, V](Mapping[K, V]):
    """An immutable copy of `items`, in their order. It equals a dict with the same items."""

    __slots__ = ("_items",)

    def __init__(self, items: Mapping[K, V] | Iterable[tuple[K, V]] = ()) -> None:
        self._items = dict(items)

    def __getitem__(self, key: K) -> V:
        return self._items[key]

    def __iter__(self) -> Iterator[K]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def __eq__(self, other: object) -> bool:
        # The inherited method copies both sides, and rooms are compared in inner loops.
        return self is other or self._items == (
            other._items if isinstance(other, FrozenMapping) else other
        )

    def __hash__(self) -> int:
        return hash(frozenset(self._items.items()))

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self._items,)

    def __repr__(self) -> str:
        return repr(self._items)
