"""(history, state) -> (suggestions, state). Pure: no I/O, clock or global random state.

docs/algorithm.md explains the design. Start reading at suggest.py, which fills a `Batch` in these steps:

    design          space-filling points, until there is enough to model
    refitting       the surrogates, continued from the last ask's `OptimizerState`
    trust_regions   where each search looks, and what it aims at
    incumbents      the best points so far, and the acquisition function that improves on them
    proposals       ranked points for one aim, mostly from `search`, which maximizes the acquisition function
    rounding        the fewest digits that keep a point's value

Array shapes:

    d   parameters
    s   samples of the hyperparameters; a surrogate is a mixture of s Gaussian processes
    n   results that a surrogate holds
    m   points asked about
    k   objectives

Words, of which surrogate/__init__.py has more:

    unit, units     a point (d,), or points (m, d), as coordinates from 0 to 1
    rows            indices into the history; row i is trial i + 1
    loss            a metric in its own units, negated if it is maximized, so that lower is better
    targets         losses after each sample's warp, standardized: (s, m). They are what the processes model.
                    `definition.targets` are instead the metrics aimed at, and `definition.target` the values to hit.
    moments         the posterior means and variances of targets: (s, m) each
    acquisition     the logarithm of how much a point is worth trying: (m, d) -> (m,)
    EI              expected improvement
    incumbent       an observed point that a new one has to beat; the leaders are the best few
    pending         points that are queued, running, or already in this batch
    progress        the loss gained since the first results; the scale on which a gain is large or small
    preview         a result at a low fidelity, or partway along a learning curve
    shortfall       how far a preview is from a real run: 0 for a real run, 1 for a fiftieth of its cost
"""

from bayesopt.optimizer.batch import Suggestion, Wanted
from bayesopt.optimizer.state import OptimizerState
from bayesopt.optimizer.suggest import suggest

__all__ = ["OptimizerState", "Suggestion", "Wanted", "suggest"]
