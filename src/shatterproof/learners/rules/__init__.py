"""The rule learner: next-token rules over heads that point into the text, chosen by description length.

`text` indexes traces. `heads`, `leaves`, `numerals` and `conditions` define the operations of `expressions`,
each once. `program` runs a rule, `search` finds one, and `description` and `saving` write it out.
"""

from shatterproof.learners.rules.learner import RuleLearner

__all__ = ["RuleLearner"]
