"""Long arrays are worked in blocks, which keeps temporaries small and lets Ctrl-C through."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

_BLOCK = 1 << 17


def blocks(length: int) -> Iterator[slice]:
    return (slice(start, min(start + _BLOCK, length)) for start in range(0, length, _BLOCK))


def in_blocks(
    function: Callable[[NDArray[Any]], Any], array: NDArray[Any], dtype: DTypeLike
) -> NDArray[Any]:
    """`function(array)` for a flat array, and a function that acts on each element by itself."""
    result = np.empty(len(array), dtype)
    for block in blocks(len(array)):
        result[block] = function(array[block])
    return result
