"""Shortest paths and distances over cells. One-way roads are respected."""

import math
from collections.abc import Iterable
from typing import Any

from numpy.typing import ArrayLike, NDArray

from planner.model import Box, Cell, Door, Level
from planner.queries.cell_graph import CellGraph, get_map_graph
from planner.queries.door_graph import DoorGraph
from planner.queries.held_keys import HeldKeys
from planner.queries.mover import WALKERS, Mover, Passable, validate_mover, warn_of_water_cost
from planner.queries.obstacles import NO_OBSTACLES, Obstacles, list_obstacle_sets
from planner.validation import MAX_SIDE

_INITIAL_MARGIN = 6
# Building the graph of a box takes as long as searching a map this many times its area, plus the
# overhead, in cells.
_BOX_AREA_FACTOR = 8
_BOX_OVERHEAD = 20_000
# A level that is edited each turn gets few searches, which would not repay a `DoorGraph`.
_SEARCHES_BEFORE_DOOR_GRAPH = 4
# A path meets about (blocked cells * steps / walkable cells) obstacles, and a room has 50 cells.
# This limits the product, for each room, so that the door search usually succeeds.
_MAX_BLOCKED_STEPS = 25
# The longest search over doors, as a fraction of the width plus the height of the map.
_MAX_SPAN_FRACTION = 0.45


def path(
    level: Level,
    a: Cell,
    b: Cell,
    shut: Iterable[Door] = (),
    diagonal: bool = False,
    *,
    blocked: Iterable[Cell] = (),
    cost: ArrayLike | None = None,
    corners: bool = True,
    keys: HeldKeys = None,
    passable: Passable = None,
    body_size: int = 1,
) -> tuple[Cell, ...] | None:
    """Return a shortest path from `a` to `b`, including both, or None if there is none.

    Args:
        level: The level to search.
        a: The first cell. It must be walkable or `passable`.
        b: The last cell. It must be walkable or `passable`, and may equal `a`.
        shut: Doors that cannot be passed.
        diagonal: Allow steps to all eight neighbors. A diagonal step has length 1.
        blocked: Cells that cannot be entered. Those that the body covers at `a` are ignored.
        cost: The cost of entering each cell, indexed [y, x]. The path then has the minimum total
            cost. A cell that costs 0 cannot be entered. A cost does not make a cell passable.
        corners: Whether a diagonal step may pass the corner of a cell that cannot be entered.
        keys: The names of the keys held. Other locks are shut, and a spent key opens one lock each
            time that it is listed. None ignores locks.
        passable: Tiles, terrains or terrain names that can be entered although not walkable.
        body_size: The side of the square that moves. Each cell of the path is its top left, and a
            step has the maximum `cost` under it. There is no path if it does not fit at `a` or `b`.
    """
    mover = validate_mover(level, diagonal, corners, passable, body_size)
    start, goal = mover.validate_endpoint(level, "a", a), mover.validate_endpoint(level, "b", b)
    best_path = None
    for cell_obstacles in list_obstacle_sets(level, mover, [start], shut, blocked, cost, keys):
        obstacles = cell_obstacles.expand_to_body(mover)
        cells = _find_path(level, mover, start, goal, obstacles)
        if cells and (
            best_path is None
            or obstacles.compute_path_cost(cells) < obstacles.compute_path_cost(best_path)
        ):
            best_path = cells
    if cost is not None and passable is None:
        warn_of_water_cost(level, cost, has_no_path=best_path is None)
    return best_path


def distances(
    level: Level,
    cells: Iterable[Cell],
    shut: Iterable[Door] = (),
    diagonal: bool = False,
    *,
    blocked: Iterable[Cell] = (),
    cost: ArrayLike | None = None,
    corners: bool = True,
    keys: HeldKeys = None,
    passable: Passable = None,
    body_size: int = 1,
) -> NDArray[Any]:
    """Return the distance from the nearest of `cells` to each cell, indexed [y, x].

    Unreachable cells are -1. The options are those of `path`. With `cost`, the result contains
    total costs, which are floats if `cost` contains floats.
    """
    mover = validate_mover(level, diagonal, corners, passable, body_size)
    sources = mover.validate_endpoints(level, "cells", cells)
    obstacle_sets = list_obstacle_sets(level, mover, sources, shut, blocked, cost, keys)
    if cost is not None and passable is None:
        warn_of_water_cost(level, cost)
    body_obstacle_sets = [obstacles.expand_to_body(mover) for obstacles in obstacle_sets]
    return get_map_graph(level, mover).compute_distances(sources, body_obstacle_sets)


