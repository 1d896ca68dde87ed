"""Charts, and the report."""

from collections.abc import Callable
from datetime import UTC, datetime
from xml.etree.ElementTree import Element

from bayesopt import limits
from bayesopt.analysis import ranking
from bayesopt.charts import maps, model, results
from bayesopt.charts.markup import as_html
from bayesopt.charts.report import Subject, report
from bayesopt.errors import InvalidArgument
from bayesopt.service import access
from bayesopt.service.access import Need
from bayesopt.service.context import Context, InStudy
from bayesopt.service.views import require_pair, shown_metric
from bayesopt.study import Trial
from bayesopt.surrogate.history import History
from bayesopt.v1 import presentation_pb2 as kinds
from bayesopt.v1 import service_pb2 as pb

_MOST_CURVES = 300  # in one chart; those of the latest trials
_REPORTED_VALUES = 100_000  # in the report's table, which then has about 2 MB
_OTHER_COLUMNS = 3  # of that table: number, state and remarks
_MOST_LEADERS = 50  # of a Pareto front, in the report
_MODEL_CHARTS: dict[int, Callable[..., list[Element]]] = {
    kinds.MODEL_CHART_SLICES: model.slices,
    kinds.MODEL_CHART_MAP: maps.maps,
    kinds.MODEL_CHART_IMPORTANCES: model.importances,
    kinds.MODEL_CHART_CHECK: model.check,
}


def draw_results(context: InStudy, request: pb.DrawResultsRequest) -> pb.DrawResultsResponse:
    metric = shown_metric(context.study.definition, request.metric)
    if request.chart == kinds.RESULTS_CHART_CURVES:
        return pb.DrawResultsResponse(figures=map(as_html, _curves(context)))
    with context.histories.current(context.study.id) as (_, history):
        if request.chart == kinds.RESULTS_CHART_PROGRESS:
            figures = results.progress(history, metric)
        elif request.chart == kinds.RESULTS_CHART_TRADE_OFF:
            figures = results.trade_off(history)
        else:
            raise InvalidArgument("chart: name one", field="chart")
    return pb.DrawResultsResponse(figures=map(as_html, figures))


def draw_model(context: InStudy, request: pb.DrawModelRequest) -> pb.DrawModelResponse:
    if request.chart not in _MODEL_CHARTS:
        raise InvalidArgument("chart: name one", field="chart")
    arguments = [shown_metric(context.study.definition, request.metric)]
    if request.chart == kinds.MODEL_CHART_MAP:
        require_pair(context.study.definition, request.x, request.y)
        arguments += [request.x, request.y]
    return pb.DrawModelResponse(figures=map(as_html, context.analysis(_MODEL_CHARTS[request.chart], *arguments)))


def draw_comparison(context: Context, request: pb.DrawComparisonRequest) -> pb.DrawComparisonResponse:
    limits.require(len(request.studies), limits.COMPARED_STUDIES, "studies")
    with context.store.read() as transaction:
        studies = [access.require_study(transaction, context.caller, name, Need.READ)[0] for name in request.studies]
    courses = {}
    for study in studies:
        with context.histories.current(study.id) as (_, history):
            course = results.course(history)
        if course:
            courses[context.caller.name_for(study)] = course
    return pb.DrawComparisonResponse(figures=map(as_html, results.comparison(courses)))


def export_report(context: InStudy, request: pb.ExportReportRequest) -> pb.ExportReportResponse:
    study = context.current()
    definition = study.definition
    columns = len(definition.space) + len(definition.metrics) + _OTHER_COLUMNS
    rows = _REPORTED_VALUES // columns
    now = datetime.now(UTC)
    byline = f"A study by {study.owner}, with {study.trial_count:,} trials, as of {now:%Y-%m-%d %H:%M} UTC."
    subject = Subject(study.name, byline, study.note, _leaders(context, _MOST_LEADERS), _latest(context, rows))
    return pb.ExportReportResponse(content=context.analysis(report, subject))


def _curves(context: InStudy) -> list[Element]:
    latest = _latest(context, _MOST_CURVES)
    leaders = _leaders(context, 1) if any(trial.curve for trial in latest) else []
    trials = list({trial.number: trial for trial in leaders + latest}.values())  # the best may be in both
    best = leaders[0].number if leaders else None
    return results.curves(
        trials, shown_metric(context.study.definition, ""), best, is_sample=len(trials) < context.study.trial_count
    )


def _latest(context: InStudy, count: int) -> list[Trial]:
    with context.reading() as (transaction, study):
        latest = transaction.trials(study, limit=count, after=max(study.trial_count - count, 0))
        return transaction.reports.attach(study, latest)


def _leaders(context: InStudy, most: int) -> list[Trial]:
    """The best trial or, with several objectives, those on the Pareto front."""
    with context.histories.current(context.study.id) as (study, history):
        numbers = _leading_numbers(history)[:most]
    with context.store.read() as transaction:
        return transaction.reports.attach(study, transaction.numbered(study, numbers))


def _leading_numbers(history: History) -> list[int]:
    definition = history.definition
    if len(definition.objectives) > 1:
        return ranking.pareto(history)
    return [] if definition.explore is not None else ranking.best(history, definition.objective(""))
