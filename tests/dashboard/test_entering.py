"""The page stores what was typed and meant, once."""

import pytest

import bayesopt as bo
from tests import browser
from tests.browser import press, type_into

expect = pytest.importorskip("playwright.sync_api", reason="needs the `large` extra").expect
expect.set_options(timeout=30_000)
pytestmark = pytest.mark.skipif(not browser.CHROMIUM, reason="Chromium is not installed")


@pytest.fixture
def ann(member):
    return member()[1]


@pytest.fixture
def study(ann):
    return ann.create_study("a", {"x": bo.Float(0, 100)}, maximize="yield", outcome_constraints="impurity <= 2", seed=0)


@pytest.fixture
def open_trials(visit, ann, study):
    def open_trials(**options):
        page = visit(ann.sign_in_link(), **options)
        page.goto(f"{study.url}/trials")
        expect(page.get_by_role("heading", name="All trials")).to_be_visible()
        return page

    return open_trials


def result_box(page, metric, number):
    return page.get_by_label(f"{metric} of trial {number}", exact=True)


def double_click(page, name, answered):
    """As slowly as a system may allow: the page has changed, and is ready again, before the second click."""
    press(page, name)
    answered()
    page.wait_for_timeout(600)
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    page.wait_for_timeout(200)


def states(study):
    return [trial.state for trial in study.trials()]


def test_a_double_click_acts_once_on_the_row_that_was_meant(open_trials, study):
    page = open_trials()
    type_into(page.get_by_label("How many"), "4")
    double_click(page, "Ask for trials", lambda: expect(result_box(page, "yield", 4)).to_be_visible())
    assert states(study) == ["running"] * 4
    double_click(page, "Not run", lambda: expect(result_box(page, "yield", 1)).to_be_hidden())
    assert states(study) == ["cancelled", "running", "running", "running"]
    for number in (2, 3):
        type_into(result_box(page, "yield", number), "50")
    double_click(page, "Save", lambda: expect(result_box(page, "yield", 2)).to_be_hidden())
    assert states(study) == ["cancelled", "completed", "running", "running"]
    double_click(page, "Failed", lambda: expect(page.get_by_role("dialog")).to_be_visible())
    page.keyboard.type("it boiled\n")
    expect(result_box(page, "yield", 3)).to_be_hidden()
    assert study.trial(3).reason == "it boiled"


def test_a_held_enter_key_asks_once(open_trials, study):
    page = open_trials()
    page.get_by_label("How many").click()
    page.keyboard.down("Enter")
    expect(result_box(page, "yield", 1)).to_be_visible()
    expect(page.get_by_role("button", name="Ask for trials")).to_be_enabled()
    page.keyboard.down("Enter")
    page.wait_for_timeout(300)
    assert states(study) == ["running"]


def test_a_click_aimed_at_a_row_that_a_colleague_has_just_finished_spares_the_next(open_trials, study):
    study.ask_many(2)
    page = open_trials()
    page.get_by_role("button", name="Not run").first.hover()
    devtools = page.context.new_cdp_session(page)
    devtools.send("Animation.setPlaybackRate", {"playbackRate": 0})  # the moment lasts, however slow the machine
    study.cancel(1)
    expect(result_box(page, "yield", 1)).to_be_hidden()
    page.mouse.down()
    page.mouse.up()
    page.wait_for_timeout(300)
    assert states(study) == ["cancelled", "running"]


@pytest.mark.parametrize("first", [40, float("nan")], ids=["completed", "failed"])
def test_two_corrections_of_different_metrics_both_stay(open_trials, study, first):
    study.tell(study.ask(), {"yield": first, "impurity": 1})
    page = open_trials()
    press(page, "Correct")
    type_into(page.get_by_label("Reason"), "misread")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_have_text("No value was changed.")
    study.correct(1, {"yield": 45, "impurity": 1}, reason="weighed again")
    type_into(page.get_by_role("dialog").get_by_label("impurity"), "1.5\n")
    expect(page.get_by_role("dialog")).to_be_hidden()
    assert study.trial(1).metrics == {"yield": 45, "impurity": 1.5}


def test_a_correction_can_blank_a_metric_or_give_a_failed_trial_part_of_a_result(open_trials, study):
    study.fail(study.ask(), "spilt")
    page = open_trials()
    for typed, stored in [({"yield": "40"}, {"yield": 40}), ({"yield": " ", "impurity": "1"}, {"impurity": 1})]:
        page.get_by_role("button", name="Correct").press("Enter")
        for metric, text in typed.items():
            type_into(page.get_by_role("dialog").get_by_label(metric), text)
        type_into(page.get_by_label("Reason"), "found the notebook\n")
        expect(page.get_by_role("dialog")).to_be_hidden()
        assert study.trial(1).metrics == stored


