"""A figure with two axes. Places are percentages, so it takes any width and its text keeps its size."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element

import numpy as np
from numpy.typing import ArrayLike

from bayesopt.charts.markup import Child, tag
from bayesopt.charts.scales import Scale

BREAKS_LIMIT = "breaks the limit"
_OVERSHOOT = 10  # heights; a line is cut off at the edge, and browsers fail on far larger coordinates


class Plot:
    """`kind` is a class in charts.css. With a `legend`, a mark is listed above the plot."""

    def __init__(self, title: str, x: Scale, y: Scale) -> None:
        self.title = title
        self.notes: list[str] = []
        self._x = x
        self._y = y
        self._legend: dict[str, Element] = {}
        self._shapes = tag("svg", viewBox="0 0 100 100", preserveAspectRatio="none")
        self._marks = tag("g")
        self._has_wild_values = False

    def dots(
        self, kind: str, xs: ArrayLike, ys: ArrayLike, legend: str, hints: Sequence[str], trials: Sequence[int] = ()
    ) -> None:
        """Each has a hint to show on hovering, and may stand for a trial."""
        across = self._x.shares(xs)
        up = self._y.shares(ys)
        for i, hint in enumerate(hints):
            is_wild = not (0 <= across[i] <= 1 and 0 <= up[i] <= 1)
            self._has_wild_values |= is_wild
            place = {"cx": percent(across[i]), "cy": percent(1 - up[i]), "data_trial": trials[i] if trials else None}
            spec = f"circle.{kind}.wild" if is_wild else f"circle.{kind}"
            self._marks.append(tag(spec, tag("title", hint), r=3.5, **place))
            self._list(kind, legend)

    def rug(self, kind: str, xs: ArrayLike, legend: str, trials: Sequence[int]) -> None:
        """Strokes along the bottom, for trials that have no value."""
        for share, trial in zip(self._x.shares(xs), trials, strict=True):
            ends = {"x1": percent(share), "x2": percent(share), "y1": "95%", "y2": "100%"}
            self._marks.append(tag(f"line.{kind}", tag("title", f"Trial {trial}: {legend}"), data_trial=trial, **ends))
            self._list(kind, legend)

    def line(
        self, kind: str, xs: ArrayLike, ys: ArrayLike, legend: str, hint: str = "", trial: int | None = None
    ) -> None:
        points = self._points(xs, ys)
        self._shapes.append(tag(f"polyline.{kind}", tag("title", hint or legend), points=points, data_trial=trial))
        self._list(kind, legend)

    def steps(self, kind: str, xs: ArrayLike, ys: ArrayLike, end: float, legend: str) -> None:
        """Each value holds until the next, and the last until `end`."""
        self.line(kind, np.append(np.repeat(xs, 2)[1:], end), np.repeat(ys, 2), legend)

    def band(self, kind: str, xs: ArrayLike, lows: ArrayLike, highs: ArrayLike, legend: str) -> None:
        outline = self._points(np.append(xs, np.flip(xs)), np.append(lows, np.flip(highs)))
        self._shapes.append(tag(f"polygon.{kind}", points=outline))
        self._list(kind, legend)

    def box(self, kind: str, xs: Sequence[float], ys: Sequence[float], legend: str = "", **look: object) -> Element:
        left, right = np.clip(self._x.shares(xs), 0, 1) * 100
        bottom, top = np.clip(self._y.shares(ys), 0, 1) * 100
        size = {"width": f"{right - left:.2f}", "height": f"{top - bottom:.2f}"}
        box = tag(f"rect.{kind}", x=f"{left:.2f}", y=f"{100 - top:.2f}", **size, **look)
        self._shapes.append(box)
        self._list(kind, legend)
        return box

    def shade_beyond(self, limits: tuple[float, float] | None, is_across: bool = False) -> None:
        """The parts in which a metric breaks its limit."""
        if is_across:
            for stretch in self._x.beyond(limits):
                self.box("beyond", stretch, (self._y.low, self._y.high), BREAKS_LIMIT)
        else:
            for stretch in self._y.beyond(limits):
                self.box("beyond", (self._x.low, self._x.high), stretch, BREAKS_LIMIT)

    def mark_target(self, target: float | None) -> None:
        if target is not None:
            self.line("guide", [self._x.low, self._x.high], [target, target], "target")

    def figure(self, *below: Child) -> Element:
        if self._has_wild_values:
            self.notes.append("A large ring at the edge stands for a value far beyond it.")
        canvas = tag("svg.plot", self._grid(), self._shapes, self._marks, role="img", aria_label=self.title)
        body = tag("p.y-title", self._y.title), tag("div.frame", canvas), tag("p.x-title", self._x.title)
        return figure(self.title, list(self._legend.values()), [*body, *below], self.notes)

    def _grid(self) -> Element:
        grid = tag("g.grid")
        for value, label in self._x.ticks(is_across=True):
            across = percent(self._x.shares(value))
            grid.append(tag("line", x1=across, x2=across, y1=0, y2="100%"))
            grid.append(tag("text.x", label, x=across, y="100%", dy="1.3em"))
        for value, label in self._y.ticks():
            down = percent(1 - self._y.shares(value))
            grid.append(tag("line", x1=0, x2="100%", y1=down, y2=down))
            grid.append(tag("text.y", label, x=-6, y=down, dy="0.35em"))
        return grid

    def _points(self, xs: ArrayLike, ys: ArrayLike) -> str:
        across = self._x.shares(xs)
        up = np.clip(self._y.shares(ys), -_OVERSHOOT, _OVERSHOOT)
        return " ".join(f"{100 * x:.2f},{100 * (1 - y):.2f}" for x, y in zip(across, up, strict=True))

    def _list(self, kind: str, legend: str) -> None:
        if legend and kind not in self._legend:
            self._legend[kind] = key(kind, legend)


def figure(title: str, legend: Sequence[Element], body: Sequence[Child], notes: Sequence[str]) -> Element:
    keys = tag("ul.legend", *legend) if legend else None
    return tag("figure.chart", tag("figcaption", title), keys, *body, *(tag("p.note", note) for note in notes))


def key(kind: str, text: str) -> Element:
    return tag("li", tag(f"span.key.{kind}"), text)


def percent(share: ArrayLike) -> str:
    return f"{100 * np.clip(share, 0, 1):.2f}%"
