import json
import os
import re
import subprocess
import sys
from pathlib import Path

import click
import pytest

import bayesopt as bo
from bayesopt.cli import main, parsing
from tests.cli.programs import PROGRAM


def test_attrs_are_numbers_only_where_they_plainly_are(cli, study):
    study.ask()
    given = {"commit": "41e5", "plate": "007", "epochs": "12", "accuracy": "0.90", "resumed": "true", "gone": "a=b"}
    cli("tell", study.name, 1, 0.5, *(f"--attr={name}={text}" for name, text in given.items()))
    cli("annotate", study.name, "--trial", 1, "--attr", "gone=")
    assert study.trial(1).attrs == {"commit": "41e5", "plate": "007", "epochs": 12, "accuracy": 0.9, "resumed": True}
    assert "41e5" in cli("trial", study.name, 1)


def test_the_longest_known_name_decides_which_equals_sign_splits_a_pair():
    assert parsing.assignments(["a=b=1", "a=c=2"], ["a", "a=b"], "parameter") == {"a=b": "1", "a": "c=2"}


def test_status_points_to_five_failures_in_a_row(cli, study):
    *failed, last = study.ask_many(5)
    for trial in failed:
        study.fail(trial)
    assert cli("status", study.name, "--json")["next"].startswith("tell the results of trials 5,")
    study.fail(last)
    assert cli("status", study.name, "--json")["next"].startswith("see why the latest trials all failed")


def test_settings_are_printed_as_they_are_stored(cli, study):
    study.enqueue({"x": 0.1234567, "a=b": "$(r)"})
    assert " 0.1234567 " in cli("ask", study.name)


def test_a_whole_study_needs_no_python(cli, name):
    cli("init")
    cli("create", name, "--spec", "study.toml")
    asked = cli("ask", name, "-n", 5, "--fixed", "solvent=WATER", "--json")
    assert [trial["number"] for trial in asked] == [1, 2, 3, 4, 5]
    cli("tell", name, 1, "yield=7", "--param", "layers=2", "--note", "a\x1b[2Jb")
    cli("tell", name, 2, "-1.5")
    cli("fail", name, 3, "boiled")
    cli("cancel", name, 4)
    assert cli("report", name, 5, 1, -2) == "continue\n"
    cli("heartbeat", name, 5)
    cli("stop", name, 5)
    point = ["rate=0.01", "ratio=0.5", "layers=3", "size=32.0", "solvent=water"]
    cli("add", name, *point, "yield=3")
    cli("enqueue", name, *point)
    cli("exclude", name, 1, "--reason", "dirty")
    assert cli("best", name, "--json")["number"] == 6
    cli("include", name, 1)
    cli("update", name, "--budget", 9)
    cli("annotate", name, "--tag", name)
    assert "\x1b" not in cli("trials", name)
    assert [each["definition"]["budget"] for each in cli("studies", "--tag", name, "--json")] == [9]
    assert cli("predict", name, *point, "--json")["mean"]["yield"] == pytest.approx(3, abs=1)
    for question in ("status", "pareto", "advice", "check", "history", "shares"):
        assert cli(question, name)
    Path("whole.json").write_text(json.dumps(cli("export", name, "--json")))
    cli("delete_study", name, "--yes")
    assert "Imported 7 trials" in cli("import", name, "whole.json")


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["tell", "{}", 1, "los=1"], 2, "did you mean 'loss'"),
        (["tell", "{}", 1, "loss=1,5"], 2, "expected a number such as"),
        (["tell", "{}", 1, "loss=1"], 3, "no trial 1"),
        (["tel", "{}"], 2, "Did you mean 'tell'"),
        (["import", "{}", "missing.csv"], 2, "cannot read missing.csv"),
        (["--url", "typo.db", "studies"], 3, "no database at"),
        (["export", "{}", "-o", "studies.db"], 2, "must end in .csv"),
        (["run", "{}", "--", "no-such-program"], 2, "cannot find"),
        (["run", "{}", "--", "echo", "{trail}"], 2, "did you mean {trial}"),
        (["run", "{}", "--", sys.executable, "{x}", "{trial}", "{m?}"], 2, "no place for ['a=b', 'm']"),
        (
            ["run", "{}", "--", sys.executable, "{params}", "--verbose", "{m}"],
            2,
            "whether --verbose should then be dropped",
        ),
    ],
)
def test_an_error_is_a_line_or_two_and_an_exit_code(cli, study, arguments, code, message):
    error = cli(*(study.name if each == "{}" else each for each in arguments), code=code)
    assert message in error
    assert error.count("\n") <= 2
    assert study.trials() == []


