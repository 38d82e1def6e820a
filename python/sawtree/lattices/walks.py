"""Exact numbers of self-avoiding walks on a lattice."""

import math

from sawtree._arguments import whole_number
from sawtree._control import ProgressOption, reporting, thread_count
from sawtree._core import lattice as core
from sawtree.errors import JobTooLarge
from sawtree.lattices.catalog import Tree, find_tree

# One core counts about this many walks a second, not counting their symmetric images.
_WALKS_PER_SECOND = 1e9

# The longest job that is accepted. It does not depend on the machine, so neither does a refusal.
_MOST_CORE_HOURS = 48

# Walks up to this length take milliseconds on every lattice.
_TRIAL_LENGTH = 10


def count_walks(
    lattice: str, length: int, *, threads: int | None = None, progress: ProgressOption = None
) -> list[int]:
    """The numbers of self-avoiding walks from a vertex, for each length from 0 to `length`.

    `lattice`, `threads` and `progress` are as for `connective_bound`.

    Raises:
        JobTooLarge: If the forecast is over 48 hours of one core.

    >>> count_walks("square", 6)
    [1, 4, 12, 36, 100, 284, 780]
    """
    tree = find_tree(lattice)
    length = whole_number("length", length, least=0)
    threads = thread_count(threads)
    if length > _TRIAL_LENGTH + 3:
        _require_time(tree, length)
    with reporting(progress) as report:
        return core.count_walks(tree.in_core(), length, threads, report)


def _require_time(tree: Tree, length: int) -> None:
    counts = core.count_walks(tree.in_core(), _TRIAL_LENGTH, 1, None)
    log_growth = math.log10(counts[-1] / counts[-3]) / 2
    log_hours = math.log10(counts[-1] / tree.lattice.symmetries / _WALKS_PER_SECOND / 3600)
    longest = _TRIAL_LENGTH + math.floor((math.log10(_MOST_CORE_HOURS) - log_hours) / log_growth)
    if length > longest:
        log_hours += (min(length, 10**9) - _TRIAL_LENGTH) * log_growth
        raise JobTooLarge(
            f"walks of length {length} would take about 10^{round(log_hours)} hours of one core; "
            f"length {longest} is the most that fits the limit of {_MOST_CORE_HOURS}"
        )
