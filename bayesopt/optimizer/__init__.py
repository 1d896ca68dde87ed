"""(history, state) -> (suggestions, state). Pure: no I/O, clock or global random state."""

from bayesopt.optimizer.batch import Suggestion, Wanted
from bayesopt.optimizer.suggest import OptimizerState, suggest

__all__ = ["OptimizerState", "Suggestion", "Wanted", "suggest"]
