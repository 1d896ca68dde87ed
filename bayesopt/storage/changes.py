"""Changes to trials, turned into rows. It needs no database, so a large write does it before taking any lock."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Self

from bayesopt.errors import InvalidArgument
from bayesopt.storage import rows
from bayesopt.storage.rows import Change, StoredStudy
from bayesopt.study import State, Trial

Row = dict[str, Any]


@dataclass
class PreparedChanges:
    """The rows that some changes write."""

    study: StoredStudy  # with the counts that it has after them
    trials: list[Trial] = field(default_factory=list)  # as they are stored
    inserts: list[Row] = field(default_factory=list)
    updates: list[Row] = field(default_factory=list)
    events: list[Row] = field(default_factory=list)

    @classmethod
    def of(cls, study: StoredStudy, changes: Iterable[Change], who: str | None, time: float) -> Self:
        prepared = cls(study)
        definition = study.definition
        now = rows.time_of(time)
        deadline = time + definition.lease if definition.lease else None
        revision = study.revision
        spent = study.spent
        residual_count = study.residual_count
        for old, unjudged, kind, reason in changes:
            is_open = unjudged.state in (State.QUEUED, State.RUNNING)
            ended = None if is_open else (unjudged.ended or now)
            new = definition.judged(unjudged, created=unjudged.created or now, ended=ended)
            revision += 1
            if old and old.spends_budget:
                spent -= 1
            if new.spends_budget:
                spent += 1
            residual_count = _residual_count(residual_count, new)
            row = rows.trial_row(new) | {"revision": revision, "deadline": deadline if is_open else None}
            if old is None:
                prepared.inserts.append({"study": study.key, "number": new.number, **row})
            else:
                prepared.updates.append({"_study": study.key, "_number": new.number, **row})
            event = {"kind": kind or new.state.value, "trial": new.number, "change": rows.difference(old, new, reason)}
            prepared.events.append({"study": study.key, "revision": revision, "time": time, "who": who, **event})
            prepared.trials.append(new)
        prepared.study = study._replace(
            revision=revision,
            trial_count=study.trial_count + len(prepared.inserts),
            spent=spent,
            residual_count=residual_count,
        )
        return prepared


def _residual_count(earlier: int | None, trial: Trial) -> int | None:
    given = len(trial.residuals)
    if given and earlier not in (None, given):
        raise InvalidArgument(f"residuals: got {given}, where this study's earlier results have {earlier}")
    return given or earlier
