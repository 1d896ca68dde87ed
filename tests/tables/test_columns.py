"""The columns of a sheet that nobody has described yet."""

import io

import pytest
import xlsxwriter

import bayesopt as bo
from bayesopt.v1 import service_pb2 as pb

HEADER = ["run", "temp", "solvent", "yield"]
ROWS = [[1, 20.5, "water", 41.25], [2, 35.5, "THF", 55.5], [3, 50.25, "water", 62.75], [4, 65.5, "DMF", 70.5]]
EXPECTED = [
    ("run", True, "record"),
    ("temp", True, "setting"),
    ("solvent", False, "setting"),
    ("yield", True, "result"),
]


@pytest.fixture
def client():
    with bo.connect(":memory:") as client:
        yield client


@pytest.fixture
def columns(client):
    return lambda content, **fields: client._connection.call(pb.ListColumnsRequest(content=content, **fields)).columns


def text(rows, separator=",", decimal="."):
    def cell(value):
        return str(value).replace(".", decimal) if isinstance(value, float) else str(value)

    return "\n".join(separator.join(map(cell, row)) for row in rows).encode()


def workbook(rows, hidden_columns=None, **before):
    """`before` has the rows of other worksheets, by their titles."""
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        for title, table in {**before, "data": rows}.items():
            sheet = book.add_worksheet(title)
            for row, cells in enumerate(table):
                sheet.write_row(row, 0, cells)
        if hidden_columns:
            sheet.set_column(hidden_columns, options={"hidden": True})
    return content.getvalue()


def german(rows):
    return text(rows, ";", ",")


def described(columns):
    return [(each.title, each.numeric, each.role) for each in columns]


LAYOUTS = {
    "clean": [HEADER, *ROWS],
    "empty rows": [[], HEADER, [], *ROWS[:2], [""] * 4, *ROWS[2:], []],
    "title": [["Yield trials"], HEADER, *ROWS],
    "title with commas": [["Yield trials, March, hood 2, Anna, second try"], HEADER, *ROWS],
    "form above": [["Operator", "Anna", "Lab", "B2", "Rig", "old"], [], HEADER, *ROWS],
    "number above": [["Yield trials"], [2026], HEADER, *ROWS],
    "units": [HEADER, ["", "°C", "", "%"], *ROWS],
    "total": [HEADER, *ROWS, ["Total", 171.75, "", 230]],
    "footnote": [HEADER, *ROWS, ["* dried overnight"]],
}


@pytest.mark.parametrize("save", [text, german, workbook])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_sheet_as_people_save_it_has_the_columns_of_the_clean_one(columns, layout, save):
    found = columns(save(LAYOUTS[layout]))
    assert described(found) == EXPECTED
    assert [example.replace(",", ".") for example in found[1].examples] == ["20.5", "35.5", "50.25"]


@pytest.mark.parametrize("separator", ";\t|")
def test_commas_in_titles_and_numbers_are_not_the_separator(columns, separator):
    rows = [["temp, °C", "yield, %"], [20.5, 41.25], [35.5, 55.5]]
    assert [each.title for each in columns(text(rows, separator, ","))] == rows[0]


@pytest.mark.parametrize("save", [text, workbook])
def test_a_full_row_of_units_is_no_header(columns, save):
    rows = [["Na", "K", "yield", "note"], ["mM", "mM", "%", ""], [5, 7, 41, ""], [6, 9, 55, ""]]
    assert [each.title for each in columns(save(rows))] == rows[0]


def test_a_wordy_remark_is_no_header(columns):
    rows = [["temp", "yield", "notes"], [20, 41, "cloudy, slow, dark, left overnight"], [30, 55, ""]]
    assert [each.title for each in columns(german(rows))] == rows[0]


@pytest.mark.parametrize("save", [text, german, workbook])
def test_a_sheet_with_no_rows_yet_has_columns(columns, save):
    assert [each.title for each in columns(save([["Plate 1"], HEADER]))] == HEADER


def test_a_header_may_lack_a_title_or_have_a_number_for_one(columns):
    assert [each.title for each in columns(text([["", "temp", 450], ["a", 20, 0.1], ["b", 30, 0.2]]))] == [
        "temp",
        "450",
    ]


@pytest.mark.parametrize(
    ("content", "fields", "message"),
    [
        (b"", {}, "the file is empty"),
        (text(ROWS), {}, "found no header.*'20.5'"),
        (german([[1.5, 2.5], [3.5, 4.5]]), {}, "found no header"),
        (workbook(ROWS), {}, "found no header"),
        (workbook(ROWS), {"sheet": "plate"}, "there is no worksheet 'plate'"),
        (workbook([HEADER, *ROWS], copy=[HEADER, *ROWS]), {}, "choose with sheet="),
        ("temp °C,yield\n1,2".encode("cp1252"), {}, "encoding="),
        (b"\xd0\xcf\x11\xe0", {}, "old .xls"),
    ],
    ids=["empty", "no header", "only numbers", "no header in xlsx", "no such sheet", "two sheets", "encoding", "xls"],
)
def test_a_refusal_names_its_cause(columns, content, fields, message):
    with pytest.raises(bo.InvalidArgument, match=message):
        columns(content, **fields)


def test_the_worksheet_with_a_table_is_read_unless_another_is_named(columns):
    content = workbook([HEADER, *ROWS], about=[["by", "Anna", "and", "Ben", "in", "March"]], stock=[["lot"], [7]])
    assert described(columns(content)) == EXPECTED
    assert [each.title for each in columns(content, sheet="Stock")] == ["lot"]


def test_a_hidden_column_is_left_out(columns):
    assert described(columns(workbook([HEADER, *ROWS], hidden_columns="A:A"))) == EXPECTED[1:]


@pytest.mark.parametrize(
    ("cells", "is_numeric"),
    [(["1.0", "2.0", "3.0"], True), (range(6), True), (["01.03.2026", "02.03.2026"], False), (["", ""], False)],
)
def test_counts_dates_and_blanks_are_records(columns, cells, is_numeric):
    rows = [["first", "x", "y"], *([cell, 5, 7] for cell in cells)]
    assert described(columns(text(rows)))[0] == ("first", is_numeric, "record")


@pytest.mark.parametrize(
    ("header", "roles"),
    [
        (["a", "b", "c"], ["setting", "setting", "result"]),
        (["a", "purity", "c"], ["setting", "result", "result"]),
        (["purity", "b", "c"], ["result", "setting", "setting"]),
        (["a", "b", "Trial"], ["setting", "result", "record"]),
    ],
)
def test_results_are_guessed_by_name_and_place(columns, header, roles):
    assert [each.role for each in columns(text([header, [5, 7, 9], [4, 2, 8]]))] == roles


def test_columns_are_matched_with_a_study(client, columns):
    client.create_study("s", {"Temp": bo.Float(0, 100), "time": bo.Float(0, 9)}, maximize="yield")
    assert [each.match for each in columns(text([HEADER, *ROWS]), name="s")] == ["", "Temp", "", "yield"]


def test_the_listed_titles_of_optunas_export_serve_to_import_it(client, columns, tmp_path):
    path = tmp_path / "trials.csv"
    path.write_text("number,value,params_lr,state\n0,0.5,0.1,COMPLETE\n1,0.7,0.2,COMPLETE\n")
    _, value, rate, _ = (each.title for each in columns(path.read_bytes()))
    assert list(client.import_table("s", path, maximize=value, vary=rate).study.definition.space) == ["lr"]
    assert [each.match for each in columns(path.read_bytes(), name="s")] == ["", "value", "lr", ""]
