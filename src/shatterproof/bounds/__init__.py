"""Generalisation bounds: numbers in, numbers out. Counts are keyword-only, and results are rounded up."""

from shatterproof.bounds.binomial import holdout
from shatterproof.bounds.sample_compression import compression, littlestone_warmuth, stable_compression

__all__ = ["compression", "holdout", "littlestone_warmuth", "stable_compression"]
