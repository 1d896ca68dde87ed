"""A study's trials as fitted Gaussian processes."""
