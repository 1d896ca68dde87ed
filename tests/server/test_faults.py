"""Short versions of the fault and load benchmarks."""

import psutil
import pytest

from benchmarks.faults import ordeal
from benchmarks.load import our_throughput

fills_a_disk = pytest.mark.skipif(not hasattr(psutil.Process, "rlimit"), reason="cannot limit a process's files here")


@fills_a_disk
@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_nothing_is_lost_doubled_or_stranded(request, database):
    tally, harm = ordeal(2, 32, request.getfixturevalue("postgres") if database == "postgres" else None)
    assert tally["acknowledged"] >= 32
    assert harm == dict.fromkeys(harm, 0)


@fills_a_disk
@pytest.mark.parametrize(("build", "symptom"), [("no-receipts", "stranded"), ("loses-results", "lost")])
def test_the_check_catches_a_broken_build(build, symptom):
    assert ordeal(1, 32, build=build, drops=0.4)[1][symptom] > 0


def test_many_workers_on_many_studies_meet_no_error(tmp_path):
    assert our_throughput(tmp_path, seconds=1)[1] == 0
