"""The lattices and trees by name."""

from dataclasses import dataclass
from itertools import permutations

from sawtree._arguments import one_of
from sawtree._core import lattice as core


@dataclass(frozen=True)
class Lattice:
    name: str
    degree: int
    planar: bool
    symmetries: int
    """The size of the group that fixes a vertex."""
    default_memory: int
    """The largest memory at which the plain tree takes under about a second."""

    @property
    def adaptive(self) -> bool:
        """Whether the adaptive search works here."""
        return self.planar or self.name == "cubic"


LATTICES = {
    lattice.name: lattice
    for lattice in (
        Lattice("square", 4, True, 8, 22),
        Lattice("triangular", 6, True, 12, 15),
        Lattice("honeycomb", 3, True, 6, 34),
        Lattice("cubic", 6, False, 48, 16),
        Lattice("z4", 8, False, 384, 14),
        Lattice("z5", 10, False, 3840, 12),
        Lattice("z6", 12, False, 46080, 12),
    )
}
_ALIASES = {"z2": "square", "z3": "cubic"}
TREES = ("saw", "weitz")
ORDERS = tuple("".join(letters) for letters in permutations("SRL"))


@dataclass(frozen=True)
class Tree:
    lattice: Lattice
    kind: str
    order: str | None

    def in_core(self) -> core.Tree:
        return core.Tree(self.lattice.name, self.kind == "weitz", self.order or "")


def find_lattice(lattice: str) -> Lattice:
    name = one_of("lattice", lattice, [*LATTICES, *_ALIASES])
    return LATTICES[_ALIASES.get(name, name)]


def require_adaptive(lattice: Lattice, what: str, advice: str) -> None:
    if not lattice.adaptive:
        raise ValueError(
            f"{what} needs the square, triangular, honeycomb or cubic lattice, "
            f"not {lattice.name}; {advice}"
        )


def find_tree(lattice: str, tree: str = "saw", order: str | None = None) -> Tree:
    """The tree of finite-memory walks that a user's arguments name."""
    found = find_lattice(lattice)
    kind = one_of("tree", tree, TREES)
    if kind == "weitz" and not found.planar:
        advice = "leave out memory" if found.adaptive else "use the tree 'saw'"
        raise ValueError(
            f"a finite-memory Weitz tree needs a planar lattice (square, triangular or honeycomb), "
            f"not {found.name}; {advice}"
        )
    if kind == "weitz" and found.name == "square":
        return Tree(found, kind, "SRL" if order is None else one_of("order", order, ORDERS))
    if order is not None:
        raise ValueError("order applies only to the tree 'weitz' on the square lattice")
    return Tree(found, kind, None)
