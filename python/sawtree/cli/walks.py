"""The `walks` command, for lattices and for graph files."""

from pathlib import Path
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
from sawtree.cli.graphs import file_options, find_label, load_graph, take_file_options
from sawtree.lattices.catalog import LATTICES


@click.command(
    epilog=f"WHERE is a graph file, - for standard input, or a lattice: {', '.join(LATTICES)}.",
    context_settings={"ignore_unknown_options": True},  # so that a negative length is named
)
@click.argument("where")
@click.argument("length", type=int)
@click.option("--start", help="The vertex of a graph to start from.  [default: sum over all]")
@file_options
@threads_option
@progress_option
@json_option
def walks(where: str, length: int, as_json: bool, **options: Any) -> None:
    """Count the self-avoiding walks of each length up to LENGTH."""
    reading = take_file_options(options)
    if where in LATTICES or (where.isalnum() and not Path(where).is_file()):
        counts = sawtree.count_walks(where, length, **options)
    else:
        graph = load_graph(where, reading)
        if options["start"] is not None:
            options["start"] = find_label(graph, options["start"])
        counts = sawtree.count_walks(graph, length, **options)
    if as_json:
        print_json(counts)
    else:
        print_columns([("length", "walks"), *enumerate(counts)], ">>")
