"""Strategies and assertions for property-based tests of game code. Requires Hypothesis."""

# Import these eagerly: planner's lazy imports would count against a Hypothesis deadline.
import scipy.ndimage
import scipy.optimize
import scipy.sparse.csgraph  # noqa: F401

from planner.testing.assertions import assert_valid

try:
    from planner.testing.strategies import cells, levels, rooms
except ModuleNotFoundError as error:
    error.add_note("planner.testing needs Hypothesis: run pip install hypothesis")
    raise

__all__ = ["assert_valid", "cells", "levels", "rooms"]
