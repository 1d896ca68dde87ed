"""Optimize the 1,728 direct arylation reactions through a real server, in batches of 5."""

import argparse
import logging
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.problems import read_reactions
from benchmarks.real_problems import read_json
from tests.servers import Server

CHECKPOINTS = [10, 20, 30, 50]


def best_yields(client, path, descriptors, seed):
    space, rows = read_reactions(path, seed)
    space |= {name: replace(space[name], descriptors=table) for name, table in descriptors.items()}
    study = client.create_study(f"arylation-{seed}", space, maximize="yield", seed=seed)
    best = {}
    for done in range(5, CHECKPOINTS[-1] + 1, 5):
        for trial in study.ask_many(5):
            study.tell(trial, float(rows[tuple(trial.params.values())]["yield"]))
        best[done] = study.best().metrics["yield"]
    return [best[done] for done in CHECKPOINTS]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", help="CSV with base, ligand, solvent, concentration, temperature and yield")
    parser.add_argument("--seeds", type=int, default=50)
    parser.add_argument("--descriptors", type=Path, help="JSON: parameter -> choice -> column -> number")
    options = parser.parse_args()
    logging.disable(logging.WARNING)  # each study would mention the earlier ones
    descriptors = read_json(options.descriptors) if options.descriptors else {}
    with tempfile.TemporaryDirectory() as folder, Server(f"{folder}/arylation.db") as server:
        client = server.connect()
        yields = np.array([best_yields(client, options.table, descriptors, seed) for seed in range(options.seeds)])
    print("experiments       ", *(f"{done:6}" for done in CHECKPOINTS))
    print("mean best yield   ", *(f"{value:6.1f}" for value in yields.mean(axis=0)))
    print("standard error    ", *(f"{value:6.1f}" for value in yields.std(axis=0, ddof=1) / np.sqrt(len(yields))))
    print("runs at 99 or more", *(f"{value:6}" for value in (yields >= 99).sum(axis=0)))


if __name__ == "__main__":
    main()
