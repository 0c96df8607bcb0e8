"""Seeded tasks of algorithmic reasoning, each written with its intermediate steps.

`TUNED` lists the tasks that the rule learner was developed on. `held_out` has others of the same families,
written without sight of the learner, to be run only at milestones.
"""

from benchmarks.suite import arithmetic, automata, look_ups, strings, worded

TUNED = [task for family in (arithmetic, strings, automata, look_ups, worded) for task in family.TASKS]
