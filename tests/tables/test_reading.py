import io

import openpyxl
import pytest

import bayesopt as bo

SPACE = {"Temp °C": bo.Float(0, 2000), "solvent": bo.Categorical(["Water", "007", "DMF, dry"])}
CLEAN = 'Temp °C,solvent,yield\n20.5,Water,1.25\n1500,007,-3\n80,"DMF, dry",0.001\n'
EXPECTED = [(20.5, "Water", 1.25), (1500, "007", -3), (80, "DMF, dry", 0.001)]


@pytest.fixture
def load(tmp_path, local):
    def load(content, **options):
        (path := tmp_path / "sheet").write_bytes(content if isinstance(content, bytes) else content.encode())
        study = load.study = local(SPACE, maximize="yield")
        load.done = study.import_table(path, **options)
        return [(*trial.params.values(), trial.metrics.get("yield")) for trial in study.trials()]

    return load


def workbook(**sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r"),
        "Temp °C\tsolvent\tyield\n20.5\tWater\t1.25\n1,500.0\t007\t-3\n80\tDMF, dry\t1E-03\n".encode("utf-16"),
        "sep=;\nTemp °C;solvent;yield\n20,5;Water;1,25\n1.500;7;\u22123\n80;DMF, dry;0,001\n",
        "Yield trials, March\n\n,,\n TEMP  °c , Solvent ,YIELD\n°C,,%\n"
        '20.5, water ,1.25\n\n1 500,007,-3\n80,"dmf, DRY",.001\n,,\n',
        'who,yield,solvent,Temp °C\nA,"1,25",Water,"20,5"\nwho,yield,solvent,Temp °C\n'
        'B,-3,007,1500\n,"0,001","DMF, dry",80\nC,n/a,Water,1\n',
        workbook(
            notes=[["see data"]], data=[["Title"], [], [None, *SPACE, "yield"], *([None, *row] for row in EXPECTED)]
        ),
    ],
    ids=["clean", "bom", "old mac", "utf-16 tabs", "german", "title and units", "reordered", "workbook"],
)
def test_a_sheet_as_people_save_it_reads_as_the_clean_one(load, content):
    assert load(content) == EXPECTED


@pytest.mark.parametrize(
    ("content", "message", "option", "expected"),
    [
        (
            "Temp °C;solvent;yield\n1,500;Water;2\n",
            "row 2, column 'Temp °C'.*decimal=",
            {"decimal": ","},
            (1.5, "Water", 2),
        ),
        ("Temp °C;solvent;yield\n1.500;Water;2\n", "decimal=", {"decimal": ","}, (1500, "Water", 2)),
        (
            "Temp °C,solvent,yield\n1,Water,45%\n",
            "row 2, column 'yield'.*percent=",
            {"percent": "fraction"},
            (1, "Water", 0.45),
        ),
        (
            workbook(a=[[*SPACE, "yield"], EXPECTED[0]], b=[[*SPACE, "yield"], EXPECTED[1]]),
            "sheet=",
            {"sheet": "B"},
            EXPECTED[1],
        ),
        ("Temp °C,solvent,yield\n1,Water,2\n".encode("cp1252"), "encoding=", {"encoding": "cp1252"}, (1, "Water", 2)),
    ],
    ids=["comma", "point", "percent", "worksheets", "encoding"],
)
def test_what_is_ambiguous_is_refused_with_the_option_that_settles_it(load, content, message, option, expected):
    with pytest.raises(bo.InvalidArgument, match=message):
        load(content)
    assert load(content, **option) == [expected]


