"""How long the package and the command take to start, each as a whole process."""

import sys

from harness import process, show

# (name, the interpreter's arguments, the seconds that it should stay under)
STARTS = [
    ("Python alone", ("-c", "pass"), None),
    ("import numpy", ("-c", "import numpy"), None),
    ("import sawtree", ("-c", "import sawtree"), 0.3),
    ("sawtree --help", ("-m", "sawtree", "--help"), 0.5),
]


def run(full: bool) -> None:
    print("start-up")
    for name, arguments, goal in STARTS:
        row = process(sys.executable, *arguments)
        verdict = "" if goal is None else f"{'under' if row.seconds < goal else 'OVER'} {goal} s"
        show(name, row, verdict)
