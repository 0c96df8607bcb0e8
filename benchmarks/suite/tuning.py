"""The tasks that the rule learner was developed on."""

from benchmarks.suite import arithmetic, automata, look_ups, strings, worded

TASKS = [task for family in (arithmetic, strings, automata, look_ups, worded) for task in family.TASKS]