def stairs_distance(level: Level, diagonal: bool = False) -> int | None:
    """Return the distance between the stairs with every door open, or None if there is no path."""
    mover = validate_mover(level, diagonal, corners=True, passable=None, body_size=1)
    cells = get_map_graph(level, mover).find_path(level.stairs_up, level.stairs_down, NO_OBSTACLES)
    return None if cells is None else len(cells) - 1


def _find_path(
    level: Level, mover: Mover, start: Cell, goal: Cell, obstacles: Obstacles
) -> tuple[Cell, ...] | None:
    """Search the doors where that is faster, and otherwise the cells. Both give the same path."""
    shut, blocked, cost = obstacles
    if start in shut or goal in blocked or (cost is not None and not cost[goal[1], goal[0]]):
        return None
    if cost is None and (door_graph := _select_door_graph(level, mover, start, goal, obstacles)):
        cells = door_graph.find_path(start, goal, blocked)
        if cells is None or not (blocked and obstacles.blocks_path(cells, mover.moves)):
            return cells
    return _find_path_in_expanding_box(level, mover, start, goal, obstacles)


def _select_door_graph(
    level: Level, mover: Mover, start: Cell, goal: Cell, obstacles: Obstacles
) -> DoorGraph | None:
    """Return the cached door graph, or None if a search of the cells is likely to be faster."""
    cache, moves = level.query_cache, mover.moves
    span = abs(start[0] - goal[0]) + abs(start[1] - goal[1])
    # The door search ignores the obstacles between doors, so it is wasted if its path meets one.
    blocked_count = len(obstacles.blocked) - len(obstacles.shut)
    if mover != WALKERS[moves] or blocked_count * span > _MAX_BLOCKED_STEPS * len(level.rooms):
        return None
    graph: DoorGraph | None = cache.get((DoorGraph, moves))
    if graph is None:
        cache["search count", moves] = search_count = cache.get(("search count", moves), 0) + 1
        if search_count <= _SEARCHES_BEFORE_DOOR_GRAPH:
            return None
        graph = cache[DoorGraph, moves] = DoorGraph(level, moves)
    # A long search is faster over the cells, but completes the graph for later short searches.
    is_long = span > _MAX_SPAN_FRACTION * (level.width + level.height)
    return graph if graph.is_efficient and not (is_long and graph.is_complete) else None


def _find_path_in_expanding_box(
    level: Level, mover: Mover, start: Cell, goal: Cell, obstacles: Obstacles
) -> tuple[Cell, ...] | None:
    """Search a box around `start` and `goal`, expanded until no path outside it can be as cheap."""
    max_box_area = (level.width * level.height - _BOX_OVERHEAD) // _BOX_AREA_FACTOR
    margin = _INITIAL_MARGIN
    while max_box_area > 0:
        endpoint_box = Box.from_cells((start, goal))
        box = endpoint_box.expand(margin).intersection(Box(0, 0, level.width, level.height))
        if box.area > max_box_area:
            break
        cells = CellGraph(level, mover, box).find_path(start, goal, obstacles)
        if cells is None:
            margin *= 4
            continue
        # A path that leaves the box takes more than `base_length + 2 * margin` steps.
        base_length = 0 if mover.moves else endpoint_box.width + endpoint_box.height - 2
        max_length = obstacles.compute_path_cost(cells) / obstacles.compute_min_step_cost()
        required_margin = (max_length - base_length) / 2
        if required_margin <= margin:
            return cells
        margin = math.ceil(min(required_margin, MAX_SIDE))
    return get_map_graph(level, mover).find_path(start, goal, obstacles)
