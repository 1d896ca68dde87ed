"""Studies, trials and predictions on the wire."""

from collections.abc import Mapping
from datetime import UTC, datetime

from google.protobuf.timestamp_pb2 import Timestamp

from bayesopt.errors import InvalidArgument, shown
from bayesopt.space import Params, Space
from bayesopt.study import Belief, Definition, Origin, Prediction, State, Summary, Trial
from bayesopt.v1 import study_pb2 as pb
from bayesopt.v1.space_pb2 import Value
from bayesopt.wire.space import optional, parameter_message, read_params, read_space, read_value, write_params

STATE_NUMBERS = {state: getattr(pb, f"STATE_{state.name}") for state in State}
STATES = {number: state for state, number in STATE_NUMBERS.items()}
_ORIGIN_NUMBERS = {origin: getattr(pb, f"ORIGIN_{origin.name}") for origin in Origin}
_ORIGINS = {number: origin for origin, number in _ORIGIN_NUMBERS.items()}


def definition_message(definition: Definition) -> pb.Definition:
    return pb.Definition(
        parameters=[parameter_message(name, parameter) for name, parameter in definition.space.items()],
        minimize=definition.minimize,
        maximize=definition.maximize,
        budget=definition.budget,
        seed=definition.seed,
    )


def read_definition(message: pb.Definition) -> Definition:
    return Definition(
        read_space(list(message.parameters)),
        minimize=tuple(message.minimize),
        maximize=tuple(message.maximize),
        budget=optional(message, "budget"),
        seed=optional(message, "seed"),
    )


def summary_message(summary: Summary) -> pb.Study:
    return pb.Study(
        id=summary.id,
        name=summary.name,
        definition=definition_message(summary.definition),
        trial_count=summary.trial_count,
        spent=summary.spent,
        create_time=_timestamp(summary.created),
    )


def read_summary(message: pb.Study) -> Summary:
    definition, created = read_definition(message.definition), _time(message.create_time)
    return Summary(message.id, message.name, definition, created, message.trial_count, message.spent)


def trial_message(trial: Trial) -> pb.Trial:
    message = pb.Trial(
        number=trial.number,
        state=STATE_NUMBERS[trial.state],
        origin=_ORIGIN_NUMBERS[trial.origin],
        metrics=trial.metrics,
        note=trial.note,
        reason=trial.reason,
        create_time=_timestamp(trial.created),
        end_time=_timestamp(trial.ended),
    )
    write_params(message.params, trial.params)
    write_params(message.planned, trial.planned or {})
    return message


def read_trial(message: pb.Trial, definition: Definition) -> Trial:
    return Trial(
        message.number,
        STATES[message.state],
        _ordered(message.params, definition.space),
        {metric: message.metrics[metric] for metric in definition.metrics if metric in message.metrics},
        origin=_ORIGINS[message.origin],
        planned=_ordered(message.planned, definition.space) if message.planned else None,
        note=message.note,
        reason=message.reason,
        created=_time(message.create_time),
        ended=_time(message.end_time) if message.HasField("end_time") else None,
    )


def result_message(result: Mapping[str, float | None]) -> pb.Result:
    return pb.Result(
        metrics={metric: value for metric, value in result.items() if value is not None},
        unmeasured=[metric for metric, value in result.items() if value is None],
    )


def read_result(message: pb.Result) -> dict[str, float | None]:
    for metric in message.unmeasured:
        if metric in message.metrics:
            raise InvalidArgument(f"metric {shown(metric)} is both measured and unmeasured")
    return {**dict.fromkeys(message.unmeasured), **message.metrics}


def prediction_message(prediction: Prediction) -> pb.Prediction:
    message = pb.Prediction(
        metrics={metric: pb.Belief(**vars(belief)) for metric, belief in prediction.beliefs.items()}
    )
    write_params(message.params, prediction.params)
    return message


def read_prediction(message: pb.Prediction, definition: Definition) -> Prediction:
    beliefs = {
        metric: Belief(belief.mean, belief.std, tuple(belief.true_quantiles), tuple(belief.measured_quantiles))
        for metric, belief in sorted(message.metrics.items())
    }
    return Prediction(_ordered(message.params, definition.space), beliefs)


def _ordered(message: Mapping[str, Value], space: Space) -> Params:
    """A protobuf map has no order; users expect the one they declared."""
    params = {name: read_value(message[name]) for name in space if name in message}
    return params if len(params) == len(message) else params | read_params(message)


def _timestamp(time: datetime | None) -> Timestamp | None:
    return None if time is None else Timestamp(seconds=int(time.timestamp()), nanos=time.microsecond * 1000)


def _time(message: Timestamp) -> datetime:
    return datetime.fromtimestamp(message.seconds + message.nanos / 1e9, UTC)
