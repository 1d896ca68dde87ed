"""The calls on one study."""

from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Executor
from itertools import islice
from typing import Self

from bayesopt import limits
from bayesopt.client import arguments, loop
from bayesopt.client.arguments import Result
from bayesopt.client.connection import Connection
from bayesopt.errors import InvalidArgument, about, shown
from bayesopt.space import Value
from bayesopt.space.values import as_integer
from bayesopt.study import Definition, Prediction, State, Summary, Trial
from bayesopt.v1 import service_pb2 as pb
from bayesopt.v1 import study_pb2
from bayesopt.wire.study import STATE_NUMBERS, read_prediction, read_summary, read_trial


class Study:
    """A handle on a stored study. Wherever a call takes a trial, its number will do."""

    def __init__(self, connection: Connection, summary: Summary) -> None:
        self.name = summary.name
        self._connection = connection
        self._id = summary.id  # not the name, which a new study could take after this one is deleted
        self._definition = summary.definition

    def __repr__(self) -> str:
        return f"<Study {self.name!r}>"

    @property
    def definition(self) -> Definition:
        """The present space, objectives, budget and seed."""
        return self.summary().definition

    def summary(self) -> Summary:
        """The study as it stands: its definition, its number of trials and the budget spent."""
        return read_summary(self._connection.call(pb.GetStudyRequest(study=self._id)).study)

    def ask(self) -> Trial:
        """The next trial to run."""
        return self.ask_many(1)[0]

    def ask_many(self, n: int) -> list[Trial]:
        """A batch to run together. It is shorter than `n` only when the space or the budget runs out."""
        with about("n"):
            request = pb.AskRequest(study=self._id, count=as_integer(n, 1, limits.BATCH))
        return [self._trial(message) for message in self._connection.call(request).trials]

    def tell(
        self,
        trial: Trial | int,
        result: Result,
        *,
        params: Mapping[str, Value] | None = None,
        note: str | None = None,
    ) -> Trial:
        """Record a result: a dict of metrics, or a number. `params` holds any values that were run instead."""
        request = pb.TellRequest(
            study=self._id,
            trial=arguments.number(trial),
            result=arguments.result(self._definition, result),
            note=arguments.text("note", note),
        )
        arguments.put_params(request.params, {} if params is None else params)
        return self._trial(self._connection.call(request).trial)

    def fail(self, trial: Trial | int, reason: str = "") -> Trial:
        """Record that these settings do not work."""
        request = pb.FailRequest(study=self._id, trial=arguments.number(trial), reason=arguments.text("reason", reason))
        return self._trial(self._connection.call(request).trial)

    def cancel(self, trial: Trial | int) -> Trial:
        """Drop a trial that was not run or was lost to bad luck. It says nothing about the settings."""
        return self._trial(self._connection.call(pb.CancelRequest(study=self._id, trial=arguments.number(trial))).trial)

    def add(self, params: Mapping[str, Value], result: Result) -> Trial:
        """Record a result from elsewhere. It uses no budget."""
        return self.add_many([(params, result)])[0]

    def add_many(self, pairs: Iterable[tuple[Mapping[str, Value], Result]]) -> list[Trial]:
        """Record (params, result) pairs from elsewhere, all or none."""
        request = pb.AddTrialsRequest(study=self._id)
        for position, pair in enumerate(arguments.items("pairs", pairs), 1):
            with about(f"row {position}"):
                if not isinstance(pair, tuple | list) or len(pair) != 2:
                    raise InvalidArgument(f"expected a pair (params, result), got {shown(pair)}")
                row = request.rows.add(result=arguments.result(self._definition, pair[1]))
                arguments.put_params(row.params, pair[0])
        count, first = len(request.rows), self._connection.call(request).first_number
        return list(islice(self._trials(after=first - 1, page_size=count), count))

    def enqueue(self, params: Mapping[str, Value]) -> Trial:
        """Queue a point for a coming ask to hand out."""
        request = pb.EnqueueRequest(study=self._id)
        arguments.put_params(request.params, params)
        return self._trial(self._connection.call(request).trial)

    def trial(self, number: Trial | int) -> Trial:
        request = pb.GetTrialRequest(study=self._id, trial=arguments.number(number))
        return self._trial(self._connection.call(request).trial)

    def trials(self, state: str | None = None) -> list[Trial]:
        """All trials, or those in one state, by number."""
        if state is not None and state not in list(State):
            raise InvalidArgument(f"state: {shown(state)} is not one of {', '.join(State)}")
        return list(self._trials(state=STATE_NUMBERS[State(state)] if state else None))

    def best(self, metric: str | None = None) -> Trial | None:
        """The best observed trial within the space, if there is one."""
        response = self._connection.call(pb.GetBestRequest(study=self._id, metric=arguments.text("metric", metric)))
        return self._trial(response.trial) if response.HasField("trial") else None

    def predict(self, points: Iterable[Mapping[str, Value]]) -> list[Prediction]:
        """What the model believes about each point. It makes no trial."""
        request = pb.PredictRequest(study=self._id)
        for position, params in enumerate(arguments.items("points", points), 1):
            with about(f"point {position}"):
                arguments.put_params(request.points.add().params, params)
        return [read_prediction(message, self._definition) for message in self._connection.call(request).predictions]

    def optimize(self, f: loop.Objective, n: int, executor: Executor | None = None, workers: int | None = None) -> Self:
        """Ask, call `f(params)` and tell, `n` times or until the budget or the space runs out.

        With an executor, `workers` calls run at once; the default is the executor's size. An exception from `f`
        fails its trial. If the first three calls all raise, they are cancelled and the last exception is raised.
        """
        loop.run(self, f, n, executor, workers)
        return self

    def _trial(self, message: study_pb2.Trial) -> Trial:
        return read_trial(message, self._definition)

    def _trials(self, after: int = 0, state: study_pb2.State | None = None, page_size: int = 0) -> Iterator[Trial]:
        request = pb.ListTrialsRequest(study=self._id, after=after, state=state, page_size=page_size)
        return (self._trial(message) for page in self._connection.pages(request) for message in page.trials)
