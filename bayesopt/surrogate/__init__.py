"""A study's trials as arrays, and the Gaussian processes fitted to them. docs/algorithm.md explains the design.

Words used throughout:

loss        a metric, negated if it is maximized, so that lower is always better
unit        a point as coordinates from 0 to 1, one for each parameter: (d,). `units` are several: (m, d).
snapped     units that are points of the space: on their grids, and with inactive parameters at rest
line        a numeric or ordered parameter that is neither periodic nor the fidelity
circle      a periodic parameter
category    a parameter whose choices have no order
row         a trial's or a result's index in an array
target      a loss after a sample's warp, scaled to a mean of 0 and a variance of 1
sample      one draw of all the hyperparameters from their posterior. A surrogate holds s of them.
scores      the samples as the chains see them, each number standard normal under the prior: (s, size)
real run    one at the highest fidelity, carried to its end
preview     a value from a cheaper run: at a low fidelity, or partway along a learning curve
shortfall   how far below a real run's cost a preview is, on a log scale; 0 for a real run
older       of the studies that this one learns from
fantasy     a made-up result at a point that has none, on which a surrogate is conditioned

Symbols and shapes:

s, d           the numbers of samples and of parameters
n, m           the numbers of real results, and of points asked about
observations   the number of derivatives, previews and real results together, in that order
K, L           each sample's covariance of the observations, and its Cholesky factor: (s, observations, observations)
whitened       multiplied by L⁻¹

Samples run along the first axis. A number that each sample has one of is (s, 1), so that it broadcasts.

The modules, each group building on those before it:

the space      axes, descriptors, shortfall, encoding
its rules      work_limit, rulebook, projection, intervals, listing, catalogue, region, narrowing
the data       results, previews, outliers, history, training
one metric     warp, hyperprior, kernel, evidence, sampling, model, residuals, fitting, mixture
a study        auxiliary, failures, surrogates
"""
