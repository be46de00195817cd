"""Parse DOT into nodes and edges, with Graphviz's rules for subgraphs and defaults.

Graphviz's own parser reports errors only on the process's standard error, has no limit on the
edges that it creates, and loses names that start with `%`. pygraphviz also cannot distinguish an
HTML label from a string. pydot drops the edges in subgraphs.
"""

import itertools
from collections.abc import Collection

import attrs

from planner.io.graphs.attribute_values import Attributes
from planner.io.graphs.dot_tokens import DotTokenStream
from planner.io.graphs.limits import MAX_EXPANDED_EDGE_COUNT, MAX_SUBGRAPH_DEPTH, AttributeCounter
from planner.io.graphs.raw_graph import RawGraph, get_edge_key_attributes


@attrs.define
class _DotSubgraph:
    """The root graph or a subgraph. A named subgraph keeps its state when it is reopened."""

    #: By "graph", "node" or "edge". Those inherited from the parent are not included.
    defaults: dict[str, Attributes] = attrs.Factory(dict)
    #: Includes the nodes of its descendants. The keys are an ordered set.
    nodes: dict[str, None] = attrs.Factory(dict)
    children: dict[str, _DotSubgraph] = attrs.Factory(dict)
    #: The operands of the statement that is being parsed in it. A list is a list of nodes.
    operands: list[Collection[str]] = attrs.Factory(list)


def parse_dot(source: str) -> RawGraph:
    """Return the first graph in `source`. Values keep their escapes, and ports are dropped."""
    return _DotParser(source).parse_graph()


