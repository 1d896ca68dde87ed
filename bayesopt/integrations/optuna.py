"""A sampler for Optuna, and a way to bring an Optuna study over."""

import math
import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import UTC
from pathlib import Path
from typing import Any

import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution
from optuna.trial import FrozenTrial, TrialState

import bayesopt as bo
from bayesopt import limits
from bayesopt.errors import shown
from bayesopt.space import Parameter, Space
from bayesopt.study import Definition, Origin, State
from bayesopt.wire.archives import Archive, archive_message

_STATES = {TrialState.COMPLETE: State.COMPLETED, TrialState.FAIL: State.FAILED, TrialState.PRUNED: State.STOPPED}


class Sampler(optuna.samplers.BaseSampler):
    """optuna.create_study(sampler=Sampler())

    It models the parameters that every completed trial has. Optuna reveals them only as a trial runs, so the
    first trial, and parameters that come and go, are drawn at random.
    """

    def __init__(self, seed: int | None = None) -> None:
        self._seed, self._random = seed, optuna.samplers.RandomSampler(seed)
        self._mirror: _Mirror | None = None
        self._lock = threading.Lock()

    def infer_relative_search_space(self, study: optuna.Study, trial: FrozenTrial) -> dict[str, BaseDistribution]:
        shared = optuna.search_space.intersection_search_space(study.get_trials(deepcopy=False))
        return {name: distribution for name, distribution in shared.items() if not distribution.single()}

    def sample_relative(
        self, study: optuna.Study, trial: FrozenTrial, search_space: dict[str, BaseDistribution]
    ) -> dict[str, Any]:
        if not search_space or len(study.directions) > limits.OBJECTIVES:
            return {}
        with self._lock:
            if self._mirror is None or self._mirror.of != (study.study_name, search_space):
                self._mirror = _Mirror(study, search_space, self._seed)
            suggested = self._mirror.suggest(study, trial)
        # Optuna goes on when every point has been tried.
        return suggested or {
            name: self.sample_independent(study, trial, name, each) for name, each in search_space.items()
        }

    def sample_independent(
        self, study: optuna.Study, trial: FrozenTrial, param_name: str, param_distribution: BaseDistribution
    ) -> Any:
        return self._random.sample_independent(study, trial, param_name, param_distribution)

    def reseed_rng(self) -> None:
        self._random.reseed_rng()

    def __reduce__(self) -> tuple[Any, ...]:
        return Sampler, (self._seed,), {"_random": self._random}  # the mirror is rebuilt from Optuna's trials


class _Mirror:
    """An Optuna study's trials in a study of ours. Choices go by their index, since Optuna's may be any object."""

    def __init__(self, study: optuna.Study, distributions: dict[str, BaseDistribution], seed: int | None) -> None:
        self.of, self._distributions = (study.study_name, distributions), distributions
        space = {
            f"x{i}": bo.Categorical(range(len(each.choices)))
            if isinstance(each, CategoricalDistribution)
            else _parameter(each)
            for i, each in enumerate(distributions.values())
        }
        self._metrics = [f"y{i}" for i in range(len(study.directions))]
        self._study = bo.connect(":memory:").create_study("mirror", space, seed=seed, **_goals(study, self._metrics))
        self._open: dict[int, bo.Trial] = {}
        self._closed: set[int] = set()

    def suggest(self, study: optuna.Study, trial: FrozenTrial) -> dict[str, Any]:
        for other in study.get_trials(deepcopy=False):
            if other.number not in self._closed and other.number != trial.number:
                self._follow(other)
        with suppress(bo.Exhausted):
            ours = self._open[trial.number] = self._study.ask()
            pairs = zip(self._distributions.items(), ours.params.values(), strict=True)
            return {name: distribution.to_external_repr(value) for (name, distribution), value in pairs}
        return {}

    def _follow(self, theirs: FrozenTrial) -> None:
        is_whole = all(theirs.distributions.get(name) == each for name, each in self._distributions.items())
        params = {
            f"x{i}": each.to_internal_repr(theirs.params[name])
            for i, (name, each) in enumerate(self._distributions.items())
            if is_whole
        }
        if is_whole and theirs.number not in self._open and theirs.state is not TrialState.WAITING:
            self._study.enqueue(params)  # another process's trial, or the user's own
            self._open[theirs.number] = self._study.ask()
        if theirs.state.is_finished():
            self._closed.add(theirs.number)
            if ours := self._open.pop(theirs.number, None):
                if theirs.state is TrialState.COMPLETE:
                    values = (value if abs(value) <= limits.MAGNITUDE else math.nan for value in theirs.values)
                    self._study.tell(ours, dict(zip(self._metrics, values, strict=True)), params=params)
                else:
                    self._study.stop(ours) if theirs.state is TrialState.PRUNED else self._study.fail(ours)


