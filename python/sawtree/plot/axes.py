"""Where a picture is drawn."""

from typing import TYPE_CHECKING

from sawtree._extras import require

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def axes_or_new(ax: "Axes | None") -> "Axes":
    """The caller's axes, or those of a new pyplot figure."""
    if ax is None:
        _, ax = require("matplotlib.pyplot", "plotting").subplots(layout="constrained")
    return ax
