"""The surrogates of one ask, each carried on from where the last ask's chains stopped."""

from dataclasses import replace

import numpy as np

from bayesopt.gp.arrays import Rows
from bayesopt.optimizer.state import OptimizerState, Scores
from bayesopt.surrogate import fitting
from bayesopt.surrogate.model import Surrogate
from bayesopt.surrogate.results import Results
from bayesopt.surrogate.surrogates import Surrogates
from bayesopt.surrogate.training import TrainingData

_DECIMALS = 5  # of a score as it is kept
_NEW_NEIGHBOURS = 4  # about how many of a neighbourhood's results change from one local turn to the next


class Fits:
    """`main` covers the whole space, from these rows. `state` is what to hand on."""

    def __init__(self, data: TrainingData, rows: Rows, state: OptimizerState, random: np.random.Generator) -> None:
        self.data = data

        def refit(metric: str, results: Results) -> Surrogate:
            earlier = np.array(state.scores.get(metric, []))
            return fitting.refit(data.history.encoding, results, earlier, len(data.measured) - state.results, random)

        self.main = Surrogates.of(data, rows, refit, state.failures_theta)
        failures_theta = self.main.failures.theta if self.main.failures else ()
        self.state = OptimizerState(_scores(self.main), state.local_scores, failures_theta, len(data.measured))

    def local(self, rows: Rows, random: np.random.Generator) -> Surrogates:
        """Of one neighbourhood alone, at its own scale. They see detail that the main ones take for noise."""

        def refit(metric: str, results: Results) -> Surrogate:
            earlier = np.array(self.state.local_scores.get(metric, []))
            nearby = replace(results, is_local=True)
            return fitting.refit(self.data.history.encoding, nearby, earlier, _NEW_NEIGHBOURS, random)

        surrogates = Surrogates.of(self.data, rows, refit, self.state.failures_theta)
        self.state = replace(self.state, local_scores=_scores(surrogates))
        return surrogates


def _scores(surrogates: Surrogates) -> Scores:
    return {metric: each.scores.round(_DECIMALS).tolist() for metric, each in surrogates.metrics.items()}
