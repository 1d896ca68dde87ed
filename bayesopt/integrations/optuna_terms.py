"""Optuna's distributions, directions and constraints in our terms."""

from collections.abc import Mapping
from typing import Any

import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution
from optuna.study import StudyDirection
from optuna.trial import FrozenTrial

import bayesopt as bo
from bayesopt import limits
from bayesopt.space import Parameter, Range


def constraint_keys(trials: list[FrozenTrial]) -> list[str]:
    return sorted({key for trial in trials for key in trial.constraints})


def goals(study: optuna.Study, objectives: list[str], constraint_metrics: Mapping[str, str]) -> dict[str, Any]:
    """Arguments for a definition. `constraint_metrics` names a metric for each of Optuna's constraints."""
    directions = dict(zip(objectives, study.directions, strict=True))
    return {
        "minimize": tuple(name for name in objectives if directions[name] is StudyDirection.MINIMIZE),
        "maximize": tuple(name for name in objectives if directions[name] is StudyDirection.MAXIMIZE),
        "outcome_constraints": tuple(f"`{metric}` <= 0" for metric in constraint_metrics.values()),
    }


def constraint_values(trial: FrozenTrial, constraint_metrics: Mapping[str, str]) -> dict[str, float]:
    """By metric, clipped to what can be stored."""
    given = trial.constraints
    values = {}
    for key, metric in constraint_metrics.items():
        value = given.get(key, 0.0)  # to Optuna, a constraint that a trial does not set holds
        values[metric] = min(max(value, -limits.MAGNITUDE), limits.MAGNITUDE)
    return values


def parameter(distribution: BaseDistribution) -> Parameter:
    if isinstance(distribution, CategoricalDistribution):
        return bo.Categorical(distribution.choices)
    assert isinstance(distribution, IntDistribution | FloatDistribution)
    kind: type[Range] = bo.Int if isinstance(distribution, IntDistribution) else bo.Float
    return kind(distribution.low, distribution.high, log=distribution.log, step=distribution.step)
