"""The kinds of parameter that users can declare, by the name that a spec file gives them."""

from bayesopt.space.base import Parameter
from bayesopt.space.choices import Categorical, Ordinal
from bayesopt.space.ranges import Float, Int

KINDS: dict[str, type[Parameter]] = {kind.__name__.lower(): kind for kind in (Float, Int, Ordinal, Categorical)}