class _DotParser:
    def __init__(self, source: str) -> None:
        self._tokens = DotTokenStream(source)
        self._raw_graph = RawGraph()
        self._stack = [_DotSubgraph(defaults={"graph": self._raw_graph.attributes})]
        self._attribute_counter = AttributeCounter()
        self._expanded_edge_count = 0
        self._keyed_edges: dict[tuple[str, str, str | None], Attributes] = {}
        self._is_strict = bool(self._tokens.accept_token("strict"))
        self._is_directed = self._tokens.expect_token("graph", "digraph").kind == "digraph"

    def parse_graph(self) -> RawGraph:
        """Parse the body. Each iteration reads one operand, so subgraphs need no recursion."""
        tokens = self._tokens
        self._accept_id()
        tokens.expect_token("{")
        while True:
            operands = self._stack[-1].operands
            if tokens.current.kind in ("subgraph", "{"):
                self._open_subgraph()
            elif not operands and tokens.current.kind == "}":
                if len(self._stack) == 1:
                    return self._raw_graph
                tokens.expect_token("}")
                self._add_operand(self._stack.pop().nodes)
            elif not operands and (keyword := tokens.accept_token("graph", "node", "edge")):
                if tokens.current.kind != "[":
                    tokens.reject_token(f"'[' after the keyword {keyword.text}")
                self._set_defaults(keyword.kind, self._parse_attribute_lists())
            else:
                name = self._expect_id()
                if not operands and tokens.accept_token("="):
                    self._set_defaults("graph", {name: self._expect_id()})
                else:
                    self._add_operand(self._parse_node_list(name))

    def _accept_id(self) -> str | None:
        if (token := self._tokens.accept_token("name", "string")) is None:
            return None
        parts = [token.text]
        while token.kind == "string" and self._tokens.accept_token("+"):
            parts.append(self._tokens.expect_token("string").text)
        return "".join(parts) if len(parts) > 1 else token.text

    def _expect_id(self) -> str:
        if (text := self._accept_id()) is None:
            self._tokens.reject_token("a name (in quotes, unless it is a single word or number)")
        return text

    def _parse_attribute_lists(self) -> Attributes:
        attributes = {}
        while self._tokens.accept_token("["):
            while not self._tokens.accept_token("]"):
                name = str(self._expect_id())
                self._tokens.expect_token("=")
                attributes[name] = self._expect_id()
                self._tokens.accept_token(",", ";")
        return attributes

    def _parse_node_list(self, first_node: str) -> list[str]:
        """Parse the rest of `a:port:compass, b, c`, and declare its nodes."""
        nodes = [str(first_node)]
        while True:
            self._declare_node(nodes[-1])
            for _ in ("port", "compass"):
                if self._tokens.accept_token(":"):
                    self._expect_id()
            if not self._tokens.accept_token(","):
                return nodes
            nodes.append(str(self._expect_id()))

    def _open_subgraph(self) -> None:
        name = self._accept_id() if self._tokens.accept_token("subgraph") else None
        brace = self._tokens.expect_token("{")
        if len(self._stack) > MAX_SUBGRAPH_DEPTH:
            self._tokens.raise_error(
                f"subgraphs are nested past the limit of {MAX_SUBGRAPH_DEPTH}: flatten them",
                brace.offset,
            )
        children = self._stack[-1].children
        self._stack.append(
            _DotSubgraph() if name is None else children.setdefault(name, _DotSubgraph())
        )

    def _set_defaults(self, kind: str, attributes: Attributes) -> None:
        if kind == "graph" and len(self._stack) > 1:
            self._raw_graph.subgraph_attributes.append(attributes)
        self._stack[-1].defaults.setdefault(kind, {}).update(attributes)
        self._tokens.accept_token(";")

    def _copy_defaults(self, kind: str) -> Attributes:
        attributes: Attributes = {}
        for subgraph in self._stack:
            if defaults := subgraph.defaults.get(kind):
                self._attribute_counter.add_attributes(defaults)
                attributes |= defaults
        return attributes

    def _declare_node(self, node: str) -> None:
        if node not in self._raw_graph.nodes:
            self._raw_graph.declare_node(node, self._copy_defaults("node"))
        for subgraph in reversed(self._stack):
            if node in subgraph.nodes:
                break
            subgraph.nodes[node] = None

    def _add_operand(self, nodes: Collection[str]) -> None:
        """Append `nodes` to the current statement, and execute it if no edge operator follows."""
        tokens = self._tokens
        operands = self._stack[-1].operands
        operands.append(nodes)
        operator = "->" if self._is_directed else "--"
        if tokens.accept_token(operator):
            return
        if tokens.current.kind in ("--", "->"):
            tokens.reject_token(f"{operator!r} in a {'digraph' if self._is_directed else 'graph'}")
        offset = tokens.current.offset
        attributes = self._parse_attribute_lists()
        if len(operands) > 1:
            self._add_edges(operands, attributes, offset)
        elif isinstance(nodes, list):  # Graphviz ignores attributes after a lone subgraph.
            self._attribute_counter.add_attributes(attributes, len(nodes))
            for node in nodes:
                self._raw_graph.nodes[node].update(attributes)
        operands.clear()
        tokens.accept_token(";")

    def _add_edges(
        self, operands: list[Collection[str]], attributes: Attributes, offset: int
    ) -> None:
        key = attributes.pop("key", None)
        attributes |= get_edge_key_attributes(key)
        for tails, heads in itertools.pairwise(operands):
            edge_count = len(tails) * len(heads)
            if edge_count == 0:
                continue
            self._expanded_edge_count += edge_count if edge_count > 1 else 0
            if self._expanded_edge_count > MAX_EXPANDED_EDGE_COUNT:
                self._tokens.raise_error(
                    f"joining {len(tails)} nodes to {len(heads)} nodes creates an edge for every "
                    f"pair, which takes the file past the limit of {MAX_EXPANDED_EDGE_COUNT} such "
                    "edges: list only the pairs that need a road",
                    offset,
                )
            self._attribute_counter.add_attributes(attributes, edge_count)
            for tail, head in itertools.product(tails, heads):
                self._find_or_create_edge(tail, head, key).update(attributes)

    def _find_or_create_edge(self, tail: str, head: str, key: str | None) -> Attributes:
        """Return the edge's attributes. An edge is reused in a strict graph or by its `key`."""
        ends = (tail, head) if self._is_directed or tail < head else (head, tail)
        identity = (*ends, None if self._is_strict else key)
        if (attributes := self._keyed_edges.get(identity)) is None:
            attributes = self._copy_defaults("edge")
            self._raw_graph.edges.append((tail, head, attributes))
            if self._is_strict or key is not None:
                self._keyed_edges[identity] = attributes
        return attributes
