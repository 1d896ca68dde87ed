"""A small file that stands for a huge table is refused, or read cheaply."""

import io
import random
import zipfile

import pytest
import xlsxwriter

import bayesopt as bo
from bayesopt.tables import table

SHEET = "xl/worksheets/sheet1.xml"
STRINGS = "xl/sharedStrings.xml"
END_OF_ROWS = "</sheetData>"


def workbook(*edits, padding=0):
    """Each edit is (part, old, new). Random padding makes the file pack as badly as a real one."""
    plain = io.BytesIO()
    with xlsxwriter.Workbook(plain) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["x", "y"])
        sheet.write_row(1, 0, [1, 2])
    edited = io.BytesIO()
    with zipfile.ZipFile(plain) as source, zipfile.ZipFile(edited, "w", zipfile.ZIP_DEFLATED) as target:
        for name in source.namelist():
            text = source.read(name).decode()
            for part, old, new in edits:
                text = text.replace(old, new) if part == name else text
            target.writestr(name, text)
        target.writestr("padding", random.Random(0).randbytes(padding))
    return edited.getvalue()


def after_rows(xml):
    return SHEET, END_OF_ROWS, xml + END_OF_ROWS


def merging(*ranges):
    return SHEET, "</worksheet>", "".join(f'<mergeCell ref="{each}"/>' for each in ranges) + "</worksheet>"


TOO_LARGE = {
    "a row of empty cells": lambda: workbook(after_rows(f"<row>{'<c/>' * 20_000}</row>")),
    "packed too well": lambda: workbook(after_rows("<a/>" * 2_000_000)),
    "a long shared text": lambda: workbook((STRINGS, "</sst>", f"<si><t>{'a' * 1_500_000}</t></si></sst>")),
    "a text in many pieces": lambda: workbook((STRINGS, "</sst>", f"<si>{'<t>abcdefghij</t>' * 99_000}</si></sst>")),
    "a long tag": lambda: workbook(after_rows(f'<a b="{"c" * 1_500_000}"/>')),
    "deep nesting": lambda: workbook(after_rows("<a>" * 100_000 + "</a>" * 100_000)),
    "large styles": lambda: workbook(("xl/styles.xml", "<fonts", " " * 20_000_000 + "<fonts"), padding=300_000),
    "a text in many cells": lambda: workbook(
        (STRINGS, "</sst>", f"<si><t>{'a' * 30_000}</t></si></sst>"),
        after_rows('<row><c t="s"><v>2</v></c></row>' * 10_000),
    ),
    "all merged": lambda: workbook(after_rows('<row r="10000"/>'), merging("A1:XFD1048576")),
    "a far column merged": lambda: workbook(
        after_rows('<row><c r="BXX3"><v>1</v></c></row><row r="6000"/>'), merging("BXX3:BXX6000")
    ),
    "millions of columns": lambda: b"x,y" + b"," * 3_000_000 + b"\n1,2\n",
    "millions of columns over many lines": lambda: b"x,y\n1,2" + (b"," * 10_000 + b'"\n"') * 300,
    "a wide header": lambda: b"x,y" + b",a" * 20_000 + b"\n1,2\n",
}


@pytest.mark.parametrize("kind", TOO_LARGE)
def test_it_is_refused(kind):
    with pytest.raises(bo.InvalidArgument, match="over the limit") as caught:
        table.read(TOO_LARGE[kind](), ["x", "y"])
    assert caught.value.reason == "over_limit"


def test_worksheets_cannot_share_their_cells():
    again = '<sheet name="again" sheetId="2" state="hidden" r:id="rId1"/></sheets>'
    with pytest.raises(bo.InvalidArgument, match="cannot be read"):
        table.read(workbook(("xl/workbook.xml", "</sheets>", again)), ["x", "y"])


def test_the_size_that_a_worksheet_claims_is_not_believed():
    assert table.read(workbook((SHEET, 'ref="A1:B2"', 'ref="A1:XFD1048576"')), ["x", "y"]).rows == [["1", "2"]]
