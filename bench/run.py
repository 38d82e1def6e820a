"""Runs the benchmarks: `python bench/run.py [--full] [FEATURE ...]`."""

import importlib

import click

import harness

FEATURES = [
    "lattices",
    "adaptive",
    "graph_input",
    "counting",
    "free_energy",
    "simulators",
    "meanfield",
]


@click.command()
@click.argument("features", nargs=-1, type=click.Choice(FEATURES))
@click.option("--full", is_flag=True, help="Include the jobs that take minutes.")
def main(features: tuple[str, ...], full: bool) -> None:
    """Time the installed sawtree beside its baselines, and check the results."""
    harness.build_programs()
    for feature in features or FEATURES:
        importlib.import_module(feature).run(full)


if __name__ == "__main__":
    main()
