"""Bringing an Optuna study over, and what the sampler shares with that: Optuna's terms in ours."""

import math
from collections.abc import Mapping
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
from bayesopt.space import Parameter, Range, Space
from bayesopt.study import Definition, State
from bayesopt.v1.study_pb2 import Archive
from bayesopt.wire import archives

_STATES = {TrialState.COMPLETE: State.COMPLETED, TrialState.FAIL: State.FAILED, TrialState.PRUNED: State.STOPPED}


def import_study(client: bo.Client, storage: str, study_name: str, name: str | None = None) -> bo.Study:
    """Copy a study from an Optuna storage, a URL or a SQLite file's path. Unfinished trials arrive cancelled."""
    study = _opened(storage, study_name)
    count, theirs = len(study.directions), study.get_trials(deepcopy=False)
    objectives = study.metric_names or (["value"] if count == 1 else [f"value_{i}" for i in range(count)])
    completed = [trial for trial in theirs if trial.state is TrialState.COMPLETE]
    limited = {key: f"constraint {key}".replace("`", "'") for key in constraint_keys(completed)}
    definition = Definition(_space(completed), **goals(study, objectives, limited))
    trials, curves = list[bo.Trial](), {}
    for trial in theirs:
        try:
            params = definition.space.accept({}, defaults=trial.params)
        except bo.InvalidArgument:
            continue  # it ended before all its parameters were drawn; completed trials all fit
        state, metrics = _STATES.get(trial.state, State.CANCELLED), {}
        if state is State.COMPLETED and not all(map(math.isfinite, trial.values)):
            state = State.FAILED
        elif state is State.COMPLETED:
            metrics = dict(zip(objectives, trial.values, strict=True)) | excesses(trial, limited)
        began, ended = (time and time.astimezone(UTC) for time in (trial.datetime_start, trial.datetime_complete))
        trials.append(bo.Trial(len(trials) + 1, state, params, metrics, created=began, ended=ended))
        curves[len(trials)] = [(float(step), v) for step, v in trial.intermediate_values.items() if math.isfinite(v)]
    archive = Archive()
    archives.write_heading(archive, archives.Heading(study_name, definition, (), "", [], b""))
    archives.write_contents(archive, trials, [], curves)
    return client.import_study(name or study_name, archive)


def constraint_keys(trials: list[FrozenTrial]) -> list[str]:
    return sorted({key for trial in trials for key in trial.constraints})


def goals(study: optuna.Study, objectives: list[str], limited: Mapping[str, str]) -> dict[str, Any]:
    """Arguments for a definition. `limited` names a metric for each of Optuna's constraints."""
    directions = dict(zip(objectives, (direction.name.lower() for direction in study.directions), strict=True))
    aims = {aim: tuple(name for name in objectives if directions[name] == aim) for aim in ("minimize", "maximize")}
    return aims | {"outcome_constraints": tuple(f"`{metric}` <= 0" for metric in limited.values())}


def excesses(trial: FrozenTrial, limited: Mapping[str, str]) -> dict[str, float]:
    """To Optuna, a constraint that a trial does not set holds."""
    given = trial.constraints
    return {
        metric: min(max(given.get(key, 0.0), -limits.MAGNITUDE), limits.MAGNITUDE) for key, metric in limited.items()
    }


def parameter(distribution: BaseDistribution) -> Parameter:
    if isinstance(distribution, CategoricalDistribution):
        return bo.Categorical(distribution.choices)
    assert isinstance(distribution, IntDistribution | FloatDistribution)
    kind: type[Range] = bo.Int if isinstance(distribution, IntDistribution) else bo.Float
    return kind(distribution.low, distribution.high, log=distribution.log, step=distribution.step)


def _opened(storage: str, study_name: str) -> optuna.Study:
    if "://" not in storage and not Path(storage).is_file():
        raise bo.NotFound(f"there is no file {storage}")
    try:
        url = storage if "://" in storage else f"sqlite:///{storage}"
        names = optuna.get_all_study_names(opened := optuna.storages.RDBStorage(url, skip_table_creation=True))
    except Exception as error:  # of Optuna, SQLAlchemy or a driver
        raise bo.InvalidArgument(f"cannot open the Optuna storage ({type(error).__name__})") from None
    if study_name not in names:
        raise bo.NotFound(f"the storage has no study {shown(study_name)}; it has {shown(names)}")
    return optuna.load_study(study_name=study_name, storage=opened)


def _space(completed: list[FrozenTrial]) -> Space:
    """Each parameter's latest distribution, widened to hold every result."""
    if not completed:
        raise bo.InvalidArgument("the Optuna study has no completed trial to take its parameters from")
    space = {name: parameter(each) for trial in completed for name, each in trial.distributions.items()}
    for name, latest in space.items():
        tried = [trial.params[name] for trial in completed if name in trial.params]
        if isinstance(latest, Range):
            space[name] = replace(latest, low=min(latest.low, *tried), high=max(latest.high, *tried))
    return Space({name: replace(each, when=_condition(name, space, completed)) for name, each in space.items()})


def _condition(name: str, space: Mapping[str, Parameter], trials: list[FrozenTrial]) -> dict[str, list[Any]]:
    """A discrete parameter whose values say exactly which trials have this one."""
    having, lacking = [t for t in trials if name in t.params], [t for t in trials if name not in t.params]
    if not lacking:
        return {}
    for parent in (other for other in space if space[other].checked().size):
        wanted, others = ([t.params[parent] for t in side if parent in t.params] for side in (having, lacking))
        if len(wanted) == len(having) and others and set(wanted).isdisjoint(others):
            return {parent: list(dict.fromkeys(wanted))}
    raise bo.InvalidArgument(f"trial {lacking[0].number} lacks {shown(name)}, and no other parameter's value says why")
