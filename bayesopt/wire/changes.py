"""What an event changed, in words."""

from typing import Any

from bayesopt.study import Event, wording
from bayesopt.wire.study import definition_from_json

_SAID_BY_KIND = ("state", "excluded")


def changes_of(event: Event) -> list[str]:
    """A line for each thing that changed, from what to what."""
    if event.kind == "created":
        return []
    if event.kind == "updated":
        return wording.differences(*(definition_from_json(side["definition"]) for side in (event.old, event.new)))
    old, new = _flat(event.old), _flat(event.new)
    return [
        f"{name}: {old[name]} → {new.get(name, 'nothing')}" if name in old else f"{name}: {new[name]}"
        for name in old | new
        if old.get(name) != new.get(name)
    ]


def _flat(side: dict[str, Any]) -> dict[str, str]:
    flat: dict[str, str] = {}
    for field, value in side.items():
        if isinstance(value, dict):
            prefix = "" if field in ("params", "metrics") else f"{field} "
            flat |= {prefix + name: wording.setting(each) for name, each in value.items()}
        elif value is True:
            flat |= {} if field in _SAID_BY_KIND else {field: "yes"}
        elif value and field not in _SAID_BY_KIND:
            flat[field] = ", ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
    return flat
