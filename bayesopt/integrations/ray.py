"""A searcher for Ray Tune."""

import math
import pickle
from pathlib import Path
from typing import Any

from ray.tune.search import Searcher as RaySearcher

import bayesopt as bo
from bayesopt.study.trial import NEXT_STATES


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
        number, result = self._numbers.pop(trial_id, None), result or {}
        metrics = {metric: result.get(metric) for metric in self._definition.metrics}
        has_result = not error and result.get(self.metric) is not None
        if number is None or self._study.trial(number).state not in NEXT_STATES:
            # A restored experiment runs trials again without asking for them.
            if has_result and math.isfinite(result[self.metric]):
                params = {name: result[key] for name in self._definition.space if (key := f"config/{name}") in result}
                self._study.add(params, metrics)
        elif has_result:
            self._study.tell(number, metrics)
        elif error:
            self._study.fail(number, "the Ray trial raised an error")
        else:
            self._study.cancel(number)

    def save(self, checkpoint_path: str) -> None:
        Path(checkpoint_path).write_bytes(pickle.dumps(self._numbers))

    def restore(self, checkpoint_path: str) -> None:
        self._numbers = pickle.loads(Path(checkpoint_path).read_bytes())
