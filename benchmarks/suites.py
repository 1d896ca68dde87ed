"""Which problems are run, and for how many evaluations.

real         tuning runs, measured tables and lab processes, from a folder of public data. They decide.
bbob         synthetic functions of the COCO suite
edges        the like, with the optimum on the bounds or among idle parameters
development  a wider synthetic mix
holdout      played no part in the design
long         multimodal functions at 2,000 evaluations
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from benchmarks import real_problems
from benchmarks.problems import Problem, bbob, cornered, generated_table, gp_draw, hidden, real_tuning, tuning_surface

_UNIMODAL = {1, 2, 5, 6, 8, 9, 10, 11, 12, 14}


@dataclass(frozen=True)
class Case:
    family: str
    budget: int
    problem: Callable[[int], Problem]


def _coco(sizes, first_instance):
    return {
        f"f{function}-{size}": Case(
            "smooth" if function in _UNIMODAL else "rugged",
            min(40 + 8 * size, 100),
            partial(bbob, function, size, first_instance=first_instance),
        )
        for function, size in sizes.items()
    }


SUITES = {
    "bbob": {
        "ellipsoid-4": Case("smooth", 80, partial(bbob, 2, 4)),
        "sector-5": Case("smooth", 80, partial(bbob, 6, 5)),
        "rosenbrock-4": Case("smooth", 80, partial(bbob, 8, 4)),
        "powers-8": Case("smooth", 100, partial(bbob, 14, 8)),
        "plateaus-5": Case("rugged", 80, partial(bbob, 7, 5)),
        "ridge-5": Case("rugged", 80, partial(bbob, 13, 5)),
        "rastrigin-5": Case("rugged", 80, partial(bbob, 15, 5)),
        "schaffer-5": Case("rugged", 80, partial(bbob, 17, 5)),
        "peaks-4": Case("rugged", 80, partial(bbob, 21, 4)),
        "mixed-powers-6": Case("mixed", 80, partial(bbob, 14, 6, integers=3)),
        "mixed-discus-5": Case("mixed", 80, partial(bbob, 11, 5, integers=2)),
        "sphere-20": Case("wide", 100, partial(bbob, 1, 20)),
    },
    "edges": {
        "cornered-rosenbrock-4": Case("bounds", 50, partial(cornered, 8, 4)),
        "cornered-powers-8": Case("bounds", 60, partial(cornered, 14, 8)),
        "cornered-rastrigin-5": Case("bounds", 60, partial(cornered, 15, 5)),
        "rosenbrock-3-of-10": Case("idle", 60, partial(hidden, partial(bbob, 8, 3), 10)),
        "powers-4-of-12": Case("idle", 60, partial(hidden, partial(bbob, 14, 4), 12)),
        "schaffer-3-of-10": Case("idle", 60, partial(hidden, partial(bbob, 17, 3), 10)),
    },
    "development": {
        **_coco({3: 3, 4: 4, 6: 3, 7: 3, 8: 10, 9: 3, 10: 4, 11: 3, 12: 5, 13: 3, 14: 4}, first_instance=21),
        **_coco({16: 3, 18: 4, 19: 4, 20: 3, 22: 3, 24: 4}, first_instance=21),
        "draw-3": Case("drawn", 50, partial(gp_draw, 3, 0.3)),
        "draw-6": Case("drawn", 80, partial(gp_draw, 6, 0.7)),
        "tuning-5": Case("drawn", 60, partial(tuning_surface, 5)),
        "noisy-draw-4": Case("noisy", 70, partial(gp_draw, 4, 0.5, noise=0.2)),
        "noisy-tuning-4": Case("noisy", 60, partial(tuning_surface, 4, noise=0.02)),
        "noisy-tuning-8": Case("noisy", 80, partial(tuning_surface, 8, noise=0.01)),
        "noisy-sphere-5": Case("noisy", 70, partial(bbob, 1, 5, noise=2.0, first_instance=21)),
        "tuning-16": Case("wide", 100, partial(tuning_surface, 16)),
        "tuning-4-of-15": Case("wide", 70, partial(hidden, partial(tuning_surface, 4), 15)),
        "draw-5-of-25": Case("wide", 100, partial(hidden, partial(gp_draw, 5, 0.6), 25)),
        "table-5": Case("measured", 60, partial(generated_table, (4, 10, 5), (3, 3))),
        "table-4": Case("measured", 60, partial(generated_table, (12, 8, 4, 3), (), rarity=0)),
    },
    "holdout": {
        **_coco({1: 7, 2: 6, 5: 6, 9: 5, 10: 3, 12: 3, 15: 3, 17: 3, 18: 6, 21: 2, 22: 5, 23: 3}, first_instance=501),
        "draw-4": Case("drawn", 60, partial(gp_draw, 4, 0.45)),
        "tuning-7": Case("drawn", 70, partial(tuning_surface, 7)),
        "noisy-tuning-3": Case("noisy", 60, partial(tuning_surface, 3, noise=0.01)),
        "noisy-powers-4": Case("noisy", 70, partial(bbob, 14, 4, noise=0.3, first_instance=501)),
        "table-3": Case("measured", 60, partial(generated_table, (15, 8, 6), ())),
        "table-6": Case("measured", 60, partial(generated_table, (6, 5, 3), (5, 4, 3), rarity=1.5)),
        **{f"real-{model}": Case("measured", 50, partial(real_tuning, model)) for model in ("svr", "ridge", "tree")},
    },
    "long": {
        f"long-f{function}-{size}": Case("rugged", 2000, partial(bbob, function, size))
        for function, size in {3: 5, 15: 5, 17: 5, 20: 4, 21: 5, 22: 5}.items()
    },
}


def add_arguments(parser):
    parser.add_argument("suite", choices=["real", *SUITES])
    parser.add_argument("--data", type=Path, help="the folder of public data, for the real suite")


def chosen(parser, options):
    if options.suite != "real":
        return SUITES[options.suite]
    if options.data is None:
        parser.error("the real suite needs --data FOLDER; docs/benchmarks.md says what it holds")
    return real(options.data)


def real(folder):
    cases = {}
    for name, (learner, data_sets) in real_problems.read_json(folder / "field" / "tasks.json").items():
        cases[name] = Case("tuning", 50, partial(real_problems.tuning, folder / "field" / learner, data_sets))
    for path in sorted(folder.glob("**/tables/*.csv")):
        cases[path.stem] = Case("measured", 60, partial(real_problems.table, path))
    for path in sorted(folder.glob("field/processes/*.npz")):
        cases[path.stem] = Case("process", 40, partial(real_problems.process, path))
    return cases
