"""The Gaussian-process library beside scikit-learn and GPyTorch, on one thread each."""

import argparse
import csv
import resource
import time
import warnings
from collections import defaultdict

import numpy as np
from scipy.special import ndtr
from scipy.stats import norm
from threadpoolctl import threadpool_limits

from bayesopt import gp


def report(label, fit):
    start = time.perf_counter()
    likelihood = fit()
    print(f"  {label:13} {time.perf_counter() - start:8.3f} s   log likelihood {likelihood:.2f}", flush=True)


def surface(x):
    return np.sin(6 * x[:, 0]) * np.cos(4 * x[:, 1]) + np.abs(x[:, 2] - 0.5) + x[:, 3] ** 2


def noisy_data(count, seed, true=surface):
    random = np.random.default_rng(seed)
    x = random.random((count, 4))
    return x, true(x) + 0.1 * random.standard_normal(count)


def mauna_loa(path):
    """Rasmussen and Williams, section 5.4.3, on monthly means of the weekly record."""
    from sklearn.gaussian_process import GaussianProcessRegressor
    from sklearn.gaussian_process import kernels as sk

    months = defaultdict(list)
    with open(path, encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            if row["co2"]:
                months[int(row["date"][:4]) + int(row["date"][4:6]) / 12].append(float(row["co2"]))
    x, y = np.array(list(months))[:, None], np.array([np.mean(weeks) for weeks in months.values()])
    y -= y.mean()

    def book(rbf, periodic, quadratic):
        return (
            66**2 * rbf(67)
            + 2.4**2 * rbf(90) * periodic(1.3, 1)
            + 0.66**2 * quadratic(1.2, 0.78)
            + 0.18**2 * rbf(0.134)
        )

    ours = gp.GP(book(gp.RBF, gp.Periodic, gp.RationalQuadratic), noise=0.19**2)
    theirs = GaussianProcessRegressor(book(sk.RBF, sk.ExpSineSquared, sk.RationalQuadratic) + sk.WhiteKernel(0.19**2))
    report("book's values", lambda: ours.condition(x, y).log_marginal_likelihood)
    report("bayesopt", lambda: ours.fit(x, y).log_marginal_likelihood)
    report("scikit-learn", lambda: theirs.fit(x, y).log_marginal_likelihood_value_)


def peers(count):
    """Fit a Matérn 5/2 with four lengthscales from the same start, then predict 1,000 points."""
    import gpytorch
    import torch
    from botorch.optim.fit import fit_gpytorch_mll_scipy
    from sklearn.gaussian_process import GaussianProcessRegressor
    from sklearn.gaussian_process import kernels as sk

    torch.set_num_threads(1)
    (x, y), (new, _) = noisy_data(count, 0), noisy_data(1000, 1)

    def ours():
        posterior = gp.GP(1.0 * gp.Matern(np.ones(4)), noise=0.1).fit(x, y)
        posterior.predict(new)
        return posterior.log_marginal_likelihood

    def scikit_learn():
        model = GaussianProcessRegressor(1.0 * sk.Matern(np.ones(4), nu=2.5) + sk.WhiteKernel(0.1)).fit(x, y)
        model.predict(new, return_std=True)
        return model.log_marginal_likelihood_value_

    class Model(gpytorch.models.ExactGP):
        def __init__(self):
            super().__init__(torch.tensor(x), torch.tensor(y), gpytorch.likelihoods.GaussianLikelihood())
            self.kernel = gpytorch.kernels.ScaleKernel(gpytorch.kernels.MaternKernel(2.5, ard_num_dims=4))
            self.kernel.outputscale, self.kernel.base_kernel.lengthscale, self.likelihood.noise = 1.0, 1.0, 0.1

        def transform_inputs(self, X):
            return X

        def forward(self, points):
            return gpytorch.distributions.MultivariateNormal(points.new_zeros(len(points)), self.kernel(points))

    def gpytorch_with_lbfgs():
        model = Model().double()
        result = fit_gpytorch_mll_scipy(gpytorch.ExactMarginalLogLikelihood(model.likelihood, model))
        with torch.no_grad():
            model.eval()(torch.tensor(new)).stddev.numpy()
        return -result.fval * count

    print(f"{count} points")
    for label, fit in {"bayesopt": ours, "scikit-learn": scikit_learn, "GPyTorch": gpytorch_with_lbfgs}.items():
        if count <= 200:
            fit()  # a first call pays for loading
        report(label, fit)


def large():
    surfaces = {
        "with a kink": surface,
        "smooth": lambda x: np.sin(6 * x[:, 0]) * np.cos(4 * x[:, 1]) + x[:, 2] * x[:, 3],
        "with a peak": lambda x: np.sin(15 * x[:, 0] + 9 * x[:, 1] * x[:, 2]) + np.exp(-30 * ((x - 0.5) ** 2).sum(1)),
    }
    for name, true in surfaces.items():
        (x, y), (new, measured) = noisy_data(100_000, 0, true), noisy_data(100_000, 1, true)
        start = time.perf_counter()
        posterior = gp.GP(1.0 * gp.Matern(np.ones(4)), noise=0.1).fit(x, y)
        mean, std = posterior.predict(new)
        print(f"{name}: fit 100,000 points and predict as many in {time.perf_counter() - start:.1f} s")
        covered = np.abs(measured - mean) < 1.96 * np.sqrt(std**2 + posterior.prior.noise)
        print(f"  95% intervals cover {covered.mean():.1%} of new measurements")
        print(f"  95% bands cover {np.mean(np.abs(true(new) - mean) < 1.96 * std):.1%} of true values")
    print(f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


def classification():
    """The largest error in probability against importance sampling, for EP and for Laplace's approximation."""
    x, signs = np.array([-2, -1.5, -1, 0, 0.3, 1, 2, 2.5]), np.array([-1, -1, -1, 1, -1, 1, 1, 1])
    grid = np.linspace(-3, 3, 25)
    for variance in (1, 9, 36):
        prior = gp.GP(variance * gp.RBF(1.2))
        draws = prior.sample(np.append(x, grid), n=1_000_000, seed=0)
        weights = ndtr(draws[:, :8] * signs).prod(axis=1)
        exact, mode = weights @ ndtr(draws[:, 8:]) / weights.sum(), np.zeros(8)
        for _ in range(50):
            slope = signs * norm.pdf(mode) / ndtr(signs * mode)
            curvature = slope * (slope + mode)
            laplace = prior.condition(x, mode + slope / curvature, noise=1 / curvature)
            mode = laplace.predict(x)[0]
        fits = {"EP": prior.classify(x, signs > 0, learn=False), "Laplace": gp.Classifier(laplace)}
        print(
            f"variance {variance:2}", *(f"{k} {np.abs(v.probability(grid) - exact).max():.3f}" for k, v in fits.items())
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["mauna-loa", "peers", "large", "classification"])
    parser.add_argument("--co2", help="for mauna-loa: statsmodels' co2.csv")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    parts = {
        "mauna-loa": lambda: mauna_loa(options.co2),
        "peers": lambda: [peers(200), peers(2000)],
        "large": large,
        "classification": classification,
    }
    with threadpool_limits(1):
        parts[options.part]()


if __name__ == "__main__":
    main()
