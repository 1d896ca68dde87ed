"""Charts of what the model believes."""

from contextlib import suppress
from xml.etree.ElementTree import Element

import numpy as np

from bayesopt.analysis import checks, landscape
from bayesopt.analysis.importances import importances as estimate_importances
from bayesopt.charts.markup import shortened
from bayesopt.charts.plot import Plot
from bayesopt.charts.results import landmarks
from bayesopt.charts.rows import Row, rows_figure
from bayesopt.charts.scales import Scale
from bayesopt.errors import Conflict
from bayesopt.gp.arrays import Mask
from bayesopt.space import Choice, Parameter, Range
from bayesopt.study import Check, Definition, Estimate
from bayesopt.study.wording import condition, estimated, measurement, setting
from bayesopt.surrogate.history import History

_MOST_CHOICES = 24  # in one figure
_MOST_SHARES = 15
_GAIN_HEIGHT = 0.18  # of a slice
_MARGIN = 0.03  # of a parameter's axis, on each side, for the dots on its bounds
_NAME_LENGTH = 60
UNLIKELY = 0.2  # settings that keep the limits with a lower chance are shaded
LIKELY_TO_BREAK = "likely to break a limit"


def slices(history: History, metric: str, most: int | None = None) -> list[Element]:
    """Those that matter most come first. All share one scale, so that their slopes can be compared."""
    definition = history.definition
    names = list(definition.space)
    with suppress(Conflict):  # too few results to rank them
        shares = history.derived(estimate_importances, metric)
        ranks = {name: -share.value for name, share in shares.items()}
        names.sort(key=lambda name: ranks.get(name, 0))
    _, found = landscape.slices(history, metric, names[:most])
    found = [each for each in found if each.values]
    if not found:
        return []
    scale = _shared_scale(definition, metric, found)
    largest_gain = max(each.improvement.max() for each in found) if metric in definition.objectives else 0
    figures = []
    for along in found:
        if isinstance(definition.space[along.parameter], Choice):
            figures.append(_choices(definition, along, scale))
        else:
            figures.append(_curve(definition, along, scale, largest_gain))
    return figures


def importances(history: History, metric: str) -> list[Element]:
    shares = history.derived(estimate_importances, metric)
    ranked = sorted(shares.items(), key=lambda item: -item[1].value)
    rows = [_share_row(name, share) for name, share in ranked[:_MOST_SHARES]]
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
    _draw_checks(plot, "result", "result", [each for each in sound if history.feasible[each.trial - 1]])
    _draw_checks(plot, "infeasible", "not feasible", [each for each in sound if not history.feasible[each.trial - 1]])
    _draw_checks(plot, "suspect", "possible typo", [each for each in found if each.suspect])
    total = len(history.results(metric).measured)
    if len(found) < total:
        plot.notes.append(f"This shows a sample: {len(found):,} of {total:,} results, with any possible typos.")
    plot.notes += _fidelity_notes(history.definition)
    return [plot.figure()]


def _share_row(name: str, share: Estimate) -> Row:
    in_percent = Estimate(*(100 * part for part in share))
    return Row(name, in_percent, f"{share.value:.0%} ({share.low:.0%} to {share.high:.0%})")


def _draw_checks(plot: Plot, kind: str, legend: str, found: list[Check]) -> None:
    measured = [each.measured for each in found]
    predicted = [each.predicted.value for each in found]
    hints = [
        f"Trial {each.trial}: measured {measurement(each.measured)}, predicted {estimated(each.predicted)}"
        for each in found
    ]
    plot.dots(kind, measured, predicted, legend, hints, [each.trial for each in found])


def _shared_scale(definition: Definition, metric: str, found: list[landscape.Slice]) -> Scale:
    bands = np.hstack([each.quantiles for each in found])
    medians = bands[0].tolist()
    observed = np.concatenate([each.observed for each in found])
    core = Scale.around(metric, observed, always=medians)
    reach = core.high - core.low  # a band may have a very long tail
    ends = np.clip([bands.min(), bands.max()], core.low - reach, core.high + reach)
    return Scale.around(metric, observed, always=[*ends, *medians, *landmarks(definition, metric)])


