"""What an event changed, in words."""

from typing import Any

from bayesopt.study import Event, wording
from bayesopt.wire.study import definition_from_json

_SAID_BY_KIND = ("state", "excluded")  # an event's kind already tells of these fields


def changes_of(event: Event) -> list[str]:
    """A line for each thing that changed, from what to what."""
    if event.kind == "created":
        return []
    if event.kind == "updated":
        before = definition_from_json(event.old["definition"])
        after = definition_from_json(event.new["definition"])
        return wording.differences(before, after)
    old = _texts(event.old)
    new = _texts(event.new)
    lines = []
    for name in old | new:
        if name not in old:
            lines.append(f"{name}: {new[name]}")
        elif old[name] != new.get(name):
            lines.append(f"{name}: {old[name]} → {new.get(name, 'nothing')}")
    return lines


def _texts(side: dict[str, Any]) -> dict[str, str]:
    """One side of an event as text, with an entry of its own for each parameter, metric and attr."""
    texts: dict[str, str] = {}
    for field, value in side.items():
        if isinstance(value, dict):
            prefix = "" if field in ("params", "metrics") else f"{field} "
            texts |= {prefix + name: wording.setting(each) for name, each in value.items()}
        elif not value or field in _SAID_BY_KIND:
            continue
        elif value is True:
            texts[field] = "yes"
        elif isinstance(value, list | tuple):
            texts[field] = ", ".join(map(str, value))
        else:
            texts[field] = str(value)
    return texts
