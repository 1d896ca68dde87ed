"""Reports, comparisons, and the calls that mend a slip."""

import re

import pytest

import bayesopt as bo
from bayesopt.v1 import service_pb2 as pb
from bayesopt.wire.changes import changes_of
from tests.waiting import eventually

LINE = {"x": bo.Float(0, 1)}


def test_a_report_has_the_findings_and_replaces_only_a_report(create, tmp_path):
    study = create(LINE)
    study.add_many(({"x": i / 10}, (i - 3) ** 2) for i in range(11))
    study.annotate(2, note="<script>alert(1)</script>")
    for _ in range(2):
        study.export(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "Goal: minimize loss" in page
    assert f"<dt>x</dt><dd>{study.recommend().params['x']}</dd>" in page
    headings = ["Recommended settings", "Best observed", "Progress", "What matters", "What was varied", "Trials"]
    assert re.findall("<h2>(.*?)</h2>", page) == headings
    assert "&lt;script&gt;alert(1)" in page
    assert not re.search("<script|src=|href=|url\\(", page)
    (tmp_path / "mine.html").write_text("<p>my own</p>")
    with pytest.raises(bo.Conflict):
        study.export(tmp_path / "mine.html")


@pytest.mark.parametrize("count", [0, 1, 14])
@pytest.mark.parametrize(
    "goal",
    [{"explore": "y"}, {"target": {"y": 1}}, {"minimize": None, "outcome_constraints": "0 <= y <= 1"}],
    ids=["explore", "target", "limits"],
)
def test_every_kind_of_study_has_a_report_from_its_start(local, goal, count):
    study = local({"x": bo.Int(1, 20, log=True), "fixed": bo.Float(1, 1), "o": bo.Ordinal([1, 2])}, **goal)
    study.add_many(({"x": i + 1, "fixed": 1, "o": 1 + i % 2}, i / 7) for i in range(count))
    assert study.to_bytes("html").count(b"<td>completed</td>") >= count


def test_studies_are_compared_by_their_best_and_their_progress(client, create):
    first = create(LINE)
    second = create(LINE, maximize="gain")
    first.add_many(({"x": x}, loss) for x, loss in [(0.1, 5), (0.2, 7), (0.3, 2)])
    found = client.compare([first.name, second.name])
    own, empty = found.values()
    assert (own.best.params, own.progress, own.best_after(2)) == ({"x": 0.3}, [(1, 5), (3, 2)], 5)
    assert (empty.metric, empty.best, empty.progress) == ("gain", None, [])


def test_several_results_are_told_all_or_none(create):
    study = create(LINE)
    study.ask_many(3)
    study.tell(3, 1)

    def tell(*numbers):
        rows = [{"trial": number, "result": {"metrics": {"loss": 9}}} for number in numbers]
        study._connection.call(pb.TellManyRequest(study=study.name, rows=rows))

    for numbers, error in [((1, 3), bo.Conflict), ((1, 1), bo.InvalidArgument), ((1, 4), bo.NotFound)]:
        with pytest.raises(error):
            tell(*numbers)
    assert len(study.trials("running")) == 2
    tell(1, 2)
    assert [trial.metrics["loss"] for trial in study.trials()] == [9, 9, 1]


def test_several_late_results_cancel_the_retries_of_their_expired_trials(local):
    study = local(LINE, lease=0.001)
    study.ask_many(2)
    eventually(lambda: len(study.trials("expired")) == 2)
    rows = [{"trial": 1, "result": {"metrics": {"loss": 9}}}]
    study._connection.call(pb.TellManyRequest(study=study.name, rows=rows))
    assert [trial.state for trial in study.trials()] == ["completed", "expired", "cancelled", "queued"]


def test_a_reopened_trial_runs_again_and_its_result_stays_in_the_history(create):
    study = create(LINE, budget=2)
    asked = study.ask()
    study.tell(asked, 1234567.1, params={"x": 0.123})
    study.correct(asked, 1234567.4, "misread")
    reopened = study.reopen(asked)
    assert (reopened.state, reopened.params, reopened.ended, study.best()) == ("running", asked.params, None, None)
    corrected, undone = map(changes_of, study.history()[-2:])
    assert corrected == ["loss: 1234567.1 → 1234567.4"]
    assert "loss: 1234567.4 → nothing" in undone
    assert study.tell(asked, 3).feasible
    assert study.summary().spent == 1
    with pytest.raises(bo.Conflict, match="never handed out"):
        study.reopen(study.add({"x": 1}, 1))


def test_a_renamed_study_keeps_its_handles_and_takes_no_name_that_is_in_use(client, create, name):
    study = create(LINE)
    other = create(LINE)
    old_name = study.name
    handle = client.study(old_name)
    with pytest.raises(bo.AlreadyExists):
        study.rename(other.name)
    study.rename(name)
    handle.add({"x": 0}, 1)
    assert len(client.study(name).trials()) == 1
    with pytest.raises(bo.NotFound):
        client.study(old_name)
