"""Each optimizer on its default settings, behind one interface: ask(n) gives (handle, params) pairs; all minimize."""

import logging
import warnings
from functools import partial

import numpy as np

import bayesopt as bo
from bayesopt.space import Space
from bayesopt.surrogate.encoding import Encoding


class Unsupported(Exception):
    """This peer cannot take this space."""


class Ours:
    def __init__(self, space, seed):
        self.study = bo.connect(":memory:").create_study("benchmark", space, minimize="loss", seed=seed)
        self.tell, self.preload = self.study.tell, self.study.add_many

    def ask(self, n):
        return [(trial, trial.params) for trial in self.study.ask_many(n)]


class Random:
    def __init__(self, space, seed):
        self.encoding, self.random = Encoding(Space(space)), np.random.default_rng([seed, 1])

    def ask(self, n):
        return [(None, self.encoding.decode(unit)) for unit in self.random.random((n, self.encoding.dimensions))]

    def tell(self, handle, value):
        pass


class Optuna:
    """Ordinals become ranks, so that their order is not lost on it."""

    def __init__(self, sampler, space, seed, sampler_options=None, **options):
        import optuna

        optuna.logging.set_verbosity(logging.ERROR)
        warnings.simplefilter("ignore")
        self.optuna, self.space = optuna, space
        self.distributions = {name: self._distribution(parameter) for name, parameter in space.items()}
        self.study = optuna.create_study(
            sampler=getattr(optuna.samplers, sampler)(seed=seed, **sampler_options or {}), **options
        )
        self.tell = self.study.tell

    def ask(self, n):
        trials = [self.study.ask(self.distributions) for _ in range(n)]
        return [(trial, {name: self._value(name, value) for name, value in trial.params.items()}) for trial in trials]

    def preload(self, pairs):
        create = partial(self.optuna.trial.create_trial, distributions=self.distributions)
        self.study.add_trials([create(params=params, value=value) for params, value in pairs])

    def _value(self, name, value):
        return self.space[name].values[value] if isinstance(self.space[name], bo.Ordinal) else value

    def _distribution(self, parameter):
        kinds = self.optuna.distributions
        if isinstance(parameter, bo.Categorical):
            return kinds.CategoricalDistribution(parameter.values)
        if isinstance(parameter, bo.Ordinal):
            return kinds.IntDistribution(0, parameter.size - 1)
        kind = kinds.IntDistribution if isinstance(parameter, bo.Int) else kinds.FloatDistribution
        return kind(parameter.low, parameter.high, log=parameter.log)


class Ax:
    def __init__(self, space, seed, objective="-loss", constraints=(), outcome_constraints=()):
        import ax

        logging.disable(logging.WARNING)
        warnings.simplefilter("ignore")

        def config(name, parameter):
            if isinstance(parameter, bo.Float | bo.Int):
                kind, scaling = type(parameter).__name__.lower(), "log" if parameter.log else None
                return ax.RangeParameterConfig(name, (parameter.low, parameter.high), kind, scaling=scaling)
            ordered = isinstance(parameter, bo.Ordinal)
            children = {value: [k for k in space if space[k].when == {name: value}] for value in parameter.values}
            dependents = {value: names for value, names in children.items() if names} or None
            kind = "float" if ordered else "str"
            return ax.ChoiceParameterConfig(
                name, list(parameter.values), kind, ordered, dependent_parameters=dependents
            )

        self.client = ax.Client(random_seed=seed)
        self.client.configure_experiment([config(*item) for item in space.items()], list(constraints))
        self.client.configure_optimization(objective, list(outcome_constraints))
        self.client.configure_generation_strategy(initialization_random_seed=seed)

    def ask(self, n):
        return list(self.client.get_next_trials(n).items())

    def tell(self, handle, value):
        self.client.complete_trial(handle, {"loss": value})


