"""Measure the memory of this process. Imports are minimal, so that they do not affect it."""

from pathlib import Path


def read_peak_rss():
    """Return the peak resident set size in bytes, on Linux.

    `getrusage` is unsuitable, because its peak includes that of the parent process.
    """
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) * 1024 for line in lines if line.startswith("VmHWM"))
