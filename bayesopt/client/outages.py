"""Telling an outage from bad settings.

A failure is recorded at once, so that the model turns away from it, but it stays a suspect until a run that started
after it has worked. Mostly that is the next trial, at no cost. When suspects pile up, or the loop ends with some, a
control repeats settings that have worked. If those fail too, the suspects were not at fault, and are taken back.
"""

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from bayesopt import limits
from bayesopt.client import worker_calls
from bayesopt.client.handle import Handle
from bayesopt.client.outcomes import storable
from bayesopt.errors import Conflict
from bayesopt.study import Origin, State, Trial

STREAK = 3  # failures in a row that call for a control or, if nothing has ever worked, show a broken function
_RECENT = 100  # completed trials among which to look for a control


class Failure(NamedTuple):
    error: Exception
    is_crash: bool  # False for a run that ended normally, but with NaN


class Suspects:
    """The failed trials that an outage may yet explain."""

    def __init__(self, study: Handle, workers: int) -> None:
        self._study = study
        self.failures: dict[int, Failure] = {}  # by trial number
        self._threshold = STREAK + workers - 1  # with more workers, more fail before a later run can clear them
        self._working: int | None = None  # a trial whose settings have worked
        self._spare_controls = 0

    def add(self, trial: Trial, failure: Failure) -> None:
        self.failures[trial.number] = failure

    def worked(self, trial: Trial, earlier_failures: Iterable[int]) -> None:
        """A run has worked, so there was no outage when the trials before its start failed."""
        for number in self.failures.keys() & earlier_failures:
            del self.failures[number]
            self._spare_controls = 1  # the function may fail at random, and so may one control
        if trial.state is State.COMPLETED:
            self._working = trial.number

    def control_passed(self) -> None:
        self._threshold *= 2  # so where most settings really fail, n trials need only log n controls

    def control_failed(self) -> bool:
        """Whether that proves an outage."""
        self._spare_controls -= 1
        return self._spare_controls < 0

    @property
    def need_a_control(self) -> bool:
        return len(self.failures) >= self._threshold

    def trial_to_repeat(self) -> int | None:
        """For a control: this loop's latest result, or else the study's latest that a worker ran."""
        if self._working is None:
            recent = self._study.trials("completed", order_by="-number", limit=_RECENT)
            usable = [trial for trial in recent if not trial.excluded and not trial.outside]
            usable.sort(key=lambda trial: trial.origin is Origin.ADDED)
            self._working = usable[0].number if usable else None
        return self._working

    def show_a_broken_function(self, running: Iterable[int]) -> bool:
        """The first runs have all crashed, and nothing has ever worked."""
        first = sorted([*self.failures, *running])[:STREAK]
        crashes = [number for number in first if number in self.failures and self.failures[number].is_crash]
        return len(crashes) == STREAK and self.trial_to_repeat() is None

    def take_back(self, why: str) -> None:
        """Cancel them all, which frees their budget and makes the model forget them."""
        for number in sorted(self.failures):
            cancel_failure(self._study, number, why)
            del self.failures[number]


def has_worked(trial: Trial) -> bool:
    return trial.state in (State.COMPLETED, State.STOPPED)


def cancel_failure(study: Handle, number: int, why: str) -> None:
    reason = storable(f"{why}: {study.trial(number).reason}", limits.NOTE_LENGTH)
    with suppress(Conflict):  # someone has corrected it
        worker_calls.cancel(study, number, reason, even_if_failed=True)