class Hebo:
    """Ordinals become ranks, as for Optuna."""

    def __init__(self, space, seed):
        import torch
        from hebo.design_space.design_space import DesignSpace
        from hebo.optimizers.hebo import HEBO

        warnings.simplefilter("ignore")
        torch.manual_seed(seed)
        np.random.seed(seed)  # HEBO draws from the global generator
        self.space = space
        columns = [{"name": name} | self._column(parameter) for name, parameter in space.items()]
        self.hebo = HEBO(DesignSpace().parse(columns), scramble_seed=seed)

    def ask(self, n):
        frame = self.hebo.suggest(n)
        rows = enumerate(frame.to_dict("records"))
        return [(frame.iloc[[place]], {name: self._value(name, row[name]) for name in row}) for place, row in rows]

    def tell(self, handle, value):
        self.hebo.observe(handle, np.array([[value]]))

    def _value(self, name, value):
        parameter = self.space[name]
        if isinstance(parameter, bo.Ordinal):
            return parameter.values[int(value)]
        # Its single precision can overstep a bound.
        return value if isinstance(parameter, bo.Categorical) else min(max(value, parameter.low), parameter.high)

    def _column(self, parameter):
        if isinstance(parameter, bo.Categorical):
            return {"type": "cat", "categories": list(parameter.values)}
        if isinstance(parameter, bo.Ordinal):
            return {"type": "int", "lb": 0, "ub": parameter.size - 1}
        return {"type": "int" if isinstance(parameter, bo.Int) else "num", "lb": parameter.low, "ub": parameter.high}


class OnUnitCube:
    """A library that maps (points, values) to the next point, after a design of ten. One trial at a time."""

    def __init__(self, step, space, seed):
        if not all(isinstance(parameter, bo.Float) for parameter in space.values()):
            raise Unsupported
        self.step, self.seed, self.encoding = step, seed, Encoding(Space(space))
        self.x, self.y = np.zeros((0, len(space))), np.zeros((0, 1))

    def ask(self, n):
        if n > 1:
            raise Unsupported
        unit = np.clip(self.step(self.x, self.y, self.seed), 0, 1)
        return [(unit, self.encoding.decode(unit))]

    def tell(self, handle, value):
        self.x, self.y = np.vstack([self.x, handle]), np.vstack([self.y, value])


def botorch_step(x, y, seed):
    import botorch
    import gpytorch
    import torch

    warnings.simplefilter("ignore")
    size = x.shape[1]
    if len(x) < 10:
        return torch.quasirandom.SobolEngine(size, scramble=True, seed=seed).draw(10).numpy()[len(x)]
    torch.manual_seed(seed + len(x))
    model = botorch.models.SingleTaskGP(torch.tensor(x), torch.tensor(-y))
    botorch.fit_gpytorch_mll(gpytorch.ExactMarginalLogLikelihood(model.likelihood, model))
    improvement = botorch.acquisition.LogExpectedImprovement(model, -y.min())
    cube = torch.tensor(np.array([np.zeros(size), np.ones(size)]))
    return botorch.optim.optimize_acqf(improvement, cube, q=1, num_restarts=10, raw_samples=512)[0][0].numpy()


def egobox_step(x, y, seed):
    import egobox

    cube = [[0.0, 1.0]] * x.shape[1]
    if len(x) < 10:
        return egobox.lhs(cube, 10, seed=seed)[len(x)]
    return egobox.Egor(cube).suggest(x, y, seed=seed + len(x))[0]


SOLVERS = {
    "bayesopt": Ours,
    "random": Random,
    "optuna-gp": partial(Optuna, "GPSampler"),
    "optuna-tpe": partial(Optuna, "TPESampler"),
    "optuna-cma": partial(Optuna, "CmaEsSampler"),
    "ax": Ax,
    "hebo": Hebo,
    "botorch": partial(OnUnitCube, botorch_step),
    "egobox": partial(OnUnitCube, egobox_step),
}
