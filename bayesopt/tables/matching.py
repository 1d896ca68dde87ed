"""Recognizing, by its values, a row with no trial number that an earlier import has added."""

import operator
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from bayesopt.study import Event, Trial

Fingerprint = frozenset[str]


class _Added(NamedTuple):
    trial: Trial
    results: set[Fingerprint]


class AddedTrials:
    """Each can stand for one row. A corrected one also matches as it first was, so an old sheet adds no typo again."""

    def __init__(self, trials: list[Trial], corrections: Iterable[Event]) -> None:
        originals: dict[int | None, dict[str, Any]] = {}
        for event in corrections:
            originals[event.trial] = event.old | originals.get(event.trial, {})
        self._by_params: dict[Fingerprint, dict[int, _Added]] = defaultdict(dict)  # and then by number
        self._taken: set[int] = set()
        for trial in trials:
            original = originals.get(trial.number, {})
            results = {_fingerprint(trial.metrics), _fingerprint(original.get("metrics", trial.metrics))}
            for params in (trial.params, original.get("params", trial.params)):
                self._by_params[_fingerprint(params)][trial.number] = _Added(trial, results)

    def take_same(self, new: Trial) -> Trial | None:
        """One with the same settings and measurements."""
        return self._take(new, operator.eq)

    def take_partial(self, new: Trial) -> Trial | None:
        """One with the same settings, and only some of the measurements."""
        return self._take(new, lambda old, metrics: bool(old) and old < metrics)

    def has_spare(self, new: Trial) -> bool:
        """Whether one with the same settings is left."""
        return any(number not in self._taken for number in self._at(new))

    def _at(self, new: Trial) -> dict[int, _Added]:
        return self._by_params.get(_fingerprint(new.params), {})

    def _take(self, new: Trial, fits: Callable[[Fingerprint, Fingerprint], bool]) -> Trial | None:
        spare = self._at(new)
        metrics = _fingerprint(new.metrics)
        for number, (trial, results) in spare.items():
            if number not in self._taken and any(fits(result, metrics) for result in results):
                self._taken.add(number)
                del spare[number]  # or many replicates would take quadratic time
                return trial
        return None


def _fingerprint(values: Mapping[str, object]) -> Fingerprint:
    """Floats count to eight digits, which survive a spreadsheet."""
    return frozenset(
        f"{name}={value:.8g}" if isinstance(value, float) else f"{name}={value!r}" for name, value in values.items()
    )
