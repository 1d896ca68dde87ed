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


@dataclass(frozen=True)
class Answer:
    data: Any
    text: str


def show(answer: Answer, as_json: bool) -> None:
    text = json.dumps(answer.data, default=_plain) if as_json else answer.text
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
    if (text := str(text)).isprintable():
        return text
    return "".join(character if character.isprintable() else repr(character)[1:-1] for character in text)


def _safe_lines(text: str) -> str:
    return "\n".join(map(safe, text.split("\n")))


def table(rows: Sequence[Sequence[object]], empty: str = "") -> str:
    if len(rows) < 2 and empty:
        return empty
    cells = [[safe(brief(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def trials(found: Sequence[Trial] | Trial | None, definition: Definition, empty: str = "No trials.") -> Answer:
    listed = [found] if isinstance(found, Trial) else found or []
    measured = [metric for metric in definition.metrics if any(metric in trial.metrics for trial in listed)]
    names, remarks = [*definition.space, *measured], list(map(_remark, listed))
    rows = [[t.number, t.state, *cells_of(t, names), remark] for t, remark in zip(listed, remarks, strict=True)]
    return Answer(found, table([["trial", "state", *names, "remark" * any(remarks)], *rows], empty))


def _remark(trial: Trial) -> str:
    parts = "outside" * trial.outside, "excluded" * trial.excluded, "skipped" * trial.skipped, trial.reason, trial.note
    return ", ".join(filter(None, parts))[:80]


def prediction(found: Prediction) -> str:
    intervals = found.mean_interval(0.95), found.interval(0.95)
    rows: list[list[object]] = [["metric", "expected", "95% for the true value", "95% for a measurement"]]
    for metric, mean in found.mean.items():
        rows.append([metric, mean, *("{:.4g} to {:.4g}".format(*each[metric]) for each in intervals)])
    caution = "It breaks the bounds or the constraints." if found.outside else "The data do not reach this point."
    return f"{settings(found.params)}\n{table(rows)}" + f"\n{caution}" * found.extrapolating


def settings(values: dict[str, Any]) -> str:
    return safe("  ".join(f"{name}={brief(value)}" for name, value in values.items()))


@contextmanager
def working(what: str) -> Iterator[None]:
    """On a terminal, shows the time that one long call has taken."""
    done = threading.Event()

    def tick() -> None:
        if not done.wait(0.7):
            from tqdm import tqdm

            with tqdm(desc=what, bar_format="{desc}: {elapsed}", leave=False) as bar:
                while not done.wait(0.2):
                    bar.refresh()

    thread = threading.Thread(target=tick if sys.stderr.isatty() else None, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def _plain(value: Any) -> Any:
    if isinstance(value, datetime):
        return value.isoformat()
    if isinstance(value, Prediction):
        intervals = {"mean_interval": value.mean_interval(), "interval": value.interval()}
        return {
            name: getattr(value, name) for name in ("params", "mean", "std", "extrapolating", "outside")
        } | intervals
    if isinstance(value, Definition):
        from bayesopt.cli.spec import as_dict

        return as_dict(value)
    assert is_dataclass(value)
    return {each.name: getattr(value, each.name) for each in fields(value)}
