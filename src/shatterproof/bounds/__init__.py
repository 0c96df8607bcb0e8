"""Generalisation bounds: numbers in, numbers out. Counts are keyword-only, and results are rounded up."""

from shatterproof.bounds.binomial import holdout
from shatterproof.bounds.chaining import chained_gap, chained_information, dudley
from shatterproof.bounds.complexity import rademacher, rademacher_at_most, rademacher_complexity
from shatterproof.bounds.growth import log_growth, sauer
from shatterproof.bounds.information import (
    bassily,
    cmi_gap,
    cmi_gap_any_loss,
    cmi_of_compression,
    cmi_of_erm,
    cmi_of_stable_compression,
    cmi_risk,
    cmi_risk_consistent,
    xu_raginsky,
)
from shatterproof.bounds.lower import agnostic_lower, blumer_lower, ehrenfeucht_lower
from shatterproof.bounds.paired import paired_difference
from shatterproof.bounds.sample_compression import compression, littlestone_warmuth, stable_compression
from shatterproof.bounds.vc import blumer, hanneke, hypergeometric, massart, vapnik_absolute, vapnik_relative

__all__ = [
    "agnostic_lower",
    "bassily",
    "blumer",
    "blumer_lower",
    "chained_gap",
    "chained_information",
    "cmi_gap",
    "cmi_gap_any_loss",
    "cmi_of_compression",
    "cmi_of_erm",
    "cmi_of_stable_compression",
    "cmi_risk",
    "cmi_risk_consistent",
    "compression",
    "dudley",
    "ehrenfeucht_lower",
    "hanneke",
    "holdout",
    "hypergeometric",
    "littlestone_warmuth",
    "log_growth",
    "massart",
    "paired_difference",
    "rademacher",
    "rademacher_at_most",
    "rademacher_complexity",
    "sauer",
    "stable_compression",
    "vapnik_absolute",
    "vapnik_relative",
    "xu_raginsky",
]
