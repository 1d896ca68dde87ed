import re
from xml.etree.ElementTree import fromstring

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bayesopt as bo
from bayesopt.charts.scales import Scale
from bayesopt.study import wording
from bayesopt.v1 import service_pb2 as pb

NUMBERS = st.floats(-1e300, 1e300)


def drawn(study, chart, **fields):
    request = pb.DrawResultsRequest if chart.startswith("RESULTS") else pb.DrawModelRequest
    reply = study._connection.call(request(study=study.name, chart=chart, **fields))
    return [fromstring(figure) for figure in reply.figures]


def marks(figure, kind):
    return [each for each in figure.iterfind("div/svg//*[@class]") if kind in each.get("class").split()]


def text(figure):
    return " ".join(figure.itertext())


def across(shape):
    return np.array([point.split(",") for point in shape.get("points").split()], dtype=float)


@given(st.lists(NUMBERS, min_size=1))
def test_any_values_get_ticks_that_differ_and_read_as_their_place(values):
    scale = Scale.around("y", values)
    ticks = scale.ticks()
    assert 2 <= len({label for _, label in ticks}) == len(ticks) <= 7
    read = [float(label.replace(",", "")) for _, label in ticks]
    assert scale.shares(read) == pytest.approx(scale.shares([place for place, _ in ticks]), abs=0.01)


def test_numbers_keep_the_digits_that_tell_them_apart():
    assert [wording.measurement(each) for each in (0.99998, 1234567.1, 0.1 + 0.2)] == ["0.99998", "1234567.1", "0.3"]
    assert [wording.rounded(each, 0.003) for each in (-1.44e-22, 2.00043)] == ["0", "2.0004"]
    assert wording.setting(None) != wording.setting("none")


def test_a_long_study_is_sampled_with_its_best_and_says_so(local):
    study = local({"x": bo.Float(0, 1)}, outcome_constraints="loss >= -5")
    study.add_many(({"x": 0.5}, -0.1 if i == 1233 else i % 7) for i in range(5000))
    study.fail(study.ask())
    (figure,) = drawn(study, "RESULTS_CHART_PROGRESS")
    assert re.search(r"a sample: 60\d of 5,000", text(figure))
    assert "1234" in [each.get("data-trial") for each in marks(figure, "result")]
    assert [each.get("data-trial") for each in marks(figure, "failed")] == ["5001"]
    assert len(marks(figure, "beyond")) == 1


def test_the_gain_keeps_out_of_settings_that_break_a_limit(local):
    study = local({"x": bo.Float(0, 1)}, outcome_constraints="haze <= 0.5")
    study.add_many(({"x": x}, {"loss": -x, "haze": x}) for x in (0, 0.1, 0.2, 0.3, 0.4, 0.6, 0.8, 1))
    (figure,) = drawn(study, "MODEL_CHART_SLICES")
    gain = across(*marks(figure, "gain"))
    assert 40 < gain[gain[:, 1].argmin(), 0] < 55
    assert 48 < float(marks(figure, "unlikely")[0].get("x")) < 58


def test_a_parameter_that_is_inactive_at_the_best_has_a_slice_and_a_map(local):
    space = {"c": bo.Categorical(["a", "b"]), "w": bo.Float(0, 1, when={"c": "b"}), "x": bo.Float(0, 1)}
    study = local(space)
    study.add_many(({"c": "a", "x": x}, x / 10) for x in (0, 0.5, 1))
    study.add_many(({"c": "b", "w": w, "x": x}, 1 + w) for w in (0, 0.3, 0.7, 1) for x in (0, 1))
    (along,) = [each for each in drawn(study, "MODEL_CHART_SLICES") if "w, when c is b" in text(each)]
    assert np.ptp(across(*marks(along, "model"))[:, 1]) > 25
    expected, _ = drawn(study, "MODEL_CHART_MAP", x="w", y="x")
    low, high = map(float, expected.find("p[@class='ramp']").itertext())
    assert (low, high) == pytest.approx((1, 2), abs=0.15)


def test_a_slice_over_many_choices_has_the_best_with_its_whole_name(local):
    names = [f"{'long ' * 20}{i}" for i in range(200)]
    study = local({"c": bo.Categorical(names)})
    study.add_many(({"c": names[i]}, abs(i - 77)) for i in (0, 50, 77, 77, 90, 199))
    (figure,) = drawn(study, "MODEL_CHART_SLICES")
    assert figure.find("ul[@class='rows']/li/span").text == names[77]
    assert "the 24 best of 200" in text(figure)


def test_every_curve_is_drawn_with_its_state(local):
    study = local()
    for trial, end in zip(study.ask_many(3), (0.1, 0.5, 0.9), strict=True):
        study.report(trial, 1, 1)
        study.report(trial, 2, end)
    study.tell(1, 0.1)
    study.stop(2)
    (figure,) = drawn(study, "RESULTS_CHART_CURVES")
    kinds = {each.get("data-trial"): each.get("class") for each in marks(figure, "curve")}
    assert kinds == {"1": "curve best", "2": "curve stopped", "3": "curve running"}


@pytest.mark.parametrize(("low", "high"), [(-50_000, 1_050_000), (0.99989, 1.00001), (1234567.05, 1234567.45)])
def test_long_labels_along_the_bottom_are_few_enough_for_a_phone(low, high):
    labels = [label for _, label in Scale("x", low, high).ticks(is_across=True)]
    assert len(labels) >= 2
    assert len(labels) * max(map(len, labels)) <= 33


def test_a_short_log_axis_has_ticks_all_along():
    assert [label for _, label in Scale("x", 0.9, 30, is_log=True).ticks()] == ["1", "2", "5", "10", "20"]


def test_a_cheap_run_is_called_neither_infeasible_nor_left_out_of_a_sample(local):
    study = local({"x": bo.Float(0, 1), "epochs": bo.Int(1, 9, fidelity=True)})
    study.add_many(({"x": x, "epochs": epochs}, x + 1 / epochs) for x in (0, 0.4, 0.7, 1) for epochs in (1, 9))
    (progress,) = drawn(study, "RESULTS_CHART_PROGRESS")
    assert (len(marks(progress, "cheap")), len(marks(progress, "infeasible"))) == (4, 0)
    (check,) = drawn(study, "MODEL_CHART_CHECK")
    assert "a sample" not in text(check)


def test_slices_show_the_target_and_the_limit_and_keep_choices_that_look_alike_apart(local):
    space = {"c": bo.Categorical([1, "1"]), "x": bo.Float(0, 1)}
    study = local(space, minimize=(), target={"pH": 7}, outcome_constraints="pH <= 8")
    study.add_many(({"c": c, "x": x}, 5 + 4 * x) for c in (1, "1") for x in (0, 0.4, 1))
    figures = {figure.findtext("figcaption"): figure for figure in drawn(study, "MODEL_CHART_SLICES")}
    for figure in figures.values():
        assert {"target", "breaks the limit"} <= set(figure.find("ul").itertext())
    rows = figures["c"].findall("ul[@class='rows']/li")
    assert [len(row.findall("svg/circle[@r='2.5']")) for row in rows] == [3, 3]
    assert len(figures["c"].findall(".//circle[@class='infeasible']")) == 2
