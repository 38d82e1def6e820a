"""`method="auto"` beside each single method, and on the graphs that people try first."""

import tempfile
from pathlib import Path

from graphs import MODELS, load, named, save
from harness import THREADS, command_line, compare, program, python

# Each is a graph, a call, and its tolerance.
QUICK = [
    ("grid_10x10", "log_partition", 1e-2),
    ("grid_20x20", "log_partition", 1e-2),
    ("grid_50x50", "log_partition", 1e-3),
    ("cube_4x4x4", "log_partition", 1e-2),
    ("reg3_100", "log_partition", 1e-6),
    ("reg3_1000", "log_partition", 1e-2),
    ("gnp3_200", "log_partition", 1e-3),
    ("roads_3000", "log_partition", 1e-6),
    ("power_5000", "log_partition", 1e-6),
    ("grid_16x16", "marginals", 1e-4),
]
FULL = [
    ("grid_16x16", "log_partition", 1e-6),
    ("grid_30x30", "log_partition", 1e-2),
    ("grid_30x30", "log_partition", 1e-6),
    ("grid_50x50", "log_partition", 1),
    ("torus_16x16", "log_partition", 1e-2),
    ("cube_5x5x5", "log_partition", 1e-2),
    ("cube_6x6x6", "log_partition", 0.3),
    ("reg3_60", "log_partition", 1e-2),
    ("reg3_150", "log_partition", 1e-4),
    ("reg3_200", "log_partition", 1e-2),
    ("reg3_200", "log_partition", 1e-4),
    ("reg3_1000", "log_partition", 1e-3),
    ("gnp3_100", "log_partition", 1e-2),
    ("gnp3_1000", "log_partition", 1e-2),
    ("reg3_100000", "log_partition", 100),
    ("roads_50000", "log_partition", 1e-2),
    ("grid_50x50", "marginals", 1e-2),
    ("reg3_1000", "marginals", 1e-3),
    ("roads_3000", "marginals", 1e-4),
]

# A single method is stopped once it has taken several times as long as "auto".
_ATTEMPT = """
def attempt(method):
    def watch(progress):
        if progress.elapsed > {limit}:
            raise ValueError
    try:
        return model.{call}({tol}, method=method, threads={threads}, progress=watch).method
    except (ValueError, sawtree.SawtreeError):
        return "-"
"""


def against_single_methods(path: Path, name: str, call: str, tol: float, model: str) -> float:
    """Returns the time of "auto" as a share of twice the best other's plus 20 ms."""

    def timed(method: str, limit: float):
        code = _ATTEMPT.format(limit=limit, call=call, tol=tol, threads=THREADS)
        return python(f"attempt({method!r})", load(path, model) + code)

    auto = timed("auto", 100)
    others = [timed(method, 2 * auto.seconds + 0.05) for method in ("saw", "exact", "window")]
    best = min((row.seconds for row in others if row.result != "-"), default=auto.seconds)
    times = (f"{'-':>8}" if row.result == "-" else f"{row.seconds:8.3f}" for row in (*others, auto))
    share = auto.seconds / (2 * best + 0.02)
    print(
        f"{name:12}{model:14}{call:14}{tol:<7g}", *times, f"{share:6.2f}", auto.result, flush=True
    )
    return share


def each_interface(path: Path, name: str, model: str, tol: float) -> None:
    call = f"model.log_partition({tol}, threads={{}}).lower"
    rows = {
        "C++": program("counting_core", path, model, tol, THREADS, "auto"),
        "Python, one thread": python(call.format(1), load(path, model)),
        "Python": python(call.format(THREADS), load(path, model)),
        "command line": command_line("lower", "count", path, "--model", model, "--tol", tol),
    }
    compare(f"{name}, {model}, tol={tol}", rows, float(rows["Python"].result), tol)


def ten_vertices() -> None:
    setup = "import networkx, timeit; graph = list(networkx.petersen_graph().edges)"
    for model in MODELS.values():
        for call in ("log_partition()", "marginals()", "marginal(0)", "count()", "sample(1)"):
            once = f"lambda: sawtree.{model}(graph).{call}"
            row = python(f"min(timeit.repeat({once}, number=200)) / 200 * 1e6", setup)
            print(f"  {model}(ten vertices).{call:17}{float(row.result):6.0f} microseconds")


def run(full: bool) -> None:
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "graph.txt")
        print(f"{'seconds':47}", *(f"{m:>8}" for m in ("saw", "exact", "window", "auto")), " share")
        shares = []
        for name, call, tol in QUICK + FULL * full:
            save(named(name), path)
            shares += [against_single_methods(path, name, call, tol, model) for model in MODELS]
        print(f"largest share of twice the best method plus 20 ms: {max(shares):.2f}")
        for name, tol in [("grid_50x50", 1e-3)] + [("grid_200x200", 0.1)] * full:
            for model in MODELS:
                each_interface(save(named(name), path), name, model, tol)
    ten_vertices()
