"""A few gradient steps up the acquisition function: by L-BFGS, or by SLSQP where rules apply."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.optimize import fmin_l_bfgs_b, minimize
from scipy.spatial.distance import cdist

from bayesopt.gp.arrays import Array, Mask, Rows
from bayesopt.optimizer.box import Box
from bayesopt.surrogate.region import Region

MAX_COORDINATES = 40  # that move in one ascent, since a finite-difference gradient costs one point for each
_DIFFERENCE = 1e-3  # the finite-difference step, in scaled coordinates
_NEIGHBOURS = 3  # a start's scale is half the distance to the farthest of so many nearest results
_NEIGHBOUR_DISTANCES = (1e-4, 0.3)  # that distance is clipped to these, for replicates and for a lone start
_ON_BOUND = 1e-12  # scaling there and back can miss a bound by this much

# The ascent stops early: the starts are already good, and the model is too rough for more precision to pay.
_MAX_EVALUATIONS = 6
_SLSQP_TOLERANCE = 1e-3
_LBFGS_TOLERANCE = 1e11  # in machine epsilons, so about 2e-5


class Ascent:
    """Moves the `free` columns of several starts at once, as one problem whose value is their sum.

    The solver's variables are those coordinates, flattened. Each start's are divided by the spacing of the `observed`
    points around it, since that is the scale on which the acquisition function varies.
    """

    def __init__(
        self, acquisition: Callable[[Array], Array], region: Region, starts: Array, free: Rows, observed: Array
    ) -> None:
        if region.rules or len(free) * len(starts) > MAX_COORDINATES:  # which rules apply depends on the start
            starts = starts[:1]
        self._acquisition = acquisition
        self._region = region
        self._starts = starts
        self._free = free
        nearest = np.sort(cdist(starts[:, free], observed[:, free]))[:, :_NEIGHBOURS]
        self._scales = nearest[:, -1:].clip(*_NEIGHBOUR_DISTANCES) / 2  # (starts, 1)
        nudges = np.zeros((1 + len(free), 1, starts.shape[1]))
        nudges[1 + np.arange(len(free)), 0, free] = _DIFFERENCE
        self._nudges = nudges * self._scales  # (1 + free, starts, d): no move, and then one for each free column

    def run(self, box: Box) -> Array:
        """Where the starts end up."""
        start = self._variables(self._starts)
        bounds = list(zip(self._variables(box.low).tolist(), self._variables(box.high).tolist(), strict=True))
        constraints = self._constraints()
        if constraints:
            options: Any = {"maxiter": _MAX_EVALUATIONS, "ftol": _SLSQP_TOLERANCE}
            found = minimize(
                self._negated, start, method="SLSQP", jac=True, bounds=bounds, constraints=constraints, options=options
            ).x
        else:
            found = fmin_l_bfgs_b(self._negated, start, bounds=bounds, maxfun=_MAX_EVALUATIONS, factr=_LBFGS_TOLERANCE)[
                0
            ]
        points = self._points(np.nan_to_num(found))
        return np.where(np.abs(points - points.round()) < _ON_BOUND, points.round(), points)

    def _variables(self, units: Array) -> Array:
        return np.asarray(units[..., self._free] / self._scales).ravel()

    def _points(self, variables: Array) -> Array:
        points = self._starts.copy()
        points[:, self._free] = variables.reshape(len(points), -1) * self._scales
        return points

    def _negated(self, variables: Array) -> tuple[float, Array]:
        """The value to minimize and its gradient, from one call of the acquisition function."""
        count, dimensions = self._starts.shape
        nudged = self._points(variables) + self._nudges
        values = self._acquisition(nudged.reshape(-1, dimensions)).reshape(-1, count)
        gradient = (values[0] - values[1:]) / _DIFFERENCE
        return -values[0].sum(), gradient.T.ravel()

    def _constraints(self) -> list[Any]:
        """The comparisons that the start has to keep, in SciPy's form."""
        if not self._region.rules:
            return []
        rulebook = self._region.rulebook
        is_binding = rulebook.choose(self._starts)[1][0]
        by_kind = {"eq": is_binding & rulebook.is_equality, "ineq": is_binding & ~rulebook.is_equality}
        return [self._constraint(kind, is_chosen) for kind, is_chosen in by_kind.items() if is_chosen.any()]

    def _constraint(self, kind: str, is_chosen: Mask) -> dict[str, Any]:
        rulebook = self._region.rulebook

        def slack(variables: Array) -> Any:
            return rulebook.slack(self._points(variables))[0, is_chosen] / self._scales[0]

        def jacobian(variables: Array) -> Any:
            return rulebook.slopes(self._points(variables), is_chosen)[0][:, self._free]

        return {"type": kind, "fun": slack, "jac": jacobian}