def import_study(client: bo.Client, storage: str, study_name: str, name: str | None = None) -> bo.Study:
    """Copy a study from an Optuna storage, a URL or a SQLite file's path. Unfinished trials arrive cancelled."""
    if "://" not in storage and not Path(storage).is_file():
        raise bo.NotFound(f"there is no file {storage}")
    try:
        opened = optuna.storages.RDBStorage(
            storage if "://" in storage else f"sqlite:///{storage}", skip_table_creation=True
        )
        names = optuna.get_all_study_names(opened)
    except Exception as error:  # of Optuna, SQLAlchemy or a driver
        raise bo.InvalidArgument(f"cannot open the Optuna storage ({type(error).__name__})") from None
    if study_name not in names:
        raise bo.NotFound(f"the storage has no study {shown(study_name)}; it has {shown(names)}")
    study = optuna.load_study(study_name=study_name, storage=opened)
    count, theirs = len(study.directions), study.get_trials(deepcopy=False)
    metrics = study.metric_names or (["value"] if count == 1 else [f"value_{i}" for i in range(count)])
    goals = _goals(study, metrics)
    definition = Definition(
        _space([t for t in theirs if t.state is TrialState.COMPLETE]), goals["minimize"], goals["maximize"]
    )
    trials, curves = list[bo.Trial](), {}
    for trial in theirs:
        try:
            params = definition.space.accept({}, defaults=trial.params)
        except bo.InvalidArgument:
            continue  # it ended before all its parameters were drawn; completed trials all fit
        state = _STATES.get(trial.state, State.CANCELLED)
        state = State.FAILED if state is State.COMPLETED and not all(map(math.isfinite, trial.values)) else state
        values = dict(zip(metrics, trial.values, strict=True)) if state is State.COMPLETED else {}
        began, ended = (time and time.astimezone(UTC) for time in (trial.datetime_start, trial.datetime_complete))
        trials.append(bo.Trial(len(trials) + 1, state, params, values, Origin.ADDED, created=began, ended=ended))
        curves[len(trials)] = [
            (float(step), value) for step, value in trial.intermediate_values.items() if math.isfinite(value)
        ]
    return client.import_study(
        name or study_name, archive_message(Archive(study_name, definition, trials=trials, curves=curves))
    )


def _goals(study: optuna.Study, metrics: list[str]) -> dict[str, Any]:
    pairs = list(zip(metrics, study.directions, strict=True))
    return {
        goal: tuple(m for m, direction in pairs if direction.name.lower() == goal) for goal in ("minimize", "maximize")
    }


def _parameter(distribution: BaseDistribution) -> Parameter:
    if isinstance(distribution, IntDistribution):
        return bo.Int(distribution.low, distribution.high, log=distribution.log, step=distribution.step)
    if isinstance(distribution, FloatDistribution):
        return bo.Float(distribution.low, distribution.high, log=distribution.log, step=distribution.step)
    assert isinstance(distribution, CategoricalDistribution)
    return bo.Categorical(distribution.choices)


def _space(completed: list[FrozenTrial]) -> Space:
    """Each parameter's latest distribution, widened to hold every result."""
    if not completed:
        raise bo.InvalidArgument("the Optuna study has no completed trial to take its parameters from")
    space = {name: _parameter(each) for trial in completed for name, each in trial.distributions.items()}
    for name, parameter in space.items():
        tried = [trial.params[name] for trial in completed if name in trial.params]
        if isinstance(parameter, bo.Float | bo.Int):
            bounds: dict[str, Any] = {"low": min(parameter.low, *tried), "high": max(parameter.high, *tried)}
            space[name] = replace(parameter, **bounds)
    return Space(
        {name: replace(parameter, when=_condition(name, space, completed)) for name, parameter in space.items()}
    )


def _condition(name: str, space: Mapping[str, Parameter], trials: list[FrozenTrial]) -> dict[str, list[Any]]:
    having, lacking = [t for t in trials if name in t.params], [t for t in trials if name not in t.params]
    for parent, parameter in space.items() if lacking else ():
        if (
            parameter.checked().size
            and all(parent in t.params for t in having)
            and any(parent in t.params for t in lacking)
        ):
            values = list(dict.fromkeys(t.params[parent] for t in having))
            if not any(parent in t.params and t.params[parent] in values for t in lacking):
                return {parent: values}
    if lacking:
        raise bo.InvalidArgument(
            f"trial {lacking[0].number} lacks {shown(name)}, and no other parameter's value says why"
        )
    return {}
