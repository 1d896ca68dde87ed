import numpy as np
import pytest
from sklearn.datasets import load_diabetes
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import KFold
from sklearn.utils.estimator_checks import parametrize_with_checks

import bayesopt as bo
from bayesopt.integrations.sklearn import BayesSearchCV


@pytest.mark.filterwarnings("ignore")
@parametrize_with_checks(
    [
        BayesSearchCV(Ridge(), {"alpha": bo.Float(0.1, 1)}, n_iter=2, cv=2, error_score="raise", random_state=0),
        BayesSearchCV(
            LogisticRegression(), {"C": bo.Float(0.1, 1)}, n_iter=2, cv=2, error_score="raise", random_state=0
        ),
    ]
)
def test_the_search_passes_scikit_learns_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.filterwarnings("ignore")
def test_the_search_survives_settings_that_cannot_be_fitted():
    search = BayesSearchCV(
        Ridge(), {"alpha": bo.Float(-1, 2)}, n_iter=15, scoring=["r2", "explained_variance"], refit="r2", random_state=0
    )
    assert 0 <= search.fit(*load_diabetes(return_X_y=True)).best_params_["alpha"] < 0.2


@pytest.mark.filterwarnings("ignore")
def test_every_candidate_has_its_own_row_even_if_none_of_its_fits_worked():
    search = BayesSearchCV(Ridge(), {"alpha": bo.Ordinal(range(-7, 2))}, n_iter=9, cv=2, random_state=0)
    results = search.fit(*load_diabetes(return_X_y=True)).cv_results_
    assert sorted(results["param_alpha"]) == list(range(-7, 2))
    assert {len(column) for column in results.values()} == {9}
    assert list(np.isnan(results["mean_test_score"])) == [params["alpha"] < 0 for params in results["params"]]
    assert results["mean_test_score"][search.best_index_] == np.nanmax(results["mean_test_score"])


def test_every_candidate_is_scored_on_the_same_folds():
    search = BayesSearchCV(Ridge(), {"max_iter": bo.Int(50, 99)}, n_iter=8, cv=KFold(3, shuffle=True))
    assert len(set(search.fit(*load_diabetes(return_X_y=True)).cv_results_["mean_test_score"])) == 1
