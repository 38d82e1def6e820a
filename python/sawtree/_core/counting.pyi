from typing import Literal

import numpy as np
from numpy.typing import NDArray

from sawtree._control import Report

LARGEST_ACTIVITY: float
WORK_PER_SECOND: float

class Walks:
    def __init__(self, vertices: int, edges: NDArray[np.uint32]) -> None: ...
    def count(
        self, starts: NDArray[np.uint32], length: int, threads: int, report: Report | None
    ) -> list[int]: ...
    def estimate(self, starts: NDArray[np.uint32], length: int) -> list[float]: ...

class Engine:
    def __init__(
        self,
        on_edges: bool,
        vertices: int,
        edges: NDArray[np.uint32],
        activities: NDArray[np.float64],
        pinned: NDArray[np.float64],
    ) -> None: ...

class Intervals:
    """For ln Z, or for the probabilities at `vertices`."""

    def __init__(
        self, engine: Engine, vertices: NDArray[np.uint32] | None = None, edges: bool = False
    ) -> None: ...
    def narrow(
        self,
        tolerance: float,
        depth: int,
        seconds: float,
        trial_work: float,
        threads: int,
        report: Report | None,
    ) -> tuple[Literal["reached", "timed out", "too costly", "exhausted"], float]:
        """Returns how it ended and the forecast work. A `depth` or `trial_work` of 0 is none."""
    def total(self) -> tuple[float, float]: ...
    def of_vertices(self) -> NDArray[np.float64]:
        """The lower bounds, and the upper ones."""
    def of_edges(self) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
        """For each edge at each of the vertices: its index, and its bounds as above."""
