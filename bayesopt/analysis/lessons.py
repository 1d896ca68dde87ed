"""What a new study takes over from an older one, whose space may differ."""

from collections.abc import Iterable
from contextlib import suppress

import numpy as np

from bayesopt.errors import InvalidArgument, shown
from bayesopt.gp.local import near_and_far
from bayesopt.space import Parameter, Params, Range, Value
from bayesopt.study import Definition, Trial
from bayesopt.surrogate.axes import RangeAxis

_RESULTS = (48, 96)  # the least and the most from one older study
_ALL_RESULTS = 512  # from all of them, if that leaves each its least


def lesson(definition: Definition, older: Definition, trials: Iterable[Trial]) -> list[tuple[Params, dict[str, float]]]:
    """The best of its results and a spread of the others, in the new study's terms. They lack its new parameters."""
    shared = [name for name in definition.space if name in older.space]
    if not shared:
        raise InvalidArgument(f"it has none of this study's parameters, only {shown(list(older.space))}")
    target, sources = definition.targets[0], _sources(definition, older)
    pairs = []
    for trial in trials:
        metrics = {name: sign * trial.metrics[old] for name, (old, sign) in sources.items() if old in trial.metrics}
        if target in metrics and not trial.excluded and older.is_real(trial.params):
            with suppress(InvalidArgument):  # such as a choice that the new study lacks
                active = (name for name in shared if name in trial.params)
                params = {
                    name: _carried(trial.params[name], older.space[name], definition.space[name]) for name in active
                }
                pairs.append((params, metrics))
    if len(pairs) < 2:
        raise InvalidArgument("it has fewer than 2 results that fit this space")
    count = int(np.clip(_ALL_RESULTS // len(definition.learn_from), *_RESULTS))
    losses = definition.sign(target) * np.array([metrics[target] for _, metrics in pairs])
    return [pairs[row] for row in np.sort(near_and_far(losses, count // 4, count - count // 4))]


def _sources(definition: Definition, older: Definition) -> dict[str, tuple[str, float]]:
    """For each metric that it can teach: its own name for it, and the sign that makes good there good here."""
    target = definition.targets[0]
    sources = {metric: (metric, 1.0) for metric in definition.required_metrics if metric in older.metrics}
    if target not in sources and len(older.targets) == len(definition.targets) == 1:
        sources[target] = older.targets[0], definition.sign(target) * older.sign(older.targets[0])
    if target not in sources:
        raise InvalidArgument(f"it has no metric {shown(target)}")
    return sources


def _carried(value: Value, old: Parameter, new: Parameter) -> Value:
    """Ranges that do not even overlap are taken to be in other units, so a value keeps its place in its range."""
    if isinstance(old, Range) and isinstance(new, Range):
        if old.high < new.low or new.high < old.low:
            return RangeAxis(new).decode(float(RangeAxis(old).encode([value])[0]))
        if isinstance(new.low, int) and isinstance(value, float):
            value = round(value)
    return new.accept(value)
