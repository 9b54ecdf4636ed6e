"""Counts to probabilities: selection, learners, calibration and the window."""
