"""What the model believes over two parameters."""

import math
from collections.abc import Sequence
from xml.etree.ElementTree import Element

import numpy as np

from bayesopt.analysis import landscape
from bayesopt.charts.markup import tag
from bayesopt.charts.model import LIKELY_TO_BREAK, UNLIKELY
from bayesopt.charts.plot import Plot
from bayesopt.charts.scales import Scale
from bayesopt.gp.arrays import Array
from bayesopt.space import Choice, Parameter, Value
from bayesopt.study import Estimate
from bayesopt.study.wording import condition, estimated, rounded, setting
from bayesopt.surrogate.history import History

# From dark to light with rising brightness, which readers who are blind to some colours can follow too.
_RAMP = np.array([(45, 25, 100), (40, 95, 150), (35, 155, 140), (130, 200, 90), (250, 230, 60)])
_LABELS = 5  # along an axis of numbers
_LABEL_ROOM = 36  # characters, for all the choices along an axis; if they need more, they are numbered
_LONGEST_LABEL = 8
_RAMP_STEPS = 24


def maps(history: History, metric: str, x: str, y: str) -> list[Element]:
    """The expected value, and half the width of its 95% interval."""
    found = landscape.surface(history, metric, x, y)
    return [
        _map(history, found, f"Expected {metric}", found.median, x, y),
        _map(history, found, f"Uncertainty of {metric}: ± half its 95% interval", (found.high - found.low) / 2, x, y),
    ]


def _map(history: History, found: landscape.Map, title: str, values: Array, x: str, y: str) -> Element:
    space = history.definition.space
    across, across_notes = _axis(x, space[x], found.x)
    up, up_notes = _axis(y, space[y], found.y)
    plot = Plot(title, across, up)
    plot.notes += across_notes + up_notes
    plot.notes += [f"{name} applies when {condition(space[name].when)}." for name in (x, y) if space[name].when]
    is_allowed = ~np.isnan(values)
    if not is_allowed.all():
        plot.notes.append("The rules exclude the blank cells.")
    if not is_allowed.any():
        return plot.figure()
    low, high = np.nanmin(values), np.nanmax(values)
    for cell in np.flatnonzero(is_allowed).tolist():
        row, column = divmod(cell, len(found.x))
        colour = _colour((values[cell] - low) / (high - low or 1))
        box = plot.box("cell", [column - 0.5, column + 0.5], [row - 0.5, row + 0.5], fill=colour)
        estimate = estimated(Estimate(found.median[cell], found.low[cell], found.high[cell]))
        box.append(tag("title", f"{x} {setting(found.x[column])}, {y} {setting(found.y[row])}: {estimate}"))
        if found.chances[cell] < UNLIKELY:
            plot.box("crossed", [column - 0.15, column + 0.15], [row - 0.15, row + 0.15], LIKELY_TO_BREAK)
    return plot.figure(_ramp(rounded(low, high - low), rounded(high, high - low)))


def _axis(name: str, parameter: Parameter, values: Sequence[Value]) -> tuple[Scale, list[str]]:
    """With any key to its labels."""
    if isinstance(parameter, Choice):
        labels, notes = _choice_labels(name, values)
        if len(values) < parameter.size:
            notes.append(f"This shows {len(values)} of the {parameter.size} choices of {name}.")
    else:
        labels = _number_labels(np.array(values, dtype=float))
        notes = []
    return Scale(name, -0.5, len(values) - 0.5, labels=labels), notes


def _number_labels(numbers: Array) -> list[str]:
    gaps = np.gradient(numbers) if len(numbers) > 1 else numbers
    spreads = gaps * len(numbers) / _LABELS  # about the distance from one label to the next
    labels = [rounded(number, spread) for number, spread in zip(numbers, spreads, strict=True)]
    return _every(math.ceil((len(labels) - 1) / (_LABELS - 1)), labels)


def _choice_labels(name: str, values: Sequence[Value]) -> tuple[list[str], list[str]]:
    """Their names if these fit, or else numbers with a key."""
    names = [setting(value) for value in values]
    if sum(map(len, names)) <= _LABEL_ROOM and max(map(len, names)) <= _LONGEST_LABEL:
        return names, []
    numbers = [str(number) for number in range(1, len(names) + 1)]
    key = "; ".join(f"({number}) {each}" for number, each in zip(numbers, names, strict=True))
    return _every(math.ceil(2 * len(numbers) / _LABEL_ROOM), numbers), [f"{name}: {key}"]


def _every(gap: int, labels: list[str]) -> list[str]:
    """One label in every `gap` is kept, and the others are blank."""
    return [label if place % max(gap, 1) == 0 else "" for place, label in enumerate(labels)]


def _ramp(low: str, high: str) -> Element:
    strip = tag("svg", viewBox=f"0 0 {_RAMP_STEPS} 1", preserveAspectRatio="none", aria_hidden="true")
    for step, share in enumerate(np.linspace(0, 1, _RAMP_STEPS)):
        strip.append(tag("rect.cell", x=step, width=1, height=1, fill=_colour(share)))
    return tag("p.ramp", low, strip, high)


def _colour(share: float) -> str:
    channels = (np.interp(share, np.linspace(0, 1, len(_RAMP)), channel) for channel in _RAMP.T)
    return "#" + "".join(f"{round(channel):02x}" for channel in channels)
