"""Incremental layout: place each room next to the previous one, chain by chain, with backtracking.

This is the approach of Ma, Vining, Lefebvre and Sheffer, and of Edgar, with a greedy choice among
a few random placements instead of simulated annealing.
"""

import itertools
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

from planner.graph_layout.chains import RoomChain, decompose_into_chains
from planner.graph_layout.drawing import GraphDrawing, MapLimits
from planner.graph_layout.embedding import Embedding, SideConstraints
from planner.graph_layout.partial_drawing import DrawingCheckpoint, PartialDrawing
from planner.graph_layout.room_specs import RoomShapeSpec, get_variant_door_sites
from planner.model import Box, Cell, Direction, Room
from planner.model.room import translate_room
from planner.rng import choose_integer, choose_item

# The placements sampled for a room, and how many of the free ones are attempted.
_SAMPLE_COUNT = 20
_MAX_CANDIDATES = 5
# A chain that has failed this often is unlikely to succeed.
_MAX_CHAIN_FAILURES = 40
_SHARED_WALL_PROBABILITY = 0.7
_MAX_GRID_CELLS = 50_000_000


class SearchLimits(NamedTuple):
    """The bounds of one search."""

    #: The maximum number of steps from door to door, for `road_width=1`.
    max_road_length: int
    #: The budget of placement attempts per room of the graph, which bounds the running time.
    attempts_per_room: float
    #: If above 0, rooms share no wall, and roads to new rooms have at least this many steps.
    min_road_length: int = 0


class _CandidatePlacement(NamedTuple):
    cost: float
    box: Box
    #: The room at (0, 0), or None for a rectangle.
    variant: Room | None


