"""Adaptive bounds and mixing certificates: each is found, saved, verified and compared."""

import sys
import tempfile
from pathlib import Path

from harness import python

THREADS = 2

# (lattice, search, states, the figure to reach). No states means the default.
SHORT = [
    ("square", "weitz", None, 2.429),
    ("square", "saw", 30_000, 2.6792),
    ("triangular", "saw", 200_000, 4.22),
    ("square", "mixing", 500, 2.70),
    ("square", "mixing", 20_000, 2.73),
    ("triangular", "mixing", 1_000, 1.60),
    ("honeycomb", "mixing", 5_000, 5.70),
    ("cubic", "mixing", 1_000, 0.945),
]
LONG = [
    ("triangular", "mixing", 30_000, 1.70),
    ("honeycomb", "mixing", 20_000, 5.76),
    ("cubic", "mixing", 40_000, 0.965),
    ("square", "saw", 3_100_000, 2.668),
    ("cubic", "saw", 1_500_000, 4.730),
]


def run(full: bool) -> None:
    with tempfile.TemporaryDirectory() as directory:
        for job in SHORT + LONG * full:
            certify(*job, str(Path(directory) / "certificate.npz"))


def certify(lattice: str, search: str, states: int | None, figure: float, path: str) -> None:
    options = f"{lattice!r}, {states=}, threads={THREADS}"
    if search == "mixing":
        call, field = f"sawtree.mixing_bound({options})", "activity"
    else:
        call, field = f"sawtree.connective_bound({options}, tree={search!r})", "upper"
    # The certificate is saved on the way out, after the clock has stopped.
    setup = f"import atexit; atexit.register(lambda: result.save({path!r}))"
    Path(path).unlink(missing_ok=True)
    found = python(f"(result := {call}).{field}", setup)
    verified = python(f"sawtree.verify({path!r}).{field}")

    title = f"{lattice}, {search}, {f'{states:,}' if states else 'default'} states"
    print(f"{title}\n  {'search':22}{found}\n  {'verify':22}{verified}", flush=True)
    value = float(verified.result)
    if verified.result != found.result or (
        value < figure if search == "mixing" else value > figure
    ):
        sys.exit(f"{title}: expected {figure} or better")
