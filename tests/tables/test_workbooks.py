"""A workbook means what a person sees in it."""

import datetime
import shutil
import subprocess
import zipfile
from contextlib import contextmanager

import pytest
import xlsxwriter

import bayesopt as bo

ROWS = [[70, 10], [75, 20], [80, 30], [85, 40]]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "plate.xlsx"


@pytest.fixture
def study(local):
    return local({"temp": bo.Float(0, 200)}, maximize="y")


@contextmanager
def writing(path, rows=ROWS, header=("temp", "y")):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet("data")
        for row, cells in enumerate([header, *rows]):
            sheet.write_row(row, 0, cells)
        yield book, sheet


def results(study):
    return [[trial.params["temp"], trial.metrics["y"]] for trial in study.trials()]


@pytest.mark.parametrize(
    ("code", "stored", "options"),
    [
        ('0.0" %"', 45, {}),
        ('0.0" mol%"', 45, {}),
        (r"0.0\ \%", 45, {}),
        ("0.0_%", 45, {}),
        ("0.0;-0.0%", 45, {}),
        ('[Red]#,##0.0" mL";"n.d."', 45, {}),
        ("0.0%", 0.45, {"percent": "number"}),
        ('0%" (isolated)"', 0.45, {"percent": "number"}),
    ],
)
def test_a_number_is_what_its_format_shows(study, path, code, stored, options):
    with writing(path, [[70]]) as (book, sheet):
        sheet.write("B2", stored, book.add_format({"num_format": code}))
    study.import_table(path, **options)
    assert results(study) == [[70, 45]]


def test_a_format_can_make_a_number_a_bound(study, path):
    with writing(path, [[70]]) as (book, sheet):
        sheet.write("B2", 90, book.add_format({"num_format": '">"0'}))
    study.import_table(path)
    assert study.trial(1).attrs == {"y as written": ">90"}


@pytest.mark.parametrize(
    ("value", "style", "message"),
    [
        ("=A3/2", {}, "'=A3/2' is a formula that was never calculated. Open"),
        (20, {"font_strikeout": True}, "'20' is struck out"),
        (20, {"num_format": ";;;"}, "hides its value"),
        (20000, {"num_format": "#,##0,"}, "shown in thousands"),
        (46143, {"num_format": "d-mmm"}, "expected a number, got '2026-05-01'"),
    ],
)
def test_a_result_that_is_not_what_it_seems_is_refused(study, path, value, style, message):
    with writing(path) as (book, sheet):
        sheet.write("B3", value, book.add_format(style))
    with pytest.raises(bo.InvalidArgument, match=f"row 3, column 'y'.*{message}"):
        study.import_table(path)
    assert study.trials() == []


def test_a_calculated_formula_is_its_value_and_an_unused_one_does_no_harm(study, path):
    with writing(path, [[70]], ["temp", "y", "check"]) as (_, sheet):
        sheet.write_formula("B2", "=A2/2", None, 35)
        sheet.write("C2", "=B2*2")
    study.import_table(path)
    assert (results(study), study.trial(1).attrs) == ([[70, 35]], {"check": "=B2*2"})


def test_a_merged_setting_holds_for_each_of_its_rows(study, path):
    study.export_table(path, [study.enqueue({"temp": 70}) for _ in range(4)])
    with writing(path, [[number, 70, number] for number in (1, 2, 3, 4)], ["trial", "temp", "y"]) as (_, sheet):
        sheet.merge_range("B2:B5", 95, None)
    assert "merged" in study.import_table(path, correct="the block ran hot").notices[0]
    assert results(study) == [[95, 1], [95, 2], [95, 3], [95, 4]]


def test_merged_headings_and_banners_are_no_data(study, path):
    with writing(path, [[], [None, "%"], [70, 10], [80, 30]], []) as (_, sheet):
        sheet.merge_range("A1:B1", "Plate 1", None)
        sheet.merge_range("A2:A3", "temp", None)
        sheet.write("B2", "y")
    study.import_table(path)
    assert results(study) == [[70, 10], [80, 30]]


