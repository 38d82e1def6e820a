"""Reading a certificate (docs/certificates.md), and checking its shapes and ranges."""

import io
import os
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sawtree.errors import SawtreeError

Array = NDArray[Any]
Data = dict[str, Array]

# The origin's neighbours. The honeycomb is bipartite, and their own steps are the opposite ones.
STEPS: dict[str, list[tuple[int, ...]]] = {
    "square": [(1, 0), (0, 1), (0, -1), (-1, 0)],
    "triangular": [(1, 0), (0, 1), (1, -1), (-1, 1), (0, -1), (-1, 0)],
    "honeycomb": [(1, 0), (-1, 1), (0, -1)],
    "cubic": [(1, 0, 0), (0, 1, 0), (0, 0, 1), (0, 0, -1), (0, -1, 0), (-1, 0, 0)],
}
LARGEST_COORDINATE = 15


class CertificateError(SawtreeError):
    """A file is no certificate, or does not prove what it claims."""


def fault(cause: str) -> CertificateError:
    return CertificateError(f"not a valid certificate: {cause}")


def require(holds: Any, cause: str) -> None:
    if not np.all(holds):
        raise fault(cause)


def read(path: str | os.PathLike[str]) -> Data:
    """The file's arrays. Every index in them is in range, and every real number is positive."""
    data = _read_arrays(path)

    def field(name: str, dtype: str, *shape: int | None) -> Array:
        require(name in data, f"it has no {name}")
        array = data[name]
        require(array.dtype.str[1:].startswith(dtype), f"{name} has the type {array.dtype}")
        fits = (wanted in (None, size) for wanted, size in zip(shape, array.shape, strict=False))
        require(array.ndim == len(shape) and all(fits), f"{name} has the shape {array.shape}")
        return array

    def within(name: str, array: Array, least: int, most: int) -> None:
        require((least <= array) & (array <= most), f"an entry of {name} is out of range")

    version = field("version", "i")
    require(version == 1, f"its format is version {version}, and this sawtree reads version 1")
    kind, lattice, tree = (str(field(name, "U")) for name in ("kind", "lattice", "tree"))
    require(lattice in STEPS, f"unknown lattice {lattice[:40]!r}")
    known = [("growth", "saw"), ("growth", "weitz"), ("mixing", "weitz")]
    require((kind, tree) in known, f"unknown kind {kind[:40]!r} for the tree {tree[:40]!r}")
    degree, dimension = np.shape(STEPS[lattice])

    symmetries = field("symmetries", "i1", None, dimension, dimension)
    cells = field("cells", "i1", None, dimension)
    moves = field("moves", "i1", None, degree - 1)
    states = len(moves)
    require(states > 0, "it has no states")
    require(len(symmetries) <= 48, "it has more symmetries than the lattice")
    within("cells", cells, -LARGEST_COORDINATE, LARGEST_COORDINATE)
    within("moves", moves, -1, degree - 1)
    for name, dtype, count in (("successors", "i4", states), ("frames", "i1", len(symmetries))):
        indices = field(name, dtype, states, degree - 1)
        within(name, indices, -1, count - 1)
        require((indices < 0) == (moves < 0), f"moves and {name} disagree on the children")
    starts = field("cell_starts", "i8", states + 1)
    within("cell_starts", starts, 0, len(cells))
    within("cell_starts", np.diff(starts), 0, 1000)

    reals = [field("claim", "f8")]
    if kind == "growth":
        require(field("weights", "i8", states) > 0, "a weight is not positive")
    else:
        reals += [field(name, "f8", states) for name in ("intercepts", "slopes", "tangents")]
    for array in reals:
        require(np.isfinite(array) & (array > 0), "a real number is not positive and finite")
    return data


def _read_arrays(path: str | os.PathLike[str]) -> Data:
    """Like `np.load`, but allocates only what the file holds, whatever sizes it declares."""
    data = {}
    with Path(path).open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                for name in archive.namelist():
                    content = archive.read(name)
                    header = io.BytesIO(content)
                    np.lib.format.read_magic(header)
                    shape, fortran, dtype = np.lib.format.read_array_header_1_0(header)
                    flat = np.frombuffer(content, dtype, offset=header.tell())
                    data[name.removesuffix(".npy")] = flat.reshape(
                        shape, order="F" if fortran else "C"
                    )
        except Exception as error:  # A damaged archive can raise nearly anything.
            if isinstance(error, MemoryError):
                raise
            raise CertificateError(
                f"not a certificate: {os.fspath(path)!r} is not a whole .npz file of plain arrays"
            ) from error
    return data
