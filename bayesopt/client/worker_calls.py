"""The requests that a loop makes beyond what `Study` offers. A worker's token may make them all."""

from collections.abc import Mapping
from datetime import datetime
from typing import NamedTuple

from bayesopt.client import arguments
from bayesopt.client.handle import Handle
from bayesopt.space import Value
from bayesopt.study import Trial
from bayesopt.v1 import service_pb2 as pb
from bayesopt.wire.study import read_time

# Seconds, for a study that has no lease. It outlasts several lost heartbeats, and is short beside a trial.
OWN_LEASE = 60.0


class Heartbeat(NamedTuple):
    trial: Trial
    is_cut_short: bool  # if its run ends now, it ends because it was told to stop


def ask(study: Handle, count: int) -> list[Trial]:
    request = pb.AskRequest(study=study._id, count=count, lease=OWN_LEASE)
    return [study._read_trial(message) for message in study._connection.call(request).trials]


def ask_control(study: Handle, repeat: int, lease: float | None = OWN_LEASE) -> Trial:
    """A new trial with the settings of a completed one. It uses no budget."""
    request = pb.AskRequest(study=study._id, repeat=repeat, lease=lease)
    return study._read_trial(study._connection.call(request).trials[0])


def heartbeat(study: Handle, number: int, attrs: Mapping[str, Value] | None = None) -> Heartbeat:
    request = pb.HeartbeatRequest(study=study._id, trial=number, attrs=arguments.attrs_of(attrs))
    response = study._connection.call(request)
    return Heartbeat(study._read_trial(response.trial), response.cut_short)


def cancel(study: Handle, number: int, reason: str, retry: bool = False, even_if_failed: bool = False) -> Trial:
    return study._call_on_trial(pb.CancelRequest, number, reason=reason, retry=retry, even_if_failed=even_if_failed)


def lease_end(study: Handle, number: int) -> datetime | None:
    """By the database's clock. None unless the trial is running under a lease."""
    response = study._connection.call(pb.GetTrialRequest(study=study._id, trial=number))
    return read_time(response.expire_time) if response.HasField("expire_time") else None
