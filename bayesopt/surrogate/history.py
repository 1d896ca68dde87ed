"""A study's trials as arrays. Each trial is encoded when it changes, and never again."""

from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from bayesopt.errors import InvalidArgument
from bayesopt.gp.arrays import Array, Mask, Rows
from bayesopt.space import Params
from bayesopt.space.candidates import Candidates
from bayesopt.study import Definition, State, Trial
from bayesopt.surrogate import previews
from bayesopt.surrogate.axes import RangeAxis
from bayesopt.surrogate.catalogue import Catalogue
from bayesopt.surrogate.encoding import Encoding
from bayesopt.surrogate.narrowing import narrowed
from bayesopt.surrogate.previews import Readings
from bayesopt.surrogate.region import Region
from bayesopt.surrogate.results import Previews, Results

Derived = TypeVar("Derived")
Lesson = Sequence[tuple[Params, dict[str, float]]]  # an older study's (params, metrics) pairs

RECENT_CURVES = 2_000  # the latest trials, whose curves are read
_NO_STATE = 0  # the code of a row that is excluded, or not read yet
_CODES = {state: code for code, state in enumerate(State, 1)}
_OCCUPYING = {State.QUEUED, State.RUNNING, State.COMPLETED, State.FAILED, State.STOPPED}  # their points count as taken
_NOTICEABLE = 1e-6  # of the results' range; replicates that differ by less show rounding, not noise
_ON_GRID = 1e-5  # of the axis: above any rounding error


