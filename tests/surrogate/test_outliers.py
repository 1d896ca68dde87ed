import numpy as np
import pytest

import bayesopt as bo
from bayesopt.space import Space
from bayesopt.surrogate import outliers
from bayesopt.surrogate.encoding import Encoding

ENCODING = Encoding(Space({"x": bo.Float(0, 1)}))
UNITS = np.linspace(0, 1, 12)[:, None]
LOSSES = np.linspace(1, 2, 12)


def test_a_sentinel_counts_as_a_failure():
    screened, is_failure = outliers.screen(UNITS, np.append(LOSSES[:-1], 1e10))
    np.testing.assert_array_equal(screened, np.append(LOSSES[:-1], np.nan))
    assert np.flatnonzero(is_failure).tolist() == [11]


@pytest.mark.parametrize(("neighbours", "modelled"), [(0, 0), (1, 0), (2, np.nan)])
def test_a_far_better_result_is_toned_down_until_two_neighbours_refute_it(neighbours, modelled):
    units = np.vstack([UNITS, [[2.0]]])
    units[:neighbours] = 2.01
    screened, is_failure = outliers.screen(units, np.append(LOSSES, -100))
    np.testing.assert_array_equal(screened, np.append(LOSSES, modelled))
    assert not is_failure.any()


@pytest.mark.parametrize(("huge", "strays"), [([3, 11], [3, 11]), ([9, 10, 11], [])])
def test_huge_results_are_strays_unless_they_lie_together(huge, strays):
    losses = LOSSES.copy()
    losses[huge] = 1e10
    assert np.flatnonzero(outliers.strays(ENCODING, UNITS, losses)).tolist() == strays
