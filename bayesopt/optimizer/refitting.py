"""The surrogates of one ask, each continued from where the last ask's Markov chains stopped."""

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

_DECIMALS = 5  # of a stored sample: enough to restart a chain, and it keeps the state small
_RESIDUALS = "(residuals)"  # stands for a metric's name in the stored state
_MAX_RESIDUAL_RESULTS = 100  # the best so many are modelled, which bounds the time
_NEW_NEIGHBOURS = 4  # about how many of a neighbourhood's results change from one local turn to the next


class Fits:
    """`main` is fitted on `rows`, and covers the whole space. `state` is what to hand on to the next ask."""

    def __init__(self, data: TrainingData, rows: Rows, state: OptimizerState, random: np.random.Generator) -> None:
        self.data = data
        new_results = data.ended - state.results

        def refit(metric: str, results: Results) -> Surrogate:
            earlier = np.array(state.scores.get(metric, []))
            return fitting.refit(data.history.encoding, results, earlier, new_results, random)

        self.main = self._surrogates(rows, refit, state)
        failures_theta = self.main.failures.theta if self.main.failures else ()
        self.state = OptimizerState(_scores(self.main), state.local_scores, failures_theta, data.ended)

    def fit_local(self, rows: Rows, random: np.random.Generator) -> Surrogates:
        """Surrogates of one neighbourhood, which see detail that the main ones take for noise. Updates `state`."""

        def refit(metric: str, results: Results) -> Surrogate:
            earlier = np.array(self.state.local_scores.get(metric, []))
            nearby = replace(results, is_local=True)
            return fitting.refit(self.data.history.encoding, nearby, earlier, _NEW_NEIGHBOURS, random)

        surrogates = self._surrogates(rows, refit, self.state)
        self.state = replace(self.state, local_scores=_scores(surrogates))
        return surrogates

    def _surrogates(self, rows: Rows, refit: Callable[[str, Results], Surrogate], state: OptimizerState) -> Surrogates:
        surrogates = Surrogates.of(self.data, rows, refit, state.failures_theta)
        results = self._results_with_residuals(rows)
        if results is None:
            return surrogates
        return replace(surrogates, residuals=ResidualSurrogate.of(refit(_RESIDUALS, results)))

    def _results_with_residuals(self, rows: Rows) -> Results | None:
        """The best of these rows that have residuals. None if they lack the very best, or cannot be modelled."""
        history = self.data.history
        if not history.residuals:
            return None
        losses = self.data.results[history.definition.targets[0]].losses
        measured = rows[~np.isnan(losses[rows])]
        ranked = measured[np.argsort(losses[measured], kind="stable")]
        with_residuals = [row for row in ranked.tolist() if row in history.residuals]
        kept = np.sort(with_residuals[:_MAX_RESIDUAL_RESULTS])
        if len(kept) < 2 or ranked[0] not in kept or not np.ptp(losses[kept]):
            return None
        return Results(history.units, losses, residuals=history.residuals).at(kept)


def _scores(surrogates: Surrogates) -> Scores:
    fitted = dict(surrogates.metrics)
    if surrogates.residuals:
        fitted[_RESIDUALS] = surrogates.residuals.process
    return {name: surrogate.scores.round(_DECIMALS).tolist() for name, surrogate in fitted.items()}
