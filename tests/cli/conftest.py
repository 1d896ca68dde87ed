import json
import subprocess

import pytest

import bayesopt as bo
from tests.cli.programs import PROGRAM


@pytest.fixture
def cli(shared_server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BAYESOPT_URL", shared_server.address)
    monkeypatch.setenv("BAYESOPT_TOKEN", shared_server.token)

    def cli(*arguments, code=0):
        done = subprocess.run([*PROGRAM, *map(str, arguments)], capture_output=True, encoding="utf-8", timeout=120)
        assert (done.returncode, "Traceback" in done.stderr) == (code, False), done.stderr
        if code:
            return done.stderr
        return json.loads(done.stdout) if "--json" in arguments else done.stdout

    return cli


@pytest.fixture
def study(shared_server, name):
    space = {"x": bo.Float(0, 1), "a=b": bo.Categorical(["p q", "$(r)"]), "m": bo.Int(1, 9, when={"a=b": "p q"})}
    return shared_server.connect().create_study(name, space, minimize="loss", seed=0)
