"""A search class for scikit-learn."""

import math
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
from joblib import effective_n_jobs
from sklearn.exceptions import FitFailedWarning
from sklearn.model_selection._search import BaseSearchCV, _yield_masked_array_for_each_param
from sklearn.utils import check_random_state, get_tags

import bayesopt as bo
from bayesopt.space import Parameter, Params

_USUAL_FOLDS = 5  # a candidate keeps so many jobs busy
_FIRST_BATCH = 5  # candidates; there is nothing to learn from yet, so they may as well run together


class _SameFolds:
    """A shuffling splitter would give each batch other folds, and the luckiest would win."""

    def __init__(self, splitter: Any) -> None:
        self._splitter = splitter
        self._folds: list[Any] = []

    def split(self, *data: Any, **options: Any) -> list[Any]:
        if not self._folds:
            self._folds = list(self._splitter.split(*data, **options))
        return self._folds


class BayesSearchCV(BaseSearchCV):
    """As RandomizedSearchCV, over bayesopt's parameters. With several scorers, `refit` names the one to raise."""

    def __init__(
        self,
        estimator: Any,
        space: Mapping[str, Parameter],
        *,
        n_iter: int = 30,
        scoring: Any = None,
        n_jobs: int | None = None,
        refit: Any = True,
        cv: Any = None,
        verbose: int = 0,
        pre_dispatch: int | str = "2*n_jobs",
        random_state: Any = None,
        error_score: Any = float("nan"),
        return_train_score: bool = False,
    ) -> None:
        super().__init__(
            estimator,
            scoring=scoring,
            n_jobs=n_jobs,
            refit=refit,
            cv=cv,
            verbose=verbose,
            pre_dispatch=pre_dispatch,
            error_score=error_score,
            return_train_score=return_train_score,
        )
        self.space = space
        self.n_iter = n_iter
        self.random_state = random_state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags = get_tags(self.estimator).target_tags
        return tags

    def fit(self, X: Any, y: Any = None, **params: Any) -> Any:
        if y is None and get_tags(self).target_tags.required:
            raise ValueError(f"{type(self.estimator).__name__} requires y to be passed, but the target y is None")
        return super().fit(X, y, **params)

    def _run_search(self, evaluate_candidates: Callable[..., dict[str, Any]]) -> None:
        seed = check_random_state(self.random_state).randint(2**31 - 1)
        folds = _SameFolds(self.cv) if hasattr(self.cv, "split") else None  # counts and lists never shuffle
        size = max(effective_n_jobs(self.n_jobs) // _USUAL_FOLDS, 1)
        results: dict[str, Any] = {}
        unfitted: dict[int, Params] = {}  # by row
        with bo.connect(":memory:") as client:
            study = client.create_study("search", self.space, maximize="mean test score", budget=self.n_iter, seed=seed)
            for trials in _batches(study, size):
                try:
                    results = evaluate_candidates([trial.params for trial in trials], cv=folds)
                except ValueError as error:
                    if "fits failed" not in str(error):
                        raise
                    failure = error  # scikit-learn keeps nothing of a call in which every fit fails
                    unfitted |= {trial.number - 1: trial.params for trial in trials}
                    scores = [math.nan] * len(trials)
                else:
                    scores = results[self._score_key(results)][-len(trials) :]
                for trial, score in zip(trials, scores, strict=True):
                    study.tell(trial, score)
        if not results:
            raise failure
        if unfitted:
            warnings.warn(f"{len(unfitted)} candidates could not be fitted:{failure}", FitFailedWarning, stacklevel=2)
            _insert_rows(results, unfitted)

    def _score_key(self, results: dict[str, Any]) -> str:
        for key in (f"mean_test_{self.refit}", "mean_test_score"):
            if key in results:
                return key
        raise bo.InvalidArgument("with several scorers, refit= must name the one to raise")


def _batches(study: bo.Study, size: int) -> Iterator[list[bo.Trial]]:
    with suppress(bo.Exhausted):
        yield study.ask_many(max(size, _FIRST_BATCH))
        while True:
            yield study.ask_many(size)


def _insert_rows(results: dict[str, Any], unfitted: dict[int, Params]) -> None:
    """Give each a row in the results, with no scores and the last rank, where it came in the search."""
    # np.insert counts places in the array as it was, without the rows inserted before.
    places = [row - earlier for earlier, row in enumerate(sorted(unfitted))]
    for key, column in results.items():
        if key.startswith("rank_"):
            means = results[key.replace("rank_", "mean_", 1)]
            results[key] = np.insert(column, places, np.count_nonzero(~np.isnan(means)) + 1)
        elif key.startswith(("mean_", "std_", "split")):
            results[key] = np.insert(column, places, math.nan)
    for row in sorted(unfitted):
        results["params"].insert(row, unfitted[row])
    results.update(_yield_masked_array_for_each_param(results["params"]))
