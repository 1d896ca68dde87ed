"""Run the installed server's demo, and check its result from a client."""

import re
import subprocess
import sys
from pathlib import Path

import bayesopt as bo

assert Path(bo.__file__).is_relative_to(sys.prefix), "this must be the installed package, not the checkout"
command = [Path(sys.executable).with_name("bayesopt-server"), "--demo", "--port", "0"]
with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
    try:
        address = re.search(r" on (\S+)", server.stdout.readline())[1]
        assert any("Still serving" in line for line in server.stdout)
        best = bo.connect(address).study("demo-1").best()
        print(best)
        assert best.metrics["yield"] > 94.5
    finally:
        server.terminate()
assert server.returncode == 0
