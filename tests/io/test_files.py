"""A failed save leaves existing files unchanged."""

import os
from pathlib import Path

import pytest

from planner import PlanError, save
from tests.support import create_row_level, read_directory_files

LEVEL = create_row_level("a", "b")


@pytest.mark.parametrize("suffix", ["json", "txt", "png", "svg", "tmx"])
def test_save_does_not_overwrite_read_only_file(suffix, tmp_path):
    path = tmp_path / f"a.{suffix}"
    path.write_text("old")
    path.chmod(0o444)
    with pytest.raises(PlanError, match="read-only"):
        save(LEVEL, path)
    assert read_directory_files(tmp_path) == {path.name: b"old"}


@pytest.mark.parametrize("create_path", [Path.mkdir, os.mkfifo])
def test_save_does_not_overwrite_directory_or_fifo(create_path, tmp_path):
    create_path(tmp_path / "a.tmx")
    with pytest.raises(PlanError, match="not a file"):
        save(LEVEL, tmp_path / "a.tmx")
    assert [path.name for path in tmp_path.iterdir()] == ["a.tmx"]


@pytest.mark.parametrize("has_previous_save", [False, True])
def test_save_rolls_back_when_last_rename_fails(has_previous_save, tmp_path, monkeypatch):
    def replace_unless_tmx(source, target):
        if target.suffix == ".tmx":
            raise PermissionError(13, "Open in another program")
        return os.replace(source, target)  # noqa: PTH105

    if has_previous_save:
        save(LEVEL, tmp_path / "a.tmx", scale=8)
    original_files = read_directory_files(tmp_path)
    monkeypatch.setattr(Path, "replace", replace_unless_tmx)
    with pytest.raises(PlanError, match="Open in another program"):
        save(LEVEL, tmp_path / "a.tmx")
    assert read_directory_files(tmp_path) == original_files
