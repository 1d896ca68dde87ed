"""A searcher for Ray Tune."""

import pickle
from pathlib import Path
from typing import Any

from ray.tune.search import Searcher as RaySearcher

import bayesopt as bo


class Searcher(RaySearcher):
    """tune.TuneConfig(search_alg=Searcher(study)). The study holds the space, and names the metrics to report.

    Ray saves its searcher in checkpoints, so the study must be on a server or in a file.
    """

    def __init__(self, study: bo.Study) -> None:
        self._study, self._definition, self._numbers = study, study.definition, dict[str, int]()
        metric = self._definition.targets[0]
        super().__init__(metric=metric, mode="max" if metric in self._definition.maximize else "min")

    def suggest(self, trial_id: str) -> dict[str, Any] | str:
        try:
            trial = self._study.ask(key=trial_id)
        except bo.Exhausted:
            return str(RaySearcher.FINISHED)
        self._numbers[trial_id] = trial.number
        return trial.params

    def on_trial_result(self, trial_id: str, result: dict[str, Any]) -> None:
        if self._definition.lease and trial_id in self._numbers:
            self._study.heartbeat(self._numbers[trial_id])

    def on_trial_complete(self, trial_id: str, result: dict[str, Any] | None = None, error: bool = False) -> None:
        number = self._numbers.pop(trial_id)
        if error:
            self._study.fail(number, "the Ray trial raised an error")
        elif result and self.metric in result:
            self._study.tell(number, {metric: result.get(metric) for metric in self._definition.metrics})
        else:
            self._study.cancel(number)

    def save(self, checkpoint_path: str) -> None:
        Path(checkpoint_path).write_bytes(pickle.dumps(self._numbers))

    def restore(self, checkpoint_path: str) -> None:
        self._numbers = pickle.loads(Path(checkpoint_path).read_bytes())