def test_a_limit_is_read_on_its_columns_scale_and_reported(load):
    assert load("Temp °C,solvent,yield\n1,Water,60\n2,Water,≥90%\n")[1] == (2, "Water", 90)
    assert "'≥90%' in row 3" in load.done.notices[-1]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + "9,Water,1O\n", "row 5, column 'yield': expected a number, got '1O'"),
        (CLEAN.replace("1.25", "lost"), "row 2, column 'yield'"),
        (CLEAN + "\n9,milk,1\n", "row 6, column 'solvent': 'milk' is not one of"),
        (CLEAN + ",Water,1\n", "row 5, column 'Temp °C' is missing"),
        (CLEAN + "9,Water,1,5\n", "row 5 has more cells"),
        (CLEAN + "9,Water,1e999\n", "row 5.*inf"),
        (CLEAN.replace("yield", "yeld"), "no column 'yield'"),
        ("Temp °C,solvent,yield,Yield ,YIELD\n".replace("yield,", ""), "both named"),
        ("trial,yield\n3,1\n", "row 2: the study has no trial 3"),
        ("", "found no header"),
        (CLEAN + '9,Water,"1\n8,Water,2\n', "row 5 has a quote that is never closed"),
        ("Temp °C,solvent,yield\n9,Water,0\n9,Water,85%\n", "percent="),
        (workbook(a=[[*SPACE, "yield"], [1, "Water", "=3*4"]]), r"row 2, column 'yield'.*'=3\*4'"),
        (b"PK\x03\x04broken", "cannot be read as .xlsx"),
    ],
    ids=lambda value: "file" if isinstance(value, bytes) else value[-30:],  # a workbook's bytes hold the time
)
def test_a_bad_row_is_named_and_changes_nothing(load, content, message):
    with pytest.raises(bo.InvalidArgument, match=message):
        load(content)
    assert load.study.trials() == []


def test_a_huge_file_is_refused_unread(tmp_path, local):
    with open(path := tmp_path / "huge.csv", "wb") as file:
        file.truncate(2**36)
    with pytest.raises(bo.InvalidArgument, match="over the limit of 64 MB"):
        local().import_table(path)


def test_a_space_is_inferred_from_optunas_export(tmp_path):
    (path := tmp_path / "trials.csv").write_text(
        "number,value,datetime_start,duration,params_lr,params_opt,params_momentum,params_units,user_attrs_host,state\n"
        "0,0.5,18:02.5,0 days,1.10E-05,sgd,0.9,185,a,COMPLETE\n1,0.7,18:03.5,0 days,0.0002,adam,,106,b,COMPLETE\n"
        "2,,18:04.5,0 days,0.009,SGD ,0.1,359,c,FAIL\n3,0.1,18:05.5,0 days,0.0001,sgd,0.5,200,d,PRUNED\n"
        "4,,18:06.5,0 days,0.0001,adam,,200,e,RUNNING\n"
    )
    client = bo.connect(":memory:")
    assert client.import_table("s", path, dry_run=True, maximize="value").added == 4
    assert client.studies() == []
    assert dict(client.import_table("s", path, maximize="value").study.definition.space) == {
        "lr": bo.Float(1.1e-5, 0.009, log=True),
        "opt": bo.Categorical(["adam", "sgd"]),
        "momentum": bo.Float(0.1, 0.9, when={"opt": ("sgd",)}),
        "units": bo.Int(106, 359),
    }
    assert [trial.state for trial in client.study("s").trials()] == ["completed", "completed", "failed", "stopped"]
    assert client.study("s").trial(4).attrs.items() >= {"number": 3, "user_attrs_host": "d", "value": 0.1}.items()
    assert client.import_table("s", path, maximize="value").added == 0


def test_later_edits_to_a_sheet_reach_the_rows_that_it_added(tmp_path, local):
    study, path = local({"c": bo.Ordinal([0.5, 2])}, maximize="y", track="purity"), tmp_path / "a.csv"

    def load(*rows, **options):
        path.write_text("\n".join(["c,y,purity,state", *rows]))
        return study.import_table(path, **options)

    load("0,10,,", "2,710,,")
    assert load("0,10,99,", "2,710,,").corrected == 1
    with pytest.raises(bo.Conflict, match="row 3: has no trial number"):
        load("0,10,99,", "2,71,,", correct="typo")
    load("0,10,99,", "2,710,,excluded")
    assert study.correct(1, 11, "misread").metrics == {"y": 11, "purity": 99}
    assert [(trial.params["c"], trial.excluded) for trial in study.trials()] == [(0, False), (2, True)]


def test_a_shuffled_export_makes_a_study_with_the_same_numbers(tmp_path):
    (path := tmp_path / "a.csv").write_text("trial,x,y\n3,3.5,30\n1,1.5,10\n2,2.5,20\n")
    client = bo.connect(":memory:")
    client.import_table("s", path, maximize="y")
    assert (client.study("s").best().number, client.import_table("s", path).unchanged) == (3, 3)
