"""Hyperparameters by name, and the prior on theta that a user's `fixed`, `bounds` and `priors` amount to."""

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


class FitOptions(TypedDict, total=False):
    """Each names hyperparameters in full, as "periodic.period", or all of a kind, as "lengthscale"."""

    fixed: Collection[str]
    bounds: Mapping[str, tuple[float, float]]
    priors: Mapping[str, LogNormal]


@dataclass(frozen=True)
class Hyperparameter:
    """One attribute of a kernel, or the noise."""

    name: str
    value: Array
    place: slice  # in theta
    is_positive: bool


def named(prior: Prior) -> Iterator[Hyperparameter]:
    """Kernels of one kind are numbered from the left: "rbf", "rbf2"."""
    seen: Counter[str] = Counter()
    start = 0
    for kernel in prior.kernel.walk():
        kind = type(kernel).__name__.lower()
        seen[kind] += 1
        label = kind if seen[kind] == 1 else f"{kind}{seen[kind]}"
        for attribute in kernel.positive + kernel.signed:
            value = getattr(kernel, attribute)
            place = slice(start, start + value.size)
            yield Hyperparameter(f"{label}.{attribute}", value, place, attribute in kernel.positive)
            start = place.stop
    yield Hyperparameter("noise", np.array(prior.noise), slice(start, start + 1), True)


def hyperprior(
    prior: Prior,
    fixed: Collection[str] = (),
    bounds: Mapping[str, tuple[float, float]] | None = None,
    priors: Mapping[str, LogNormal] | None = None,
) -> ThetaPrior:
    """Flat and all but unbounded, except where the options say otherwise."""
    bounds = bounds or {}
    theta = prior.theta
    mean = theta.copy()
    precision = np.zeros(len(theta))
    for name, density in (priors or {}).items():
        for found in _matching(prior, name):
            if not (isinstance(density, LogNormal) and found.is_positive):
                raise InvalidArgument(f"the prior on {found.name} must be a gp.LogNormal on a positive hyperparameter")
            mean[found.place] = np.log(density.median)
            precision[found.place] = density.sigma**-2

    low, high = theta - _REACH, theta + _REACH
    for name, pair in bounds.items():
        for found in _matching(prior, name):
            low[found.place], high[found.place] = _theta_bounds(name, pair, found.is_positive)

    fixed_names = [fixed] if isinstance(fixed, str) else list(fixed)
    if prior.noise == 0 and "noise" not in bounds:
        fixed_names.append("noise")
    for name in fixed_names:
        for found in _matching(prior, name):
            low[found.place] = high[found.place] = theta[found.place]
    return ThetaPrior(mean, np.diag(precision), low, high)


def _theta_bounds(name: str, pair: tuple[float, float], is_positive: bool) -> Array:
    ends = as_positive(pair, f"bounds of {name}", per_column=True) if is_positive else as_finite(pair, name)
    if ends.shape != (2,) or ends[0] > ends[1]:
        raise InvalidArgument(f"bounds of {name} must be (low, high), got {shown(pair)}")
    return np.log(ends) if is_positive else ends


def _matching(prior: Prior, name: str) -> list[Hyperparameter]:
    found = [each for each in named(prior) if name in (each.name, each.name.rpartition(".")[2])]
    if not found:
        raise InvalidArgument(f"no hyperparameter is named {shown(name)}; there are {list(prior.hyperparameters)}")
    return found
