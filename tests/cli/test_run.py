import json
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

import bayesopt as bo
from bayesopt.cli.exits import Exit, meaning
from bayesopt.cli.printed import Printed
from bayesopt.cli.template import Template
from tests.cli.programs import PROGRAM, script
from tests.waiting import eventually

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
# It starts a grandchild, and notes both ids in a file named after its trial.
FAMILY = """
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(100)"])
with open("part" + os.environ["BAYESOPT_TRIAL"], "w") as file:
    print(os.getpid(), child.pid, file=file)
os.rename(file.name, "family" + os.environ["BAYESOPT_TRIAL"])
time.sleep(100)
"""


def families():
    return [int(pid) for path in Path().glob("family*") for pid in path.read_text().split()]


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def states(study):
    return [trial.state for trial in study.trials()]


def test_run_passes_values_as_they_are_and_reads_the_last_line(cli, study):
    body = "print('loss=9\\nother=x\\n loss =', len(sys.argv) + (sys.argv[1] == '$(r)') / 2)"
    cli("run", study.name, "-n", 6, "-j", 3, *script(body), "{a=b}", "--m={m}")
    assert {(trial.params["a=b"], trial.metrics["loss"]) for trial in study.trials()} == {("p q", 3), ("$(r)", 2.5)}


def test_run_drops_an_option_with_its_inactive_value_and_reads_a_line_of_pairs(cli, study):
    body = "print(f'loss=9\\nepoch=3, loss={len(sys.argv)}\\nloss=mse seed=1')"
    cli("run", study.name, "-n", 6, *script(body), "{x}", "-m", "{m}")
    assert {(trial.params["a=b"], trial.metrics["loss"]) for trial in study.trials()} == {("p q", 4), ("$(r)", 2)}


def test_run_spends_the_whole_budget_despite_a_kill(cli, study):
    study.update(budget=3)
    cli("run", study.name, *script("sys.exit(137) if sys.argv[1] == '1' else print('loss=1')"), "{trial}")
    assert states(study) == ["cancelled", "completed", "completed", "completed"]


def test_run_ends_even_if_every_start_is_cancelled(cli, study):
    study.update(budget=2)
    cli("run", study.name, *script("sys.exit(143)"))
    assert states(study) == ["cancelled"] * 4


@posix
def test_run_tells_bad_luck_from_bad_settings(cli, study):
    ends = [
        "print('loss=1')",
        *(f"os.kill(os.getpid(), {number})" for number in (15, 9)),
        "sys.exit(137)",
        "sys.exit('out of memory')",
        "0",
    ]
    cli("run", study.name, "-n", 6, *script(f"eval({ends}[(int(sys.argv[1]) - 1) % 6])"), "{trial}")
    assert states(study) == ["completed", "cancelled", "cancelled", "failed", "failed", "failed", "completed"]
    assert study.trial(7).reason == "a control, which repeats trial 1"
    assert study.trial(4).params == study.trial(3).params
    assert study.trial(5).reason == "exit status 1: out of memory"


def test_run_stops_on_a_broken_script_and_teaches_nothing(cli, study):
    assert "NameError" in cli("run", study.name, "-n", 30, *script("typo"), code=1)
    assert states(study) == ["cancelled"] * 3


@pytest.mark.parametrize(
    ("output", "values"),
    [
        ("loss=2.3\nFinal loss=0.08", {"loss": 0.08}),
        ("loss=2.3\nFinal loss: 0.08", {"loss": 0.08}),
        ("loss=0.08\nplot of loss: 3 panels", {"loss": 0.08}),
        ("loss=0.08\nval loss=3\nBest loss=0.05", {"loss": 0.08, "val loss": 3, "Best loss": 0.05}),
        ("test loss=3\ntest loss=2", {"loss": 2}),
        ("loss=2.3\nFinal test loss=0.08", {"loss": 0.08}),
        ("loss=2.3\nDone (loss = 8e-2).", {"loss": 0.08}),
        ("\x1b[32mloss=0.08\x1b[0m | acc=0.9,tag='007'", {"loss": 0.08, "acc": 0.9, "tag": "007"}),
        ("loss=1 val_loss=2 val/loss=3 --loss=4 loss==5", {"loss": 1, "val_loss": 2, "val/loss": 3}),
        ("loss=2.3\nloss=mse seed=1", {"loss": 2.3, "seed": 1}),
        ("loss=2.3\nloss=0,08", {"loss": "0,08"}),
        ("loss=2.3\nat last, loss=tensor(0.08)", {"loss": "tensor(0.08)"}),
        ("loss=2.3\nepoch=9 loss=None", {"loss": None, "epoch": 9}),
        ("loss=2.3\nloss= acc=0.9", {"loss": None, "acc": 0.9}),
        ("loss=1\nMean Yield (%)=71.2", {"loss": 1, "Mean Yield (%)": 71.2}),
    ],
)
def test_the_last_value_printed_counts(output, values):
    printed = Printed(("loss", "Mean Yield (%)"))
    for line in output.splitlines():
        printed.take(line)
    assert printed.values == values


