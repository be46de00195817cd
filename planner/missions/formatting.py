"""Format a `MissionSolution` as an English sentence."""

import itertools
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence

from planner.missions.mission_graph import MissionEdge, MissionGraph
from planner.missions.solver import MissionSolution
from planner.validation import escape_terminal_controls

# A longer list of actions, rooms or locks is truncated in the middle.
_MAX_LISTED_ITEMS = 30


def format_solution(
    solution: MissionSolution, mission: MissionGraph, node_names: Sequence[Hashable]
) -> str:
    """Return one sentence: why `mission` cannot be won, else a losing play, else a winning play.

    `node_names` has the name of each node, or None for an unnamed one.
    """
    formatter = _SolutionFormatter(mission, node_names)
    if solution.winning_play is None:
        return f"you cannot win: {formatter.format_blocked_edges(solution.blocked_edges)}"
    if solution.losing_play is not None:
        play_text = formatter.format_play(solution.losing_play, "the exit is out of reach")
        return f"you can lose: {play_text}"
    play_text = formatter.format_play(solution.winning_play, "leave by the exit")
    return f"you can win, and cannot lose: {play_text}"


def format_unreachable_nodes(
    nodes: Sequence[int], mission: MissionGraph, node_names: Sequence[Hashable]
) -> str:
    """Return a clause that lists `nodes`, which no play of `mission` enters."""
    return f"unreachable: {_SolutionFormatter(mission, node_names).format_rooms(nodes, ', ')}"


class _SolutionFormatter:
    def __init__(self, mission: MissionGraph, node_names: Sequence[Hashable]) -> None:
        self._mission = mission
        self._node_names = node_names

    def format_play(self, play: Sequence[MissionEdge], ending: str) -> str:
        """Return the actions of `play`, then `ending`, then the rooms that it visits."""
        nodes = self._mission.start, *(edge.target for edge in play)
        rooms = self.format_rooms(nodes, " > ")
        actions = ", then ".join(_truncate_items([*self._iterate_actions(play), ending]))
        return f"{actions} (the way: {rooms})"

    def format_rooms(self, nodes: Sequence[int], separator: str) -> str:
        """Return the names of `nodes`, joined by `separator`."""
        return separator.join(_truncate_items([self._format_room(node) for node in nodes]))

    def format_blocked_edges(self, edges: Sequence[MissionEdge]) -> str:
        """Return a statement that the exit is unreachable, and the keys that `edges` need."""
        mission = self._mission
        reasons = [
            f"the {self._format_room(edge.target)} door needs {_format_key(name)}"
            + ("" if self._has_key(name) else ", which is nowhere")
            for edge in edges
            if edge.lock_index is not None and (name := mission.lock_names[edge.lock_index])
        ]
        start, exit = self._format_room(mission.start), self._format_room(mission.exit)
        summary = f"no play leads from {start} to {exit}"
        return "; ".join([summary, *_truncate_items(list(dict.fromkeys(reasons)))])

    def _iterate_actions(self, play: Sequence[MissionEdge]) -> Iterator[str]:
        """Yield a phrase for each lock opened, drop taken and key collected in `play`."""
        mission = self._mission
        visited_nodes: set[int] = set()
        opened_locks: set[int] = set()
        reusable_key_names: set[str] = set()
        for edge in itertools.chain([None], play):
            node = edge.target if edge else mission.start
            if edge and edge.lock_index is not None and edge.lock_index not in opened_locks:
                opened_locks.add(edge.lock_index)
                name = mission.lock_names[edge.lock_index]
                door = f"the {self._format_room(node)} door"
                if name in reusable_key_names:
                    yield f"open {door} with {_format_key(name)}"
                else:
                    yield f"spend {_format_key(name)} on {door}"
            if edge and edge.one_way:
                yield f"drop from {self._format_room(edge.source)} to {self._format_room(node)}"
            if node not in visited_nodes and node != mission.exit:
                visited_nodes.add(node)
                keys = mission.useful_keys.get(node, ())
                reusable_key_names.update(key.name for key in keys if not key.spent)
                key_counts = Counter(key.name for key in keys)
                if node == mission.start:
                    key_counts -= Counter(key.name for key in mission.held_keys)
                for name, count in key_counts.items():
                    multiplier = f" x{count}" if count > 1 else ""
                    yield f"take {_format_key(name)}{multiplier} in {self._format_room(node)}"

    def _has_key(self, name: str) -> bool:
        return any(key.name == name for keys in self._mission.useful_keys.values() for key in keys)

    def _format_room(self, node: int) -> str:
        name = self._node_names[node]
        if name is None:
            return f"room #{node + 1}"
        text = str(name)
        return _escape_name(text) if text[:1].isalpha() else f"room {_escape_name(text)}"


def _format_key(name: str) -> str:
    if name[-1:].isdigit() or "key" in name.lower():
        return _escape_name(name)
    return f"the {_escape_name(name)} key"


def _escape_name(name: str) -> str:
    """Return `name`, or its ASCII literal if it contains terminal control characters."""
    return name if escape_terminal_controls(name) == name else ascii(name)


def _truncate_items(items: list[str]) -> list[str]:
    """Replace the middle of `items` with a count if there are more than `_MAX_LISTED_ITEMS`."""
    if len(items) <= _MAX_LISTED_ITEMS:
        return items
    head, tail = items[: _MAX_LISTED_ITEMS // 2], items[-_MAX_LISTED_ITEMS // 2 :]
    return [*head, f"{len(items) - _MAX_LISTED_ITEMS} more", *tail]
