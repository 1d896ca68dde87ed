"""A space cut down to what its rules allow, so that a small region is searched at its own scale."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bayesopt.space import Range, Space
from bayesopt.space.rules import Rule
from bayesopt.surrogate.encoding import Encoding
from bayesopt.surrogate.region import Region

_SAMPLES = 512  # drawn from the whole space and moved into the region, so most land on its edge
_FEWEST_FOUND = 64
_NARROW = 0.2  # of a range; a wider stretch is searched well as it is
_MARGIN = 0.5  # of that stretch, kept on each side in case the samples missed a corner


def narrowed(space: Space, rules: Sequence[Rule]) -> Space:
    names = [name for name, each in space.items() if not (each.size or each.is_periodic)]
    names = [name for name in names if not space[name].when and any(name in rule.names for rule in rules)]
    if not names:
        return space
    encoding, random = Encoding(space), np.random.default_rng(0)
    region, parameters = Region(encoding, rules), dict(space)
    found = region.project_feasible(random.random((_SAMPLES, len(space))), random)
    for name in names if len(found) >= _FEWEST_FOUND else ():
        places, parameter = found[:, encoding.columns[name]], space[name]
        width = np.ptp(places)
        if 1e-9 < width < _NARROW and isinstance(parameter, Range):
            ends = np.array([places.min() - _MARGIN * width, places.max() + _MARGIN * width])
            low, high = encoding.axes[name].numbers(ends).clip(parameter.low, parameter.high).tolist()
            guess = parameter.guess if replace(parameter, low=low, high=high).contains(parameter.guess) else None
            parameters[name] = replace(parameter, low=low, high=high, guess=guess)
    return Space(parameters)
