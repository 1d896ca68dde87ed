"""Whether intervals hold the true value as often as they claim, and how near the optimum `recommend` comes.

    python -m benchmarks.calibration real --data FOLDER --seeds 3
    python -m benchmarks.calibration development --seeds 2 --peers scikit-learn ax

Peers are fitted to the same results and asked about the same points.
"""

import argparse
import warnings
from collections import defaultdict
from itertools import product

import numpy as np
from scipy.stats import gmean

import bayesopt as bo
from bayesopt.space import Space
from bayesopt.surrogate.encoding import Encoding
from benchmarks import suites
from benchmarks.campaigns import NOISES, Campaign
from benchmarks.solvers import Ax

PLACES = {"recommendation": slice(0, 1), "next suggestion": slice(1, 2), "random points": slice(2, None)}
RANDOM_POINTS = 20


def scikit_learn(space, results, points):
    from sklearn.gaussian_process import GaussianProcessRegressor
    from sklearn.gaussian_process.kernels import Matern, WhiteKernel

    encoding = Encoding(Space(space))
    x, new = (encoding.features(encoding.encode(each)) for each in ([params for params, _ in results], points))
    kernel = 1.0 * Matern(np.ones(x.shape[1]), (1e-2, 1e2), nu=2.5) + WhiteKernel(0.1)
    model = GaussianProcessRegressor(kernel, normalize_y=True).fit(x, [value for _, value in results])
    model.kernel_ = model.kernel_.k1  # predicts the true value, without the noise
    return model.predict(new, return_std=True)


def ax(space, results, points):
    from ax.adapter.registry import Generators
    from ax.core.observation import ObservationFeatures

    peer = Ax(space, seed=0)
    for params, value in results:
        peer.tell(peer.client.attach_trial(params), value)
    experiment = peer.client._experiment
    model = Generators.BOTORCH_MODULAR(experiment=experiment, data=experiment.lookup_data())
    means, covariances = model.predict([ObservationFeatures(params) for params in points])
    return np.array(means["loss"]), np.sqrt(covariances["loss"]["loss"])


PEERS = {"scikit-learn": scikit_learn, "ax": ax}


def interval_scores(low, high, truth):
    """Gneiting and Raftery's, for 95% intervals: the width, plus 40 times any miss. Lower is better."""
    return high - low + 40 * np.maximum(np.maximum(low - truth, truth - high), 0)


def judged(campaign, study, results, next_params, peers):
    recommended = study.recommend()
    predictions = [recommended, *study.predict([next_params, *campaign.random_points[:RANDOM_POINTS]])]
    points = [each.params for each in predictions]
    truth = np.array([campaign.problem.value(params) for params in points])
    verdict = {"recommended": campaign.regret(recommended.params) / campaign.spread}
    verdict["best"] = campaign.regret(study.best().params) / campaign.spread
    for level in (0.5, 0.95):
        low, high = np.array([each.mean_interval(level)["loss"] for each in predictions]).T
        verdict[level] = (low <= truth) & (truth <= high)
    for peer in peers:
        mean, std = PEERS[peer](campaign.problem.space, results, points)
        theirs = interval_scores(mean - 1.96 * std, mean + 1.96 * std, truth)
        verdict[peer] = theirs.mean() / interval_scores(low, high, truth).mean()
    return verdict


def verdicts(campaign, sizes, peers):
    study, results = campaign.study(), []
    while len(results) <= max(sizes):
        try:
            trial = study.ask()
        except bo.Exhausted:
            return
        if len(results) in sizes:
            yield len(results), judged(campaign, study, results, trial.params, peers)
        results.append((trial.params, campaign.measure(trial.params)))
        study.tell(trial, results[-1][1])


def line(label, found, peers):
    def mean(name):
        return np.mean([each[name] for each in found], axis=0)

    cells = [f"{mean(0.95)[place].mean():10.0%} {mean(0.5)[place].mean():5.0%}" for place in PLACES.values()]
    cells.append(f"{mean('recommended') / mean('best'):16.2f}")
    cells += [f"{gmean([each[peer] for each in found]):16.2f}" for peer in peers]
    return f"{label:14}{len(found):7} " + " ".join(cells)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    suites.add_arguments(parser)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--sizes", type=int, nargs="+", default=[3, 5, 10, 20, 50, 200])
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=[])
    options, groups = parser.parse_args(), defaultdict(list)
    warnings.simplefilter("ignore")
    runs = product(range(options.seeds), suites.chosen(parser, options).values(), enumerate(NOISES))
    for repeat, case, (place, noise) in runs:
        seed = 100 + repeat * len(NOISES) + place
        for size, verdict in verdicts(Campaign(case.problem(seed), noise, seed), options.sizes, options.peers):
            groups[noise].append(verdict)
            groups[size, noise == "none"].append(verdict)
    print("How often the 95% and 50% intervals hold; the recommendation's regret over best's; peers' scores over ours")
    print(" " * 14 + "studies", *(f"{name:>16}" for name in [*PLACES, "regret", *options.peers]))
    for is_exact, size in product((False, True), options.sizes):
        print(line(f"{size} {'exact' if is_exact else 'noisy'}", groups[size, is_exact], options.peers))
    for noise in NOISES:
        print(line(f"noise: {noise}", groups[noise], options.peers))


if __name__ == "__main__":
    main()
