"""A handle on one study, and the calls that read what is stored."""

from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from typing import Any, Self

from google.protobuf.message import Message

from bayesopt.client import arguments
from bayesopt.client.connection import Connection
from bayesopt.errors import InvalidArgument, about, shown
from bayesopt.space import Value
from bayesopt.space.values import as_integer
from bayesopt.study import Definition, Event, State, Summary, Trial
from bayesopt.v1 import service_pb2 as pb
from bayesopt.v1 import study_pb2
from bayesopt.wire.study import STATE_NUMBERS, read_event, read_summary, read_trial

_WATCH_SECONDS = 20  # for which one call waits for an event
_LARGEST_LIMIT = 2**31 - 1  # it is sent as an int32


class Handle:
    """The part of `Study` that only reads. Code that `Study` itself calls takes this, and so need not import it."""

    def __init__(self, connection: Connection, summary: Summary) -> None:
        self.name = summary.name
        self.owner = summary.owner
        self.opened = summary  # as it was when this handle was made
        self.url = summary.url or None  # its page on the dashboard
        self._connection = connection
        self._id = summary.id  # not the name, which a new study could take after this one is deleted
        self._definition = summary.definition  # as last seen, which is enough to read and write messages

    def __repr__(self) -> str:
        return f"<Study {self.name!r}>"

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds a worker's token for this study, and never the user's own."""
        token = self._connection.worker_token(self.opened)
        return vars(self) | {"_connection": self._connection.for_pickle(token)}

    def __copy__(self) -> Self:
        """Unlike a pickle, a copy shares the connection."""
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

    def history(self) -> list[Event]:
        """Every change, oldest first: who, when, old, new and why."""
        pages = self._connection.pages(pb.ListEventsRequest(study=self._id))
        return [read_event(message) for page in pages for message in page.events]

    def watch(self, after: int | None = None) -> Iterator[Event]:
        """Events as they happen, from now or from after a revision. It rides through a server's restart."""
        with about("after"):
            start = self.summary().revision if after is None else as_integer(after, low=0)
        request = pb.ListEventsRequest(study=self._id, after=start, wait=_WATCH_SECONDS)

        def events() -> Iterator[Event]:
            while True:
                for message in self._connection.call(request).events:
                    request.after = message.revision
                    yield read_event(message)

        return events()

    def trial(self, number: Trial | int) -> Trial:
        return self._call_on_trial(pb.GetTrialRequest, number)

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
        if limit is not None:
            with about("limit"):
                limit = as_integer(limit, 0, _LARGEST_LIMIT)
        return self._list_trials(
            limit,
            state=STATE_NUMBERS[State(state)] if state else None,
            tag=arguments.text("tag", tag),
            order_by=arguments.text("order_by", order_by),
            attrs=arguments.attrs_of(attrs),
        )

    def best(self, metric: str | None = None) -> Trial | None:
        """The best observed feasible trial, if there is one. Several objectives need a `metric`."""
        response = self._connection.call(pb.GetBestRequest(study=self._id, metric=arguments.text("metric", metric)))
        return self._read_trial(response.trial) if response.HasField("trial") else None

    def pareto(self) -> list[Trial]:
        """The feasible trials that no other beats on every objective."""
        pages = self._connection.pages(pb.ListParetoRequest(study=self._id))
        return [self._read_trial(message) for page in pages for message in page.trials]

    def _call_on_trial(self, request_type: Callable[..., Message], trial: Trial | int, **fields: Any) -> Trial:
        """A call on one trial that answers with the trial."""
        request = request_type(study=self._id, trial=arguments.number(trial), **fields)
        return self._read_trial(self._connection.call(request).trial)

    def _read_trial(self, message: study_pb2.Trial) -> Trial:
        return read_trial(message, self._definition)

    def _list_trials(self, limit: int | None, **filters: Any) -> list[Trial]:
        pages = self._connection.pages(pb.ListTrialsRequest(study=self._id, page_size=limit, **filters))
        trials = (self._read_trial(message) for page in pages for message in page.trials)
        return list(islice(trials, limit))
