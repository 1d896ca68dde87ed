"""A space cut down to what its rules allow, so that a small region is searched at its own scale."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bayesopt.space import Parameter, Range, Space
from bayesopt.space.rules import Rule
from bayesopt.surrogate.encoding import Encoding
from bayesopt.surrogate.region import Region

_SAMPLES = 512  # drawn from the whole space and moved into the region, so most land on its edge
_FEWEST_FOUND = 64  # fewer may miss much of the region
_SINGLE_VALUE = 1e-9  # of a range; a stretch so short is one value, which makes no range
_NARROW = 0.2  # of a range; a wider stretch is searched well as it is
_MARGIN = 0.5  # of that stretch, kept on each side in case the samples missed a corner


def narrowed(space: Space, rules: Sequence[Rule]) -> Space:
    """With tighter bounds on each continuous parameter that the rules hold to a small part of its range."""
    ruled = {name for rule in rules for name in rule.names}
    names = [name for name, parameter in space.items() if name in ruled and _may_narrow(parameter)]
    if not names:
        return space
    encoding = Encoding(space)
    random = np.random.default_rng(0)
    found = Region(encoding, rules).project_feasible(random.random((_SAMPLES, len(space))), random)
    if len(found) < _FEWEST_FOUND:
        return space
    parameters = dict(space)
    for name in names:
        parameter = space[name]
        coordinates = found[:, encoding.columns[name]]
        width = np.ptp(coordinates)
        if _SINGLE_VALUE < width < _NARROW and isinstance(parameter, Range):
            ends = np.array([coordinates.min() - _MARGIN * width, coordinates.max() + _MARGIN * width])
            low, high = encoding.axes[name].numbers(ends).clip(parameter.low, parameter.high).tolist()
            guess = parameter.guess if replace(parameter, low=low, high=high).contains(parameter.guess) else None
            parameters[name] = replace(parameter, low=low, high=high, guess=guess)
    return Space(parameters)


def _may_narrow(parameter: Parameter) -> bool:
    return not (parameter.size or parameter.is_periodic or parameter.when)
