import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

import bayesopt as bo
from bayesopt.cli import main

PROGRAM = str(Path(sys.executable).with_name("bayesopt"))


@pytest.fixture
def cli(shared_server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BAYESOPT_URL", shared_server.address)
    monkeypatch.setenv("BAYESOPT_TOKEN", shared_server.token)

    def cli(*arguments, code=0):
        done = subprocess.run([PROGRAM, *map(str, arguments)], capture_output=True, text=True, timeout=120)
        assert (done.returncode, "Traceback" in done.stderr) == (code, False), done.stderr
        return done.stderr if code else json.loads(done.stdout) if "--json" in arguments else done.stdout

    return cli


@pytest.fixture
def study(shared_server, name):
    space = {"x": bo.Float(0, 1), "a=b": bo.Categorical(["p q", "$(r)"]), "m": bo.Int(1, 9, when={"a=b": "p q"})}
    return shared_server.connect().create_study(name, space, minimize="loss", seed=0)


def script(body):
    return "--", sys.executable, "-c", f"import os, signal, sys, time\n{body}"


def states(study):
    return [trial.state for trial in study.trials()]


def test_attrs_are_numbers_only_where_they_plainly_are(cli, study):
    study.ask()
    given = {"commit": "41e5", "plate": "007", "epochs": "12", "accuracy": "0.90", "resumed": "true", "gone": "a=b"}
    cli("tell", study.name, 1, 0.5, *(f"--attr={name}={text}" for name, text in given.items()))
    cli("annotate", study.name, "--trial", 1, "--attr", "gone=")
    assert study.trial(1).attrs == {"commit": "41e5", "plate": "007", "epochs": 12, "accuracy": 0.9, "resumed": True}
    assert "41e5" in cli("trial", study.name, 1)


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
    cli("heartbeat", name, 5), cli("stop", name, 5)
    point = ["rate=0.01", "ratio=0.5", "layers=3", "size=32.0", "solvent=water"]
    cli("add", name, *point, "yield=3"), cli("enqueue", name, *point)
    cli("exclude", name, 1, "--reason", "dirty")
    assert cli("best", name, "--json")["number"] == 6
    cli("include", name, 1), cli("update", name, "--budget", 9), cli("annotate", name, "--tag", name)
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
    ],
)
def test_an_error_is_a_line_or_two_and_an_exit_code(cli, study, arguments, code, message):
    error = cli(*(study.name if each == "{}" else each for each in arguments), code=code)
    assert message in error
    assert error.count("\n") <= 2
    assert study.trials() == []


def test_every_command_shows_an_example_and_completes(cli):
    assert all("Example:" in command.epilog for command in main.cli.commands.values())
    assert "_BAYESOPT_COMPLETE" in cli("completion", "zsh")


def test_run_passes_values_as_they_are_and_reads_the_last_line(cli, study):
    body = "print('loss=9\\nother=x\\n loss =', len(sys.argv) + (sys.argv[1] == '$(r)') / 2)"
    cli("run", study.name, "-n", 6, "-j", 3, *script(body), "{a=b}", "--m={m}")
    assert {(trial.params["a=b"], trial.metrics["loss"]) for trial in study.trials()} == {("p q", 3), ("$(r)", 2.5)}


def test_run_drops_an_option_with_its_inactive_value_and_reads_a_line_of_pairs(cli, study):
    body = "print(f'loss=9\\nepoch=3, loss={len(sys.argv)}\\nloss=mse seed=1\\nloss = 7 at first')"
    cli("run", study.name, "-n", 6, *script(body), "{x}", "-m", "{m}")
    assert {(trial.params["a=b"], trial.metrics["loss"]) for trial in study.trials()} == {("p q", 4), ("$(r)", 2)}


def test_run_fails_what_takes_too_long_and_names_what_the_command_leaves_out(study, cli):
    command = [PROGRAM, "run", study.name, "-n", "1", "--timeout", "0.2", "--", "sh", "-c", "sleep 100", "{x}"]
    messages = subprocess.run(command, capture_output=True, text=True, timeout=60).stderr
    assert "no place for ['a=b', 'm']" in messages
    assert "Runs: 1 failed." in messages
    assert study.trial(1).reason == "it ran for over 0.2 s"


def test_run_spends_the_whole_budget_despite_a_kill(cli, study):
    study.update(budget=3)
    cli("run", study.name, *script("sys.exit(137) if sys.argv[1] == '1' else print('loss=1')"), "{trial}")
    assert states(study) == ["cancelled", "completed", "completed", "completed"]


def test_run_ends_even_if_every_start_is_cancelled(cli, study):
    study.update(budget=2)
    cli("run", study.name, "--", "sh", "-c", "exit 143")
    assert states(study) == ["cancelled"] * 4


def test_export_spares_a_sheet_that_may_hold_results(cli, study):
    Path("plate.csv").write_text("results")
    assert "--force" in cli("export", study.name, "-o", "plate.csv", code=2)
    assert Path("plate.csv").read_text() == "results"
    cli("export", study.name, "-o", "plate.csv", "--force")
    assert Path("plate.csv").read_text().startswith("trial,")


def test_a_parameter_given_in_part_keeps_the_rest(cli, name):
    cli("init"), cli("create", name, "--spec", "study.toml")
    Path("wider.toml").write_text("[parameters]\nrate = { high = 3 }\nproof = { low = 20 }")
    printed = " ".join(cli("update-space", name, "--spec", "wider.toml").split())
    assert "rate Float(1e-05, 3.0, log=True) (was Float(1e-05, 0.1, log=True))" in printed
    assert "proof Float(20.0, 100.0, when={'solvent': ('ethanol',)})" in printed


def test_run_tells_bad_luck_from_bad_settings(cli, study):
    ends = [
        "print('loss=1')",
        *(f"os.kill(os.getpid(), {number})" for number in (15, 9)),
        "sys.exit(137)",
        "sys.exit('out of memory')",
        "0",
    ]
    cli("run", study.name, "-n", 6, *script(f"eval({ends}[int(sys.argv[1]) - 1])"), "{trial}")
    assert states(study) == ["completed", "cancelled", "cancelled", "failed", "failed", "failed"]
    assert study.trial(4).params == study.trial(3).params
    assert study.trial(5).reason == "exit status 1: out of memory"


def test_run_stops_on_a_broken_script_and_teaches_nothing(cli, study):
    assert "NameError" in cli("run", study.name, "-n", 30, *script("typo"), code=1)
    assert states(study) == ["cancelled"] * 3


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_cancels_the_trials_and_ends_the_children(cli, study, number):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it, and so would its children
    with subprocess.Popen([PROGRAM, "run", study.name, "-j", "2", "--", "sh", "-c", "sleep 100 & wait"]) as process:
        deadline = time.monotonic() + 60
        children = []
        while len(children) < 4 and time.monotonic() < deadline:
            time.sleep(0.02)
            family = psutil.Process(process.pid).children(recursive=True)
            children = [child for child in family if child.name() in ("sh", "sleep")]
        process.send_signal(number)
    assert (process.returncode, len(children), states(study)) == (130, 4, ["cancelled"] * 2)
    assert not [child for child in psutil.wait_procs(children, 2)[1] if child.status() != psutil.STATUS_ZOMBIE]
