"""How far a run falls short of a real one: 0 for a real run, and 1 for a fiftieth of its cost, on a log scale."""

import numpy as np

from bayesopt.gp.arrays import Array

_UNIT_SHARE = 0.02  # the share with a shortfall of 1, at which hyperprior.py states a preview's bias
_LEAST_SHARE = 0.005  # smaller ones are all alike


def shortfalls(shares: Array) -> Array:
    """From shares of a real run's cost."""
    return np.asarray(np.log(np.clip(shares, _LEAST_SHARE, 1)) / np.log(_UNIT_SHARE))
