"""Timings and accuracy figures. Run as `python -m benchmarks.NAME`; see docs/benchmarks.md."""
