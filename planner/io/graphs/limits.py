"""Limits on what a graph file expands to. A short file can describe a very large graph."""

import attrs

from planner.errors import PlanError
from planner.io.graphs.attribute_values import Attributes

#: Edges between sets of nodes in DOT, where `{a b} -- {c d}` is four edges.
MAX_EXPANDED_EDGE_COUNT = 100_000
MAX_SUBGRAPH_DEPTH = 100
#: Over all nodes and edges. A default counts once for each one that it applies to.
MAX_ATTRIBUTE_COUNT = 2_000_000
MAX_ATTRIBUTE_CHARACTER_COUNT = 100_000_000


@attrs.define
class AttributeCounter:
    """The total size of the attributes that one file assigns to its nodes and edges."""

    attribute_count: int = 0
    character_count: int = 0

    def add_attributes(self, attributes: Attributes, owner_count: int = 1) -> None:
        """Count `attributes` for `owner_count` nodes or edges. Raises PlanError past a limit."""
        self.attribute_count += owner_count * len(attributes)
        self.character_count += owner_count * sum(
            len(name) + len(str(value)) for name, value in attributes.items()
        )
        if (
            self.attribute_count > MAX_ATTRIBUTE_COUNT
            or self.character_count > MAX_ATTRIBUTE_CHARACTER_COUNT
        ):
            raise PlanError(
                f"with defaults applied, the attributes exceed the limit of {MAX_ATTRIBUTE_COUNT} "
                f"values or {MAX_ATTRIBUTE_CHARACTER_COUNT} characters: remove unused attributes"
            )
