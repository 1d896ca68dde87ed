"""Charts of what the model believes."""

from contextlib import suppress
from xml.etree.ElementTree import Element

import numpy as np

from bayesopt.analysis import checks, landscape
from bayesopt.analysis.importances import importances as estimate_importances
from bayesopt.charts.markup import shortened
from bayesopt.charts.plot import Plot
from bayesopt.charts.rows import Row, rows_figure
from bayesopt.charts.scales import Scale
from bayesopt.errors import Conflict
from bayesopt.gp.arrays import Mask
from bayesopt.space import Choice, Parameter, Range
from bayesopt.study import Definition, Estimate
from bayesopt.study.wording import condition, estimated, measurement, setting
from bayesopt.surrogate.history import History

_MOST_CHOICES = 24  # in one figure
_MOST_SHARES = 15
_GAIN_HEIGHT = 0.18  # of a slice
_MARGIN = 0.03  # of a parameter's axis, on each side, for the dots on its bounds
_NAME_LENGTH = 60
UNLIKELY = 0.2  # settings that keep the limits with a lower chance are shaded
LIKELY_TO_BREAK = "likely to break a limit"


def slices(history: History, metric: str) -> list[Element]:
    """Those that matter most come first. All share one scale, so that their slopes can be compared."""
    definition = history.definition
    _, found = landscape.slices(history, metric)
    with suppress(Conflict):  # too few results to rank them
        shares = history.derived(estimate_importances, metric)
        found = sorted(found, key=lambda each: -shares[each.parameter].value if each.parameter in shares else 0)
    found = [each for each in found if each.values]
    if not found:
        return []
    bands = np.hstack([each.quantiles for each in found])
    observed = np.concatenate([each.observed for each in found])
    core = Scale.around(metric, observed, always=bands[0].tolist())
    reach = core.high - core.low  # a band may have a very long tail
    ends = np.clip([bands.min(), bands.max()], core.low - reach, core.high + reach)
    limits = definition.outcome_limits.get(metric, ())
    scale = Scale.around(metric, observed, always=[*ends, *bands[0], *limits])
    largest_gain = max(each.improvement.max() for each in found) * (metric in definition.objectives)
    return [
        _choices(definition, each, scale)
        if isinstance(definition.space[each.parameter], Choice)
        else _curve(definition, each, scale, largest_gain)
        for each in found
    ]


def importances(history: History, metric: str) -> list[Element]:
    shares = history.derived(estimate_importances, metric)
    ranked = sorted(shares.items(), key=lambda item: -item[1].value)
    rows = [
        Row(name, Estimate(*(100 * part for part in share)), "{:.0%} ({:.0%} to {:.0%})".format(*share))
        for name, share in ranked[:_MOST_SHARES]
    ]
    scale = Scale("share of the variation, in percent", 0, max(1, *(row.estimate.high for row in rows)))
    notes = [f"This shows the {len(rows)} largest of {len(ranked)}."] if len(rows) < len(ranked) else []
    return [rows_figure(f"What matters for {metric}", scale, rows, notes)]


def check(history: History, metric: str) -> list[Element]:
    found = checks.check(history, metric)
    sound = [each for each in found if not each.suspect]
    scale = Scale.around(metric, [value for each in sound for value in (each.measured, each.predicted.value)])
    across = Scale(f"measured {metric}", scale.low, scale.high)
    plot = Plot("Predicted against measured", across, Scale("predicted from the other results", scale.low, scale.high))
    plot.shade_beyond(history.definition.outcome_limits.get(metric), is_across=True)
    plot.line("guide", [scale.low, scale.high], [scale.low, scale.high], "perfect")
    groups = {
        ("result", "result"): [each for each in sound if history.feasible[each.trial - 1]],
        ("infeasible", "not feasible"): [each for each in sound if not history.feasible[each.trial - 1]],
        ("suspect", "possible typo"): [each for each in found if each.suspect],
    }
    for (kind, legend), own in groups.items():
        hints = [
            f"Trial {each.trial}: measured {measurement(each.measured)}, predicted {estimated(each.predicted)}"
            for each in own
        ]
        places = [each.measured for each in own], [each.predicted.value for each in own]
        plot.dots(kind, *places, legend, hints, [each.trial for each in own])
    total = int(np.count_nonzero(~np.isnan(history.values(metric))))
    if len(found) < total:
        plot.notes.append(f"This shows a sample: {len(found):,} of {total:,} results, with any possible typos.")
    return [plot.figure()]


