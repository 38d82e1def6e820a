"""How far an adaptive search may go: its `states=` and `time_limit=`, within the free memory."""

import math
from dataclasses import dataclass

from sawtree._arguments import real_number, whole_number
from sawtree._core.adaptive import MOST_STATES
from sawtree.errors import JobTooLarge
from sawtree.lattices.catalog import Lattice
from sawtree.lattices.forecast import in_bytes


@dataclass(frozen=True)
class Budget:
    states: int
    seconds: float


def bytes_per_state(lattice: Lattice, search: str) -> float:
    """At the peak of a search for "saw" or "weitz" growth, or for "mixing", with some to spare."""
    children = lattice.degree - 1
    places = children << children  # of a child in an order
    plain = 150 + 50 * children
    if search == "saw":
        return plain
    weitz = plain + 1.5 * places  # The busiest states keep a transition for each place.
    if search == "weitz":
        return weitz
    return weitz + 8 * places + 400 + _LINES_PER_STATE * (120 + 30 * children)


_LINES_PER_STATE = 6


def find_budget(
    states: int | None, time_limit: float | None, default: int, state_bytes: float, room: int
) -> Budget:
    """With a time limit alone, the states are as many as fit. Refuses more than fit."""
    seconds = math.inf if time_limit is None else real_number("time_limit", time_limit)
    fitting = min(int(room / state_bytes), MOST_STATES)
    if states is None:
        states = default if time_limit is None else max(fitting, 1)
    states = whole_number("states", states, least=1)
    if states > MOST_STATES and fitting == MOST_STATES:
        raise JobTooLarge(f"a search can hold at most {MOST_STATES:,} states")
    if states > fitting:
        need = in_bytes(min(states, 10**18) * state_bytes)
        raise JobTooLarge(
            f"{states:,} states need about {need}, with {in_bytes(room)} free; "
            f"{fitting:,} would fit"
        )
    return Budget(states, seconds)
