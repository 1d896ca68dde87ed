"""A search class for scikit-learn."""

from collections.abc import Callable, Mapping
from typing import Any

from joblib import effective_n_jobs
from sklearn.model_selection._search import BaseSearchCV
from sklearn.utils import check_random_state, get_tags

import bayesopt as bo
from bayesopt.space import Parameter


class _SameFolds:
    """A shuffling splitter would give each batch other folds, and the luckiest would win."""

    def __init__(self, splitter: Any) -> None:
        self._splitter, self._folds = splitter, list[Any]()

    def split(self, *data: Any, **options: Any) -> list[Any]:
        self._folds = self._folds or list(self._splitter.split(*data, **options))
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
        common = {"scoring": scoring, "n_jobs": n_jobs, "refit": refit, "cv": cv, "verbose": verbose}
        common |= {"pre_dispatch": pre_dispatch, "error_score": error_score, "return_train_score": return_train_score}
        super().__init__(estimator, **common)
        self.space, self.n_iter, self.random_state = space, n_iter, random_state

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
        client = bo.connect(":memory:")
        study = client.create_study("search", self.space, maximize="mean test score", budget=self.n_iter, seed=seed)
        folds = _SameFolds(self.cv) if hasattr(self.cv, "split") else None  # counts and lists never shuffle
        # The first batch is larger, since scikit-learn gives up if every fit of one call fails.
        later = max(effective_n_jobs(self.n_jobs) // 5, 1)
        for size in [max(later, 5), *[later] * self.n_iter]:
            try:
                trials = study.ask_many(size)
            except bo.Exhausted:
                return
            try:
                results = evaluate_candidates([trial.params for trial in trials], cv=folds)
            except ValueError as error:
                if trials[0].number == 1 or "fits failed" not in str(error):
                    raise
                scores = [float("nan")] * len(trials)
            else:
                key = f"mean_test_{self.refit if f'mean_test_{self.refit}' in results else 'score'}"
                if key not in results:
                    raise bo.InvalidArgument("with several scorers, refit= must name the one to raise")
                scores = results[key][-len(trials) :]
            for trial, score in zip(trials, scores, strict=True):
                study.tell(trial, score)
