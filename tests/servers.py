"""A real server process, for tests and benchmarks."""

import os
import re
import subprocess
import sys

import bayesopt as bo


class Server:
    def __init__(self, database, *arguments, env=None):
        self.database, self.arguments, self.env, self.port = str(database), arguments, env or {}, 0
        self.start()

    def start(self):
        """On the same port as before, if there was a before."""
        command = [sys.executable, "-m", "bayesopt_server", "--db", self.database, "--port", str(self.port)]
        self.process = subprocess.Popen(
            [*command, *self.arguments], stdout=subprocess.PIPE, text=True, env=os.environ | self.env
        )
        self.port = int(re.search(r" on \S+:(\d+)", self.process.stdout.readline())[1])
        self.address = f"127.0.0.1:{self.port}"

    def connect(self, **options):
        return bo.connect(self.address, **options)

    def kill(self):
        self.process.kill()
        self._wait()

    def stop(self):
        self.process.terminate()
        return self._wait()

    def _wait(self):
        self.process.stdout.close()
        return self.process.wait(timeout=30)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
