"""Select the method that draws a graph, and reduce the room size until the drawing fits the map."""

import itertools
import math
from collections.abc import Callable, Iterator
from random import Random

import attrs

from planner.graph_layout.drawing import GraphDrawing, MapLimits
from planner.graph_layout.embedding import (
    Embedding,
    IndexGraph,
    SideConstraints,
    compute_planar_embedding,
)
from planner.graph_layout.incremental import SearchLimits, draw_incrementally
from planner.graph_layout.orthogonal import draw_orthogonally
from planner.graph_layout.orthogonalisation import SideConstraintError
from planner.graph_layout.room_specs import RoomShapeSpec
from planner.rng import Seed, create_rng

NO_LIMITS = MapLimits()
_SHORT_ROAD_LENGTH = 10
# The searches with short roads run first.
_SEARCH_SCHEDULE = (
    SearchLimits(max_road_length=8, attempts_per_room=2),
    SearchLimits(max_road_length=_SHORT_ROAD_LENGTH, attempts_per_room=2),
    SearchLimits(max_road_length=30, attempts_per_room=3),
)
# For winding roads: the searches that run before those above, with the longest roads first.
_LONG_ROAD_SCHEDULE = (
    SearchLimits(max_road_length=14, attempts_per_room=3, min_road_length=6),
    SearchLimits(max_road_length=8, attempts_per_room=6, min_road_length=5),
)
# The incremental search rarely succeeds on a block with more faces, so it is skipped.
_MAX_INCREMENTAL_FACES = 18
# The fraction of a map that rooms and their walls are expected to fill.
_EXPECTED_DENSITY = 0.5
# Embeddings are random, and some cannot satisfy the side constraints.
_MAX_EMBEDDING_ATTEMPTS = 24
# An anchor near the border admits few drawings, so each room size gets more attempts:
# fewer on a large graph, where they are slow.
_MAX_ANCHOR_REPEATS, _ANCHOR_ROOM_BUDGET = 6, 150


@attrs.frozen
class DrawingProblem:
    """A planar graph to draw, with the constraints on its rooms and roads."""

    graph: IndexGraph
    #: Returns the spec of each room, given the maximum side length of a floor.
    make_specs: Callable[[int, Random], list[RoomShapeSpec]]
    room_size: tuple[int, int]
    sides: SideConstraints
    road_width: int
    #: Whether to try first for roads that are long enough to wind.
    prefers_long_roads: bool = False


def draw_graph(
    problem: DrawingProblem, embedding: Embedding, limits: MapLimits, seed: Seed
) -> GraphDrawing:
    """Return a drawing within `limits`, with smaller rooms if necessary.

    If none fits, return a drawing with minimum-size rooms. That one does not depend on `limits`, so
    its size is a limit that is known to work.
    """
    min_side, max_side = problem.room_size
    rng = create_rng(seed, "drawing")
    if problem.prefers_long_roads and (
        drawing := _draw_long_roads(problem, embedding, limits, rng)
    ):
        return drawing
    if limits == NO_LIMITS:
        return _find_best_drawing(problem, embedding, max_side, limits, rng)
    for reduced_max_side in _iterate_max_sides(problem, limits):
        drawing = _find_best_drawing(problem, embedding, reduced_max_side, limits, rng)
        if drawing.find_offset(limits):
            return drawing
    rng = create_rng(seed, "small drawing")
    return _find_best_drawing(problem, embedding, min_side, NO_LIMITS, rng)


def _draw_long_roads(
    problem: DrawingProblem, embedding: Embedding, limits: MapLimits, rng: Random
) -> GraphDrawing | None:
    """Return a drawing with no shared wall, with smaller rooms if necessary, or else None."""
    if not _suits_incremental_search(embedding):
        return None
    min_side, max_side = problem.room_size
    sides = dict.fromkeys((max_side, (min_side + max_side) // 2, min_side))
    for side, search_limits in itertools.product(sides, _LONG_ROAD_SCHEDULE):
        specs = problem.make_specs(side, rng)
        drawing = draw_incrementally(
            embedding, specs, problem.sides, problem.road_width, limits, search_limits, rng
        )
        if drawing and drawing.find_offset(limits):
            return drawing
    return None


def _suits_incremental_search(embedding: Embedding) -> bool:
    return all(len(block.faces) <= _MAX_INCREMENTAL_FACES for block in embedding.blocks)


def _iterate_max_sides(problem: DrawingProblem, limits: MapLimits) -> Iterator[int]:
    """Yield each attempt's maximum floor side, from an estimate down to the minimum."""
    min_side, max_side = problem.room_size
    max_width, max_height = limits.max_width, limits.max_height
    if max_width and max_height:
        pitch = math.sqrt(_EXPECTED_DENSITY * max_width * max_height / len(problem.graph))
        max_side = min(max(int(2 * (pitch - 1)) - min_side, min_side), max_side)
    repeat_count = min(max(_ANCHOR_ROOM_BUDGET // len(problem.graph), 1), _MAX_ANCHOR_REPEATS)
    for side in (max_side, max_side, (min_side + max_side) // 2, min_side, min_side):
        yield from [side] * (repeat_count if limits.anchor else 1)


def _find_best_drawing(
    problem: DrawingProblem, embedding: Embedding, max_side: int, limits: MapLimits, rng: Random
) -> GraphDrawing:
    """Return the incremental drawing if its roads are short, or else the better of both methods."""
    specs, sides, road_width = problem.make_specs(max_side, rng), problem.sides, problem.road_width
    incremental = None
    if _suits_incremental_search(embedding):
        for search_limits in _SEARCH_SCHEDULE:
            incremental = draw_incrementally(
                embedding, specs, sides, road_width, limits, search_limits, rng
            )
            if incremental:
                break
            embedding = compute_planar_embedding(problem.graph, rng) or embedding
    if incremental and incremental.max_road_length <= _SHORT_ROAD_LENGTH + 2 * (road_width - 1):
        return incremental
    for remaining_attempts in reversed(range(_MAX_EMBEDDING_ATTEMPTS)):
        try:
            orthogonal = draw_orthogonally(embedding, specs, sides, road_width, rng)
        except SideConstraintError:
            if incremental:
                return incremental
            if not remaining_attempts:
                raise
            embedding = compute_planar_embedding(problem.graph, rng) or embedding
        else:
            break
    return min(
        filter(None, (incremental, orthogonal)),
        key=lambda drawing: (drawing.find_offset(limits) is None, drawing.max_road_length),
    )
