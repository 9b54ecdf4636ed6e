"""Grids of runs: parallel execution, the result store and the recordings."""
