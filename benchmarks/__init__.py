"""Timings beside other systems; run `python -m benchmarks --help`."""
