"""An error names its field and its reason, and each interface spells an option in its own way."""

import pytest
from click.testing import CliRunner

import bayesopt as bo
from bayesopt.cli.main import cli


@pytest.fixture
def sheet(tmp_path):
    return tmp_path / "plate.csv"


def imported(sheet):
    return CliRunner().invoke(
        cli, ["--url", str(sheet.with_suffix(".db")), "import", "s", str(sheet), "--maximize", "y"]
    )


def test_python_reads_a_keyword_and_gets_the_field_and_the_reason(local, sheet):
    study = local({"x": bo.Float(0, 9)}, maximize="y")
    study.ask()
    sheet.write_text("trial,x,y\n7,1,2\n")
    with pytest.raises(bo.InvalidArgument, match=r'row 2: the study has no trial 7; .* ignore="trial"$') as caught:
        study.import_table(sheet)
    assert (caught.value.field, caught.value.reason) == ("ignore", "needs_option")
    assert study.import_table(sheet, ignore="trial").added == 1


def test_a_blank_setting_is_missing(local, sheet):
    sheet.write_text("x,z,y\n1,,2\n")
    with pytest.raises(bo.InvalidArgument, match="row 2, column 'z' is missing") as caught:
        local(dict.fromkeys("xz", bo.Float(0, 9)), maximize="y").import_table(sheet)
    assert caught.value.reason == "missing"


@pytest.mark.parametrize("title", ["track=", "it's vary=", "a' \" vary=", "--track"])
def test_a_command_reads_flags_in_a_notice_and_its_own_titles_as_they_are(sheet, title):
    sheet.write_text(f"x,y,{title}\n1,2,5.5\n2,4,3.5\n4,3,9.5\n")
    output = imported(sheet).output
    assert f"The columns {[title]} follow a result" in output
    assert "name all the settings with --vary." in output


def test_a_command_reads_flags_in_an_error(sheet):
    sheet.write_text("x decimal=;y\n1.500;2\n2.500;3\n")
    message = str(imported(sheet).exception)
    assert "column 'x decimal='" in message
    assert message.endswith("give --decimal . or --decimal ,")
