from collections.abc import Mapping
from typing import Any

from numpy.typing import NDArray

from sawtree._control import Report

MOST_STATES: int

def adaptive_bound(
    lattice: str,
    weitz: bool,
    states: int,
    seconds: float,
    seed: Mapping[str, NDArray[Any]] | None,
    memory_limit: int,
    scratch: bytes,
    threads: int,
    report: Report | None,
) -> tuple[float, dict[str, NDArray[Any]]]: ...
def mixing_bound(
    lattice: str,
    states: int,
    seconds: float,
    wanted: float,
    memory_limit: int,
    threads: int,
    report: Report | None,
) -> tuple[float, int, dict[str, NDArray[Any]]]: ...
