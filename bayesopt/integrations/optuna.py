"""A sampler for Optuna."""

import math
import threading
from contextlib import suppress
from itertools import islice
from typing import Any

import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution
from optuna.trial import FrozenTrial, TrialState

import bayesopt as bo
from bayesopt import limits
from bayesopt.integrations.optuna_import import constraint_keys, excesses, goals, import_study, parameter
from bayesopt.space import Parameter

__all__ = ["Sampler", "import_study"]


class Sampler(optuna.samplers.BaseSampler):
    """optuna.create_study(sampler=Sampler())

    It models the parameters that every completed trial has. Optuna reveals them only as a trial runs, so the
    first trial, and parameters that come and go, are drawn at random.
    """

    def __init__(self, seed: int | None = None) -> None:
        self._seed, self._random = seed, optuna.samplers.RandomSampler(seed)
        self._mirror: _Mirror | None = None
        self._subject: object = None
        self._lock = threading.Lock()

    def infer_relative_search_space(self, study: optuna.Study, trial: FrozenTrial) -> dict[str, BaseDistribution]:
        shared = optuna.search_space.intersection_search_space(study.get_trials(deepcopy=False))
        return dict(islice(((name, each) for name, each in shared.items() if _is_modelled(each)), limits.PARAMETERS))

    def sample_relative(
        self, study: optuna.Study, trial: FrozenTrial, search_space: dict[str, BaseDistribution]
    ) -> dict[str, Any]:
        if not search_space or len(study.directions) > limits.OBJECTIVES:
            return {}
        with self._lock:
            theirs = study.get_trials(deepcopy=False)
            keys = constraint_keys(theirs)[: limits.METRICS - limits.OBJECTIVES]
            subject = study.study_name, theirs[0].datetime_start, search_space, keys  # a name can be used again
            if self._mirror is None or subject != self._subject:
                self._mirror, self._subject = _Mirror(study, search_space, keys, self._seed), subject
            with suppress(bo.Exhausted):
                return self._mirror.suggest(theirs, trial)
        # Optuna goes on when every point has been tried.
        return {name: self.sample_independent(study, trial, name, each) for name, each in search_space.items()}

    def sample_independent(
        self, study: optuna.Study, trial: FrozenTrial, param_name: str, param_distribution: BaseDistribution
    ) -> Any:
        return self._random.sample_independent(study, trial, param_name, param_distribution)

    def reseed_rng(self) -> None:
        self._random.reseed_rng()

    def __reduce__(self) -> tuple[Any, ...]:
        return Sampler, (self._seed,), {"_random": self._random}  # the mirror is rebuilt from Optuna's trials


class _Mirror:
    """An Optuna study's trials in a study of ours, whose names cannot clash."""

    def __init__(
        self, study: optuna.Study, distributions: dict[str, BaseDistribution], constraints: list[str], seed: int | None
    ) -> None:
        self._distributions = distributions
        self._objectives = [f"y{i}" for i in range(len(study.directions))]
        self._limited = {key: f"c{i}" for i, key in enumerate(constraints)}
        space = {f"x{i}": _mirrored(each) for i, each in enumerate(distributions.values())}
        aims = goals(study, self._objectives, self._limited)
        self._study = bo.connect(":memory:").create_study("mirror", space, seed=seed, **aims)
        self._open: dict[int, bo.Trial] = {}
        self._closed: set[int] = set()

    def suggest(self, theirs: list[FrozenTrial], trial: FrozenTrial) -> dict[str, Any]:
        for other in theirs:
            if other.number not in self._closed and other.number != trial.number:
                self._follow(other)
        ours = self._open[trial.number] = self._study.ask()
        pairs = zip(self._distributions.items(), ours.params.values(), strict=True)
        return {name: distribution.to_external_repr(value) for (name, distribution), value in pairs}

    def _follow(self, theirs: FrozenTrial) -> None:
        params = self._params(theirs)
        if params and theirs.number not in self._open and theirs.state is not TrialState.WAITING:
            self._study.enqueue(params)  # another process's trial, or the user's own
            self._open[theirs.number] = self._study.ask()
        if not theirs.state.is_finished():
            return
        self._closed.add(theirs.number)
        if (ours := self._open.pop(theirs.number, None)) and theirs.state is TrialState.COMPLETE:
            values = (value if abs(value) <= limits.MAGNITUDE else math.nan for value in theirs.values)
            metrics = dict(zip(self._objectives, values, strict=True)) | excesses(theirs, self._limited)
            self._study.tell(ours, metrics, params=params)
        elif ours:
            self._study.stop(ours) if theirs.state is TrialState.PRUNED else self._study.fail(ours)

    def _params(self, theirs: FrozenTrial) -> dict[str, float]:
        """Empty, unless it has drawn them all."""
        named = self._distributions.items()
        if any(theirs.distributions.get(name) != each for name, each in named):
            return {}
        return {f"x{i}": each.to_internal_repr(theirs.params[name]) for i, (name, each) in enumerate(named)}


def _mirrored(distribution: BaseDistribution) -> Parameter:
    """Choices go by their index, since Optuna's may be any object."""
    if isinstance(distribution, CategoricalDistribution):
        return bo.Categorical(range(len(distribution.choices)))
    return parameter(distribution)


def _is_modelled(distribution: BaseDistribution) -> bool:
    with suppress(bo.InvalidArgument):  # past our limits
        return _mirrored(distribution).checked().size != 1
    return False
