"""Answers about a study. Pure: no I/O, clock or global random state.

docs/algorithm.md explains the design. Most answers ask a metric's `Forecast`: its surrogate, fitted afresh. They draw
their random numbers from a fixed seed, so that the same results always give the same answer.

Array shapes:

    d   parameters
    s   samples of the hyperparameters; a surrogate is a mixture of s Gaussian processes
    n   results that a surrogate holds
    m   points asked about

Words, of which optimizer/__init__.py and surrogate/__init__.py have more:

    unit, units     a point (d,), or points (m, d), as coordinates from 0 to 1
    rows            indices into the history; row i is the trial whose number is i + 1
    loss            a metric times its `sign`, so that lower is better
    targets         losses after each sample's warp, standardized: (s, m)
    moments         the posterior means and variances of targets: (s, m) each
    true value      what a metric would be without noise; a measurement is that plus noise
    z, score        a probability, written as so many standard deviations of a normal variable
    leave-one-out   the prediction for a result from all the others
    progress        the loss gained since the first results; the scale on which a gain is large or small
"""
