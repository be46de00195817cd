"""Planar embedding: a clockwise order of the roads around each room that needs no crossing."""

from collections import deque
from collections.abc import Iterator, Mapping
from random import Random

import attrs
import networkx as nx

from planner.model import Direction
from planner.rng import choose_item, shuffle_copy

#: A graph whose nodes are room indices.
type IndexGraph = nx.Graph[int]
#: One end of a road: (the room at this end, the room at the other end).
type HalfEdge = tuple[int, int]
#: The neighbours of each room, in clockwise order.
type RotationSystem = dict[int, list[int]]
#: The wall through which a road must leave its room, for each constrained half-edge.
type SideConstraints = Mapping[HalfEdge, Direction]
type _AdjacencyLists = dict[int, list[int]]

# A planarity test takes time linear in the block's size, so only small blocks get extra tests.
_MAX_PLANARITY_TESTS = 10
_MAX_SMALL_BLOCK_SIZE = 80
_APEX_NODE = -1


@attrs.frozen(eq=False)
class BiconnectedComponent:
    """An embedded block: a single edge, or a maximal subgraph without a cut vertex."""

    rotations: RotationSystem
    #: The outer face comes first.
    faces: list[list[HalfEdge]]
    #: The cut vertex shared with the parent block, which is on the outer face. For the first
    #: block, any room on the outer face.
    root: int


@attrs.frozen
class Embedding:
    """The rotation system of a planar graph, with its faces and its block tree."""

    rotations: RotationSystem
    #: The half-edges around each face, with the face on their left. The outer face comes first.
    faces: list[list[HalfEdge]]
    #: The largest block comes first, and every other block follows its parent.
    blocks: list[BiconnectedComponent]
    #: The room count of each room's subtree in the block tree, including the room itself.
    subtree_sizes: dict[int, int]


def compute_planar_embedding(graph: IndexGraph, rng: Random) -> Embedding | None:
    """Return a random embedding of the connected `graph`, or None if it is not planar.

    Branches are placed outside cycles where possible.
    """
    if graph.number_of_edges() > 3 * len(graph):
        return None
    if len(graph) == 1:
        return Embedding(rotations={0: []}, faces=[[]], blocks=[], subtree_sizes={0: 1})
    block_tree = _build_block_tree(graph, rng)
    subtree_sizes = dict.fromkeys(graph, 1)
    for adjacency, root in reversed(block_tree[1:]):
        subtree_sizes[root] += sum(subtree_sizes[room] for room in adjacency if room != root)
    blocks = []
    for index, (adjacency, root) in enumerate(block_tree):
        block = _embed_block(adjacency, root if index else None, subtree_sizes, rng)
        if block is None:
            return None
        blocks.append(block)

    rotations: RotationSystem = {}
    for block in blocks:
        largest_first = [block.faces[0], *sorted(block.faces[1:], key=len, reverse=True)]
        first_neighbors = {
            room: neighbor for face in reversed(largest_first) for room, neighbor in face
        }
        for room, rotation in block.rotations.items():
            # Start the rotation just after the room's largest face, so that the child blocks,
            # which are appended later, lie in that face.
            start = rotation.index(first_neighbors[room])
            rotations.setdefault(room, []).extend(rotation[start:] + rotation[:start])
    outer_edge = blocks[0].faces[0][0]
    faces = sorted(iterate_faces(rotations), key=lambda face: outer_edge not in face)
    return Embedding(rotations, faces, blocks, subtree_sizes)


def _build_block_tree(graph: IndexGraph, rng: Random) -> list[tuple[_AdjacencyLists, int]]:
    """Return the shuffled adjacency lists and the root of each block, in breadth-first order.

    The first block, with root -1, is the largest, or an edge at the centre if `graph` is a tree.
    """
    blocks_by_room: dict[int, list[_AdjacencyLists]] = {room: [] for room in graph}
    for edges in shuffle_copy(rng, nx.biconnected_component_edges(graph)):
        block: _AdjacencyLists = {}
        for a, b in shuffle_copy(rng, edges):
            block.setdefault(a, []).append(b)
            block.setdefault(b, []).append(a)
        for room in block:
            blocks_by_room[room].append(block)
    first_block = max((block for blocks in blocks_by_room.values() for block in blocks), key=len)
    if len(first_block) == 2:
        first_block = blocks_by_room[nx.center(graph)[0]][0]
    block_tree = [(first_block, -1)]
    for block, root in block_tree:
        block_tree += [
            (child, room)
            for room in block
            if room != root
            for child in blocks_by_room[room]
            if child is not block
        ]
    return block_tree


def _embed_block(
    adjacency: _AdjacencyLists, root: int | None, subtree_sizes: dict[int, int], rng: Random
) -> BiconnectedComponent | None:
    """Embed a block with `root` and its largest subtrees on the outer face. None if not planar."""
    if all(len(neighbors) <= 2 for neighbors in adjacency.values()):
        rotations = adjacency
    elif planar_rotations := _find_block_rotations(adjacency, root, subtree_sizes, rng):
        rotations = planar_rotations
    else:
        return None
    faces = shuffle_copy(rng, iterate_faces(rotations))

    def score_outer_face(face: list[HalfEdge]) -> tuple[bool, int]:
        return any(room == root for room, _ in face), sum(subtree_sizes[room] for room, _ in face)

    faces.sort(key=score_outer_face, reverse=True)
    if root is None:
        root, _ = choose_item(rng, faces[0])
    return BiconnectedComponent(rotations, faces, root)


def _find_block_rotations(
    adjacency: _AdjacencyLists, root: int | None, subtree_sizes: dict[int, int], rng: Random
) -> RotationSystem | None:
    """Return rotations that put `root` and many large subtrees on one face. None if not planar.

    Rooms can share a face if and only if the graph stays planar when an apex node is joined to all
    of them. Rooms are joined in batches, and a batch that fails is bisected.
    """
    graph: IndexGraph = nx.Graph(adjacency)
    is_planar, best_embedding = nx.check_planarity(graph)
    if not is_planar:
        return None
    rooms_by_priority = sorted(
        shuffle_copy(rng, adjacency),
        key=lambda room: (room != root, -subtree_sizes[room], len(adjacency[room])),
    )
    batches = deque([rooms_by_priority] if len(adjacency) <= _MAX_SMALL_BLOCK_SIZE else [])
    for _ in range(_MAX_PLANARITY_TESTS):
        if not batches:
            break
        batch = batches.popleft()
        apex_edges = [(_APEX_NODE, room) for room in batch]
        graph.add_edges_from(apex_edges)
        is_planar, embedding = nx.check_planarity(graph)
        if is_planar:
            best_embedding = embedding
            continue
        graph.remove_edges_from(apex_edges)
        if half := len(batch) // 2:
            batches.extendleft([batch[half:], batch[:half]])
    assert isinstance(best_embedding, nx.PlanarEmbedding)
    return {
        room: [node for node in best_embedding.neighbors_cw_order(room) if node != _APEX_NODE]
        for room in adjacency
    }


def iterate_faces(rotations: RotationSystem) -> Iterator[list[HalfEdge]]:
    """Yield the half-edges around each face of `rotations`, in traversal order."""
    successors = {
        (before, room): (room, after)
        for room, rotation in rotations.items()
        for before, after in zip(rotation, rotation[1:] + rotation[:1])
    }
    for half_edge in list(successors):
        face = []
        while half_edge in successors:
            face.append(half_edge)
            half_edge = successors.pop(half_edge)
        if face:
            yield face
