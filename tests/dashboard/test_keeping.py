"""A colleague, an outage, a reload or an odd name never makes the page store what was not meant."""

import pytest

import bayesopt as bo
from tests.browser import CLIPBOARD, cell, fill_in, paste, press, press_by_key, tab, type_into

SPACE = {"x": bo.Float(0, 100), "z": bo.Float(0, 100)}


@pytest.fixture
def study(ann):
    return ann.create_study("a", SPACE, maximize="yield", outcome_constraints=["haze <= 2", "tar <= 5"], seed=0)


def result(value):
    return {"yield": value, "haze": 1, "tar": 1}


def test_a_pasted_block_goes_by_its_header_and_its_trial_numbers(open_tab, study, expect):
    study.ask_many(3)
    page = open_tab(study, "Bench", permissions=CLIPBOARD)
    cell(page, "yield", 1).click()
    paste(page, 'Yield\ttar\thaze\tNote\n80\t4\t1\t"two\nlines"\n')
    expect(cell(page, "tar", 1)).to_have_value("4")
    paste(page, "Yield\tsmell\n1\t2\n")
    expect(page.get_by_text('no column "smell"')).to_be_visible()
    paste(page, "Trial\tyield\thaze\ttar\n3\t83\t0\t0\n2\t82\t0\t0\n")
    press(page, "Save 3 results")
    expect(page.get_by_text("Saved 3 results")).to_be_visible()
    assert [trial.metrics["yield"] for trial in study.trials()] == [80, 82, 83]
    assert (study.trial(1).metrics["haze"], study.trial(1).note) == (1, "two lines")


def test_undo_spares_a_colleagues_later_change_and_takes_back_a_return_to_the_bench(open_tab, study, expect):
    study.ask()
    page = open_tab(study, "Bench")
    type_into(cell(page, "yield", 1), "40\n1\n1\n\n")
    expect(page.get_by_text("Saved 1 result")).to_be_visible()
    study.correct(1, result(45), params={"x": 7}, reason="weighed again")
    corrected = study.trial(1)
    press(page, "Undo")
    expect(page.get_by_role("alert")).to_contain_text("Trial 1 has been changed since")
    tab(page, "Trials")
    press(page, "Open trial 1")
    press(page, "Back to the bench")
    expect(page.get_by_text("is back on the bench")).to_be_visible()
    press(page, "Undo")
    expect(page.get_by_text("Undone.")).to_be_visible()
    assert (study.trial(1).params, study.trial(1).metrics) == (corrected.params, corrected.metrics)


def test_a_correction_sends_one_setting_and_its_undo_keeps_a_bound(open_tab, study, expect, tmp_path):
    def let_a_colleague_go_first(route):
        study.correct(1, {}, params={"z": 9}, reason="read again")
        route.continue_()

    sheet = tmp_path / "old.csv"
    sheet.write_text("x,z,yield,haze,tar\n1,2,50,>2,1\n")
    study.import_table(sheet)
    page = open_tab(study, "Trials")
    expect(page.locator("td strong")).to_have_text(["50", ">2", "1"])
    press(page, "Open trial 1")
    page.get_by_text("Settings really run").click()
    fill_in(page, {"x": "5", "haze": "1", "Reason": "misread"})
    page.route("**/Correct", let_a_colleague_go_first, times=1)
    press(page, "Correct")
    expect(page.get_by_text("Trial 1 is corrected")).to_be_visible()
    assert study.trial(1).params == {"x": 5, "z": 9}
    press(page, "Undo")
    expect(page.get_by_text("Undone.", exact=False).first).to_be_visible()
    assert (study.trial(1).params, study.trial(1).feasible) == ({"x": 1, "z": 9}, False)


def test_an_outage_loses_no_result_and_asks_once(open_tab, study, expect):
    def lose_the_reply(route):
        route.fetch()
        route.fulfill(body="cut short")

    page = open_tab(study, "Bench")
    page.route("**/Ask", lose_the_reply)
    press(page, "Ask for trials")
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
    page.unroute("**/Ask")
    with page.expect_response("**/Ask"):
        press_by_key(page, "Ask for trials")
    assert len(study.trials()) == 1
    page.route("**/TellMany", lambda route: route.fulfill(status=403, json={"message": "a proxy's own refusal"}))
    type_into(cell(page, "yield", 1), "40\n1\n1\n\n")
    expect(page.get_by_role("alert")).to_contain_text("403")
    page.route("**/GetStudy", lambda route: route.fulfill(body="cut short"), times=1)
    page.reload()
    expect(cell(page, "yield", 1)).to_have_value("40")


