"""Connecting, and the calls that concern whole studies."""

import logging
import os
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from itertools import islice
from typing import Any, Self

from bayesopt.client import arguments, credentials, files
from bayesopt.client.comparing import Compared, compared
from bayesopt.client.connection import Connection
from bayesopt.client.evaluation import Objective
from bayesopt.client.files import FilePath, Imported
from bayesopt.client.options import Options
from bayesopt.client.study import Study
from bayesopt.errors import InvalidArgument, about, shown
from bayesopt.space import Parameter, Space
from bayesopt.space.values import as_finite
from bayesopt.study import Definition, Role, Token
from bayesopt.v1 import service_pb2 as pb
from bayesopt.v1 import study_pb2
from bayesopt.wire.study import definition_message, read_summary, read_token

_SIGN_IN_SECONDS = 7 * 24 * 3600
_STUDIES_PER_PAGE = 1000
_MOST_WARNINGS = 3  # of differences from a stored definition
log = logging.getLogger(__name__)


def sign_in_request() -> pb.CreateTokenRequest:
    return pb.CreateTokenRequest(sign_in=True, label="dashboard", lifetime=_SIGN_IN_SECONDS)


def connect(
    address: str | os.PathLike[str] | None = None,
    token: str | None = None,
    *,
    patience: float = 120,
    ca: str | os.PathLike[str] | None = None,
) -> "Client":
    """A client for a server or, in process, for a database (a path, ":memory:" or a SQLAlchemy URL).

    A server is host:port, grpc://, grpcs://, http:// or https://; commas separate replicas. A new file's path has
    a folder, or ends in .db or .sqlite, so that a host with its port forgotten is never taken for one. The defaults
    are BAYESOPT_URL, else localhost:50051; and BAYESOPT_TOKEN, else that of your own server on this machine.
    A call waits `patience` seconds for a server that has gone away. `ca`, or BAYESOPT_CA, is a file of
    certificates to trust.
    """
    if address is None:
        address = os.environ.get("BAYESOPT_URL") or "localhost:50051"
    if not isinstance(address, str | os.PathLike) or not str(address).strip():
        raise InvalidArgument(f"address: expected host:port, a path or a URL, got {shown(address)}")
    with about("patience"):
        patience = as_finite(patience)
    options = Options(_checked_token(token), patience, _checked_ca(ca))
    if isinstance(address, os.PathLike) and ":" not in str(address):
        address = os.path.join(os.curdir, os.path.expanduser(address))  # a file, however much it looks like a host
    connection = Connection(os.fspath(address), options)
    credentials.remember(connection.login)
    return Client(connection)


def _checked_token(given: str | None) -> str | None:
    token = given or os.environ.get("BAYESOPT_TOKEN")
    if not token:
        return token
    if not (isinstance(token, str) and token.isascii() and token.strip().isprintable()):
        raise InvalidArgument("token: expected printable ASCII text")
    return token.strip()


def _checked_ca(given: FilePath | None) -> str | None:
    path = given or os.environ.get("BAYESOPT_CA")
    if not path:
        return None
    if not os.path.isfile(path):
        raise InvalidArgument(f"ca: there is no file {shown(str(path))}")
    return os.path.abspath(path)


