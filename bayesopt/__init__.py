"""Bayesian optimization as a service: ask what to try next, tell it the result."""

from bayesopt.client import Client, Study, connect, maximize, minimize
from bayesopt.errors import (
    AlreadyExists,
    Conflict,
    Error,
    Exhausted,
    InvalidArgument,
    NotFound,
    PermissionDenied,
    Unauthenticated,
    Unavailable,
)
from bayesopt.space import Categorical, Float, Int, Ordinal
from bayesopt.study import Advice, Check, Event, Prediction, Token, Trial

__all__ = [
    "Advice",
    "AlreadyExists",
    "Categorical",
    "Check",
    "Client",
    "Conflict",
    "Error",
    "Event",
    "Exhausted",
    "Float",
    "Int",
    "InvalidArgument",
    "NotFound",
    "Ordinal",
    "PermissionDenied",
    "Prediction",
    "Study",
    "Token",
    "Trial",
    "Unauthenticated",
    "Unavailable",
    "connect",
    "maximize",
    "minimize",
]
