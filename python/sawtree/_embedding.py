"""Where a compiler finds the C++ core that ships in this package."""

from pathlib import Path

from sawtree._core import lattice

# In an editable install only what CMake built is in site-packages, and this file is not.
_PREFIX = Path(lattice.__file__).parent.parent


def get_include() -> str:
    """The directory of the C++ headers, for a compiler's include path."""
    return str(_PREFIX / "include")


def get_library() -> str:
    """The path of the static C++ library, for a linker."""
    return str(_PREFIX / "lib" / "libsawtree.a")


def get_cmake_dir() -> str:
    """The directory to give CMake as `sawtree_DIR`, for `find_package(sawtree)`."""
    return str(_PREFIX / "lib" / "cmake" / "sawtree")
