"""The calls on one study."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Executor
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING, Any, Self

from google.protobuf.message import Message

from bayesopt import limits
from bayesopt.client import archives, arguments, display, files, loop, replacing
from bayesopt.client.arguments import Result
from bayesopt.client.connection import Connection
from bayesopt.client.files import FilePath, Imported
from bayesopt.errors import InvalidArgument, about, shown
from bayesopt.space import Parameter, Value
from bayesopt.space.values import as_float, as_integer, require_known
from bayesopt.study import Advice, Check, Definition, Event, Importances, Prediction, Role, State, Summary, Trial
from bayesopt.study.definition import UPDATABLE
from bayesopt.v1 import service_pb2 as pb
from bayesopt.v1 import study_pb2
from bayesopt.wire.space import parameter_message
from bayesopt.wire.study import (
    ROLES,
    STATE_NUMBERS,
    definition_message,
    read_check,
    read_estimate,
    read_event,
    read_prediction,
    read_summary,
    read_trial,
)

if TYPE_CHECKING:
    import pandas
    from matplotlib.figure import Figure


class Study:
    """A handle on a stored study. Wherever a call takes a trial, its number will do."""

    def __init__(self, connection: Connection, summary: Summary) -> None:
        self.name, self.owner = summary.name, summary.owner
        self.opened = summary  # as it was when this handle was made
        self.url = summary.url or None  # its page on the dashboard
        self._connection = connection
        self._id = summary.id  # not the name, which a new study could take after this one is deleted
        self._definition = summary.definition

    def __repr__(self) -> str:
        return f"<Study {self.name!r}>"

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds a worker's token for this study, and never the user's own."""
        token = self._connection.worker_token(self.opened)
        return vars(self) | {"_connection": self._connection.parcel(token)}

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    @property
    def definition(self) -> Definition:
        """The present space, objectives and rules."""
        return self.summary().definition

    def summary(self) -> Summary:
        """The study as it stands: its definition, its number of trials and the budget spent."""
        return read_summary(self._connection.call(pb.GetStudyRequest(study=self._id)).study)

    def update(self, **rules: Any) -> None:
        """Replace any of budget, lease, constraints, outcome_constraints, track, target, bounds and candidates.

        None lifts one.
        """
        require_known(rules, UPDATABLE, "rule")
        present, paths = self.definition, list(rules)
        candidates = files.candidates_of(rules.pop("candidates", None), present.space)
        rules |= {
            name: arguments.names(name, rules[name]) for name in rules.keys() - {"budget", "lease", "target", "bounds"}
        }
        rules |= {name: {} for name in ("target", "bounds") if rules.get(name, {}) is None}
        wanted = definition_message(replace(present, **rules))
        request = pb.UpdateStudyRequest(
            study=self._id, definition=wanted, update_mask={"paths": paths}, candidates=candidates
        )
        self._definition = read_summary(self._connection.call(request).study).definition

    def update_space(self, changes: Mapping[str, Parameter], backfill: Mapping[str, Value] | None = None) -> None:
        """Replace or add parameters. `backfill` gives the value that past trials had for each new one."""
        space = self.definition.space.changed(changes)
        parameters = [parameter_message(name, space[name]) for name in changes]
        request = pb.UpdateSpaceRequest(study=self._id, parameters=parameters, backfill=arguments.params_of(backfill))
        self._definition = read_summary(self._connection.call(request).study).definition

    def rename(self, name: str) -> None:
        """Its shares, its tokens and every open handle go on working. The old name no longer opens it."""
        self._connection.call(pb.RenameStudyRequest(study=self._id, name=arguments.text("name", name)))
        self.name = name

    def related(self) -> list[str]:
        """The studies with results that you may read and that share most parameters with this one, for `learn_from`."""
        return list(self._connection.call(pb.ListRelatedRequest(study=self._id)).names)

    def history(self) -> list[Event]:
        """Every change, oldest first: who, when, old, new and why."""
        pages = self._connection.pages(pb.ListEventsRequest(study=self._id))
        return [read_event(message) for page in pages for message in page.events]

    def watch(self, after: int | None = None) -> Iterator[Event]:
        """Events as they happen, from now or from after a revision. It rides through a server's restart."""
        with about("after"):
            start = self.summary().revision if after is None else as_integer(after, low=0)
        request = pb.ListEventsRequest(study=self._id, after=start, wait=20)

        def events() -> Iterator[Event]:
            while True:
                for message in self._connection.call(request).events:
                    request.after = message.revision
                    yield read_event(message)

        return events()

    def annotate(
        self,
        trial: Trial | int | None = None,
        tags: Iterable[str] | None = None,
        note: str | None = None,
        attrs: Mapping[str, Value] | None = None,
    ) -> None:
        """Replace the tags or the note of a trial or, with none given, of the study.

        `attrs` join those that the trial has, and None removes one.
        """
        request = pb.AnnotateRequest(
            study=self._id,
            trial=None if trial is None else arguments.number(trial),
            tags=arguments.names("tags", tags),
            note=arguments.text("note", note),
            attrs=arguments.attrs_of(attrs),
            update_mask={"paths": ["tags"] * (tags is not None) + ["note"] * (note is not None)},
        )
        self._connection.call(request)

    def share(self, user: str, role: str | None = "viewer") -> None:
        """Let a user in as "viewer" or "editor"; None takes that back."""
        number = arguments.role(role, (Role.VIEWER, Role.EDITOR))
        self._connection.call(pb.ShareRequest(study=self._id, user=arguments.text("user", user), role=number))

    def leave(self) -> None:
        """Give up your share in someone else's study."""
        self._connection.call(pb.LeaveStudyRequest(study=self._id))

    def shares(self) -> dict[str, Role]:
        roles = self._connection.call(pb.ListSharesRequest(study=self._id)).roles
        return {user: ROLES[roles[user]] for user in sorted(roles)}

    def ask(self, fixed: Mapping[str, Value] | None = None, key: str | None = None) -> Trial:
        """The next trial. `fixed` pins parameters. Asking again with a `key` returns that key's running trial."""
        request = pb.AskRequest(study=self._id, fixed=arguments.params_of(fixed), key=arguments.text("key", key))
        return self._trial(self._connection.call(request).trials[0])

    def ask_many(
        self, n: int, fixed: Mapping[str, Value] | None = None, same: str | Iterable[str] | None = None
    ) -> list[Trial]:
        """A batch that shares the parameters in `same`. It is short only when the space or the budget runs out."""
        with about("n"):
            count = as_integer(n, 1, limits.BATCH)
        pins, shared = arguments.params_of(fixed), arguments.names("same", same)
        response = self._connection.call(pb.AskRequest(study=self._id, count=count, fixed=pins, same=shared))
        return [self._trial(message) for message in response.trials]

    def tell(
        self,
        trial: Trial | int,
        result: Result = None,
        stderr: Result | None = None,
        params: Mapping[str, Value] | None = None,
        note: str | None = None,
        gradient: Mapping[str, float] | None = None,
        attrs: Mapping[str, Value] | None = None,
        residuals: Iterable[float] | None = None,
    ) -> Trial:
        """Record a result: a dict of metrics, a number, or the `residuals` of a fit, whose mean square is minimized.

        `params` holds any values that were run instead. `attrs` are kept with the trial, and steer nothing.
        """
        return self._about(
            pb.TellRequest,
            trial,
            result=arguments.result(self._definition, result, stderr, gradient, residuals),
            params=arguments.params_of(params),
            note=arguments.text("note", note),
            attrs=arguments.attrs_of(attrs),
        )

    def fail(self, trial: Trial | int, reason: str = "") -> Trial:
        """Record that these settings do not work. The model learns to avoid them."""
        return self._about(pb.FailRequest, trial, reason=arguments.text("reason", reason))

    def cancel(self, trial: Trial | int, retry: bool = False) -> Trial:
        """Drop a trial that was not run or was lost to bad luck. With `retry`, its point is offered once more."""
        return self._about(pb.CancelRequest, trial, retry=bool(retry))

    def skip(self, trial: Trial | int, reason: str = "") -> Trial:
        """Cancel a trial that cannot be run, and never offer its point again. It teaches nothing."""
        return self._about(pb.CancelRequest, trial, skip=True, reason=arguments.text("reason", reason))

    def heartbeat(self, trial: Trial | int) -> Trial:
        """Renew a running trial's lease."""
        return self._about(pb.HeartbeatRequest, trial)

    def report(self, trial: Trial | int, step: float, value: float) -> bool:
        """Record progress on the first objective and renew the lease. True advises stopping."""
        request = pb.ReportRequest(study=self._id, trial=arguments.number(trial))
        with about("step"):
            request.step = as_float(step)
        with about("value"):
            request.value = as_float(value)
        return bool(self._connection.call(request).stop)

    def stop(self, trial: Trial | int) -> Trial:
        """End a trial early. Its partial values never count as a result."""
        return self._about(pb.StopRequest, trial)

    def correct(
        self,
        trial: Trial | int,
        result: Result,
        reason: str,
        stderr: Result | None = None,
        params: Mapping[str, Value] | None = None,
        gradient: Mapping[str, float] | None = None,
    ) -> Trial:
        """Replace metrics of a finished trial, a failed one too. The old values stay in the history."""
        measured, run = arguments.result(self._definition, result, stderr, gradient), arguments.params_of(params)
        why = arguments.text("reason", reason)
        return self._about(pb.CorrectRequest, trial, result=measured, params=run, reason=why)

    def reopen(self, trial: Trial | int) -> Trial:
        """Undo a tell, fail, cancel, skip or stop: the trial runs again, as it was handed out."""
        self._connection.call(pb.ReopenRequest(study=self._id, trials=[arguments.number(trial)]))
        return self.trial(trial)

    def exclude(self, trial: Trial | int, reason: str) -> Trial:
        """Set a finished trial aside: it teaches the model nothing and is never best."""
        return self._about(pb.ExcludeRequest, trial, reason=arguments.text("reason", reason))

    def include(self, trial: Trial | int) -> Trial:
        """Take an excluded trial back."""
        return self._about(pb.IncludeRequest, trial)

    def add(
        self,
        params: Mapping[str, Value],
        result: Result,
        stderr: Result | None = None,
        attrs: Mapping[str, Value] | None = None,
    ) -> Trial:
        """Record a result from elsewhere. It uses no budget."""
        row = pb.AddTrialsRequest.Row(
            params=arguments.params_of(params),
            result=arguments.result(self._definition, result, stderr),
            attrs=arguments.attrs_of(attrs),
        )
        return self.trial(self._connection.call(pb.AddTrialsRequest(study=self._id, rows=[row])).first_number)

    def add_many(self, pairs: Iterable[tuple[Mapping[str, Value], Result]]) -> list[Trial]:
        """Record (params, result) pairs from elsewhere, all or none."""
        request = pb.AddTrialsRequest(study=self._id)
        if hasattr(pairs, "to_csv"):
            raise InvalidArgument("pairs: expected (params, result) pairs; import_table takes a data frame")
        for position, pair in enumerate(arguments.items("pairs", pairs), 1):
            with about("row", position):
                if not isinstance(pair, tuple | list) or len(pair) != 2:
                    raise InvalidArgument(f"expected a pair (params, result), got {shown(pair)}")
                row = request.rows.add(result=arguments.result(self._definition, pair[1]))
                arguments.put_params(row.params, pair[0])
        count, first = len(request.rows), self._connection.call(request).first_number
        return self._trials(count, after=first - 1)

    def enqueue(self, params: Mapping[str, Value]) -> Trial:
        """Queue a point for a coming ask to hand out."""
        request = pb.EnqueueRequest(study=self._id, params=arguments.params_of(params))
        return self._trial(self._connection.call(request).trial)

    def trial(self, number: Trial | int) -> Trial:
        return self._about(pb.GetTrialRequest, number)

    def trials(
        self,
        state: str | None = None,
        tag: str | None = None,
        order_by: str = "number",
        limit: int | None = None,
        attrs: Mapping[str, Value] | None = None,
    ) -> list[Trial]:
        """All trials, or those in a state, with a tag or with these attrs; by "number" or a metric. "-" reverses it."""
        if state is not None and state not in list(State):
            raise InvalidArgument(f"state: {shown(state)} is not one of {', '.join(State)}")
        with about("limit"):
            limit = None if limit is None else as_integer(limit, 0, 2**31 - 1)
        filters = {"tag": arguments.text("tag", tag), "order_by": arguments.text("order_by", order_by)}
        return self._trials(
            limit, state=STATE_NUMBERS[State(state)] if state else None, attrs=arguments.attrs_of(attrs), **filters
        )

    def best(self, metric: str | None = None) -> Trial | None:
        """The best observed feasible trial, if there is one. Several objectives need a `metric`."""
        response = self._connection.call(pb.GetBestRequest(study=self._id, metric=arguments.text("metric", metric)))
        return self._trial(response.trial) if response.HasField("trial") else None

    def pareto(self) -> list[Trial]:
        """The feasible trials that no other beats on every objective."""
        pages = self._connection.pages(pb.ListParetoRequest(study=self._id))
        return [self._trial(message) for page in pages for message in page.trials]

    def recommend(self, metric: str | None = None, fixed: Mapping[str, Value] | None = None) -> Prediction | None:
        """The settings that the model trusts most, or None until some are 95% likely to keep the outcome constraints.

        Under noise, use this and not `best`. Several objectives are balanced, unless `metric` names one.
        With `fixed`, the other settings are the best given these.
        """
        request = pb.RecommendRequest(
            study=self._id, metric=arguments.text("metric", metric), fixed=arguments.params_of(fixed)
        )
        response = self._connection.call(request)
        return read_prediction(response.prediction, self._definition) if response.HasField("prediction") else None

    def importances(self, metric: str | None = None) -> Importances:
        """Each parameter's share of the metric's variation, largest first. With too few results, a `Conflict`."""
        request = pb.GetImportancesRequest(study=self._id, metric=arguments.text("metric", metric))
        estimates = self._connection.call(request).estimates
        return Importances({name: read_estimate(estimates[name]) for name in estimates})

    def advice(self) -> Advice:
        """Whether more trials are likely to pay."""
        response = self._connection.call(pb.GetAdviceRequest(study=self._id))
        return Advice(response.stop, response.reason)

    def check(self, metric: str | None = None) -> list[Check]:
        """Each measurement beside what the others predict for it. `.suspect` marks a likely typo.

        With no `metric`, these are the first objective's, and the suspects of every other metric.
        """
        request = pb.CheckModelRequest(study=self._id, metric=arguments.text("metric", metric))
        return [read_check(message) for message in self._connection.call(request).checks]

    def predict(self, points: Iterable[Mapping[str, Value]]) -> list[Prediction]:
        """What the model believes about each point. It makes no trial."""
        request = pb.PredictRequest(study=self._id)
        for position, params in enumerate(arguments.items("points", points), 1):
            with about("point", position):
                arguments.put_params(request.points.add().params, params)
        return [read_prediction(message, self._definition) for message in self._connection.call(request).predictions]

    def import_table(self, path: FilePath, dry_run: bool = False, **options: Any) -> Imported:
        """Take in a CSV or xlsx file or a data frame, all or nothing: numbered rows are told, the others added.

        The options are ignore, sheet, decimal, percent, encoding and correct, as for `bayesopt import`.
        """
        return files.import_table(self._connection, self._id, path, dry_run, options)

    def export_table(self, path: FilePath, trials: Iterable[Trial | int] | None = None) -> None:
        """Write all trials, or these, to a .csv or .xlsx file.

        A file that is there is replaced only if the study holds all that it does. Otherwise this is a `Conflict`.
        """
        replacing.export(self, path, self.to_bytes(files.format_of(path, "csv", "xlsx"), trials))

    def export(self, path: FilePath) -> None:
        """Write the whole study with its history to a .json file, for `Client.import_study`; or a report to a .html.

        As with `export_table`, a file with results that the study lacks is never replaced.
        """
        replacing.export(self, path, self.to_bytes(files.format_of(path, "json", "html")))

    def to_bytes(self, file_format: str, trials: Iterable[Trial | int] | None = None) -> bytes:
        """The content of a "csv", "xlsx", "json" or "html" export."""
        if file_format == "html":
            return bytes(self._connection.call(pb.ExportReportRequest(study=self._id)).content)
        if file_format == "json":
            return archives.as_json(self._connection.call(pb.ExportStudyRequest(study=self._id)).archive)
        request = pb.ExportTableRequest(study=self._id, format=file_format)
        if trials is not None:
            request.trials.extend(map(arguments.number, arguments.items("trials", trials)))
            if not request.trials:
                raise InvalidArgument("trials: the list is empty; leave it out to export them all")
        return bytes(self._connection.call(request).content)

    def to_dataframe(self) -> "pandas.DataFrame":
        """A row for each trial. Needs the `pandas` extra."""
        return display.dataframe(self)

    def plot(self, metric: str | None = None) -> "Figure":
        """Progress, any Pareto front, and the model's slices through the best settings. Needs the `plot` extra."""
        from bayesopt.client.plots import overview

        return overview(self, self._connection, arguments.text("metric", metric))

    def _repr_html_(self) -> str:
        return display.html(self)

    def optimize(self, f: loop.Objective, n: int, executor: Executor | None = None, workers: int | None = None) -> Self:
        """Ask, call `f(params)` and tell, `n` times or until the budget or the space runs out.

        With an executor, `workers` calls run at once; the default is the executor's size. `f` returns a number or a
        dict, whose undeclared names are kept as attrs. An exception fails its trial, unless the first three calls all
        raise or settings that worked before fail too: then those trials are cancelled and the exception is raised.
        If `f` has a parameter named `report`, calling `report(step, value)` ends it early when that is advised.
        A further parameter named `trial` gets the Trial, with its number.
        """
        with about("n"):
            count = as_integer(n, low=0)
        loop.run(self, loop.evaluator(self, f), count, executor, workers)
        return self

    def _about(self, request: Callable[..., Message], trial: Trial | int, **fields: Any) -> Trial:
        """A call on one trial that answers with the trial."""
        response = self._connection.call(request(study=self._id, trial=arguments.number(trial), **fields))
        return self._trial(response.trial)

    def _trial(self, message: study_pb2.Trial) -> Trial:
        return read_trial(message, self._definition)

    def _trials(self, limit: int | None, **filters: Any) -> list[Trial]:
        pages = self._connection.pages(pb.ListTrialsRequest(study=self._id, page_size=limit, **filters))
        return list(islice((self._trial(message) for page in pages for message in page.trials), limit))
