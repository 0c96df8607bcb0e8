"""Seeded tasks of algorithmic reasoning, each written with its intermediate steps.

`tuning` lists the tasks that the rule learner was developed on. `held_out` has others of the same families,
written without sight of the learner, to be run only at milestones.
"""
