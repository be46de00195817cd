"""Benchmark every public function and command, on a small and a large level."""

import statistics
import subprocess
import sys
import tempfile
import timeit
from pathlib import Path

import attrs
import networkx as nx

import planner
from planner.passes.features import FEATURE_PASSES
from planner.testing import assert_valid
from tests.benchmarks.measure import (
    SIZES,
    format_duration,
    format_mebibytes,
    generate_level,
    materialize_level,
    measure_peak_bytes,
    print_table,
    time_call,
)
from tests.tiled_files import write_crypt

TILESET = planner.Tileset.default()
SHRINE = planner.Template(".....\n..A..\n.....", "shrine", rotate=True)
ROLES = {
    "boss": planner.Role(at="exit", size=(13, 9), doors=1),
    "shop": planner.Role(depth=(1, 2), doors=1, templates=[SHRINE]),
    "treasure": planner.Role(count=2, doors=1),
}


def _measure_level_calls(level, directory):
    """Yield (name, time, peak memory) for each call whose cost grows with the size of `level`.

    Every call receives a new copy of `level` with empty query caches. Files go in `directory`.
    """
    room_count = len(level.rooms)
    size = level.width, level.height, room_count
    lock_count = min(room_count // 4, 10)
    spawn_count = 2 * room_count
    populated_level = planner.populate(
        planner.add_locks(level, lock_count), {"goblin": spawn_count}
    )
    planner.save(populated_level, directory / "saved.json")
    planner.save(populated_level, directory / "saved.tmx")
    planner.save(populated_level, directory / "saved.graphml")
    template_path = write_crypt(Path(tempfile.mkdtemp(dir=directory)))
    wall_cell = level.start.x - 1, level.start.y
    stairs_up, stairs_down = level.stairs_up, level.stairs_down
    closed_doors = populated_level.locks[-1].doors
    solid_rule = planner.Rule(spawn_count, solid=True)
    calls = {
        "generate": lambda _: generate_level(*size, 0),
        "generate, shapes": lambda _: generate_level(
            *size, 0, shapes=["round", "cross", "l", "pillared"]
        ),
        "generate, templates": lambda _: generate_level(*size, 0, templates=[SHRINE]),
        "generate, water": lambda _: generate_level(*size, 0, water=0.3),
        "generate, road_width=3": lambda _: generate_level(*size, 0, road_width=3),
        "generate, roles": lambda _: generate_level(*size, 0, roles=ROLES),
        **{
            f"generate, {style}": lambda _, style=style: generate_level(*size, 0, road_style=style)
            for style in ("winding", "branching", "maze")
        },
        "generate, outline": lambda _: generate_level(*size, 0, outline="#...#\n.....\n....."),
        "generate_floors(3)": lambda _: planner.generate_floors(3, *size, seed=0).graph,
        "connect": lambda _: materialize_level(planner.connect(level.rooms, seed=0)),
        "check": planner.check,
        "assert_valid": assert_valid,
        "add_locks (3, 10)": lambda level_copy: planner.add_locks(level_copy, lock_count),
        **{
            f"add_{name} (1, 25)": lambda level_copy, add_feature=add_feature: add_feature(
                level_copy, room_count // 100 or 1
            )
            for name, add_feature in FEATURE_PASSES.items()
            if name != "locks"
        },
        "add_lakes": lambda level_copy: planner.add_lakes(level_copy, 0.12),
        "replace": lambda level_copy: planner.replace(level_copy, {level.roads[0]: None}),
        "lock": lambda level_copy: planner.lock(
            level_copy, level.doors[0], key=min(level.start.cells)
        ),
        "solve, with locks": lambda _: planner.solve(attrs.evolve(populated_level)).steps,
        "populate, solid": lambda level_copy: planner.populate(level_copy, {"crate": solid_rule}),
        "populate (2 a room)": lambda level_copy: planner.populate(
            level_copy, {"goblin": spawn_count}
        ),
        "route": lambda level_copy: planner.route(level_copy, level.start, level.exit),
        "reachable, doors shut": lambda level_copy: planner.reachable(
            level_copy, level.start, closed_doors
        ),
        "main_path": planner.main_path,
        "depths": planner.depths,
        "dead_ends": planner.dead_ends,
        "chokepoints": planner.chokepoints,
        "path": lambda level_copy: planner.path(level_copy, stairs_up, stairs_down),
        "distances": lambda level_copy: planner.distances(level_copy, [stairs_up]),
        "stairs_distance": planner.stairs_distance,
        "first level.at": lambda level_copy: level_copy.at(stairs_up),
        "str": str,
        "from_tiles": lambda _: planner.from_tiles(level.walkable),
        "edit, one cell": lambda level_copy: planner.edit(
            level_copy, {wall_cell: planner.Tile.FLOOR}
        ),
        "reroll, three rooms": lambda level_copy: planner.reroll(level_copy, level.rooms[:3]),
        "read_graph": lambda _: planner.read_graph(directory / "saved.graphml"),
        "Template.read .tmx": lambda _: planner.Template.read(template_path).variants,
        "save .tmj, tileset": lambda _: planner.save(
            populated_level, directory / "art.tmj", tileset=TILESET
        ),
        "save .svg, player": lambda _: planner.save(
            populated_level, directory / "a.svg", view="player"
        ),
        # At the default scale, the large level exceeds the image size limit.
        "save .dd2vtt": lambda _: planner.save(
            attrs.evolve(populated_level),
            directory / "out.dd2vtt",
            scale=8 if level.width > 500 else None,
        ),
        "load .json": lambda _: planner.load(directory / "saved.json"),
        "load .tmx": lambda _: planner.load(directory / "saved.tmx"),
    }
    for suffix in ("json", "txt", "png", "svg", "tmx", "tmj", "graphml", "dot"):
        path = directory / f"out.{suffix}"
        calls[f"save .{suffix}"] = lambda _, path=path: planner.save(
            attrs.evolve(populated_level), path
        )
    for name, call in calls.items():
        times = [time_call(call, materialize_level(attrs.evolve(level))) for _ in range(4)]
        peak_bytes = measure_peak_bytes(call, materialize_level(attrs.evolve(level)))
        yield name, format_duration(statistics.median(times[1:])), format_mebibytes(peak_bytes)


def _measure_lookups(level):
    """Yield (name, time, "-") for each lookup method of `level`."""
    start_room, door = level.start, level.doors[0]
    named_level = planner.connect(
        [attrs.evolve(room, name=index) for index, room in enumerate(level.rooms)]
    )
    calls = {
        "level.at": lambda: level.at(level.stairs_up),
        "level.room": lambda: named_level.room(3),
        "level.neighbors": lambda: level.neighbors(start_room),
        "level.doors_of": lambda: level.doors_of(start_room),
        "level.road_of": lambda: level.road_of(door),
        "level.road_between": lambda: level.road_between(start_room, level.exit),
        "level.lock_of": lambda: level.lock_of(door),
    }
    for name, call in calls.items():
        yield name, format_duration(min(timeit.repeat(call, number=2000, repeat=3)) / 2000), "-"


def benchmark_calls():
    """Measure the time and peak memory of each public function."""
    results_by_size = []
    with tempfile.TemporaryDirectory() as directory_name:
        for size in (SIZES[0], SIZES[-1]):
            level = generate_level(size.width, size.height, size.room_count, 0)
            results_by_size.append(
                [*_measure_level_calls(level, Path(directory_name)), *_measure_lookups(level)]
            )
    header = "Call", "12 rooms", "Peak", "2,500 rooms", "Peak"
    rows = ((*small_row, *large_row[1:]) for small_row, large_row in zip(*results_by_size))
    print_table("Calls", header, rows)


# Runs the command-line interface, and prints its peak resident set size at exit.
_PEAK_RSS_SCRIPT = """
import atexit, runpy, sys
from tests.benchmarks.memory import read_peak_rss
atexit.register(lambda: print(read_peak_rss(), file=sys.stderr))
runpy.run_module("planner")
"""


def _measure_command(*arguments):
    """Return the formatted median time and peak memory of `planner` run with `arguments`."""

    def run_command():
        command = [sys.executable, "-c", _PEAK_RSS_SCRIPT, *map(str, arguments)]
        return subprocess.run(command, capture_output=True, check=True, text=True)

    peak_bytes = int(run_command().stderr.split()[-1])
    median_time = statistics.median(time_call(run_command) for _ in range(3))
    return format_duration(median_time), format_mebibytes(peak_bytes)


def benchmark_commands():
    """Measure the time and peak memory of each command, in a new process."""
    with tempfile.TemporaryDirectory() as directory_name:
        directory = Path(directory_name)
        save_path = directory / "a.json"
        graph_path = directory / "tree.txt"
        results_by_size = []
        for (width, height, room_count, _), node_count in ((SIZES[0], 12), (SIZES[-1], 500)):
            options = "--width", width, "--height", height, "--rooms", room_count, "--seed", 0
            nx.write_edgelist(nx.random_labeled_tree(node_count, seed=0), graph_path)
            commands = {
                "generate": ("generate", *options),
                "generate -o .json": ("generate", *options, "-o", save_path),
                "check": ("check", save_path),
                "solve": ("solve", save_path),
                "convert to .svg": ("convert", save_path, directory / "a.svg"),
                "sheet of 20": ("sheet", directory / "a.png", *options),
                "graph (12, 500 rooms)": ("graph", graph_path, "--seed", 0),
            }
            results_by_size.append(
                {name: _measure_command(*arguments) for name, arguments in commands.items()}
            )
    small_results, large_results = results_by_size
    header = "Command", "12 rooms", "Peak", "2,500 rooms", "Peak"
    rows = ((name, *small_results[name], *large_results[name]) for name in small_results)
    print_table("Commands", header, rows)


def benchmark_import():
    """Measure the time of `import planner`, excluding numpy and networkx."""
    code = "import numpy, networkx, time; t = time.time(); import planner; print(time.time() - t)"
    with tempfile.TemporaryDirectory() as cache_directory:
        # The first run compiles the bytecode, as pip does on installation, and is discarded.
        command = [sys.executable, "-E", "-X", f"pycache_prefix={cache_directory}", "-c", code]
        times = [float(subprocess.check_output(command)) for _ in range(8)]
    median_time = statistics.median(times[1:])
    print_table("Import", ("After numpy and networkx",), [(format_duration(median_time),)])
