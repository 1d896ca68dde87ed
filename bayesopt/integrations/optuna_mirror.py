"""A copy of an Optuna study in a study of ours, which makes the sampler's suggestions."""

import math
from contextlib import suppress
from typing import Any

import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution
from optuna.trial import FrozenTrial, TrialState

import bayesopt as bo
from bayesopt import limits
from bayesopt.integrations.optuna_terms import constraint_values, goals, parameter
from bayesopt.space import Parameter, Params


class Mirror:
    """Its parameters are x0, x1..., its objectives y0... and its constraints c0..., so that no names can clash."""

    def __init__(
        self, study: optuna.Study, distributions: dict[str, BaseDistribution], constraints: list[str], seed: int | None
    ) -> None:
        self._distributions = distributions
        self._names = {name: f"x{i}" for i, name in enumerate(distributions)}
        self._objectives = [f"y{i}" for i in range(len(study.directions))]
        self._constraint_metrics = {key: f"c{i}" for i, key in enumerate(constraints)}
        space = {self._names[name]: mirrored(each) for name, each in distributions.items()}
        aims = goals(study, self._objectives, self._constraint_metrics)
        self._study = bo.connect(":memory:").create_study("mirror", space, seed=seed, **aims)
        self._their_study = study
        self._random = optuna.samplers.RandomSampler(seed)
        self._open: dict[int, bo.Trial] = {}  # our running trials, by Optuna's number
        self._closed: set[int] = set()  # Optuna's finished trials that are copied already
        self._worst: dict[str, float] = {}

    def suggest(self, theirs: list[FrozenTrial], trial: FrozenTrial) -> dict[str, Any]:
        self._worst = self._worst_of(theirs)
        for other in theirs:
            if other.number not in self._closed and other.number != trial.number:
                self._follow(other)
        ours = self._study.ask()
        self._open[trial.number] = ours
        pairs = zip(self._distributions.items(), ours.params.values(), strict=True)
        return {name: distribution.to_external_repr(value) for (name, distribution), value in pairs}

    def _follow(self, theirs: FrozenTrial) -> None:
        drawn = self._drawn(theirs)
        if theirs.state.is_finished():
            self._closed.add(theirs.number)
            self._close(theirs, drawn)
        elif theirs.state is TrialState.RUNNING and theirs.number not in self._open and len(drawn) == len(self._names):
            with suppress(bo.InvalidArgument):  # a value past our limits
                self._open[theirs.number] = self._start(drawn)  # another process's trial, or the user's own

    def _close(self, theirs: FrozenTrial, drawn: Params) -> None:
        ours = self._open.pop(theirs.number, None)
        if ours and not _ran_as_suggested(ours, drawn):
            self._study.cancel(ours)
            ours = None
        if drawn:
            with suppress(bo.InvalidArgument):  # a value past our limits
                self._settle(ours or self._start(self._filled_in(theirs, drawn)), theirs)

    def _start(self, params: Params) -> bo.Trial:
        self._study.enqueue(params)
        return self._study.ask()

    def _settle(self, ours: bo.Trial, theirs: FrozenTrial) -> None:
        if theirs.state is TrialState.COMPLETE:
            values = (value if abs(value) <= limits.MAGNITUDE else math.nan for value in theirs.values)
            metrics = dict(zip(self._objectives, values, strict=True))
            metrics |= constraint_values(theirs, self._constraint_metrics)
            self._study.tell(ours, metrics)
        elif theirs.state is TrialState.PRUNED and self._worst:
            # As a mere failure it would leave the model free to expect the best results just beyond the survivors.
            self._study.tell(ours, dict.fromkeys(self._constraint_metrics.values()) | self._worst)
        else:
            self._study.fail(ours)

    def _worst_of(self, theirs: list[FrozenTrial]) -> dict[str, float]:
        """By objective, what a pruned trial counts as. Empty while that would be as good as the best."""
        completed = [trial.values for trial in theirs if trial.state is TrialState.COMPLETE]
        finite = [values for values in completed if max(map(abs, values)) <= limits.MAGNITUDE]
        if len(set(map(tuple, finite))) < 2:
            return {}
        maximized = self._study.opened.definition.maximize
        columns = zip(self._objectives, zip(*finite, strict=True), strict=True)
        return {name: min(values) if name in maximized else max(values) for name, values in columns}

    def _drawn(self, theirs: FrozenTrial) -> Params:
        """Its values so far. They may come from ranges other than the present ones."""
        drawn: Params = {}
        for name in self._names.keys() & theirs.params.keys():
            with suppress(ValueError):  # a choice that is no longer offered
                drawn[self._names[name]] = self._distributions[name].to_internal_repr(theirs.params[name])
        return drawn

    def _filled_in(self, theirs: FrozenTrial, drawn: Params) -> Params:
        """A trial that ended before it drew a parameter would have ended so with any value of it."""
        params = dict(drawn)
        for name, distribution in self._distributions.items():
            if self._names[name] not in drawn:
                value = self._random.sample_independent(self._their_study, theirs, name, distribution)
                params[self._names[name]] = distribution.to_internal_repr(value)
        return params


def _ran_as_suggested(ours: bo.Trial, drawn: Params) -> bool:
    return bool(drawn) and drawn.items() <= ours.params.items()


def mirrored(distribution: BaseDistribution) -> Parameter:
    """Choices go by their index, since Optuna's may be any object."""
    if isinstance(distribution, CategoricalDistribution):
        return bo.Categorical(range(len(distribution.choices)))
    return parameter(distribution)
