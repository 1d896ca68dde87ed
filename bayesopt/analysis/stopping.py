"""Whether a running trial's progress says that it will not end among the best."""

from collections.abc import Sequence

import numpy as np

from bayesopt.gp.arrays import Array

Curve = Sequence[tuple[float, float]]  # (step, loss), in order
LEADERS = 2
_WARM_UP = 0.1  # of a full run


def is_hopeless(curve: Curve, leaders: Sequence[Curve]) -> bool:
    """`leaders` are the curves of the best finished trials. A trial survives on any one of three counts.

    It is still warming up; or it is no worse than some leader was at this step; or, if it kept up its present
    pace to the end, it would catch the best. The last is what spares a slow starter.
    """
    if len(leaders) < LEADERS or len(curve) < 3:
        return False
    steps, losses = _best_so_far(curve)
    finished = [_best_so_far(leader) for leader in leaders]
    now, start, end = steps[-1], min(each[0] for each, _ in finished), np.median([each[-1] for each, _ in finished])
    if not start + _WARM_UP * (end - start) <= now < end:
        return False
    if any(losses[-1] <= np.interp(now, *leader) for leader in finished):
        return False
    since = min(steps[-3], now - (now - steps[0]) / 4)
    pace = (np.interp(since, steps, losses) - losses[-1]) / (now - since)
    reach = losses[-1] - pace * (end - now)
    return bool(reach > min(each[-1] for _, each in finished))


def _best_so_far(curve: Curve) -> tuple[Array, Array]:
    steps, losses = np.array(curve).T
    return steps, np.minimum.accumulate(losses)
