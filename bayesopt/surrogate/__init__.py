"""A study's trials as arrays, and the Gaussian processes fitted to them.

Words and shapes used throughout:

loss      a metric, negated if it is maximized, so that lower is always better
unit      a point as coordinates from 0 to 1, one for each parameter: (d,)
target    a loss after a sample's warp, scaled to a mean of 0 and a variance of 1
sample    one draw of all the hyperparameters from their posterior. A surrogate holds s of them.
s, n, m   the numbers of samples, of results, and of points asked about
"""
