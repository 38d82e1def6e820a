"""The command for the inverse problem."""

import math
from dataclasses import asdict
from typing import Any

import click

from sawtree import meanfield, plot
from sawtree._extras import require
from sawtree.cli.common import json_option, print_json, whole
from sawtree.meanfield.law import Integers


@click.command()
@click.argument("file")
@click.option("--n", type=whole, metavar="INTEGER", required=True, help="The number of vertices.")
@click.option(
    "--method",
    default="per-phase",
    show_default=True,
    help=f"One of {', '.join(meanfield.METHODS)}.",
)
@click.option("--densities", is_flag=True, help="The file holds monomer densities.")
@click.option("--column", help="The column to read, by name or by number from 1.")
@click.option("--cutoff", type=float, help="For the clustered method.  [default: automatic]")
@click.option("--centres", type=int, help="For the clustered method.  [default: automatic]")
@click.option("--plot", "picture", metavar="PICTURE", help="Save pictures as .png, .pdf or .svg.")
@json_option
def fit(
    file: str,
    n: int,
    method: str,
    densities: bool,
    column: str | None,
    picture: str | None,
    as_json: bool,
    **clustering: Any,
) -> None:
    """Estimate the mean-field J and h from a sample.

    FILE holds dimer numbers as text, CSV or .npy; - is standard input.
    """
    dimers = meanfield.read_samples(file, n, densities=densities, column=column)
    result = meanfield.fit(dimers, n, method, **clustering)
    if as_json:
        print_json(asdict(result))
    else:
        _print(result)
    for note in result.notes:
        click.echo(note, err=True)
    if picture is not None:
        _save(picture, dimers, result, meanfield.density_peaks(dimers, n, **clustering))


def _print(result: meanfield.Fit) -> None:
    click.echo(f"{result.method} fit of {result.size:,} draws on {result.n:,} vertices")
    for name, value, error in (("J", result.J, result.J_error), ("h", result.h, result.h_error)):
        places = max(1 - math.floor(math.log10(error)), 0)
        click.echo(f"{name} = {value:.{places}f} +- {error:.{places}f}")
    for phase in result.phases:
        click.echo(
            f"phase at monomer density {phase.monomer_density:.4f}: weight {phase.weight:.4g}"
        )
    tests = {"Pearson": result.p_pearson, "stray point": result.p_stray}
    shown = ", ".join(f"{name} p = {p:.2g}" for name, p in tests.items() if p is not None)
    click.echo(f"{'no misfit found' if result.fits_model else 'DOES NOT FIT the model'}: {shown}")
    if result.p_weights is not None:
        click.echo(f"test of equilibrium weights: p = {result.p_weights:.2g}")


def _save(path: str, dimers: Integers, result: meanfield.Fit, clusters: meanfield.Clusters) -> None:
    figure = require("matplotlib.figure", "--plot").Figure(figsize=(14, 4.2), layout="constrained")
    left, middle, right = figure.subplots(1, 3)
    plot.histogram(dimers, result, ax=left)
    plot.decision_graph(clusters, ax=middle)
    plot.phase_diagram(result, ax=right)
    figure.savefig(path)
