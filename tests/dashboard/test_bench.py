"""The bench stores what was typed and meant, once, and loses none of it."""

import pytest

import bayesopt as bo
from tests.browser import CLIPBOARD, OTHER_ENGINE, cell, paste, press, tab, type_into

PHONE = {"viewport": {"width": 390, "height": 700}, "has_touch": True, "is_mobile": True}


@pytest.fixture
def study(ann):
    return ann.create_study("a", {"x": bo.Float(0, 100)}, maximize="yield", outcome_constraints="impurity <= 2", seed=0)


def states(study):
    return [trial.state for trial in study.trials()]


@pytest.mark.parametrize("engine", [OTHER_ENGINE])
def test_a_plate_is_typed_by_keyboard_and_saved_together_once_it_is_whole(open_tab, study, expect):
    page = open_tab(study, "Bench")
    type_into(page.get_by_label("How many"), "3\n")
    type_into(cell(page, "yield", 1), "0.99998\n2,0004\n45\n")
    expect(cell(page, "impurity", 2)).to_be_focused()
    for typed, refusal in [("", "Trial 2: impurity is blank"), ("1e999", "too large"), ("1,234", "1234 or 1.234")]:
        type_into(cell(page, "impurity", 2), typed)
        page.keyboard.press("Control+Enter")
        expect(page.get_by_role("alert")).to_contain_text(refusal)
    assert states(study) == ["running"] * 3
    page.reload()
    type_into(cell(page, "impurity", 2), "-\n\n\n\n")
    expect(page.get_by_text("Saved 2 results")).to_be_visible()
    assert [trial.metrics for trial in study.trials()] == [{"yield": 0.99998, "impurity": 2.0004}, {"yield": 45}, {}]
    tab(page, "Trials")
    expect(page.locator("td strong")).to_have_text(["45", "0.99998", "2.0004"])


def test_a_pasted_block_with_the_settings_really_run_is_saved_and_undone(open_tab, study, expect):
    planned = study.ask_many(2)
    page = open_tab(study, "Bench", permissions=CLIPBOARD)
    page.get_by_label("Edit the settings really run").check()
    cell(page, "x", 2).click()
    paste(page, "1\t2\t3\n4\t5\t6\n")
    expect(page.get_by_text("Nothing was pasted")).to_be_visible()
    page.keyboard.press("ArrowUp")
    paste(page, "X\tYield\tImpurity\tNote\r\n12,5\t80\t1\r\n13\t81\t3\tcloudy\r\n")
    press(page, "Save 2 results")
    expect(page.get_by_text("Nothing is running")).to_be_visible()
    stored = [(trial.params["x"], trial.metrics["yield"], trial.note, trial.planned) for trial in study.trials()]
    assert stored == [(12.5, 80, "", planned[0].params), (13, 81, "cloudy", planned[1].params)]
    press(page, "Undo")
    expect(cell(page, "yield", 2)).to_have_value("81")
    assert [(each.state, each.params, each.metrics) for each in study.trials()] == [
        ("running", each.params, {}) for each in planned
    ]


def test_what_is_typed_outlasts_a_colleague_and_a_new_definition(open_tab, study, expect):
    study.ask_many(2)
    page = open_tab(study, "Bench")
    type_into(cell(page, "yield", 1), "41")
    type_into(cell(page, "yield", 2), "5")
    study.tell(1, {"yield": 40, "impurity": 1})
    study.update(track="haze")
    expect(page.get_by_text("You typed yield 41")).to_be_visible()
    expect(cell(page, "haze", 2)).to_be_visible()
    page.keyboard.type("2\n1")
    press(page, "Save 1 result")
    expect(page.get_by_text("Nothing is running")).to_be_visible()
    assert [trial.metrics["yield"] for trial in study.trials()] == [40, 52]


def test_a_double_click_or_a_held_key_asks_once(open_tab, study, expect):
    page = open_tab(study, "Bench")
    press(page, "Ask for trials")
    expect(cell(page, "yield", 1)).to_be_visible()
    page.wait_for_timeout(600)  # as slowly as a system may allow
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    page.get_by_label("How many").focus()
    page.keyboard.down("Enter")
    expect(cell(page, "yield", 2)).to_be_visible()
    page.keyboard.down("Enter")
    page.wait_for_timeout(300)
    assert states(study) == ["running"] * 2


def test_on_a_phone_each_trial_is_a_card_and_a_skip_can_be_undone(open_tab, study, expect):
    for x in range(120):
        study.enqueue({"x": x / 2 + 0.123456})
    study.ask_many(120)
    page = open_tab(study, "Bench", **PHONE)
    cell(page, "yield", 120).tap()
    number = page.get_by_label("Open trial 120")
    expect(number).to_be_in_viewport()
    expect(page.get_by_text("59.623456")).to_be_in_viewport()
    assert number.bounding_box()["height"] >= 44
    assert page.evaluate("() => document.documentElement.scrollWidth") <= 390
    number.tap()
    page.get_by_role("button", name="Skip").tap()
    expect(number).to_be_hidden()
    assert study.trial(120).skipped
    page.get_by_role("button", name="Undo").tap()
    expect(number).to_be_visible()
    assert (study.trial(120).state, study.trial(120).skipped) == ("running", False)


def test_a_plate_is_downloaded_and_printed_by_itself(open_tab, study, expect):
    study.add({"x": 1}, {"yield": 1, "impurity": 1})
    study.ask_many(2)
    page = open_tab(study, "Bench")
    with page.expect_download() as download:
        press(page, "Download CSV")
    assert [line.split(",")[0] for line in download.value.path().read_text().splitlines()[1:]] == ["2", "3"]
    page.emulate_media(media="print")
    expect(page.get_by_role("button")).to_have_text(["2", "3"])


@pytest.mark.parametrize("first", [40, float("nan")], ids=["completed", "failed"])
def test_two_corrections_of_different_metrics_both_stay(open_tab, study, expect, first):
    study.tell(study.ask(), {"yield": first, "impurity": 1})
    page = open_tab(study, "Trials")
    press(page, "Open trial 1")
    type_into(page.get_by_label("Reason"), "misread\n")
    expect(page.get_by_role("alert")).to_have_text("No value was changed.")
    type_into(page.get_by_role("dialog").get_by_label("impurity"), "1.5")
    page.keyboard.press("Escape")
    press(page, "Open trial 1")
    study.correct(1, {"yield": 45, "impurity": 1}, reason="weighed again")
    page.get_by_label("Reason").press("Enter")
    expect(page.get_by_role("dialog")).to_be_hidden()
    assert study.trial(1).metrics == {"yield": 45, "impurity": 1.5}
    press(page, "Undo")
    expect(page.get_by_text("Undone.", exact=False).first).to_be_visible()
    assert study.trial(1).metrics == {"yield": 45, "impurity": 1}
