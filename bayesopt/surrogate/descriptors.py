"""A category's descriptors as a few coordinates for each choice."""

import numpy as np

from bayesopt.gp.arrays import Array
from bayesopt.space import Choice

_COORDINATES = 6  # a study has too few results to weigh more; a wider table gives its principal components


def coordinates(parameter: Choice) -> Array:
    """(known choices, coordinates), scaled so that two choices lie 1 apart on average. What is unknown is 0."""
    table = np.full((len(parameter.known), len(parameter.described_by.columns)), np.nan)
    rows = np.array([parameter.position(value) for value in parameter.values], dtype=int)
    table[rows] = np.array(parameter.described_by.rows, dtype=float)
    varies = np.fmax.reduce(table) > np.fmin.reduce(table)
    table = table[:, varies]
    if not table.size:
        return table
    table /= np.nanmax(np.abs(table), axis=0)  # squares could overflow
    scores = np.nan_to_num((table - np.nanmean(table, axis=0)) / np.nanstd(table, axis=0))
    if scores.shape[1] > _COORDINATES:
        directions, singular_values, _ = np.linalg.svd(scores, full_matrices=False)
        scores = (directions * singular_values)[:, : min(_COORDINATES, len(scores) - 1)]
    mean_squared_distance = 2 * np.square(scores).sum() / (len(scores) - 1)
    return np.asarray(scores / np.sqrt(mean_squared_distance))
