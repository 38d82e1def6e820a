"""Exact numbers of self-avoiding walks on a lattice."""

import math

from sawtree._control import ProgressOption, reporting
from sawtree._core import lattice as core
from sawtree.errors import JobTooLarge
from sawtree.lattices.catalog import Tree, find_tree

# One core counts at least about this many walks a second, not counting their symmetric images.
_WALKS_PER_SECOND = 5e9

# The longest job that is accepted. It does not depend on the machine, so neither does a refusal.
MOST_CORE_HOURS = 48

# Walks up to this length take milliseconds on every lattice.
_TRIAL_LENGTH = 10


def count_on_lattice(
    lattice: str, length: int, threads: int, progress: ProgressOption
) -> list[int]:
    tree = find_tree(lattice)
    if length > _TRIAL_LENGTH + 3:
        _require_time(tree, length)
    with reporting(progress) as report:
        return core.count_walks(tree.in_core(), length, threads, report)


def _require_time(tree: Tree, length: int) -> None:
    counts = core.count_walks(tree.in_core(), _TRIAL_LENGTH, 1, None)
    log_growth = math.log10(counts[-1] / counts[-3]) / 2
    log_hours = math.log10(counts[-1] / tree.lattice.symmetries / _WALKS_PER_SECOND / 3600)
    longest = _TRIAL_LENGTH + math.floor((math.log10(MOST_CORE_HOURS) - log_hours) / log_growth)
    if length > longest:
        log_hours += (min(length, 10**9) - _TRIAL_LENGTH) * log_growth
        raise JobTooLarge(
            f"walks of length {length} would take about 10^{round(log_hours)} hours of one core; "
            f"length {longest} is the most that fits the limit of {MOST_CORE_HOURS}"
        )
