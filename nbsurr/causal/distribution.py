"""Summaries of one measure over the draws."""

import numpy as np

STATISTICS = ("mean", "median", "mode", "sd", "q025", "q975", "min", "max")


def quantiles(values: np.ndarray, levels: tuple[float, ...]) -> np.ndarray:
    """Order statistics of the values that are defined; unlike interpolation, this is safe with infinities."""
    ordered = np.sort(values[~np.isnan(values)])
    if not len(ordered):
        return np.full(len(levels), np.nan)
    return ordered[np.rint(np.array(levels) * (len(ordered) - 1)).astype(int)]


def describe(values: np.ndarray) -> tuple[float, ...]:
    """The `STATISTICS` of the values that are defined."""
    values = values[~np.isnan(values)]
    least, q025, q25, median, q75, q975, most = quantiles(values, (0, 0.025, 0.25, 0.5, 0.75, 0.975, 1))
    if not len(values) or np.isinf(most):
        return most, median, median if np.isinf(median) else np.nan, np.nan, q025, q975, least, most
    if most - least < 1e-11 * max(1, abs(most)):
        return median, median, median, 0.0, median, median, median, median
    sd = values.std(ddof=1)
    # Silverman's rule of thumb, as in R's density().
    bandwidth = 0.9 * min(sd, (q75 - q25) / 1.34) * len(values) ** -0.2
    window = (max(least, q25 - 4 * (q75 - q25)), min(most, q75 + 4 * (q75 - q25)))
    mode = _mode(values, window, bandwidth) if bandwidth > 1e-12 else median
    return values.mean(), median, mode, sd, q025, q975, least, most


def _mode(values: np.ndarray, window: tuple[float, float], bandwidth: float) -> float:
    """The peak of a binned kernel density."""
    bins = 512
    width = (window[1] - window[0]) / bins
    heights = bin_counts(values, *window, bins)
    weights = np.exp(-0.5 * (np.arange(-bins // 2 + 1, bins // 2) * width / bandwidth) ** 2)
    return window[0] + (np.convolve(heights, weights, mode="same").argmax() + 0.5) * width


def bin_counts(values: np.ndarray, low: float, high: float, bins: int) -> np.ndarray:
    """How many values fall in each of `bins` equal steps from `low` to `high`."""
    inside = values[(values >= low - 1e-12) & (values <= high + 1e-12)]
    return np.bincount(np.clip(((inside - low) * (bins / (high - low))).astype(int), 0, bins - 1), minlength=bins)


def effective_size(chain: np.ndarray) -> float:
    """How many independent draws the chain is worth, by Geyer's initial positive sequence."""
    size = len(chain)
    if not np.isfinite(chain).all() or np.ptp(chain) < 1e-11:
        return size
    length = 1 << (2 * size - 1).bit_length()
    covariances = np.fft.irfft(np.abs(np.fft.rfft(chain - chain.mean(), length)) ** 2)[: size - size % 2]
    pairs = (covariances / covariances[0]).reshape(-1, 2).sum(axis=1)
    return size / max(2 * pairs[np.cumprod(pairs > 0, dtype=bool)].sum() - 1, 1)
