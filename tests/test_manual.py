import os
import subprocess
import sys
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from PIL import Image

import planner
from tests.manual import IMAGE_DIRECTORY, PAGES, list_code_blocks, run_page
from tests.support import PROJECT_ROOT, require_program, run_python

RECIPES_PAGE = PROJECT_ROOT / "docs" / "recipes.md"


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if list_code_blocks(page, "python") or list_code_blocks(page, "pycon")],
    ids=lambda page: page.name,
)
def test_examples_run_and_their_images_are_current(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (output_directory := tmp_path / "images").mkdir()
    run_page(page, output_directory)
    for image_path in set(output_directory.glob("*.png")) - {output_directory / "graph.png"}:
        with (
            Image.open(image_path) as actual,
            Image.open(IMAGE_DIRECTORY / image_path.name) as expected,
        ):
            assert np.array_equal(actual, expected), "run: python -m tests.manual"
    for image_path in output_directory.glob("*.svg"):
        assert image_path.read_text("utf-8") == (IMAGE_DIRECTORY / image_path.name).read_text(
            "utf-8"
        )


def test_hypothesis_examples_pass_in_subprocess_with_default_settings(tmp_path):
    source = "\n".join(list_code_blocks(PROJECT_ROOT / "docs" / "testing.md", "python"))
    (tmp_path / "test_game.py").write_text(source)
    options = "-q", "--hypothesis-profile=default", "--hypothesis-seed=0"
    result = run_python("-m", "pytest", *options, cwd=tmp_path)
    assert f"{source.count('def test_')} passed" in result.stdout, result.stdout


def test_command_line_examples_run(tmp_path):
    [session] = list_code_blocks(PROJECT_ROOT / "docs" / "command-line.md", "console")
    script = "\n".join(line.removeprefix("$ ") for line in session.splitlines())
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    subprocess.run(
        [require_program("sh"), "-ec", script],
        cwd=tmp_path,
        env=os.environ | {"PATH": path},
        check=True,
    )
    file_names = {file.name for file in tmp_path.iterdir()}
    assert {"tower.svg", "keep.tmx", "keep.tiles.png", "sheet.png"} <= file_names


def test_process_pool_recipe_runs_as_script(tmp_path):
    (tmp_path / "pool.py").write_text(list_code_blocks(RECIPES_PAGE, "python")[-1])
    _, seed, *_, distance, _ = run_python(tmp_path / "pool.py").stdout.split()
    assert planner.stairs_distance(planner.generate(seed=int(seed))) == int(distance)


def test_godot_reads_json_save(tmp_path):
    level = planner.from_graph(nx.Graph([('<b>&"', "hall"), ("hall", "竜の間")]), seed=1)
    planner.save(level, tmp_path / "level.json")
    (tmp_path / "level.gd").write_text(list_code_blocks(RECIPES_PAGE, "gdscript")[0])
    command = [require_program("godot3-server"), "-s", "level.gd"]
    # Godot hangs after an error in the script.
    result = subprocess.run(
        command,
        cwd=tmp_path,
        capture_output=True,
        encoding="utf-8",
        timeout=60,
        env={"HOME": str(tmp_path)},
    )
    assert f"floor cells: {str(level).count('.')}\n" in result.stdout
    assert 'road: <b>&" to hall\nroad: hall to 竜の間\n' in result.stdout
