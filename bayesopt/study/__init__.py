"""Plain frozen records. Their rules live here, so every interface refuses the same things in the same words."""

from bayesopt.study.access import Role, Token
from bayesopt.study.definition import Definition
from bayesopt.study.event import Event
from bayesopt.study.prediction import Advice, Check, Estimate, Importances, MetricDistribution, Prediction
from bayesopt.study.result import Result
from bayesopt.study.summary import Summary
from bayesopt.study.trial import Origin, State, Trial

__all__ = [
    "Advice",
    "Check",
    "Definition",
    "Estimate",
    "Event",
    "Importances",
    "MetricDistribution",
    "Origin",
    "Prediction",
    "Result",
    "Role",
    "State",
    "Summary",
    "Token",
    "Trial",
]
