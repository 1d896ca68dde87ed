"""Parameters, as users declare them."""

from bayesopt.space.parameters import Categorical, Choice, Float, Int, Ordinal, Parameter, Range
from bayesopt.space.space import Params, Space
from bayesopt.space.values import Value

__all__ = ["Categorical", "Choice", "Float", "Int", "Ordinal", "Parameter", "Params", "Range", "Space", "Value"]
