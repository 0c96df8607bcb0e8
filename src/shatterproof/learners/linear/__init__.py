"""Linear autoregressors: the next bit is a threshold of the last few."""

from shatterproof.learners.linear.autoregressor import MAX_WINDOW, LinearAutoregressor, diagnose, require_bits
from shatterproof.learners.linear.diagnosis import Diagnosis

__all__ = ["MAX_WINDOW", "Diagnosis", "LinearAutoregressor", "diagnose", "require_bits"]
