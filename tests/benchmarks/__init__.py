"""Benchmarks. See `docs/performance.md` for how to run them."""
