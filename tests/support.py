"""Shared test helpers. The BFS uses only a level's arrays, not the library's own searches."""

import os
import shutil
import subprocess
import sys
from collections import deque
from pathlib import Path

import pytest

import planner
from planner import Room
from planner.passes.features import apply_passes, list_passes

PROJECT_ROOT = Path(__file__).parent.parent
DATA_DIRECTORY = PROJECT_ROOT / "tests" / "data"
FOUR_WAY_OFFSETS = ((0, -1), (1, 0), (0, 1), (-1, 0))
EIGHT_WAY_OFFSETS = (*FOUR_WAY_OFFSETS, (1, 1), (1, -1), (-1, 1), (-1, -1))
SPECIAL_CHARACTER_NAMES = ('<b>&"', "竜の間")


def compute_bfs_distances(level, sources, blocked=(), moves=FOUR_WAY_OFFSETS):
    """Return the distance to each cell that `moves` reach from `sources`, avoiding `blocked`."""
    blocked, walkable = set(blocked), level.walkable
    distances = {cell: 0 for cell in sources if cell not in blocked}
    queue = deque(distances)
    while queue:
        x, y = cell = queue.popleft()
        for dx, dy in moves:
            neighbor = x + dx, y + dy
            if neighbor not in distances and neighbor not in blocked and walkable[y + dy, x + dx]:
                distances[neighbor] = distances[cell] + 1
                queue.append(neighbor)
    return distances


def collect_cells(objects):
    """Return the union of the cells of `objects`."""
    return {cell for obj in objects for cell in obj.cells}


def read_directory_files(directory):
    """Return the bytes of each file in `directory`, by file name."""
    return {path.name: path.read_bytes() for path in directory.iterdir()}


def create_row_level(*names):
    """Return a level with a row of 5x5 rooms called `names`, from the start to the exit."""
    rooms = [Room.rect(2 + 9 * index, 2, 5, 5, name) for index, name in enumerate(names)]
    return planner.connect(rooms, seed=1, start=rooms[0], exit=rooms[-1])


def run_python(*arguments, env=None, **options):
    """Run Python with `arguments` and the project on its path, and capture its output."""
    command = [sys.executable, *map(str, arguments)]
    env = os.environ | {"PYTHONPATH": str(PROJECT_ROOT), "PYTHONUTF8": "1"} | (env or {})
    return subprocess.run(
        command, capture_output=True, encoding="utf-8", env=env, timeout=120, **options
    )


def require_program(name):
    """Return the path of the external program `name`, or skip the test if it is missing."""
    return shutil.which(name) or skip_missing_dependency(name)


def skip_missing_dependency(name):
    """Skip the test because the non-pip dependency `name` is missing, or fail it in CI."""
    if os.environ.get("PLANNER_REQUIRE_PROGRAMS"):
        pytest.fail(f"{name} is not installed")
    pytest.skip(f"{name} is not installed")


def add_all_features(level):
    """Return `level` with two locks, a shortcut, a drop, a vault and a secret."""
    counts = {"shortcuts": 1, "drops": 1, "vaults": 1, "secrets": 1, "locks": 2}
    return apply_passes([level], list_passes(counts))[0]


def find_niche_cells(level):
    """Return the solid cells near locks and drops that have exactly one walkable neighbor."""
    doors = [lock.doors[0] for lock in level.locks]
    doors += [road.doors[0] for road in level.roads if road.one_way]
    nearby_cells = {cell for door in doors for cell in door.box().expand(3).list_cells()}
    walkable = level.walkable
    return [
        (x, y)
        for x, y in sorted(nearby_cells)
        if 0 < x < level.width - 1 and 0 < y < level.height - 1 and not walkable[y, x]
        if [walkable[y + dy, x + dx] for dx, dy in FOUR_WAY_OFFSETS].count(True) == 1
    ]
