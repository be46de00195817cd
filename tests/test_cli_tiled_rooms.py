"""Tiled room templates in the command-line interface."""

import pytest
from click.testing import CliRunner

import planner
from planner.cli import commands
from tests.tiled_files import FLOOR, run_tiled_program, write_room


def _generate_level(directory, options):
    output = directory / "level.json"
    arguments = ["generate", "--seed", "1", "--rooms", "12", *options.split(), "-o", str(output)]
    result = CliRunner().invoke(commands.planner, arguments, catch_exceptions=False)
    assert result.exit_code == 0
    return planner.load(output)


@pytest.fixture(autouse=True)
def _room_files(monkeypatch, tmp_path):
    for index in range(8):
        write_room(tmp_path, FLOOR, name=f"room{index}")
    monkeypatch.chdir(tmp_path / "rooms")


@pytest.mark.parametrize(
    "room_options",
    [
        "--shapes rect=0 --template room0.tmx",
        "--role shop:count=8,template=room0.tmx",
        " ".join(f"--require room{index}.tmx" for index in range(8)),
    ],
    ids=["template", "role", "require"],
)
@pytest.mark.parametrize("flag", ["", "--rotate", "--mirror"])
def test_tiled_room_is_transformed_only_on_request(room_options, flag, tmp_path):
    rooms = _generate_level(tmp_path, f"{room_options} {flag}").rooms
    assert sum(room.source is not None for room in rooms) >= 8
    assert any(room.turns for room in rooms) == (flag == "--rotate")
    assert any(room.mirrored for room in rooms) == (flag == "--mirror")


@pytest.mark.parametrize(
    "room_options",
    ["--shapes rect=0 --template {}", "--require {}", "--role shop:template={}"],
)
def test_json_file_is_read_as_tiled_map(room_options, tmp_path):
    path = tmp_path / "rooms" / "room0.json"
    run_tiled_program("tiled", "--export-map", "json", path.with_suffix(".tmx"), path)
    level = _generate_level(tmp_path, room_options.format(path.name))
    assert {room.source.path for room in level.rooms if room.source} == {str(path.resolve())}
