"""Plain frozen records. Their rules live here, so every interface refuses the same things in the same words."""

from bayesopt.study.definition import Definition
from bayesopt.study.prediction import Belief, Prediction
from bayesopt.study.summary import Summary
from bayesopt.study.trial import Origin, State, Trial

__all__ = ["Belief", "Definition", "Origin", "Prediction", "State", "Summary", "Trial"]