def test_a_hidden_worksheet_is_read_only_when_it_is_named(study, path):
    with writing(path) as (book, _):
        draft = book.add_worksheet("draft")
        draft.write_row(0, 0, ["trial", "temp", "y"])
        draft.write_row(1, 1, [1, 1])
        draft.hide()
    assert "not the hidden ['draft']" in study.import_table(path).notices[0]
    assert results(study) == ROWS
    assert study.import_table(path, sheet="draft").added == 1


def test_hidden_rows_are_left_out_and_reported(study, path):
    with writing(path) as (_, sheet):
        sheet.set_row(2, options={"hidden": True})
    assert "Rows [3] are hidden" in study.import_table(path).notices[0]
    assert results(study) == [ROWS[0], *ROWS[2:]]


def test_a_hidden_column_yields_to_a_visible_one_and_is_never_inferred_as_a_setting(study, infer, path):
    with writing(path, [[70, 5, 1, 10], [80, 6, 2, 30]], ["temp", "helper", "y", "y"]) as (_, sheet):
        sheet.set_column("B:C", options={"hidden": True})
    study.import_table(path)
    assert results(study) == [[70, 10], [80, 30]]
    assert list(infer(path).definition.space) == ["temp"]


def test_dates_times_and_remarks_beside_the_table_are_kept(infer, path):
    with writing(path, [[None, None, 70, 10, "cloudy"]], ["day", "at", "temp", "y"]) as (book, sheet):
        sheet.write("A2", datetime.date(2026, 3, 1), book.add_format({"num_format": "dd/mm/yy"}))
        sheet.write("B2", datetime.time(9, 30), book.add_format({"num_format": "h:mm"}))
    assert infer(path).trial(1).attrs == {"day": "2026-03-01", "at": "09:30:00", "column 5": "cloudy"}


def test_an_endless_row_is_refused(study, path):
    with writing(path):
        pass
    with zipfile.ZipFile(path) as old:
        parts = {name: old.read(name) for name in old.namelist()}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as new:
        for name, content in parts.items():
            new.writestr(name, content.replace(b"</row>", b"<c/>" * 100_000 + b"</row>", 1))
    with pytest.raises(bo.InvalidArgument, match="row 1 is over the limit"):
        study.import_table(path)


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_workbooks_mean_the_same_once_libreoffice_has_saved_them(study, local, tmp_path):
    with writing(tmp_path / "seen.xlsx") as (book, sheet):
        sheet.merge_range("A2:A3", 95, None)
        sheet.write("B2", 45, book.add_format({"num_format": '0.0" mol%"'}))
        sheet.write_formula("B3", "=B2-45", None, "")
        sheet.write_formula("B5", "=B2*2", None, "")
        sheet.set_row(3, options={"hidden": True})
    with writing(tmp_path / "zeros.xlsx", [[70, "=A2/2"], [80, "=A3/2"], [90, "=A4/2"]]):
        pass
    other = local({"x": bo.Float(0, 1), "kind": bo.Categorical(["a\r\nb", "007"])})
    for trial in other.ask_many(4):
        attrs = {"lot": "007", "dry": True, "mass": 1.0, "share": 1 / 3, "remark": "two\r\nlines"}
        other.tell(trial, trial.params["x"] / 7, note="two\r\nlines", attrs=attrs)
    other.export_table(tmp_path / "export.xlsx")

    saved = tmp_path / "saved"
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", saved, *tmp_path.glob("*.xlsx")]
    subprocess.run(command, check=True, capture_output=True, timeout=120)

    study.import_table(saved / "seen.xlsx")
    assert results(study) == [[95, 45], [95, 0], [85, 90]]
    assert other.import_table(saved / "export.xlsx").unchanged == 4
    fresh = local({"temp": bo.Float(0, 200)}, maximize="y")
    try:  # whether it recalculates on loading is one of its settings
        fresh.import_table(saved / "zeros.xlsx")
    except bo.InvalidArgument as error:
        refusal = str(error)
    assert results(fresh) == [[70, 35], [80, 40], [90, 45]] or "never calculated" in refusal
