"""The rule learner: next-token rules over heads that point into the text, chosen by description length.

`text` indexes traces. The operations of `expressions` are each defined once: places in `heads` and `matches`,
values in `reads`, `leaves`, `letters`, `calculator`, `numerals`, `figures` and `tables`, and tests in
`conditions`. `program` runs a rule, `search` finds one, and `description` and `saving` write it out.
"""

from shatterproof.learners.rules.learner import RuleLearner

__all__ = ["RuleLearner"]
