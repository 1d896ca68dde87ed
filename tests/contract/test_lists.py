import threading
from itertools import islice

import pytest

import bayesopt as bo

LINE = {"x": bo.Float(0, 1)}


def test_studies_are_filtered_and_sorted(client, name):
    first, second, third = (
        client.create_study(f"{name} {suffix}", LINE, minimize="y") for suffix in ("b 5%", "A", "c")
    )
    first.annotate(tags=["GPU", "draft"], note="a\0b")
    second.annotate(tags=["gpu"])
    first.ask()

    def found(**options):
        return [study.name.removeprefix(name) for study in client.studies(**{"search": name.upper(), **options})]

    assert found() == [" b 5%", " A", " c"]
    assert (found(order_by="name"), found(order_by="-created")) == ([" A", " b 5%", " c"], [" c", " A", " b 5%"])
    assert found(order_by="-updated")[0] == " b 5%"
    assert (found(tag="gpu"), found(tag="gp"), found(search=f"{name} _"), found(owner="nobody")) == ([" A"], [], [], [])
    assert (first.summary().tags, first.summary().note, third.summary().tags) == (("GPU", "draft"), "a\0b", ())
    with pytest.raises(bo.InvalidArgument, match="order_by"):
        found(order_by="size")


def test_trials_are_filtered_and_sorted_across_pages(create):
    study = create(LINE, maximize="yield")
    study.add_many(({"x": 0.5}, (7 * i) % 1100) for i in range(1100))
    study.annotate(study.enqueue({"x": 0}), tags=["plate 2"], note="spare")
    study.annotate(3, tags=["plate 2"])
    assert [t.metrics.get("yield") for t in study.trials(order_by="-yield")] == [*range(1099, -1, -1), None]
    assert [t.number for t in study.trials(tag="plate 2", order_by="-number")] == [1101, 3]
    assert [t.metrics for t in study.trials("completed", order_by="yield", limit=2)] == [{"yield": 0}, {"yield": 1}]
    assert (study.trial(1101).note, study.trial(3).tags) == ("spare", ("plate 2",))


def test_watching_yields_events_as_they_happen(create):
    study = create()
    study.ask()
    events = study.watch()
    threading.Timer(0.1, lambda: study.tell(study.ask(), 1.0)).start()
    assert [(event.kind, event.trial) for event in islice(events, 2)] == [("running", 2), ("completed", 2)]
    assert next(study.watch(after=0)).kind == "created"


def test_a_search_ignores_letter_case_beyond_ascii(client, name):
    client.create_study(f"Ölbad {name}", {"x": bo.Float(0, 1)}, minimize="y")
    assert [study.name for study in client.studies(search=f"ölBAD {name}")] == [f"Ölbad {name}"]
