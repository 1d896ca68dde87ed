"""Cheap runs and partial learning curves, as previews of the real thing.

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
_JUDGED, _NEIGHBOURS = 100, 2_000  # the latest real runs and cheap ones that are compared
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
        places = places[places < len(work) - 1] if is_finished else places
        return cls(work[places], sign * values[places], float(work[-1]))


def progress(steps: Array) -> Array:
    """The work done by each step. A count from 0 has done one step's worth at its first."""
    if steps[0] > 0:
        return steps
    return np.asarray(steps + (steps[1] if len(steps) > 1 else 1))


def of_curves(
    units: Array, losses: Array, finished: Mapping[int, Readings], stopped: Mapping[int, Readings]
) -> Previews | None:
    """By row. It takes a finished curve to show how long a real run is."""
    paired = [row for row, readings in finished.items() if len(readings.losses) and not np.isnan(losses[row])]
    if not paired:
        return None
    usual_length = np.median([readings.length for readings in finished.values()])
    rows, shares, read = [], [], []
    for row, readings in sorted({**finished, **stopped}.items()):
        rows += [row] * len(readings.work)
        shares += (readings.work / (readings.length if row in finished else usual_length)).tolist()
        read += readings.losses.tolist()
    previews = Previews(units[rows], shortfalls(np.array(shares)), np.array(read))
    # Hopeless settings are poor from start to end, so slow starters show only among the better ones.
    better = sorted(paired, key=lambda row: losses[row])[: max(2 * len(paired) // 3, 2)]
    early = np.array([finished[row].losses[0] for row in better])
    concordance = np.sign(early[:, None] - early) * np.sign(losses[better, None] - losses[better])
    return previews if concordance.sum() >= _DISCORDANT * len(better) * (len(better) - 1) else None


def of_cheap_runs(encoding: Encoding, units: Array, losses: Array) -> Previews:
    all_shortfalls = encoding.shortfalls(units)
    cheap = np.flatnonzero((all_shortfalls > 0) & ~np.isnan(losses))
    return Previews(units[cheap], all_shortfalls[cheap], losses[cheap])


def cheap_runs_mislead(encoding: Encoding, units: Array, losses: Array) -> bool:
    """Judged on the first real run and on those that followed a cheap one, each beside its nearest cheap run."""
    previews, measured = of_cheap_runs(encoding, units, losses), np.flatnonzero(~np.isnan(losses))
    is_real = encoding.shortfalls(units[measured]) == 0
    judged: Rows = measured[is_real & ~np.append(False, is_real[:-1])][-_JUDGED:]
    if not len(previews) or len(judged) < 2:
        return False
    features = encoding.features(previews.units[-_NEIGHBOURS:])
    nearest = cdist(encoding.features(units[judged]), features).argmin(axis=1)
    return not _agree(previews.losses[-_NEIGHBOURS:][nearest], losses[judged], previews)


def _agree(previewed: Array, real: Array, previews: Previews) -> bool:
    """Whether the better preview tends to go with the better result."""
    low, high = np.quantile(previews.losses, [0.25, 0.75])
    scale = max(np.abs(previewed).max(), np.abs(real).max(), abs(high - low)) or 1  # squares could overflow
    covariance = (previewed - previewed.mean()) / scale @ ((real - real.mean()) / scale)
    return bool(covariance + _BENEFIT_OF_DOUBT * ((high - low) / scale) ** 2 >= 0)
