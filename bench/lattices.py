"""Finite-memory bounds, branching matrices and `growth_bound`."""

from harness import SEED, THREADS, command_line, compare, program, python

# (lattice, tree, memory, growth). The plain values are Pönitz and Tittmann's. The Weitz values are
# the baseline's method's, and at memory 30 the paper has 2.429.
BOUNDS = [
    ("square", "weitz", 12, 2.468617),
    ("square", "weitz", 20, 2.442196),
    ("square", "weitz", 22, 2.438555),
    ("square", "saw", 22, 2.6791926),
    ("cubic", "saw", 14, 4.7386308),
    ("z4", "saw", 14, 6.8039597),
    ("z6", "saw", 10, 10.8885689),
]
LONG_BOUNDS = [("square", "weitz", 26, 2.432925), ("square", "weitz", 28, 2.430704)]


def run(full: bool) -> None:
    for job in BOUNDS + LONG_BOUNDS * full:
        bound(*job, full)
    for memory in [14, 22] if full else [14, 20]:
        matrix_and_growth(memory)
    random_growth(10**6 if full else 10**5)
    if full:
        arguments = ("bound", "square", "--tree", "weitz", "--memory", 30, "--threads", THREADS)
        row = {"command line": command_line("upper", *arguments)}
        compare("square, weitz, memory 30", row, expected=2.4285, within=5e-4)


def bound(lattice: str, tree: str, memory: int, expected: float, full: bool) -> None:
    options = ("--tree", tree, "--memory", memory, "--threads", THREADS)
    call = f"sawtree.connective_bound({lattice!r}, {tree=}, {memory=}, threads={THREADS}).upper"
    rows = {
        "C++, one thread": program("lattices_core", "bound", lattice, tree, memory, 1),
        "C++": program("lattices_core", "bound", lattice, tree, memory, THREADS),
        "Python": python(call),
        "command line": command_line("upper", "bound", lattice, *options),
    }
    if tree == "weitz" and memory <= (22 if full else 20):
        rows["baseline, one thread"] = program("lattices_baseline", "bound", memory)
    compare(f"{lattice}, {tree}, memory {memory}", rows, expected, within=2e-6)


def matrix_and_growth(memory: int) -> None:
    call = f"sawtree.branching_matrix('square', tree='weitz', {memory=}, threads={{}})"
    rows = {
        name: python(f"{call.format(threads)}.shape[0]", "import scipy.sparse")
        for name, threads in (("Python, one thread", 1), ("Python", THREADS))
    }
    title = f"the Weitz matrix at memory {memory}"
    compare(f"{title}: states", rows, int(rows["Python"].result), within=0)
    growth(title, f"{call.format(THREADS)}.astype(float)")


def random_growth(size: int) -> None:
    matrix = f"scipy.sparse.random_array(({size}, {size}), density=8 / {size}, rng={SEED}).tocsr()"
    growth(f"a random matrix of {size:,} rows", matrix)


def growth(title: str, matrix: str) -> None:
    setup = f"import scipy.sparse.linalg\nmatrix = {matrix}"
    peer = python("abs(scipy.sparse.linalg.eigs(matrix, 1, tol=1e-12)[0][0])", setup)
    rows = {
        "Python, one thread": python("sawtree.growth_bound(matrix, threads=1)", setup),
        "Python": python(f"sawtree.growth_bound(matrix, threads={THREADS})", setup),
        "ARPACK, unproven": peer,
    }
    compare(f"growth_bound of {title}", rows, float(peer.result), within=1e-9)
