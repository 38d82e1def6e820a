"""Reruns the experiments of Contucci, Luzi and Vernia: `python bench/meanfield_paper.py`.

The sweeps have the paper's settings. The pairs (J, h) of the first two experiments are ours.
"""

import click
import numpy as np
from matplotlib.figure import Figure

from sawtree.meanfield import MeanField, coexistence, fit, limit

REPLICATES = 20
PAIRS = [(0.5, 0.1), (1.0, 0.1), (1.5, 0.1), (1.0, -1.0)]


def finite_size(axes):
    sizes = np.unique(2 * np.geomspace(25, 5000, 20).astype(int))
    for J, h in PAIRS:
        models, (phase,) = [MeanField(n, J, h) for n in sizes], limit(J, h).phases
        for ax, name in zip(axes, ("monomer_density", "susceptibility"), strict=True):
            gaps = np.array([getattr(model, name) - getattr(phase, name) for model in models])
            side = "above" if gaps[-1] > 0 else "below"
            ax.loglog(sizes, np.abs(gaps), ".-", label=f"J = {J}, h = {h}, from {side}")
            ax.set(xlabel="N", ylabel=f"{name.replace('_', ' ')}: distance to the limit")
            slope = np.polyfit(np.log(sizes[-5:]), np.log(np.abs(gaps[-5:])), 1)[0]
            print(f"finite size, J = {J}, h = {h}: {name} converges as N^{slope:.2f}")
    for ax in axes:
        ax.set_title("finite-size scaling")
        ax.legend(fontsize="small")


def sample_size(axes, rng):
    model, sizes = MeanField(2000, 1.0, 0.1), [100, 200, 500, 1000, 2000, 5000, 10_000, 20_000]
    samples = [model.sample(REPLICATES * size, rng).reshape(REPLICATES, size) for size in sizes]
    densities = [1 - 2 * sample / model.n for sample in samples]
    for ax, name, estimates in (
        (axes[0], "monomer_density", np.array([m.mean(1) for m in densities])),
        (axes[1], "susceptibility", np.array([model.n * m.var(1) for m in densities])),
    ):
        ax.errorbar(sizes, estimates.mean(1), estimates.std(1), fmt="o", capsize=2)
        ax.axhline(getattr(model, name), color="black", linewidth=0.8)
        ax.set(xscale="log", xlabel="draws M", ylabel=name.replace("_", " "))
        ax.set_title("sample size: N = 2000, J = 1, h = 0.1")


def sweep(axes, rng, title, models, size, along, methods):
    """The mean error of J and of h, with its standard deviation over the replicates."""
    x = np.array([getattr(model, along) for model in models])
    samples = [[model.sample(size, rng) for _ in range(REPLICATES)] for model in models]
    for offset, method in enumerate(methods):
        errors = np.array(
            [
                [(r.J - model.J, r.h - model.h) for r in (fit(s, model.n, method) for s in group)]
                for model, group in zip(models, samples, strict=True)
            ]
        )
        rmse = np.sqrt((errors**2).mean(axis=(0, 1)))
        print(f"{title}, {method}: RMSE {rmse[0]:.2g} in J, {rmse[1]:.2g} in h")
        beside = x + 0.15 * offset * (x[1] - x[0])
        for ax, error in zip(axes, np.moveaxis(errors, 2, 0), strict=True):
            ax.errorbar(beside, error.mean(1), error.std(1), fmt=".", capsize=2, label=method)
    for ax, name in zip(axes, "Jh", strict=True):
        ax.axhline(0, color="black", linewidth=0.8)
        ax.set(xlabel=along, ylabel=f"error in {name}", title=title)
        ax.locator_params(axis="x", nbins=5)
        if "clustered" in methods:
            ax.set_yscale("symlog", linthresh=1e-3)
            ax.set_ylim(-1.5, 1.5)
        ax.legend(fontsize="small", ncols=3, loc="upper center", bbox_to_anchor=(0.5, -0.17))


@click.command()
@click.argument("picture", default="meanfield-paper.png")
@click.option("--seed", default=1, show_default=True)
def main(picture, seed):
    """Rerun the paper's five experiments, and draw them in PICTURE."""
    rng = np.random.default_rng(seed)
    figure = Figure(figsize=(21, 8), layout="constrained")
    columns = figure.subplots(2, 5).T
    finite_size(columns[0])
    sample_size(columns[1], rng)
    models = [MeanField(2000, J, 0.1) for J in np.linspace(0.1, 1.5, 15)]
    sweep(columns[2], rng, "h = 0.1", models, 5000, "J", ["naive", "per-phase"])
    methods = ["naive", "per-phase", "clustered"]
    models = [MeanField(3000, J, coexistence(J)) for J in np.linspace(1.6, 2, 10)]
    sweep(columns[3], rng, "along the coexistence line", models, 10_000, "J", methods)
    models = [MeanField(3000, 1.8, h) for h in np.linspace(-0.3940, -0.3924, 9)]
    sweep(columns[4], rng, "across the line at J = 1.8", models, 10_000, "h", methods)
    figure.savefig(picture, dpi=90)


if __name__ == "__main__":
    main()
