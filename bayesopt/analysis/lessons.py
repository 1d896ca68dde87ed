"""What a new study takes over from an older one, whose space may differ."""

from collections.abc import Iterable

import numpy as np

from bayesopt.errors import InvalidArgument, shown
from bayesopt.gp.local import near_and_far
from bayesopt.space import Parameter, Params, Range, Value
from bayesopt.study import Definition, Trial
from bayesopt.surrogate.axes import RangeAxis

_RESULTS = (48, 96)  # the least and the most from one older study
_ALL_RESULTS = 512  # shared among the older studies, which bounds the time of fitting them


def lesson(definition: Definition, older: Definition, trials: Iterable[Trial]) -> list[tuple[Params, dict[str, float]]]:
    """The best of its results and a spread of the others, in the new study's terms. Its new parameters are absent."""
    shared = [name for name in definition.space if name in older.space]
    if not shared:
        raise InvalidArgument(f"it has none of this study's parameters, only {shown(list(older.space))}")
    target = definition.targets[0]
    sources = _sources(definition, older)
    pairs = []
    for trial in trials:
        metrics = {name: sign * trial.metrics[old] for name, (old, sign) in sources.items() if old in trial.metrics}
        if target not in metrics or trial.excluded or not older.is_real(trial.params):
            continue
        active = [name for name in shared if name in trial.params]
        try:
            params = {
                name: _converted(trial.params[name], older.space[name], definition.space[name]) for name in active
            }
        except InvalidArgument:  # such as a choice that the new study lacks
            continue
        pairs.append((params, metrics))
    if len(pairs) < 2:
        raise InvalidArgument("it has fewer than 2 results that fit this space")
    count = int(np.clip(_ALL_RESULTS // len(definition.learn_from), *_RESULTS))
    losses = definition.sign(target) * np.array([metrics[target] for _, metrics in pairs])
    best_count = count // 4  # the rest show the function's shape, which carries over better than its optimum
    kept = np.sort(near_and_far(losses, best_count, count - best_count))
    return [pairs[row] for row in kept]


def _sources(definition: Definition, older: Definition) -> dict[str, tuple[str, float]]:
    """By the new study's metric: the older study's name for it, and a sign, -1 if their directions differ."""
    target = definition.targets[0]
    sources = {metric: (metric, 1.0) for metric in definition.required_metrics if metric in older.metrics}
    if target not in sources and len(older.targets) == len(definition.targets) == 1:
        sources[target] = older.targets[0], definition.sign(target) * older.sign(older.targets[0])
    if target not in sources:
        raise InvalidArgument(f"it has no metric {shown(target)}")
    return sources


def _converted(value: Value, old: Parameter, new: Parameter) -> Value:
    """Ranges that do not even overlap are taken to be in other units, so a value keeps its place in its range."""
    if isinstance(old, Range) and isinstance(new, Range):
        if old.high < new.low or new.high < old.low:
            return RangeAxis(new).decode(float(RangeAxis(old).encode([value])[0]))
        if isinstance(new.low, int) and isinstance(value, float):
            value = round(value)
    return new.accept(value)
