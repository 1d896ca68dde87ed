import numpy as np
import pytest

import bayesopt as bo

ATTRS = {"commit": "0071e5", "epochs": 2**60, "accuracy": 0.9, "resumed": False}


def typed(attrs):
    return {name: (type(value), value) for name, value in attrs.items()}


def test_attrs_keep_their_types_through_a_tell_an_add_and_an_export(create, client, name, tmp_path):
    study = create()
    told = study.tell(study.ask(), 1.0, attrs=ATTRS | {"accuracy": np.float64(0.9)})
    study.add(told.params, 2.0, attrs=ATTRS)
    study.export(tmp_path / "a.json")
    for trial in [told, *study.trials(), *client.import_study(name, tmp_path / "a.json").trials()]:
        assert typed(trial.attrs) == typed(ATTRS)


def test_annotating_merges_attrs_and_none_removes_one(create):
    study = create()
    study.annotate(trial := study.ask(), attrs={"operator": "night shift", "node": 3})
    study.tell(trial, float("nan"), attrs={"node": 4, "log": "a.txt"})
    study.annotate(trial, attrs={"log": None}, note="boiled")
    assert study.trial(trial).attrs == {"operator": "night shift", "node": 4}
    assert study.history()[-1].old["attrs"]["log"] == "a.txt"


def test_the_same_result_told_again_keeps_what_comes_with_it(create):
    study = create()
    study.tell(trial := study.ask(), 1.0)
    for _ in range(2):
        again = study.tell(trial, 1.0, note="late remark", attrs={"checkpoint": "a.pt"})
    assert (again.note, again.attrs) == ("late remark", {"checkpoint": "a.pt"})
    assert [event.kind for event in study.history()] == ["created", "running", "completed", "annotated"]


@pytest.mark.parametrize(
    ("attrs", "cause"),
    [
        ({"curve": [1, 2]}, "attr 'curve': expected a number, text"),
        ({"accuracy": float("nan")}, "attr 'accuracy': expected a finite number"),
        ({" ": 1}, "blank"),
        (dict.fromkeys(map(str, range(201)), 1), "201 attrs"),
    ],
)
def test_bad_attrs_are_refused_and_change_nothing(create, attrs, cause):
    study = create()
    with pytest.raises(bo.InvalidArgument, match=cause):
        study.tell(study.ask(), 1.0, attrs=attrs)
    assert study.trial(1).state == "running"


def test_a_study_has_no_attrs(create):
    with pytest.raises(bo.InvalidArgument, match="name a trial"):
        create().annotate(attrs={"a": 1})