def test_every_command_shows_an_example_and_completes(cli):
    assert "revoke-token" in cli("--help")
    context = click.Context(main.cli)
    assert all("Example:" in main.cli.get_command(context, name).epilog for name in main.cli.list_commands(context))
    assert "_BAYESOPT_COMPLETE" in cli("completion", "zsh")


def test_export_spares_a_sheet_that_may_hold_results(cli, study):
    Path("plate.csv").write_text("results")
    assert "--force" in cli("export", study.name, "-o", "plate.csv", code=2)
    assert Path("plate.csv").read_text() == "results"
    cli("export", study.name, "-o", "plate.csv", "--force")
    assert Path("plate.csv").read_text().startswith("trial,")


def test_a_parameter_given_in_part_keeps_the_rest(cli, name):
    cli("init")
    cli("create", name, "--spec", "study.toml")
    Path("wider.toml").write_text("[parameters]\nrate = { high = 3 }\nproof = { low = 20 }")
    printed = " ".join(cli("update-space", name, "--spec", "wider.toml").split())
    assert "rate Float(1e-05, 3.0, log=True) (was Float(1e-05, 0.1, log=True))" in printed
    assert "proof Float(20.0, 100.0, when={'solvent': ('ethanol',)})" in printed


def test_redirected_output_is_utf_8_whatever_the_code_page(cli, shared_server, name):
    shared_server.connect().create_study(name, {"ΔT": bo.Float(0, 1)}, minimize="loss")
    done = subprocess.run([*PROGRAM, "ask", name], capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert (done.returncode, "ΔT" in done.stdout.decode()) == (0, True)


@pytest.mark.parametrize(
    "sheet",
    [
        "base,size,pKa\nKOAc,1.5,4.8\nCsOAc,2.5,\n",
        "Our bases\n\nsupplier;Base;size;pKa\nAcme;koac;1,5;4,8\nAcme;CsOAc ;2,5;n/a\nAcme;NaOH;1;14\n",
    ],
)
def test_descriptors_come_from_a_sheet_as_people_save_it(cli, name, sheet):
    Path("bases.csv").write_text(sheet, encoding="utf-8")
    spec = 'maximize = "y"\n[parameters]\nbase = { values = ["KOAc", "CsOAc"], descriptors = "bases.csv" }'
    Path("study.toml").write_text(spec, encoding="utf-8")
    base = cli("create", name, "--spec", "study.toml", "--json")["definition"]["parameters"]["base"]
    assert base["descriptors"] == {"KOAc": {"size": 1.5, "pKa": 4.8}, "CsOAc": {"size": 2.5, "pKa": None}}


def test_residuals_are_told_and_printed(cli, study):
    cli("tell", study.name, study.ask().number, "residuals=1,-3")
    cli("run", study.name, "-n", 1, "--", sys.executable, "-c", "print('residuals=[2, 0.5]')", "{params}")
    assert [(trial.metrics["loss"], trial.residuals) for trial in study.trials()] == [(5, (1, -3)), (2.125, (2, 0.5))]


def test_asking_a_server_loads_only_what_it_needs(cli, study):
    done = subprocess.run(
        [*PROGRAM, "ask", study.name], capture_output=True, text=True, env=os.environ | {"PYTHONVERBOSE": "1"}
    )
    loaded = set(re.findall(r"^import '([\w.]+)'", done.stderr, re.MULTILINE))
    needless = {"numpy", "orjson", "tomllib", "tqdm", "urllib3", "bayesopt.client.loop", "bayesopt.cli.running"}
    if sys.platform == "linux":
        needless.add("psutil")
    assert {"grpc", "bayesopt.cli.trials"} <= loaded
    assert loaded & needless == set()


def rows_of(table):
    return [" ".join(line.split()) for line in table.splitlines()]


def test_compare_sets_the_best_and_the_progress_side_by_side(cli, shared_server, name):
    client = shared_server.connect()
    names = [f"{name}-{kind}" for kind in ("long", "short", "empty")]
    long = client.create_study(names[0], {"x": bo.Int(0, 99)}, minimize="loss")
    long.add_many([({"x": x}, loss) for x, loss in enumerate([9, 8, 9, 9, 7, 6, 9, 9, 9, 9, 1.5])])
    short = client.create_study(names[1], {"z": bo.Int(0, 99)}, maximize="gain")
    short.add_many([({"z": z}, gain) for z, gain in enumerate([1, 4, 2, 3, 3])])
    client.create_study(names[2], {"x": bo.Int(0, 99)}, minimize="loss")
    assert rows_of(cli("compare", *names)) == [
        " ".join(names),
        "metric loss gain loss",
        "trials 11 5 0",
        "best 1.5 4",
        "in trial 11 2",
        "x 10",
        "z 1",
        "best after 5 7 4",
        "best after 10 6",
    ]
    found = cli("compare", *names, "--json")
    assert found[names[1]]["progress"] == [[1, 1], [2, 4]]
    assert found[names[2]]["best"] is None


def test_compare_takes_a_metric_and_refuses_one_that_a_study_lacks(cli, shared_server, study, name):
    both = shared_server.connect().create_study(f"{name}-both", {"x": bo.Int(0, 9)}, minimize=["time", "loss"])
    both.add_many([({"x": 1}, {"time": 1, "loss": 5}), ({"x": 2}, {"time": 2, "loss": 3})])
    assert "in trial 1" in rows_of(cli("compare", both.name))
    assert "in trial 2" in rows_of(cli("compare", both.name, study.name, "--metric", "loss"))
    assert "'time'" in cli("compare", both.name, study.name, "--metric", "time", code=2)
    assert "no study" in cli("compare", both.name, f"{name}-missing", code=3)


def test_rename_frees_the_old_name_and_takes_none_that_is_in_use(cli, shared_server, study, name):
    trial = study.ask()
    assert cli("rename", name, f"{name}-new") == f"Renamed to {name}-new.\n"
    assert cli("trial", f"{name}-new", 1, "--json")["params"] == trial.params
    cli("trials", name, code=3)
    shared_server.connect().create_study(name, {"x": bo.Float(0, 1)}, minimize="loss")
    cli("rename", f"{name}-new", name, code=4)
    assert study.summary().name == f"{name}-new"


def test_reopen_lets_a_trial_be_told_again(cli, study):
    trial = study.ask()
    study.tell(trial, 9, params={"x": 0.123})
    reopened = cli("reopen", study.name, 1, "--json")
    assert (reopened["state"], reopened["metrics"], reopened["params"]) == ("running", {}, trial.params)
    assert study.tell(trial, 2).metrics == {"loss": 2}
    assert "no trial 2" in cli("reopen", study.name, 2, code=3)


def test_export_writes_a_report_and_keeps_a_page_that_is_not_one(cli, study):
    report = Path("report.html")
    report.write_text("my notes")
    assert "--force" in cli("export", study.name, "-o", report, code=2)
    cli("export", study.name, "-o", report, "--force")
    assert study.name in report.read_text(encoding="utf-8")
    study.tell(study.ask(), 71.25)
    cli("export", study.name, "-o", report, "--force")
    assert "71.25" in report.read_text(encoding="utf-8")
    assert {path.name: path.read_text() for path in Path().glob("*.old*")} == {"report.old1.html": "my notes"}
