import dataclasses
import io
import json
import re
import sys

import numpy as np
import pytest

from sawtree import meanfield

DIMERS = meanfield.MeanField(3000, 1.8, -0.3924).sample(2000, seed=1)


@pytest.fixture
def sample(tmp_path):
    np.savetxt(tmp_path / "sample.txt", DIMERS, "%d")
    return tmp_path / "sample.txt"


def test_prints_the_estimates_to_their_errors(cli, sample):
    status, out, err = cli("fit", sample, "--n", 3000)
    fit = meanfield.fit(DIMERS, 3000)
    printed = [float(x) for pair in re.findall(r"= (\S+) \+- (\S+)", out) for x in pair]
    assert (status, err) == (0, "")
    assert printed == pytest.approx([fit.J, fit.J_error, fit.h, fit.h_error], abs=fit.h_error / 10)
    assert out.count("phase at") == 2


@pytest.mark.parametrize("method", meanfield.METHODS)
def test_json_has_the_results_fields(cli, sample, method):
    _, out, _ = cli("fit", sample, "--n", 3000, "--method", method, "--json")
    assert out.strip() == json.dumps(dataclasses.asdict(meanfield.fit(DIMERS, 3000, method)))


def test_densities_from_standard_input(cli, sample, monkeypatch):
    text = "step,m\n" + "".join(f"{i},{1 - k / 1500:.4f}\n" for i, k in enumerate(DIMERS))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    piped = cli("fit", "-", "--n", 3000, "--densities", "--column", "m")
    assert piped == cli("fit", sample, "--n", 3000)


def test_a_misfit_is_said_plainly(cli, sample):
    _, out, err = cli("fit", sample, "--n", 6000)
    assert "DOES NOT FIT" in out
    assert "Check n" in err


def test_failures_print_no_number(cli, sample):
    assert cli("fit", sample)[:2] == cli("fit", sample, "--n", 100)[:2] == (2, "")
    assert cli("fit", sample.with_name("missing"), "--n", 100)[:2] == (1, "")
    sample.write_text("4\n5\n4\n")
    status, out, err = cli("fit", sample, "--n", 100)
    assert (status, out) == (1, "")
    assert "4 and 5" in err


def test_plot_is_saved(cli, sample):
    pytest.importorskip("matplotlib")
    assert cli("fit", sample, "--n", 3000, "--plot", sample.with_suffix(".png"))[0] == 0
    assert sample.with_suffix(".png").read_bytes().startswith(b"\x89PNG")
