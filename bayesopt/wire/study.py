"""Studies, trials and predictions on the wire."""

import json
import math
from collections.abc import Collection, Iterable, Mapping
from datetime import UTC, datetime
from typing import Any

from google.protobuf import json_format
from google.protobuf.timestamp_pb2 import Timestamp

from bayesopt.errors import InvalidArgument, shown
from bayesopt.space import Params, Space
from bayesopt.study import (
    Check,
    Definition,
    Estimate,
    Event,
    MetricDistribution,
    Origin,
    Prediction,
    Result,
    Role,
    State,
    Summary,
    Token,
    Trial,
)
from bayesopt.study.result_checks import checked_result
from bayesopt.study.trial import Curves
from bayesopt.v1 import access_pb2
from bayesopt.v1 import study_pb2 as pb
from bayesopt.v1.space_pb2 import Value
from bayesopt.wire.space import optional, parameter_message, read_parameters, read_value, write_params

_RULES = {field.name: field for field in pb.Definition.DESCRIPTOR.fields if field.name != "parameters"}
STUDY_FIELDS = ("id", "name", "owner", "trial_count", "spent", "revision", "note")  # alike in record and message
_TRIAL_SCALARS = frozenset(["number", "note", "reason", "key", "excluded", "outside", "feasible", "skipped"])
_TRIAL_FIELDS = (*_TRIAL_SCALARS, "metrics", "stderr", "gradient", "tags", "residuals")  # written as they are
STATE_NUMBERS = {state: getattr(pb, f"STATE_{state.name}") for state in State}
STATES = {number: state for state, number in STATE_NUMBERS.items()}
ROLE_NUMBERS = {role: getattr(access_pb2, f"ROLE_{role.name}") for role in Role}
ROLES = {number: role for role, number in ROLE_NUMBERS.items()}
_ORIGIN_NUMBERS = {origin: getattr(pb, f"ORIGIN_{origin.name}") for origin in Origin}
_ORIGINS = {number: origin for origin, number in _ORIGIN_NUMBERS.items()}


def definition_message(definition: Definition) -> pb.Definition:
    parameters = [parameter_message(name, parameter) for name, parameter in definition.space.items()]
    rules = {name: getattr(definition, name) for name in _RULES}
    rules["bounds"] = {metric: bounds_message(*ends) for metric, ends in definition.bounds.items()}
    return pb.Definition(parameters=parameters, **rules)


def bounds_message(low: float, high: float) -> pb.Bounds:
    return pb.Bounds(low=low if math.isfinite(low) else None, high=high if math.isfinite(high) else None)


def read_definition(message: pb.Definition) -> Definition:
    space = Space(read_parameters(message.parameters))
    return Definition(space, **{name: read_rule(message, name) for name in _RULES})


def definition_from_json(declared: dict[str, Any]) -> Definition:
    """Read a definition as an event holds it."""
    return read_definition(json_format.ParseDict(declared, pb.Definition()))


def read_rule(message: pb.Definition, name: str) -> Any:
    """Any field of a definition other than its parameters."""
    if name == "bounds":
        return {metric: (optional(ends, "low"), optional(ends, "high")) for metric, ends in message.bounds.items()}
    if name == "target":
        return dict(message.target)
    return optional(message, name) if _RULES[name].has_presence else tuple(getattr(message, name))


def read_summary(message: pb.Study) -> Summary:
    return Summary(
        role=ROLES[message.role],
        definition=read_definition(message.definition),
        created=read_time(message.create_time),
        updated=read_time(message.update_time),
        tags=tuple(message.tags),
        url=message.url,
        **{name: getattr(message, name) for name in STUDY_FIELDS},
    )


def token_message(token: Token) -> access_pb2.Token:
    return access_pb2.Token(
        id=token.id,
        user=token.user,
        label=token.label,
        study=token.study,
        role=None if token.role is None else ROLE_NUMBERS[token.role],
        expire_time=timestamp(token.expires),
    )


def read_token(message: access_pb2.Token) -> Token:
    expires = read_time(message.expire_time) if message.HasField("expire_time") else None
    return Token(message.id, message.user, message.label, message.study, ROLES.get(message.role), expires)


def trial_message(trial: Trial) -> pb.Trial:
    """Only what is set is written: a long list spends its time here, and most fields are empty."""
    fields = {}
    for name in _TRIAL_FIELDS:
        value = getattr(trial, name)
        if value:
            fields[name] = value
    message = pb.Trial(state=STATE_NUMBERS[trial.state], origin=_ORIGIN_NUMBERS[trial.origin], **fields)
    if trial.created:
        _write_time(message.create_time, trial.created)
    if trial.ended:
        _write_time(message.end_time, trial.ended)
    write_params(message.params, trial.params)
    if trial.planned:
        write_params(message.planned, trial.planned)
    if trial.attrs:
        write_params(message.attrs, trial.attrs)
    for step, value in trial.curve:
        message.curve.add(step=step, value=value)
    for metric, estimate in trial.expected.items():
        message.expected[metric].CopyFrom(estimate_message(estimate))
    return message


