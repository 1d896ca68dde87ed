"""A searcher for Ray Tune."""

import logging
import math
import pickle
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

from ray.tune.result import AUTO_RESULT_KEYS, DEBUG_METRICS, DONE, SHOULD_CHECKPOINT, TRAINING_ITERATION
from ray.tune.search import Searcher as RaySearcher

import bayesopt as bo
from bayesopt import limits
from bayesopt.client import recording, unsent
from bayesopt.client.outages import cancel_failure
from bayesopt.client.outcomes import Outcome, is_measurement, values_of
from bayesopt.integrations.ray_outages import OutageDetector
from bayesopt.space import Value
from bayesopt.study import State

FINISHED = "finished"  # reported as True, it says that a trial has reached its own end
_RAYS_OWN = {*AUTO_RESULT_KEYS, *DEBUG_METRICS, DONE, SHOULD_CHECKPOINT, "experiment_tag"} - {TRAINING_ITERATION}
log = logging.getLogger(__name__)


@dataclass
class _Progress:
    """What a checkpoint keeps."""

    numbers: dict[str, int] = field(default_factory=dict)  # by Ray's trial id
    latest: dict[str, dict[str, Value]] = field(default_factory=dict)  # the last report after which each went on
    leading: dict[int, float] = field(default_factory=dict)  # by iteration: the least loss of a trial that went on
    longest_return: int = 0  # the most iterations after which a trial's function has returned


