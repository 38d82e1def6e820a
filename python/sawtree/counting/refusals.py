"""The errors for jobs that the core turns down. It calls these with its forecasts."""

from sawtree._core.counting import WORK_PER_SECOND
from sawtree.counting.results import show_duration
from sawtree.errors import JobTooLarge, ToleranceNotReached


class OddCycle(Exception):
    """Its arguments are the ends of an edge on the cycle, for a model to name."""


def too_wide(boundary: int, work: float, size: float) -> JobTooLarge:
    forecast = "every order found would take longer than can be forecast"
    if boundary:
        forecast = (
            f"the best order found has a boundary of {boundary} vertices, and would take "
            f"{show_duration(work / WORK_PER_SECOND)}"
        )
    if boundary and size < 1e30:
        forecast += f" and {size / 1e9:.2g} GB"
    return JobTooLarge(
        f"this graph is too wide for an exact sweep: {forecast}; log_partition gives a proven "
        'interval for any graph with method="auto" (sawtree count without --exact)'
    )


def out_of_reach(width: float, work: float) -> ToleranceNotReached:
    forecast = work / WORK_PER_SECOND
    return ToleranceNotReached(
        f"a sample needs a marginal to a width of {width:.2g}, which would take "
        f"{show_duration(forecast)}; choose a smaller activity or a larger tv, or try "
        'method="exact". Trying other seeds until one works would bias the samples',
        None,
        forecast,
    )
