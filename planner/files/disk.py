"""Size-limited file reads and atomic file writes."""

import contextlib
import os
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import IO

from planner.errors import PlanError, prefix_error
from planner.validation import format_value

MAX_FILE_BYTES = 2**30
MAX_TEXT_BYTES = 2**24


def validate_path(path: object) -> Path:
    """Return `path` as a `Path`, or raise PlanError if it is not a valid file name."""
    if isinstance(path, (str, os.PathLike)) and "\0" not in (text := os.fsdecode(path)):
        return Path(text)
    raise PlanError(f"path must be a file name, such as 'level.json', not {format_value(path)}")


def format_relative_path(path: Path, directory: Path) -> str:
    """Return `path` relative to `directory`, with forward slashes.

    If they are on different drives, return the absolute path.
    """
    path = path.parent.resolve() / path.name
    if path.drive != (directory := directory.resolve()).drive:
        return path.as_posix()
    return path.relative_to(directory, walk_up=True).as_posix()


def read_bytes(path: Path, max_bytes: int = MAX_FILE_BYTES) -> bytes:
    """Return the contents of `path`. Raise PlanError if it is unreadable or exceeds `max_bytes`."""
    try:
        with path.open("rb") as file:
            return read_stream(file, max_bytes, str(path), path.stat().st_size)
    except OSError as error:
        raise PlanError(f"cannot read {format_value(str(path))}: {error.strerror}") from error


def read_stream(file: IO[bytes], max_bytes: int, name: str, size: int = 0) -> bytes:
    """Read `file` to its end, or raise PlanError with `name` if it exceeds `max_bytes`.

    `size` is the file's size in bytes, or 0 if that is unknown, as for a pipe.
    """
    if size <= max_bytes and len(data := file.read((size or max_bytes) + 1)) <= max_bytes:
        return data
    raise PlanError(
        f"{format_value(name)} exceeds the limit of {max_bytes} bytes for its file type"
    )


def decode_utf8(data: bytes) -> str:
    """Decode the contents of a text file, such as an edge list or a template. Skip any BOM."""
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise PlanError(f"byte {error.start} is not UTF-8: save the file as UTF-8") from None
    if "\0" in text:
        raise PlanError(f"byte {data.index(0)} is 0, as in UTF-16: save the file as UTF-8")
    return text


@contextlib.contextmanager
def prefix_errors_with_path(path: Path | str) -> Iterator[None]:
    """Prefix the message of any PlanError that the block raises with `path`."""
    try:
        yield
    except PlanError as error:
        raise prefix_error(format_value(str(path)), error) from None


def write_files_atomically(contents: Mapping[Path, bytes]) -> None:
    """Write all files in `contents`, or none of them.

    Each is written to a temporary file in its target directory and then renamed. If a rename
    fails, the earlier ones are rolled back.
    """
    temporary_paths: dict[Path, Path] = {}
    try:
        with contextlib.ExitStack() as cleanup, contextlib.ExitStack() as rollback:
            for path, data in contents.items():
                temporary_paths[path] = _write_temporary_file(path, data, cleanup)
            for index, (path, temporary_path) in enumerate(temporary_paths.items(), 1):
                # Replace the target of a symbolic link, not the link itself.
                target = path.resolve()
                if not target.exists():
                    rollback.callback(_remove_file, target)
                elif index < len(temporary_paths):
                    backup_path = _write_temporary_file(path, target.read_bytes(), cleanup)
                    rollback.callback(backup_path.replace, target)
                temporary_path.replace(target)
            rollback.pop_all()
    except OSError as error:
        raise PlanError(f"cannot write {format_value(str(path))}: {error.strerror}") from error


def _write_temporary_file(path: Path, data: bytes, cleanup: contextlib.ExitStack) -> Path:
    """Write `data` to a new file that can be renamed to `path`. `cleanup` deletes it on exit."""
    target = path.resolve()
    if target.exists():
        _validate_writable(path)
    temporary_path = target.with_name(f".{os.urandom(8).hex()}.part")
    cleanup.callback(_remove_file, temporary_path)
    with temporary_path.open("xb") as file:
        with contextlib.suppress(FileNotFoundError):
            shutil.copymode(target, temporary_path)
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    return temporary_path


def _validate_writable(path: Path) -> None:
    """Raise PlanError unless `path` is a writable regular file.

    A rename checks only the directory's permissions.
    """
    if not path.is_file():
        raise PlanError(
            f"cannot write {format_value(str(path))}: it is not a file; use another name"
        )
    # For the superuser, `os.access` ignores the mode bits.
    if not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK)):
        raise PlanError(
            f"cannot write {format_value(str(path))}: it is read-only; "
            "make it writable, or use another name"
        )


def _remove_file(path: Path) -> None:
    with contextlib.suppress(OSError):
        path.unlink()
