"""Making a study, and changing it, with no terminal."""

import math

import pytest

import bayesopt as bo
from tests.browser import OTHER_ENGINE, fill_in, press, press_by_key, tab, type_along, type_into

OLD_SHEET = """Runs in March
Date;Temp (°C);Solvent;Yield (%);Impurity
1.3.2026;40,5;water;41;1,5
2.3.2026;60;ethanol;55,5;2,5
3.3.2026;80;water;62;0,5
"""


@pytest.mark.parametrize("engine", [OTHER_ENGINE])
def test_an_old_sheet_becomes_a_study_with_a_mended_space(visit, ann, expect, tmp_path):
    sheet = tmp_path / "march.csv"
    sheet.write_text(OLD_SHEET)
    page = visit(ann.sign_in_link())
    page.get_by_role("link", name="Start from a sheet").click()
    page.get_by_label("Choose a CSV").set_input_files(sheet)
    press(page, "Continue")
    expect(page.get_by_role("alert")).to_contain_text("Say which result")
    page.get_by_label("Yield (%) is").select_option("maximize")
    press_by_key(page, "Continue")
    expect(page.get_by_text("3 trials will be added")).to_be_visible()
    assert ann.studies() == []
    fill_in(page, {"Parameter": "temperature", "To": "120"})
    fill_in(page, {"At most": "< 2,5"}, place=1)
    page.get_by_label("Decimal mark").select_option(",")  # which has the sheet read again, and keeps the edits
    press(page, "Continue")
    press(page, "Create the study")
    expect(page.get_by_text("Best observed")).to_be_visible()
    study = ann.study("march")
    assert study.definition.space["temperature"] == bo.Float(40.5, 120)
    assert [(trial.params["temperature"], trial.feasible) for trial in study.trials()] == [
        (40.5, True),
        (60, False),
        (80, True),
    ]
    assert study.trial(1).attrs == {"Date": "1.3.2026"}


def test_the_form_refuses_what_was_not_meant_and_outlasts_a_reload(visit, ann, expect):
    page = visit(ann.sign_in_link())
    page.get_by_role("link", name="New study").click()

    def refused(text):
        page.get_by_label("Study name").press("Enter")
        expect(page.get_by_role("alert")).to_contain_text(text)

    fill_in(page, {"Study name": "b", "Result": "yield", "From": "250", "To": "150"})
    refused("needs a name")
    fill_in(page, {"Parameter": "Yield"})
    refused("Two rows are named")
    fill_in(page, {"Parameter": "heat"})
    refused("From (250) is above To (150)")
    fill_in(page, {"To": "9007199254740993"})
    page.get_by_label("Kind").select_option("int_range")
    press(page, "Add a parameter")
    type_along(page, "equivalents", "ordered", "0.5, 1.0, 2.0")
    refused("semicolons")
    page.reload()
    type_into(page.get_by_label("Choices, with"), "0.5; 1.0; 2.0")
    press(page, "Create the study")
    expect(page.get_by_role("heading", name="To run")).to_be_visible()
    assert dict(ann.study("b").definition.space) == {
        "heat": bo.Int(250, 2**53 + 1),
        "equivalents": bo.Ordinal([0.5, 1.0, 2.0]),
    }


