import pytest

import bayesopt as bo
from tests import browser
from tests.browser import OTHER_ENGINE, press, serious_faults, tab, type_into

HTML = '<b>a</b><a href="x">'
GRID = [(x / 4, z / 3) for x in range(5) for z in range(4)]


@pytest.fixture
def study(ann):
    """With three objectives, a limit, a curve, and markup wherever a user can write."""
    space = {"x": bo.Float(0, 1), "z": bo.Float(0, 1), f"p{HTML}": bo.Categorical([HTML, "<i>"])}
    study = ann.create_study("<b>s", space, minimize=[f"a{HTML}", "b", "c"], outcome_constraints="b <= 0.9", seed=0)
    study.add_many(({"x": x, "z": z, f"p{HTML}": HTML}, {f"a{HTML}": x, "b": 1 - x, "c": z}) for x, z in GRID)
    study.annotate(1, note=HTML, attrs={HTML: HTML})
    study.report(study.ask(), 1, 0.5)
    return study


@pytest.mark.skipif(not browser.AXE.exists(), reason="needs `npm install`")
@pytest.mark.parametrize("options", [{}, {"color_scheme": "dark", "viewport": {"width": 390, "height": 800}}])
def test_every_screen_is_accessible_and_users_text_stays_text(open_tab, study, expect, options, tmp_path):
    def require_sound(name):
        expect(page.get_by_text("Loading…").or_(page.get_by_text("Fitting the model…"))).to_have_count(0)
        assert (name, serious_faults(page)) == (name, [])
        assert page.locator("b, i, a[href=x], [role=alert]").count() == 0
        assert page.evaluate("() => document.documentElement.scrollWidth <= innerWidth"), name

    page = open_tab(study, "Overview", **options)
    for name in ("Overview", "Model", "Bench", "History", "Settings", "Sharing", "Trials"):
        tab(page, name)
        expect(page.get_by_role("link", name=name, exact=True)).to_have_attribute("aria-current", "page")
        require_sound(name)
    press(page, "Open trial 1")
    expect(page.get_by_role("dialog")).to_contain_text(f"{HTML}: {HTML}")
    require_sound("a trial")
    page.keyboard.press("Escape")
    with page.expect_download() as download:
        press(page, "Download report")
    page.get_by_role("link", name="bayesopt").click()
    page.get_by_label("Compare <b>s").check()
    expect(page.locator(".legend")).to_have_text("<b>s")
    require_sound("studies")
    download.value.save_as(tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.get_by_role("heading", level=1)).to_have_text("<b>s")
    require_sound("the report")


@pytest.mark.parametrize("engine", [OTHER_ENGINE])
def test_a_trial_is_picked_from_the_trade_off_and_no_answer_stands_beside_other_inputs(open_tab, study, expect):
    page = open_tab(study, "Overview")
    expect(page.get_by_role("img", name="against")).to_have_count(3)
    page.get_by_role("img", name="against").first.locator('circle[data-trial="9"]').click()
    expect(page.get_by_role("dialog", name="Trial 9")).to_contain_text("x0.5z0")
    press(page, "Close")
    tab(page, "Model")
    type_into(page.get_by_role("textbox", name="z", exact=True), "0,25\n")
    answer = page.get_by_role("group", name="Prediction")
    expect(answer.get_by_role("row").last).to_contain_text("c0.2")
    page.keyboard.type("1")
    expect(answer).to_be_hidden()


def test_a_page_says_when_it_is_not_up_to_date(visit, ann, expect):
    study = ann.create_study("s", {"x": bo.Float(0, 1)}, minimize="y")
    page = visit(ann.sign_in_link())
    page.get_by_role("link", name="s", exact=True).click()
    expect(page.get_by_text("No results yet")).to_be_visible()
    page.route("**/ListEvents", lambda route: route.fulfill(body="cut short"))
    study.add({"x": 0.5}, 7.25)
    expect(page.get_by_text("Not up to date")).to_be_visible()
    page.unroute("**/ListEvents")
    expect(page.get_by_text("7.25 y, measured")).to_be_visible()
    expect(page.get_by_text("Not up to date")).to_be_hidden()