def read_trial(message: pb.Trial, definition: Definition) -> Trial:
    return Trial(**read_trial_fields(message, definition))


def read_trial_fields(message: pb.Trial, definition: Definition) -> dict[str, Any]:
    """The arguments for a Trial. Only what is set is read, and the commonest fields are tried first."""
    fields: dict[str, Any] = {"state": STATES[message.state], "origin": _ORIGINS[message.origin], "params": {}}
    for descriptor, value in message.ListFields():
        name = descriptor.name
        if name in _TRIAL_SCALARS:
            fields[name] = value
        elif name in ("params", "planned"):
            fields[name] = _ordered(value, definition.space)
        elif name in ("metrics", "stderr", "gradient"):
            fields[name] = {key: value[key] for key in _in_order(value, definition.metrics)}
        elif name == "create_time":
            fields["created"] = read_time(value)
        elif name == "end_time":
            fields["ended"] = read_time(value)
        elif name == "expected":
            fields[name] = {metric: read_estimate(value[metric]) for metric in sorted(value)}
        elif name == "attrs":
            fields[name] = {key: read_value(value[key]) for key in sorted(value)}
        elif name in ("tags", "residuals"):
            fields[name] = tuple(value)
        elif name == "curve":
            fields[name] = [(report.step, report.value) for report in value]
    return fields


def read_result(message: pb.Result, definition: Definition, old: Mapping[str, float] | None = None) -> Result:
    """Given the `old` metrics that it corrects, it need name only those that change."""
    values: dict[str, float | None] = {**message.metrics}
    for metric in message.unmeasured:
        if values.setdefault(metric, None) is not None:
            raise InvalidArgument(f"metric {shown(metric)} is both measured and unmeasured")
    if old:
        replaced = dict.fromkeys(definition.objectives if message.residuals else ())
        values = {**dict.fromkeys(definition.required_metrics), **old, **replaced, **values}
    return checked_result(definition, values, message.stderr or {}, message.gradient or {}, message.residuals)


def report_messages(curves: Curves) -> list[pb.Report]:
    return [pb.Report(trial=trial, step=step, value=value) for trial, curve in curves.items() for step, value in curve]


def event_message(event: Event) -> pb.Event:
    return pb.Event(
        revision=event.revision,
        time=timestamp(event.time),
        who=event.who,
        kind=event.kind,
        trial=event.trial,
        old_json=json.dumps(event.old),
        new_json=json.dumps(event.new),
        reason=event.reason,
    )


def read_event(message: pb.Event) -> Event:
    return Event(
        revision=message.revision,
        time=read_time(message.time),
        who=message.who,
        kind=message.kind,
        trial=optional(message, "trial"),
        old=json.loads(message.old_json),
        new=json.loads(message.new_json),
        reason=message.reason,
    )


def check_message(check: Check) -> pb.Check:
    return pb.Check(
        trial=check.trial,
        metric=check.metric,
        measured=check.measured,
        predicted=estimate_message(check.predicted),
        suspect=check.suspect,
    )


def read_check(message: pb.Check) -> Check:
    return Check(message.trial, message.measured, read_estimate(message.predicted), message.suspect, message.metric)


def prediction_message(prediction: Prediction) -> pb.Prediction:
    message = pb.Prediction(
        metrics={metric: pb.Belief(**vars(belief)) for metric, belief in prediction.beliefs.items()},
        extrapolating=prediction.extrapolating,
        outside=prediction.outside,
    )
    write_params(message.params, prediction.params)
    return message


def read_prediction(message: pb.Prediction, definition: Definition) -> Prediction:
    params = _ordered(message.params, definition.space)
    distributions = {metric: _read_distribution(message.metrics[metric]) for metric in sorted(message.metrics)}
    return Prediction(params, distributions, message.extrapolating, message.outside)


def _read_distribution(message: pb.Belief) -> MetricDistribution:
    true_quantiles = tuple(message.true_quantiles)
    return MetricDistribution(message.mean, message.std, true_quantiles, tuple(message.measured_quantiles))


def _ordered(message: Mapping[str, Value], space: Space) -> Params:
    return {name: read_value(message[name]) for name in _in_order(message, space)}


def _in_order(keys: Collection[str], declared: Iterable[str]) -> list[str]:
    """A protobuf map has no order; users expect the one they declared."""
    ordered = [name for name in declared if name in keys]
    if len(ordered) < len(keys):
        ordered += sorted(set(keys).difference(ordered))
    return ordered


def estimate_message(estimate: Estimate) -> pb.Estimate:
    return pb.Estimate(**estimate._asdict())


def read_estimate(message: pb.Estimate) -> Estimate:
    return Estimate(message.value, message.low, message.high)


def timestamp(time: datetime | None) -> Timestamp | None:
    if time is None:
        return None
    message = Timestamp()
    _write_time(message, time)
    return message


def _write_time(message: Timestamp, time: datetime) -> None:
    """Timestamp.FromDatetime takes several times as long."""
    message.seconds = int(time.timestamp())
    message.nanos = time.microsecond * 1000


def read_time(message: Timestamp) -> datetime:
    return datetime.fromtimestamp(message.seconds + message.nanos / 1e9, UTC)
