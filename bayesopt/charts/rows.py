"""A figure with a row for each name: an estimate with its interval. The name has a line of its own, however long."""

from collections.abc import Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element

from bayesopt.charts.markup import tag
from bayesopt.charts.plot import BREAKS_LIMIT, figure, key, percent
from bayesopt.charts.scales import Scale
from bayesopt.study import Estimate


class Row(NamedTuple):
    name: str
    estimate: Estimate
    text: str  # the estimate, in words
    feasible: Sequence[float] = ()  # results
    infeasible: Sequence[float] = ()
    remark: str = ""


def rows_figure(
    title: str,
    scale: Scale,
    rows: Sequence[Row],
    notes: Sequence[str],
    limits: tuple[float, float] | None = None,
    target: float | None = None,
) -> Element:
    legend = [key("model", "model, with its 95% interval")]
    if any(row.feasible for row in rows):
        legend.append(key("result", "result"))
    if any(row.infeasible for row in rows):
        legend.append(key("infeasible", "not feasible"))
    if scale.beyond(limits):
        legend.append(key("beyond", BREAKS_LIMIT))
    if target is not None:
        legend.append(key("guide", "target"))
    backdrop = _backdrop(scale, limits, target)
    listed = tag("ul.rows", *(_row(row, scale, backdrop) for row in rows))
    return figure(title, legend, [listed, _axis(scale), tag("p.x-title", scale.title)], notes)


def _backdrop(scale: Scale, limits: tuple[float, float] | None, target: float | None) -> list[Element]:
    """What lies behind every row."""
    shapes = [tag("line.track", x1=0, x2="100%", y1="50%", y2="50%")]
    for stretch in scale.beyond(limits):
        start, end = scale.shares(stretch)
        shapes.append(tag("rect.beyond", x=percent(start), width=percent(end - start), height="100%"))
    if target is not None:
        across = percent(scale.shares(target))
        shapes.append(tag("line.guide", x1=across, x2=across, y1=0, y2="100%"))
    return shapes


def _row(row: Row, scale: Scale, backdrop: list[Element]) -> Element:
    middle, low, high = map(percent, scale.shares(row.estimate))
    strip = tag("svg.strip", *backdrop, aria_hidden="true")
    strip.append(tag("line.interval", x1=low, x2=high, y1="50%", y2="50%"))
    for kind, values in (("infeasible", row.infeasible), ("result", row.feasible)):
        strip.extend(tag(f"circle.{kind}", cx=percent(share), cy="50%", r=2.5) for share in scale.shares(values))
    strip.append(tag("circle.model", cx=middle, cy="50%", r=5))
    remark = tag("em", f" {row.remark}") if row.remark else None
    return tag("li", tag("span.name", row.name, remark), tag("span.value", row.text), strip)


def _axis(scale: Scale) -> Element:
    ticks = scale.ticks(is_across=True)
    labels = [tag("text.x", label, x=percent(scale.shares(value)), y="1em") for value, label in ticks]
    return tag("div.axis", tag("svg.strip", tag("g.grid", *labels), aria_hidden="true"))
