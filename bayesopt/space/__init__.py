"""Parameters, rules and candidates, as users declare them.

The modules for rules and candidates need NumPy. They are not imported here, so that a remote client starts quickly.
"""

from bayesopt.space.base import Parameter
from bayesopt.space.choices import Categorical, Choice, Ordinal
from bayesopt.space.ranges import Float, Int, Range
from bayesopt.space.space import Params, Space
from bayesopt.space.values import Value

__all__ = ["Categorical", "Choice", "Float", "Int", "Ordinal", "Parameter", "Params", "Range", "Space", "Value"]
