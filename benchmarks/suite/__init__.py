"""Seeded tasks of algorithmic reasoning, each written with its intermediate steps.

`tuning` holds the tasks that the rule learner may be developed on. `held_out` holds others of the same
families, to be run only at milestones. Both were written without sight of the learner.
"""

from benchmarks.suite import tuning

TUNED = tuning.TASKS
