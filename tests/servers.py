"""Real server processes, for tests and benchmarks."""

import glob
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import uuid

import bayesopt as bo


class Server:
    token = "the-administrators-token"
    metadata = (("authorization", f"Bearer {token}"),)

    def __init__(self, database, *arguments, env=None, launcher=("-m", "bayesopt_server"), **options):
        self.command = [sys.executable, *launcher, "--db", str(database), *map(str, arguments)]
        self.database, self.port, self.http_port = str(database), 0, 0
        self.options = {"env": os.environ | {"BAYESOPT_ADMIN_TOKEN": self.token} | (env or {}), **options}
        if sys.platform == "win32":  # so that Ctrl-Break reaches it alone
            self.options["creationflags"] = subprocess.CREATE_NEW_PROCESS_GROUP
        self.start()

    def start(self):
        """On the same ports as before, if there was a before."""
        ports = ["--port", str(self.port), "--http-port", str(self.http_port)]
        self.process = subprocess.Popen(self.command + ports, stdout=subprocess.PIPE, text=True, **self.options)
        self.address, self.url = re.search(r" on (\S+) \(gRPC\) and (\S+)", self.process.stdout.readline()).groups()
        self.port, self.http_port = (int(each.rpartition(":")[2]) for each in (self.address, self.url))

    def connect(self, token=token, **options):
        return bo.connect(self.address, token, **options)

    def kill(self):
        self.process.kill()
        self._wait()

    def ask_to_stop(self):
        self.process.send_signal(signal.CTRL_BREAK_EVENT if sys.platform == "win32" else signal.SIGTERM)

    def stop(self):
        self.ask_to_stop()
        return self._wait()

    def _wait(self):
        code = self.process.wait(timeout=30)
        self.process.stdout.close()
        return code

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Postgres:
    """A cluster of its own, on loopback."""

    PROGRAMS = max(
        map(os.path.dirname, glob.glob("/usr/lib/postgresql/*/bin/initdb")), default=None
    ) or os.path.dirname(shutil.which("initdb") or "")

    def __init__(self):
        self.folder, self.password = tempfile.mkdtemp(), uuid.uuid4().hex
        self.user = 65534 if os.geteuid() == 0 else None  # it refuses to run as root
        self.port = free_port()
        with open(f"{self.folder}/password", "w") as file:
            file.write(self.password)
        if self.user:
            shutil.chown(self.folder, self.user)
        self._run("initdb", "-D", "data", "-U", "tester", "--pwfile=password", "--auth=password", "--no-sync")
        self.start()

    def start(self):
        settings = f"-p {self.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories=''"
        self._run("pg_ctl", "start", "-D", "data", "-l", "log", "-w", "-o", settings)

    def crash(self):
        self._run("pg_ctl", "stop", "-D", "data", "-m", "immediate")

    def new_database(self, encoding="UTF8"):
        name = f"test_{uuid.uuid4().hex}"
        text = "-E", encoding, "-l", "C.UTF-8" if encoding == "UTF8" else "C"
        self._run("createdb", "-h", "127.0.0.1", "-p", str(self.port), "-U", "tester", "-T", "template0", *text, name)
        return f"postgresql://tester:{self.password}@127.0.0.1:{self.port}/{name}"

    def _run(self, program, *arguments):
        env = {"PGPASSWORD": self.password, "LC_ALL": "C"}
        command = self._unprivileged(f"{self.PROGRAMS}/{program}", *arguments)
        subprocess.run(command, cwd=self.folder, env=env, check=True, stdout=subprocess.DEVNULL)

    def _unprivileged(self, *command):
        # Not subprocess's own user=, which needs a true fork: that can crash beside gRPC's threads.
        switch = [shutil.which("setpriv"), "--reuid=65534", "--regid=65534", "--clear-groups"] if self.user else []
        return [*switch, *command]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.crash()
        shutil.rmtree(self.folder)


class PgBouncer(Postgres):
    """The same behind a pooler with its default settings. A crash takes both down."""

    PROGRAM = shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")

    def __init__(self, mode="transaction"):
        self.mode, self.pooler_port = mode, free_port()
        super().__init__()

    def start(self):
        super().start()
        with open(f"{self.folder}/users", "w") as file:
            file.write(f'"tester" "{self.password}"\n')
        with open(f"{self.folder}/pgbouncer.ini", "w") as file:
            file.write(f"[databases]\n* = host=127.0.0.1 port={self.port}\n")
            file.write(f"[pgbouncer]\npool_mode = {self.mode}\nauth_file = users\n")
            file.write(f"listen_addr = 127.0.0.1\nlisten_port = {self.pooler_port}\nunix_socket_dir =\n")
        command = self._unprivileged(self.PROGRAM, "--quiet", "pgbouncer.ini")
        self.pooler = subprocess.Popen(command, cwd=self.folder)
        while not self._is_listening():
            assert self.pooler.poll() is None, "PgBouncer did not start"
            time.sleep(0.02)

    def crash(self):
        self.pooler.kill()
        self.pooler.wait()
        super().crash()

    def new_database(self, encoding="UTF8"):
        return super().new_database(encoding).replace(f":{self.port}/", f":{self.pooler_port}/")

    def _is_listening(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.pooler_port)) == 0