def test_edited_settings_outlast_a_reload_and_join_a_colleagues(open_tab, study, expect):
    page = open_tab(study, "Settings")
    press(page, "See the effect")
    expect(page.get_by_role("alert")).to_have_text("Nothing was changed.")
    fill_in(page, {"To": "50"})
    fill_in(page, {"At most": "3"}, place=1)
    type_into(page.get_by_label("Rules that"), "x <= z")
    page.reload()
    press(page, "See the effect")
    expect(page.get_by_role("button", name="Apply these changes")).to_be_visible()
    study.update(outcome_constraints=["haze <= 2", "tar <= 4"], constraints=["z >= 1"])
    study.update_space({"x": bo.Float(10, 100)})
    expect(page.get_by_label("From").first).to_have_value("10")
    press_by_key(page, "See the effect")
    press_by_key(page, "Apply these changes")
    expect(page.get_by_text("The study is changed")).to_be_visible()
    changed = study.definition
    assert changed.space["x"] == bo.Float(10, 50)
    assert (changed.outcome_constraints, changed.constraints) == (("haze <= 3", "tar <= 4"), ("z >= 1", "x <= z"))


def test_an_import_does_no_more_than_its_preview_said(open_tab, study, expect, tmp_path):
    study.ask()
    sheet = tmp_path / "plate.csv"
    sheet.write_text("trial,yield,haze,tar\n1,50,1,1\n")
    page = open_tab(study, "Trials")
    page.route("**/ListEvents", lambda route: route.fulfill(json={"events": []}))  # news that has not arrived yet
    page.reload()
    press(page, "Upload a sheet")
    page.get_by_label("Choose a CSV").set_input_files(sheet)
    type_into(page.get_by_label("Reason, to change"), "r")
    expect(page.get_by_role("dialog")).to_contain_text("finish 1 trial")
    study.tell(1, result(45))
    press(page, "Import")
    expect(page.get_by_role("alert")).to_contain_text("has changed since")
    assert study.trial(1).metrics["yield"] == 45


def test_choices_that_look_alike_and_odd_names_stay_apart(open_tab, ann, expect):
    space = {
        "constructor": bo.Categorical([1, "1", "Co", "CO"]),
        "children": bo.Float(0, 1, when={"constructor": "Co"}),
        "__proto__": bo.Ordinal([0.5, 1.0]),
    }
    study = ann.create_study("a", space, maximize="toString")
    for choice in (1, "CO"):
        study.enqueue({"constructor": choice, "__proto__": 0.5})
    study.ask_many(2)
    page = open_tab(study, "Bench")
    page.get_by_label("Edit the settings really run").check()
    expect(cell(page, "children", 2)).to_be_hidden()
    cell(page, "constructor", 1).select_option('"1"')
    type_into(cell(page, "toString", 1), "5\n\n\n")
    expect(page.get_by_text("Saved 1 result")).to_be_visible()
    assert study.trial(1).params == {"constructor": "1", "__proto__": 0.5}

    tab(page, "Settings")
    page.get_by_label("Choices, with").first.press("End")
    page.keyboard.type("; 4")
    type_into(page.get_by_label("Choices, with").last, "0,5; 1; 2")
    press(page, "Remove the condition")
    fill_in(page, {"In past trials it was": "0"})
    page.get_by_text("More", exact=True).last.click()
    press(page, "Add a condition")
    page.get_by_label("Only when").select_option("constructor")
    fill_in(page, {"Is one of": '"1"; 4'})
    press(page, "See the effect")
    expect(page.get_by_text("do not meet the new conditions lose their value of __proto__")).to_be_visible()
    press_by_key(page, "Apply these changes")
    expect(page.get_by_text("The study is changed")).to_be_visible()
    changed = study.definition.space
    assert (
        repr((changed["constructor"].values, changed["__proto__"].values))
        == "((1, '1', 'Co', 'CO', 4), (0.5, 1.0, 2.0))"
    )
    assert study.trial(1).params == {"constructor": "1", "children": 0, "__proto__": 0.5}


def test_a_new_study_never_silently_lacks_its_sheet_or_opens_an_older_one(visit, ann, expect, tmp_path):
    older = ann.create_study("constructor", {"x": bo.Float(0, 1)}, maximize="y", budget=5)
    older.add_many([({"x": 0.1}, 1), ({"x": 0.9}, 2)])
    candidates = tmp_path / "stock.csv"
    candidates.write_text("x\n0.2\n0.4\n")
    page = visit(ann.sign_in_link())
    page.get_by_role("link", name="New study").click()
    fill_in(page, {"Result": "y", "Parameter": "x", "From": "0", "To": "1", "Study name": "constructor"})
    expect(page.get_by_role("checkbox", name="constructor")).not_to_be_checked()
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("already a study")
    page.get_by_label("Suggest only the rows").set_input_files(candidates)
    expect(page.get_by_role("button", name="Remove the sheet")).to_be_visible()
    page.reload()
    type_into(page.get_by_label("Study name"), "b\n")
    expect(page.get_by_role("alert")).to_contain_text("Choose stock.csv again")
