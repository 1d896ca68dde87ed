"""Every call, with what its caller needs and where a server runs it."""

from collections.abc import Callable
from typing import Any, NamedTuple

from google.protobuf.message import Message

from bayesopt.service import (
    adding,
    answers,
    archiving,
    asking,
    batches,
    drawing,
    listing,
    people,
    progress,
    redefining,
    relatives,
    sheets,
    studies,
    tokens,
    trials,
    views,
)
from bayesopt.service.access import Need
from bayesopt.service.work import Pool
from bayesopt.v1 import service_pb2 as pb


class Handler(NamedTuple):
    function: Callable[[Any, Any], Message]
    need: Need
    pool: Pool


HANDLERS: dict[type[Message], Handler] = {
    # Studies
    pb.CreateStudyRequest: Handler(studies.create_study, Need.ANYONE, Pool.BULK),
    pb.GetStudyRequest: Handler(studies.get_study, Need.OPEN, Pool.QUICK),
    pb.ListStudiesRequest: Handler(listing.list_studies, Need.ANYONE, Pool.LOOKUP),
    pb.ListRelatedRequest: Handler(relatives.list_related, Need.READ, Pool.LOOKUP),
    pb.FindRelatedRequest: Handler(relatives.find_related, Need.USER, Pool.LOOKUP),
    pb.RenameStudyRequest: Handler(studies.rename_study, Need.OWN, Pool.QUICK),
    pb.UpdateStudyRequest: Handler(redefining.update_study, Need.EDIT, Pool.BULK),
    pb.UpdateSpaceRequest: Handler(redefining.update_space, Need.EDIT, Pool.BULK),
    pb.AnnotateRequest: Handler(studies.annotate, Need.EDIT, Pool.QUICK),
    pb.DeleteStudyRequest: Handler(studies.delete_study, Need.OWN, Pool.QUICK),
    pb.ListEventsRequest: Handler(listing.list_events, Need.READ, Pool.WAITING),
    pb.ListChangesRequest: Handler(listing.list_changes, Need.READ, Pool.LOOKUP),
    # Trials
    pb.AskRequest: Handler(asking.ask, Need.RUN, Pool.WAITING),
    pb.TellRequest: Handler(trials.tell, Need.RUN, Pool.QUICK),
    pb.TellManyRequest: Handler(batches.tell_many, Need.RUN, Pool.QUICK),
    pb.ReopenRequest: Handler(batches.reopen, Need.EDIT, Pool.QUICK),
    pb.FailRequest: Handler(trials.fail, Need.RUN, Pool.QUICK),
    pb.CancelRequest: Handler(trials.cancel, Need.RUN, Pool.QUICK),
    pb.HeartbeatRequest: Handler(progress.heartbeat, Need.RUN, Pool.QUICK),
    pb.ReportRequest: Handler(progress.report, Need.RUN, Pool.WAITING),
    pb.StopRequest: Handler(trials.stop, Need.RUN, Pool.QUICK),
    pb.AddTrialsRequest: Handler(adding.add_trials, Need.EDIT, Pool.QUICK),
    pb.EnqueueRequest: Handler(adding.enqueue, Need.EDIT, Pool.QUICK),
    pb.CorrectRequest: Handler(trials.correct, Need.EDIT, Pool.QUICK),
    pb.ExcludeRequest: Handler(trials.exclude, Need.EDIT, Pool.QUICK),
    pb.IncludeRequest: Handler(trials.include, Need.EDIT, Pool.QUICK),
    pb.GetTrialRequest: Handler(trials.get_trial, Need.OPEN, Pool.QUICK),
    pb.ListTrialsRequest: Handler(listing.list_trials, Need.OPEN, Pool.LOOKUP),
    pb.ListReportsRequest: Handler(progress.list_reports, Need.READ, Pool.LOOKUP),
    # Answers
    pb.GetBestRequest: Handler(answers.get_best, Need.OPEN, Pool.LOOKUP),
    pb.ListParetoRequest: Handler(answers.list_pareto, Need.READ, Pool.LOOKUP),
    pb.GetProgressRequest: Handler(views.get_progress, Need.READ, Pool.LOOKUP),
    pb.PredictRequest: Handler(answers.predict, Need.READ, Pool.ANALYSIS),
    pb.RecommendRequest: Handler(answers.recommend, Need.READ, Pool.ANALYSIS),
    pb.GetImportancesRequest: Handler(answers.get_importances, Need.READ, Pool.ANALYSIS),
    pb.GetAdviceRequest: Handler(answers.get_advice, Need.READ, Pool.ANALYSIS),
    pb.CheckModelRequest: Handler(answers.check_model, Need.READ, Pool.ANALYSIS),
    pb.GetSlicesRequest: Handler(views.get_slices, Need.READ, Pool.ANALYSIS),
    pb.GetMapRequest: Handler(views.get_map, Need.READ, Pool.ANALYSIS),
    # Charts
    pb.DrawResultsRequest: Handler(drawing.draw_results, Need.READ, Pool.LOOKUP),
    pb.DrawModelRequest: Handler(drawing.draw_model, Need.READ, Pool.ANALYSIS),
    pb.DrawComparisonRequest: Handler(drawing.draw_comparison, Need.USER, Pool.LOOKUP),
    # Files
    pb.ListColumnsRequest: Handler(sheets.list_columns, Need.USER, Pool.BULK),
    pb.ImportTableRequest: Handler(sheets.import_table, Need.USER, Pool.BULK),
    pb.ExportTableRequest: Handler(sheets.export_table, Need.OPEN, Pool.BULK),
    pb.ImportStudyRequest: Handler(archiving.import_study, Need.USER, Pool.BULK),
    pb.ExportStudyRequest: Handler(archiving.export_study, Need.READ, Pool.BULK),
    pb.ExportReportRequest: Handler(drawing.export_report, Need.READ, Pool.ANALYSIS),
    # People
    pb.ShareRequest: Handler(people.share, Need.OWN, Pool.QUICK),
    pb.LeaveStudyRequest: Handler(people.leave_study, Need.READ, Pool.QUICK),
    pb.ListSharesRequest: Handler(people.list_shares, Need.EDIT, Pool.QUICK),
    pb.CreateUserRequest: Handler(people.create_user, Need.ADMIN, Pool.QUICK),
    pb.ListUsersRequest: Handler(people.list_users, Need.USER, Pool.QUICK),
    pb.CreateTokenRequest: Handler(tokens.create_token, Need.USER, Pool.QUICK),
    pb.ListTokensRequest: Handler(tokens.list_tokens, Need.USER, Pool.QUICK),
    pb.RevokeTokenRequest: Handler(tokens.revoke_token, Need.USER, Pool.QUICK),
}
