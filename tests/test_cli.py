"""The command-line interface."""

import io
import os
import re
import subprocess
import sys
from types import SimpleNamespace
from typing import NamedTuple

import click
import pytest
from PIL import Image

import planner
from planner.cli import main
from tests.io.test_tilesets import CORNER_PATTERNS
from tests.sample_level import SAMPLE_LEVEL, evolve_sample_level
from tests.support import DATA_DIRECTORY, read_directory_files, run_python
from tests.tiled_files import write_crypt, write_wang_set


class CommandResult(NamedTuple):
    status: int
    stdout: str
    stderr: str


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path):
    """Return a function that runs a space-separated command line in `tmp_path`."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    monkeypatch.delenv("NO_COLOR", raising=False)

    def run_command(command_line):
        monkeypatch.setattr(sys, "argv", ["planner", *command_line.split(" ")])
        with pytest.raises(SystemExit) as exit_info:
            main()
        return CommandResult(exit_info.value.code or 0, *capsys.readouterr())

    return run_command


@pytest.mark.parametrize(("text", "seed"), [("42", 42), ("-5", -5), ("crypt", "crypt")])
def test_seed_option_generates_same_level_as_library(cli, text, seed):
    result = cli(f"generate --seed {text}")
    assert result.status == 0
    assert result.stdout == f"{planner.generate(seed=seed)}\n"
    assert result.stderr == f"seed: {seed!r}\n"


def test_random_seed_is_printed_on_stderr():
    result = run_python("-m", "planner", "generate")
    seed = int(result.stderr.removeprefix("seed: "))
    assert result.stdout == f"{planner.generate(seed=seed)}\n"


def test_generate_options_are_passed_to_library(cli, tmp_path):
    (tmp_path / "shop.txt").write_bytes(b"\xef\xbb\xbf....\r\n.A..\r\n....\r\n")
    (tmp_path / "hall.txt").write_text("....\n....\n....")
    result = cli(
        "generate --width 90 --height 60 --rooms 9 --seed 1 --room-size 5,8 --loops 0 --water 0.2 "
        "--road-width 2 --layout BSP --shapes rect,round --shapes rect "
        "--template hall.txt=3 --require shop.txt --exit shop --anchor 5,6 --floors 2 --locks 2 "
        "--spawn rat=3,bat=2 --spawn rat=1 -o a.json"
    )
    transforms = {"rotate": True, "mirror": True}
    templates = [
        planner.Template("....\n.A..\n....", "shop", required=True, **transforms),
        planner.Template("....\n....\n....", "hall", weight=3, **transforms),
    ]
    options = {"room_size": (5, 8), "loops": 0, "water": 0.2, "road_width": 2, "layout": "bsp"}
    options |= {"shapes": {"rect": 2, "round": 1}, "exit": "shop", "anchor": (5, 6)}
    floors = planner.generate_floors(2, 90, 60, 9, seed=1, templates=templates, **options).floors
    expected = [
        planner.populate(planner.add_locks(level, 2), {"rat": 4, "bat": 2}) for level in floors
    ]
    assert result.status == 0
    assert planner.load("a.json") == planner.Dungeon(expected)


def test_colour_respects_force_color_and_no_color(cli, monkeypatch):
    plain_output = cli("generate --seed 1").stdout
    monkeypatch.setenv("FORCE_COLOR", "1")
    coloured_output = cli("generate --seed 1").stdout
    assert coloured_output != plain_output
    assert plain_output == re.sub(r"\x1b\[\d+m", "", coloured_output)
    monkeypatch.setenv("NO_COLOR", "1")
    assert cli("generate --seed 1").stdout == plain_output


def test_graph_output_can_be_checked_and_converted(cli, tmp_path):
    (tmp_path / "rooms.txt").write_text("gate hall\nhall boss\n")
    assert cli("graph rooms.txt --start boss --locks 1 --seed 3 -o a.json").status == 0
    assert planner.load("a.json").exit.name == "gate"
    assert cli("check a.json").stdout.startswith("ok: Level(")
    assert cli("convert a.json").stdout == f"{planner.load('a.json')}\n"
    assert cli("convert a.json a.svg --show-graph").status == 0
    assert (tmp_path / "a.svg").read_text().count("<line") == 2


def test_sheet_contains_one_level_per_seed(cli):
    result = cli("sheet a.png --count 6 --columns 3 --scale 2 --seed 10 --layout natural-caves")
    assert result.status == 0
    assert result.stdout == ""
    assert result.stderr == "seeds: 10 to 15\n"
    with Image.open("a.png") as sheet:
        assert sheet.size == (3 * 162 - 2, 2 * 110 - 2)


@pytest.mark.parametrize(
    ("command_line", "expected_message"),
    [
        ("generate --rooms 999", "at most 66"),
        ("generate --rooms many", "--rooms"),
        ("generate --room-size 4", "such as 4,9"),
        ("generate --shapes round=x", "--shapes"),
        ("generate --spawn rat", "goblin=8"),
        ("generate --require none.txt", "cannot read"),
        ("generate --locks 99 --seed 3", "with seed 3, n=99 locks"),
        ("generate -o -", "--json"),
        (f"convert {DATA_DIRECTORY / 'version-1.json'} --floor 3", "from 1 to 2"),
        ("generate --scale 3", "require an output file"),
        ("generate -o a.gif", ".json"),
        ("generate --start \x1b[2J\nx", r"\x1b[2J\nx"),
        ("generate --\x1b[2J", r"\x1b[2J"),
        ("sheet a.svg", ".png"),
        ("sheet a.png --seed x", "--seed must be an integer"),
        (f"check {DATA_DIRECTORY / 'catalogue.txt'}", "is an unknown glyph"),
        ("play a.json --rooms 3", "FILE cannot be combined"),
        ("generate --role boss:big", "expected a setting such as count=2"),
        ("generate --role boss:at=end", "'start', 'exit'"),
        ("generate --vaults -1", "vaults must"),
        ("dance", "dance"),
    ],
)
def test_error_is_one_line_on_stderr(cli, command_line, expected_message):
    result = cli(command_line)
    assert result.status != 0
    assert result.stdout == ""
    assert result.stderr.count("\n") == 1
    assert "\x1b" not in result.stderr
    assert expected_message in result.stderr


def test_broken_pipe_prints_no_error():
    read_fd, write_fd = os.pipe()
    os.close(read_fd)
    command = [sys.executable, "-m", "planner", "generate", "--seed", "1"]
    result = subprocess.run(command, stdout=write_fd, stderr=subprocess.PIPE, text=True)
    os.close(write_fd)
    assert result.stderr == "seed: 1\n"


def test_convert_reads_piped_save_and_selects_floor(tmp_path):
    save_json = run_python(
        "-m", "planner", "generate", "--floors", "2", "--seed", "1", "--json"
    ).stdout
    map_text = run_python("-m", "planner", "convert", "-", "--floor", "2", input=save_json).stdout
    assert map_text == f"{planner.generate_floors(2, seed=1).floors[1]}\n"
    run_python("-m", "planner", "convert", "-", tmp_path / "a.tmx", "--floor", "2", input=save_json)
    assert (tmp_path / "a.tmx").exists()


@pytest.mark.parametrize(
    "command_line",
    [
        "generate --require shop.txt -o shop.txt",
        "generate -o ./shop.txt --template shop.txt=2",
        "generate --require shop.txt -o link.txt",
        "sheet shop.png --require shop.png",
        "graph rooms.txt -o ./rooms.txt",
        "convert a.json a.json",
        "convert - a.json",
    ],
)
def test_command_does_not_overwrite_input_file(cli, command_line, tmp_path, monkeypatch):
    for name in ("shop.txt", "shop.png"):
        (tmp_path / name).write_text("....\n....")
    (tmp_path / "link.txt").hardlink_to(tmp_path / "shop.txt")
    (tmp_path / "rooms.txt").write_text("a b")
    planner.save(planner.generate(), "a.json")
    files_before = read_directory_files(tmp_path)
    with (tmp_path / "a.json").open() as stdin_file:
        monkeypatch.setattr(sys, "stdin", stdin_file)
        result = cli(command_line)
    assert result.status == 1
    assert "is an input file" in result.stderr
    assert read_directory_files(tmp_path) == files_before


@pytest.mark.parametrize(
    ("text", "option"),
    [
        ("gate,hall", " --format CSV"),
        ("gate hall", ""),
        ("graph { gate -- hall }", " --format dot"),
        ("graph { gate -- hall }", ""),
    ],
)
def test_graph_reads_stdin_with_explicit_or_detected_format(cli, text, option, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    assert cli(f"graph -{option} -o a.json").status == 0
    assert [room.name for room in planner.load("a.json").rooms] == ["gate", "hall"]


@pytest.mark.parametrize(("other_label", "expected_name"), [("pit", "gate"), ("", "n0")])
@pytest.mark.parametrize("start", ["n0", "gate"])
def test_start_option_accepts_node_id_or_label(cli, start, other_label, expected_name, tmp_path):
    dot_source = f'graph {{ n0 [label=gate]; n1 [label="{other_label}"]; n0 -- n1 }}'
    (tmp_path / "a.dot").write_text(dot_source)
    assert cli(f"graph a.dot --start {start} -o a.json").status == 0
    assert planner.load("a.json").start.name == expected_name


def test_arguments_are_not_expanded_on_windows(cli, monkeypatch):
    monkeypatch.setenv("KEEP", "expanded")
    monkeypatch.setattr(click.core, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    assert cli("generate --seed $KEEP").stderr == "seed: '$KEEP'\n"


def test_unencodable_character_is_escaped_in_output(tmp_path):
    planner.save(planner.generate(seed="龍"), tmp_path / "a.json")
    environment = {"PYTHONIOENCODING": "cp1252"}
    result = run_python("-m", "planner", "check", tmp_path / "a.json", env=environment)
    assert result.returncode == 0
    assert result.stdout.endswith("seed='\\u9f8d')\n")


@pytest.mark.parametrize(
    ("stream", "command_line", "expected_status"),
    [
        ("stdout", "generate", 1),
        ("stdout", "generate --json", 1),
        ("stdout", "generate -o a.txt", 0),
        ("stdin", "check -", 1),
        ("stderr", "sheet a.png --count 1", 0),
    ],
)
def test_closed_stream_fails_only_if_command_needs_it(
    cli, stream, command_line, expected_status, monkeypatch
):
    monkeypatch.setattr(sys, stream, None)
    result = cli(command_line)
    assert result.status == expected_status
    assert ("is closed" in result.stderr) == bool(expected_status)


def test_check_reports_every_fault_in_save(cli):
    planner.save(evolve_sample_level(roads=SAMPLE_LEVEL.roads[:-1], width=25), "a.json")
    result = cli("check a.json")
    assert result.status == 1
    assert re.findall(r"promise (\d)", result.stdout) == ["4", "7"]
    assert "validation failed for 1 of 1" in result.stderr


UNFAIR_MISSION_DOT = """graph { start=hall; exit=boss; spent=small; hall [keys=small]
hall -- {cellar boss} [lock=small] }"""


def test_solve_reports_soft_lock_in_graph_or_save(cli, tmp_path, monkeypatch):
    (tmp_path / "a.dot").write_text(UNFAIR_MISSION_DOT)
    result = cli("solve a.dot")
    expected_report = f"{planner.solve(planner.read_graph('a.dot'))}\n"
    assert result.status == 1
    assert result.stdout == expected_report
    assert "spend the small key on the cellar door" in cli("graph a.dot").stderr
    assert cli("graph a.dot --unfair -o a.json").status == 0
    assert cli("solve a.json").stdout == expected_report
    assert cli("solve a.dot --spent none").stdout.startswith("you can win, and cannot lose")
    for name in ("a.json", "a.dot"):
        monkeypatch.setattr(
            sys, "stdin", io.TextIOWrapper(io.BytesIO((tmp_path / name).read_bytes()))
        )
        assert cli("solve -").stdout == expected_report


def test_graph_accepts_size_shapes_roles_and_sides(cli, tmp_path):
    (tmp_path / "a.dot").write_text('graph { den [tags=boss]; hall -- den [side="hall,west"] }')
    command_line = (
        "graph a.dot --width 50 --height 30 --shapes round --role boss:size=13x9 -o a.json"
    )
    assert cli(command_line).status == 0
    level = planner.load("a.json")
    hall, den = level.room("hall"), level.room("den")
    assert (level.width, level.height) == (50, 30)
    assert den.width == 13
    assert not hall.is_rect
    assert level.neighbors(hall, planner.Direction.WEST) == (den,)


def test_sheet_builds_levels_from_graph(cli, tmp_path):
    (tmp_path / "a.dot").write_text(UNFAIR_MISSION_DOT)
    result = cli("sheet a.png --graph a.dot --unfair --count 4 --seed 1")
    assert result.status == 0
    assert result.stderr == "seeds: 1 to 4\n"
    assert "defines its own rooms" in cli("sheet a.png --graph a.dot --rooms 4").stderr


def test_role_and_feature_options_are_passed_to_library(cli, tmp_path):
    (tmp_path / "stall.txt").write_text("....\n.A..\n....")
    result = cli(
        "generate --seed 2 --rooms 22 --role boss:at=exit,size=13x9,doors=1 --role den "
        "--role shop:count=2,depth=1,3,template=stall.txt "
        "--locks 2 --vaults 1 --shortcuts 1 --drops 1 --secrets 1 -o a.json"
    )
    stall = planner.Template("....\n.A..\n....", "stall", rotate=True, mirror=True)
    roles = {
        "boss": planner.Role(at="exit", size=(13, 9), doors=1),
        "den": planner.Role(),
        "shop": planner.Role(2, depth=(1, 3), templates=[stall]),
    }
    feature_counts = {"locks": 2, "vaults": 1, "shortcuts": 1, "drops": 1, "secrets": 1}
    [expected] = planner.generate_floors(1, rooms=22, roles=roles, seed=2, **feature_counts).floors
    assert result.status == 0
    assert planner.load("a.json") == expected


def test_commands_accept_text_and_tiled_maps(cli, tmp_path):
    level = planner.generate(seed=1)
    for name in ("a.txt", "a.tmx"):
        planner.save(level, tmp_path / name)
        assert cli(f"check {name}").status == 0
        assert cli(f"convert {name}").stdout == f"{level}\n"
        assert "you can win" in cli(f"solve {name}").stdout
    (tmp_path / "edges.txt").write_text("# a list\na b\n")
    assert "you can win" in cli("solve edges.txt --start a --exit b").stdout


def test_legend_option_is_suggested_parsed_and_validated(cli, tmp_path):
    (tmp_path / "a.txt").write_text("xxxxx\nx<^>x\nxxxxx\n")
    assert "as in --legend x=wall" in cli("check a.txt").stderr
    result = cli("check a.txt --legend x=Wall --legend ^=water:lava")
    assert result.status == 1
    assert "promise 2" in result.stdout
    assert "the tiles are wall, floor" in cli("check a.txt --legend x=rock").stderr


def test_style_outline_and_lake_options_are_passed_to_library(cli, tmp_path):
    (tmp_path / "keep.txt").write_text("#..#\n....\n")
    options = "--road-style winding --doors 0.5 --outline keep.txt --width 70 --height 40"
    level = planner.generate(70, 40, road_style="winding", doors=0.5, outline="#..#\n....", seed=1)
    result = cli(f"generate --seed 1 {options} --lakes 0.1")
    assert result.stdout == f"{planner.add_lakes(level, 0.1)}\n"


def test_custom_templates_and_tileset_appear_in_output(cli, tmp_path):
    write_crypt(tmp_path)
    write_wang_set(tmp_path / "s.tsx", "corner", CORNER_PATTERNS)
    (tmp_path / "pool.txt").write_text("....\n.^x.\n....")
    room_options = "--require pool.txt --require rooms/crypt.tmx "
    room_options += "--legend ^=water:lava --legend x=wall"
    assert cli(f"generate --seed 1 {room_options} -o a.json").status == 0
    assert set(planner.load(tmp_path / "a.json").terrain) == {"lava", "moss"}
    assert cli("convert a.json a.tmj --tileset s.tsx:wall=Stone,floor=Sand").status == 0
    assert all(f'"name": "{name}"' in (tmp_path / "a.tmj").read_text() for name in ("art", "props"))
    assert cli("convert a.json a.svg --view player").status == 0
    assert "crypt" not in (tmp_path / "a.svg").read_text()
    assert "is an input file" in cli(f"generate {room_options} -o rooms/crypt.tmx").stderr


@pytest.mark.parametrize(
    ("edges", "expected_status"),
    [
        ("a -- b", 0),
        ("a -- b [lock=red]", 1),
        ("a -- b; a -- pit [one_way=pit]", 1),
        ("a -- b; a -- pit [oneway=pit]", 1),
        ("a -- b [locked=red]", 1),
    ],
)
def test_solve_exits_zero_only_for_fair_mission(cli, tmp_path, edges, expected_status):
    (tmp_path / "a.dot").write_text(f"graph {{ start=a; exit=b; {edges} }}")
    assert cli("solve a.dot").status == expected_status


def test_solve_fails_if_any_floor_is_unfair(cli):
    fair = planner.generate(30, 20, seed=1)
    unfair = planner.replace(fair, {fair.doors_of(fair.exit)[0]: None})
    unfair = planner.replace(unfair, dict.fromkeys(unfair.doors_of(unfair.exit)))
    planner.save(planner.Dungeon([unfair, fair], aligned=False), "a.json")
    assert cli("solve a.json").status == 1


def test_sheet_marks_refused_seed_and_continues(cli):
    result = cli(
        "sheet a.png --count 8 --columns 8 --scale 2 --seed 1 --rooms 6 --loops 0 --vaults 1"
    )
    refused_seeds = {int(seed) for seed in re.findall(r"seed (\d+) was refused", result.stderr)}
    assert result.status == 0
    assert 0 < len(refused_seeds) < 8
    with Image.open("a.png") as sheet:
        for seed in range(1, 9):
            tile = sheet.crop(((seed - 1) * 162, 18, seed * 162 - 2, 108))
            has_floor = planner.Tile.FLOOR in {index for _, index in tile.getcolors()}
            assert has_floor == (seed not in refused_seeds)


def test_sheet_fails_if_every_seed_is_refused(cli, tmp_path):
    result = cli("sheet a.png --count 3 --rooms 500")
    assert result.status == 1
    assert "rooms=500 is too many" in result.stderr
    assert not (tmp_path / "a.png").exists()


def test_feature_option_takes_range(cli):
    result = cli("generate --seed 1 --locks 1-2 --vaults 0-99")
    expected = planner.add_locks(planner.add_vaults(planner.generate(seed=1), (0, 99)), (1, 2))
    assert result.stdout == f"{expected}\n"


def test_graph_command_takes_style_options(cli, tmp_path):
    (tmp_path / "rooms.dot").write_text("graph { a -- b -- c }")
    result = cli("graph rooms.dot --seed 1 --road-style winding --water 0.5 --doors 0 --anchor 9,9")
    graph = planner.read_graph(tmp_path / "rooms.dot")
    expected = planner.from_graph(
        graph, seed=1, road_style="winding", water=0.5, doors=0, anchor=(9, 9)
    )
    assert result.stdout == f"{expected}\n"
