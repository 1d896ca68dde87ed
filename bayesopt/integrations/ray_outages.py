"""Telling an outage from bad settings, where Ray runs the loop."""

import logging

import bayesopt as bo
from bayesopt.client import worker_calls
from bayesopt.client.outages import Failure, Suspects, cancel_failure, has_worked
from bayesopt.study import State

log = logging.getLogger(__name__)


class OutageDetector:
    """It starts controls and judges them, as `optimize` does."""

    def __init__(self, study: bo.Study) -> None:
        self._study = study
        self._suspects = Suspects(study, workers=1)  # Ray does not say how many it has
        self._earlier_failures: dict[int, frozenset[int]] = {}  # by running trial: the suspects when it started
        self._control: int | None = None  # the one under way
        self.is_outage = False

    def control(self, is_last_chance: bool = False) -> bo.Trial | None:
        """A new control, if one is due."""
        is_due = self._suspects.need_a_control or (is_last_chance and self._suspects.failures)
        if not is_due or self._control is not None:
            return None
        working = self._suspects.trial_to_repeat()
        if working is None:
            return None
        trial = worker_calls.ask_control(self._study, working, lease=None)  # nothing would renew one
        self._control = trial.number
        return trial

    def started(self, trial: bo.Trial) -> None:
        self._earlier_failures[trial.number] = frozenset(self._suspects.failures)

    def ended(self, trial: bo.Trial) -> None:
        earlier_failures = self._earlier_failures.pop(trial.number, frozenset())
        if has_worked(trial):
            self._suspects.worked(trial, earlier_failures)
        if trial.number == self._control:
            self._judge_control(trial)
        elif trial.state is State.FAILED:
            self._suspects.add(trial, Failure(bo.Error(trial.reason), is_crash=True))
        if self.is_outage:
            self._suspects.take_back("an outage")

    def _judge_control(self, control: bo.Trial) -> None:
        self._control = None
        if has_worked(control):
            self._suspects.control_passed()
        elif control.state is State.FAILED:
            cancel_failure(self._study, control.number, "a control")
            self.is_outage = self._suspects.control_failed()
        if self.is_outage:
            log.warning("an outage: settings that worked before now fail too. The trials that it hit use no budget")