class Client:
    """Studies at one address. Threads may share it, and it may be pickled, but without its token or password."""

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
        target: Mapping[str, float] | None = None,
        bounds: Mapping[str, tuple[float | None, float | None]] | None = None,
        candidates: Any = None,
    ) -> Study:
        """Make a study, or open the existing one if this is or was its definition, so every worker can call this.

        `constraints` bind parameters and `outcome_constraints` metrics. A running trial expires after `lease`
        seconds without a sign of life. `cost` names a metric to save on, `explore` one to map instead of
        optimize, and `track` any that are only recorded. `learn_from` names older studies, or is "related".
        `target` gives objectives that are best at a value, and `bounds` the values that metrics can take. With
        `candidates` (a list of params, a data frame or a sheet), only those points are suggested.
        """
        wanted = Definition(
            Space(space),
            minimize=arguments.names("minimize", minimize),
            maximize=arguments.names("maximize", maximize),
            constraints=arguments.names("constraints", constraints),
            outcome_constraints=arguments.names("outcome_constraints", outcome_constraints),
            budget=budget,
            seed=seed,
            lease=lease,
            cost=cost,
            explore=explore,
            learn_from=arguments.names("learn_from", learn_from),
            track=arguments.names("track", track),
            target={} if target is None else target,
            bounds={} if bounds is None else bounds,  # type: ignore[arg-type]  # it turns None into an infinite end
        )
        request = pb.CreateStudyRequest(
            name=arguments.text("study name", name),
            definition=definition_message(wanted),
            candidates=files.candidates_of(candidates, wanted.space),
        )
        response = self._connection.call(request)
        study = self._study(response.study)
        for notice in response.notices:
            log.warning("study %r: %s", name, notice)
        _warn_of_other_rules(name, study.opened.definition, wanted)
        return study

    def study(self, name: str) -> Study:
        return self._study(self._connection.call(pb.GetStudyRequest(study=arguments.text("name", name))).study)

    def studies(
        self, search: str | None = None, tag: str | None = None, owner: str | None = None, order_by: str = "created"
    ) -> list[Study]:
        """Those that you may see, by "created", "updated" or "name". A leading "-" reverses the order."""
        request = pb.ListStudiesRequest(
            search=arguments.text("search", search),
            tag=arguments.text("tag", tag),
            owner=arguments.text("owner", owner),
            order_by=arguments.text("order_by", order_by),
            page_size=_STUDIES_PER_PAGE,
        )
        pages = self._connection.pages(request)
        return [self._study(message) for page in pages for message in page.studies]

    def compare(self, names: Iterable[str], metric: str | None = None) -> dict[str, Compared]:
        """By name, each study's best trial and its progress: on its first objective, or on `metric`."""
        wanted = arguments.text("metric", metric)
        return {name: compared(self.study(name), wanted) for name in arguments.names("names", names)}

    def delete_study(self, name: str) -> None:
        """Remove a study with its trials and its history."""
        self._connection.call(pb.DeleteStudyRequest(study=arguments.text("name", name)))

    def import_table(self, name: str, path: FilePath, dry_run: bool = False, **options: Any) -> Imported:
        """As `Study.import_table`. Given `minimize=` or `maximize=`, it makes a missing study from the columns."""
        return files.import_table(self._connection, arguments.text("name", name), path, dry_run, options)

    def import_study(self, name: str, archive: FilePath | study_pb2.Archive) -> Study:
        """Make a study from the file that `Study.export` wrote."""
        from bayesopt.client import archives  # its JSON libraries would slow every command

        message = archive if isinstance(archive, study_pb2.Archive) else archives.read(archive)
        return self._study(archives.send(self._connection, arguments.text("name", name), message))

    def create_user(self, name: str) -> str:
        """For the administrator: add a user if there is none of this name, and return a new token for them."""
        self._connection.call(pb.CreateUserRequest(name=arguments.text("name", name)))
        return self.create_token(user=name)

    def users(self) -> list[str]:
        return list(self._connection.call(pb.ListUsersRequest()).names)

    def create_token(
        self,
        study: str | None = None,
        role: str | None = None,
        lifetime: float | None = None,
        label: str | None = None,
        user: str | None = None,
    ) -> str:
        """A new token's secret, which cannot be shown again. `lifetime` is in seconds.

        With a `study`, it opens only that one, as a "worker" (the default) or a "viewer".
        """
        request = pb.CreateTokenRequest(
            only_study=arguments.text("study", study),
            role=arguments.role(role, (Role.WORKER, Role.VIEWER)),
            label=arguments.text("label", label),
            user=arguments.text("user", user),
        )
        if lifetime is not None:
            with about("lifetime"):
                request.lifetime = as_finite(lifetime)
        return str(self._connection.call(request).secret)

    def sign_in_link(self) -> str:
        """A link that signs a browser in to the server's dashboard as you, for a week."""
        if not self._connection.is_server:
            raise InvalidArgument("only a server has a dashboard; start one with: bayesopt-server --db PATH_OR_URL")
        return str(self._connection.call(sign_in_request()).link)

    def tokens(self) -> list[Token]:
        """Yours, and those for your studies; for the administrator, everyone's."""
        return [read_token(message) for message in self._connection.call(pb.ListTokensRequest()).tokens]

    def revoke_token(self, token: Token | str) -> None:
        """End a token, given its id, and those that it made. If one of those makes this call, it is spared."""
        token_id = token.id if isinstance(token, Token) else arguments.text("id", token)
        self._connection.call(pb.RevokeTokenRequest(id=token_id))

    def close(self) -> None:
        """Release the channel or the database file. Studies in memory are lost."""
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _study(self, message: study_pb2.Study) -> Study:
        return Study(self._connection, read_summary(message))


def _warn_of_other_rules(name: str, stored: Definition, wanted: Definition) -> None:
    """The stored rules stand, or a worker that starts late would undo what the study's owner has changed."""
    for rule in ("budget", "lease"):
        present = getattr(stored, rule)
        given = getattr(wanted, rule)
        if given is not None and given != present:
            remedy = f"study.update({rule}={given:.12g}), or: bayesopt update STUDY --{rule} {given:.12g}"
            kept = "none" if present is None else f"{present:.12g}"
            log.warning("study %r exists, and keeps its %s of %s. To change it: %s", name, rule, kept, remedy)
    for difference in islice(stored.differences(wanted), _MOST_WARNINGS):
        log.warning("study %r has changed since it was made, and keeps its present rules: %s", name, difference)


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
