"""`Study`, as users see it.

The loop, the exports and the plots are imported where they are used, since every command would otherwise load them.
"""

from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

from bayesopt.client import arguments, display, files
from bayesopt.client.evaluation import Objective, evaluator
from bayesopt.client.files import FilePath, Imported
from bayesopt.client.model_calls import ModelCalls
from bayesopt.client.trial_calls import TrialCalls
from bayesopt.errors import InvalidArgument, about
from bayesopt.space import Parameter, Value
from bayesopt.space.values import as_integer, require_known
from bayesopt.study import Role, Trial
from bayesopt.study.definition import UPDATABLE
from bayesopt.v1 import service_pb2 as pb
from bayesopt.wire.space import parameter_message
from bayesopt.wire.study import ROLES, definition_message, read_summary

if TYPE_CHECKING:
    import pandas
    from matplotlib.figure import Figure


# `Handle` reads what is stored, `TrialCalls` changes trials and `ModelCalls` questions the model.
# The methods here concern the study as a whole.
class Study(TrialCalls, ModelCalls):
    """A handle on a stored study. Wherever a call takes a trial, its number will do."""

    def optimize(self, f: Objective, n: int, executor: Executor | None = None, workers: int | None = None) -> Self:
        """Ask, call `f(params)` and tell, `n` times or until the budget or the space runs out.

        With an executor, `workers` calls run at once; the default is the executor's size. `f` returns a number or a
        dict, whose undeclared names are kept as attrs. An exception fails its trial, unless the first three calls all
        raise or settings that worked before fail too: then those trials are cancelled and the exception is raised.
        If `f` has a parameter named `report`, calling `report(step, value)` ends it early when that is advised.
        A further parameter named `trial` gets the Trial, with its number.
        """
        from bayesopt.client import loop

        with about("n"):
            count = as_integer(n, low=0)
        loop.run(self, evaluator(self, f), count, executor, workers)
        return self

    def update(self, **rules: Any) -> None:
        """Replace any of budget, lease, constraints, outcome_constraints, track, target, bounds and candidates.

        None lifts one.
        """
        require_known(rules, UPDATABLE, "rule")
        present = self.definition
        candidates = files.candidates_of(rules.get("candidates"), present.space)
        fields = {name: _as_field(name, value) for name, value in rules.items() if name != "candidates"}
        request = pb.UpdateStudyRequest(
            study=self._id,
            definition=definition_message(replace(present, **fields)),
            update_mask={"paths": list(rules)},
            candidates=candidates,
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

    def share(self, user: str, role: str | None = "viewer") -> None:
        """Let a user in as "viewer" or "editor"; None takes that back."""
        granted = arguments.role(role, (Role.VIEWER, Role.EDITOR))
        self._connection.call(pb.ShareRequest(study=self._id, user=arguments.text("user", user), role=granted))

    def leave(self) -> None:
        """Give up your share in someone else's study."""
        self._connection.call(pb.LeaveStudyRequest(study=self._id))

    def shares(self) -> dict[str, Role]:
        roles = self._connection.call(pb.ListSharesRequest(study=self._id)).roles
        return {user: ROLES[roles[user]] for user in sorted(roles)}

    def import_table(self, path: FilePath, dry_run: bool = False, **options: Any) -> Imported:
        """Take in a CSV or xlsx file or a data frame, all or nothing: numbered rows are told, the others added.

        The options are ignore, sheet, decimal, percent, encoding and correct, as for `bayesopt import`.
        """
        return files.import_table(self._connection, self._id, path, dry_run, options)

    def export_table(self, path: FilePath, trials: Iterable[Trial | int] | None = None) -> None:
        """Write all trials, or these, to a .csv or .xlsx file.

        A file that is there is replaced only if the study holds all that it does. Otherwise this is a `Conflict`.
        """
        from bayesopt.client import replacing

        replacing.export(self, path, self.to_bytes(files.format_of(path, "csv", "xlsx"), trials))

    def export(self, path: FilePath) -> None:
        """Write the whole study with its history to a .json file, for `Client.import_study`; or a report to a .html.

        As with `export_table`, a file with results that the study lacks is never replaced.
        """
        from bayesopt.client import replacing

        replacing.export(self, path, self.to_bytes(files.format_of(path, "json", "html")))

    def to_bytes(self, file_format: str, trials: Iterable[Trial | int] | None = None) -> bytes:
        """The content of a "csv", "xlsx", "json" or "html" export."""
        if file_format == "html":
            return bytes(self._connection.call(pb.ExportReportRequest(study=self._id)).content)
        if file_format == "json":
            from bayesopt.client import archives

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

        return overview(self, arguments.text("metric", metric))

    def _repr_html_(self) -> str:
        return display.html(self)


def _as_field(rule: str, value: Any) -> Any:
    """An argument of `update`, as `Definition` holds it."""
    if rule in ("budget", "lease"):
        return value
    if rule in ("target", "bounds"):
        return {} if value is None else value
    return arguments.names(rule, value)
