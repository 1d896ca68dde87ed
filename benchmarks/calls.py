"""Time the main study calls through every interface, on small and large studies, and list the slowest."""

import argparse
import os
import subprocess
import tempfile
import time

import numpy as np

import bayesopt as bo
from bayesopt.surrogate.encoding import Encoding
from bayesopt.surrogate.region import Region
from benchmarks.interfaces import PROGRAM
from benchmarks.problems import floats
from tests.servers import Server

MIXED = floats(12) | {f"n{i}": bo.Int(1, 20) for i in range(4)} | {"kind": bo.Categorical(list("abcde"))}
MIXED |= {f"only_{kind}": bo.Float(1e-3, 1, log=True, when={"kind": kind}) for kind in "abc"}
RULES = {"constraints": ["x0 + x1 + x2 + x3 == 1", "n0 * x4 + n1 <= 15"], "outcome_constraints": "g <= 1"}
STUDIES = {
    "10 x 2": (10, floats(2), {"minimize": "f"}),
    "1,000 x 20 mixed": (1_000, MIXED, {"minimize": "f", **RULES}),
    "1,000 x 100": (1_000, floats(100), {"minimize": "f"}),
    "10,000 x 6, 3 objectives": (10_000, floats(6), {"minimize": ["f", "g", "h"]}),
    "100,000 x 6": (100_000, floats(6), {"minimize": "f"}),
}
COMMANDS = ("ask", "best --metric f", "recommend --metric f", "status", "trials", "history", "export")


def results(definition, count):
    encoding = Encoding(definition.space)
    units = Region(encoding, definition.rules).sample(count, np.random.default_rng(0))
    values = np.column_stack([np.sin(3 * units + phase).mean(axis=1) + units[:, 0] * phase for phase in range(3)])
    return [
        (encoding.decode(unit), dict(zip(definition.metrics, row, strict=False)))
        for unit, row in zip(units, values.tolist(), strict=True)
    ]


def python_calls(client, study, pairs, folder):
    point, result = pairs[0]
    stem = f"{folder}/{study.opened.id[-12:]}"
    return {
        "add_many": lambda: study.add_many(pairs),
        "first ask": study.ask,
        "tell and ask": lambda: (study.tell(len(pairs) + 1, result), study.ask()),
        "report": lambda: study.report(len(pairs) + 2, 1, 0.5),
        "fail and ask": lambda: (study.fail(len(pairs) + 2), study.ask()),
        "ask_many(96)": lambda: study.ask_many(96),
        "ask(fixed)": lambda: study.ask(fixed={"x0": 0.25}),
        "add": lambda: study.add(point, result),
        "enqueue and cancel": lambda: study.cancel(study.enqueue(point)),
        "correct and exclude": lambda: (study.correct(2, result, "why"), study.exclude(3, "why")),
        "best": lambda: study.best("f"),
        "pareto": study.pareto,
        "predict(100)": lambda: study.predict([params for params, _ in pairs[:100]]),
        "recommend": lambda: study.recommend("f"),
        "importances": lambda: study.importances("f"),
        "check": lambda: study.check("f"),
        "advice": study.advice,
        "recommend(fixed)": lambda: study.recommend("f", fixed={"x0": 0.25}),
        "report.html": lambda: study.export(f"{stem}.html"),
        "compare": lambda: client.compare([study.name]),
        "related": study.related,
        "skip and reopen": lambda: study.reopen(study.skip(len(pairs) + 3)),
        "trials(attrs)": lambda: study.trials(attrs={"commit": "9f2c"}),
        "trials(top 10)": lambda: study.trials(order_by="f", limit=10),
        "trials": study.trials,
        "history": study.history,
        "export_table": lambda: study.export_table(f"{stem}.csv"),
        "import_table": lambda: study.import_table(f"{stem}.csv"),
        "export": lambda: study.export(f"{stem}.json"),
        "import_study": lambda: client.import_study(f"copy {study.opened.id[-12:]}", f"{stem}.json"),
        "update(budget) and ask": lambda: (study.update(budget=10**6), study.ask()),
        "update_space": lambda: study.update_space({"x1": bo.Float(0, 2)}),
        "studies": client.studies,
    }


def command_calls(server, name):
    def run(*arguments):
        env = os.environ | {"BAYESOPT_URL": server.address, "BAYESOPT_TOKEN": server.token}
        return lambda: subprocess.run(
            [PROGRAM, arguments[0], name, *arguments[1:]], env=env, check=True, capture_output=True
        )

    return {command.split()[0]: run(*command.split()) for command in COMMANDS}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--interfaces", nargs="+", default=["in-process", "grpc", "http", "command-line"])
    parser.add_argument("--most", type=int, default=100_000, help="leave out studies with more trials")
    options, times = parser.parse_args(), {}
    with tempfile.TemporaryDirectory() as folder, Server(f"{folder}/served.db") as server:
        addresses = {
            "in-process": f"{folder}/local.db",
            "grpc": server.address,
            "http": server.url,
            "command-line": server.address,
        }
        for label, (count, space, rules) in STUDIES.items():
            for interface in options.interfaces if count <= options.most else ():
                client = bo.connect(addresses[interface], server.token)
                study = client.create_study(label, space, seed=0, **rules)
                calls = python_calls(client, study, results(study.definition, count), folder)
                if interface == "command-line":
                    calls["add_many"](), study.ask()
                    calls = command_calls(server, label)
                for name, call in (calls | {"delete_study": lambda c=client, name=label: c.delete_study(name)}).items():
                    start = time.perf_counter()
                    call()
                    times[label, interface, name] = time.perf_counter() - start
                cells = (
                    f"{key[2]} {1000 * seconds:.0f}" for key, seconds in times.items() if key[:2] == (label, interface)
                )
                print(f"{label}, {interface} (ms): {', '.join(cells)}\n", flush=True)
    for key in sorted(times, key=times.get, reverse=True)[:10]:
        print(f"{times[key]:6.1f} s  {', '.join(key)}")


if __name__ == "__main__":
    main()
