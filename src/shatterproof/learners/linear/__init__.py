"""Linear autoregressors: the next bit is a threshold of the last few."""

from shatterproof.learners.linear.autoregressor import LinearAutoregressor, diagnose, require_bits
from shatterproof.learners.linear.diagnosis import Diagnosis

__all__ = ["Diagnosis", "LinearAutoregressor", "diagnose", "require_bits"]
