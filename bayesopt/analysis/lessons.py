"""What a new study takes over from an older one."""

from collections.abc import Iterable
from contextlib import suppress

import numpy as np

from bayesopt.errors import InvalidArgument, shown
from bayesopt.gp.local import near_and_far
from bayesopt.space import Params
from bayesopt.study import Definition, Trial

_RESULTS = 96  # over all the older studies


def lesson(definition: Definition, older: Definition, trials: Iterable[Trial]) -> list[tuple[Params, dict[str, float]]]:
    """The best of its results and a spread of the others, in the new study's terms."""
    if missing := [name for name in definition.space if name not in older.space]:
        raise InvalidArgument(f"it has no parameter {shown(missing[0])}")
    target = definition.targets[0]
    sources = {metric: (metric, 1.0) for metric in definition.required_metrics if metric in older.metrics}
    if target not in sources and len(older.targets) == len(definition.targets) == 1:  # good there stands for good here
        sources[target] = older.targets[0], definition.sign(target) * older.sign(older.targets[0])
    if target not in sources:
        raise InvalidArgument(f"it has no metric {shown(target)}")
    pairs = []
    for trial in trials:
        metrics = {name: sign * trial.metrics[old] for name, (old, sign) in sources.items() if old in trial.metrics}
        if target in metrics and not trial.excluded:
            with suppress(InvalidArgument):  # such as a choice that the new study lacks
                pairs.append((definition.space.accept({}, defaults=trial.params), metrics))
    if len(pairs) < 2:
        raise InvalidArgument("it has fewer than 2 results that fit this space")
    share = _RESULTS // len(definition.learn_from)
    losses = definition.sign(target) * np.array([metrics[target] for _, metrics in pairs])
    return [pairs[row] for row in np.sort(near_and_far(losses, share // 4, share - share // 4))]