def test_the_form_says_all_that_a_file_can(visit, ann, expect, tmp_path):
    older = ann.create_study("older", {"base": bo.Categorical(["a", "b"]), "dose": bo.Float(0, 1)}, minimize="pH")
    older.add_many([({"base": "a", "dose": 0.5}, 6), ({"base": "b", "dose": 0.7}, 8)])
    descriptors = tmp_path / "bases.csv"
    descriptors.write_text("base,pKa\na,4.8\nb,10.3\n")
    candidates = tmp_path / "stock.csv"
    candidates.write_text("base,dose\na,0.2\na,0.4\nb,\n")
    page = visit(ann.sign_in_link())
    page.get_by_role("link", name="New study").click()
    page.get_by_label("Goal").select_option("target")
    page.get_by_label("Kind").select_option("categorical")
    press(page, "Add a parameter")
    type_along(page, "dose", "", "0,1", "1", " ")
    for more in page.get_by_text("More", exact=True).all():
        more.click()
    fill_in(page, {"Result": "pH", "Target": "7", "Lowest possible": "0", "Parameter": "base", "Seed": "3"})
    fill_in(page, {"Choices, with semicolons between": "a; b", "Budget, in trials": "9", "Study name": "full"})
    page.get_by_role("button", name="Add a condition").last.click()
    page.get_by_label("Only when").select_option("base")
    fill_in(page, {"Is one of": "a"})
    type_into(page.get_by_label("Rules that"), "dose ≤ 0,9")
    page.get_by_label("A sheet of numbers").set_input_files(descriptors)
    page.get_by_label("Suggest only the rows").set_input_files(candidates)
    page.get_by_label("older").check()
    press(page, "Create the study")
    expect(page.get_by_role("heading", name="To run")).to_be_visible()
    made = ann.study("full").definition
    assert dict(made.space) == {
        "base": bo.Categorical(["a", "b"], descriptors={"a": {"pKa": 4.8}, "b": {"pKa": 10.3}}).checked(),
        "dose": bo.Float(0.1, 1, log=True, when={"base": ("a",)}),
    }
    assert (made.target, made.bounds, made.constraints) == ({"pH": 7}, {"pH": (0, math.inf)}, ("dose <= 0.9",))
    assert (made.budget, made.seed, made.learn_from, made.candidate_count) == (9, 3, ("older",), 3)


def test_a_change_of_course_shows_its_effect_first_and_spares_a_colleagues(open_tab, ann, expect):
    space = {"x": bo.Float(0, 100), "c": bo.Categorical([None, "none", "a;b", 2])}
    study = ann.create_study("a", space, maximize="yield", outcome_constraints="haze < 2")
    study.add_many([({"x": x, "c": None}, {"yield": x, "haze": 1}) for x in (10, 90)])
    page = open_tab(study, "Settings")
    fill_in(page, {"To": "50"})
    type_into(page.get_by_label("Choices, with"), '(none); none; "a;b"; 2; new')
    study.update(budget=7)
    press(page, "See the effect")
    effects = ["Parameter x: 0 to 100 → 0 to 50", "a;b; 2; new", "can then no longer be best: 2."]
    expect(page.get_by_role("listitem")).to_contain_text(effects)
    assert study.definition.space["x"].high == 100
    press_by_key(page, "Apply these changes")
    expect(page.get_by_text("The study is changed")).to_be_visible()
    changed = study.definition
    assert (changed.space["c"].values, changed.budget) == ((None, "none", "a;b", 2, "new"), 7)
    assert (changed.outcome_constraints, study.best().number) == (("haze < 2",), 1)

    type_into(page.get_by_label("Study name"), "b\n")
    tab(page, "History")
    expect(page.get_by_role("row")).to_contain_text(["When", "name: a → b", effects[0], "Budget: none → 7", "created"])
    tab(page, "Settings")
    press(page, "Delete the study")
    type_into(page.get_by_label("Type its name"), "a\n")
    expect(page.get_by_role("alert")).to_contain_text("not the study's name")
    type_into(page.get_by_label("Type its name"), "b\n")
    expect(page.get_by_text("No studies yet")).to_be_visible()


def test_a_sheet_with_other_headers_is_matched_previewed_and_then_stored(open_tab, ann, expect, tmp_path):
    study = ann.create_study("a", {"temperature": bo.Float(0, 100)}, maximize="yield")
    sheet = tmp_path / "plate.csv"
    sheet.write_text("Temp (°C),yield\n40,45%\n")
    page = open_tab(study, "Trials")
    press(page, "Upload a sheet")
    page.get_by_label("Choose a CSV").set_input_files(sheet)
    page.get_by_label("Read Temp (°C) as").select_option("temperature")
    expect(page.get_by_role("alert")).to_contain_text("give “45% means”")
    press(page, "Import")
    expect(page.get_by_text("Nothing is stored yet")).to_be_visible()
    page.get_by_label("45% means").select_option("number")
    expect(page.get_by_role("dialog")).to_contain_text("add 1")
    assert study.trials() == []
    press_by_key(page, "Import")
    expect(page.get_by_role("dialog")).to_be_hidden()
    assert [(trial.params, trial.metrics) for trial in study.trials()] == [({"temperature": 40}, {"yield": 45})]
