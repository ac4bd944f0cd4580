"""The definition of every answer, by listing all worlds. It shares no algorithm with the engine."""

from fractions import Fraction
from itertools import product

from symbn.model.events import ALWAYS, And, Is, Not, Or


def true_in(event, world):
    match event:
        case Is(variable, states):
            return world[variable] in states
        case Not(part):
            return not true_in(part, world)
        case And(parts):
            return all(true_in(part, world) for part in parts)
        case Or(parts):
            return any(true_in(part, world) for part in parts)


def joint(model, actions=()):
    """Each world, as a tuple of states, with its probability by the (truncated) chain rule."""
    actions = dict(actions)
    worlds = {}
    for world in product(*(range(len(variable.states)) for variable in model.variables)):
        weight = Fraction(1)
        for variable, parents in enumerate(model.graph.parents):
            if variable in actions:
                weight *= world[variable] == actions[variable]
            else:
                weight *= model.tables[variable][*(world[parent] for parent in parents), world[variable]]
        worlds[world] = weight
    return worlds


def mass(worlds, *events):
    return sum((weight for world, weight in worlds.items() if all(true_in(e, world) for e in events)), Fraction(0))


def probability(model, event, given=ALWAYS, actions=()):
    """P(event | given, do(actions)), or None if the evidence is impossible."""
    worlds = joint(model, actions)
    evidence = mass(worlds, given)
    return mass(worlds, event, given) / evidence if evidence else None
