"""(history, state) -> (suggestions, state). Pure: no I/O, clock or global random state.

surrogate/__init__.py lists the words and shapes used here.
"""

from bayesopt.optimizer.batch import Suggestion, Wanted
from bayesopt.optimizer.state import OptimizerState
from bayesopt.optimizer.suggest import suggest

__all__ = ["OptimizerState", "Suggestion", "Wanted", "suggest"]
