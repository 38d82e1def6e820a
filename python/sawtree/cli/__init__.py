"""The `sawtree` command. Results go to stdout; progress, notes and errors go to stderr."""

import sys
from collections.abc import Sequence

import click

import sawtree
from sawtree.cli import counting, free_energy, lattices, meanfield, walks


@click.group(
    commands=[
        lattices.bound,
        lattices.mixing,
        lattices.verify,
        lattices.table,
        walks.walks,
        free_energy.free_energy,
        counting.count,
        counting.marginals,
        counting.sample,
        meanfield.fit,
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(sawtree.__version__, message="sawtree %(version)s")
def commands() -> None:
    """Proven bounds from self-avoiding-walk trees."""


def main(arguments: Sequence[str] | None = None) -> None:
    """Runs a command, and turns what went wrong into one line and an exit status."""
    try:
        commands.main(arguments, prog_name="sawtree", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(error.exit_code)
    except click.Abort:
        _fail("interrupted", 130)
    except click.ClickException as error:
        _fail(error.format_message(), error.exit_code)
    except (ValueError, TypeError) as error:
        _fail(str(error), 2)
    except (sawtree.SawtreeError, OSError, MemoryError) as error:
        _fail(str(error), 1)


def _fail(message: str, status: int) -> None:
    click.echo(f"sawtree: {message}", err=True)
    sys.exit(status)
