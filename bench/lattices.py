"""Finite-memory bounds, walk counts and `growth_bound`."""

from harness import command_line, compare, program, python

THREADS = 2

# (lattice, tree, memory, growth). The plain values are Pönitz and Tittmann's. The Weitz values are
# the baseline's method's, and at memory 30 the paper has 2.429.
BOUNDS = [
    ("square", "weitz", 12, 2.468617),
    ("square", "weitz", 22, 2.438555),
    ("square", "saw", 22, 2.6791926),
    ("cubic", "saw", 14, 4.7386308),
    ("z4", "saw", 14, 6.8039597),
    ("z6", "saw", 10, 10.8885689),
]
LONG_BOUNDS = [("square", "weitz", 26, 2.432925), ("square", "weitz", 28, 2.430704)]

# (lattice, length, walks): OEIS A001411 and A001412.
WALKS = [("square", 23, 17266613812), ("cubic", 16, 100121875974)]


def run(full: bool) -> None:
    for job in BOUNDS + LONG_BOUNDS * full:
        bound(*job)
    for lattice, length, count in WALKS:
        walks(lattice, length, count)
    growth(22 if full else 20)
    if full:
        arguments = ("bound", "square", "--tree", "weitz", "--memory", 30, "--threads", THREADS)
        row = {"command line": command_line("upper", *arguments)}
        compare("square, weitz, memory 30", row, expected=2.4285, within=5e-4)


def bound(lattice: str, tree: str, memory: int, expected: float) -> None:
    options = ("--tree", tree, "--memory", memory, "--threads", THREADS)
    call = f"sawtree.connective_bound({lattice!r}, {tree=}, {memory=}, threads={THREADS}).upper"
    rows = {
        "C++, one thread": program("lattices_core", "bound", lattice, tree, memory, 1),
        "C++": program("lattices_core", "bound", lattice, tree, memory, THREADS),
        "Python": python(call),
        "command line": command_line("upper", "bound", lattice, *options),
    }
    if tree == "weitz" and memory <= 22:
        rows["baseline, one thread"] = program("lattices_baseline", "bound", memory)
    compare(f"{lattice}, {tree}, memory {memory}", rows, expected, within=2e-6)


def walks(lattice: str, length: int, expected: int) -> None:
    rows = {
        "C++, one thread": program("lattices_core", "walks", lattice, "saw", length, 1),
        "C++": program("lattices_core", "walks", lattice, "saw", length, THREADS),
        "Python": python(f"sawtree.count_walks({lattice!r}, {length}, threads={THREADS})[-1]"),
        "command line": command_line(-1, "walks", lattice, length, "--threads", THREADS),
    }
    if lattice == "square":
        rows["baseline, one thread"] = program("lattices_baseline", "walks", length)
    compare(f"{lattice}, walks of length {length}", rows, expected, within=0)


def growth(memory: int) -> None:
    setup = (
        "import scipy.sparse.csgraph, scipy.sparse.linalg\n"
        f"matrix = sawtree.branching_matrix('square', tree='weitz', {memory=}).astype(float)"
    )
    rows = {
        "Python": python(f"sawtree.growth_bound(matrix, threads={THREADS})", setup),
        "ARPACK, unproven": python(
            "abs(scipy.sparse.linalg.eigs(matrix, 1, tol=1e-12)[0][0])", setup
        ),
    }
    expected = {20: 2.442196, 22: 2.438555}[memory]
    compare(f"growth_bound of the Weitz matrix at memory {memory}", rows, expected, within=2e-6)
