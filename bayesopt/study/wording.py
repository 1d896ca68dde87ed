"""Numbers and definitions in words, the same for the dashboard, the report and the command line."""

import math
from collections.abc import Mapping, Sequence

from bayesopt.space import Choice, Parameter, Range, Value
from bayesopt.study.definition import Definition
from bayesopt.study.prediction import Estimate

_TYPED_DIGITS = 9  # more than this come from a program's arithmetic, not from a person or an instrument
_COMPUTED_DIGITS = 6
_MOST_DIGITS = 15
_MOST_CHOICES = 30  # that are listed


def setting(value: Value) -> str:
    """With every stored digit, since it is copied to the bench. None differs from the text "none"."""
    if value is None:
        return "(none)"
    return repr(float(value)).removesuffix(".0") if isinstance(value, float) else str(value)


def measurement(value: float) -> str:
    """As it was typed, so that it can be checked."""
    is_typed = float(f"{value:.{_TYPED_DIGITS}g}") == value
    return setting(value if is_typed else float(f"{value:.{_COMPUTED_DIGITS}g}"))


def rounded(value: float, spread: float) -> str:
    """To the digits that show a tenth of the spread."""
    if not (0 < spread < math.inf and math.isfinite(value)):
        return measurement(value)
    value = round(float(value), 1 - math.floor(math.log10(spread))) + 0.0  # adding 0 turns -0 into 0
    return setting(float(f"{value:.{_MOST_DIGITS}g}"))


def estimated(estimate: Estimate) -> str:
    value, low, high = (rounded(part, estimate.high - estimate.low) for part in estimate)
    return f"{value} ({low} to {high})"


def goal(definition: Definition) -> str:
    aims = [f"{verb} {metric}" for verb in ("maximize", "minimize") for metric in getattr(definition, verb)]
    aims += [f"{metric} at {setting(value)}" for metric, value in definition.target.items()]
    aims += [f"map {definition.explore}"] if definition.explore is not None else []
    limits = " and ".join(definition.outcome_constraints)
    return ", ".join([*aims, f"keep {limits}"] if limits else aims)


def condition(when: Mapping[str, Sequence[Value]]) -> str:
    return " and ".join(f"{parent} is {' or '.join(map(setting, values))}" for parent, values in when.items())


def declarations(definition: Definition) -> dict[str, str]:
    """Each parameter and each rule that is set, by a title."""
    rules = {
        "Rules": "; ".join(definition.constraints),
        "Limits": "; ".join(definition.outcome_constraints),
        "Targets": "; ".join(f"{metric} at {setting(value)}" for metric, value in definition.target.items()),
        "Possible values": "; ".join(
            f"{metric} from {setting(low)} to {setting(high)}" for metric, (low, high) in definition.bounds.items()
        ),
        "Also recorded": ", ".join(definition.track),
        "Candidates": f"a list of {definition.candidate_count:,}" if definition.candidate_count else "",
        "Budget": f"{definition.budget:,} trials" if definition.budget else "",
        "Lease": f"{setting(definition.lease)} s" if definition.lease else "",
    }
    parameters = {f"Parameter {name}": _declaration(parameter) for name, parameter in definition.space.items()}
    return parameters | {title: text for title, text in rules.items() if text}


def differences(old: Definition, new: Definition) -> list[str]:
    before, after = declarations(old), declarations(new)
    lines = []
    for title in before | after:
        was, now = before.get(title, "none"), after.get(title, "none")
        if was != now:
            lines.append(f"{title}: {was} → {now}")
        elif _has_changed_unseen(title, old, new):
            lines.append(f"{title}: {now}, with other contents")
    return lines


def _has_changed_unseen(title: str, old: Definition, new: Definition) -> bool:
    """Long lists are not spelt out."""
    if title == "Candidates":
        return old.candidate_digest != new.candidate_digest
    name = title.removeprefix("Parameter ")
    return name != title and old.space[name] != new.space[name]


def _declaration(parameter: Parameter) -> str:
    parts = []
    if isinstance(parameter, Range):
        parts.append("whole numbers " * parameter.is_whole + f"{setting(parameter.low)} to {setting(parameter.high)}")
        if parameter.step is not None and not (parameter.is_whole and parameter.step == 1):
            parts.append(f"in steps of {setting(parameter.step)}")
        parts += ["on a log scale"] * parameter.log + ["periodic"] * parameter.is_periodic
    if isinstance(parameter, Choice):
        more = [f"and {parameter.size - _MOST_CHOICES} more"] * (parameter.size > _MOST_CHOICES)
        parts.append("; ".join([*map(setting, parameter.values[:_MOST_CHOICES]), *more]))
        parts += ["in that order"] * parameter.is_ordered + ["with descriptors"] * bool(parameter.described_by)
    parts += [f"starting at {setting(parameter.guess)}"] * (parameter.guess is not None)
    parts += ["a fidelity"] * parameter.fidelity
    parts += [f"when {condition(parameter.when)}"] * bool(parameter.when)
    return ", ".join(parts)
