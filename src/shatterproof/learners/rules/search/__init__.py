"""The search for a short rule.

`fitting` chooses the traces that are searched. `readings` chooses the pieces that chains are written in and
raises the effort. `sites` groups the pieces by their place in the chains' template, and `cases` divides
the groups that resist. For each group, `bank` enumerates heads and tests; `proposals`, `formulas`, `keys` and
`long_arithmetic` suggest leaves; and `lists` and `beam` make them into the shortest decision list that they
can find. `formats` tells how figures such as 1.75 are written.
"""
