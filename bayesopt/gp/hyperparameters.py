"""Hyperparameters by name, and what a user says about them."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import TypedDict

import numpy as np

from bayesopt.errors import InvalidArgument, shown
from bayesopt.gp.arrays import Array, as_finite, as_positive
from bayesopt.gp.fitting import ThetaPrior
from bayesopt.gp.process import Prior

_REACH = 40.0  # how far theta may move from its start: a factor of 1e17, short of any overflow


@dataclass(frozen=True)
class LogNormal:
    """A prior under which a hyperparameter's logarithm is normal, around log(median) with this deviation."""

    median: float
    sigma: float = 1.0

    def __post_init__(self) -> None:
        as_positive(self.median, "median")
        as_positive(self.sigma, "sigma")


class Wishes(TypedDict, total=False):
    """Each names hyperparameters in full, as "periodic.period", or all of a kind, as "lengthscale"."""

    fixed: Collection[str]
    bounds: Mapping[str, tuple[float, float]]
    priors: Mapping[str, LogNormal]


@dataclass(frozen=True)
class Named:
    name: str
    value: Array
    place: slice  # in theta
    is_positive: bool


def named(prior: Prior) -> Iterator[Named]:
    """Kernels of one kind are numbered from the left: "rbf", "rbf2"."""
    seen: Counter[str] = Counter()
    start = 0
    for kernel in prior.kernel.walk():
        kind = type(kernel).__name__.lower()
        seen[kind] += 1
        for attribute in kernel.positive + kernel.signed:
            value, number = getattr(kernel, attribute), seen[kind] if seen[kind] > 1 else ""
            place = slice(start, start := start + value.size)
            yield Named(f"{kind}{number}.{attribute}", value, place, attribute in kernel.positive)
    yield Named("noise", np.array(prior.noise), slice(start, start + 1), True)


def hyperprior(
    prior: Prior,
    fixed: Collection[str] = (),
    bounds: Mapping[str, tuple[float, float]] | None = None,
    priors: Mapping[str, LogNormal] | None = None,
) -> ThetaPrior:
    theta = prior.theta
    mean, precision, low, high = theta.copy(), np.zeros(len(theta)), theta - _REACH, theta + _REACH
    for name, density in (priors or {}).items():
        for found in _matching(prior, name):
            if not (isinstance(density, LogNormal) and found.is_positive):
                raise InvalidArgument(f"the prior on {found.name} must be a gp.LogNormal on a positive hyperparameter")
            mean[found.place], precision[found.place] = np.log(density.median), density.sigma**-2
    for name, pair in (bounds or {}).items():
        for found in _matching(prior, name):
            ends = as_positive(pair, f"bounds of {name}", True) if found.is_positive else as_finite(pair, name)
            if ends.shape != (2,) or ends[0] > ends[1]:
                raise InvalidArgument(f"bounds of {name} must be (low, high), got {shown(pair)}")
            low[found.place], high[found.place] = np.log(ends) if found.is_positive else ends
    stays_exact = ["noise"] if prior.noise == 0 and "noise" not in (bounds or {}) else []
    for name in [*([fixed] if isinstance(fixed, str) else fixed), *stays_exact]:
        for found in _matching(prior, name):
            low[found.place] = high[found.place] = theta[found.place]
    return ThetaPrior(mean, np.diag(precision), low, high)


def _matching(prior: Prior, name: str) -> list[Named]:
    found = [each for each in named(prior) if name in (each.name, each.name.rpartition(".")[2])]
    if not found:
        raise InvalidArgument(f"no hyperparameter is named {shown(name)}; there are {list(prior.hyperparameters)}")
    return found