class History:
    """Row i is trial i + 1. Excluded trials show no state and no result, but their points still count as tried."""

    def __init__(
        self, definition: Definition, lessons: Sequence[Lesson] = (), candidates: Candidates | None = None
    ) -> None:
        self.definition = definition
        self.encoding = Encoding(definition.space if candidates else narrowed(definition.space, definition.rules))
        self.catalogue = Catalogue(self.encoding, definition.rules, candidates) if candidates else None
        self.skipped: set[int] = set()  # rows
        self.queued: dict[int, Trial] = {}  # by number
        self.taken: dict[bytes, list[int]] = {}  # the points that are tried or being tried, with their rows
        self._keys: dict[int, bytes] = {}  # the inverse of `taken`
        self._replicated: set[bytes] = set()  # the points with several rows
        self._size = 0
        self._units = np.zeros((0, self.encoding.dimensions))
        self._metrics = np.zeros((0, len(definition.metrics)))
        self._states = np.zeros(0, dtype=np.int8)
        self._feasible = np.zeros(0, dtype=bool)
        self._stderr: dict[str, dict[int, float]] = {metric: {} for metric in definition.metrics}
        self._gradients: dict[int, Array] = {}
        self._readings: dict[int, Readings] = {}  # of the curves, by row
        self.residuals: dict[int, Array] = {}
        self.older = {metric: self._older_results(lessons, metric) for metric in definition.metrics}
        self._derived: dict[object, Any] = {}

    def __len__(self) -> int:
        return self._size

    @property
    def units(self) -> Array:
        return self._units[: self._size]

    @property
    def feasible(self) -> Mask:
        return self._feasible[: self._size]

    @property
    def is_noisy(self) -> bool:
        """Whether the same point has given different results."""
        return bool(self._replicated) and self.derived(History._replicates_differ)

    def derived(self, compute: Callable[..., Derived], *arguments: Hashable) -> Derived:
        """compute(history, *arguments), kept until the history changes. It must depend on nothing else."""
        key = compute, *arguments
        if key not in self._derived:
            self._derived[key] = compute(self, *arguments)
        kept: Derived = self._derived[key]
        return kept

    def forget_derived(self) -> None:
        self._derived = {}

    def values(self, metric: str) -> Array:
        """In the user's units."""
        return self._metrics[: self._size, self.definition.metrics.index(metric)]

    def losses(self, metric: str) -> Array:
        """Lower for the better. For an objective with a target, the distance from it."""
        if metric in self.definition.target:
            return np.asarray(np.abs(self.values(metric) - self.definition.target[metric]))
        return self.definition.sign(metric) * self.values(metric)

    def margins(self) -> Array:
        """How far inside its nearest limit each result is. 1 is a window's middle, or a deviation of the results."""
        margins = np.full(self._size, np.inf)
        for metric, (low, high) in self.definition.outcome_limits.items():
            values = self.values(metric)
            unit = (high - low) / 2 if np.isfinite(high - low) else _std_or_one(values)
            margins = np.minimum(margins, np.minimum(values - low, high - values) / unit)
        return margins

    def results(self, metric: str) -> Results:
        """Of the metric itself, whatever its target. Only a search asks for the residuals, so they are left out."""
        sign = self.definition.sign(metric)
        is_first = metric == self.definition.targets[0]  # curves and gradients are of the first objective
        losses = sign * self.values(metric)
        low, high = sorted(sign * end for end in self.definition.bounds.get(metric, (-np.inf, np.inf)))
        previewed = self.curve_previews if is_first else None
        if self.encoding.fidelity:
            is_trusted = not self.cheap_runs_mislead or metric == self.definition.cost_metric
            previewed = previews.of_cheap_runs(self.encoding, self.units, losses) if is_trusted else None
            losses[self.encoding.shortfalls(self.units) > 0] = np.nan
        gradients = self._gradients if is_first else {}
        return Results(
            self.units,
            losses,
            self._stderr[metric],
            gradients,
            older=self.older[metric],
            previews=previewed,
            bounds=(low, high),
        )

    @property
    def curve_previews(self) -> Previews | None:
        return self.derived(History._curve_previews) if self._readings else None

    @property
    def cheap_runs_mislead(self) -> bool:
        return self.derived(History._cheap_runs_mislead)

    @cached_property
    def whole_region(self) -> Region:
        """Where any run may be, at any fidelity."""
        return Region(self.encoding, self.definition.rules, catalogue=self.catalogue)

    @cached_property
    def region(self) -> Region:
        """Where a real run may be."""
        if not self.definition.space.fidelity:
            return self.whole_region
        name, highest = self.definition.space.fidelity
        return self.whole_region.pinning({name: highest})

    def readings(self, state: State) -> dict[int, Readings]:
        """Of the recent curves of trials in this state, by row."""
        recent = sorted(row for row in self._readings if row >= self._size - RECENT_CURVES)
        return {row: self._readings[row] for row in recent if self._states[row] == _CODES[state]}

    def rows(self, *states: State) -> Rows:
        codes = self._states[: self._size]
        return np.flatnonzero(np.logical_or.reduce([codes == _CODES[state] for state in states]))

    def update(self, trials: Sequence[Trial]) -> None:
        """Takes in trials that are new or have changed."""
        if not trials:
            return
        self.forget_derived()
        rows = [trial.number - 1 for trial in trials]
        self._grow(max(rows) + 1)
        units = self.encoding.encode([trial.params for trial in trials])
        self._units[rows] = units
        self._metrics[rows] = [self._metric_row(trial) for trial in trials]
        self._states[rows] = [_NO_STATE if trial.excluded else _CODES[trial.state] for trial in trials]
        self._feasible[rows] = [trial.feasible for trial in trials]
        snapped = self.encoding.snap(units)
        on_grid = np.abs(snapped - units).max(axis=1) < _ON_GRID
        for row, trial, key, is_on_grid in zip(rows, trials, self.encoding.keys(snapped), on_grid, strict=True):
            self._occupy(row, key if is_on_grid and self._takes_its_point(trial) else None)
            self._keep_extras(row, trial)

    def _metric_row(self, trial: Trial) -> list[float]:
        metrics = {} if trial.excluded else trial.metrics
        return [metrics.get(metric, np.nan) for metric in self.definition.metrics]

    def _takes_its_point(self, trial: Trial) -> bool:
        if trial.state not in _OCCUPYING and not trial.skipped:
            return False
        return not trial.outside or self.definition.space.contains(trial.params)

    def _curve_previews(self) -> Previews | None:
        losses = self.losses(self.definition.targets[0])
        return previews.of_curves(self.units, losses, self.readings(State.COMPLETED), self.readings(State.STOPPED))

    def _cheap_runs_mislead(self) -> bool:
        return previews.cheap_runs_mislead(self.encoding, self.units, self.losses(self.definition.targets[0]))

    def _replicates_differ(self) -> bool:
        losses = self.losses(self.definition.targets[0])
        known = losses[~np.isnan(losses)]
        noticeable = _NOTICEABLE * np.ptp(known) if len(known) else 0
        for key in self._replicated:
            replicates = losses[list(self.taken[key])]
            if np.fmax.reduce(replicates) - np.fmin.reduce(replicates) > noticeable:
                return True
        return False

    def _occupy(self, row: int, key: bytes | None) -> None:
        """Moves a row to this point in `taken`, or to none."""
        old = self._keys.pop(row, None)
        if old is not None:
            self.taken[old].remove(row)
            if len(self.taken[old]) < 2:
                self._replicated.discard(old)
            if not self.taken[old]:
                del self.taken[old]
        if key is not None:
            self._keys[row] = key
            self.taken.setdefault(key, []).append(row)
            if len(self.taken[key]) > 1:
                self._replicated.add(key)

    def _keep_extras(self, row: int, trial: Trial) -> None:
        """Renews what only some trials have, and so is kept in dicts and not in arrays."""
        self.skipped.discard(row)
        if trial.skipped:
            self.skipped.add(row)
        self.queued.pop(trial.number, None)
        if trial.state is State.QUEUED:
            self.queued[trial.number] = trial
        for metric, by_row in self._stderr.items():
            by_row.pop(row, None)
            if metric in trial.stderr:
                by_row[row] = trial.stderr[metric]
        self._gradients.pop(row, None)
        if trial.gradient:
            self._gradients[row] = self._loss_gradient(trial)
        self.residuals.pop(row, None)
        if trial.residuals:
            self.residuals[row] = np.array(trial.residuals)
        self._readings.pop(row, None)
        if trial.curve and trial.state in (State.COMPLETED, State.STOPPED) and self.definition.learns_from_curves:
            sign = self.definition.sign(self.definition.targets[0])
            self._readings[row] = Readings.of(trial.curve, sign, is_finished=trial.state is State.COMPLETED)

    def _loss_gradient(self, trial: Trial) -> Array:
        """Along the unit axes; NaN where unknown."""
        gradient = np.full(self.encoding.dimensions, np.nan)
        for name in trial.gradient.keys() & trial.params.keys():
            axis = self.encoding.axes.get(name)
            if isinstance(axis, RangeAxis):
                gradient[self.encoding.columns[name]] = trial.gradient[name] * axis.rate(trial.params[name])
        return np.asarray(self.definition.sign(self.definition.targets[0]) * gradient)

    def _older_results(self, lessons: Sequence[Lesson], metric: str) -> tuple[Results, ...]:
        """Of each older study that has at least two results of this metric which the present space accepts."""
        space = self.definition.space
        older = []
        for lesson in lessons:
            points = []
            values = []
            for params, metrics in lesson:
                if metric not in metrics:
                    continue
                with suppress(InvalidArgument, KeyError):  # the space may have changed since
                    points.append({name: space[name].accept(value) for name, value in params.items()})
                    values.append(metrics[metric])
            if len(values) > 1:
                older.append(Results(self.encoding.encode(points), self.definition.sign(metric) * np.array(values)))
        return tuple(older)

    def _grow(self, size: int) -> None:
        self._size = max(self._size, size)
        if size > len(self._states):
            extra = size + size // 2 + 16 - len(self._states)  # room to spare, so that copying is rare
            self._units = np.pad(self._units, ((0, extra), (0, 0)))
            self._metrics = np.pad(self._metrics, ((0, extra), (0, 0)), constant_values=np.nan)
            self._states = np.pad(self._states, (0, extra))
            self._feasible = np.pad(self._feasible, (0, extra))


def _std_or_one(values: Array) -> float:
    """Of those that are not NaN; 1 if they do not vary."""
    known = values[~np.isnan(values)]
    if not len(known):
        return 1.0
    return float(known.std()) or 1.0
