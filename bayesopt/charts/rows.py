"""A figure with a row for each name: an estimate with its interval. The name has a line of its own, however long."""

from collections.abc import Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element

from bayesopt.charts.markup import tag
from bayesopt.charts.plot import figure, key, percent
from bayesopt.charts.scales import Scale
from bayesopt.study import Estimate


class Row(NamedTuple):
    name: str
    estimate: Estimate
    text: str  # the estimate, in words
    observed: Sequence[float] = ()
    remark: str = ""


def rows_figure(title: str, scale: Scale, rows: Sequence[Row], notes: Sequence[str]) -> Element:
    legend = [key("model", "model, with its 95% interval")]
    if any(row.observed for row in rows):
        legend.append(key("result", "result"))
    ticks = [tag("text.x", label, x=percent(scale.shares(value)), y="1em") for value, label in scale.ticks()]
    axis = tag("svg.strip", tag("g.grid", *ticks), aria_hidden="true")
    listed = tag("ul.rows", *(_row(row, scale) for row in rows))
    return figure(title, legend, [listed, tag("div.axis", axis), tag("p.x-title", scale.title)], notes)


def _row(row: Row, scale: Scale) -> Element:
    middle, low, high = map(percent, scale.shares(row.estimate))
    strip = tag("svg.strip", tag("line.track", x1=0, x2="100%", y1="50%", y2="50%"), aria_hidden="true")
    strip.append(tag("line.interval", x1=low, x2=high, y1="50%", y2="50%"))
    strip.extend(tag("circle.result", cx=percent(share), cy="50%", r=2.5) for share in scale.shares(row.observed))
    strip.append(tag("circle.model", cx=middle, cy="50%", r=5))
    remark = tag("em", f" {row.remark}") if row.remark else None
    return tag("li", tag("span.name", row.name, remark), tag("span.value", row.text), strip)
