"""(history, state) -> (suggestions, state). Pure: no I/O, clock or global random state."""

from bayesopt.optimizer.suggest import Suggestion, suggest

__all__ = ["Suggestion", "suggest"]
