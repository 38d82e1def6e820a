"""The commands about lattices."""

from dataclasses import asdict
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from typing import Any

import click

import sawtree
from sawtree.cli.common import (
    json_option,
    print_columns,
    print_json,
    progress_option,
    threads_option,
)
from sawtree.lattices.catalog import LATTICES
from sawtree.lattices.table import table_rows

_LATTICE_HELP = f"LATTICE is one of {', '.join(LATTICES)}."


def _six_places(bound: float, rounding: str) -> Decimal:
    """A result's `repr` is a true bound already, so that is what gets rounded further."""
    return Decimal(repr(bound)).quantize(Decimal("1e-6"), rounding)


@click.command(epilog=_LATTICE_HELP)
@click.argument("lattice")
@click.option(
    "--tree",
    default="saw",
    show_default=True,
    help="saw bounds the connective constant; weitz, on planar lattices, proves more mixing.",
)
@click.option(
    "--memory", type=int, help="The longest loop avoided.  [default: about a second's worth]"
)
@click.option("--order", help="Siblings' order in the square lattice's Weitz tree.  [default: SRL]")
@click.option("--scratch", metavar="DIRECTORY", help="Where to keep what does not fit in RAM.")
@threads_option
@progress_option
@json_option
def bound(lattice: str, as_json: bool, **options: Any) -> None:
    """Prove a bound on the growth of a lattice's tree of walks."""
    result = sawtree.connective_bound(lattice, **options)
    if as_json:
        print_json(asdict(result))
        return
    tree = "Weitz tree" if result.tree == "weitz" else "self-avoiding walks"
    order = f" (order {result.order})" if result.order else ""
    quantity = "growth of the Weitz tree" if result.tree == "weitz" else "connective constant"
    click.echo(
        f"{result.lattice} lattice, {tree}{order}, memory {result.memory}: "
        f"{result.states:,} states\n"
        f"{quantity} <= {_six_places(result.upper, ROUND_CEILING)}\n"
        f"strong spatial mixing at hard-core activity <= "
        f"{_six_places(result.activity, ROUND_FLOOR)}"
    )


@click.command(epilog=_LATTICE_HELP, context_settings={"ignore_unknown_options": True})
@click.argument("lattice")
@click.argument("length", type=int)
@threads_option
@progress_option
@json_option
def walks(lattice: str, length: int, as_json: bool, **options: Any) -> None:
    """Count the self-avoiding walks of each length up to LENGTH."""
    counts = sawtree.count_walks(lattice, length, **options)
    if as_json:
        print_json(counts)
    else:
        print_columns([("length", "walks"), *enumerate(counts)], ">>")


@click.command()
@click.option("--full", is_flag=True, help="Include memory 30, which takes minutes and 9 GB.")
@threads_option
@progress_option
@json_option
def table(as_json: bool, **options: Any) -> None:
    """Recompute the paper's Table 1 beside its published figures."""
    rows = list(table_rows(**options))
    if as_json:
        print_json([asdict(row) for row in rows])
        return
    lines = [
        (
            row.lattice,
            row.tree,
            _six_places(row.upper, ROUND_CEILING),
            row.published_upper,
            _six_places(row.activity, ROUND_FLOOR),
            row.published_activity,
            row.source,
        )
        for row in rows
    ]
    header = ("lattice", "tree", "growth <=", "paper", "activity <=", "paper", "growth is from")
    print_columns([header, *lines], "<<><><<")
    if not options["full"]:
        click.echo("The paper's Weitz row is memory 30 (2.429, 2.538): add --full.", err=True)
