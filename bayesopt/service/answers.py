"""Questions about a study. None changes it."""

from bayesopt import limits
from bayesopt.analysis import ranking
from bayesopt.errors import InvalidArgument, about
from bayesopt.service import jobs
from bayesopt.service.context import Context
from bayesopt.v1 import service_pb2 as pb
from bayesopt.wire.space import read_params
from bayesopt.wire.study import prediction_message, trial_message


def get_best(context: Context, request: pb.GetBestRequest) -> pb.GetBestResponse:
    with context.histories.current(context.study(request.study).id) as (study, history):
        number = ranking.best(history, request.metric or None)
    if number is None:
        return pb.GetBestResponse()
    with context.store.read() as transaction:
        return pb.GetBestResponse(trial=trial_message(transaction.trial(study, number)))


def predict(context: Context, request: pb.PredictRequest) -> pb.PredictResponse:
    if len(request.points) > limits.PREDICTED_POINTS:
        raise InvalidArgument(f"{len(request.points)} points is over the limit of {limits.PREDICTED_POINTS} at once")
    study = context.study(request.study)
    points = []
    for position, point in enumerate(request.points, 1):
        with about(f"point {position}"):
            points.append(study.definition.space.accept(read_params(point.params)))
    predictions = context.scheduler.run(jobs.predict, study.id, points) if points else []
    return pb.PredictResponse(predictions=map(prediction_message, predictions))
