"""How much a learner leaks about its sample, and the bounds on its generalisation gap that follow."""

lazy from shatterproof.information.applicable import GapBound, gap_bound, gap_bounds
lazy from shatterproof.information.classifiers import ClassifierLeak, classifier_leak
lazy from shatterproof.information.conjectures import LeastLeak, least_leak, planted_list, uniform_list
lazy from shatterproof.information.distribution import Distribution
lazy from shatterproof.information.estimates import InformationEstimate, estimate_cmi
lazy from shatterproof.information.functions import FunctionLearner
lazy from shatterproof.information.learners import ERM, Gibbs, LeakyERM, Learner, Storing, Threshold
lazy from shatterproof.information.levels import Levels, levels_of
lazy from shatterproof.information.measures import Measures, measure, supersample_cmi, worst_case_cmi
lazy from shatterproof.information.named import named_learner
lazy from shatterproof.information.optimal import Majority, Projection
lazy from shatterproof.information.schemes import (
    Littlestone,
    MaximumMargin,
    StableCompression,
    VoteCompression,
)

__all__ = [
    "ERM",
    "ClassifierLeak",
    "Distribution",
    "FunctionLearner",
    "GapBound",
    "Gibbs",
    "InformationEstimate",
    "LeakyERM",
    "Learner",
    "LeastLeak",
    "Levels",
    "Littlestone",
    "Majority",
    "MaximumMargin",
    "Measures",
    "Projection",
    "StableCompression",
    "Storing",
    "Threshold",
    "VoteCompression",
    "classifier_leak",
    "estimate_cmi",
    "gap_bound",
    "gap_bounds",
    "least_leak",
    "levels_of",
    "measure",
    "named_learner",
    "planted_list",
    "supersample_cmi",
    "uniform_list",
    "worst_case_cmi",
]
