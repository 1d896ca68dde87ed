"""Outcomes that could not be stored, kept in files until a loop on this machine reaches their study again."""

import json
import logging
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path

from bayesopt.client import recording
from bayesopt.client.outcomes import Outcome
from bayesopt.client.own_server import state_folder
from bayesopt.client.trial_calls import TrialCalls
from bayesopt.errors import NotFound
from bayesopt.study import State
from bayesopt.study.summary import ID_PREFIX

log = logging.getLogger(__name__)


def keep(study: TrialCalls, trial: int, outcome: Outcome) -> str:
    """Returns what to tell the user, with the values themselves: a worker's disk may not outlive it."""
    if outcome.state is State.FAILED:  # whatever cut the worker off may have broken the run too
        outcome = replace(outcome, state=State.CANCELLED, retry=True)
    notice = f"Trial {trial} ended with {outcome.values or outcome.reason!r}, which is not stored yet."
    try:
        path = _path(study, trial)
        path.parent.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.parent.mkdir(mode=0o700, exist_ok=True)
        draft = path.with_suffix(".draft")  # so that no loop reads half of it
        draft.write_text(json.dumps(asdict(outcome)), encoding="utf-8")
        draft.replace(path)
    except (OSError, RuntimeError) as error:  # the latter if there is no home folder
        return f"{notice} It could not be kept in a file either: {error}"
    return f"{notice} It is kept in {path}, and the next loop on this study and machine will store it."


def deliver(study: TrialCalls) -> None:
    """Store the outcomes that earlier loops kept for this study."""
    try:
        pattern = _path(study, "*")
        paths = sorted(pattern.parent.glob(pattern.name))
    except (OSError, RuntimeError):  # then none was kept
        return
    for path in paths:
        trial = int(path.stem.rpartition("-")[2])
        with suppress(FileNotFoundError, NotFound):  # another loop was quicker, or the study is an older copy
            fields = json.loads(path.read_bytes())
            fields["state"] = State(fields["state"])
            recording.record(study, trial, Outcome(**fields))
            path.unlink()
            log.warning("stored the outcome of trial %d, which an earlier loop could not", trial)


def _path(study: TrialCalls, trial: int | str) -> Path:
    return state_folder() / "unsent" / f"{study.opened.id.removeprefix(ID_PREFIX)}-{trial}.json"
