"""Noisy studies whose true values are known, for judging the answers."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

import bayesopt as bo
from bayesopt.space import Space
from bayesopt.surrogate.encoding import Encoding
from benchmarks.problems import Problem
from benchmarks.solvers import Random

# The noise's standard deviation at each end of one axis, in units of the way from a typical value to the optimum.
NOISES = {"none": (0, 0), "low": (0.02, 0.02), "high": (0.2, 0.2), "uneven": (0.02, 0.3)}


@dataclass(frozen=True)
class Campaign:
    problem: Problem
    noise: str
    seed: int

    @cached_property
    def random_points(self):
        return [params for _, params in Random(self.problem.space, self.seed).ask(100)]

    @cached_property
    def spread(self):
        return np.median([self.regret(params) for params in self.random_points])

    def regret(self, params):
        return self.problem.value(params) - self.problem.optimum

    def study(self, **options):
        options = {"minimize": "loss", "seed": self.seed} | options
        return bo.connect(":memory:").create_study("campaign", self.problem.space, **options)

    def error(self, params):
        """Of one measurement."""
        start, end = NOISES[self.noise]
        unit = self._encoding.encode([params])[0]
        std = start and start * (end / start) ** unit[self.seed % len(unit)]
        return self.spread * std * self._random.standard_normal()

    def measure(self, params):
        return self.problem.value(params) + self.error(params)

    @cached_property
    def _encoding(self):
        return Encoding(Space(self.problem.space))

    @cached_property
    def _random(self):
        return np.random.default_rng([self.seed, len(self.problem.space), list(NOISES).index(self.noise)])
