import os
import pty
import subprocess
import sys

import pytest
import urllib3

import bayesopt as bo
from tests import browser
from tests.browser import press, tab, type_into
from tests.functions import bowl, run

expect = pytest.importorskip("playwright.sync_api", reason="needs the `large` extra").expect
expect.set_options(timeout=30_000)
pytestmark = pytest.mark.skipif(not browser.CHROMIUM, reason="Chromium is not installed")
SPACE = {"x": bo.Float(0, 1), "z": bo.Float(0, 1)}


def test_a_whole_study_from_the_page(visit, member, tmp_path):
    (_, ann), (bobs_name, bob) = member(), member()
    page = visit(ann.sign_in_link(), refusals=[400])
    expect(page.get_by_text("No studies yet")).to_be_visible()
    assert "bo_" not in page.url
    press(page, "New study")
    press(page, "Add a parameter")
    for label, typed in {
        "Study name": "bake",
        "Result": "rise",
        "Parameter": "heat",
        "From": "250",
        "To": "150",
    }.items():
        type_into(page.get_by_label(label, exact=True).first, typed)
    type_into(page.get_by_label("Parameter", exact=True).last, "flour")
    page.get_by_label("Kind").last.select_option("choices")
    type_into(page.get_by_label("Choices, with").last, "rye; wheat")
    press(page, "Create")
    expect(page.get_by_role("alert")).to_contain_text("low (250.0) is above high")
    type_into(page.get_by_label("From", exact=True).first, "100")
    press(page, "Create")
    tab(page, "Sharing")
    type_into(page.get_by_label("User"), bobs_name)
    page.get_by_label("Role").select_option("editor")
    press(page, "Share")
    expect(page.get_by_role("cell", name=bobs_name)).to_be_visible()

    page, study = visit(bob.sign_in_link()), ann.study("bake")
    page.get_by_role("link", name="bake").click()
    page.get_by_role("link", name="Ask for the first trials").click()
    type_into(page.get_by_label("How many"), "12")
    press(page, "Ask for trials")
    type_into(page.get_by_label("rise of trial 2", exact=True), "half typed")
    type_into(page.get_by_label("rise of trial 1", exact=True), "125,5")
    page.keyboard.press("Enter")
    study.cancel(12)
    for gone in (1, 12):
        expect(page.get_by_label(f"rise of trial {gone}", exact=True)).to_have_count(0)
    expect(page.get_by_label("rise of trial 2", exact=True)).to_have_value("half typed")

    with page.expect_download() as download:
        press(page, "Download CSV")
    rows = [line.split(",") for line in download.value.path().read_text().splitlines()]
    for row in rows[2:12]:
        row[3] = str(float(row[1]) * (10 if row[0] == "5" else 1))
    (sheet := tmp_path / "filled.csv").write_text("\n".join(map(",".join, rows)))
    press(page, "Upload a sheet")
    page.get_by_label("File", exact=True).set_input_files(sheet)
    expect(page.get_by_role("dialog")).to_contain_text("This will finish 10 trials")
    assert len(study.trials("completed")) == 1
    press(page, "Import")
    expect(page.get_by_text("Nothing is running")).to_be_visible()

    tab(page, "Overview")
    expect(page.get_by_text("Trial 5 has")).to_be_visible()
    press(page, "Correct")
    type_into(page.get_by_role("dialog").get_by_label("rise"), rows[5][1])
    type_into(page.get_by_label("Reason"), "a zero too many")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Trial 5 has")).to_be_hidden()
    expect(page.get_by_text("95% sure")).to_be_visible()
    tab(page, "Model")
    expect(page.locator(".chart .main-svg:first-child")).to_have_count(6)
    type_into(page.get_by_role("textbox", name="heat"), "120")
    press(page, "Predict")
    expect(page.get_by_role("row", name="rise 120")).to_be_visible()
    tab(page, "History")
    expect(page.get_by_role("row", name="a zero too many")).to_contain_text(bobs_name)
    assert study.trial(1).metrics == {"rise": 125.5}


