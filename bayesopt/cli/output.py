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

from bayesopt.client.display import brief
from bayesopt.study import Definition, Prediction, Trial


@dataclass(frozen=True)
class Answer:
    data: Any
    text: str


def show(answer: Answer, as_json: bool) -> None:
    click.echo(json.dumps(answer.data, default=_plain) if as_json else answer.text)


def safe(text: object) -> str:
    """Other people's text must not move the cursor or forge a line."""
    return "".join(character if character.isprintable() else repr(character)[1:-1] for character in str(text))


def table(rows: Sequence[Sequence[object]], empty: str = "") -> str:
    if len(rows) < 2 and empty:
        return empty
    cells = [[safe(brief(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join(
        "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip() for row in cells
    )


def trials(found: Sequence[Trial] | Trial | None, definition: Definition, empty: str = "No trials.") -> Answer:
    listed = [found] if isinstance(found, Trial) else found or []
    names = [
        *definition.space,
        *(metric for metric in definition.metrics if any(metric in each.metrics for each in listed)),
    ]
    remarks = [
        ", ".join(filter(None, ["outside" * t.outside, "excluded" * t.excluded, t.reason, t.note])) for t in listed
    ]
    rows: list[list[object]] = [["trial", "state", *names, "remark" * any(remarks)]]
    for trial, remark in zip(listed, remarks, strict=True):
        rows.append(
            [trial.number, trial.state, *((trial.params | trial.metrics).get(name, "") for name in names), remark[:80]]
        )
    return Answer(found, table(rows, empty))


def prediction(found: Prediction) -> str:
    intervals = found.mean_interval(0.95), found.interval(0.95)
    rows: list[list[object]] = [["metric", "expected", "95% for the true value", "95% for a measurement"]]
    rows += [
        [m, mean, *(f"{each[m][0]:.4g} to {each[m][1]:.4g}" for each in intervals)] for m, mean in found.mean.items()
    ]
    return f"{settings(found.params)}\n{table(rows)}" + "\nThe data do not reach this point." * found.extrapolating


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
        numbers = {
            "mean": value.mean,
            "std": value.std,
            "mean_interval": value.mean_interval(),
            "interval": value.interval(),
        }
        return {"params": value.params, **numbers, "extrapolating": value.extrapolating}
    if isinstance(value, Definition):
        from bayesopt.cli.spec import as_dict

        return as_dict(value)
    assert is_dataclass(value)
    return {each.name: getattr(value, each.name) for each in fields(value)}
