"""Studies' trials kept in memory as arrays, and brought up to date by reading only what changed."""

import threading
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice

from bayesopt.service.feasibility import stored_candidates
from bayesopt.storage import Store, StoredStudy
from bayesopt.surrogate.history import RECENT_CURVES, History

STUDIES_KEPT = 256
_FITS_KEPT = 4  # of the latest studies; a fit takes megabytes
_TRIALS_KEPT = 300_000  # in all the studies together
_TRIALS_PER_READ = 2_000  # short reads let tells in between


@dataclass
class _Entry:
    history: History | None = None
    revision: int = 0
    problem: bytes = b""  # the study's when the history was made
    lock: threading.Lock = field(default_factory=threading.Lock)

    @property
    def trial_count(self) -> int:
        return len(self.history) if self.history else 0


class Histories:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._entries: OrderedDict[str, _Entry] = OrderedDict()
        self._lock = threading.Lock()

    @contextmanager
    def current(self, study_id: str) -> Iterator[tuple[StoredStudy, History]]:
        """A study with its history at the same revision, which stays still until the block ends."""
        entry = self._entry(study_id)
        with entry.lock:
            study, history = self._read_changes(study_id, entry)
            while entry.revision != study.revision:
                study, history = self._read_changes(study_id, entry)
            yield study, history

    def _read_changes(self, study_id: str, entry: _Entry) -> tuple[StoredStudy, History]:
        """Bring the entry nearer to the study's revision, by one short read."""
        with self._store.read() as transaction:
            study = transaction.study(study_id)
            if entry.history is None or entry.problem != study.problem:
                candidates = stored_candidates(transaction.candidates(study))
                entry.history = History(study.definition, transaction.older_results(study), candidates)
                entry.revision = 0
                entry.problem = study.problem
            trials, revision = transaction.changed_trials(study, entry.revision, _TRIALS_PER_READ)
            if any(trial.number > study.trial_count - RECENT_CURVES for trial in trials):
                trials = transaction.reports.attach(study, trials)
        entry.history.update(trials)
        entry.revision = revision
        return study, entry.history

    def _entry(self, study_id: str) -> _Entry:
        with self._lock:
            if study_id not in self._entries:
                self._make_room()
                self._entries[study_id] = _Entry()
            self._entries.move_to_end(study_id)
            self._drop_old_fit()
            return self._entries[study_id]

    def _make_room(self) -> None:
        """Evict the studies that were used least recently."""
        kept = sum(entry.trial_count for entry in self._entries.values())
        while len(self._entries) >= STUDIES_KEPT or (kept > _TRIALS_KEPT and self._entries):
            _, evicted = self._entries.popitem(last=False)
            kept -= evicted.trial_count

    def _drop_old_fit(self) -> None:
        """That of the one study which has just ceased to be among the latest."""
        older = islice(reversed(self._entries.values()), _FITS_KEPT, None)
        entry = next(older, None)
        if entry and entry.history and not entry.lock.locked():
            entry.history.forget_derived()
