"""The surrogates of one ask, each carried on from where the last ask's chains stopped."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from bayesopt.gp.arrays import Rows
from bayesopt.optimizer.state import OptimizerState, Scores
from bayesopt.surrogate import fitting
from bayesopt.surrogate.model import Surrogate
from bayesopt.surrogate.residuals import ResidualSurrogate
from bayesopt.surrogate.results import Results
from bayesopt.surrogate.surrogates import Surrogates
from bayesopt.surrogate.training import TrainingData

_DECIMALS = 5  # of a score as it is kept
_RESIDUALS = "(residuals)"  # the name that their samples are kept under
_FITS_WITH_RESIDUALS = 100  # the best, which bounds the time
_NEW_NEIGHBOURS = 4  # about how many of a neighbourhood's results change from one local turn to the next


class Fits:
    """`main` covers the whole space, from these rows. `state` is what to hand on."""

    def __init__(self, data: TrainingData, rows: Rows, state: OptimizerState, random: np.random.Generator) -> None:
        self.data = data

        def refit(metric: str, results: Results) -> Surrogate:
            earlier = np.array(state.scores.get(metric, []))
            return fitting.refit(data.history.encoding, results, earlier, data.ended - state.results, random)

        self.main = self._surrogates(rows, refit, state)
        failures_theta = self.main.failures.theta if self.main.failures else ()
        self.state = OptimizerState(_scores(self.main), state.local_scores, failures_theta, data.ended)

    def local(self, rows: Rows, random: np.random.Generator) -> Surrogates:
        """Of one neighbourhood alone, at its own scale. They see detail that the main ones take for noise."""

        def refit(metric: str, results: Results) -> Surrogate:
            earlier = np.array(self.state.local_scores.get(metric, []))
            nearby = replace(results, is_local=True)
            return fitting.refit(self.data.history.encoding, nearby, earlier, _NEW_NEIGHBOURS, random)

        surrogates = self._surrogates(rows, refit, self.state)
        self.state = replace(self.state, local_scores=_scores(surrogates))
        return surrogates

    def _surrogates(self, rows: Rows, refit: Callable[[str, Results], Surrogate], state: OptimizerState) -> Surrogates:
        """With one of the residuals, if the best of these results has them."""
        surrogates, history = Surrogates.of(self.data, rows, refit, state.failures_theta), self.data.history
        if not history.residuals:
            return surrogates
        losses = self.data.results[history.definition.targets[0]].losses
        ranked = rows[np.argsort(losses[rows], kind="stable")[: np.count_nonzero(~np.isnan(losses[rows]))]]
        kept = np.sort([row for row in ranked.tolist() if row in history.residuals][:_FITS_WITH_RESIDUALS])
        if len(kept) < 2 or ranked[0] not in kept or not np.ptp(losses[kept]):
            return surrogates
        results = Results(history.units, losses, residuals=history.residuals).at(kept)
        return replace(surrogates, residuals=ResidualSurrogate.of(refit(_RESIDUALS, results)))


def _scores(surrogates: Surrogates) -> Scores:
    fitted = surrogates.metrics | ({_RESIDUALS: surrogates.residuals.process} if surrogates.residuals else {})
    return {name: each.scores.round(_DECIMALS).tolist() for name, each in fitted.items()}