def _curve(definition: Definition, along: landscape.Slice, scale: Scale, largest_gain: float) -> Element:
    parameter, metric = definition.space[along.parameter], scale.title
    xs = np.array(along.values, dtype=float)
    floor = scale.low - _GAIN_HEIGHT * (scale.high - scale.low) * bool(largest_gain)
    plot = Plot(_title(definition, along), _axis(along.parameter, parameter), Scale(metric, floor, scale.high))
    plot.shade_beyond(definition.outcome_limits.get(metric))
    edges = np.concatenate([xs[:1], (xs[1:] + xs[:-1]) / 2, xs[-1:]])
    for start, end in _runs(along.chances < UNLIKELY) if list(definition.outcome_limits) != [metric] else ():
        plot.box("unlikely", edges[[start, end]].tolist(), [floor, scale.high], LIKELY_TO_BREAK)
    median, low, high = along.quantiles
    plot.band("band", xs, low, high, "95% interval")
    if largest_gain:
        gains = floor + along.improvement / largest_gain * (scale.low - floor)
        plot.band("gain", xs, np.full(len(xs), floor), gains, "expected gain")
    plot.line("model", xs, median, "model")
    places = np.array(along.observed_values, dtype=float)
    for kind, legend, is_own in (("infeasible", "not feasible", False), ("result", "result", True)):
        own = np.flatnonzero(along.is_feasible == is_own)
        hints = [f"Trial {along.trials[i]}: {metric} {measurement(along.observed[i])}" for i in own]
        plot.dots(kind, places[own], along.observed[own], legend, hints, along.trials[own].tolist())
    plot.notes += _sample_notes(along)
    return plot.figure()


def _choices(definition: Definition, along: landscape.Slice, scale: Scale) -> Element:
    metric, medians = scale.title, along.quantiles[0]
    target = definition.target.get(metric)
    losses = definition.sign(metric) * medians if target is None else np.abs(medians - target)
    shown = np.argsort(losses, kind="stable")[:_MOST_CHOICES]
    if definition.space[along.parameter].is_ordered:
        shown = np.sort(shown)
    labels = [setting(value) for value in along.observed_values]
    rows = []
    for place in shown:
        name, estimate = setting(along.values[place]), Estimate(*along.quantiles[:, place].tolist())
        observed = [value for label, value in zip(labels, along.observed.tolist(), strict=True) if label == name]
        remark = LIKELY_TO_BREAK if along.chances[place] < UNLIKELY else ""
        rows.append(Row(name, estimate, estimated(estimate), observed, remark))
    notes = [f"This shows the {len(rows)} best of {len(medians)} choices."] if len(rows) < len(medians) else []
    return rows_figure(_title(definition, along), scale, rows, notes + _sample_notes(along))


def _axis(name: str, parameter: Parameter) -> Scale:
    assert isinstance(parameter, Range)
    low, high = float(parameter.low), float(parameter.high)
    if parameter.log:
        margin = (high / low) ** _MARGIN
        return Scale(name, low / margin, high * margin, is_log=True, is_whole=parameter.is_whole)
    margin = _MARGIN * (high - low) or abs(high) or 1
    return Scale(name, low - margin, high + margin, is_whole=parameter.is_whole)


def _title(definition: Definition, along: landscape.Slice) -> str:
    when = definition.space[along.parameter].when
    return along.parameter + (f", when {shortened(condition(when), _NAME_LENGTH)}" if when else "")


def _sample_notes(along: landscape.Slice) -> list[str]:
    return [f"The dots are a sample of {len(along.observed)} results, with the best."] if along.is_sample else []


def _runs(is_set: Mask) -> list[list[int]]:
    """The start and the end of each stretch that is set."""
    changes = np.flatnonzero(np.diff(is_set.astype(int), prepend=0, append=0))
    runs: list[list[int]] = changes.reshape(-1, 2).tolist()
    return runs