class Searcher(RaySearcher):
    """tune.TuneConfig(search_alg=Searcher(study)). The study holds the space, and names the metrics to report.

    Ray saves its searcher in checkpoints, so the study must be on a server or in a file.
    """

    def __init__(self, study: bo.Study) -> None:
        self._study = study
        self._definition = study.definition
        self._progress = _Progress()
        self._outages = OutageDetector(study)
        metric = self._definition.targets[0]
        super().__init__(metric=metric, mode="max" if metric in self._definition.maximize else "min")
        unsent.deliver(study)

    def suggest(self, trial_id: str) -> dict[str, Any] | str:
        trial = None if self._outages.is_outage else self._next_trial(trial_id)
        if trial is None:
            return str(RaySearcher.FINISHED)
        self._outages.started(trial)
        self._progress.numbers[trial_id] = trial.number
        return trial.params

    def on_trial_result(self, trial_id: str, result: dict[str, Any]) -> None:
        """Ray calls this only for a report after which the trial may go on."""
        values = self._reported(result)
        self._progress.latest[trial_id] = values
        iteration = _iteration(values)
        leading = self._progress.leading
        leading[iteration] = min(leading.get(iteration, math.inf), self._loss(values))
        if self._definition.lease and trial_id in self._progress.numbers:
            with suppress(bo.Unavailable):  # an error here would end the Ray trial
                self._study.heartbeat(self._progress.numbers[trial_id])

    def on_trial_complete(self, trial_id: str, result: dict[str, Any] | None = None, error: bool = False) -> None:
        number = self._progress.numbers.pop(trial_id, None)
        earlier = self._progress.latest.pop(trial_id, {})
        if error:
            outcome = Outcome(State.FAILED, earlier, "the Ray trial raised an error")
        else:
            outcome = self._outcome(result, earlier)
        # A restored experiment runs trials again without asking for them.
        if number is None or not self._record(number, outcome):
            self._add(result or {}, outcome)

    def save(self, checkpoint_path: str) -> None:
        Path(checkpoint_path).write_bytes(pickle.dumps(self._progress))

    def restore(self, checkpoint_path: str) -> None:
        self._progress = pickle.loads(Path(checkpoint_path).read_bytes())
        self._outages = OutageDetector(self._study)  # an outage may be over by now

    def _next_trial(self, trial_id: str) -> bo.Trial | None:
        try:
            return self._outages.control() or self._study.ask(key=trial_id)
        except bo.Exhausted:
            return self._outages.control(is_last_chance=True)

    def _outcome(self, result: dict[str, Any] | None, earlier: dict[str, Value]) -> Outcome:
        """Ray marks a trial as done whoever ended it, so the cause has to be worked out."""
        values = self._reported(result) if result else earlier
        if values.get(self.metric) is None:
            return Outcome(State.CANCELLED, values, "the Ray trial reported no result")
        completed = Outcome(State.COMPLETED, dict.fromkeys(self._definition.required_metrics) | values)
        if values.get(FINISHED) is True:
            return completed
        is_done = bool(result and result.get(DONE, True))
        if is_done and _iteration(values) == _iteration(earlier):  # its function returned, and Ray repeats its report
            self._progress.longest_return = max(self._progress.longest_return, _iteration(values))
            return completed
        if self._was_stopped_early(values, is_done):
            return Outcome(State.STOPPED, values)
        return completed if is_done else Outcome(State.CANCELLED, values, "Ray ended the trial before it was done")

    def _was_stopped_early(self, values: dict[str, Value], is_done: bool) -> bool:
        """Whether a scheduler ended it, which shows in a better trial going on from the same iteration."""
        iteration = _iteration(values)
        leading = self._progress.leading.get(iteration)
        if leading is None:
            return False
        is_full_length = iteration == self._progress.longest_return and iteration == max(self._progress.leading)
        if is_full_length:
            return False
        if is_done:
            return leading <= self._loss(values)  # one that beats all others has met a goal, not a scheduler
        return leading < self._loss(values)  # it has gone on from there itself, so `leading` may be its own loss

    def _loss(self, values: dict[str, Value]) -> float:
        value = values.get(self.metric)
        if not is_measurement(value) or math.isnan(value):
            return math.inf
        if self.metric in self._definition.target:
            return abs(value - self._definition.target[self.metric])
        return self._definition.sign(self.metric) * value

    def _reported(self, result: dict[str, Any]) -> dict[str, Value]:
        """The declared metrics first, and then whatever else the user's function reported."""
        declared = [name for name in self._definition.metrics if name in result]
        others = [name for name in result if name not in _RAYS_OWN and not name.startswith("config/")]
        return values_of({name: result[name] for name in declared + others})

    def _record(self, number: int, outcome: Outcome) -> bool:
        """False if the trial had ended before."""
        try:
            recorded = recording.record(self._study, number, outcome)
        except bo.Unavailable:
            log.warning("%s", unsent.keep(self._study, number, outcome))
            return True
        if recorded.fault:
            log.warning("the result of trial %d: %s. What it reported is kept with it", number, recorded.fault)
        with suppress(bo.Unavailable):  # an error here would end the experiment
            self._outages.ended(recorded.trial)
        return not recorded.by_others

    def _add(self, result: dict[str, Any], outcome: Outcome) -> None:
        metrics, attrs = recording.split(self._definition, outcome.values)
        if outcome.state is State.COMPLETED and metrics[self.metric] is not None:
            params = {name: result[f"config/{name}"] for name in self._definition.space if f"config/{name}" in result}
            try:
                self._study.add(params, metrics, attrs=dict(islice(attrs.items(), limits.ATTRS)))
            except bo.PermissionDenied:
                self._add_as_worker(params, outcome)

    def _add_as_worker(self, params: dict[str, Value], outcome: Outcome) -> None:
        """A restored searcher may have only a worker's token, which can ask for given settings but not add them."""
        try:
            for failed in self._study.trials("failed"):
                if failed.params == params:  # it would count as tried
                    cancel_failure(self._study, failed.number, "Ray ran it again")
            trial = self._study.ask(fixed=params)
        except bo.Error as error:  # raising would end the experiment
            log.warning("could not store %s for %s; add it with study.add: %s", outcome.values, params, error)
        else:
            self._record(trial.number, outcome)


def _iteration(values: dict[str, Value]) -> int:
    return int(values.get(TRAINING_ITERATION) or 0)