def test_results_can_be_typed_pasted_and_tabbed_between(visit, member):
    _, ann = member()
    study = ann.create_study("keys", SPACE, maximize="yield", track="purity")
    study.ask()
    page = visit(ann.sign_in_link(), permissions=["clipboard-read", "clipboard-write"])
    page.goto(f"{study.url}/trials")
    page.get_by_label("yield of trial 1").click()
    page.evaluate("() => navigator.clipboard.writeText('98.5')")
    page.keyboard.type("45.23")
    for key in ("Backspace", "Tab", "ControlOrMeta+v"):
        page.keyboard.press(key)
    expect(page.get_by_label("purity of trial 1")).to_have_value("98.5", timeout=5_000)
    page.keyboard.press("Enter")
    expect(page.get_by_text("Nothing is running")).to_be_visible()
    assert study.trial(1).metrics == {"yield": 45.2, "purity": 98.5}


def test_a_read_only_link_shows_everything_changes_nothing_and_can_be_revoked(visit, member):
    _, ann = member()
    study = ann.create_study("front", SPACE, minimize=["a", "b"], seed=0)
    run(study, lambda params: {"a": bowl(params), "b": params["x"]}, 8)
    study.report(study.ask(), 1, 0.5)
    owner = visit(ann.sign_in_link())
    owner.goto(f"{study.url}/sharing")
    press(owner, "Make a link")
    guest = visit(
        owner.get_by_label("Copy the link").input_value(), refusals=[401], viewport={"width": 390, "height": 800}
    )
    expect(guest.get_by_role("img", name="Pareto front")).to_be_visible()
    assert "bo_" not in guest.url
    assert guest.evaluate("() => document.documentElement.scrollWidth") <= 390
    tab(guest, "Trials")
    expect(guest.get_by_role("img", name="Learning curves")).to_be_visible()
    expect(guest.get_by_role("button")).to_have_text(["Download CSV", "Download Excel"])
    press(owner, "Revoke")
    expect(owner.get_by_text("No links yet")).to_be_visible()
    study.ask()
    expect(guest.get_by_role("alert")).to_contain_text("revoked")


def test_html_in_names_choices_and_notes_stays_text(visit, member):
    html, (_, ann) = '<b>a</b><a href="x">%{y}', member()
    study = ann.create_study(
        "<b>s", {f"p{html}": bo.Categorical([html, "<i>"]), "x": bo.Float(0, 1)}, minimize=f"m{html}"
    )
    for trial in study.ask_many(6):
        study.tell(trial, trial.params["x"], note=html)
    page = visit(ann.sign_in_link(), color_scheme="dark")
    page.get_by_label("Compare <b>s").check()
    expect(page.locator(".legendtext")).to_have_text("<b>s")
    page.get_by_role("link", name="<b>s").click()
    for name in ("Overview", "Trials", "History", "Model"):
        tab(page, name)
        expect(page.locator("main > div").last).to_contain_text(html)
        assert page.locator("main b, main i, a[href=x], svg a").count() == 0
    expect(page.locator(".chart .main-svg:first-child")).to_have_count(6)
    expect(page.locator(".xtick text").filter(has_text=html)).not_to_have_count(0)
    (chart := page.get_by_role("img", name="Importance")).scroll_into_view_if_needed()
    chart.evaluate("(chart) => Plotly.Fx.hover(chart, [{ curveNumber: 0, pointNumber: 0 }])")
    expect(chart.locator(".hoverlayer")).to_contain_text(html)


def test_another_origin_gets_no_leave_to_call(shared_server):
    headers = {"Origin": "http://127.0.0.1:1", "Access-Control-Request-Method": "POST"}
    replies = [
        urllib3.request(method, f"{shared_server.url}/v1/ListStudies", headers=headers)
        for method in ("OPTIONS", "POST")
    ]
    assert [(reply.status < 400, "Access-Control-Allow-Origin" in reply.headers) for reply in replies] == [
        (False, False)
    ] * 2


def test_the_start_up_message_signs_the_owner_in_on_a_terminal(visit, tmp_path):
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "bayesopt_server", "--db", tmp_path / "a.db", "--port", "0", "--http-port", "0"]
    with (
        subprocess.Popen(command, stdout=theirs, env=os.environ | {"XDG_STATE_HOME": str(tmp_path)}) as server,
        open(ours) as terminal,
    ):
        try:
            page = visit(next(line for line in terminal if "Open the dashboard" in line).split()[-1])
            expect(page.get_by_text("No studies yet")).to_be_visible()
            page.close()
        finally:
            server.terminate()
            os.close(theirs)
