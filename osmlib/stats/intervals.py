"""Intervals for a mean over weeks and seeds, where neighbouring weeks are not independent."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

RESAMPLES = 2000
FEWEST_WEEKS = 6
SHORTEST_BLOCK = 8  # longer than the window, over which one set of labels ties weeks together


@dataclass(frozen=True)
class Estimate:
    """A value, and the independent sources of its variance, each with its degrees of freedom."""

    value: float
    variances: tuple[tuple[float, float], ...]

    def __sub__(self, other: "Estimate") -> "Estimate":
        """The difference from an estimate on other weeks, or another stream."""
        return Estimate(self.value - other.value, self.variances + other.variances)

    def __abs__(self) -> "Estimate":
        return Estimate(abs(self.value), self.variances)

    def interval(self, level: float = 0.95) -> tuple[float, float]:
        """Student's interval on the bootstrap's variance, for plain percentiles are too narrow with few blocks."""
        total = sum(variance for variance, _ in self.variances)
        if not 0 < total < np.inf:
            return self.value - total, self.value + total
        freedom = 1 / sum((variance / total) ** 2 / freedom for variance, freedom in self.variances)
        reach = float(stdtrit(freedom, (1 + level) / 2) * np.sqrt(total))
        return self.value - reach, self.value + reach


def estimate(values: NDArray[np.float64]) -> Estimate:
    """The mean of a seeds × weeks array. A circular block bootstrap resamples weeks, and a plain one seeds.

    With too few weeks the interval is unbounded.
    """
    seeds, weeks = values.shape
    if weeks < FEWEST_WEEKS:
        return Estimate(float(values.mean()), ((np.inf, 1),))
    rng = np.random.default_rng(0)
    block = min(max(SHORTEST_BLOCK, round(1.2 * weeks**0.5)), weeks // 3)
    variances = [(_resampled_variance(values.mean(axis=0), block, rng), weeks / block - 1)]
    if seeds > 1:
        variances.append((_resampled_variance(values.mean(axis=1), 1, rng), seeds - 1))
    return Estimate(float(values.mean()), tuple(variances))


def _resampled_variance(series: NDArray[np.float64], block: int, rng: np.random.Generator) -> float:
    """The variance of the series' mean, corrected for the small number of blocks."""
    length, drawn = len(series), -(-len(series) // block)
    block_means = np.convolve(np.concatenate([series, series[: block - 1]]), np.ones(block) / block, "valid")
    means = block_means[rng.integers(length, size=(RESAMPLES, drawn))].mean(axis=1)
    return float(means.var() * drawn * block / (length - block))
