"""Answers for people, as aligned text, and for programs, as JSON."""

import json
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields, is_dataclass
from datetime import datetime
from typing import Any

import click

from bayesopt.client.display import brief, cells_of
from bayesopt.study import Definition, Prediction, Trial

_REMARK_LENGTH = 80
_QUIET_SECONDS = 0.7  # a shorter call shows no clock
_TICK_SECONDS = 0.2


@dataclass(frozen=True)
class Answer:
    data: Any  # for --json
    text: str


def show(answer: Answer, as_json: bool) -> None:
    text = json.dumps(answer.data, default=_for_json) if as_json else answer.text
    click.echo(_safe_lines(text) if sys.stdout.isatty() else text)


def show_file(content: bytes) -> None:
    """A pipe or a file gets every byte as it is, and a terminal only text."""
    if sys.stdout.isatty():
        text = content.decode("utf-8-sig", errors="backslashreplace")
        click.echo(_safe_lines(text.replace("\r\n", "\n")), nl=False)
    else:
        click.echo(content, nl=False)


def warn(message: str) -> None:
    click.echo(f"bayesopt: {_safe_lines(message)}", err=True)


def moment(time: datetime) -> str:
    return f"{time.astimezone():%Y-%m-%d %H:%M}"


def safe(text: object) -> str:
    """Other people's text must not move the cursor or forge a line."""
    text = str(text)
    if text.isprintable():
        return text
    return "".join(character if character.isprintable() else repr(character)[1:-1] for character in text)


def _safe_lines(text: str) -> str:
    return "\n".join(map(safe, text.split("\n")))


def table(rows: Sequence[Sequence[object]], empty: str = "") -> str:
    """Aligned columns. If there is only a header, `empty` takes its place."""
    if len(rows) < 2 and empty:
        return empty
    cells = [[safe(brief(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def trials(found: Sequence[Trial] | Trial | None, definition: Definition, empty: str = "No trials.") -> Answer:
    listed = [found] if isinstance(found, Trial) else found or []
    measured = [metric for metric in definition.metrics if any(metric in trial.metrics for trial in listed)]
    names = [*definition.space, *measured]
    remarks = [_remark(trial) for trial in listed]
    rows: list[list[object]] = [["trial", "state", *names, "remark" if any(remarks) else ""]]
    for trial, remark in zip(listed, remarks, strict=True):
        rows.append([trial.number, trial.state, *cells_of(trial, names), remark])
    return Answer(found, table(rows, empty))


def _remark(trial: Trial) -> str:
    flags = [flag for flag in ("outside", "excluded", "skipped") if getattr(trial, flag)]
    parts = [part for part in (*flags, trial.reason, trial.note) if part]
    return ", ".join(parts)[:_REMARK_LENGTH]


def prediction(found: Prediction) -> str:
    of_true_value = found.mean_interval(0.95)
    of_measurement = found.interval(0.95)
    rows: list[list[object]] = [["metric", "expected", "95% for the true value", "95% for a measurement"]]
    for metric, mean in found.mean.items():
        rows.append([metric, mean, _interval(*of_true_value[metric]), _interval(*of_measurement[metric])])
    lines = [_settings(found.params), table(rows)]
    if found.extrapolating:
        lines.append(
            "It breaks the bounds or the constraints." if found.outside else "The data do not reach this point."
        )
    return "\n".join(lines)


def _interval(low: float, high: float) -> str:
    return f"{low:.4g} to {high:.4g}"


def _settings(values: dict[str, Any]) -> str:
    return safe("  ".join(f"{name}={brief(value)}" for name, value in values.items()))


@contextmanager
def working(what: str) -> Iterator[None]:
    """On a terminal, shows the time that one long call has taken."""
    done = threading.Event()

    def tick() -> None:
        if sys.stderr.isatty() and not done.wait(_QUIET_SECONDS):
            from tqdm import tqdm

            with tqdm(desc=what, bar_format="{desc}: {elapsed}", leave=False) as bar:
                while not done.wait(_TICK_SECONDS):
                    bar.refresh()

    thread = threading.Thread(target=tick, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def _for_json(value: Any) -> Any:
    if isinstance(value, datetime):
        return value.isoformat()
    if isinstance(value, Prediction):
        return {
            "params": value.params,
            "mean": value.mean,
            "std": value.std,
            "extrapolating": value.extrapolating,
            "outside": value.outside,
            "mean_interval": value.mean_interval(),
            "interval": value.interval(),
        }
    if isinstance(value, Definition):
        from bayesopt.cli.spec import as_dict  # it loads a TOML parser, which most commands do without

        return as_dict(value)
    assert is_dataclass(value)
    return {each.name: getattr(value, each.name) for each in fields(value)}
