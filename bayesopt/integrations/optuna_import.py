"""Copying a study from an Optuna storage."""

import math
from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import optuna
from optuna.trial import FrozenTrial, TrialState

import bayesopt as bo
from bayesopt.errors import shown
from bayesopt.integrations.optuna_terms import constraint_keys, constraint_values, goals, parameter
from bayesopt.space import Parameter, Params, Range, Space
from bayesopt.study import Definition, State
from bayesopt.v1.study_pb2 import Archive
from bayesopt.wire import archives

_STATES = {TrialState.COMPLETE: State.COMPLETED, TrialState.FAIL: State.FAILED, TrialState.PRUNED: State.STOPPED}


def import_study(client: bo.Client, storage: str, study_name: str, name: str | None = None) -> bo.Study:
    """Copy a study from an Optuna storage, a URL or a SQLite file's path. Unfinished trials arrive cancelled."""
    study = _opened(storage, study_name)
    theirs = study.get_trials(deepcopy=False)
    completed = [trial for trial in theirs if trial.state is TrialState.COMPLETE]
    objectives = _objective_names(study)
    constraint_metrics = {key: f"constraint {key}".replace("`", "'") for key in constraint_keys(completed)}
    definition = Definition(_space(completed), **goals(study, objectives, constraint_metrics))
    trials: list[bo.Trial] = []
    curves = {}
    for trial in theirs:
        try:
            params = definition.space.accept({}, defaults=trial.params)
        except bo.InvalidArgument:
            continue  # it ended before all its parameters were drawn; completed trials all fit
        number = len(trials) + 1
        trials.append(_converted(trial, number, params, objectives, constraint_metrics))
        curves[number] = _curve(trial)
    archive = Archive()
    archives.write_heading(archive, archives.Heading(study_name, definition, (), "", [], b""))
    archives.write_contents(archive, trials, [], curves)
    return client.import_study(name or study_name, archive)


def _objective_names(study: optuna.Study) -> list[str]:
    if study.metric_names:
        return study.metric_names
    count = len(study.directions)
    return ["value"] if count == 1 else [f"value_{i}" for i in range(count)]


def _converted(
    trial: FrozenTrial, number: int, params: Params, objectives: list[str], constraint_metrics: Mapping[str, str]
) -> bo.Trial:
    state = _STATES.get(trial.state, State.CANCELLED)
    if state is State.COMPLETED and not all(map(math.isfinite, trial.values)):
        state = State.FAILED
    metrics = {}
    if state is State.COMPLETED:
        metrics = dict(zip(objectives, trial.values, strict=True)) | constraint_values(trial, constraint_metrics)
    created = _in_utc(trial.datetime_start)
    ended = _in_utc(trial.datetime_complete)
    return bo.Trial(number, state, params, metrics, created=created, ended=ended)


def _in_utc(time: datetime | None) -> datetime | None:
    return time.astimezone(UTC) if time else None


def _curve(trial: FrozenTrial) -> list[tuple[float, float]]:
    return [(float(step), value) for step, value in trial.intermediate_values.items() if math.isfinite(value)]


def _opened(storage: str, study_name: str) -> optuna.Study:
    if "://" not in storage and not Path(storage).is_file():
        raise bo.NotFound(f"there is no file {storage}")
    try:
        url = storage if "://" in storage else f"sqlite:///{storage}"
        opened = optuna.storages.RDBStorage(url, skip_table_creation=True)
        names = optuna.get_all_study_names(opened)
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
        tried = _values_of(name, completed)
        if isinstance(latest, Range):
            space[name] = replace(latest, low=min(latest.low, *tried), high=max(latest.high, *tried))
    return Space({name: replace(each, when=_condition(name, space, completed)) for name, each in space.items()})


def _condition(name: str, space: Mapping[str, Parameter], trials: list[FrozenTrial]) -> dict[str, list[Any]]:
    """A discrete parameter whose values say exactly which trials have this one."""
    having = [trial for trial in trials if name in trial.params]
    lacking = [trial for trial in trials if name not in trial.params]
    if not lacking:
        return {}
    discrete = [other for other in space if space[other].checked().size]
    for parent in discrete:
        when_present = _values_of(parent, having)
        when_absent = _values_of(parent, lacking)
        if len(when_present) == len(having) and when_absent and set(when_present).isdisjoint(when_absent):
            return {parent: list(dict.fromkeys(when_present))}
    raise bo.InvalidArgument(f"trial {lacking[0].number} lacks {shown(name)}, and no other parameter's value says why")


def _values_of(name: str, trials: list[FrozenTrial]) -> list[Any]:
    return [trial.params[name] for trial in trials if name in trial.params]
