"""What every kind of parameter can do.

Other code asks a parameter what it can do, and never which kind it is. So a new kind needs only a class, an entry in
`KINDS`, and a message in the contract.

A parameter does not know its name. The Space that holds it calls `checked`, so that an error can name it.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, Self

from bayesopt.space.values import Value


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Parameter(ABC):
    """`when` makes it active only while other parameters have certain values. The search starts at `guess`.

    With `fidelity`, its highest value is the real thing, and lower ones are cheap stand-ins for it.
    """

    when: Mapping[str, Any] = field(default_factory=dict, hash=False)
    guess: Value = None
    fidelity: bool = False

    is_real: ClassVar[bool] = False  # it measures an amount, so it has a derivative and may be rounded
    is_whole: ClassVar[bool] = False
    is_ordered: ClassVar[bool] = True

    def __repr__(self) -> str:
        """As it would be declared, without the defaults."""
        arguments = []
        keywords = []
        for declared in fields(self):
            value = getattr(self, declared.name)
            if not declared.kw_only:
                arguments.append(repr(list(value) if isinstance(value, tuple) else value))
                continue
            is_table = hasattr(value, "columns")  # a data frame cannot be compared with a default
            if declared.repr and (is_table or value not in (declared.default, {})):
                keywords.append(f"{declared.name}={value!r}")
        return f"{type(self).__name__}({', '.join(arguments + keywords)})"

    @abstractmethod
    def checked(self) -> Self:
        """A copy that holds plain Python values. Raises InvalidArgument if the declaration is wrong."""

    @property
    @abstractmethod
    def size(self) -> int | None:
        """How many values there are, or None for a continuum."""

    @property
    @abstractmethod
    def levels_by_cost(self) -> Sequence[Value]:
        """As a fidelity: its values, or their two ends, with the real thing last. Empty if it has no such end."""

    @property
    def is_periodic(self) -> bool:
        return False

    @property
    def described_by(self) -> Any:
        """Its descriptors, if it has any."""
        return None

    @abstractmethod
    def accept(self, value: object) -> Value:
        """The value as it is stored. It may lie outside the bounds or off the grid."""

    @abstractmethod
    def contains(self, value: Value) -> bool:
        """Whether it lies within the bounds, or among the present choices."""

    def allows(self, value: Value) -> bool:
        """Whether it could be suggested: it also lies on the grid."""
        return self.contains(value)

    def succeeding(self, old: "Parameter") -> Self:
        """This parameter as the replacement of `old`, able to make sense of the values that `old` gave."""
        return self
