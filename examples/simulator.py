"""Slow particles and slowly switching sites, in a fast hard-core gas: `simulator.py [SWEEPS]`.

The gas is always in equilibrium, so it is summed over instead of simulated. A site is bare or
promoted, which sets the gas's activity there. A slow particle excludes its neighbours as one of the
gas does, so it is a pin. Each step is a heat-bath move whose odds come from one marginal.
"""

import random
import sys
from collections.abc import Callable

import sawtree

SIDE = 16
BARE, PROMOTED = 0.1, 0.4  # the gas's activities
SLOW = 0.2  # the slow particles' activity

Site = tuple[int, int]


def heat_bath(
    gas: sawtree.LiveModel, site: Site, odds: Callable[[float], float], draw: float
) -> bool:
    """True with the odds that rise with the site's marginal. The interval narrows until it tells,
    so no tolerance biases the move."""
    drawn_odds = draw / (1 - draw)
    tol = 1e-2
    while True:
        marginal = gas.marginal(site, tol)
        if not odds(marginal.lower) <= drawn_odds < odds(marginal.upper):
            return drawn_odds < odds(marginal.lower)
        tol = marginal.width / 4


def move_particle(gas: sawtree.LiveModel, site: Site, draw: float) -> None:
    """Pinning multiplies Z by the marginal, which includes the gas's activity."""
    gas.unpin(site)
    if heat_bath(gas, site, lambda p: p * SLOW / gas.activity(site), draw):
        gas.pin(site, True)


def switch_site(gas: sawtree.LiveModel, site: Site, draw: float) -> None:
    """Z is linear in one activity. Under a slow particle, the site's state makes no difference."""
    gas.set_activity(site, BARE)
    gain = 0 if gas.pinned(site) else PROMOTED / BARE - 1
    if heat_bath(gas, site, lambda p: 1 + gain * p, draw):
        gas.set_activity(site, PROMOTED)


def main(sweeps: int) -> None:
    sites = [(x, y) for x in range(SIDE) for y in range(SIDE)]
    torus = sawtree.Graph.from_edges(
        ((x, y), neighbour)
        for x, y in sites
        for neighbour in (((x + 1) % SIDE, y), (x, (y + 1) % SIDE))
    )
    gas = sawtree.LiveModel(sawtree.HardCore(torus, BARE))
    rng = random.Random(1)
    counts = []
    for _ in range(sweeps):
        for site in sites:
            move_particle(gas, site, rng.random())
            switch_site(gas, site, rng.random())
        counts.append(sum(bool(gas.pinned(site)) for site in sites))
    settled = counts[sweeps // 10 :]
    print(f"slow particles per site, simulated: {sum(settled) / len(settled) / len(sites):.4f}")

    # Summed over the sites' states too, the mixture is one hard-core gas.
    activity = (BARE + PROMOTED) / 2 + SLOW
    density = sawtree.HardCore(torus, activity).marginal((0, 0), tol=1e-4).midpoint
    print(f"slow particles per site, in theory: {density * SLOW / activity:.4f}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 400)