def _curve(definition: Definition, along: landscape.Slice, scale: Scale, largest_gain: float) -> Element:
    metric = scale.title
    xs = np.array(along.values, dtype=float)
    floor = scale.low - _GAIN_HEIGHT * (scale.high - scale.low) if largest_gain else scale.low
    across = _axis(along.parameter, definition.space[along.parameter])
    plot = Plot(_title(definition, along), across, Scale(metric, floor, scale.high))
    plot.shade_beyond(definition.outcome_limits.get(metric))
    plot.mark_target(definition.target.get(metric))
    if list(definition.outcome_limits) != [metric]:  # its own limit is shaded already
        edges = np.concatenate([xs[:1], (xs[1:] + xs[:-1]) / 2, xs[-1:]])
        for start, end in _runs(along.chances < UNLIKELY):
            plot.box("unlikely", [edges[start], edges[end]], [floor, scale.high], LIKELY_TO_BREAK)
    median, low, high = along.quantiles
    plot.band("band", xs, low, high, "95% interval")
    if largest_gain:
        gains = floor + along.improvement / largest_gain * (scale.low - floor)
        plot.band("gain", xs, np.full(len(xs), floor), gains, "expected gain")
    plot.line("model", xs, median, "model")
    places = np.array(along.observed_values, dtype=float)
    groups = [("infeasible", "not feasible", ~along.is_feasible), ("result", "result", along.is_feasible)]
    for kind, legend, is_own in groups:
        own = np.flatnonzero(is_own)
        hints = [f"Trial {along.trials[i]}: {metric} {measurement(along.observed[i])}" for i in own]
        plot.dots(kind, places[own], along.observed[own], legend, hints, along.trials[own].tolist())
    plot.notes += _sample_notes(along) + _fidelity_notes(definition)
    return plot.figure()


def _choices(definition: Definition, along: landscape.Slice, scale: Scale) -> Element:
    metric = scale.title
    medians = along.quantiles[0]
    target = definition.target.get(metric)
    losses = definition.sign(metric) * medians if target is None else np.abs(medians - target)
    shown = np.argsort(losses, kind="stable")[:_MOST_CHOICES]
    if definition.space[along.parameter].is_ordered:
        shown = np.sort(shown)
    rows = [_choice_row(along, place) for place in shown]
    notes = [f"This shows the {len(rows)} best of {len(medians)} choices."] if len(rows) < len(medians) else []
    notes += _sample_notes(along) + _fidelity_notes(definition)
    return rows_figure(_title(definition, along), scale, rows, notes, definition.outcome_limits.get(metric), target)


def _choice_row(along: landscape.Slice, place: int) -> Row:
    choice = along.values[place]
    estimate = Estimate(*along.quantiles[:, place].tolist())
    is_own = np.array([repr(value) == repr(choice) for value in along.observed_values], dtype=bool)  # 1 is not True
    return Row(
        name=setting(choice),
        estimate=estimate,
        text=estimated(estimate),
        feasible=along.observed[is_own & along.is_feasible].tolist(),
        infeasible=along.observed[is_own & ~along.is_feasible].tolist(),
        remark=LIKELY_TO_BREAK if along.chances[place] < UNLIKELY else "",
    )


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


def _fidelity_notes(definition: Definition) -> list[str]:
    fidelity = definition.space.fidelity
    return [f"Only results with {fidelity.name} at {setting(fidelity.highest)} are drawn."] if fidelity else []


def _runs(is_set: Mask) -> list[list[int]]:
    """The start and the end of each stretch that is set."""
    changes = np.flatnonzero(np.diff(is_set.astype(int), prepend=0, append=0))
    runs: list[list[int]] = changes.reshape(-1, 2).tolist()
    return runs
