"""Rank tests, intervals and the papers' claims."""
