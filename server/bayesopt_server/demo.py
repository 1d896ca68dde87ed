"""An example client: it finds the best conditions for a simulated reaction, through a running server."""

import math
import sys
import time
from itertools import count
from typing import Any

import bayesopt as bo

SPACE = {
    "temperature": bo.Float(20, 140),
    "catalyst": bo.Float(0.01, 10, log=True),
    "hours": bo.Int(1, 12),
    "solvent": bo.Categorical(["water", "ethanol", "toluene"]),
}
TRIALS = 40


def reaction(params: dict[str, Any]) -> float:
    """Peaks at a yield of 95: 104 degrees, 1.5% catalyst, 8 hours, in ethanol."""
    heat = ((params["temperature"] - 104) / 45) ** 2
    loading = (math.log10(params["catalyst"] / 1.5) / 1.4) ** 2
    duration = ((params["hours"] - 8) / 7) ** 2
    ceiling: float = {"water": 60, "ethanol": 95, "toluene": 78}[params["solvent"]]
    return ceiling * math.exp(-heat - loading - duration)


def main(address: str) -> None:
    client = bo.connect(address)
    taken = {study.name for study in client.studies()}
    names = (f"demo-{number}" for number in count(1))
    name = next(name for name in names if name not in taken)
    study = client.create_study(name, SPACE, maximize="yield", budget=TRIALS, seed=0)
    print(f"\nStudy {name!r}: a separate client maximizes a simulated reaction's yield, which peaks at 95.\n")
    print("trial  temperature  catalyst  hours  solvent   yield")
    record = -math.inf
    for _ in range(TRIALS):
        trial = study.ask()
        result = reaction(trial.params)
        study.tell(trial, result)
        settings = "{temperature:11g}  {catalyst:8g}  {hours:5d}  {solvent:8}".format(**trial.params)
        remark = "  best so far" if result > record else ""
        print(f"{trial.number:5d}  {settings} {result:6.2f}{remark}", flush=True)
        record = max(record, result)
        time.sleep(0.05)  # slow enough to watch
    if best := study.best():
        settings = "{temperature:g} degrees, {catalyst:g}% catalyst, {hours} hours, {solvent}".format(**best.params)
        print(f"\nBest yield {best.metrics['yield']:.2f} in trial {best.number}: {settings}.")
    if sys.stdout.isatty():
        print(f"See it on the dashboard: {client.sign_in_link()}")
    print(f"Still serving; connect with bayesopt.connect({address!r}). Ctrl-C stops it.", flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
