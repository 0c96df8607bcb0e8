"""How many examples does it take, and can you prove it?"""

lazy from shatterproof import bounds, information
lazy from shatterproof.certification.any_model import certify_model
lazy from shatterproof.certification.certified import Certified
lazy from shatterproof.certification.certify import certify
lazy from shatterproof.certification.classifier import CertifiedClassifier
lazy from shatterproof.certification.comparison import compare
lazy from shatterproof.certification.evaluation import Evaluation, certify_saved
lazy from shatterproof.certification.verify import verify
lazy from shatterproof.classes.automata import product_class
lazy from shatterproof.classes.constructions import (
    chain_class,
    linear_generators,
    parity_class,
    set_class,
    tree_class,
)
lazy from shatterproof.classes.finite import FiniteClass
lazy from shatterproof.classes.functions import generator_class
lazy from shatterproof.classes.generators import GeneratorClass, trace
lazy from shatterproof.classes.named import named_class, named_generators
lazy from shatterproof.classes.rates import diagonal_rate, rate_class, rate_to_set
lazy from shatterproof.classes.separation import Separation
lazy from shatterproof.classes.standard import intervals, singletons, stumps, thresholds
lazy from shatterproof.classes.tasks import draw_task
lazy from shatterproof.classes.turing import TuringMachine, turing_class, turing_prompt
lazy from shatterproof.compression.halfspaces import LinearProgram, MaximumMarginScheme
lazy from shatterproof.compression.lifting import BaseScheme
lazy from shatterproof.compression.schemes import ChainScheme, LittlestoneScheme, ProductScheme
lazy from shatterproof.compression.stability import refute_stability
lazy from shatterproof.dimensions.autoregressive import atdim, e2e_vc
lazy from shatterproof.dimensions.growth import growth_function, is_maximum
lazy from shatterproof.dimensions.littlestone import littlestone_dimension
lazy from shatterproof.dimensions.natarajan import natarajan_dimension
lazy from shatterproof.dimensions.rademacher import rademacher_complexity
lazy from shatterproof.dimensions.registry import all_dimensions
lazy from shatterproof.dimensions.result import Dimension
lazy from shatterproof.dimensions.stars import (
    dual_helly_number,
    hollow_star_number,
    projection_number,
    star_number,
)
lazy from shatterproof.dimensions.vc import dual_vc_dimension, vc_dimension
lazy from shatterproof.errors import InputError, NotFittedError, ShatterproofError
lazy from shatterproof.experiments.result import Sweep
lazy from shatterproof.experiments.sweep import sweep
lazy from shatterproof.io.graphs import read_graph
lazy from shatterproof.io.matrices import read_matrix
lazy from shatterproof.io.models import load, save
lazy from shatterproof.io.traces import read_traces
lazy from shatterproof.learners.finite_estimators import ERMClassifier, ProjectionClassifier
lazy from shatterproof.learners.lifted import LiftedLearner
lazy from shatterproof.learners.linear import LinearAutoregressor
lazy from shatterproof.learners.majority import MajorityClassifier
lazy from shatterproof.learners.rivals import AnswerLearner, AnswerMemoriser, ConsistentLearner
lazy from shatterproof.learners.rules import RuleLearner
lazy from shatterproof.learners.stable_svc import StableSVC
lazy from shatterproof.learners.tables.classifier import TableClassifier
lazy from shatterproof.learners.token_vote import MajorityVoteLearner
lazy from shatterproof.learners.turing import TuringLearner
lazy from shatterproof.learners.window import WindowLearner
lazy from shatterproof.planning import plan
lazy from shatterproof.results import Certificate, Estimate
lazy from shatterproof.traces import Traces

__all__ = [
    "AnswerLearner",
    "AnswerMemoriser",
    "BaseScheme",
    "Certificate",
    "Certified",
    "CertifiedClassifier",
    "ChainScheme",
    "ConsistentLearner",
    "Dimension",
    "ERMClassifier",
    "Estimate",
    "Evaluation",
    "FiniteClass",
    "GeneratorClass",
    "InputError",
    "LiftedLearner",
    "LinearAutoregressor",
    "LinearProgram",
    "LittlestoneScheme",
    "MajorityClassifier",
    "MajorityVoteLearner",
    "MaximumMarginScheme",
    "NotFittedError",
    "ProductScheme",
    "ProjectionClassifier",
    "RuleLearner",
    "Separation",
    "ShatterproofError",
    "StableSVC",
    "Sweep",
    "TableClassifier",
    "Traces",
    "TuringLearner",
    "TuringMachine",
    "WindowLearner",
    "all_dimensions",
    "atdim",
    "bounds",
    "certify",
    "certify_model",
    "certify_saved",
    "chain_class",
    "compare",
    "diagonal_rate",
    "draw_task",
    "dual_helly_number",
    "dual_vc_dimension",
    "e2e_vc",
    "generator_class",
    "growth_function",
    "hollow_star_number",
    "information",
    "intervals",
    "is_maximum",
    "linear_generators",
    "littlestone_dimension",
    "load",
    "named_class",
    "named_generators",
    "natarajan_dimension",
    "parity_class",
    "plan",
    "product_class",
    "projection_number",
    "rademacher_complexity",
    "rate_class",
    "rate_to_set",
    "read_graph",
    "read_matrix",
    "read_traces",
    "refute_stability",
    "save",
    "set_class",
    "singletons",
    "star_number",
    "stumps",
    "sweep",
    "thresholds",
    "trace",
    "tree_class",
    "turing_class",
    "turing_prompt",
    "vc_dimension",
    "verify",
]