def test_a_result_is_stored_only_when_it_is_whole_and_has_one_reading(open_trials, study):
    study.ask()
    page = open_trials()
    type_into(result_box(page, "yield", 1), "0.99998\n")
    expect(result_box(page, "impurity", 1)).to_be_focused(timeout=5_000)
    for typed, refusal in [("1e999", "too large"), ("+1,234", "Type +1234 or +1.234")]:
        type_into(result_box(page, "impurity", 1), f"{typed}\n")
        expect(page.get_by_role("alert")).to_contain_text(refusal)
    type_into(result_box(page, "impurity", 1), "2,0004\n")
    expect(page.locator("td strong")).to_have_text(["0.99998", "2.0004"])
    assert study.trial(1).metrics == {"yield": 0.99998, "impurity": 2.0004}


def test_a_box_stands_under_the_name_of_the_metric_that_it_stores(open_trials, study):
    study.update(track="haze")
    study.ask()
    table = open_trials().get_by_role("table").filter(has_text="Not run")
    expect(table.get_by_role("textbox").last).to_have_accessible_name("haze of trial 1")
    study.update(outcome_constraints="haze <= 2")
    expect(table.get_by_role("textbox").last).to_have_accessible_name("impurity of trial 1")
    assert table.locator("th").all_inner_texts()[-4:] == ["yield", "haze", "impurity", ""]


def test_settings_have_every_digit_and_attrs_are_text(open_trials, study):
    study.add({"x": 41.94454}, {"yield": 1, "impurity": 1}, attrs={"<b>lot": "<i>007", "rerun": False})
    study.enqueue({"x": 12.345678})
    study.ask()
    page = open_trials()
    expect(page.get_by_role("cell", name="12.345678", exact=True)).to_have_count(2, timeout=5_000)
    expect(page.get_by_role("row", name="41.94454").locator(".attr")).to_have_text(["<b>lot: <i>007", "rerun: false"])
    browser.tab(page, "Overview")
    expect(page.get_by_role("definition")).to_have_text("41.94454")


def test_a_sheet_is_stored_only_as_it_was_previewed(open_trials, study, tmp_path):
    page = open_trials()
    (sheet := tmp_path / "plate.csv").write_text("x,yield,impurity\n1,2,3\n")
    page.route("**/ImportTable", lambda route: route.fulfill(body="cut short"), times=1)
    press(page, "Upload a sheet")
    page.get_by_label("File", exact=True).set_input_files(sheet)
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
    press(page, "Import")
    expect(page.get_by_role("alert")).to_contain_text("Nothing is stored yet", timeout=5_000)
    expect(page.get_by_role("dialog")).to_contain_text("add 1")
    assert states(study) == []
    page.get_by_role("button", name="Import").press("Enter")
    expect(page.get_by_role("dialog")).to_be_hidden()
    assert states(study) == ["completed"]


def test_a_preview_calls_only_a_changed_result_a_correction(open_trials, study, tmp_path):
    study.add({"x": 1}, {"yield": 2, "impurity": 1})
    sheet = tmp_path / "plate.csv"
    sheet.write_text("trial,yield,impurity,note\n1,2,1,cloudy\n")
    page = open_trials()
    press(page, "Upload a sheet")
    page.get_by_label("File", exact=True).set_input_files(sheet)
    preview = page.get_by_role("dialog").get_by_role("status").first
    expect(preview).to_contain_text("edit 1", timeout=5_000)
    expect(preview).not_to_contain_text("correct")


def test_a_new_study_has_the_parameters_that_were_meant(visit, ann):
    page = visit(ann.sign_in_link())
    press(page, "New study")
    type_into(page.get_by_label("Study name"), "b")
    type_into(page.get_by_label("Result", exact=True), "yield")
    page.get_by_label("Kind").select_option("ordered choices")
    type_into(page.get_by_label("Choices, with"), "0.5, 1.0, 2.0\t")
    press(page, "Create")
    expect(page.get_by_role("alert")).to_contain_text("needs a name", timeout=5_000)
    type_into(page.get_by_label("Parameter", exact=True), "equivalents")
    press(page, "Create")
    expect(page.get_by_role("alert")).to_contain_text("semicolons")
    type_into(page.get_by_label("Choices, with"), "0.5; 1.0; 2.0")
    press(page, "Add a parameter")
    for typed in ("seed", "whole", "0", "9007199254740993"):
        page.keyboard.type(typed)
        page.keyboard.press("Tab")
    press(page, "Create")
    expect(page.get_by_role("heading", name="To run")).to_be_visible()
    space = ann.study("b").definition.space
    assert (list(space["equivalents"].values), space["seed"].high) == ([0.5, 1.0, 2.0], 2**53 + 1)
