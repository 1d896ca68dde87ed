"""The calls that make and change trials."""

from collections.abc import Iterable, Mapping

from bayesopt import limits
from bayesopt.client import arguments
from bayesopt.client.arguments import Result
from bayesopt.client.handle import Handle
from bayesopt.errors import InvalidArgument, about, shown
from bayesopt.space import Value
from bayesopt.space.values import as_float, as_integer
from bayesopt.study import Trial
from bayesopt.v1 import service_pb2 as pb


class TrialCalls(Handle):
    """The part of `Study` that a loop needs."""

    def ask(self, fixed: Mapping[str, Value] | None = None, key: str | None = None) -> Trial:
        """The next trial. `fixed` pins parameters. Asking again with a `key` returns that key's running trial."""
        request = pb.AskRequest(study=self._id, fixed=arguments.params_of(fixed), key=arguments.text("key", key))
        return self._read_trial(self._connection.call(request).trials[0])

    def ask_many(
        self, n: int, fixed: Mapping[str, Value] | None = None, same: str | Iterable[str] | None = None
    ) -> list[Trial]:
        """A batch that shares the parameters in `same`. It is short only when the space or the budget runs out."""
        with about("n"):
            count = as_integer(n, 1, limits.BATCH)
        request = pb.AskRequest(
            study=self._id, count=count, fixed=arguments.params_of(fixed), same=arguments.names("same", same)
        )
        response = self._connection.call(request)
        return [self._read_trial(message) for message in response.trials]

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
        return self._call_on_trial(
            pb.TellRequest,
            trial,
            result=arguments.result(self._definition, result, stderr, gradient, residuals),
            params=arguments.params_of(params),
            note=arguments.text("note", note),
            attrs=arguments.attrs_of(attrs),
        )

    def fail(self, trial: Trial | int, reason: str = "") -> Trial:
        """Record that these settings do not work. The model learns to avoid them."""
        return self._call_on_trial(pb.FailRequest, trial, reason=arguments.text("reason", reason))

    def cancel(self, trial: Trial | int, retry: bool = False) -> Trial:
        """Drop a trial that was not run or was lost to bad luck. With `retry`, its point is offered once more."""
        return self._call_on_trial(pb.CancelRequest, trial, retry=bool(retry))

    def skip(self, trial: Trial | int, reason: str = "") -> Trial:
        """Cancel a trial that cannot be run, and never offer its point again. It teaches nothing."""
        return self._call_on_trial(pb.CancelRequest, trial, skip=True, reason=arguments.text("reason", reason))

    def heartbeat(self, trial: Trial | int) -> Trial:
        """Renew a running trial's lease."""
        return self._call_on_trial(pb.HeartbeatRequest, trial)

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
        return self._call_on_trial(pb.StopRequest, trial)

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
        return self._call_on_trial(
            pb.CorrectRequest,
            trial,
            result=arguments.result(self._definition, result, stderr, gradient),
            params=arguments.params_of(params),
            reason=arguments.text("reason", reason),
        )

    def reopen(self, trial: Trial | int) -> Trial:
        """Undo a tell, fail, cancel, skip or stop: the trial runs again, as it was handed out."""
        self._connection.call(pb.ReopenRequest(study=self._id, trials=[arguments.number(trial)]))
        return self.trial(trial)

    def exclude(self, trial: Trial | int, reason: str) -> Trial:
        """Set a finished trial aside: it teaches the model nothing and is never best."""
        return self._call_on_trial(pb.ExcludeRequest, trial, reason=arguments.text("reason", reason))

    def include(self, trial: Trial | int) -> Trial:
        """Take an excluded trial back."""
        return self._call_on_trial(pb.IncludeRequest, trial)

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
        )
        if tags is not None:
            request.update_mask.paths.append("tags")
        if note is not None:
            request.update_mask.paths.append("note")
        self._connection.call(request)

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
        response = self._connection.call(pb.AddTrialsRequest(study=self._id, rows=[row]))
        return self.trial(response.first_number)

    def add_many(self, pairs: Iterable[tuple[Mapping[str, Value], Result]]) -> list[Trial]:
        """Record (params, result) pairs from elsewhere, all or none."""
        request = pb.AddTrialsRequest(study=self._id)
        if hasattr(pairs, "to_csv"):
            raise InvalidArgument("pairs: expected (params, result) pairs; import_table takes a data frame")
        for position, pair in enumerate(arguments.items("pairs", pairs), 1):
            with about("row", position):
                if not isinstance(pair, tuple | list) or len(pair) != 2:
                    raise InvalidArgument(f"expected a pair (params, result), got {shown(pair)}")
                params, result = pair
                row = request.rows.add(result=arguments.result(self._definition, result))
                arguments.put_params(row.params, params)
        response = self._connection.call(request)
        return self._list_trials(len(request.rows), after=response.first_number - 1)

    def enqueue(self, params: Mapping[str, Value]) -> Trial:
        """Queue a point for a coming ask to hand out."""
        request = pb.EnqueueRequest(study=self._id, params=arguments.params_of(params))
        return self._read_trial(self._connection.call(request).trial)
