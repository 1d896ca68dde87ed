"""The array types, and checks of what callers pass, with errors that say what to change."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bayesopt.errors import InvalidArgument, shown

Array = NDArray[np.float64]
Rows = NDArray[np.intp]  # indices
Mask = NDArray[np.bool_]


def as_finite(value: ArrayLike, name: str) -> Array:
    """A copy, so that the caller's later changes cannot reach an immutable object."""
    try:
        array = np.array(value, dtype=float)
    except (TypeError, ValueError):
        raise InvalidArgument(f"{name} must be a number or an array of numbers, got {shown(value)}") from None
    if not np.isfinite(array).all():
        place = f" in row {np.argwhere(~np.isfinite(array))[0, 0]}; drop or fill that row" if array.ndim else ""
        raise InvalidArgument(f"{name} has NaN or an infinity{place}")
    return array


def as_points(value: ArrayLike, name: str = "x", columns: int | None = None) -> Array:
    """(n, d), from (n, d) or (n,)."""
    points = as_finite(value, name)
    if points.ndim > 2:
        raise InvalidArgument(f"{name} must have shape (n, d) or (n,), got {points.shape}")
    if points.ndim < 2:
        points = points.reshape(-1, 1)
    if columns not in (None, points.shape[1]):
        raise InvalidArgument(f"{name} must have shape (n, {columns}), one row a point, got {np.shape(value)}")
    return points


def as_column(value: ArrayLike, name: str, rows: int) -> Array:
    """(n,), from (n,) or (n, 1)."""
    column = as_finite(value, name)
    if column.shape not in ((rows,), (rows, 1)):
        raise InvalidArgument(f"{name} must have shape ({rows},), one value for each row of x, got {column.shape}")
    return column.ravel()


def as_positive(value: ArrayLike, name: str, per_column: bool = False) -> Array:
    array = as_finite(value, name)
    most_axes = 1 if per_column else 0
    if array.ndim > most_axes or array.size == 0:
        expected = "a number, or a list with one for each column" if per_column else "a single number"
        raise InvalidArgument(f"{name} must be {expected}, got shape {array.shape}")
    if array.min() <= 0:
        raise InvalidArgument(f"{name} must be above 0, got {shown(array.tolist())}")
    return array


def as_variances(value: ArrayLike, name: str, rows: int) -> Array:
    """(n,), from one number or n."""
    variances = np.full(rows, as_finite(value, name)) if np.ndim(value) == 0 else as_column(value, name, rows)
    if variances.min() < 0:
        raise InvalidArgument(f"{name} is a variance and cannot be negative, got {variances.min()}")
    return variances


def as_gradients(value: ArrayLike, shape: tuple[int, int]) -> Array:
    """(n, d), with NaN for what is unknown."""
    try:
        gradients = np.array(value, dtype=float)
    except (TypeError, ValueError):
        raise InvalidArgument(f"gradients must be an array of shape {shape}, got {shown(value)}") from None
    is_one_column = shape[1] == 1 and gradients.shape == (shape[0],)
    if not (gradients.shape == shape or is_one_column) or np.isinf(gradients).any():
        raise InvalidArgument(f"gradients must have shape {shape} and be finite or NaN, got shape {gradients.shape}")
    return gradients.reshape(shape)


def value_indices(values: Array, x: Array, groups: Rows | None = None) -> Rows:
    """(d,): for each column of x, the index of its value in a hyperparameter that has one value or several."""
    if values.size == 1:
        return np.zeros(x.shape[1], dtype=np.intp)
    found = np.arange(values.size) if groups is None else groups
    if len(found) != x.shape[1]:
        raise InvalidArgument(f"x has {x.shape[1]} columns but the kernel has values for {len(found)}; give one each")
    return found
