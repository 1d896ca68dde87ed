"""Questions about a study. None changes it."""

from bayesopt import limits
from bayesopt.analysis import advice, checks, importances, predictions, ranking, recommendation
from bayesopt.errors import about
from bayesopt.service import pages
from bayesopt.service.context import InStudy
from bayesopt.service.feasibility import fixed_values, require_room
from bayesopt.surrogate.history import History
from bayesopt.v1 import service_pb2 as pb
from bayesopt.wire.space import read_params
from bayesopt.wire.study import check_message, estimate_message, prediction_message, trial_message


def get_best(context: InStudy, request: pb.GetBestRequest) -> pb.GetBestResponse:
    study = context.study
    metric = study.definition.objective(request.metric)
    while True:
        with context.histories.current(study.id) as (study, history):
            numbers = ranking.best(history, metric)
        with context.store.read() as transaction:
            found = transaction.reports.attach(study, transaction.numbered(study, numbers))
        if all(trial.feasible for trial in found):  # or else it was excluded between the two reads
            return pb.GetBestResponse(trial=trial_message(found[0]) if found else None)


def list_pareto(context: InStudy, request: pb.ListParetoRequest) -> pb.ListParetoResponse:
    study = context.study
    size = pages.page_size(request.page_size)
    after = pages.position(request.page_token)
    study.definition.objective(study.definition.targets[0])  # refuses a study that explores
    with context.histories.current(study.id) as (study, history):
        numbers = [number for number in ranking.pareto(history) if number > after][: size + 1]
    with context.store.read() as transaction:
        found = transaction.reports.attach(study, transaction.numbered(transaction.study(study.id), numbers))
    numbered = ((trial.number, trial_message(trial)) for trial in found if trial.feasible)
    page, token = pages.page(numbered, size)
    return pb.ListParetoResponse(trials=page, next_page_token=token)


def predict(context: InStudy, request: pb.PredictRequest) -> pb.PredictResponse:
    limits.require(len(request.points), limits.PREDICTED_POINTS, "points")
    space = context.study.definition.space
    points = []
    for position, point in enumerate(request.points, 1):
        with about("point", position):
            points.append(space.accept(read_params(point.params)))
    found = context.analysis(predictions.predict, points) if points else []
    return pb.PredictResponse(predictions=map(prediction_message, found))


def recommend(context: InStudy, request: pb.RecommendRequest) -> pb.RecommendResponse:
    definition = context.study.definition
    names = [request.metric] if request.metric else definition.targets
    fixed = fixed_values(definition, request.fixed)
    require_room(definition, fixed)
    objectives = [definition.objective(name) for name in names]
    found = context.analysis(recommendation.recommend, tuple(filter(None, objectives)), fixed)
    return pb.RecommendResponse(prediction=prediction_message(found) if found else None)


def get_importances(context: InStudy, request: pb.GetImportancesRequest) -> pb.GetImportancesResponse:
    metric = context.study.definition.metric(request.metric)
    found = context.analysis(History.derived, importances.importances, metric)
    return pb.GetImportancesResponse(
        shares={name: estimate.value for name, estimate in found.items()},
        estimates={name: estimate_message(estimate) for name, estimate in found.items()},
    )


def get_advice(context: InStudy, request: pb.GetAdviceRequest) -> pb.GetAdviceResponse:
    found = context.analysis(advice.advice)
    return pb.GetAdviceResponse(stop=found.stop, reason=found.reason)


def check_model(context: InStudy, request: pb.CheckModelRequest) -> pb.CheckModelResponse:
    if request.metric:
        found = context.analysis(checks.check, context.study.definition.metric(request.metric))
    else:
        found = context.analysis(checks.check_every_metric)
    return pb.CheckModelResponse(checks=map(check_message, found))
