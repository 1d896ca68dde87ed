"""Cheap runs and partial learning curves, as previews of a real run.

Previews that mislead would steer a study away from its best settings, which the model would then never see. So each
kind is first compared with the real results, and is not used while the two disagree.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from bayesopt.gp.arrays import Array, Rows
from bayesopt.surrogate.encoding import Encoding
from bayesopt.surrogate.results import Previews
from bayesopt.surrogate.shortfall import shortfalls

Curve = Sequence[tuple[float, float]]  # (step, value), in order

_FINISHED_SHARES = (0.12, 0.4)  # where a finished curve is read: about where others are stopped
_PARTIAL_SHARES = (0.5, 1.0)  # and a partial one, of its own length, which shows its level and its pace
# Only the latest runs are compared, which bounds the matrix of their distances.
_LATEST_REAL = 100
_LATEST_CHEAP = 2_000
_DISCORDANT = -0.2  # Kendall's tau between early and final losses, below which curves mislead
_BENEFIT_OF_DOUBT = 0.05  # of the previews' squared spread: the agreement that is assumed before any is seen


class Readings(NamedTuple):
    """The few points of a curve that the model takes in."""

    work: Array
    losses: Array
    length: float  # the work done in all

    @classmethod
    def of(cls, curve: Curve, sign: float, is_finished: bool) -> "Readings":
        steps, values = np.array(curve, dtype=float).T
        work = progress(steps)
        wanted = work[-1] * np.array(_FINISHED_SHARES if is_finished else _PARTIAL_SHARES)
        places = np.unique(np.abs(work[:, None] - wanted).argmin(axis=0))
        if is_finished:
            places = places[places < len(work) - 1]  # the last point is the result itself
        return cls(work[places], sign * values[places], float(work[-1]))


def progress(steps: Array) -> Array:
    """The work done by each step. A count from 0 has done one step's worth at its first."""
    if steps[0] > 0:
        return steps
    return np.asarray(steps + (steps[1] if len(steps) > 1 else 1))


def of_curves(
    units: Array, losses: Array, finished: Mapping[int, Readings], stopped: Mapping[int, Readings]
) -> Previews | None:
    """From the readings by row. None if the curves mislead, or if no finished one shows how long a real run is."""
    paired = [row for row, readings in finished.items() if len(readings.losses) and not np.isnan(losses[row])]
    if not paired or _curves_mislead(paired, losses, finished):
        return None
    usual_length = np.median([readings.length for readings in finished.values()])
    rows = []
    shares = []
    read_losses = []
    for row, readings in sorted({**finished, **stopped}.items()):
        full_length = readings.length if row in finished else usual_length
        rows += [row] * len(readings.work)
        shares += (readings.work / full_length).tolist()
        read_losses += readings.losses.tolist()
    return Previews(units[rows], shortfalls(np.array(shares)), np.array(read_losses))


def _curves_mislead(paired: list[int], losses: Array, finished: Mapping[int, Readings]) -> bool:
    """Whether the first readings of these rows rank them against their final losses.

    Hopeless settings are poor from start to end, so slow starters show only among the better two thirds.
    """
    count = max(2 * len(paired) // 3, 2)
    better = sorted(paired, key=lambda row: losses[row])[:count]
    early = np.array([finished[row].losses[0] for row in better])
    concordance = np.sign(early[:, None] - early) * np.sign(losses[better, None] - losses[better])
    return bool(concordance.sum() < _DISCORDANT * len(better) * (len(better) - 1))


def of_cheap_runs(encoding: Encoding, units: Array, losses: Array) -> Previews:
    all_shortfalls = encoding.shortfalls(units)
    cheap = np.flatnonzero((all_shortfalls > 0) & ~np.isnan(losses))
    return Previews(units[cheap], all_shortfalls[cheap], losses[cheap])


def cheap_runs_mislead(encoding: Encoding, units: Array, losses: Array) -> bool:
    """Judged on the first real run and on those that followed a cheap one, each beside its nearest cheap run."""
    previews = of_cheap_runs(encoding, units, losses)
    measured = np.flatnonzero(~np.isnan(losses))
    is_real = encoding.shortfalls(units[measured]) == 0
    follows_real = np.append(False, is_real[:-1])
    judged: Rows = measured[is_real & ~follows_real][-_LATEST_REAL:]
    if not len(previews) or len(judged) < 2:
        return False
    features = encoding.features(previews.units[-_LATEST_CHEAP:])
    nearest = cdist(encoding.features(units[judged]), features).argmin(axis=1)
    return not _agree(previews.losses[-_LATEST_CHEAP:][nearest], losses[judged], previews)


def _agree(previewed: Array, real: Array, previews: Previews) -> bool:
    """Whether the better preview tends to go with the better result."""
    low, high = np.quantile(previews.losses, [0.25, 0.75])
    scale = max(np.abs(previewed).max(), np.abs(real).max(), abs(high - low)) or 1  # squares could overflow
    covariance = (previewed - previewed.mean()) / scale @ ((real - real.mean()) / scale)
    return bool(covariance + _BENEFIT_OF_DOUBT * ((high - low) / scale) ** 2 >= 0)
