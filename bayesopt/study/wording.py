"""Numbers and definitions in words, the same for the dashboard, the report and the command line."""

import math
from collections.abc import Mapping, Sequence

from bayesopt.space import Choice, Parameter, Range, Value
from bayesopt.study.definition import Definition
from bayesopt.study.prediction import Estimate

_TYPED_DIGITS = 9  # more than this come from a program's arithmetic, not from a person or an instrument
_COMPUTED_DIGITS = 6  # that are shown of such a number
_MOST_DIGITS = 15  # a float's further digits are noise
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
    spread = estimate.high - estimate.low
    return f"{rounded(estimate.value, spread)} ({rounded(estimate.low, spread)} to {rounded(estimate.high, spread)})"


def goal(definition: Definition) -> str:
    aims = [f"maximize {metric}" for metric in definition.maximize]
    aims += [f"minimize {metric}" for metric in definition.minimize]
    aims += _targets(definition)
    if definition.explore is not None:
        aims.append(f"map {definition.explore}")
    if definition.outcome_constraints:
        aims.append("keep " + " and ".join(definition.outcome_constraints))
    return ", ".join(aims)


def condition(when: Mapping[str, Sequence[Value]]) -> str:
    return " and ".join(f"{parent} is {' or '.join(map(setting, values))}" for parent, values in when.items())


def declarations(definition: Definition) -> dict[str, str]:
    """Each parameter and each rule that is set, by a title."""
    rules = {
        "Rules": "; ".join(definition.constraints),
        "Limits": "; ".join(definition.outcome_constraints),
        "Targets": "; ".join(_targets(definition)),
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
    before = declarations(old)
    after = declarations(new)
    lines = []
    for title in before | after:
        was = before.get(title, "none")
        now = after.get(title, "none")
        if was != now:
            lines.append(f"{title}: {was} → {now}")
        elif _has_changed_unseen(title, old, new):
            lines.append(f"{title}: {now}, with other contents")
    return lines


def _has_changed_unseen(title: str, old: Definition, new: Definition) -> bool:
    """A declaration does not spell out long lists, so it may read the same although they changed."""
    if title == "Candidates":
        return old.candidate_digest != new.candidate_digest
    name = title.removeprefix("Parameter ")
    return name != title and old.space[name] != new.space[name]


def _targets(definition: Definition) -> list[str]:
    return [f"{metric} at {setting(value)}" for metric, value in definition.target.items()]


def _declaration(parameter: Parameter) -> str:
    parts = []
    if isinstance(parameter, Range):
        parts += _range_parts(parameter)
    if isinstance(parameter, Choice):
        parts += _choice_parts(parameter)
    if parameter.guess is not None:
        parts.append(f"starting at {setting(parameter.guess)}")
    if parameter.fidelity:
        parts.append("a fidelity")
    if parameter.when:
        parts.append(f"when {condition(parameter.when)}")
    return ", ".join(parts)


def _range_parts(parameter: Range) -> list[str]:
    span = f"{setting(parameter.low)} to {setting(parameter.high)}"
    parts = [f"whole numbers {span}" if parameter.is_whole else span]
    if parameter.step is not None and not (parameter.is_whole and parameter.step == 1):
        parts.append(f"in steps of {setting(parameter.step)}")
    if parameter.log:
        parts.append("on a log scale")
    if parameter.is_periodic:
        parts.append("periodic")
    return parts


def _choice_parts(parameter: Choice) -> list[str]:
    listed = [setting(value) for value in parameter.values[:_MOST_CHOICES]]
    if parameter.size > _MOST_CHOICES:
        listed.append(f"and {parameter.size - _MOST_CHOICES} more")
    parts = ["; ".join(listed)]
    if parameter.is_ordered:
        parts.append("in that order")
    if parameter.described_by:
        parts.append("with descriptors")
    return parts
