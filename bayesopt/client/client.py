"""Connecting, and the calls that concern whole studies."""

import os
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from typing import Any, Self

from bayesopt.client import arguments
from bayesopt.client.connection import Connection
from bayesopt.client.loop import Objective
from bayesopt.client.study import Study
from bayesopt.errors import InvalidArgument, about, shown
from bayesopt.space import Parameter, Space
from bayesopt.space.values import as_finite
from bayesopt.study import Definition
from bayesopt.study.summary import as_study_name
from bayesopt.v1 import service_pb2 as pb
from bayesopt.v1 import study_pb2
from bayesopt.wire.study import definition_message, read_summary


def connect(
    address: str | os.PathLike[str] | None = None, token: str | None = None, *, patience: float = 120
) -> "Client":
    """A client for a server (host:port, grpc://, grpcs://) or, in process, a database (a path, ":memory:", a URL).

    The defaults are BAYESOPT_URL, else localhost:50051, and BAYESOPT_TOKEN. A call waits `patience` seconds
    for a server that has gone away.
    """
    if address is None:
        address = os.environ.get("BAYESOPT_URL") or "localhost:50051"
    if not isinstance(address, str | os.PathLike) or not str(address).strip():
        raise InvalidArgument(f"address: expected host:port, a path or a URL, got {shown(address)}")
    token = token or os.environ.get("BAYESOPT_TOKEN")
    if token and not (isinstance(token, str) and token.isascii() and token.strip().isprintable()):
        raise InvalidArgument("token: expected printable ASCII text")
    with about("patience"):
        patience = as_finite(patience)
    return Client(Connection(os.fspath(address), token and token.strip(), patience))


class Client:
    """Studies at one address. Threads may share it, and it may be pickled for other processes."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def create_study(
        self,
        name: str,
        space: Mapping[str, Parameter],
        *,
        minimize: str | Iterable[str] | None = None,
        maximize: str | Iterable[str] | None = None,
        constraints: str | Iterable[str] | None = None,
        outcome_constraints: str | Iterable[str] | None = None,
        budget: int | None = None,
        seed: int | None = None,
        lease: float | None = None,
        cost: str | None = None,
        explore: str | None = None,
        learn_from: str | Iterable[str] | None = None,
        track: str | Iterable[str] | None = None,
    ) -> Study:
        """Make a study, or open the existing one if this is or was its definition, so every worker can call this.

        `constraints` bind parameters and `outcome_constraints` metrics. A running trial expires after `lease`
        seconds without a sign of life. `cost` names a metric to save on, `explore` one to map instead of
        optimize, and `track` any that are only recorded. `learn_from` names older studies of these parameters.
        """
        lists = {"minimize": minimize, "maximize": maximize, "learn_from": learn_from, "track": track}
        lists |= {"constraints": constraints, "outcome_constraints": outcome_constraints}
        options: dict[str, Any] = {field: arguments.names(field, value) for field, value in lists.items()}
        definition = Definition(
            Space(space), budget=budget, seed=seed, lease=lease, cost=cost, explore=explore, **options
        )
        request = pb.CreateStudyRequest(name=as_study_name(name), definition=definition_message(definition))
        return self._study(self._connection.call(request).study)

    def study(self, name: str) -> Study:
        return self._study(self._connection.call(pb.GetStudyRequest(study=arguments.text("name", name))).study)

    def studies(self) -> list[Study]:
        """Every study, oldest first."""
        pages = self._connection.pages(pb.ListStudiesRequest())
        return [self._study(message) for page in pages for message in page.studies]

    def delete_study(self, name: str) -> None:
        """Remove a study with its trials and its history."""
        self._connection.call(pb.DeleteStudyRequest(study=arguments.text("name", name)))

    def close(self) -> None:
        """Release the channel or the database file. Studies in memory are lost."""
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _study(self, message: study_pb2.Study) -> Study:
        return Study(self._connection, read_summary(message))


def minimize(
    f: Objective, space: Mapping[str, Parameter], n: int, *, executor: Executor | None = None, **options: Any
) -> Study:
    """Minimize `f(params)` in `n` calls, in memory. The metric is named "value"; options go to `create_study`."""
    return connect(":memory:").create_study("minimize", space, minimize="value", **options).optimize(f, n, executor)


def maximize(
    f: Objective, space: Mapping[str, Parameter], n: int, *, executor: Executor | None = None, **options: Any
) -> Study:
    """Maximize `f(params)` in `n` calls, in memory. The metric is named "value"; options go to `create_study`."""
    return connect(":memory:").create_study("maximize", space, maximize="value", **options).optimize(f, n, executor)
