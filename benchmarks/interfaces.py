"""The command line and the dashboard, against a real server."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import xlsxwriter

from benchmarks.load import SPACE, cycle, history, median_ms
from tests import browser
from tests.servers import Server

HAS_TEXT = "(text) => document.body.textContent.match(text)"
PROGRAM = str(Path(sys.executable).with_name("bayesopt"))


def command_line(server, folder):
    env = os.environ | {"BAYESOPT_URL": server.address, "BAYESOPT_TOKEN": server.token}
    server.connect().create_study("small", SPACE, minimize="loss").add_many(history(50))

    def run(*command):
        """Seconds, and the peak memory in MB."""
        start = time.perf_counter()
        _, status, usage = os.wait4(subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL).pid, 0)
        assert status == 0
        return time.perf_counter() - start, usage.ru_maxrss / 1024

    bare, ask = (
        median_ms(lambda c=c: run(*c), 15) for c in ([sys.executable, "-c", "import grpc"], [PROGRAM, "ask", "small"])
    )
    print(f"bayesopt ask {ask:.0f} ms; Python importing grpc {bare:.0f} ms; {ask / bare:.1f} times")
    write_sheets(folder)
    for ending in ("csv", "xlsx"):
        on_file = [PROGRAM, "--url", f"{folder}/{ending}.db"]
        imported = run(*on_file, "import", "big", f"{folder}/in.{ending}", "--minimize", "loss")
        print("import 100,000 rows of {}: {:.1f} s, {:.0f} MB".format(ending, *imported))
        exported = run(*on_file, "export", "big", "-o", f"{folder}/out.{ending}")
        print("export them: {:.1f} s, {:.0f} MB".format(*exported))


def write_sheets(folder):
    header = ["a", "b", "c", "d", "e", "f", "loss"]
    numbers = np.random.default_rng(0).random((100_000, len(header)))
    np.savetxt(f"{folder}/in.csv", numbers, delimiter=",", header=",".join(header), comments="")
    with xlsxwriter.Workbook(f"{folder}/in.xlsx", {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, header)
        for row, cells in enumerate(numbers, 1):
            sheet.write_row(row, 0, cells.tolist())


def dashboard(server, _):
    """Usable: the best trial and the counts are shown. Complete: so are the chart, recommendation and advice."""
    client = server.connect()
    with browser.chromium() as chromium:
        (page := chromium.new_page()).goto(client.sign_in_link())
        page.wait_for_selector("text=No studies yet")
        page.goto("about:blank")
        for size in (200, 100_000):
            (study := client.create_study(f"s{size}", SPACE, minimize="loss")).add_many(history(size))
            cycle(study)
            for visit in ("first", "second"):
                start, marks = time.perf_counter(), []
                page.goto(study.url)
                for texts in (["loss, measured", "completed"], ["best so far", "95% sure", "Keep going|You can stop"]):
                    for text in texts:
                        page.wait_for_function(HAS_TEXT, arg=text, polling=10, timeout=120_000)
                    marks.append(time.perf_counter() - start)
                print(
                    f"{size} trials, {visit} visit: usable in {marks[0]:.2f} s, complete in {marks[1]:.2f} s",
                    flush=True,
                )
                page.goto("about:blank")
        (study := client.create_study("busy", SPACE, minimize="loss")).add_many(history(200))
        times = {"about:blank": [], study.url: []}
        for address in 3 * list(times):
            page.goto(address)
            times[address].append(median_ms(lambda: cycle(study), 150, pause=0.08))
        closed, opened = map(np.mean, times.values())
        print(f"a worker's cycle: {closed:.1f} ms, and {opened:.1f} ms with the dashboard open")


def main():
    parts = {"command-line": command_line, "dashboard": dashboard}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    part = parts[parser.parse_args().part]
    with tempfile.TemporaryDirectory() as folder, Server(f"{folder}/studies.db") as server:
        part(server, folder)


if __name__ == "__main__":
    main()
