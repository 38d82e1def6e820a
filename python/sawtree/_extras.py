"""Optional libraries, imported when they are used."""

import importlib
from types import ModuleType

from sawtree.errors import MissingExtra


def require(module: str, purpose: str) -> ModuleType:
    """Imports `module`, or says what to install for `purpose`, such as "plotting"."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        package = module.partition(".")[0]
        raise MissingExtra(f"{purpose} needs {package}: pip install {package}") from error