def test_a_workers_token_keeps_all_that_a_script_prints(cli, study, shared_server, monkeypatch):
    monkeypatch.setenv("BAYESOPT_TOKEN", shared_server.connect().create_token(study=study.name))
    ends = ["print('los=3')", "sys.exit(print('loss=2') or 3)", "print('Final loss=1, ΔT=0.9')"]
    cli("run", study.name, "-n", 3, *script(f"eval({ends}[int(sys.argv[1]) - 1])"), "{trial}")
    assert states(study) == ["failed", "failed", "completed"]
    assert [trial.attrs for trial in study.trials()] == [{"los": 3}, {"loss": 2}, {"ΔT": 0.9}]


def test_a_script_gets_its_values_as_json_or_in_variables_and_nothing_is_expanded(cli, study, monkeypatch):
    monkeypatch.setenv("M", "stale")
    Path("a.txt").touch()
    params = {"x": 0.5, "a=b": "$(r)"}
    study.enqueue(params)
    body = "import json\njson.dump([*map(os.getenv, ['PARAMS', 'X', 'M']), *sys.argv[1:]], open('got', 'w'))"
    cli("run", study.name, "-n", 1, "--env", "X={x}", "--env", "M={m}", *script(body), "*.txt", "$M", "%M%", "~")
    assert json.loads(Path("got").read_text()) == [json.dumps(params), "0.5", None, "*.txt", "$M", "%M%", "~"]


def test_an_option_of_another_name_can_be_tied_to_an_inactive_value(study):
    words = [sys.executable, "--fast", "{x}", "{a=b}", "--beta{m?}", "{m}"]
    template = Template(words, {}, {}, study.definition.space)
    active = study.enqueue({"x": 1, "a=b": "p q", "m": 2})
    inactive = study.enqueue({"x": 1, "a=b": "$(r)"})
    assert template.arguments(active)[1:] == ["--fast", "1.0", "p q", "--beta", "2"]
    assert template.arguments(inactive)[1:] == ["--fast", "1.0", "$(r)"]


def test_a_batch_file_is_refused_values_that_its_shell_would_run(study, tmp_path):
    batch = tmp_path / "train.bat"
    batch.touch(mode=0o700)
    with pytest.raises(bo.InvalidArgument, match="batch file; pass it with --env"):
        Template([str(batch), "{x}", "{a=b}", "{m}"], {}, {}, study.definition.space)


def test_a_script_that_stops_when_told_to_is_stopped(cli, study):
    for leader in study.ask_many(2):
        study.report(leader, 0, 1)
        study.report(leader, 9, 1)
        study.tell(leader, 1)
    body = f"""
report = [*{PROGRAM}, "report", os.environ["BAYESOPT_STUDY"], os.environ["BAYESOPT_TRIAL"]]
for epoch in range(10):
    print("loss =", 50 - epoch)
    if subprocess.check_output([*report, str(epoch), str(50 - epoch)]).strip() == b"stop":
        break
"""
    cli("run", study.name, "-n", 1, *script(body))
    assert (study.trial(3).state, study.trial(3).metrics) == ("stopped", {})
    assert study.trial(3).attrs == {"loss": 48, "output": "loss = 50\nloss = 49\nloss = 48"}


def test_run_stops_in_an_outage_and_spends_nothing_on_it(cli, study):
    study.update(budget=40)
    body = "print('loss=1') if int(sys.argv[1]) < 3 else sys.exit('no licence server')"
    error = cli("run", study.name, *script(body), "{trial}", code=1)
    assert "no licence server\nThis is an outage" in error
    assert states(study) == ["completed"] * 2 + ["cancelled"] * 4


@pytest.mark.parametrize(
    ("status", "wrote_to_stderr", "exit"),
    [(1, False, Exit.KILLED), (1, True, Exit.FAILURE), (0xC000013A, True, Exit.INTERRUPTED), (2, False, Exit.FAILURE)],
)
def test_on_windows_a_killed_program_is_told_from_one_that_fails(status, wrote_to_stderr, exit):
    assert meaning(status, is_windows=True, wrote_to_stderr=wrote_to_stderr) is exit


def test_a_timeout_fails_the_trial_and_ends_all_that_it_started(cli, study):
    cli("run", study.name, "-n", 1, "--timeout", 10 if sys.platform == "win32" else 1.5, *script(FAMILY))
    assert study.trial(1).reason.startswith("it ran for over")
    assert list(map(has_ended, families())) == [True, True]


@posix
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_cancels_the_trials_even_of_scripts_that_exit_with_a_value(cli, study, number):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it, and so would its children
    body = "signal.signal(signal.SIGTERM, lambda *_: sys.exit(print('loss=1')))" + FAMILY
    with subprocess.Popen([*PROGRAM, "run", study.name, "-j", "2", *script(body)]) as process:
        eventually(lambda: len(families()) == 4)
        process.send_signal(number)
    assert (process.returncode, states(study)) == (130, ["cancelled"] * 2)
    assert [trial.attrs for trial in study.trials()] == [{"loss": 1}] * 2
    eventually(lambda: all(map(has_ended, families())))


def test_killing_run_ends_its_children_and_frees_its_trials(cli, study):
    with subprocess.Popen([*PROGRAM, "run", study.name, "-j", "2", *script(FAMILY)]) as process:
        eventually(lambda: len(families()) == 4)
        process.kill()
    eventually(lambda: all(map(has_ended, families())))
    eventually(lambda: study.summary().spent == 0)
    assert states(study) == ["cancelled", "cancelled", "queued", "queued"]
