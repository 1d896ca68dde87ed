"""Small objectives, and the loop that runs them."""

import math

import bayesopt as bo

BRANIN_SPACE = {"a": bo.Float(-5, 10), "b": bo.Float(0, 15)}


def bowl(params):
    return (params["x"] - 0.3) ** 2 + (params["z"] - 0.6) ** 2


def branin(params):
    """Shifted so that its least value is 0."""
    a, b = params["a"], params["b"]
    square = (b - 5.1 * (a / (2 * math.pi)) ** 2 + 5 * a / math.pi - 6) ** 2
    return square + (10 - 1.25 / math.pi) * (math.cos(a) + 1)


def run(study, f, rounds):
    asked = (study.ask() for _ in range(rounds))
    return [study.tell(trial, f(trial.params)) for trial in asked]


def distinct(trials):
    return len({repr(trial.params) for trial in trials})
