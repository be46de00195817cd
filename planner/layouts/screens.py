"""Screens, as in Zelda and The Binding of Isaac: rooms of one size on a grid."""

from random import Random
from typing import ClassVar

import attrs
import numpy as np

from planner.errors import PlanError
from planner.geometry import masks
from planner.geometry.cells import get_adjacent_cells
from planner.geometry.masks import Mask
from planner.layouts.request import Request
from planner.layouts.traits import Traits
from planner.model import DOOR_MARK, Cell, Room
from planner.rng import pop_random_item
from planner.validation import MAX_PROCESSED_CELLS

# A screen with one selected neighbour is most likely to be selected, which produces branches and
# dead ends.
_PROBABILITY_BY_NEIGHBOR_COUNT = 0, 1, 0.45, 0.1, 0.05


@attrs.frozen
class _ScreenGrid:
    """The possible screens of a map. `xs` and `ys` hold the coordinates of their top left cells."""

    screen_width: int
    screen_height: int
    xs: range
    ys: range
    #: One connected component of usable screens, indexed [row, column].
    free: Mask
    #: The (column, row) of the screen that covers the anchor.
    anchor_screen: Cell | None


def _build_screen_grid(request: Request) -> _ScreenGrid:
    """Return the grid for `request`. Raise PlanError if `room_size` is too small for its doors."""
    min_side, max_side = request.side_ranges[0]
    if max_side < (required_side := request.road_width + 2):
        raise PlanError(
            f"road_width={request.road_width} conflicts with room_size={request.room_size}, as a "
            f"screen's doors would touch: use room_size=({min_side}, {required_side}) or more"
        )
    min_side = max(min_side, required_side)
    width = max(min(max_side, request.width - 2), min_side)
    height = min_side
    anchor_x, anchor_y = request.anchor or (None, None)
    xs = _compute_screen_starts(request.width, width, anchor_x)
    ys = _compute_screen_starts(request.height, height, anchor_y)
    free = np.zeros((len(ys), len(xs)), bool)
    if free.size:
        free = masks.erode_rectangle(request.mask, width, height)[np.ix_(ys, xs)]
    if not (request.anchor and free.size):
        return _ScreenGrid(width, height, xs, ys, masks.find_largest_component(free), None)
    column, row = (
        (coordinate - starts[0]) // starts.step
        for coordinate, starts in zip(request.anchor, (xs, ys))
    )
    seed = np.zeros_like(free)
    seed[row, column] = True
    return _ScreenGrid(width, height, xs, ys, masks.select_components(free, seed), (column, row))


def _compute_screen_starts(map_side: int, screen_side: int, anchor: int | None) -> range:
    """Return the start coordinate of each screen along one axis.

    The grid is centred. With an `anchor`, it takes an offset that puts `anchor` on a floor: one
    that keeps the most screens, and among those the nearest to the centred offset.
    """
    step = screen_side + 1
    first_start = 1 + (map_side - 1) % step // 2
    if anchor is not None and map_side - 2 >= screen_side:
        starts = range(
            max(anchor - screen_side + 1, 1), min(anchor, map_side - 1 - screen_side) + 1
        )
        best_start = max(
            starts,
            key=lambda start: (
                (start - 1) // step + (map_side - start) // step,
                -abs((start - 1) % step + 1 - first_start),
            ),
        )
        first_start = (best_start - 1) % step + 1
    return range(first_start, map_side - screen_side, step)


@attrs.frozen
class Screens:
    """Rooms of one size on a grid, with doors at the centres of their walls.

    Their width is the maximum of `room_size`, and their height is its minimum.
    """

    traits: ClassVar[Traits] = Traits(
        capacity=lambda request: int(np.count_nonzero(_build_screen_grid(request).free)),
        count="exact",
        takes_shapes=False,
        takes_templates="none",
        takes_styles=False,
        keeps_to_mask=True,
        covers_anchor=True,
        shares_walls=True,
        reach=1,
        most_cells=MAX_PROCESSED_CELLS,
        usual_size=(7, 11),
        trusted=True,
    )

    def __call__(self, request: Request, rng: Random) -> list[Room]:
        grid = _build_screen_grid(request)
        free = set(masks.list_true_cells(grid.free))
        center_column, center_row = len(grid.xs) // 2, len(grid.ys) // 2
        first_screen = grid.anchor_screen or min(
            free, key=lambda cell: (abs(cell[0] - center_column) + abs(cell[1] - center_row), cell)
        )
        selected, frontier = {first_screen: None}, list(get_adjacent_cells(first_screen))
        # A rejected screen is only deferred, so the room count is met whatever the random values.
        deferred: list[Cell] = []
        while len(selected) < request.rooms:
            is_forced = not frontier
            screen = pop_random_item(rng, frontier or deferred)
            if screen in free and screen not in selected:
                neighbor_count = sum(
                    neighbor in selected for neighbor in get_adjacent_cells(screen)
                )
                if is_forced or rng.random() < _PROBABILITY_BY_NEIGHBOR_COUNT[neighbor_count]:
                    selected[screen] = None
                    frontier += get_adjacent_cells(screen)
                else:
                    deferred.append(screen)
        return [_create_screen_room(grid, screen, request.road_width) for screen in selected]


def _create_screen_room(grid: _ScreenGrid, screen: Cell, door_width: int) -> Room:
    """Return the room at `screen`, a (column, row), with door marks at the centre of each wall."""
    x, y = grid.xs[screen[0]], grid.ys[screen[1]]
    width, height = grid.screen_width, grid.screen_height
    door_x, door_y = x + (width - door_width) // 2, y + (height - door_width) // 2
    door_cells = [(door_x + i, row) for row in (y - 1, y + height) for i in range(door_width)]
    door_cells += [(column, door_y + i) for column in (x - 1, x + width) for i in range(door_width)]
    marks = tuple((DOOR_MARK, cell) for cell in door_cells)
    return Room(x, y, width, height, b"\1" * (width * height), marks=marks)
