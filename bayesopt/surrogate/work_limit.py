"""A bound on the work of one search among rules. It is counted, not timed, so that suggestions stay repeatable."""

# The unit of work is one term of a rule, evaluated at one point.
_ALLOWANCE = 200_000_000  # about a second
_OVERHEAD = 2_000  # a term costs as much in Python as so many points do in NumPy
_PRODUCTS = 50  # so many multiplications in linear algebra cost one unit


class WorkLimit:
    def __init__(self) -> None:
        self._left = _ALLOWANCE

    def spend(self, terms: int, points: int) -> None:
        self._left -= terms * (points + _OVERHEAD)

    def spend_on_solving(self, systems: int, equations: int, unknowns: int) -> None:
        self._left -= systems * equations * unknowns * min(equations, unknowns) // _PRODUCTS

    @property
    def is_spent(self) -> bool:
        return self._left < 0
