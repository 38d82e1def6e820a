import numpy as np
import pytest

from sawtree import meanfield, plot

Figure = pytest.importorskip("matplotlib.figure").Figure

DIMERS = meanfield.MeanField(3000, 1.8, -0.3924).sample(10_000, seed=1)


@pytest.mark.parametrize("method", meanfield.METHODS)
def test_histogram_areas_are_the_phases_weights_and_one(method):
    fit = meanfield.fit(DIMERS, 3000, method)
    steps = [patch.get_data() for patch in plot.histogram(DIMERS, fit, ax=Figure().gca()).patches]
    areas = [-(step.values * np.diff(step.edges)).sum() for step in steps]
    assert areas == pytest.approx([*(phase.weight for phase in fit.phases), 1], abs=1e-3)


def test_decision_graph_shows_each_value_once_and_the_centres_above():
    ax = plot.decision_graph(meanfield.density_peaks(DIMERS, 3000), ax=Figure().gca())
    values, centres = (collection.get_offsets() for collection in ax.collections)
    assert len(values) == len(set(DIMERS))
    assert sorted(centres[:, 1]) == sorted(values[:, 1])[-2:]


def test_confidence_region_is_the_95_percent_ellipse():
    fit = meanfield.fit(DIMERS, 3000)
    (inset,) = plot.phase_diagram(fit, ax=Figure().gca()).child_axes
    offsets = inset.patches[0].get_xy() - (fit.J, fit.h)
    squares = (offsets @ np.linalg.inv(fit.covariance) * offsets).sum(axis=1)
    assert squares == pytest.approx(5.9915, rel=1e-4)


def test_phase_diagram_without_a_fit():
    J, h = plot.phase_diagram(ax=Figure().gca()).lines[0].get_data()
    assert np.interp(2.0, J, h) == pytest.approx(-0.412817, abs=1e-4)
