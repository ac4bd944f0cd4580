"""Remove the states that the tables' zeros and the evidence make impossible."""

from collections import deque

import numpy as np

from symbn.model.gates import States
from symbn.plan.relevance import Selection, restrict


def possible_states(selection: Selection) -> States:
    """Arc consistency: a state goes when some table is zero wherever it is taken. No probability changes.

    Derivatives do change, since a zero entry has one.
    """
    model, states = selection.model, dict(selection.states)
    watched = {table for table in selection.tables if not model.table(table).positive}
    queue = deque(table for table in model.graph.order if table in watched)
    waiting = set(watched)
    while queue:
        waiting.remove(table := queue.popleft())
        family = model.families[table]
        support = restrict(model.table(table).support, family, states)
        if support.all():
            continue
        if not support.any():
            # Every world has probability zero, so any single one of them gives the same sum.
            return {v: states.get(v, (0,))[:1] for table in selection.tables for v in model.families[table]}
        free = [variable for variable in family if len(states.get(variable, "..")) > 1]
        for variable, found in zip(free, support.nonzero(), strict=True):
            counts = np.bincount(found, minlength=len(left := states.get(variable) or range(model.sizes[variable])))
            if not counts.all():
                states[variable] = tuple([state for state, count in zip(left, counts.tolist(), strict=True) if count])
                for other in (variable, *model.graph.children[variable]):
                    if other in watched and other != table and other not in waiting:
                        waiting.add(other)
                        queue.append(other)
    return states