def draw_incrementally(
    embedding: Embedding,
    specs: Sequence[RoomShapeSpec],
    sides: SideConstraints,
    road_width: int,
    size_limit: MapLimits,
    search_limits: SearchLimits,
    rng: Random,
) -> GraphDrawing | None:
    """Return a drawing within `size_limit`, or None if none is found within `search_limits`."""
    pitch = sum(sum(spec.size) for spec in specs) // (2 * len(specs)) + 1
    max_side = max(max(spec.max_size) for spec in specs)
    base_side = 4 * (math.isqrt(len(specs)) + 2) * pitch + 4 * max_side
    horizontal_count = sum(side.is_horizontal for side in sides.values())
    grid_width = base_side + 3 * pitch * horizontal_count
    grid_height = base_side + 3 * pitch * (len(sides) - horizontal_count)
    if grid_width * grid_height > _MAX_GRID_CELLS:
        return None
    first_room, chains = decompose_into_chains(embedding, rng)
    drawing = PartialDrawing((grid_width, grid_height), road_width, sides, size_limit)
    search = _ChainSearch(
        drawing=drawing,
        specs=specs,
        chains=chains,
        sides=sides,
        road_width=road_width,
        pitch=pitch,
        limits=search_limits,
        rng=rng,
    )
    if not search.run(first_room, (grid_width // 2, grid_height // 2)):
        return None
    return drawing.to_drawing()


class _ChainSearch:
    """A backtracking search that adds `chains` to `drawing`.

    `pitch` is the mean side of a room plus one wall. In the methods, `slack` is the number of times
    that the current chain has failed, and relaxes its constraints.
    """

    def __init__(
        self,
        drawing: PartialDrawing,
        specs: Sequence[RoomShapeSpec],
        chains: Sequence[RoomChain],
        sides: SideConstraints,
        road_width: int,
        pitch: int,
        limits: SearchLimits,
        rng: Random,
    ) -> None:
        self._drawing, self._specs, self._chains, self._sides = drawing, specs, chains, sides
        self._road_width, self._pitch, self._rng = road_width, pitch, rng
        self._remaining_attempts = limits.attempts_per_room * (len(specs) + 10)
        self._min_road_length, self._max_road_length = (
            limits.min_road_length,
            limits.max_road_length,
        )
        # For each chain and each of its rooms: how many roads and rooms later chains attach to it.
        self._pending_counts: list[dict[int, tuple[int, int]]] = []
        road_counts, room_counts = Counter[int](), Counter[int]()
        for chain in reversed(chains):
            members = [chain.start, *chain.rooms, *([] if chain.end is None else [chain.end])]
            self._pending_counts.append(
                {room: (road_counts[room], room_counts[room]) for room in members}
            )
            road_counts.update([chain.start] if chain.end is None else [chain.start, chain.end])
            if chain.end in (None, chain.start):
                room_counts[chain.start] += sum(room_counts[room] + 1 for room in chain.rooms)
        self._pending_counts.reverse()

    def run(self, first_room: int, origin: Cell) -> bool:
        """Place `first_room` at `origin` and then every chain. Return whether that succeeded.

        Each failure allows a chain longer roads, and every third one also undoes earlier chains.
        """
        drawing, rng = self._drawing, self._rng
        variant, size = self._choose_shape(first_room, may_resize=False)
        if not drawing.has_space(box := Box.from_cell(origin, *size)):
            return False
        drawing.add_room(first_room, _create_room(box, variant))
        checkpoints: list[DrawingCheckpoint] = []
        failure_counts = [0] * len(self._chains)
        while (chain_index := len(checkpoints)) < len(self._chains):
            checkpoints.append(drawing.create_checkpoint())
            if self._place_chain(chain_index, slack=failure_counts[chain_index]):
                continue
            failure_counts[chain_index] += 1
            failure_count = failure_counts[chain_index]
            if self._remaining_attempts <= 0 or failure_count > _MAX_CHAIN_FAILURES:
                return False
            if failure_count % 3 == 0:
                chain_index = max(chain_index - choose_integer(rng, 1, failure_count // 2 + 1), 0)
            drawing.restore_checkpoint(checkpoints[chain_index])
            del checkpoints[chain_index:]
        return True

    def _place_chain(self, chain_index: int, slack: int) -> bool:
        """Add the rooms and roads of one chain. Return whether that succeeded."""
        chain = self._chains[chain_index]
        if not chain.rooms:
            self._remaining_attempts -= 1
            return self._close_chain(chain_index, chain.start, slack, may_wind=True)
        for position, previous_room in enumerate([chain.start, *chain.rooms[:-1]]):
            self._remaining_attempts -= 1
            checkpoint = self._drawing.create_checkpoint()
            candidates = self._sample_candidates(chain, position, previous_room, slack)
            for attempt, candidate in enumerate(candidates):
                if self._place_room(
                    chain_index, position, previous_room, candidate, slack, may_wind=attempt == 0
                ):
                    break
                self._drawing.restore_checkpoint(checkpoint)
            else:
                return False
        return True

    def _place_room(
        self,
        chain_index: int,
        position: int,
        previous_room: int,
        candidate: _CandidatePlacement,
        slack: int,
        may_wind: bool,
    ) -> bool:
        """Add the room at `position` in a chain as `candidate`, with its roads.

        Return False if a road cannot be built, or if any room loses an exit that it needs.
        """
        drawing, chain = self._drawing, self._chains[chain_index]
        room, is_last = chain.rooms[position], position == len(chain.rooms) - 1
        drawing.add_room(room, _create_room(candidate.box, candidate.variant))
        road = drawing.add_road(previous_room, room, self._get_length_limit(slack), may_wind=False)
        has_end = chain.end is not None
        will_close = has_end and not is_last
        previous_is_end = will_close and previous_room == chain.end
        return (
            road is not None
            and self._reserve_exits(chain_index, previous_room, slack, extra_exit=previous_is_end)
            and self._reserve_exits(chain_index, room, slack, extra_exit=will_close)
            and drawing.relocate_blocked_exits([candidate.box, *road.legs()])
            and (not (has_end and is_last) or self._close_chain(chain_index, room, slack, may_wind))
        )

    def _close_chain(self, chain_index: int, last_room: int, slack: int, may_wind: bool) -> bool:
        """Build the road from `last_room` to the chain's `end`. Return whether that succeeded."""
        end = self._chains[chain_index].end
        assert end is not None
        road = self._drawing.add_road(last_room, end, self._get_length_limit(slack), may_wind)
        return (
            road is not None
            and self._reserve_exits(chain_index, last_room, slack, extra_exit=False)
            and self._reserve_exits(chain_index, end, slack, extra_exit=False)
            and self._drawing.relocate_blocked_exits(road.legs())
        )

    def _reserve_exits(self, chain_index: int, room: int, slack: int, extra_exit: bool) -> bool:
        """Reserve an exit for each pending road of `room`, plus one if `extra_exit`.

        The required depth grows with the number of pending rooms, and shrinks with `slack`.
        """
        road_count, room_count = self._pending_counts[chain_index][room]
        depth = 4 + min(self._pitch * room_count // 2, 8 * self._pitch) // (1 + slack // 4)
        return self._drawing.reserve_exits(room, road_count + extra_exit, depth)

    def _get_length_limit(self, slack: int) -> int:
        """Return the maximum road length after `slack` failures."""
        return min(6 + slack, self._max_road_length) + 2 * (self._road_width - 1)

    def _sample_candidates(
        self, chain: RoomChain, position: int, previous_room: int, slack: int
    ) -> Iterator[_CandidatePlacement]:
        """Sample placements next to `previous_room`, and return the cheapest free ones in order."""
        drawing, rng, room = self._drawing, self._rng, chain.rooms[position]
        exit_side = self._sides.get((previous_room, room))
        entry_side = self._sides.get((room, previous_room))
        required_side = exit_side or (entry_side and entry_side.opposite)
        sites = [
            site
            for side, side_sites in drawing.router.get_door_sites(previous_room).items()
            if required_side in (None, side)
            for site in side_sites
        ]
        remaining_count = len(chain.rooms) - 1 - position
        closes_chain = chain.end is not None and not remaining_count
        # One gap for all candidates, or the cost would always select the shortest.
        long_gap = self._min_road_length and choose_integer(
            rng, self._min_road_length, self._max_road_length - 2
        )
        candidates = []
        for _ in range(_SAMPLE_COUNT * (1 + closes_chain) if sites else 0):
            site = choose_item(rng, sites)
            variant, size = self._choose_shape(room, may_resize=closes_chain or slack > 0)
            if door_offset := self._choose_door_cell(variant, size, site.direction.opposite):
                if long_gap:
                    gap = long_gap
                elif rng.random() < _SHARED_WALL_PROBABILITY:
                    gap = 0
                else:
                    gap = choose_integer(rng, 2, self._get_length_limit(slack) - 2)
                x, y = site.get_cell(choose_integer(rng, site.first_lane, site.last_lane), gap)
                box = Box.from_cell((x - door_offset[0], y - door_offset[1]), *size)
                cost = self._compute_cost(box, gap, chain.end, remaining_count)
                candidates.append(_CandidatePlacement(cost, box, variant))
        candidates.sort(key=lambda candidate: candidate.cost)
        free = (candidate for candidate in candidates if drawing.has_space(candidate.box))
        return itertools.islice(free, _MAX_CANDIDATES)

    def _choose_shape(self, room: int, may_resize: bool) -> tuple[Room | None, tuple[int, int]]:
        """Return a random variant of `room`, or None for a rectangle, and its size.

        A rectangle has its preferred size, or any allowed size if `may_resize`.
        """
        spec, rng = self._specs[room], self._rng
        if spec.variants:
            variant = choose_item(rng, spec.variants)
            return variant, (variant.width, variant.height)
        if not may_resize:
            return None, spec.size
        width, height = (
            choose_integer(rng, *bounds) for bounds in zip(spec.min_size, spec.max_size)
        )
        return None, (width, height)

    def _choose_door_cell(
        self, variant: Room | None, size: tuple[int, int], side: Direction
    ) -> Cell | None:
        """Return a random door cell in the wall `side` of a room at (0, 0), if it has a site."""
        if variant:
            sites = get_variant_door_sites(variant, self._road_width)[side]
            if not sites:
                return None
            site = choose_item(self._rng, sites)
            return site.get_cell(choose_integer(self._rng, site.first_lane, site.last_lane))
        length, depth = size[::-1] if side.is_horizontal else size
        # Avoid the corners if the wall is long enough.
        inset = length >= self._road_width + 2
        lane = choose_integer(self._rng, inset, length - self._road_width - inset)
        wall = depth if side.is_increasing else -1
        return (wall, lane) if side.is_horizontal else (lane, wall)

    def _compute_cost(self, box: Box, gap: int, end: int | None, remaining_count: int) -> float:
        """Return the cost, in cells, of a room at `box` that is `gap` from the previous room.

        It penalises growth of the bounding box, and distance from the chain's `end` room that the
        chain's `remaining_count` further rooms cannot span.
        """
        bounds = self._drawing.bounding_box
        assert bounds
        new_bounds = bounds.union(box)
        growth = (new_bounds.area - bounds.area) / (new_bounds.width + new_bounds.height) * 2
        x_offset = abs(box.left + box.right - bounds.left - bounds.right)
        y_offset = abs(box.top + box.bottom - bounds.top - bounds.bottom)
        cost = growth + (x_offset + y_offset) / 8 + gap / 4 + 2 * self._rng.random()
        if end is None:
            return cost
        end_box = self._drawing.rooms[end].box
        distance = box.measure_gap(end_box)
        if remaining_count:
            return cost / 4 + 2 * max(distance - remaining_count * self._pitch * 0.6, 0)
        # Rooms that do not face each other need a bend.
        overlap = max(
            min(box.right, end_box.right) - max(box.left, end_box.left),
            min(box.bottom, end_box.bottom) - max(box.top, end_box.top),
        )
        return cost / 4 + 2 * distance + 8 * (overlap < self._road_width)


def _create_room(box: Box, variant: Room | None) -> Room:
    """Return `variant` translated to `box`, or a rectangle that fills `box`."""
    if variant:
        return translate_room(variant, box.left, box.top)
    return Room(box.left, box.top, box.width, box.height, b"\1" * box.area)
