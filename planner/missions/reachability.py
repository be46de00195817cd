"""The nodes that some play enters, if the player may walk on through the exit."""

from collections.abc import Set
from functools import cached_property

import attrs

from planner.missions.mission_graph import MissionGraph
from planner.missions.search import search_reachable_nodes


class Reachability:
    """Exact reachability queries on one mission graph. Results are cached."""

    def __init__(self, mission: MissionGraph) -> None:
        # An isolated node replaces the exit, so that no play ends.
        endless = attrs.evolve(mission, node_count=mission.node_count + 1, exit=mission.node_count)
        self._contracted = endless.contract_nodes()
        labels = endless.contracted_node_by_node
        self._contracted_nodes = [labels[node] for node in range(mission.node_count)]

    def is_reachable(self, node: int) -> bool:
        """Return whether some play enters `node`."""
        return self._contracted_nodes[node] in self._reached_nodes

    def find_required_keys(self, node: int) -> frozenset[str]:
        """Return each name without whose keys no play enters `node`, which must be reachable."""
        return frozenset(
            name
            for name, reached_nodes in self._reached_nodes_by_excluded_name.items()
            if self._contracted_nodes[node] not in reached_nodes
        )

    @cached_property
    def stages(self) -> list[list[int]]:
        """The reachable nodes, grouped by stage, in ascending order within each.

        A node is in the first stage for which a play enters it with only the keys of earlier ones.
        """
        stage_by_node: dict[int, int] = {}
        stage_count = 0
        while new_nodes := self._search_with_keys_in(stage_by_node.keys()) - stage_by_node.keys():
            stage_by_node |= dict.fromkeys(new_nodes, stage_count)
            stage_count += 1
        stages: list[list[int]] = [[] for _ in range(stage_count)]
        for node, contracted_node in enumerate(self._contracted_nodes):
            if contracted_node in stage_by_node:
                stages[stage_by_node[contracted_node]].append(node)
        return stages

    @cached_property
    def _reached_nodes(self) -> set[int]:
        return search_reachable_nodes(self._contracted)

    @cached_property
    def _reached_nodes_by_excluded_name(self) -> dict[str, set[int]]:
        names = {key.name for keys in self._contracted.keys.values() for key in keys}
        return {name: search_reachable_nodes(self._contracted.exclude_keys(name)) for name in names}

    def _search_with_keys_in(self, nodes: Set[int]) -> set[int]:
        keys = {node: keys for node, keys in self._contracted.keys.items() if node in nodes}
        return search_reachable_nodes(attrs.evolve(self._contracted, keys=keys))
