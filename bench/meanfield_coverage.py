"""The errors and coverage of each estimator: `python bench/meanfield_coverage.py`."""

import math
import sys

import click
import numpy as np

from sawtree.cli.common import print_columns
from sawtree.meanfield import (
    CRITICAL_POINT,
    METHODS,
    MeanField,
    NoEstimate,
    coexistence,
    fit,
    spinodals,
)


def on_line(n, J):
    return MeanField(n, J, coexistence(J))


def reweighted(model, share):
    """The law with `share` of its weight in the phase of low monomer density."""
    law, cut = model.probabilities(), model.barrier
    law[:cut] *= (1 - share) / law[:cut].sum()
    law[cut:] *= share / law[cut:].sum()
    return law


def after_dynamics(model, share, steps):
    """The law of a Metropolis chain on k, of which `share` start with the fewest monomers."""
    n, k = model.n, np.arange(model.n // 2)
    field = model.h + model.J * (1 - (4 * k + 2) / n)
    ratio = (n - 2 * k) * (n - 2 * k - 1) / (2 * n * (k + 1)) * np.exp(-2 * field)
    up, down = np.minimum(ratio, 1) / 2, np.minimum(1 / ratio, 1) / 2
    law = np.zeros(n // 2 + 1)
    law[0], law[-1] = 1 - share, share
    for _ in range(steps):
        flow = law[:-1] * up - law[1:] * down
        law[:-1] -= flow
        law[1:] += flow
    return np.maximum(law, 0)


def settings():
    """(name, model, draws, law), where the law is None in equilibrium."""
    for J in (0.1, 1.0, 1.5):
        yield "one phase", MeanField(2000, J, 0.1), 5000, None
    for J in (1.6, 1.8, 2.0):
        yield "line", on_line(3000, J), 10_000, None
    for h in (-0.3940, -0.3924):
        yield "across", MeanField(3000, 1.8, h), 10_000, None
    yield "critical", MeanField(3000, *CRITICAL_POINT), 10_000, None
    yield "shallow line", on_line(3000, 1.5), 10_000, None
    yield "small line", on_line(200, 1.8), 5000, None
    yield "one phase", MeanField(50, 1.0, 0.1), 5000, None
    yield "small line", on_line(50, 2.0), 5000, None
    line, below, above = on_line(3000, 1.8), MeanField(3000, 2, -0.45), MeanField(3000, 2, -0.35)
    for model, share in ((line, 0.3), (line, 0.1), (line, 0.01), (below, 0), (above, 1)):
        yield f"share {share}", model, 10_000, reweighted(model, share)
    yield "dynamics", below, 10_000, after_dynamics(below, 0.5, 60_000)


def cramer_rao(model, size):
    """The least standard errors of J and h from equilibrium draws."""
    law = model.probabilities()
    m = 1 - 2 * np.arange(len(law)) / model.n
    information = size * model.n**2 * np.cov([m * m - m, m], aweights=law, ddof=0)
    return np.sqrt(np.linalg.inv(information).diagonal())


def draw(rng, law, size):
    return rng.choice(len(law), size, p=law / law.sum())


def covered(model, result):
    """Whether the 95% intervals cover J and h, with the plain errors and the cautious ones."""
    bars = np.array([(result.J_error, result.h_error), result.cautious_errors])
    return np.abs((result.J - model.J, result.h - model.h)) <= 1.96 * bars


def pair(numbers, style):
    return "/".join(format(number, style) for number in numbers)


def fixed_settings(rng, replicates):
    """Prints a table, and returns the settings that miss a target by more than chance would."""
    header = ["sample", "N", "J", "h", "RMSE", *(f"cover {method}" for method in METHODS)]
    rows, failures = [[*header, "clustered/RMSE", "equilibrium/bound"]], []
    for name, model, size, law in settings():
        source = model.probabilities() if law is None else law
        samples = [draw(rng, source, size) for _ in range(replicates)]
        rmse, cover = {}, {}
        for method in METHODS:
            results = [fit(sample, model.n, method) for sample in samples]
            errors = np.array([(result.J - model.J, result.h - model.h) for result in results])
            rmse[method] = np.sqrt((errors**2).mean(0))
            cover[method] = 100 * np.mean([covered(model, result)[0] for result in results], axis=0)
        gain = rmse["clustered"] / rmse["per-phase"]
        ratio = rmse["equilibrium"] / cramer_rao(model, size)
        rows.append(
            [name, model.n, f"{model.J:.3g}", f"{model.h:.4f}", pair(rmse["per-phase"], ".1e")]
            + [pair(cover[method], ".1f") for method in METHODS]
            + [pair(gain, ".0f"), pair(ratio, ".2f") if law is None else ""]
        )
        chance = 1 / math.sqrt(replicates)
        if (
            (np.abs(cover["per-phase"] - 94) > 4 + 20 * chance).any()
            or (name == "line" and (gain < 20).any())
            or (law is None and (np.abs(ratio - 1) > 0.15 + chance).any())
        ):
            failures.append(f"{name} {model}")
    print_columns(rows, "<" + ">" * (len(rows[0]) - 1))
    return failures


def hard_problem(rng):
    """A random model with N under 100 or a barrier under 8 in ln P, and the barrier's depth."""
    while True:
        n, J = round(10 ** rng.uniform(1.3, 3.5)), CRITICAL_POINT.J + 10 ** rng.uniform(-1.7, 0.2)
        model = MeanField(n, J, rng.uniform(*spinodals(J)))
        law, cut = model.probabilities(), model.barrier
        if cut is not None and law[cut] > 1e-250:
            depth = math.log(min(law[:cut].max(), law[cut:].max()) / law[cut])
            # Most barriers between the spinodals are tiny, so only some of those are kept.
            if (n < 100 or depth < 8) and (depth > 1 or rng.random() < 0.2):
                return model, depth


def hard_settings(rng, problems, dynamics):
    """Prints the default's coverage on random problems far from equilibrium, by kind."""
    groups = {}
    for _ in range(problems):
        model, depth = hard_problem(rng)
        size = int(rng.choice([100, 1000, 10_000]))
        share = rng.choice([0, 1, rng.uniform(), rng.uniform()])
        steps = int(model.n * rng.uniform(10, 30))
        law = after_dynamics(model, share, steps) if dynamics else reweighted(model, share)
        try:
            result = fit(draw(rng, law, size), model.n)
        except NoEstimate:
            continue
        for group in (
            "all",
            "N < 40" if model.n < 40 else "40 <= N < 100" if model.n < 100 else "N >= 100",
            "barrier < 1" if depth < 1 else "barrier 1 to 3" if depth < 3 else "barrier > 3",
            f"draws: {size}",
        ):
            groups.setdefault(group, []).append(covered(model, result))
    cover = {group: 100 * np.mean(groups[group], axis=0) for group in sorted(groups)}
    rows = [(group, len(groups[group]), *(pair(c, ".1f") for c in cover[group])) for group in cover]
    title = "dynamics" if dynamics else "reweighted"
    print_columns([(title, "count", "cover", "cautious"), *rows], "<>>>")
    # Under dynamics, only the cautious errors are meant to cover in every group.
    return [f"{title}, {group}" for group in cover if cover[group][int(dynamics)].min() < 90]


def half_relaxed(rng, replicates):
    """Prints the default's coverage where the lack of equilibrium is barely visible."""
    model, rows = on_line(500, 1.55), [("half relaxed, draws", "cover", "cautious")]
    law = after_dynamics(model, 0, 12_000)
    for size in (300, 3000, 30_000):
        results = [fit(draw(rng, law, size), model.n) for _ in range(replicates)]
        cover = 100 * np.mean([covered(model, result) for result in results], axis=0)
        rows.append((size, *(pair(c, ".1f") for c in cover)))
    print_columns(rows, "<>>")


@click.command()
@click.option("--replicates", default=200, show_default=True, help="Samples at each setting.")
@click.option("--problems", default=4000, show_default=True, help="Random hard problems.")
@click.option("--seed", default=2027, show_default=True)
def main(replicates, problems, seed):
    """Measure errors and the coverage of 95% intervals, as J/h, and check the targets."""
    failures = fixed_settings(np.random.default_rng([seed, 0]), replicates)
    failures += hard_settings(np.random.default_rng([seed, 1]), problems, dynamics=False)
    failures += hard_settings(np.random.default_rng([seed, 2]), problems // 4, dynamics=True)
    half_relaxed(np.random.default_rng([seed, 3]), replicates)
    if failures:
        sys.exit(f"missed a target: {', '.join(failures)}")


if __name__ == "__main__":
    main()
