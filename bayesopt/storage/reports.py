"""The intermediate values that trials report. A trial's reports, in order of step, are its curve."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from sqlalchemy import Connection, and_, bindparam, delete, func, insert, select

from bayesopt.storage.rows import ROWS_PER_READ, StoredStudy
from bayesopt.storage.tables import reports, trials
from bayesopt.study import State, Trial
from bayesopt.study.trial import Curves

# Built once, since every tell runs it.
_IN_SPAN = reports.c.trial.between(bindparam("first"), bindparam("last"))
_ANY_REPORT = select(reports.c.trial).where(reports.c.study == bindparam("study"), _IN_SPAN).limit(1)


class Reports:
    def __init__(self, connection: Connection) -> None:
        self._execute = connection.execute

    def add(self, study: StoredStudy, trial: Trial, step: float, value: float) -> None:
        """It replaces any earlier report of that step."""
        place = {"study": study.key, "trial": trial.number, "step": step}
        self._execute(delete(reports).filter_by(**place))
        self._execute(insert(reports), {**place, "value": value})

    def curves(self, study: StoredStudy, numbers: Iterable[int] | None = None) -> Curves:
        """Of these trials, or else of all. A trial that has not reported is left out."""
        query = select(reports).where(reports.c.study == study.key)
        if numbers is not None:
            query = query.where(reports.c.trial.in_(numbers))
        found: Curves = {}
        for _, number, step, value in self._execute(query.order_by(reports.c.trial, reports.c.step)):
            found.setdefault(number, []).append((step, value))
        return found

    def attach(self, study: StoredStudy, found: Sequence[Trial]) -> list[Trial]:
        """The trials with their curves. A trial is read without its curve, which few callers need."""
        if not found:
            return []
        numbers = [trial.number for trial in found]
        span = {"study": study.key, "first": min(numbers), "last": max(numbers)}
        if self._execute(_ANY_REPORT, span).first() is None:
            return list(found)
        curves: Curves = {}
        for start in range(0, len(numbers), ROWS_PER_READ):
            curves |= self.curves(study, numbers[start : start + ROWS_PER_READ])
        return [replace(trial, curve=curves[trial.number]) if trial.number in curves else trial for trial in found]

    def last_steps(self, study: StoredStudy) -> set[float]:
        """The steps at which the curves of completed trials end."""
        is_its_own = and_(reports.c.study == trials.c.study, reports.c.trial == trials.c.number)
        last_step = select(func.max(reports.c.step)).where(is_its_own).scalar_subquery()  # one seek for each trial
        query = select(last_step).where(trials.c.study == study.key, trials.c.state == State.COMPLETED.value)
        return {step for step in self._execute(query.distinct()).scalars() if step is not None}
