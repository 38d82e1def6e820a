"""Table 1 of Sinclair, Srivastava, Štefankovič and Yin, recomputed."""

from collections.abc import Iterator
from dataclasses import dataclass

from sawtree._control import ProgressOption
from sawtree._rounding import digits_up
from sawtree.lattices.bounds import connective_bound, mixing_activity


@dataclass(frozen=True)
class TableRow:
    """One row: our `upper` and `activity`, beside the paper's figures as it prints them."""

    lattice: str
    tree: str
    upper: float
    activity: float
    published_upper: str
    published_activity: str
    memory: int | None
    """The memory at which we proved `upper`, or None if it is from the literature."""
    source: str


def table_rows(
    *, full: bool = False, threads: int | None = None, progress: ProgressOption = None
) -> Iterator[TableRow]:
    """The rows in the paper's order. Only with `full` does the Weitz tree go to memory 30."""

    def quoted(lattice: str, upper: float, published: tuple[str, str], source: str) -> TableRow:
        activity = mixing_activity(upper)
        return TableRow(lattice, "saw", upper, activity, *published, None, f"literature: {source}")

    def proven(lattice: str, tree: str, memory: int, published: tuple[str, str]) -> TableRow:
        bound = connective_bound(
            lattice, tree=tree, memory=memory, threads=threads, progress=progress
        )
        source = f"proven here, at memory {memory}"
        return TableRow(lattice, tree, bound.upper, bound.activity, *published, memory, source)

    # The float is within 1e-15 of the constant, which is 5e-9 below the next multiple of 1e-8.
    honeycomb = float(digits_up((2 + 2**0.5) ** 0.5, 8))

    yield quoted("triangular", 4.251419, ("4.251419", "0.961"), "Alm's bound")
    yield quoted(
        "honeycomb", honeycomb, ("1.847760", "4.976"), "sqrt(2 + sqrt 2), Duminil-Copin and Smirnov"
    )
    yield proven("square", "saw", 22, ("2.679193", "2.082"))
    yield proven("square", "weitz", 26, ("2.433", "2.529"))  # Appendix A
    if full:
        yield proven("square", "weitz", 30, ("2.429", "2.538"))
    yield proven("cubic", "saw", 14, ("4.7387", "0.822"))
    yield proven("z4", "saw", 14, ("6.8040", "0.508"))
    yield proven("z5", "saw", 10, ("8.8602", "0.367"))
    yield proven("z6", "saw", 10, ("10.8886", "0.288"))
