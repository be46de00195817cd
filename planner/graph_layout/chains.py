"""Chain decomposition: the order in which to place the rooms of a graph.

Each block (biconnected component) gets an ear decomposition. Cycles come before tree branches,
which are less constrained. A block is built face by face from the inside out, so each new chain
lies outside the rooms already placed.
"""

from collections.abc import Iterator
from random import Random

import attrs

from planner.graph_layout.embedding import BiconnectedComponent, Embedding, HalfEdge
from planner.rng import shuffle_copy


@attrs.frozen
class RoomChain:
    """A path of new rooms from the placed room `start`, optionally to the placed room `end`."""

    start: int
    rooms: list[int]
    end: int | None = None


def decompose_into_chains(embedding: Embedding, rng: Random) -> tuple[int, list[RoomChain]]:
    """Return the first room, and the chains that add every other room and every edge."""
    child_blocks: dict[int, list[BiconnectedComponent]] = {room: [] for room in embedding.rotations}
    for block in embedding.blocks:
        child_blocks[block.root].append(block)
    first_room = embedding.blocks[0].root if embedding.blocks else 0
    subtree_sizes, chains = embedding.subtree_sizes, list[RoomChain]()

    def compute_block_priority(block: BiconnectedComponent) -> tuple[int, int]:
        subtree_size = sum(subtree_sizes[room] for room in block.rotations if room != block.root)
        return len(block.rotations), subtree_size

    def expand_room(room: int) -> Iterator[RoomChain | int]:
        """Yield the chains of the blocks rooted at `room`, and the rooms to expand next."""
        blocks = sorted(child_blocks[room], key=compute_block_priority, reverse=True)
        child_blocks[room] = []
        for block in blocks:
            if len(block.rotations) > 2:
                yield from _iterate_ears(block, rng)
            else:
                yield RoomChain(room, block.rotations[room])
        # Small subtrees first, so that few rooms have pending roads at any time.
        children = (child for block in blocks for child in block.rotations if child != room)
        yield from sorted(children, key=subtree_sizes.__getitem__)

    stack = [expand_room(first_room)]
    while stack:
        match next(stack[-1], None):
            case RoomChain() as chain:
                chains.append(chain)
            case int(room):
                stack.append(expand_room(room))
            case None:
                stack.pop()
    return first_room, chains


def _iterate_ears(block: BiconnectedComponent, rng: Random) -> Iterator[RoomChain | int]:
    """Yield a chain for each inner face of `block`, preceded by the rooms that it encloses."""
    root, faces = block.root, sorted(shuffle_copy(rng, block.faces[1:]), key=len)
    face = next(face for face in faces if any(room == root for room, _ in face))
    root_index = next(index for index, (room, _) in enumerate(face) if room == root)
    ear = face[root_index:] + face[:root_index]
    built_edges: set[HalfEdge] = set()
    placed_rooms = {root}
    while True:
        start, end = ear[0][0], ear[-1][1]
        yield from (room for room, _ in face if room in placed_rooms and room not in (start, end))
        yield RoomChain(start, [room for room, _ in ear[1:]], end)
        built_edges.update(face, (half_edge[::-1] for half_edge in face))
        placed_rooms.update(room for room, _ in face)
        faces.remove(face)
        candidates = [
            (path, face) for face in faces if (path := _find_ear(face, built_edges, placed_rooms))
        ]
        if not candidates:
            return
        ear, face = min(candidates, key=lambda candidate: len(candidate[0]))


def _find_ear(
    face: list[HalfEdge], built_edges: set[HalfEdge], placed_rooms: set[int]
) -> list[HalfEdge]:
    """Return the unbuilt edges of `face` if they form one path through new rooms, or else []."""
    starts = [
        index
        for index, half_edge in enumerate(face)
        if half_edge not in built_edges and face[index - 1] in built_edges
    ]
    if len(starts) != 1:
        return []
    rotated_face = face[starts[0] :] + face[: starts[0]]
    ear = [half_edge for half_edge in rotated_face if half_edge not in built_edges]
    return [] if any(room in placed_rooms for room, _ in ear[1:]) else ear
