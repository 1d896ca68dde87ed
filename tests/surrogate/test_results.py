import numpy as np

from bayesopt.surrogate import previews
from bayesopt.surrogate.previews import Readings
from bayesopt.surrogate.results import Results

UNITS = np.linspace(0, 1, 6)[:, None]
LOSSES = np.arange(6.0)


def test_a_standard_error_stays_with_its_result_when_rows_are_chosen():
    chosen = Results(UNITS, LOSSES, stderr={1: 0.1, 4: 0.4}).at(np.array([4, 2]))
    assert chosen.losses.tolist() == [4, 2]
    assert chosen.stderr == {0: 0.4}


def test_curves_give_previews_unless_they_start_in_the_opposite_order_to_their_results():
    def of_curves(starts):
        finished = {}
        for row, start in enumerate(starts):
            curve = [(1, start), (4, LOSSES[row]), (10, LOSSES[row])]
            finished[row] = Readings.of(curve, sign=1, is_finished=True)
        return previews.of_curves(UNITS, LOSSES, finished, stopped={})

    assert len(of_curves(10 + LOSSES)) == 12
    assert of_curves(20 - LOSSES) is None
